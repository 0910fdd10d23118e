from skuway.product.change import SourceItem
from tests.support.loading import change, create, product, put, rows, without
from tests.support.storefront_rows import add_second_stock

TABLE = "{inventory_low_stock_notification_configuration}"


def test_each_source_item_has_a_level_for_the_low_stock_report(any_shop):
    def levels():
        return dict(rows(any_shop, f"SELECT source_code, notify_stock_qty FROM {TABLE}"))

    add_second_stock(any_shop)
    create(any_shop, product("A", sources=put(SourceItem("default", 5), SourceItem("berlin", 1))))
    assert levels() == {"default": None, "berlin": None}

    rows(any_shop, f"UPDATE {TABLE} SET notify_stock_qty = 7 WHERE source_code = 'berlin'")
    create(any_shop, change("A", stock={"notify_stock_qty": 3, "use_config_notify_stock_qty": 0}))
    assert levels() == {"default": 3, "berlin": 7}

    create(any_shop, change("A", sources=without(SourceItem("berlin"))))
    assert levels() == {"default": 3}
