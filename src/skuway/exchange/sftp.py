"""An exchange on SFTP. The server's host key must be known beforehand."""

import posixpath
import stat
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import IO

import paramiko

from skuway.exchange.address import TIMEOUT_SECONDS, Address
from skuway.exchange.tree import Entry, Tree


class _RefuseUnknownHost(paramiko.MissingHostKeyPolicy):
    def missing_host_key(
        self, client: paramiko.SSHClient, hostname: str, key: paramiko.PKey
    ) -> None:
        raise paramiko.SSHException(
            f"its host key ({key.fingerprint}) is not known. Check it, then add it to "
            "~/.ssh/known_hosts or to the file that ?known_hosts= names."
        )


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
        self._ssh.set_missing_host_key_policy(_RefuseUnknownHost())
        use_own_keys = not (address.password or key)
        self._ssh.connect(
            address.host,
            address.port,
            address.user or None,
            address.password or None,
            key_filename=key,
            allow_agent=use_own_keys,
            look_for_keys=use_own_keys,
            timeout=TIMEOUT_SECONDS,
            channel_timeout=TIMEOUT_SECONDS,
        )
        self._sftp = self._ssh.open_sftp()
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

    def _read(self, path: str, target: IO[bytes]) -> None:
        self._sftp.getfo(path, target, max_concurrent_prefetch_requests=64)

    def _write(self, path: str, source: IO[bytes]) -> None:
        self._sftp.putfo(source, path, confirm=False)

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

    def _status(self, path: str) -> paramiko.SFTPAttributes | None:
        try:
            return self._sftp.stat(path)
        except FileNotFoundError:
            return None


def _expand(path: str | None) -> str | None:
    return str(Path(path).expanduser()) if path else None
