"""Products put straight into a tenant's catalog, for the tests of what people do with them."""


def product(sku, name="A product", price=100, *, stores=None, categories=(), **values):
    """A piece of furniture on the main website. `stores` holds values by store view."""
    from skuway.product.change import Category, Members, ProductChange

    return ProductChange(
        sku,
        attribute_set="Furniture",
        values={"admin": {"name": name, "price": price, **values}, **(stores or {})},
        websites=Members([1]),
        categories=Members([Category(one) for one in categories]) if categories else None,
    )


def put(tenant, *changes, who="supplier"):
    from skuway.hub.catalog.records import Cause, Kind
    from skuway.hub.catalog.writing import Catalog

    results = Catalog(tenant).save(changes, Cause(Kind.FILE, who))
    assert [saved.problems for saved in results if saved.problems] == []


def held(tenant, sku, store="admin"):
    """The values that the catalog holds for a product in one store view."""
    from skuway.hub.catalog.rows import get_product

    return get_product(tenant, sku).document.values.get(store, {})


def in_shop(tenant, sku, code, store="admin"):
    """An attribute's value in the shop's database. None if the product or the value is absent."""
    from skuway.magento.database.shop import open_shop
    from skuway.magento.reader import read_products
    from skuway.magento.structure.reading import read_structure

    with open_shop(tenant.shop_url) as shop:
        found = list(read_products(shop, read_structure(shop), [sku]))
    return found[0].change.values.get(store, {}).get(code) if found else None
