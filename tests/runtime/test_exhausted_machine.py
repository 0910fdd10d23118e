import resource
import tempfile
from contextlib import contextmanager

import pytest

from skuway.formats.files import first_bytes
from skuway.magento.media import read_from_folder
from skuway.runtime.jobs.failures import is_transient
from skuway.runtime.jobs.heartbeat import run_heartbeat
from skuway.runtime.jobs.kinds import job_kind
from skuway.runtime.jobs.records import get_job

FULL_DISK, NO_FREE_HANDLE = resource.RLIMIT_FSIZE, resource.RLIMIT_NOFILE


@contextmanager
def exhausted(kind):
    before = resource.getrlimit(kind)
    resource.setrlimit(kind, (0, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(kind, before)


def test_a_job_waits_when_a_process_s_first_temporary_file_meets_a_full_disk(tenant, monkeypatch):
    def write(job, _):
        with exhausted(FULL_DISK), tempfile.TemporaryFile(buffering=0) as file:
            file.write(b"sku")

    job_id = job_kind("test", int, lane="test")(write).enqueue(tenant, 1, title="Write")
    monkeypatch.setattr(tempfile, "tempdir", None)

    run_heartbeat(tenant.installation, [])

    assert get_job(tenant, job_id).state == "waiting"


def test_no_job_starts_while_no_temporary_file_can_be_written(tenant, monkeypatch):
    kind = job_kind("test", int, lane="test")(lambda job, _: None)
    job_id = kind.enqueue(tenant, 1, title="Write")
    monkeypatch.setattr(tempfile, "tempdir", None)

    with pytest.raises(OSError, match="set TMPDIR") as raised, exhausted(FULL_DISK):
        run_heartbeat(tenant.installation, [])

    assert is_transient(raised.value)
    assert get_job(tenant, job_id).attempts == 0


@pytest.mark.parametrize(
    "read",
    [lambda path: first_bytes(path, path.name), lambda path: read_from_folder(path.parent, "a")],
    ids=["product file", "image"],
)
def test_a_file_is_not_blamed_for_the_lack_of_a_handle(tmp_path, read):
    (path := tmp_path / "a").write_bytes(b"sku")

    with pytest.raises(OSError, match="Too many open files") as raised, exhausted(NO_FREE_HANDLE):
        read(path)

    assert is_transient(raised.value)
    assert read(path) == b"sku"
