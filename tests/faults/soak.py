"""Run the fault harness at length. It exits with an error at the first broken promise."""

import argparse
import time

from tests.faults.boundaries import crash_at_boundaries
from tests.faults.storm import Storm
from tests.faults.world import open_world

# By part: the hub's database, whether the halves are apart, and the number of processes.
STORMS = {
    "postgresql": ("postgresql", False, 3),
    "sqlite": ("sqlite", False, 2),
    "apart": ("postgresql", True, 3),
}
CRASHES_PER_WORLD = 25


def soak(part, faults, restore_every, seed):
    database, is_apart, processes = STORMS[part]
    start = time.monotonic()
    with open_world(database, is_apart) as world:
        world.add_processes(processes)
        storm = Storm(world, seed)
        while (left := faults - storm.struck.total()) > 0:
            if storm.struck:
                storm.restore_backup()
            storm.blow(min(restore_every, left))
            changes = storm.traffic.changes
            accepted = sum(len(change.skus) for change in changes if change.receipt)
            print(
                f"{part}: {storm.struck.total()} faults, {storm.restores} restores, "
                f"{accepted} accepted product changes, nothing lost "
                f"({time.monotonic() - start:.0f} s)",
                flush=True,
            )
    print(*(f"  {count:4} {name}" for name, count in storm.struck.most_common()), sep="\n")


def crash_everywhere():
    """Each crash leaves products that slow the later ones down, so the world is renewed."""
    crashes, more = 0, CRASHES_PER_WORLD
    while more == CRASHES_PER_WORLD:
        with open_world("postgresql") as world:
            more = crash_at_boundaries(world, range(crashes + 1, crashes + 1 + CRASHES_PER_WORLD))
        crashes += more
        print(f"boundaries: {crashes} crashes, nothing lost", flush=True)
    print(f"{crashes} crashes, one at each boundary between two effects: nothing lost")


def main():
    parts = [*STORMS, "boundaries"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=350, help="for each storm")
    parser.add_argument("--restore-every", type=int, default=50, metavar="FAULTS")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", choices=parts, action="append")
    arguments = parser.parse_args()

    for part in arguments.only or parts:
        if part in STORMS:
            soak(part, arguments.faults, arguments.restore_every, arguments.seed)
        else:
            crash_everywhere()


if __name__ == "__main__":
    main()
