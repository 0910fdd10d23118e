"""Running cases side by side, so that one write and one index run serve them all."""

import random
import string
import time
import traceback
from dataclasses import dataclass

from tests.storefront.case import Case, Round
from tests.storefront.writers import Changes


def new_tag():
    return "".join(random.choices(string.ascii_lowercase, k=12))


@dataclass
class Running:
    title: str
    case: Case
    steps: object
    next_round: Round | None = None

    def advance(self):
        """Run the case's checks, up to its next change."""
        last, known = self.next_round, len(self.case.failures)
        refused = self.case.writer.refused
        while self.case.expected_refusals:
            sku = self.case.expected_refusals.pop()
            self.case.expect(f"{sku} is refused", refused.pop(sku, None) is not None, True)
        for name in [name for name in refused if self.case.tag in str(name)]:
            self.case.failures.append(f"refused: {refused.pop(name)}")

        self.case.changes = Changes()
        try:
            self.next_round = next(self.steps, None)
        except Exception:
            self.next_round = None
            self.case.failures.append(traceback.format_exc(limit=-2))
        for failure in self.case.failures[known:]:
            print(f"FAILED {self.title}, after {last and last.name}: {failure}", flush=True)


def run_cases(functions, magento, writers, label, **shared):
    """Return the cases that were run, each with its checks and failures."""
    running = []
    for writer in writers:
        for function in functions:
            if function.only in (None, writer.name):
                case = Case(new_tag(), magento, writer, **shared)
                title = f"{function.__name__} ({writer.name}, {label})"
                running.append(Running(title, case, function(case)))
                running[-1].advance()

    for current in Round:
        if due := [one for one in running if one.next_round is current]:
            started = time.monotonic()
            _write_and_index(magento, writers, due)
            for one in due:
                one.advance()
            seconds = time.monotonic() - started
            print(f"{label}: {current.name}, {len(due)} cases, {seconds:.0f} s", flush=True)
    return [one.case for one in running]


def _write_and_index(magento, writers, due):
    for one in due:
        one.case.fill_page_cache()
    for writer in writers:
        if own := [one.case.changes for one in due if one.case.writer is writer]:
            writer.write(_merged(own))
    magento.run_index_jobs()


def _merged(several):
    merged = Changes()
    for changes in several:
        for name, value in vars(changes).items():
            so_far = getattr(merged, name)
            setattr(merged, name, so_far or value if name == "undo" else so_far + value)
    return merged
