"""What every destination does. It runs on the database, on REST, and on request on a real shop."""

from decimal import Decimal

from msgspec.structs import replace

from skuway.product.change import (
    Action,
    BundleOption,
    BundleSelection,
    Category,
    CustomOption,
    CustomOptionChoice,
    Download,
    FixedTax,
    Image,
    Link,
    Members,
    ProductChange,
    SourceItem,
    TaxRate,
    TierPrice,
    Variant,
)
from skuway.product.comparing import agrees
from skuway.product.fields import differing, flatten
from skuway.product.stored_images import image_identity
from skuway.product.structure_change import (
    AttributeChange,
    AttributeSetChange,
    CategoryChange,
    GroupChange,
    OptionChange,
    Placement,
)
from tests.magento.rest.conftest import Shop
from tests.support.image_server import image_bytes
from tests.support.installations import run_command
from tests.support.loading import change, exactly, one_of_each_type, product, put, without

RED, BLUE, GREEN = (Image(f"{one}.jpg", image_bytes(one)) for one in ("red", "blue", "green"))
IN_STOCK = {"qty": 5, "is_in_stock": 1}


def changed_fields(before, after):
    return sorted(differing(flatten(before), flatten(after)))


def gallery(product, store="admin"):
    images = [one for one in product.images.put if one.store == store]
    return [
        (one.source.split("/")[-1].split("-")[0], one.label, sorted(one.roles or ()))
        for one in images
    ]


def delete(sku):
    return ProductChange(sku, Action.DELETE)


def test_each_type_is_made_as_the_loader_makes_it_in_any_order_and_only_once(
    shop, make_installation
):
    reference = Shop(make_installation())
    reference.write(*one_of_each_type())

    shop.write(*reversed(one_of_each_type()), batch_size=3)

    for sku in reference.skus:
        wanted, found = flatten(reference.read(sku)), flatten(shop.read(sku))
        assert {
            name: (one, found.get(name))
            for name, one in wanted.items()
            if not agrees(one, found.get(name))
        } == {}
        assert [name for name in found if "@" in name and name not in wanted] == []
    assert set(shop.results(*one_of_each_type()).values()) == {"unchanged"}
    assert set(shop.results(*map(shop.read, shop.skus)).values()) == {"unchanged"}


def test_an_update_changes_only_what_it_names(shop):
    shop.write(*one_of_each_type())
    skus = ("RED", "SERVICE", "MANUAL", "CHAIR", "KIT", "SET")
    before = {sku: shop.read(sku) for sku in skus}

    shop.write(
        *(
            change(sku, description="New", values={"en": {"name": f"In English {sku}"}})
            for sku in skus
        )
    )

    for sku in skus:
        assert changed_fields(before[sku], shop.read(sku)) == ["description", "name@en"]


def test_a_store_view_goes_on_following_the_defaults_that_it_does_not_name(shop):
    options = put(
        CustomOption("Wrap", "drop_down", False, choices=[CustomOptionChoice("Gold", Decimal(2))])
    )
    front = replace(RED, label="Front", roles=["image"])
    shop.write(product("A", description="Old", images=put(front), custom_options=options))
    shop.write(change("A", "fr", name="Chaise"))

    options.put[0].choices[0].price = Decimal(3)
    shop.write(
        change(
            "A",
            description="New",
            price=12,
            images=put(replace(front, label="Side")),
            custom_options=options,
        )
    )

    found = shop.read("A")
    assert found.values["fr"] == {"name": "Chaise"}
    assert (gallery(found), gallery(found, "fr")) == ([("red", "Side", ["image"])], [])
    [choice] = found.custom_options.put[0].choices
    assert (choice.price, choice.prices) == (3, {})
    assert found.websites.put == [1]


def test_a_view_keeps_the_value_that_the_default_moves_away_from_until_it_is_cleared(shop):
    shop.write(product("A", name="Chair", weight=2, material=["Oak"], release_date="2026-01-31"))

    shop.write(change("A", name="Seat", values={"fr": {"name": "Chair", "url_key": "chaise"}}))
    assert shop.read("A").values["fr"] == {"name": "Chair", "url_key": "chaise"}

    cleared = {"weight": None, "material": None, "release_date": None}
    shop.write(change("A", **cleared, values={"fr": {"name": None, "url_key": None}}))
    values = shop.read("A").values
    assert not values.get("fr")
    assert cleared.keys().isdisjoint(values["admin"])


def test_prices_are_set_by_website_and_cleared_and_a_special_price_gets_no_start_date(shop):
    shop.write(product("A", websites=put("base", "germany"), special_price=8))
    prices = {"price": Decimal(10), "special_price": Decimal(7), "cost": Decimal("3.5")}
    tier = TierPrice(Decimal(5), percent=Decimal(10), website="germany", group="Wholesale")

    shop.write(
        change("A", values={"de": prices}, tier_prices=put(tier, TierPrice(Decimal(2), Decimal(9))))
    )
    shop.write(change("A", price=9, description="Free", values={"de": {"name": "Stuhl"}}))
    found = shop.read("A")
    assert found.values["de"] == prices | {"name": "Stuhl"}
    assert found.values["admin"]["price"] == 9
    assert "special_from_date" not in found.values["admin"]
    assert [(one.price, one.percent, one.website) for one in found.tier_prices.put] == [
        (9, None, 0),
        (None, 10, 2),
    ]

    shop.write(
        change("A", special_price=None, values={"de": dict.fromkeys(prices)}, tier_prices=exactly())
    )
    found = shop.read("A")
    assert found.values["de"] == {"name": "Stuhl"}
    assert "special_price" not in found.values["admin"]
    assert found.tier_prices.put == []


def test_a_sold_out_product_comes_back_with_a_quantity_unless_a_person_took_it_out(shop):
    def stock(sku):
        found = shop.read(sku)
        return found.stock["qty"], found.stock["is_in_stock"], found.sources.put

    shop.write(product("A", stock=IN_STOCK), product("B", stock=IN_STOCK), product("NEW"))
    shop.write(change("NEW", stock={"qty": 1}))
    assert stock("NEW")[:2] == (1, 1)

    outcomes = shop.load(change("A", stock={"qty": 0}), change("B", stock={"is_in_stock": 0}))
    assert [one.not_for_sale for one in outcomes] == [["out_of_stock"]] * 2
    shop.write(change("A", description="Saved in between"))
    shop.write(change("A", stock={"qty": 9}), change("B", stock={"qty": 9}))

    assert stock("A") == (9, 1, [SourceItem("default", Decimal(9), True)])
    assert stock("B") == (9, 0, [SourceItem("default", Decimal(9), False)])


def test_a_parent_follows_its_variants_stock_whatever_is_saved_in_between(shop):
    def is_in_stock():
        return shop.read("P").stock["is_in_stock"]

    parent = product("P", type_id="configurable", variants=put(Variant("A", {"color": "Red"})))
    shop.write(parent, product("A", color="Red", stock={"qty": 0}))
    shop.write(change("P", description="Saved while sold out"))
    assert not is_in_stock()

    shop.write(change("A", stock={"qty": 3}))
    assert is_in_stock()
    shop.write(change("A", stock={"qty": 0}))
    assert not is_in_stock()


def test_images_are_told_apart_by_content_and_can_be_swapped_in_one_change(shop):
    main = replace(RED, roles=["image", "thumbnail"])
    shop.write(product("A", images=put(main, BLUE)), product("B", images=put(main)))
    shop.write(change("A", images=put(replace(RED, store="fr", roles=["small_image"]))))

    renamed = replace(main, source="other-name.jpg")
    assert set(
        shop.results(change("A", images=put(renamed)), change("B", images=put(renamed))).values()
    ) == {"unchanged"}

    webp = Image("green.webp", image_bytes("green", "WEBP"), roles=["image"])
    shop.write(change("A", images=exactly(BLUE, webp)))
    assert gallery(shop.read("A")) == [("blue", None, []), ("green", None, ["image"])]
    assert shop.results(change("A", images=exactly(BLUE, webp))) == {"A": "unchanged"}


def test_a_list_gains_and_loses_members_without_losing_the_others(shop):
    shop.write(*one_of_each_type(), product("GREEN", color="Green", stock=IN_STOCK))
    sale = Category(("Default Category", "Sale"))
    legs = BundleOption("Legs", "radio", selections=[BundleSelection("GREEN", Decimal(4))])

    shop.write(
        change(
            "RED",
            links={"related": put(Link("GREEN"))},
            categories=put(sale),
            websites=without("germany"),
        ),
        change("CHAIR", variants=Members([Variant("GREEN")], [Variant("RED")])),
        change("KIT", bundle=put(legs)),
        change("SET", links={"associated": without(Link("BLUE"))}),
        change("SERVICE", custom_options=without(CustomOption("Wrap", "drop_down"))),
        change(
            "MANUAL",
            download_samples=exactly(),
            download_links=put(Download("EPUB", "https://example.com/c")),
        ),
    )

    red, manual = shop.read("RED"), shop.read("MANUAL")
    assert [[one.sku for one in red.links[kind].put] for kind in ("related", "upsell")] == [
        ["GREEN"],
        ["PLAIN"],
    ]
    assert (red.categories.put, red.websites.put) == ([Category(3, 3), Category(7, 0)], [1])
    assert {one.product for one in shop.read("CHAIR").variants.put} == {"BLUE", "GREEN"}
    assert [(one.title, len(one.selections)) for one in shop.read("KIT").bundle.put] == [
        ("Seat", 2),
        ("Legs", 1),
    ]
    assert [(one.sku, one.quantity) for one in shop.read("SET").links["associated"].put] == [
        ("RED", 2)
    ]
    assert [one.title for one in shop.read("SERVICE").custom_options.put] == ["Engraving"]
    assert ([one.title for one in manual.download_links.put], manual.download_samples.put) == (
        ["PDF", "EPUB"],
        [],
    )


def test_options_and_downloads_take_a_store_views_titles(shop):
    gold = CustomOptionChoice("Gold", Decimal(2), titles={"fr": "Or"})
    wrap = CustomOption("Wrap", "drop_down", False, choices=[gold], titles={"fr": "Papier"})
    seat = BundleOption("Seat", selections=[BundleSelection("B")], titles={"fr": "Assise"})
    manual = Download("Manual", "https://example.com/a.pdf", titles={"fr": "Notice"})
    changes = (
        product("A", custom_options=put(wrap)),
        product("B"),
        product("KIT", type_id="bundle", bundle=put(seat)),
        product("PDF", type_id="downloadable", download_links=put(manual)),
    )

    shop.write(*changes)

    [option] = shop.read("A").custom_options.put
    members = (
        option,
        option.choices[0],
        *shop.read("KIT").bundle.put,
        *shop.read("PDF").download_links.put,
    )
    assert [(one.title, one.titles) for one in members] == [
        (one.title, one.titles) for one in (wrap, gold, seat, manual)
    ]
    assert set(shop.results(*changes).values()) == {"unchanged"}


def test_a_taken_url_key_names_its_owner_and_two_products_can_swap_theirs(shop):
    shop.write(product("A", url_key="one"), product("B", url_key="two"))

    [taken], [of_category] = map(
        shop.load, (product("C", url_key="one"), product("D", name="Sale"))
    )
    assert 'the product "A"' in taken.problems[0].cause
    assert "the category" in of_category.problems[0].cause

    shop.write(change("A", url_key="two"), change("B", url_key="one"))
    assert [shop.read(sku).values["admin"]["url_key"] for sku in "AB"] == ["two", "one"]


def test_a_sku_is_text_and_a_bad_row_holds_back_no_other(shop):
    skus = ["00123", "a/b", "1,5 + 100%", "é?#&"]
    orphan = product("PARENT", type_id="grouped", links={"associated": put(Link("NOWHERE"))})

    assert shop.results(
        *(product(sku, stock=IN_STOCK) for sku in skus), orphan, change("NEW", price=1)
    ) == {
        **dict.fromkeys(skus, "created"),
        "PARENT": "unknown_child",
        "NEW": "unknown_sku",
    }
    shop.write(*(change(sku.upper(), price=3, stock={"qty": 0}) for sku in skus))
    assert {(one.values["admin"]["price"], one.stock["qty"]) for one in map(shop.read, skus)} == {
        (3, 0)
    }

    assert shop.results(*map(delete, skus)) == dict.fromkeys(skus, "deleted")
    assert list(map(shop.read, skus)) == [None] * 4


def test_changes_to_one_sku_apply_in_order_and_new_products_can_link_to_each_other(shop):
    def linked(sku, other):
        return product(sku, links={"related": put(Link(other))})

    shop.write(linked("A", "B"), linked("B", "A"), change("A", price=1), change("A", price=2))

    found = shop.read("A")
    assert (found.values["admin"]["price"], found.values["admin"]["status"]) == (2, 1)
    assert [shop.read(sku).links["related"].put[0].sku for sku in "AB"] == ["B", "A"]


def test_a_renamed_product_keeps_its_id_and_its_stock(shop):
    [created] = shop.load(product("A", stock=IN_STOCK))
    shop.skus.add("B")

    [renamed] = shop.load(change("A", new_sku="B", price=3))

    found = shop.read("B")
    assert (renamed.result, renamed.product_id, shop.read("A")) == (
        "updated",
        created.product_id,
        None,
    )
    assert (found.values["admin"]["price"], found.sources.put[0].quantity) == (3, 5)


def test_a_dry_run_tells_the_differences_and_writes_nothing(shop):
    shop.write(product("A", stock=IN_STOCK, color="Red"))
    before = shop.read("A")
    parent = product("P", type_id="configurable", variants=put(Variant("B", {"color": "Blue"})))

    update, *others = shop.load(
        change("A", price=11, color="Blue"),
        product("B", color="Blue"),
        parent,
        dry_run=True,
        batch_size=1,
    )

    assert [(one.field, one.before, one.after) for one in update.differences] == [
        ("price", 10, 11),
        ("color", "Red", "Blue"),
    ]
    assert [one.result for one in others] == ["created", "created"]
    assert (shop.read("A"), shop.read("B")) == (before, None)


def test_undo_brings_back_values_images_and_a_deleted_product(shop, tmp_path):
    shop.write(
        *(product(sku, stock=IN_STOCK, images=put(replace(RED, roles=["image"]))) for sku in "AB")
    )
    before = [shop.read(sku) for sku in "AB"]
    (tmp_path / "blue.jpg").write_bytes(BLUE.content)
    (tmp_path / "a.csv").write_text(
        "sku,product_type,product_websites,name,price,qty,base_image\nA,simple,base,New,3,7,blue.jpg\n"
    )
    (tmp_path / "b.csv").write_text("sku\nB\n")

    for name, mode in (("a.csv", "replace"), ("b.csv", "delete")):
        done = run_command(
            shop.installation,
            "import",
            tmp_path / name,
            "--mode",
            mode,
            "--keep-undo",
            "--images",
            tmp_path,
        )
        assert done.exit_code == 0, done.output
    assert gallery(shop.read("A"))[0][0] == "blue"
    for job in (1, 2):
        assert run_command(shop.installation, "undo", job).exit_code == 0

    for old in before:
        new = shop.read(old.sku)
        assert [image_identity(one.source) for one in new.images.put] == [
            image_identity(old.images.put[0].source)
        ]
        assert set(changed_fields(old, new)) <= {"product.images"}


def test_a_look_finds_a_save_a_new_quantity_and_a_deletion(shop):
    # One at a time, so that C's id lies between the others: the API creates a batch in parallel.
    for sku in "ACB":
        shop.write(product(sku, stock=IN_STOCK))
    with shop.open() as destination:
        ids = destination.find_products(["a", "B", "C", "D"])
        first = destination.start_look(None, lambda above: [])
        assert set(ids.values()) <= set(first.take(10**6))
        first.swept_to = first.last_id

    shop.write(change("A", name="Renamed"), change("B", stock={"qty": 0}), delete("C"))

    with shop.open() as destination:
        look = destination.start_look(
            first, lambda above, up_to=None: [one for one in ids.values() if one > above]
        )
        assert set(ids.values()) <= set(look.take(10**6))
        assert destination.skus_by_id(ids.values()) == {ids["a"]: "A", ids["b"]: "B"}

        # A slow worker has stored C only now, after the look that noticed a deletion.
        look.swept_to = ids["a"] - 1
        later = destination.start_look(
            look, lambda above, up_to=None: [one for one in ids.values() if one > above]
        )
        assert ids["c"] in later.take(10**6)
        a, b, c = destination.observer(shop.structure())(["A", "B", "C"])
    assert (a.product.values["admin"]["name"], a.url.rpartition("/")[2]) == (
        "Renamed",
        "name-a.html",
    )
    assert (a.not_for_sale, b.not_for_sale, c.product) == ([], ["out_of_stock"], None)


def test_missing_categories_and_options_are_made_once(shop):
    path = ("Default Category", f"Room {shop.tag}", "Lamps")
    lamp = product("A", categories=put(Category(path)), color=f"Teal {shop.tag}")

    assert shop.results(lamp) == {"A": "unknown_option"}
    assert shop.structure().category(path[:2]) is None
    shop.write(lamp, create_options=True)

    found, structure = shop.read("A"), shop.structure()
    assert found.categories.put == [Category(structure.category(path).id, 0)]
    assert structure.attributes["color"].options[-1].value == found.values["admin"]["color"]
    assert shop.results(lamp, create_options=True) == {"A": "unchanged"}
    with shop.open() as destination:
        assert destination.create_categories([path]) == [structure.category(path).id]
        ids = destination.create_options(structure.attributes["color"], ["red", f"Pink {shop.tag}"])
        assert ids == [4, destination.read_structure().attributes["color"].options[-1].value]


def test_sets_attributes_and_categories_are_made_changed_and_deleted(shop):
    name, code, path = (
        f"Lamps {shop.tag}",
        f"bulb_{shop.tag}",
        ("Default Category", f"Light {shop.tag}"),
    )
    lamps = AttributeSetChange(name=name, based_on="Furniture", groups=[GroupChange("Electrics")])
    bulb = AttributeChange(
        name=code,
        settings={
            "frontend_input": "select",
            "frontend_label": "Bulb",
            "is_filterable": "1",
            "default_value": "E27",
        },
        store_labels={"fr": "Ampoule"},
        options=[OptionChange({"admin": "E14", "fr": "Petit"}), OptionChange({"admin": "E27"})],
        placements=[Placement(name, "Electrics")],
    )
    light = CategoryChange(
        name="Light",
        path=path,
        values={"admin": {"description": "Bright"}, "fr": {"name": "Lumière"}},
    )

    assert shop.write_structure(lamps, bulb, light, dry_run=True) == ["created"] * 3
    assert shop.write_structure(lamps, bulb, light) == ["created"] * 3
    assert shop.write_structure(lamps, bulb, light) == ["unchanged"] * 3
    shop.write(product("A", attribute_set=name, material=["Oak"]))

    bulb.options = [
        OptionChange({"admin": "E14", "fr": "Culot fin"}),
        OptionChange({"admin": "GU10"}),
    ]
    bulb.settings = {"frontend_label": "Socket"}
    light.values = {"fr": {"name": "Lampes"}}
    assert shop.write_structure(bulb, light) == ["updated"] * 2
    attribute = shop.structure().attributes[code]
    assert [(one.label, one.store_labels) for one in attribute.options] == [
        ("E14", ("Culot fin",)),
        ("E27", ()),
        ("GU10", ()),
    ]
    assert (attribute.label, attribute.default) == (
        "Socket",
        str(shop.read("A").values["admin"][code]),
    )
    assert shop.structure().category(path).store_names == ("Lampes",)

    light.id, light.parent_id = shop.structure().category(path).id, 7
    assert shop.write_structure(light) == ["updated"]
    assert shop.structure().category(light.id).path == ("Default Category", "Sale", path[1])

    gone = [replace(one, action=Action.DELETE) for one in (lamps, bulb, light)]
    assert shop.write_structure(*gone) == ["deleted", "deleted", "set_in_use"]
    shop.write(delete("A"))
    assert shop.write_structure(gone[0]) == ["deleted"]


def test_a_fixed_product_tax_is_written_and_read(shop):
    code = f"eco_{shop.tag}"
    tax = AttributeChange(
        name=code, settings={"frontend_input": "weee"}, placements=[Placement("Furniture")]
    )
    assert shop.write_structure(tax) == ["created"]
    taxed = product("A", fixed_taxes=put(FixedTax(code, [TaxRate("FR", Decimal("1.5"))])))

    shop.write(taxed)
    shop.write(change("A", name="Saved again"))

    assert shop.read("A").fixed_taxes.put[0].rates == [TaxRate("FR", Decimal("1.5"), 0, 0)]
    shop.write(change("A", fixed_taxes=exactly()))
    assert shop.read("A").fixed_taxes.put == []
    assert shop.write_structure(replace(tax, action=Action.DELETE)) == ["deleted"]
