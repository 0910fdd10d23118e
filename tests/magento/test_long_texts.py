from skuway.magento.destination import open_destination
from tests.support.bulk_api import new_item


def test_products_with_long_texts_are_read_a_few_at_a_time(make_api):
    api, skus = make_api(), list("ABCDEF")
    description = {"attribute_code": "description", "value": "sofa " * 300_000}
    api.write(*(new_item(sku, custom_attributes=[description]) for sku in skus))

    with open_destination(api.tenant.shop) as shop:
        groups = list(shop.split_by_size([*skus, "UNKNOWN"]))
        read = [one.change.sku for one in shop.read_products(shop.read_structure())]

    assert groups == [["A", "B", "C"], ["D", "E", "F"], ["UNKNOWN"]]
    assert read == skus
