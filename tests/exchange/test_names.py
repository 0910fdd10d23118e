import os
from io import BytesIO

import pytest

from skuway.exchange import ExchangeUnavailable, open_tree
from skuway.exchange.inbox import move_into
from skuway.importer.pipelines.bunches import released_bunches

WINDOWS_NAME = os.fsdecode("canapé €.json".encode("cp1252"))


def listed(folder, **seconds):
    for name, second in seconds.items():
        (folder / name).write_text("x")
        os.utime(folder / name, (second, second))
    return [entry.name for entry in open_tree(folder).files("")]


def test_files_of_one_moment_go_in_natural_order(tmp_path):
    assert listed(tmp_path, d10=5, d9=5, d100=5, c=5) == ["c", "d9", "d10", "d100"]


def test_numbered_files_that_were_copied_together_go_by_their_numbers(tmp_path):
    assert listed(tmp_path, d10=5.98, d9=6.01) == ["d9", "d10"]


def test_otherwise_arrival_decides(tmp_path):
    assert listed(tmp_path, z=1.1, a=1.2, d10=5, d9=6) == ["z", "a", "d10", "d9"]


def test_bunches_go_in_the_natural_order_of_their_identifiers():
    names = ["product-import_run-10_01.csv", "product-import_run-9_01.csv"]

    bunches = released_bunches(names, {"all.ok": names})

    assert [bunch.parts[0].name for bunch in bunches] == names[::-1]


@pytest.mark.parametrize("kind", ["folder", "sftp", "vsftpd", "openssh"])
def test_a_file_named_in_windows_1252_is_listed_read_and_moved(request, kind):
    served, content = request.getfixturevalue(f"{kind}_exchange"), BytesIO()
    (served.root / "pending").mkdir()
    (served.root / "pending" / WINDOWS_NAME).write_text("sofa")
    (served.root / "pending" / "été.json").write_text("chair")

    with open_tree(served.url) as tree:
        assert {entry.name for entry in tree.files("pending")} == {"canapé €.json", "été.json"}
        tree.download("pending/canapé €.json", content)
        move_into(tree, "pending/canapé €.json", "processing")

    assert content.getvalue() == b"sofa"
    assert (served.root / "processing" / "canapé €.json").read_text() == "sofa"


def test_a_name_that_the_server_garbles_is_reported(ftp_exchange):
    (ftp_exchange.root / WINDOWS_NAME).write_text("sofa")
    (ftp_exchange.root / "good.json").write_text("chair")

    with open_tree(ftp_exchange.url) as tree:
        files, unreachable, _ = tree.listing("")

    assert ([entry.name for entry in files], unreachable) == (["good.json"], ["canap? ?.json"])


@pytest.mark.parametrize(
    "typo",
    [
        "ftp:/hub:hunter2@host",
        "sftp:hub:hunter2@host/in",
        "ftp//hub:hunter2@host",
        "hub:hunter2@host",
    ],
)
def test_a_mistyped_url_is_no_folder(typo):
    with pytest.raises(ExchangeUnavailable, match="Write the server as") as raised:
        open_tree(typo)

    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize("kind", ["folder", "sftp"])
def test_new_files_and_folders_get_the_rights_of_their_parent(request, kind):
    served = request.getfixturevalue(f"{kind}_exchange")
    served.root.chmod(0o775)

    earlier = os.umask(0o077)
    try:
        with open_tree(served.url) as tree:
            tree.upload("a/b/sofa.jpg", BytesIO(b"x"))
    finally:
        os.umask(earlier)

    modes = [(served.root / path).stat().st_mode & 0o777 for path in ("a", "a/b", "a/b/sofa.jpg")]
    assert modes == [0o775, 0o775, 0o664]
