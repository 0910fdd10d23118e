import re
from pathlib import Path

import skuway
from skuway.runtime.jobs.modules import JOB_MODULES


def test_the_list_names_every_module_that_declares_a_job_or_scan():
    root = Path(skuway.__file__).parent
    declaring = {
        ".".join(("skuway", *file.relative_to(root).with_suffix("").parts))
        for file in root.rglob("*.py")
        if re.search(
            r"(?m)^(@(job_kind|scan|source_provider)\b|on_failed_or_held.app)",
            file.read_text("utf-8"),
        )
    }

    assert set(JOB_MODULES) == declaring
