"""Run every benchmark at the sizes of `docs/performance.md`. Each also runs alone, with flags.

Arguments go to the first, so that `--peer` can name other importers. The whole way of a million
products is left out, since it would double the time.
"""

import subprocess
import sys

RUNS = [
    ["importer", *sys.argv[1:]],
    ["importer", "--count", "100000", "--runs", "1"],
    ["import_extras"],
    ["whole_way", "--count", "10000", "--runs", "3"],
    ["whole_way", "--count", "100000"],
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
