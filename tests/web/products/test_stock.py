import pytest

from tests.support.catalog_products import product, put

SAVE = "/bulk-update-products-excel"


@pytest.fixture
def save(api, store):
    put(store.tenant, product("A"), product("B"), product("C"))
    store.beat()

    def save_rows(**values_by_sku):
        rows = [{"sku": sku, "values": values} for sku, values in values_by_sku.items()]
        return api("GET", f"{SAVE}/{api('POST', SAVE, json={'products': rows})['job_id']}")

    return save_rows


def listed(api, **query):
    return [row["sku"] for row in api("GET", "/products", params=query)["products"]]


def test_a_quantity_puts_a_product_on_sale_and_is_listed_filtered_and_sorted(save, api, shop):
    assert api("GET", "/products/A")["not_for_sale"] == ["out_of_stock"]

    save(A={"qty": 5}, B={"qty": "1 200"})

    assert shop.field("qty") == {"A": 5, "B": 1200, "C": 0}
    assert shop.field("is_in_stock") == {"A": 1, "B": 1, "C": 0}
    first, *_ = api("GET", "/products?columns=qty,is_in_stock")["products"]
    assert (first["values"], first["not_for_sale"]) == ({"qty": 5, "is_in_stock": 1}, [])
    assert listed(api, filter="qty>=1", sort="-qty") == ["B", "A"]
    assert listed(api, filter="is_in_stock=no") == listed(api, filter="not_for_sale!=") == ["C"]


def test_a_sale_shows_and_the_quantity_seen_before_it_can_be_typed_again(save, api, shop, staff):
    save(A={"qty": 5})
    staff.ship("A", 5)

    assert api("GET", "/products/A?refresh=true")["values"]["qty"] == 0
    save(A={"qty": 5})
    assert (shop.product("A")["qty"], shop.product("A")["is_in_stock"]) == (5, 1)


def test_a_product_that_a_person_took_out_stays_out_when_its_quantity_changes(save, shop):
    save(A={"qty": 5})
    save(A={"is_in_stock": False})
    save(A={"qty": 9})

    assert (shop.product("A")["qty"], shop.product("A")["is_in_stock"]) == (9, 0)


def test_backorders_are_the_products_own_until_the_cell_is_emptied(save, api, shop):
    save(A={"backorders": "Allowed"})
    assert (shop.product("A")["backorders"], shop.product("A")["use_config_backorders"]) == (1, 0)
    assert listed(api, filter="backorders=1") == ["A"]

    save(A={"backorders": None})
    assert shop.product("A")["use_config_backorders"] == 1
    assert listed(api, filter="backorders=") == ["A", "B", "C"]


def test_a_source_is_given_a_quantity_and_left_again_beside_the_default(save, api, shop):
    save(A={"qty": 2, "qty:paris": 7}, B={"qty:paris": 1, "is_in_stock:paris": 0})
    assert shop.product("A")["sources"] == [("default", 2, 1), ("paris", 7, 1)]
    assert listed(api, filter="qty:paris!=", sort="qty:paris") == ["B", "A"]
    assert listed(api, filter="is_in_stock:paris=no") == ["B"]

    save(A={"qty:paris": None})
    assert shop.product("A")["sources"] == [("default", 2, 1)]


def test_a_bad_count_is_refused_alone_and_a_useless_one_gets_a_warning(save, shop):
    result = save(A={"qty": "many", "name": "Lost"}, B={"qty": None}, C={"is_in_stock": 1})

    assert [(one["sku"], one["code"], one.get("warning", False)) for one in result["problems"]] == [
        ("A", "not_a_number", False),
        ("B", "required", False),
        ("C", "no_quantity", True),
    ]
    assert shop.product("A")["name"] == "A product"


def test_a_bulk_action_sets_stock_on_all_but_the_excepted(save, api, shop):
    action = {"operation": "set", "field": "qty", "value": 3, "except_skus": ["b"]}
    api("POST", "/bulk-actions", json=action)

    assert shop.field("qty") == {"A": 3, "B": 0, "C": 3}
