"""The hub follows the shop."""

from skuway.importer.receiver import job as receiver
from skuway.runtime.jobs.heartbeat import run_one_job
from skuway.runtime.jobs.records import list_jobs
from tests.support.hub import only, read_csv, sofa
from tests.support.plain_shop import stock_of

IN_STOCK = {"qty": 10, "is_in_stock": True}


def test_edits_in_the_shop_become_versions_by_magento_and_are_drift_until_settled(
    skuway, shop, staff
):
    skus = ["FORM", "SQL", "CATEGORY", "UNTOUCHED"]
    skuway.deliver(*map(sofa, skus))
    untouched = skuway.history("UNTOUCHED")
    staff.edit("FORM", name="Nora", status=2)
    staff.edit_by_sql("SQL", price=70)
    staff.add_to_category("CATEGORY", 7)
    before = shop.catalog()

    skuway.settle()

    assert [skuway.history(sku)[0]["who"] for sku in skus[:3]] == ["Magento"] * 3
    assert skuway.history("UNTOUCHED") == untouched
    assert {one["field"] for one in skuway.history("FORM")[0]["differences"]} == {"name", "status"}
    assert skuway.product("FORM")["values"]["name"] == "Nora"
    assert skuway.product("CATEGORY")["category_ids"] == [3, 7]
    assert [one["sku"] for one in skuway.get("/api/products", filter="price=70")["products"]] == [
        "SQL"
    ]
    assert set(skuway.publications().values()) == {"live"}

    skuway.deliver(only("FORM", {"designer": "Aalto"}))
    assert shop.changes_since(before) == {"FORM": {"designer": "Aalto"}}
    assert skuway.drift() == {
        "FORM": ["name", "status"],
        "SQL": ["price"],
        "CATEGORY": ["product.categories"],
    }

    skuway.run("drift", "--publish-ours", "FORM", "--field", "status")
    skuway.run("drift", "--take-theirs", "SQL", "CATEGORY")
    skuway.settle()

    assert shop.changes_since(before) == {"FORM": {"designer": "Aalto", "status": 1}}
    assert skuway.drift() == {"FORM": ["name"]}


def test_what_skuways_own_importer_writes_is_followed_and_is_no_drift(skuway):
    skuway.deliver(sofa("BULK"), sofa("IMPORT"))
    skuway.send_bulk({"sku": "BULK", "price": 80})
    skuway.import_directly("sku,name,price\nIMPORT,Nora,80\n")

    skuway.settle()

    assert [skuway.product(sku)["values"]["price"] for sku in ("BULK", "IMPORT")] == [80, 80]
    assert skuway.drift() == {}


def test_after_a_create_the_hub_shows_what_the_shop_filled_in(skuway, shop):
    skuway.deliver(sofa("A", name="Nora"), sofa("B", name="Nora"))

    codes = ("status", "visibility", "tax_class_id", "url_key")
    in_shop = [{code: product[code] for code in codes} for product in shop.catalog().values()]
    on_pages = [{code: skuway.product(sku)["values"].get(code) for code in codes} for sku in "AB"]
    in_grid = skuway.get("/api/products", columns=",".join(codes))["products"]
    assert on_pages == [row["values"] for row in in_grid] == in_shop
    assert skuway.drift() == {}


def test_a_dry_run_compares_with_what_the_shop_holds(skuway, staff):
    skuway.deliver(sofa("A"))
    staff.edit("A", price=70)
    staff.create("OWN", price=50)
    if skuway.is_apart:
        skuway.settle()

    job_id = skuway.dry_run("sku,price\nA,100\nOWN,60\n")

    rows = skuway.job_file(job_id, "dry-run-differences.csv")
    assert [(row["sku"], row["result"], row["before"], row["after"]) for row in rows] == [
        ("A", "updated", "70", "100"),
        ("OWN", "updated", "50", "60"),
    ]


def test_a_store_views_values_for_a_product_that_only_the_shop_has_change_nothing_else(
    skuway, shop, staff
):
    staff.create("COUNTED", status=2)
    if skuway.is_apart:
        # A line that could not create the product needs the hub to have heard of it.
        skuway.heartbeat(skuway.shop_side)
    staff.create("OWN", status=2, visibility=2)
    staff.edit("OWN", store_id=3, name="Altes Sofa")
    staff.create("WHOLE", status=2)
    before = shop.catalog()

    name = skuway.deliver(
        only("OWN", name="Neues Sofa", price=120, store_id=3),
        only("whole", {"designer": "Aalto"}, name="Own WHOLE", price=110),
        only("COUNTED", stock={"qty": 3}),
    )

    assert shop.changes_since(before) == {
        "OWN": {"name@de": "Neues Sofa", "price@de": 120},
        "WHOLE": {"designer": "Aalto", "price": 110},
        "COUNTED": stock_of(3),
    }
    assert skuway.product("OWN")["values"]["name"] == "Own OWN"

    skuway.undo(skuway.job_of(name))

    assert shop.changes_since(before) == {}


def test_a_lost_product_is_not_live_and_only_a_whole_line_makes_it_again(skuway, shop, staff):
    weekly = sofa("WHOLE", {"designer": "Aalto"}, stock=IN_STOCK)
    skuway.deliver(weekly, sofa("PART", stock=IN_STOCK), sofa("LEFT"))
    before = shop.catalog()
    for sku in before:
        staff.delete(sku)
    skuway.settle()

    assert "live" not in skuway.publications().values()
    assert skuway.drift() == dict.fromkeys(before, "missing_in_shop")

    name = skuway.deliver(weekly, only("PART", stock={"qty": 3}))

    assert shop.catalog() == {"WHOLE": before["WHOLE"]}
    assert skuway.product("WHOLE")["magento_id"] == shop.id_of("WHOLE")
    [refusal] = read_csv(skuway.logidav / "complete" / f"{name}.report.csv")
    assert (refusal["sku"], refusal["level"]) == ("PART", "error")
    assert "shop" in refusal["cause"]


def test_a_whole_line_makes_a_product_again_that_was_deleted_a_moment_ago(skuway, shop, staff):
    attributes = {"color": "7", "width_cm": "92"}
    skuway.deliver(sofa("SAME"), sofa("CHEAPER", attributes), sofa("PART"))
    for sku in shop.catalog():
        staff.delete(sku)

    skuway.deliver(sofa("SAME"), sofa("CHEAPER", attributes, price=90), only("PART", price=90))

    assert shop.field("price") == {"SAME": 100, "CHEAPER": 90}
    assert skuway.publications().get("PART") != "live"
    assert "CHEAPER" not in skuway.drift()


def test_a_product_stays_deleted_that_the_shop_still_had_after_its_last_delivery(
    skuway, shop, staff
):
    skuway.deliver(sofa("A"))
    skuway.drop(sofa("A", price=90))
    skuway.run_hub_alone()
    receiver.look_for_files.look(skuway.shop_side.tenant())
    [load] = list_jobs(skuway.shop_side.tenant(), kinds=["receive"], limit=1)
    run_one_job(skuway.shop_side.tenant(), load.id)
    assert shop.field("price") == {"A": 90}

    staff.delete("A")
    skuway.settle()
    skuway.settle()

    assert shop.catalog() == {}
