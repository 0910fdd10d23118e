"""Several suppliers of one product."""

from skuway.hub.intake.job import submit
from skuway.hub.intake.suppliers.product_range import list_offers
from tests.support.suppliers import Supplier, stock_of

HEADER = "ref,name,cost,price,stock"


def sold_as(site):
    return site.value("cost"), site.value("price"), stock_of(site, "A")[0]


def winner(site):
    return [offer.supplier for offer in list_offers(site.tenant, "A") if offer.won]


def test_stock_is_summed_and_prices_come_from_the_first_that_has_any(site):
    first = Supplier(site, "zenith", HEADER, "--priority=1")
    second = Supplier(site, "acme", HEADER, "--priority=2")

    second.upload("A,Stool,60,120,3")
    first.deliver("A,Stool,50,100,2")
    assert (sold_as(site), winner(site)) == ((50, 100, 5), ["zenith"])

    second.deliver("A,Stool,65,130,4")
    assert sold_as(site) == (50, 100, 6)

    first.deliver("A,Stool,50,100,0")
    assert (sold_as(site), winner(site)) == ((65, 130, 4), ["acme"])

    first.deliver("A,Stool,50,100,1")
    site.edit(price=95)
    second.upload("A,Stool,65,130,4")
    first.deliver("A,Stool,50,100,1")
    assert sold_as(site) == (50, 95, 5)

    second.save("--priority=0")
    first.deliver("A,Stool,50,100,1")
    assert (sold_as(site), winner(site)) == ((65, 130, 5), ["acme"])

    second.run("remove")
    first.deliver("A,Stool,50,100,1")
    assert sold_as(site) == (50, 100, 1)


def test_a_sale_ends_with_the_offer_that_had_it(site):
    first = Supplier(site, "first", f"{HEADER},special_price", "--priority=1")
    second = Supplier(site, "second", HEADER)
    first.upload("A,Stool,50,100,2,80")
    second.deliver("A,Stool,60,120,3")
    assert site.value("special_price") == 80

    first.deliver("A,Stool,50,100,0,80")
    assert (site.value("price"), site.value("special_price")) == (120, None)


def test_a_product_stays_on_sale_while_any_supplier_has_it(site):
    first = Supplier(site, "first", HEADER, "--priority=1", "--missing=disable")
    second = Supplier(site, "second", HEADER, "--priority=2", "--missing=out-of-stock")
    first.upload("A,Stool,50,100,2")
    second.upload("A,Stool,60,120,3")

    first.deliver("B,Pouf,5,10,1")
    assert (sold_as(site), site.value("status")) == ((60, 120, 3), 1)

    second.upload("C,Lamp,5,10,1")
    first.deliver("B,Pouf,5,10,1")
    assert (stock_of(site, "A"), site.value("status")) == ((0, False), 2)

    second.deliver("A,Stool,60,120,4")
    assert (stock_of(site, "A"), site.value("status"), site.value("price")) == ((4, True), 1, 120)


def test_an_offer_that_arrived_earlier_still_counts_when_taken_later(site):
    Supplier(site, "first", HEADER, "--priority=1")
    second = Supplier(site, "second", HEADER, "--priority=2")
    file = site.tenant.files.put(f"{HEADER}\nA,Stool,50,100,2\n".encode())
    submit(site.tenant, "first", file, "first.csv", "anna")

    second.deliver("A,Stool,60,120,3")

    assert sold_as(site) == (50, 100, 5)


def test_stock_goes_to_each_suppliers_own_source(site):
    for code in ("north", "south"):
        site.sql(
            "INSERT INTO {inventory_source} (source_code, name, country_id, postcode)"
            f" VALUES ('{code}', '{code}', 'FR', '1')"
        )
    north = Supplier(site, "north", HEADER, "--stock-source=north", "--missing=out-of-stock")
    south = Supplier(site, "south", HEADER, "--stock-source=south")

    def items():
        put = site.in_shop().change.sources.put
        return {one.source: (one.quantity, one.in_stock) for one in put if one.source != "default"}

    north.upload("A,Stool,50,100,2")
    south.deliver("A,Stool,60,120,3")
    assert (items(), site.value("price")) == ({"north": (2, True), "south": (3, True)}, 100)

    north.deliver("B,Pouf,5,10,1")
    assert (items(), site.value("price")) == ({"north": (0, False), "south": (3, True)}, 120)

    north.deliver("A,Stool,50,100,1", "B,Pouf,5,10,1")
    assert (items(), site.value("price")) == ({"north": (1, True), "south": (3, True)}, 100)
