"""Time a whole process, and print what was measured."""

import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import psutil

SKUWAY = str(Path(sys.executable).with_name("skuway"))


@dataclass(frozen=True)
class Measured:
    seconds: float
    megabytes: float
    output: str = ""


class MemoryWatch:
    """The highest resident memory of a process and its children together, sampled at 20 Hz."""

    def __init__(self, pid: int) -> None:
        self.megabytes = 0.0
        self._process = psutil.Process(pid)
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._sample, daemon=True)

    def __enter__(self) -> "MemoryWatch":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._thread.join()

    def _sample(self) -> None:
        family, samples = [self._process], 0
        while not self._stop.wait(0.05):
            samples += 1
            with suppress(psutil.Error):
                # Finding children reads every process on the machine, so do it seldom.
                if samples % 10 == 0:
                    family = [self._process, *self._process.children(recursive=True)]
                resident = sum(member.memory_info().rss for member in family)
                self.megabytes = max(self.megabytes, resident / 1e6)


def run(command: Sequence[str | Path], folder: Path | None = None) -> Measured:
    """Run a command to its end. One that fails has measured nothing, and stops the benchmark."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, stdout=output, stderr=errors)
        with MemoryWatch(process.pid) as memory:
            status = process.wait()
            seconds = time.perf_counter() - start

        output.seek(0)
        errors.seek(0)
        if status:
            sys.exit(f"{command} exited {status}:\n{output.read()[-2000:]}{errors.read()[-2000:]}")
        return Measured(seconds, memory.megabytes, output.read())


def median_seconds(runs: Sequence[Measured]) -> float:
    return median(one.seconds for one in runs)


def print_table(title: str, header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Print Markdown, as the performance page holds it."""
    lines = [header, ["---"] * len(header), *rows]
    print(f"\n{title}\n")
    for line in lines:
        print("| " + " | ".join(map(_cell, line)) + " |", flush=True)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if value >= 100 else f"{value:.2f}"
    return f"{value:,}" if isinstance(value, int) else str(value)
