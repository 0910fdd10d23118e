import os
import re
import subprocess
import sys
from pathlib import Path

PAGE = Path(__file__).parents[1] / "docs/quickstart.md"


def test_the_quickstart_prints_what_it_says(tmp_path):
    page = PAGE.read_text(encoding="utf-8")
    _install, *steps = re.findall(r"```sh\n(.*?)```", page, re.DOTALL)
    promised = "".join(re.findall(r"```text\n(.*?)```", page, re.DOTALL)).splitlines()

    run = subprocess.run(
        ["sh", "-c", "".join(steps).removesuffix("skuway serve\n")],
        cwd=tmp_path,
        env=os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"},
        capture_output=True,
        text=True,
    )

    assert run.returncode == 0, run.stderr
    assert promised
    assert [line for line in promised if line not in run.stdout] == []
