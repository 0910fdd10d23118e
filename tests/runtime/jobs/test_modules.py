import re
from pathlib import Path

import grimp

import skuway
from skuway.cli.app import COMMANDS

DECLARES = re.compile(r"(?m)^(@(job_kind|scan|source_provider)\b|on_failed_or_held\.append)")
LOOK_UP_DECLARATIONS = ("skuway.runtime.jobs.engine", "skuway.hub.intake.sources")


def test_whatever_runs_jobs_or_reads_sources_imports_every_module_that_declares_one():
    root, graph = Path(skuway.__file__).parent, grimp.build_graph("skuway", cache_dir=None)
    declaring = {
        ".".join(("skuway", *file.relative_to(root).with_suffix("").parts))
        for file in root.rglob("*.py")
        if DECLARES.search(file.read_text("utf-8"))
    }

    assert declaring - graph.find_upstream_modules("skuway.job_modules") == set()
    for entry_point in ("skuway.web.app", *(f"skuway.cli.{name}" for name, _ in COMMANDS.values())):
        imported = graph.find_upstream_modules(entry_point)
        assert "skuway.job_modules" in imported or imported.isdisjoint(LOOK_UP_DECLARATIONS)
