"""The quick set. `make soak` runs the same harness at length.

Its storms also have edits, deletions and restores at random moments. Here those come only at
fixed points, as in `tests/sharing`, so that a result does not depend on timing.
"""

import itertools
import json

import pytest

from tests.faults.boundaries import crash_at_boundaries
from tests.faults.faults import held_back
from tests.faults.storm import Storm
from tests.faults.violation import Violation
from tests.faults.world import open_world
from tests.faults.write_log import read_write_log
from tests.support.hub import SHOP_RECEIPTS
from tests.support.installations import wait_until


@pytest.mark.parametrize(
    ("database", "is_apart"),
    [("postgresql", False), ("sqlite", False), ("sqlite", True)],
    ids=["postgresql", "sqlite", "apart"],
)
def test_nothing_is_lost_in_a_storm_of_faults(database, is_apart):
    with open_world(database, is_apart) as world:
        world.add_processes(2)
        storm = Storm(world, seed=1, only_sales=True)

        storm.blow(20)
        # The first round has made products to edit and sell.
        storm.blow(10)

        writes = itertools.chain(*read_write_log(world.shop).values())

    accepted = {change.channel for change in storm.traffic.changes if change.receipt}
    assert accepted == {"file", "edit", "bulk"}
    assert "qty" in {write.field for write in writes if write.is_by_shopkeeper}


@pytest.mark.timeout(1200)
def test_one_heartbeat_finishes_what_a_crash_left():
    with open_world("postgresql") as world:
        assert crash_at_boundaries(world, itertools.count(7, 23)) >= 5


class TestTheModelNoticesASafeguardThatIsTakenOut:
    """Each takes a key out of a JSONL file on its way, so the receiver has to do without."""

    @pytest.fixture
    def world(self):
        with open_world("sqlite") as world:
            world.add_processes(1)
            yield world

    @pytest.fixture
    def storm(self, world):
        storm = Storm(world, seed=1)
        storm.traffic.send_file(["FILE-A"])
        storm.settle()
        return storm

    def test_lines_without_versions(self, world, storm):
        with held_back(world, "pending/*.jsonl") as held:
            storm.traffic.send_file(["FILE-A"])
            wait_until(lambda: held)
            storm.traffic.send_file(["FILE-A"])
            wait_until(lambda: len(list(world.logidav.glob(SHOP_RECEIPTS))) == 2)
            storm.watch()
            take_out(world.folder / "held", "version", "changes")

        with pytest.raises(Violation, match=r"went back|was called live"):
            storm.settle()

    def test_whole_product_publishing(self, world, storm):
        def rename_while_a_file_travels(*keys_taken_out):
            with held_back(world, "pending/*.jsonl") as held:
                storm.traffic.send_file(["FILE-A"])
                wait_until(lambda: held)
                storm.shopkeeper.do(storm.shopkeeper.rename)
                take_out(world.folder / "held", *keys_taken_out)
            storm.settle()

        rename_while_a_file_travels()

        with pytest.raises(Violation, match=r"name was altered .* which no change named"):
            rename_while_a_file_travels("changes")


def take_out(path, *keys):
    if keys:
        line = json.loads(path.read_bytes())
        assert set(keys) <= line.keys()
        path.write_text(json.dumps({key: line[key] for key in line if key not in keys}) + "\n")
