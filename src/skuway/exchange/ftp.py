"""An exchange on FTP, or on FTP with explicit TLS.

Only NLST, SIZE and MDTM are used to list, since vsftpd has no MLSD.
"""

import ftplib
import posixpath
import re
import socket
import ssl
from contextlib import suppress
from datetime import UTC, datetime
from typing import IO

from skuway.exchange.address import TIMEOUT_SECONDS, Address
from skuway.exchange.tree import Entry, Tree

_BLOCK_BYTES = 256 * 1024
_PERMISSION_DENIED = re.compile("denied|privilege|not permitted|not allowed", re.IGNORECASE)


class _Ftp(ftplib.FTP):
    """Keeps the bytes of a name that is not in the server's encoding, where ftplib would raise.

    ftplib is told to speak Latin-1, which passes every byte through.
    """

    name_encoding = "utf-8"

    def putline(self, line: str) -> None:
        super().putline(line.encode(self.name_encoding, "surrogateescape").decode("latin-1"))

    def getline(self) -> str:
        return self._decoded(super().getline())

    def nlst(self, *args: str) -> list[str]:
        return [self._decoded(line) for line in super().nlst(*args)]

    def _decoded(self, line: str) -> str:
        return line.encode("latin-1").decode(self.name_encoding, "surrogateescape")


class _SessionReusingFtp(_Ftp, ftplib.FTP_TLS):
    """vsftpd refuses a data connection that does not resume the control connection's session."""

    def ntransfercmd(
        self, cmd: str, rest: int | str | None = None
    ) -> tuple[socket.socket, int | None]:
        connection, size = ftplib.FTP.ntransfercmd(self, cmd, rest)
        assert isinstance(self.sock, ssl.SSLSocket)
        secured = self.context.wrap_socket(
            connection, server_hostname=self.host, session=self.sock.session
        )
        return secured, size


class FtpTree(Tree):
    _failures = (*Tree._failures, *ftplib.all_errors, LookupError)

    def __init__(self, address: Address) -> None:
        # As in any ftp:// URL, the path starts at the login folder; two slashes make it absolute.
        super().__init__(str(address), address.path.removeprefix("/"))
        self._address = address
        self._ftp = _Ftp()
        self._folders = {"", ".", "/"}

    def close(self) -> None:
        self._ftp.close()
        self._folders = {"", ".", "/"}

    def _connect(self) -> None:
        if self._ftp.sock:
            with suppress(*ftplib.all_errors):
                self._ftp.voidcmd("TYPE I")
                return
        self.close()

        address = self._address
        if address.scheme == "ftps":
            context = ssl.create_default_context(cafile=address.options.get("cafile"))
            self._ftp = _SessionReusingFtp(context=context, encoding="latin-1")
        else:
            self._ftp = _Ftp(encoding="latin-1")
        self._ftp.name_encoding = address.options.get("encoding", "utf-8")

        self._ftp.connect(address.checked_ip or address.host, address.port, TIMEOUT_SECONDS)
        self._ftp.host = address.host  # The name that a certificate must have.
        self._ftp.login(address.user, address.password)
        if isinstance(self._ftp, ftplib.FTP_TLS):
            self._ftp.prot_p()
        self._ftp.voidcmd("TYPE I")

    def _is_forbidden(self, error: Exception) -> bool:
        return isinstance(error, ftplib.error_perm) and str(error).startswith(("550", "553"))

    def _may_mean_absent(self, error: Exception) -> bool:
        return isinstance(error, ftplib.Error) and _means_absent(error)

    def _names(self, folder: str) -> list[str]:
        try:
            # Some servers list whole paths.
            names = [posixpath.basename(line) for line in self._listing(folder)]
        except (ftplib.error_perm, ftplib.error_temp) as error:
            if not _means_absent(error):
                raise
            names = []
        # Listing switched to ASCII, in which servers refuse SIZE.
        self._ftp.voidcmd("TYPE I")
        return names

    def _listing(self, folder: str) -> list[str]:
        for _ in range(2):
            try:
                return self._ftp.nlst(folder)
            except ssl.SSLError:
                # With nothing to send, a server may hang up before the handshake is over.
                self.close()
                self._connect()
        return self._ftp.nlst(folder)

    def _entry(self, path: str) -> Entry | None:
        try:
            size = self._ftp.size(path)
            stamp = self._ftp.voidcmd(f"MDTM {path}")[4:18]
        except ftplib.error_perm as error:
            if _means_absent(error):
                return None
            raise
        modified = datetime.strptime(stamp, "%Y%m%d%H%M%S").replace(tzinfo=UTC)
        return Entry(posixpath.basename(path), size or 0, modified)

    def _is_folder(self, folder: str) -> bool:
        home = self._ftp.pwd()
        try:
            self._ftp.cwd(folder)
        except ftplib.error_perm:
            return False
        self._ftp.cwd(home)
        return True

    def _read(self, path: str, target: IO[bytes]) -> None:
        self._ftp.retrbinary(f"RETR {path}", target.write, _BLOCK_BYTES)

    def _write(self, path: str, source: IO[bytes]) -> None:
        try:
            self._ftp.storbinary(f"STOR {path}", source, _BLOCK_BYTES)
        except (OSError, EOFError):
            # The reply to STOR is unread, so the next command would get the wrong one.
            self.close()
            raise

    def _rename(self, source: str, target: str) -> None:
        try:
            self._ftp.rename(source, target)
        except ftplib.error_perm:
            # Servers on Windows do not replace.
            if not (self._entry(source) and self._entry(target)):
                raise
            self._ftp.delete(target)
            self._ftp.rename(source, target)

    def _remove(self, path: str) -> None:
        self._connect()
        self._ftp.delete(path)

    def _make_folder(self, folder: str) -> None:
        if folder in self._folders:
            return
        self._make_folder(posixpath.dirname(folder))
        try:
            self._ftp.mkd(folder)
        except ftplib.error_perm:
            # "It exists" and "you may not" are both 550; only entering it tells them apart.
            if not self._is_folder(folder):
                raise
        self._folders.add(folder)


def _means_absent(error: ftplib.Error) -> bool:
    """Servers answer 450 or 550 for a missing file, a missing folder and an empty folder."""
    return str(error).startswith(("450", "550")) and not _PERMISSION_DENIED.search(str(error))
