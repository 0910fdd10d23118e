"""Time a whole process, and print what was measured."""

import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median

import psutil

SKUWAY = str(Path(sys.executable).with_name("skuway"))


@dataclass(frozen=True)
class Measured:
    seconds: float
    megabytes: float
    own_seconds: float
    """The processor time of the process and its children."""
    machine_seconds: float
    """That of everything on the machine, so with the shop's database."""
    output: str = ""


PROCESSOR_HEADER = ["Own CPU s", "All CPU s"]


class ProcessWatch:
    """The peak memory and the processor time of a process with its children, sampled at 20 Hz."""

    def __init__(self, pid: int) -> None:
        self.megabytes = 0.0
        self._process = psutil.Process(pid)
        self._own_before = processor_seconds(self._process)
        self._own_by_process = {pid: self._own_before}
        self._machine_before = _machine_seconds()
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._sample, daemon=True)

    def __enter__(self) -> "ProcessWatch":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._thread.join()

    def measured(self, seconds: float) -> Measured:
        own = sum(self._own_by_process.values()) - self._own_before
        return Measured(seconds, self.megabytes, own, _machine_seconds() - self._machine_before)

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
                self._own_by_process |= {one.pid: processor_seconds(one) for one in family}


def processor_seconds(process: psutil.Process) -> float:
    return sum(process.cpu_times()[:2])


def _machine_seconds() -> float:
    times = psutil.cpu_times()
    return times.user + times.nice + times.system


def run(command: Sequence[str | Path], folder: Path | None = None) -> Measured:
    """Run a command to its end. One that fails has measured nothing, and stops the benchmark."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, stdout=output, stderr=errors)
        with ProcessWatch(process.pid) as watch:
            status = process.wait()
            measured = watch.measured(time.perf_counter() - start)

        output.seek(0)
        errors.seek(0)
        if status:
            sys.exit(f"{command} exited {status}:\n{output.read()[-2000:]}{errors.read()[-2000:]}")
        return replace(measured, output=output.read())


def median_seconds(runs: Sequence[Measured]) -> float:
    return median(one.seconds for one in runs)


def processor_cells(runs: Sequence[Measured]) -> tuple[float, float]:
    return median(one.own_seconds for one in runs), median(one.machine_seconds for one in runs)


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
