import os
from io import BytesIO

import pytest

from skuway.exchange import ExchangeUnavailable, open_tree


@pytest.fixture(params=["folder", "ftp", "ftps", "sftp", "vsftpd", "openssh"])
def any_exchange(request):
    return request.getfixturevalue(f"{request.param}_exchange")


@pytest.fixture
def tree(any_exchange):
    with open_tree(any_exchange.url) as tree:
        yield tree


@pytest.fixture
def pending(any_exchange):
    (any_exchange.root / "pending").mkdir()
    return any_exchange.root / "pending"


def test_a_file_comes_back_byte_for_byte(tree, any_exchange):
    content, back = bytes(range(256)) * 3000 + b"\r\n\n", BytesIO()

    tree.upload("a/b/canapé d'été 1.json", BytesIO(content))
    tree.download("a/b/canapé d'été 1.json", back)

    assert back.getvalue() == content
    assert [path.name for path in (any_exchange.root / "a/b").iterdir()] == ["canapé d'été 1.json"]


def test_a_listing_is_oldest_first_and_holds_only_whole_files(tree, pending):
    for name in ("a.json", "b.JSON", "c.csv", ".hidden", "d.json.part", "e.json.filepart"):
        (pending / name).write_text("12345")
    os.utime(pending / "b.JSON", (1_700_000_000, 1_700_000_000))
    (pending / "folder.json").mkdir()

    assert {entry.name for entry in tree.files("pending")} == {"a.json", "b.JSON", "c.csv"}
    oldest, newest = tree.files("pending", "*.json")
    assert (oldest.name, oldest.size, oldest.modified.timestamp()) == ("b.JSON", 5, 1_700_000_000)
    assert newest.name == "a.json"


def test_a_file_that_another_job_takes_just_before_its_transfer_is_gone_and_no_outage(
    tree, pending
):
    class TakenMeanwhile(BytesIO):
        def tell(self):
            (pending / "a.json").unlink(missing_ok=True)
            return super().tell()

    (pending / "a.json").write_text("12345")

    with pytest.raises(FileNotFoundError, match="There is no pending"):
        tree.download("pending/a.json", TakenMeanwhile())


def test_empty_and_missing_folders_have_no_files(tree, pending):
    assert tree.files("pending") == tree.files("no/such") == []


def test_a_taken_name_is_replaced_only_when_asked(tree, pending):
    (pending / "a").write_text("first")
    (pending / "b").write_text("second")

    with pytest.raises(FileExistsError):
        tree.move("pending/b", "pending/a")
    with pytest.raises(FileExistsError):
        tree.upload("pending/a", BytesIO(b"third"))
    assert {path.name: path.read_text() for path in pending.iterdir()} == {
        "a": "first",
        "b": "second",
    }

    tree.move("pending/b", "pending/a", overwrite=True)
    assert {path.name: path.read_text() for path in pending.iterdir()} == {"a": "second"}


def test_a_missing_file_is_not_an_outage(tree, pending):
    assert tree.entry("pending/gone") is None
    with pytest.raises(FileNotFoundError):
        tree.download("pending/gone", BytesIO())
    with pytest.raises(FileNotFoundError):
        tree.move("pending/gone", "complete/gone")
    with pytest.raises(FileNotFoundError):
        tree.remove("pending/gone")


def test_a_write_that_fails_is_an_outage_and_the_tree_recovers(tree, pending):
    (pending / "in-the-way").write_text("")

    with pytest.raises(ExchangeUnavailable, match="Cannot write pending/in-the-way/a"):
        tree.upload("pending/in-the-way/a", BytesIO(b"x"))

    tree.remove("pending/in-the-way")
    assert tree.files("pending") == []


@pytest.mark.parametrize("path", ["../out", "a/../../out", "/out", "a\r\nNOOP"])
def test_a_path_cannot_leave_the_tree(folder_exchange, path):
    with pytest.raises(ValueError, match="not a path inside"):
        open_tree(folder_exchange.url).upload(path, BytesIO(b"x"))


def test_only_our_own_old_temporary_files_are_tidied(folder_exchange):
    root = folder_exchange.root
    for name in (".skuway-old.part", ".skuway-new.part", "theirs.part"):
        (root / name).write_text("x")
        if "new" not in name:
            os.utime(root / name, (0, 0))

    open_tree(root).remove_leftovers("")

    assert {path.name for path in root.iterdir()} == {".skuway-new.part", "theirs.part"}
