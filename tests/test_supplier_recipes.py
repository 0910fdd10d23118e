import os
import re
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

from skuway.runtime.storage.installation import Installation
from tests.support.hub import Site
from tests.support.suppliers import stock_of

PAGE = Path(__file__).parents[1] / "docs/how-to/take-in-supplier-spreadsheets.md"


def blocks(language):
    return "".join(re.findall(rf"```{language}\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL))


def test_the_recipes_run_as_written(tmp_path, image_server):
    environment = {
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        "FEED_URL": image_server.serve("/stock.xml", blocks("xml").encode()),
        "SKUWAY_FEEDS__ALLOWED_HOSTS": '["127.0.0.1"]',
    }

    run = subprocess.run(
        ["sh", "-ec", blocks("sh")],
        cwd=tmp_path,
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )

    assert run.returncode == 0, run.stdout + run.stderr
    assert [line for line in blocks("text").splitlines() if line not in run.stdout] == []
    assert "AT-ST-B" in (tmp_path / "missing.csv").read_text("utf-8")
    with Installation.open(tmp_path / "skuway.toml") as installation:
        site = Site(installation)
        site.beat()
        sold = [(site.value("price", sku), stock_of(site, sku)) for sku in ("AT-ST-R", "AT-ST-B")]
    assert sold == [(Decimal("47.9"), (14, True)), (Decimal("57.9"), (3, True))]
