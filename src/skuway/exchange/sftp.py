"""An exchange on SFTP. The server's host key must be known beforehand."""

import io
import posixpath
import socket
import stat
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import IO

import paramiko
from paramiko.sftp import CMD_CLOSE, CMD_OPENDIR, CMD_READDIR

from skuway.exchange.address import TIMEOUT_SECONDS, Address
from skuway.exchange.permissions import inherited_mode
from skuway.exchange.tree import Entry, Tree
from skuway.product.message import Message


class _RefuseUnknownHost(paramiko.MissingHostKeyPolicy):
    def __init__(self, address: Address) -> None:
        self._address = address

    def missing_host_key(
        self, client: paramiko.SSHClient, hostname: str, key: paramiko.PKey
    ) -> None:
        if key.fingerprint == self._address.host_key:
            return
        if self._address.checked_ip:
            raise paramiko.SSHException(
                Message(
                    "its host key (%(fingerprint)s) is not known. Check it with the supplier, then"
                    " save it as the feed's host key.",
                    fingerprint=key.fingerprint,
                )
            )
        raise paramiko.SSHException(
            Message(
                "its host key (%(fingerprint)s) is not known. Check it, then add it to"
                " ~/.ssh/known_hosts or to the file that ?known_hosts= names.",
                fingerprint=key.fingerprint,
            )
        )


class _Sftp(paramiko.SFTPClient):
    """Keeps the bytes of a name that is not UTF-8, where paramiko would raise."""

    def listdir(self, path: str = ".") -> list[str]:
        request = self._request  # type: ignore[attr-defined]
        handle = request(CMD_OPENDIR, self._adjust_cwd(path))[1].get_binary()
        names = []
        with suppress(EOFError):
            while True:
                reply = request(CMD_READDIR, handle)[1]
                for _ in range(reply.get_int()):
                    names.append(reply.get_binary().decode(errors="surrogateescape"))
                    reply.get_binary()
                    paramiko.SFTPAttributes._from_msg(reply)  # type: ignore[attr-defined]
        request(CMD_CLOSE, handle)
        return names

    def _adjust_cwd(self, path: str) -> bytes:
        return path.encode(errors="surrogateescape")


class SftpTree(Tree):
    _failures = (*Tree._failures, EOFError, paramiko.SSHException, paramiko.SFTPError)
    _sftp: paramiko.SFTPClient

    def __init__(self, address: Address) -> None:
        # The path is absolute, as for scp; /~/ starts it at the login folder.
        super().__init__(str(address), address.path.removeprefix("/~/"))
        self._address = address
        self._ssh = paramiko.SSHClient()

    def close(self) -> None:
        self._ssh.close()

    def _connect(self) -> None:
        if self._ssh.get_transport():
            with suppress(*self._failures):
                self._sftp.normalize(".")
                return
        self.close()

        address = self._address
        known_hosts, key = (_expand(address.options.get(n)) for n in ("known_hosts", "key"))
        self._ssh = paramiko.SSHClient()
        self._ssh.load_system_host_keys(known_hosts)
        self._ssh.set_missing_host_key_policy(_RefuseUnknownHost(address))
        ip = address.checked_ip
        use_own_keys = not (address.password or key or ip)
        self._ssh.connect(
            address.host,
            address.port,
            address.user or None,
            None if address.private_key else address.password or None,
            pkey=read_key(address.private_key, address.password),
            sock=socket.create_connection((ip, address.port), TIMEOUT_SECONDS) if ip else None,
            key_filename=key,
            allow_agent=use_own_keys,
            look_for_keys=use_own_keys,
            timeout=TIMEOUT_SECONDS,
            channel_timeout=TIMEOUT_SECONDS,
        )
        transport = self._ssh.get_transport()
        sftp = transport and _Sftp.from_transport(transport)
        if not sftp:
            raise paramiko.SSHException(Message("the server opened no SFTP session"))
        self._sftp = sftp
        if channel := self._sftp.get_channel():
            channel.settimeout(TIMEOUT_SECONDS)

    def _names(self, folder: str) -> list[str]:
        try:
            return self._sftp.listdir(folder)
        except FileNotFoundError:
            return []

    def _entry(self, path: str) -> Entry | None:
        status = self._status(path)
        if status is None or not stat.S_ISREG(status.st_mode or 0):
            return None
        modified = datetime.fromtimestamp(status.st_mtime or 0, UTC)
        return Entry(posixpath.basename(path), status.st_size or 0, modified)

    def _is_folder(self, folder: str) -> bool:
        status = self._status(folder)
        return status is not None and stat.S_ISDIR(status.st_mode or 0)

    def _read(self, path: str, target: IO[bytes]) -> None:
        self._sftp.getfo(path, target, max_concurrent_prefetch_requests=64)

    def _write(self, path: str, source: IO[bytes]) -> None:
        self._sftp.putfo(source, path, confirm=False)
        self._inherit_permissions(path, is_folder=False)

    def _rename(self, source: str, target: str) -> None:
        # The protocol's own rename never replaces. OpenSSH's extension does, where it is known.
        if self._status(target):
            try:
                self._sftp.posix_rename(source, target)
            except OSError:
                if not self._status(source):
                    raise
                self._sftp.remove(target)
            else:
                return
        self._sftp.rename(source, target)

    def _remove(self, path: str) -> None:
        self._sftp.remove(path)

    def _make_folder(self, folder: str) -> None:
        if not folder or self._status(folder):
            return
        self._make_folder(posixpath.dirname(folder))
        try:
            self._sftp.mkdir(folder)
        except OSError:
            # Another connection may have made it meanwhile.
            if not self._status(folder):
                raise
        else:
            self._inherit_permissions(folder, is_folder=True)

    def _inherit_permissions(self, path: str, *, is_folder: bool) -> None:
        """Many servers allow no change of mode, and then their own umask decides."""
        parent = self._status(posixpath.dirname(path) or ".")
        if parent and parent.st_mode:
            with suppress(OSError):
                self._sftp.chmod(path, inherited_mode(parent.st_mode, is_folder=is_folder))

    def _status(self, path: str) -> paramiko.SFTPAttributes | None:
        try:
            return self._sftp.stat(path)
        except FileNotFoundError:
            return None


def read_key(text: str, passphrase: str) -> paramiko.PKey | None:
    """None for a text that is no private key, or that the passphrase does not open."""
    for kind in (paramiko.Ed25519Key, paramiko.ECDSAKey, paramiko.RSAKey) if text else ():
        with suppress(paramiko.SSHException, ValueError, IndexError, TypeError, AssertionError):
            return kind.from_private_key(io.StringIO(text.strip()), passphrase or None)
    return None


def _expand(path: str | None) -> str | None:
    return str(Path(path).expanduser()) if path else None
