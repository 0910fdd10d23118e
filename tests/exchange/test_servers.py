"""Servers differ, fail and cannot always be trusted."""

import ftplib
import ssl
from io import BytesIO
from pathlib import Path
from urllib.parse import urlsplit

import asyncssh
import pytest
from pyftpdlib.filesystems import AbstractedFS
from pyftpdlib.handlers import FTPHandler

from skuway.exchange import ExchangeUnavailable, open_tree
from tests.support.exchange_servers import PASSWORD, serve_ftp


class QuirkyHandler(FTPHandler):
    """Answers 550 for an empty folder, lists whole paths, and never replaces on rename."""

    def ftp_NLST(self, path):  # noqa: N802
        lines = [f"{self.fs.fs2ftp(str(file))}\r\n" for file in Path(path).iterdir()]
        if lines:
            self.push_dtp_data("".join(lines).encode(), cmd="NLST")
        else:
            self.respond("550 No files found.")

    def ftp_RNTO(self, path):  # noqa: N802
        if Path(path).exists():
            self.respond("550 Cannot create a file when that file already exists.")
        else:
            super().ftp_RNTO(path)


def test_a_quirky_ftp_server_behaves_like_any_other(tmp_path):
    with serve_ftp(tmp_path, handler=QuirkyHandler) as served, open_tree(served.url) as tree:
        tree.make_folder("pending")
        assert tree.files("pending") == []

        tree.upload("pending/a.json", BytesIO(b"first"))
        tree.upload("pending/a.json", BytesIO(b"second"), overwrite=True)

        assert [(entry.name, entry.size) for entry in tree.files("pending")] == [("a.json", 6)]


def test_a_connection_dropped_while_idle_is_dialled_again(tmp_path):
    with serve_ftp(tmp_path) as served:
        tree = open_tree(served.url)
        tree.upload("a", BytesIO(b"x"))

    with serve_ftp(tmp_path, port=urlsplit(served.url).port), tree:
        assert [entry.name for entry in tree.files("")] == ["a"]


def test_a_transfer_that_ends_early_is_not_taken_for_the_file(tmp_path):
    class Promises(AbstractedFS):
        def getsize(self, path):
            return super().getsize(path) + 1

    class Handler(FTPHandler):
        abstracted_fs = Promises

    (tmp_path / "a").write_text("half")
    with serve_ftp(tmp_path, handler=Handler) as served, open_tree(served.url) as tree:
        with pytest.raises(ExchangeUnavailable, match="ended early"):
            tree.download("a", BytesIO())
        with pytest.raises(ExchangeUnavailable, match="ended early"):
            tree.upload("b", BytesIO(b"half"))
    assert [path.name for path in tmp_path.iterdir()] == ["a"]


def test_a_folder_that_may_not_be_listed_is_not_called_empty(tmp_path):
    with (
        serve_ftp(tmp_path, permissions="e") as served,
        pytest.raises(ExchangeUnavailable, match="privileges"),
    ):
        open_tree(served.url).files("")


@pytest.mark.parametrize("kind", ["ftp", "ftps", "sftp"])
def test_a_wrong_password_is_reported_without_being_shown(request, kind):
    url = request.getfixturevalue(f"{kind}_exchange").url.replace(PASSWORD, "wrong-word")

    with pytest.raises(ExchangeUnavailable, match="Authentication failed") as raised:
        open_tree(url).files("")

    assert "wrong-word" not in str(raised.value)


def test_an_unknown_certificate_is_refused(ftps_exchange):
    with pytest.raises(ExchangeUnavailable, match="certificate verify failed"):
        open_tree(ftps_exchange.url.partition("?")[0]).files("")


def test_an_unknown_host_key_is_refused(sftp_exchange, tmp_path):
    (tmp_path / "known_hosts").write_text("")

    with pytest.raises(ExchangeUnavailable, match=r"host key \(SHA256:.*\) is not known"):
        open_tree(sftp_exchange.url).files("")


@pytest.mark.parametrize(
    "url",
    [
        "http://hub:word@127.0.0.1:1",
        "ftp://hub:word/more@127.0.0.1",
        "ftp://hub:12/word@127.0.0.1",
        "ftp://hub:word@127.0.0.1?key=a",
    ],
)
def test_a_malformed_url_is_refused_without_being_quoted(url):
    with pytest.raises(ExchangeUnavailable, match="://") as raised:
        open_tree(url)

    assert "hub" not in str(raised.value)


def test_a_file_is_replaced_on_an_sftp_server_without_opensshs_rename(sftp_exchange, monkeypatch):
    def unsupported(*_):
        raise asyncssh.SFTPOpUnsupported("Unknown extension")

    monkeypatch.setattr(asyncssh.SFTPServer, "posix_rename", unsupported)
    with open_tree(sftp_exchange.url) as tree:
        tree.upload("a.csv", BytesIO(b"old"))
        tree.upload("a.csv", BytesIO(b"new"), overwrite=True)
        tree.download("a.csv", content := BytesIO())

    assert content.getvalue() == b"new"


def test_a_listing_whose_handshake_is_cut_is_asked_for_again(ftps_exchange, monkeypatch):
    def cut(*_):
        monkeypatch.undo()
        raise ssl.SSLError("shutdown while in init")

    with open_tree(ftps_exchange.url) as tree:
        tree.upload("pending/a.json", BytesIO(b"{}"))
        monkeypatch.setattr(ftplib.FTP, "nlst", cut)

        assert [entry.name for entry in tree.files("pending")] == ["a.json"]
