"""Faults at random, several at once, while changes flow and the model watches."""

import itertools
import random
import re
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

from tests.faults.faults import all_faults
from tests.faults.model import Model
from tests.faults.shopkeeper import Shopkeeper
from tests.faults.traffic import Traffic
from tests.faults.violation import Violation, require
from tests.faults.world import SILENCE_SECONDS
from tests.support.installations import wait_until

FAULT_GAP_SECONDS = 0.5
STALL_SECONDS = 60
FLOW_SECONDS = 3
BACKLOG = 12
"""Senders pause at this many waiting files, so that a slow machine only takes longer."""


class Storm:
    def __init__(self, world, seed, only_sales=False):
        self.struck = Counter()
        self.restores = 0
        self.traffic = Traffic(world, seed)
        self.shopkeeper = Shopkeeper(world, seed, only_sales)
        self.model = Model(world, self.traffic)
        self._world = world
        self._random = random.Random(seed)
        self._watched = itertools.cycle(world.processes)

    def blow(self, count):
        """Strike this many more faults, let the work finish, and check all of it."""
        with self._flowing() as (threads, flowing):
            self._strike(threads, self.struck.total() + count, flowing)
        self.settle()

    def restore_backup(self):
        """Back up while changes flow, let more flow, and then lose the database in mid-work.

        Where the halves are apart, that is the hub's, the shop side's, or both.
        """
        installations = self._world.installations
        lost = self._random.sample(installations, self._random.randint(1, len(installations)))
        with self._flowing():
            time.sleep(FLOW_SECONDS)
            for installation in lost:
                installation.run("backup", installation.folder / "backup.db")
            time.sleep(2 * FLOW_SECONDS)

        processes = [process for installation in lost for process in installation.processes]
        for process in processes:
            process.kill()
        # `skuway restore` refuses while a worker may be alive.
        time.sleep(SILENCE_SECONDS)
        for installation in lost:
            self._world.log("harness", f"{time.strftime('%X')} restore: {installation.name}")
            installation.run("restore", installation.folder / "backup.db", "--replace")
            (installation.folder / "backup.db").unlink()
        for process in processes:
            process.start()
        wait_until(lambda: all(process.answers() for process in processes))

        self.model.allow_for_restore()
        with self._explained():
            self._wait_for_rest()
            self.model.allow_for_restore()
            self.model.check_at_rest()
        self.restores += 1

    def watch(self):
        self.model.check_now(next(self._watched))

    def settle(self):
        with self._explained():
            self._wait_for_rest()
            self.model.check_at_rest()

    @contextmanager
    def _explained(self):
        try:
            yield
        except Violation as violation:
            if skus := re.findall(r"(?:FILE|BULK)-\d+", str(violation)):
                violation.add_note(self.model.story_of(skus[-1]))
            raise

    @contextmanager
    def _flowing(self):
        calm = threading.Event()
        flows = {
            partial(self._unless_behind, self.traffic.send_file): 1.0,
            partial(self._unless_behind, self.traffic.send_edit): 0.8,
            partial(self._unless_behind, self.traffic.send_bulk): 1.2,
            self.shopkeeper.act: 0.3,
            self.watch: 0.4,
        }
        with ThreadPoolExecutor(32) as threads:
            flowing = [threads.submit(_repeat, *flow, calm) for flow in flows.items()]
            try:
                yield threads, flowing
            finally:
                calm.set()
        for flow in flowing:
            flow.result()

    def _wait_for_rest(self):
        wait_until(lambda: all(process.answers() for process in self._world.processes))
        unfinished, changed_at, times_at_rest = None, time.monotonic(), 0
        # Work may pass from a folder to a job between our two looks, so look twice.
        while times_at_rest < 2:
            self.watch()
            if unfinished != (unfinished := self.model.unfinished()):
                changed_at = time.monotonic()
            require(time.monotonic() - changed_at < STALL_SECONDS, f"Stranded: {unfinished}")
            times_at_rest = 0 if unfinished else times_at_rest + 1
            time.sleep(0.5)

    def _unless_behind(self, send):
        if len(self.model.files_on_their_way()) < BACKLOG:
            send()

    def _strike(self, threads, total, flowing):
        faults, lasting = all_faults(self._world), {}
        while lasting or self.struck.total() < total:
            for fault in [fault for fault, future in lasting.items() if future.done()]:
                self.struck[fault.name] += lasting.pop(fault).result()
            if any(flow.done() for flow in flowing):
                return

            [fault] = self._random.choices(faults, [fault.weight for fault in faults])
            seconds = self._random.random()
            is_free = all(fault.target is not other.target for other in lasting)
            if is_free and self.struck.total() + len(lasting) < total:
                self._world.log("harness", f"{time.strftime('%X')} {fault.name}: {fault.target}")
                lasting[fault] = threads.submit(fault.strike, seconds)
            time.sleep(FAULT_GAP_SECONDS)


def _repeat(action, seconds, calm):
    while not calm.wait(seconds):
        action()
