"""Short ways to write changes, load them, and look at a shop's tables with plain SQL."""

from decimal import Decimal

from skuway.product.change import ADMIN, Members, ProductChange


def change(sku, store=ADMIN, **given):
    """A change in which every keyword that is not a field of the change is an attribute."""
    fields = {name: given.pop(name) for name in ProductChange.__struct_fields__ if name in given}
    views = fields.pop("values", {})
    return ProductChange(sku, values={store: given, **views} if given else views, **fields)


def product(sku, **given):
    """A change that can make a new product, on the website `base`."""
    defaults = {"name": f"Name {sku}", "attribute_set": "Furniture", "websites": put("base")}
    if given.get("type_id") not in ("configurable", "bundle", "grouped"):
        defaults["price"] = Decimal(10)
    return change(sku, **(defaults | given))


def put(*members):
    return Members(list(members))


def exactly(*members):
    return Members(list(members), exact=True)


def without(*members):
    return Members(remove=list(members))


def run(shop, *changes, **options):
    from skuway.magento.loader import LoadOptions, load

    outcomes = list(load(shop, changes, LoadOptions(**options)))
    assert len(outcomes) == len(changes)
    return outcomes


def results(shop, *changes, **options):
    """Load changes, and return each SKU's last result or the code that refused it."""
    return {
        one.sku: one.problems[0].code if one.result == "refused" else one.result.value
        for one in run(shop, *changes, **options)
    }


def create(shop, *changes, **options):
    """Load changes that must all be taken, without so much as a warning."""
    outcomes = run(shop, *changes, **options)
    assert [str(problem) for one in outcomes for problem in one.problems] == []
    return outcomes


def codes(outcome):
    return [problem.code for problem in outcome.problems]


def rows(shop, statement, *parameters):
    with shop.connect() as connection:
        return list(connection.rows(statement, *parameters))


def configure(shop, path, value):
    with shop.connect() as connection:
        connection.execute("DELETE FROM {core_config_data} WHERE path = ?", path)
        connection.insert_one(
            "core_config_data", scope="default", scope_id=0, path=path, value=value
        )


def stored(shop, sku, code):
    """An attribute's rows for a product, by store view code."""
    [(id_, backend)] = rows(
        shop,
        "SELECT attribute_id, backend_type FROM {eav_attribute}"
        " WHERE entity_type_id = 4 AND attribute_code = ?",
        code,
    )
    statement = (
        f"SELECT code, value FROM {{catalog_product_entity_{backend}}}"
        " JOIN {store} USING (store_id) JOIN {catalog_product_entity} USING (entity_id)"
        " WHERE sku = ? AND attribute_id = ?"
    )
    return dict(rows(shop, statement, sku, id_))


def state(shop):
    """Every product as the shop's reader gives it, with its pages, by SKU and without ids."""
    from skuway.magento.reader import read_products
    from skuway.magento.structure.reading import read_structure

    found = {}
    for one in read_products(shop, read_structure(shop)):
        if one.change.variants:
            one.change.variants.put.sort(key=lambda variant: variant.product)
        found[one.change.sku] = (one.change, one.url_paths)
    return found


def one_of_each_type():
    """Products that use every aspect between them, children first."""
    from skuway.product import change as model
    from tests.support.image_server import image_bytes

    def full(sku, **given):
        image = model.Image(
            "front.jpg", image_bytes("red"), label="Front", roles=["image", "thumbnail"]
        )
        defaults = {
            "websites": put("base", "germany"),
            "categories": put(model.Category(("Default Category", "Furniture"), 3)),
            "description": "Solid",
            "material": ["Oak", "Steel"],
            "release_date": "2026-03-15",
            "values": {"fr": {"name": f"Nom {sku}", "delivery_time": "3 jours"}},
            "images": put(image, model.Image("side.png", image_bytes("blue", "PNG"))),
            "stock": {"qty": 5, "is_in_stock": 1},
            "links": {"upsell": put(model.Link("PLAIN", 1))},
        }
        return product(sku, **(defaults | given))

    tiers = put(
        model.TierPrice(Decimal(5), Decimal(9)),
        model.TierPrice(Decimal(9), percent=Decimal(20), website="germany", group="Wholesale"),
    )
    wraps = [model.CustomOptionChoice("Gold", Decimal(2)), model.CustomOptionChoice("Plain")]
    options = put(
        model.CustomOption("Engraving", "field", False, Decimal(5), max_characters=20),
        model.CustomOption("Wrap", "drop_down", False, choices=wraps),
    )
    seats = [model.BundleSelection("RED", is_default=True), model.BundleSelection("BLUE")]
    members = put(model.Link("RED", quantity=Decimal(2)), model.Link("BLUE"))
    return [
        product("PLAIN"),
        full("RED", color="Red", tier_prices=tiers),
        full("BLUE", color="Blue", visibility="Not Visible Individually"),
        full("SERVICE", type_id="virtual", custom_options=options),
        full(
            "MANUAL",
            type_id="downloadable",
            download_links=put(
                model.Download("PDF", "https://example.com/a.pdf", price=Decimal(1))
            ),
            download_samples=put(model.Download("Page", "https://example.com/b.pdf")),
        ),
        full(
            "CHAIR",
            type_id="configurable",
            variants=put(*(model.Variant(one.upper(), {"color": one}) for one in ("Red", "Blue"))),
        ),
        full("KIT", type_id="bundle", bundle=put(model.BundleOption("Seat", selections=seats))),
        full("SET", type_id="grouped", links={"associated": members}),
    ]
