"""The quick set. `make soak` runs the same harness at length."""

import itertools
import sys

import pytest

from tests.faults.boundaries import crash_at_boundaries
from tests.faults.faults import held_back
from tests.faults.model import Violation
from tests.faults.storm import Storm
from tests.faults.world import open_world
from tests.support.installations import wait_until

WITHOUT_THE_VERSION_CHECK = """
from skuway.cli.app import main
from skuway.shop.receiver import loading

assert loading._applied_versions
loading._applied_versions = lambda *_: {}
main()
"""


@pytest.fixture
def dump(shared):
    return shared / "magento/shop.sql.gz"


@pytest.mark.parametrize("database", ["postgresql", "sqlite"])
def test_nothing_is_lost_in_a_storm_of_faults(dump, database):
    with open_world(dump, database) as world:
        world.add_processes(2)
        storm = Storm(world, seed=1)

        storm.blow(25)

    accepted = {change.channel for change in storm.traffic.changes if change.receipt}
    assert accepted == {"file", "edit", "bulk"}


def test_one_heartbeat_finishes_what_a_crash_left(dump):
    with open_world(dump, "postgresql") as world:
        assert crash_at_boundaries(world, itertools.count(7, 23)) >= 5


def test_the_harness_notices_when_a_safeguard_is_taken_out(dump):
    with open_world(dump, "sqlite", [sys.executable, "-c", WITHOUT_THE_VERSION_CHECK]) as world:
        world.add_processes(1)
        storm = Storm(world, seed=1)

        with held_back(world, "pending/*.jsonl") as held:
            storm.traffic.send_file(["FILE-A"])
            wait_until(lambda: held)
            storm.traffic.send_file(["FILE-A"])
            wait_until(lambda: list(world.logidav.glob("finished/*.csv")))
            storm.watch()

        with pytest.raises(Violation, match=r"went back|was called live"):
            storm.settle()
