"""A Magento CSV has the same result through the hub as through `skuway import`."""

from contextlib import closing
from pprint import pformat

import pytest

from tests.sharing.random_files import CLEAR, TYPES, RandomFiles, as_csv
from tests.support.image_server import image_bytes
from tests.support.plain_shop import PlainShop, differences


class TwoShops:
    """One is written through the hub, and the other directly."""

    def __init__(self, skuway, shop, folder):
        self._skuway, self._shop = skuway, shop
        self._direct_url = f"sqlite:///{folder}/direct.db"
        self._options = ("--shop", self._direct_url, "--media", folder, "--allow-host", "127.0.0.1")
        self._rows = []

    def load(self, rows):
        """Give both the file, require the same result, and return the refused SKUs' codes."""
        self._rows.append(rows)
        outcomes = self._skuway.import_directly(as_csv(rows), *self._options)["outcomes"]
        direct = _refusals(
            problem | {"sku": one["sku"]} for one in outcomes for problem in one.get("problems", [])
        )

        receipts = len(self._skuway.receipts())
        job_id = self._skuway.upload(as_csv(rows))
        self._skuway.settle()
        by_hub = _refusals(self._skuway.problems(job_id))
        by_shop = {
            receipt["sku"]: receipt["error"]
            for receipt in self._skuway.receipts()[receipts:]
            if receipt["result"] == "refused"
        }

        wrong = {}
        for sku in direct.keys() | by_hub.keys() | by_shop.keys():
            expected = direct.get(sku, {})
            # A parent with a refused child and another fault may be refused for either.
            codes = {*expected, *(["unknown_child"] if expected else [])}
            is_told_by_hub = codes & by_hub.get(sku, {}).keys()
            if "unknown_child" in expected:
                # The shop side does not know that the hub has refused a later row's child.
                expected["unknown_child"] = "The shop has no product with the SKU"
            is_told_by_shop = any(cause in by_shop.get(sku, "") for cause in expected.values())
            if not (is_told_by_hub or is_told_by_shop):
                wrong[sku] = {"import": expected, "hub": by_hub.get(sku) or by_shop.get(sku)}
        assert not wrong, self._explained(wrong)

        with closing(PlainShop(self._direct_url)) as direct_shop:
            expected, got = direct_shop.catalog(), self._shop.catalog()
        by_import, through_hub = differences(got, expected), differences(expected, got)
        wrong = {sku: {"import": by_import[sku], "hub": through_hub[sku]} for sku in by_import}
        assert not wrong, self._explained(wrong)
        return {sku: sorted(codes) for sku, codes in direct.items()}

    def _explained(self, wrong):
        for sku, results in wrong.items():
            results["files"] = [[row for row in rows if row["sku"] == sku] for rows in self._rows]
        return pformat(wrong, width=160, sort_dicts=False)


def _refusals(problems):
    """By SKU, the cause for each code."""
    found = {}
    for problem in problems:
        if not problem.get("warning"):
            found.setdefault(problem["sku"], {})[problem["code"]] = problem["cause"]
    return found


@pytest.fixture
def two_shops(skuway, shop, tmp_path):
    (tmp_path / "direct").mkdir()
    return TwoShops(skuway, shop, tmp_path / "direct")


@pytest.mark.parametrize(("halves", "seed"), [("together", 4), ("together", 6), ("apart", 2)])
def test_any_files_leave_the_same_shop_with_the_same_refusals(two_shops, shop, image_server, seed):
    urls = [image_server.serve(f"/{one}.png", image_bytes(one)) for one in ("red", "blue", "green")]
    files = RandomFiles(seed, families=12, image_urls=urls)

    refusals = [two_shops.load(files.next_rows()) for _ in range(4)]

    assert set(shop.field("type_id").values()) == set(TYPES.values())
    assert all(refusals)


def test_types_quantities_and_a_store_views_clear_are_judged_alike(two_shops, shop):
    def new(sku, **cells):
        return {"sku": sku, "attribute_set_code": "Furniture", "name": sku, "price": 9, **cells}

    refusals = two_shops.load(
        [
            new("UNKNOWN", product_type="sofa"),
            new("CAPITALS", product_type="Virtual"),
            new("LARGEST", qty="99999999"),
            new("TOO-MANY", qty="100000000"),
            new("GLOBAL", designer="Aalto"),
        ]
    )
    two_shops.load([{"sku": "GLOBAL", "store_view_code": "de", "designer": CLEAR}])

    assert {"UNKNOWN", "TOO-MANY"} <= refusals.keys()
    assert {"LARGEST", "GLOBAL"} <= shop.catalog().keys()


def test_unknown_names_and_refused_parents_end_as_in_a_direct_import(two_shops, skuway, shop):
    def new(sku, **cells):
        return {"sku": sku, "product_websites": "base", "name": sku, "price": 9, **cells}

    refusals = two_shops.load(
        [
            new("PATH", categories="Default Category/Outlet/Sofas"),
            new("BAD", categories="Default Category/Never", price="-1"),
            new("ROOTLESS", categories="Outlet"),
            new("OPTION", attribute_set_code="Furniture", color="Mauve"),
            new("SET", attribute_set_code="Lamps"),
            new("NAMESAKE", name="PATH"),
            new("PARENT", product_type="grouped", price="", associated_skus="LATER=1"),
            new("OTHER", product_type="grouped", price="", associated_skus="LATER=1"),
        ]
    )
    orphan = new("ORPHAN", product_type="grouped", price="", associated_skus="BAD=1")
    job_id = skuway.dry_run(as_csv([new("BAD", price="-1"), orphan]))
    assert skuway.problems(job_id)[-1]["cause"] == 'Its child "BAD" was refused.'

    later = two_shops.load([new("LATER"), {"sku": "PARENT", "description": "Soft"}])

    assert shop.catalog().keys() == {"PATH", "LATER"}
    assert (len(refusals), later) == (7, {"PARENT": ["unknown_sku"]})
    names = shop.run("SELECT value FROM catalog_category_entity_varchar")
    assert (("Outlet",) in names, ("Never",) in names) == (True, False)


def test_a_dry_run_says_created_only_of_what_will_be(skuway, shop, staff):
    staff.create("NORA")
    skuway.settle()
    rows = [
        {"sku": "GOOD", "name": "Good", "price": 9},
        {"sku": "NO-PRICE", "name": "No price"},
        {"sku": "NO-NAME", "price": 9},
        {"sku": "TAKEN", "name": "Taken", "price": 9, "url_key": "nora"},
        {"sku": "TWIN", "name": "Good", "price": 9},
        {"sku": "EARLY", "name": "Early", "product_type": "grouped", "associated_skus": "LATE=1"},
        {"sku": "LATE", "name": "Late", "price": 9, "categories": "Default Category/New"},
        {"sku": "ORPHAN", "name": "Orphan", "product_type": "grouped", "associated_skus": "X=1"},
    ]
    job_id = skuway.dry_run(as_csv([{"product_websites": "base", **row} for row in rows]))
    foretold = skuway.job_file(job_id, "dry-run-differences.csv")

    skuway.post(f"/api/dry-runs/{job_id}/start")
    skuway.settle()

    created = shop.catalog().keys() - {"NORA"}
    assert created == {"GOOD", "EARLY", "LATE"}
    assert {row["sku"] for row in foretold if row["result"] == "created"} == created
