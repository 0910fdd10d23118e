import re
import signal
import socket
import subprocess
import sys

import httpx

from tests.support.app_clients import token_for
from tests.support.installations import run_command, wait_until

SKUWAY = [sys.executable, "-c", "from skuway.cli.app import main; main()"]


def test_serve_answers_on_loopback_runs_jobs_and_stops_cleanly(installation, tenant):
    command = [*SKUWAY, "serve", "--port", "0"]
    with subprocess.Popen(
        command, cwd=installation.folder, stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            url = next(
                match[0] for line in server.stderr if (match := re.search(r"http://\S+", line))
            )
            assert url.startswith("http://127.0.0.1:")
            assert httpx.get(f"{url}/healthz").json() == {"status": "ok"}

            headers = {"Authorization": f"Bearer {token_for(tenant)}"}
            with httpx.Client(base_url=url, headers=headers, timeout=60) as client:
                queued = client.post(
                    "/api/dry-runs", files={"file": ("a.csv", "sku,name\nA,Sofa\n")}
                )
                job = f"/api/jobs/{queued.json()['job_id']}"
                wait_until(lambda: client.get(job).json()["state"] == "finished")
        finally:
            server.send_signal(signal.SIGTERM)
        said = server.stderr.read()

    assert server.returncode == 0
    assert "skuway user add" in said
    assert "Traceback" not in said


def test_a_port_that_is_taken_is_named(installation, monkeypatch):
    monkeypatch.setattr("skuway.cli.serve.start_logging", lambda log_format: None)

    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = run_command(installation, "serve", "--no-worker", "--port", port)

    assert result.exit_code == 2
    assert f"port {port}: Address already in use. Choose another with --port." in result.stderr
