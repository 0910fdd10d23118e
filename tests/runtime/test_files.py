import hashlib
import io
import random

import pytest

from skuway.runtime.storage import files


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(files, "CHUNK_BYTES", 10)


def test_files_of_any_length_come_back_whole_and_can_be_read_from_anywhere(each_tenant):
    for size in (0, 1, 10, 160, 161, 500):
        content = random.Random(size).randbytes(size)

        stored = each_tenant.files.put(io.BytesIO(content))

        assert (stored.digest, stored.size) == (hashlib.sha256(content).hexdigest(), size)
        assert each_tenant.files.put(content) == stored
        assert each_tenant.files.read(stored.digest) == content
        with each_tenant.files.open(stored.digest) as stream:
            stream.seek(-(size // 3), io.SEEK_END)
            assert stream.read() == content[size - size // 3 :]


def test_a_file_that_was_cut_short_is_absent_until_it_is_stored_again(tenant, monkeypatch):
    content = bytes(range(250))
    upsert = files.upsert

    def fill_the_disk(connection, table, rows, **options):
        if rows[0]["position"] == 20:
            raise OSError("No space left on device")
        upsert(connection, table, rows, **options)

    with monkeypatch.context() as patch:
        patch.setattr(files, "upsert", fill_the_disk)
        with pytest.raises(OSError, match="No space"):
            tenant.files.put(content)

    with pytest.raises(FileNotFoundError):
        tenant.files.read(hashlib.sha256(content).hexdigest())
    assert tenant.files.read(tenant.files.put(content).digest) == content


def test_a_tenant_cannot_read_the_file_of_another(make_installation):
    installation = make_installation("[tenants.other]")
    stored = installation.tenant().files.put(b"prices")

    with pytest.raises(FileNotFoundError):
        installation.tenant("other").files.open(stored.digest)


@pytest.mark.parametrize("name", ["../../a.csv", "..", "", "x" * 300 + ".csv", "a\0.csv"])
def test_a_local_copy_stays_in_its_folder_whatever_its_name(tenant, name):
    with tenant.files.local_copy(tenant.files.put(b"sku").digest, name) as path:
        assert path.resolve().parent.name.startswith("skuway-")
        assert path.read_bytes() == b"sku"
    assert not path.exists()
