from concurrent.futures import ThreadPoolExecutor

import msgspec

from skuway.magento.database.shop import open_shop
from skuway.magento.sandbox import create_sandbox
from skuway.magento.structure.reading import read_structure


def test_many_creators_at_once_leave_one_whole_sandbox(tmp_path):
    path = tmp_path / "shop.db"
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(create_sandbox, [path] * 4))

    assert list(tmp_path.iterdir()) == [path]
    with open_shop(f"sqlite:///{path}") as shop:
        assert read_structure(shop).is_sandbox


def test_creating_it_again_keeps_what_it_holds(tmp_path, sandbox):
    with sandbox.connect() as connection:
        connection.insert_one("catalog_product_entity", sku="A")
        create_sandbox(tmp_path / "sandbox.db")

    with open_shop(f"sqlite:///{tmp_path}/sandbox.db") as shop, shop.connect() as connection:
        assert connection.value("SELECT sku FROM {catalog_product_entity}") == "A"


def test_an_older_sandbox_gains_the_tables_that_it_lacks_with_their_rows(sandbox_url, sandbox):
    with sandbox.connect() as connection:
        connection.execute("DROP TABLE {inventory_source_stock_link}")

    with open_shop(sandbox_url) as shop, shop.connect() as connection:
        assert connection.rows("SELECT source_code FROM {inventory_source_stock_link}") == [
            ("default",)
        ]


def test_the_sandbox_has_the_structure_of_the_shop_that_magento_set_up(sandbox, recorded_shop):
    ours, real = read_structure(sandbox), read_structure(recorded_shop)

    for code, attribute in ours.attributes.items():
        if code != "custom_design":
            assert attribute == real.attributes[code]
    for attribute_set in ours.attribute_sets:
        real_set = real.attribute_set(attribute_set.id)
        assert attribute_set.codes == real_set.codes & ours.attributes.keys()
    assert ours.categories == real.categories
    assert [msgspec.structs.replace(one, base_url="", media_url="") for one in ours.stores] == [
        msgspec.structs.replace(one, base_url="", media_url="") for one in real.stores
    ]
