import json

from skuway.hub.follow.findings import DriftSelection, list_drift
from skuway.hub.follow.jobs import start_settling
from skuway.hub.follow.looking import follow_shop
from skuway.hub.follow.settling import Winner
from skuway.product.change import Action, Category, Image
from tests.support.drift import in_the_shop
from tests.support.hub import sofa
from tests.support.image_server import image_bytes
from tests.support.installations import run_command
from tests.support.loading import change, exactly, one_of_each_type, product, put


def command(site, *arguments, exit_code=0):
    result = run_command(site.installation, "drift", *arguments, "--json")
    assert result.exit_code == exit_code, result.output
    return json.loads(result.stdout)


def drift(site, *arguments):
    """By SKU, the kind of a missing product, or ours and theirs for each field."""
    return {
        found["sku"]: {one["field"]: (one["ours"], one["theirs"]) for one in found["fields"]}
        or found["kind"]
        for found in command(site, *arguments)["products"]
    }


def test_each_changed_field_is_named_in_words_on_both_databases(make_site, each_database):
    site = make_site(database=each_database)
    site.send(sofa("A", {"color": "Red"}), sofa("B"), sofa("C"))
    assert drift(site) == {}

    in_the_shop(
        site,
        change("A", price=90, color="Blue", categories=exactly(Category(7))),
        change("B", action=Action.DELETE),
        product("D"),
    )

    assert drift(site) == {
        "A": {
            "price": (100, 90),
            "color": ("Red", "Blue"),
            "product.categories": (
                ["Default Category/Furniture"],
                ["Default Category/Sale"],
            ),
        },
        "B": "missing_in_shop",
        "D": "missing_in_hub",
    }
    assert drift(site, "--field", "price") == {"A": {"price": (100, 90)}}
    assert drift(site, "b", "c") == {"B": "missing_in_shop"}


def test_all_that_the_hub_published_is_no_drift_however_the_shop_spells_it(site):
    for one in one_of_each_type():
        fields = {name: getattr(one, name) for name in one.__struct_fields__[2:]}
        site.edit(one.sku, **fields)
    site.edit("RED", available_at="2026-07-01 10:30:00", url_key="Red Chair", designer=None)
    site.edit("KIT", color="Red")
    site.beat()

    report = command(site)

    assert (report["compared"], report["products"]) == (8, [])


def test_an_image_that_the_shop_had_under_its_own_name_is_no_drift(site):
    own = site.installation.folder / site.tenant.shop_media / "catalog/product/o/w/own.jpg"
    own.parent.mkdir(parents=True)
    own.write_bytes(image_bytes("red"))
    in_the_shop(site, product("A", images=put(Image("/o/w/own.jpg"))))
    site.beat()

    site.edit("A", name="A", images=exactly(Image("front.jpg", image_bytes("red"))))
    site.beat()

    assert [image.source for image in site.in_shop("A").change.images.put] == ["/o/w/own.jpg"]
    assert drift(site) == {}


def test_stock_sold_is_no_drift_but_a_stock_setting_is(pulled):
    in_the_shop(pulled, change("RED", stock={"qty": 0, "is_in_stock": 0, "min_sale_qty": 2}))
    assert drift(pulled) == {"RED": {"stock.min_sale_qty": (1, 2)}}

    command(pulled, "RED", "--publish-ours")
    pulled.beat()

    stock = pulled.in_shop("RED").change.stock
    assert (stock["min_sale_qty"], stock["qty"]) == (1, 0)
    assert drift(pulled) == {}


def test_a_field_that_the_hub_never_set_is_drift_on_any_product(pulled):
    pulled.send(sofa("A"))

    in_the_shop(pulled, change("A", special_price=5), change("RED", special_price=5))

    assert drift(pulled) == {sku: {"special_price": (None, 5)} for sku in ("A", "RED")}


def test_a_product_whose_change_is_on_its_way_is_not_compared(pulled):
    pulled.edit("RED", price=7)

    report = command(pulled)

    assert (report["not_live"], report["products"]) == (1, [])


def test_publishing_ours_puts_the_shop_back_and_deletes_nothing(drifted):
    job = command(drifted, "--publish-ours", "--all", exit_code=1)
    drifted.beat()

    assert [(one["sku"], one["code"]) for one in job["problems"]] == [("NEW", "missing_in_hub")]
    assert drift(drifted) == {"NEW": "missing_in_hub"}
    assert (drifted.value("price", "RED"), drifted.value("special_price", "RED")) == (10, None)
    assert drifted.in_shop("SERVICE").change.stock["qty"] == 5
    assert len(drifted.in_shop("BLUE").change.images.put) == 2


def test_taking_theirs_ends_the_drift_without_a_write_to_the_shop(drifted, checksums):
    before = checksums(drifted.tenant.shop_url)

    job = command(drifted, "--take-theirs", "--all")
    drifted.beat()

    assert job["counts"] == {"updated": 3, "created": 1, "deleted": 1}
    assert list_drift(drifted.tenant, DriftSelection(), limit=10) == []
    assert drift(drifted) == {}
    assert drifted.product("RED").document.values["de"] == {"name": "<b>Rot"}
    assert drifted.product("SERVICE").deleted
    assert checksums(drifted.tenant.shop_url) == before


def test_taking_one_field_leaves_the_others_listed(drifted):
    command(drifted, "--take-theirs", "--field", "price")

    [red] = list_drift(drifted.tenant, DriftSelection(["RED"]), limit=10)
    assert [one.field for one in red.fields] == ["description", "name@de", "special_price"]
    assert drifted.product("RED").document.values["admin"]["price"] == 1


def test_a_deletion_after_the_listing_is_not_settled_with_it(drifted):
    in_the_shop(drifted, change("KIT", action=Action.DELETE))

    start_settling(drifted.tenant, "anna", Winner.THEIRS, DriftSelection(["KIT"]))
    follow_shop.look(drifted.tenant)
    drifted.beat()

    [kit] = list_drift(drifted.tenant, DriftSelection(["KIT"]), limit=10)
    assert kit.kind == "missing_in_shop"


def test_settling_needs_a_selection_and_one_side(site):
    for arguments in (["--take-theirs"], ["--take-theirs", "--publish-ours", "--all"]):
        assert run_command(site.installation, "drift", *arguments).exit_code == 2


def test_the_table_shows_both_values_on_one_line(pulled):
    in_the_shop(pulled, change("RED", description="Two\nlines \x1b[31m"))

    lines = run_command(pulled.installation, "drift").stdout.splitlines()

    assert lines[1].split() == ["RED", "description", "Solid", "Two", "lines", "[31m"]
    assert lines[-1] == "Products compared: 8. Drift: 1 different."


def test_the_schedule_looks_once_in_its_interval(make_site, site):
    scheduled = make_site("[drift]\nevery_hours = 24")

    kinds = [job.kind for one in (site, scheduled, scheduled) for job in one.beat().ended]

    assert kinds.count("drift") == 1


def test_a_member_that_both_sides_have_says_in_what_it_differs(pulled):
    pulled.sql("UPDATE {catalog_product_bundle_selection} SET selection_qty = 3 WHERE is_default")
    pulled.sql("DELETE FROM {catalog_product_entity_tier_price} WHERE website_id = 2")

    assert drift(pulled) == {
        "KIT": {
            "product.bundle": (
                ["Seat (selections: RED (quantity: 1))"],
                ["Seat (selections: RED (quantity: 3))"],
            )
        },
        "RED": {"product.tier_prices": (["9+: -20% · germany · Wholesale"], [])},
    }
