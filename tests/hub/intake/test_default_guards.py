"""What is held without any setting."""

import json

import pytest

from skuway.hub.intake.job import submit
from skuway.hub.intake.taking import preview
from tests.support.hub import logidav_file, only, sofa
from tests.support.installations import run_command

RANGE = [f"S{number:02}" for number in range(20)]
IN_STOCK = {"qty": 5, "is_in_stock": True}


def command(site, *arguments, exit_code=0):
    result = run_command(site.installation, *arguments, "--json")
    assert result.exit_code == exit_code, result.output
    return json.loads(result.stdout)


def held(site):
    values = command(site, "held", "list")["values"]
    return {one["sku"]: (one["proposed"], one["guard"]["code"]) for one in values}


def upload(site, text, source="magento"):
    submit(site.tenant, source, site.tenant.files.put(text.encode()), "upload.csv", "anna")
    return site.beat()


def test_only_a_price_past_a_limit_waits_and_all_else_goes_on(site):
    prices = {"ZERO": 0, "CUT": 19.99, "RISE": 500.01, "FIFTH": 20, "FIVEFOLD": 500}
    site.send(*map(sofa, [*prices, "SPECIAL", "VIEW"]))

    report = site.send(
        *(only(sku, price=price, weight=3) for sku, price in prices.items()),
        only("SPECIAL", {"special_price": 1}),
        only("VIEW", price=1, store_id=3),
        sofa("NEW", price=0),
    )

    assert report.left == []
    assert held(site) == {
        "ZERO": (0, "guard_zero_price"),
        "CUT": (19.99, "guard_price_cut"),
        "RISE": (500.01, "guard_price_rise"),
        "SPECIAL": (1, "guard_price_cut"),
        "VIEW": (1, "guard_price_cut"),
        "NEW": (0, "guard_zero_price"),
    }
    assert [site.value("price", sku) for sku in prices] == [100, 100, 100, 20, 500]
    assert {site.value("weight", sku) for sku in prices} == {3}
    assert site.in_shop("NEW") is None

    command(site, "held", "reject", "CUT")
    assert command(site, "held", "approve", "--all")["count"] == 5
    site.beat()

    assert [site.value("price", sku) for sku in ("ZERO", "CUT", "NEW")] == [0, 100, 0]
    assert (site.value("special_price", "SPECIAL"), site.value("price", "VIEW", "de")) == (1, 1)


def test_a_later_price_takes_the_place_of_a_held_one_and_a_rejected_one_stays_away(site):
    site.send(*map(sofa, "ABCD"))
    site.send(*(only(sku, price=1) for sku in "ABCD"))
    command(site, "held", "reject", "D")

    site.send(only("A", price=2), only("B", price=95), only("C", price=1), only("D", price=1))

    assert held(site) == {"A": (2, "guard_price_cut"), "C": (1, "guard_price_cut")}
    assert [site.value("price", sku) for sku in "ABCD"] == [100, 95, 100, 100]
    assert run_command(site.installation, "held", "approve").exit_code == 2
    assert "C    price  100  1    logidav" in run_command(site.installation, "held", "list").stdout


def test_uploads_and_spreadsheets_are_guarded_each_by_its_own_limits(make_site):
    site = make_site("guards.suppliers.outlet.hold_price_cut_percent = 100")
    for name in ("acme", "outlet"):
        columns = ("--column=sku=sku", "--column=price=price")
        assert run_command(site.installation, "supplier", "save", name, *columns).exit_code == 0
    site.send(*map(sofa, ("magento", "acme", "outlet")))

    for source in ("magento", "acme", "outlet"):
        upload(site, f"sku,price\n{source},1\n", source)

    assert held(site).keys() == {"magento", "acme"}
    assert site.value("price", "outlet") == 1


@pytest.mark.parametrize(
    "members", [{"status": 2}, {"stock": {"qty": 0}}, {"stock": {"is_in_stock": False}}]
)
def test_a_file_that_takes_over_half_of_the_range_off_sale_is_held_whole(site, members):
    site.send(*(sofa(sku, stock=IN_STOCK) for sku in RANGE))

    [job] = site.send(*(only(sku, price=90, **members) for sku in RANGE[:11])).left
    assert (job.state, "11 of 20" in job.reason, site.value("price", "S00")) == ("held", True, 100)

    site.send(*(only(sku, price=80, **members) for sku in RANGE[:10]), name="half.json")
    assert site.value("price", "S00") == 80


def test_a_range_of_under_20_may_go_off_sale_at_once(site):
    site.send(*(sofa(sku, stock=IN_STOCK) for sku in RANGE[1:]))

    assert site.send(*(only(sku, status=2) for sku in RANGE[1:])).left == []


def test_a_dry_run_shows_what_would_be_held_and_holds_nothing(site):
    site.send(*(sofa(sku, stock=IN_STOCK) for sku in RANGE))
    content = logidav_file(only("S19", price=0), *(only(sku, status=2) for sku in RANGE[:11]))
    path = site.put("upload.json", content, site.installation.folder)

    with preview(site.tenant, "logidav", path, path.name) as (contents, results):
        guards = [one.guard.code for saved in results for one in saved.proposals]

    assert [one.code for one in contents.warnings] == ["guard_off_sale"]
    assert (guards, held(site)) == (["guard_zero_price"], {})


def test_doubtful_prices_and_dates_are_written_with_a_warning(site):
    dates = {"special_from_date": "2026-05-01", "special_to_date": "2026-04-01"}

    site.send(
        sofa("ABOVE", {"special_price": 120}),
        sofa("DATES", {"special_price": 90, **dates}),
        sofa("PARENT", type_id="configurable"),
    )

    warned = {row["sku"] for row in site.report() if row["level"] == "warning"}
    assert warned == {"ABOVE", "DATES", "PARENT"}
    assert {site.product(sku).state for sku in warned} == {"live"}


def test_a_guard_for_an_unknown_source_is_an_error(make_site):
    site = make_site("guards.suppliers.nordik.zero_prices = true")

    result = run_command(site.installation, "heartbeat")

    assert 'a guard for "nordik"' in result.output
