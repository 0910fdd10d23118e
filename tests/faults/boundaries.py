"""A crash at each boundary between two effects, one by one.

An effect is the commit of a write in either database, or a file written, renamed or removed. The
servers count them, so Skuway runs as it is, with no hook for the test.
"""

import itertools
import multiprocessing
import os
import sys

from tests.faults.model import Model
from tests.faults.shopkeeper import Shopkeeper
from tests.faults.traffic import Traffic
from tests.faults.violation import require

# One task at a time, so that the nth effect is the same from run to run.
_ONE_BY_ONE = {"SKUWAY_WORKER__JOBS_PER_TENANT": "1", "SKUWAY_WORKER__SILENCE_SECONDS": "600"}

_forking = multiprocessing.get_context("forkserver")
_forking.set_forkserver_preload(["tests.faults.preloaded"])


def crash_at_boundaries(world, places):
    """Kill a heartbeat after each of these numbers of effects, until one runs to its end.

    Before the next one finishes the work, the shopkeeper sells and edits. Return how many
    were killed, which is fewer than the places once one has run to its end.
    """
    # The web app's own commits must not be counted, so it goes round the relay.
    world.add_processes(1, "--no-worker", SKUWAY_DATABASE=world.postgresql.url())
    traffic = Traffic(world, seed=0)
    shopkeeper = Shopkeeper(world, seed=0)
    model = Model(world, traffic)

    # The first two rounds make products to edit, and are not killed.
    for crashes, place in enumerate(itertools.chain([None, None], places), -2):
        traffic.send_file()
        traffic.send_edit()
        traffic.send_bulk(is_large=False)
        traffic.send_bulk(is_large=True)
        world.log("harness", f"Crash after effect {place}")
        was_killed = _heartbeat(world, place)
        model.check_now(world.processes[0])

        shopkeeper.do(shopkeeper.sell)
        shopkeeper.do(shopkeeper.edit, count=5)
        _heartbeat(world, None)
        model.check_now(world.processes[0])
        unfinished = model.unfinished()
        require(not unfinished, f"After a crash at {place}, a heartbeat left {unfinished}")
        model.check_at_rest()
        if place and not was_killed:
            return crashes
    return crashes + 1


def _heartbeat(world, place):
    process = _forking.Process(
        target=_run, args=(world.hub.environment, world.folder / "heartbeat.log")
    )
    effects = itertools.count(1)

    def count(effect):
        if isinstance(effect, bytearray) and b"START TRANSACTION READ ONLY" in effect:
            return False
        if is_time := next(effects) == place:
            process.kill()
        return is_time

    for relay in world.relays.values():
        relay.on_commit = count
    world.ftp.on_effect = count

    process.start()
    process.join()
    world.log("heartbeat", (world.folder / "heartbeat.log").read_text())
    require(process.exitcode in (0, -9), f"A heartbeat ended with {process.exitcode}")
    return process.exitcode == -9


def _run(environment, log):
    from skuway.cli.app import main

    with log.open("w") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    os.environ.update(environment | _ONE_BY_ONE)
    sys.argv = ["skuway", "heartbeat"]
    main()
