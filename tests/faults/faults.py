"""The faults. Each strikes, lasts, heals, and says whether it met anything to strike."""

import resource
import shutil
import signal
import threading
import time
from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from tests.faults.world import SILENCE_SECONDS
from tests.support.installations import wait_until

_PATIENCE_SECONDS = 3


@dataclass(frozen=True)
class Fault:
    name: str
    weight: int
    target: object
    """One fault at a time has a target."""
    strike: Callable[[float], bool]
    """Takes the seconds that it should last."""


def all_faults(world):
    ftp = world.ftp
    faults = [
        Fault("FTP cut in mid-transfer", 12, ftp, partial(_once, ftp, "on_transfer")),
        Fault("FTP server down", 4, ftp, partial(_for_a_while, ftp.stop, ftp.start)),
        Fault("full disk", 4, ftp, partial(_full, partial(setattr, ftp, "is_full"))),
        Fault("JSONL file overtaken", 8, "effects", partial(_delay, world, "pending/*.jsonl")),
        Fault("feedback overtaken", 8, "effects", partial(_delay, world, "complete/updated_*")),
        Fault("JSONL file repeated", 6, "jsonl", partial(_repeat_jsonl, world)),
        Fault("feedback repeated", 6, "feedback", partial(_repeat_feedback, world)),
    ]
    for server, relay in world.relays.items():
        faults += [
            Fault("database connections cut", 4, server, lambda _, relay=relay: relay.cut()),
            Fault("answer to a commit lost", 8, server, partial(_once, relay, "on_commit")),
            Fault("database killed", 1, server, partial(_for_a_while, server.kill, server.start)),
            Fault("full disk", 3, server, partial(_full, server.set_full)),
        ]
    for process in world.processes:
        faults += [
            Fault("kill -9", 3, process, partial(_kill, process)),
            Fault("process frozen", 4, process, partial(_freeze, process)),
            Fault("full disk", 2, process, partial(_full, partial(_limit_files, process))),
        ]
    return faults


@contextmanager
def held_back(world, pattern):
    """Take the next such file off the server as it arrives, and put it back afterwards."""
    taken, held = [], world.folder / "held"

    def take(path):
        if (
            path.match(pattern)
            and path.is_relative_to(world.menzzo)
            and path.exists()
            and not taken
        ):
            path.rename(held)
            taken.append(path)

    world.ftp.on_effect = take
    yield taken
    world.ftp.on_effect = lambda _: None
    for path in taken:
        held.rename(path)


def _delay(world, pattern, seconds):
    with held_back(world, pattern) as taken:
        time.sleep(1.5 + 2 * seconds)
    return bool(taken)


def _for_a_while(begin, end, seconds):
    begin()
    time.sleep(seconds)
    end()
    return True


def _full(set_full, seconds):
    return _for_a_while(partial(set_full, True), partial(set_full, False), seconds)


def _limit_files(process, is_full):
    limit = 0 if is_full else resource.RLIM_INFINITY
    resource.prlimit(process.popen.pid, resource.RLIMIT_FSIZE, (limit, resource.RLIM_INFINITY))


def _kill(process, seconds):
    _for_a_while(process.kill, process.start, seconds)
    wait_until(process.answers)
    return True


def _freeze(process, seconds):
    """Most freezes outlast the silence after which the others adopt the process's jobs."""
    send = process.popen.send_signal
    stop, wake = partial(send, signal.SIGSTOP), partial(send, signal.SIGCONT)
    return _for_a_while(stop, wake, SILENCE_SECONDS * (0.5 + 2 * seconds))


def _once(owner, hook, _):
    struck = threading.Event()

    def strike(*_):
        is_first = not struck.is_set()
        struck.set()
        return is_first

    setattr(owner, hook, strike)
    struck.wait(_PATIENCE_SECONDS)
    setattr(owner, hook, lambda *_: False)
    return struck.is_set()


def _repeat_jsonl(world, share):
    return _repeat(world.menzzo.glob("complete/*.jsonl"), world.menzzo / "pending", share)


def _repeat_feedback(world, share):
    return _repeat(world.ftp.feedback.iterdir(), world.menzzo / "complete", share)


def _repeat(paths, folder, share):
    if not (recent := sorted(paths)[-20:]):
        return False
    path = recent[int(share * len(recent))]
    shutil.copyfile(path, folder / ".again")
    (folder / ".again").rename(folder / path.name)
    return True
