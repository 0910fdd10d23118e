import pytest

from skuway.product.problem import Unreadable
from skuway.runtime.storage.database import Database


def modes(folder):
    return {path.name: path.stat().st_mode & 0o777 for path in folder.iterdir()}


def test_the_database_and_its_side_files_are_private_even_if_they_were_not(tmp_path):
    private = dict.fromkeys(["skuway.db", "skuway.db-wal", "skuway.db-shm"], 0o600)
    first, second = (Database(f"sqlite:///{tmp_path}/skuway.db") for _ in range(2))
    first.migrate()
    assert modes(tmp_path) == private

    for path in tmp_path.iterdir():
        path.chmod(0o644)
    second.migrate()

    assert modes(tmp_path) == private
    first.close()
    second.close()


@pytest.mark.parametrize("key", ["exchange", "shop.media", "shop.database"])
def test_a_mistyped_url_in_the_settings_is_an_error_without_its_password(make_installation, key):
    with pytest.raises(Unreadable) as raised:
        make_installation(f'{key} = "ftp:/user:hunter2@host"')

    assert key in str(raised.value)
    assert "hunter2" not in str(raised.value)
