"""A restore from backup writes nothing old to the shop, and new changes go through."""

import pytest

from skuway.hub.intake.folders import look_for_files
from tests.support.hub import only, sofa
from tests.support.plain_shop import stock_of

SKUS = [f"S{number}" for number in range(5)]


@pytest.fixture(params=["together", "apart-hub", "apart-shop", "apart-both"])
def layout(request):
    return request.param


@pytest.fixture
def halves(layout):
    return layout.partition("-")[0]


@pytest.fixture
def backups(skuway, layout):
    """The installations whose databases are backed up and restored."""
    both = [skuway.hub, skuway.shop_side]
    return Backups(skuway, {"apart-shop": both[1:], "apart-both": both}.get(layout, both[:1]))


class Backups:
    def __init__(self, skuway, installations):
        self._skuway = skuway
        self._installations = installations

    def make(self):
        # The client's token must be in the backup.
        self._skuway.publications()
        for one in self._installations:
            self._skuway.run("backup", one.folder / "backup.db", on=one)

    def restore(self):
        for one in self._installations:
            self._skuway.run("restore", one.folder / "backup.db", "--replace", on=one)


def priced(price, qty):
    return [only(sku, price=price, stock={"qty": qty}) for sku in SKUS]


def test_a_restore_with_work_waiting_writes_nothing_old_and_new_changes_arrive(
    skuway, shop, staff, backups
):
    skuway.deliver(*(sofa(sku, stock={"qty": 10, "is_in_stock": True}) for sku in SKUS))
    skuway.drop(*priced(90, 9))
    skuway.run_hub_alone()
    with_shop_away(skuway)
    skuway.patch("S0", values={"name": "Saved before the backup"})
    skuway.save_cells("S1", name="Queued before the backup")
    backups.make()

    skuway.settle()
    for price in (85, 80):
        skuway.deliver(*priced(price, 8), sofa("NEW", price=price))
    for sku in ("S0", "S1"):
        staff.edit(sku, name="Renamed since")
    staff.ship("S2", 8)
    staff.delete("S4")
    before = shop.catalog()

    backups.restore()
    skuway.settle()

    assert shop.changes_since(before) == {}
    assert skuway.product("S0")["values"]["price"] == 80

    skuway.patch("S1", values={"designer": "Aalto"})
    # Before the backup the source's last price was 90, but it has been 80 since.
    skuway.deliver(
        only("S0", price=70), only("S3", price=90, stock={"qty": 3}), only("NEW", price=70)
    )

    assert shop.changes_since(before) == {
        "S0": {"price": 70},
        "S1": {"designer": "Aalto"},
        "S3": {"price": 90, **stock_of(3)},
        "NEW": {"price": 70},
    }
    publications = skuway.publications()
    assert {publications[sku] for sku in before} == {"live"}
    assert skuway.get("/api/jobs", state=["queued", "waiting", "failed"]) == []


def test_a_change_made_straight_after_a_restore_arrives(skuway, shop, backups):
    skuway.deliver(*(sofa(sku, stock={"qty": 10, "is_in_stock": True}) for sku in SKUS))
    backups.make()
    for price in (90, 80):
        skuway.deliver(*priced(price, 8))
    before = shop.catalog()

    backups.restore()
    skuway.patch("S0", values={"designer": "Aalto"})
    skuway.deliver(only("S1", stock={"qty": 10}), only("S2", price=70))

    assert shop.changes_since(before) == {
        "S0": {"designer": "Aalto"},
        "S1": stock_of(10),
        "S2": {"price": 70},
    }
    assert set(skuway.publications().values()) == {"live"}


def test_a_line_that_a_restore_has_made_the_hub_forget_is_nobodys_edit(skuway, shop, backups):
    skuway.deliver(sofa("A", {"designer": "One"}))
    backups.make()
    skuway.drop(only("A", {"designer": "Two"}))
    skuway.run_hub_alone()
    [path] = skuway.exports()
    content = path.read_bytes()
    path.unlink()
    backups.restore()
    skuway.settle()
    path.write_bytes(content)
    skuway.settle()
    assert shop.product("A")["designer"] == "Two"

    skuway.deliver(only("A", {"designer": "Three"}))

    assert (shop.product("A")["designer"], skuway.drift()) == ("Three", {})


@pytest.mark.parametrize("layout", ["together", "apart-hub", "apart-both"])
def test_a_file_from_the_backup_does_not_overwrite_lines_that_were_published_after_it(
    skuway, shop, backups
):
    skuway.deliver(sofa("OLD"))
    skuway.drop(sofa("OLD", price=110), sofa("NEW", price=110))
    look_for_files.look(skuway.hub.tenant())
    taken = {path: path.read_bytes() for path in skuway.logidav.glob("processing/*")}
    backups.make()
    skuway.run_hub_alone()
    skuway.drop(sofa("OLD", price=120), sofa("NEW", price=120))
    skuway.run_hub_alone()
    backups.restore()
    # As if its job had kept a copy before the backup.
    for path, content in taken.items():
        path.write_bytes(content)

    skuway.settle()
    skuway.settle()

    assert shop.field("price") == {"OLD": 120, "NEW": 120}


@pytest.mark.parametrize("layout", ["together"])
def test_the_first_of_two_forgotten_lines_is_nobodys_edit_either(skuway, staff, backups):
    skuway.deliver(sofa("A", {"designer": "One"}))
    backups.make()
    for designer in ("Two", "Three"):
        skuway.drop(only("A", {"designer": designer}))
        skuway.run_hub_alone()
    backups.restore()
    skuway.run_hub_alone()
    # The hub reads the shop after the receiver's commit, and before it has logged that write.
    staff.edit("A", designer="Two")

    assert skuway.drift() == {}


def test_a_deletion_that_was_known_before_a_restore_is_known_after_it(skuway, staff, backups):
    skuway.deliver(sofa("KEPT"), sofa("GONE"))
    backups.make()
    staff.delete("GONE")
    skuway.settle()

    backups.restore()
    skuway.settle()
    skuway.settle()

    assert skuway.publications() == {"KEPT": "live"}


def test_a_product_that_came_after_the_backup_and_went_unseen_is_not_live(skuway, staff, backups):
    skuway.deliver(sofa("KEPT"))
    backups.make()
    skuway.deliver(sofa("GONE"))
    staff.delete("GONE")

    backups.restore()
    skuway.settle()
    skuway.settle()

    assert skuway.publications() == {"KEPT": "live"}


def with_shop_away(skuway):
    """Let the receiver take the export and fail to open the shop, so that its load waits."""
    report = skuway.run_json(
        "heartbeat",
        on=skuway.shop_side,
        SKUWAY_SHOP__DATABASE=f"sqlite:///{skuway.write('')}/shop.db",
    )
    assert [job["state"] for job in report["left"] if "jsonl" in job["title"]] == ["waiting"]
