"""Run every benchmark at the sizes of `docs/performance.md`. Each also runs alone, with flags.

Arguments go to the first, so that `--peer` can name other importers. `shopper` and `rest` are left
out, since they need a running Magento.
"""

import subprocess
import sys

RUNS = [
    ["importer", *sys.argv[1:]],
    ["importer", "--count", "100000", "--runs", "1"],
    ["import_extras"],
    ["whole_way"],
    ["hourly"],
    ["large_load"],
    ["feeds"],
    ["bulk"],
    ["bulk", "--count", "100000", "--runs", "1"],
    ["adoption"],
    ["grid"],
    ["jobs"],
    ["workers"],
]

for name, *options in RUNS:
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *options], check=True)
