"""An FTP server that fails when it is told to, and reports each change to its files."""

import errno
import logging
import shutil
from contextlib import ExitStack
from pathlib import Path

from pyftpdlib.filesystems import AbstractedFS
from pyftpdlib.handlers import DTPHandler, FTPHandler

from tests.support.exchange_servers import free_port, serve_ftp

# Without a handler of ours, the server prints a line for every command.
logging.getLogger("pyftpdlib").addHandler(logging.NullHandler())


class FtpServer:
    def __init__(self, root):
        self.root = root
        self.port = free_port()
        self.is_full = False
        self.on_transfer = lambda: False
        """Called as a file's bytes move. If true, the connection is cut half way."""
        self.on_effect = lambda path: None
        """Called once a file is written, renamed or removed, before the client hears of it."""
        self.feedback = root.with_name("feedback")
        """Keeps a copy of each feedback file that the shop side sent."""
        self.feedback.mkdir()
        self._running = ExitStack()
        self.start()

    def start(self):
        self.url = self._running.enter_context(serve_ftp(self.root, self.port, _handler(self))).url

    def stop(self):
        self._running.close()


def _handler(server):
    class Disk(AbstractedFS):
        def open(self, filename, mode):
            if "w" in mode and server.is_full:
                raise OSError(errno.ENOSPC, "No space left on device")
            return super().open(filename, mode)

        def rename(self, source, target):
            super().rename(source, target)
            if Path(target).match("complete/updated_*"):
                shutil.copy(target, server.feedback)
            server.on_effect(Path(target))

        def remove(self, path):
            super().remove(path)
            server.on_effect(Path(path))

    class Transfer(DTPHandler):
        def send(self, data):
            if not (self.file_obj and server.on_transfer()):
                return super().send(data)
            super().send(data[: len(data) // 2])
            self.cmd_channel.close()
            return 0

        def recv(self, size):
            data = super().recv(size)
            if not (data and server.on_transfer()):
                return data
            self.file_obj.write(data[: len(data) // 2])
            self.cmd_channel.close()
            return b""

    class Handler(FTPHandler):
        abstracted_fs = Disk
        dtp_handler = Transfer
        use_sendfile = False

        def on_file_received(self, file):
            server.on_effect(Path(file))

    return Handler
