import json
import logging

from skuway.runtime.jobs.heartbeat import run_heartbeat
from skuway.runtime.jobs.kinds import job_kind
from skuway.runtime.jobs.logs import JsonFormatter


def test_json_lines_carry_the_job_and_no_password(tenant, caplog):
    @job_kind("test", str, lane="test")
    def fails(job, url):
        raise ValueError(f"Cannot use {url}")

    job_id = fails.enqueue(tenant, "ftp://me:p@ss/word@host/in", title="Fail")
    caplog.handler.setFormatter(JsonFormatter())
    with caplog.at_level(logging.INFO, "skuway"):
        run_heartbeat(tenant.installation, [])

    lines = [json.loads(line) for line in caplog.text.splitlines()]
    assert {(line["tenant"], line["job_id"]) for line in lines} == {("default", job_id)}
    assert "ValueError: Cannot use ftp://me:***@host/in" in lines[1]["traceback"]
    assert "word" not in caplog.text
