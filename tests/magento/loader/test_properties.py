"""What must hold for any catalog."""

from contextlib import contextmanager
from decimal import Decimal
from tempfile import TemporaryDirectory

from hypothesis import Phase, given, settings
from hypothesis import strategies as some

from skuway.magento.database.shop import open_shop
from skuway.product import change as model
from skuway.product.change import Action, Members, ProductChange
from tests.support.loading import change, one_of_each_type, product, results, rows, run, state

CHILDREN, PARENTS = ["A", "B", "C", "D"], ["X", "Y"]

amounts = some.decimals(0, 999, places=2)
texts = some.text(some.sampled_from("aé \"'\\,|=\n?%"), min_size=1, max_size=8)


def members(member, key):
    listed = some.lists(member, max_size=3, unique_by=key)
    return some.builds(Members, listed, exact=some.booleans())


def links(skus):
    link = some.builds(model.Link, some.sampled_from(skus), some.none() | some.integers(0, 3))
    return members(link, lambda one: one.sku)


ANY_TYPE = {
    "description": some.none() | texts,
    "material": some.lists(some.sampled_from(["Oak", "Steel", "Leather"])),
    "visibility": some.sampled_from([1, 4]),
    "websites": members(some.sampled_from(["base", "germany"]), str),
    "categories": members(
        some.builds(model.Category, some.integers(3, 8)), lambda one: one.reference
    ),
    "values": some.fixed_dictionaries({"fr": some.fixed_dictionaries({"tagline": texts})}),
    "stock": some.fixed_dictionaries(
        {}, optional={"qty": some.integers(0, 2), "is_in_stock": some.integers(0, 1)}
    ),
    "links": some.fixed_dictionaries({"related": links([*CHILDREN, *PARENTS, "ABSENT"])}),
    "custom_options": members(
        some.builds(model.CustomOption, some.sampled_from("pq"), some.just("field"), price=amounts),
        lambda one: one.title,
    ),
}
CHILD = ANY_TYPE | {
    "price": amounts,
    "color": some.sampled_from(["Red", "Blue", None]),
    "tier_prices": members(
        some.builds(model.TierPrice, some.integers(1, 3).map(Decimal), amounts),
        lambda one: one.quantity,
    ),
    "sources": members(
        some.builds(model.SourceItem, some.just("default"), some.integers(0, 2).map(Decimal)),
        lambda one: one.source,
    ),
}
selections = some.lists(some.sampled_from(CHILDREN), max_size=2, unique=True).map(
    lambda skus: list(map(model.BundleSelection, skus))
)
variant = some.builds(model.Variant, some.sampled_from(CHILDREN), some.just({"color": "Red"}))
option = some.builds(model.BundleOption, some.sampled_from("pq"), selections=selections)
FIELDS = dict.fromkeys(CHILDREN, ("simple", CHILD)) | {
    "X": ("configurable", ANY_TYPE | {"variants": members(variant, lambda one: one.product)}),
    "Y": ("bundle", ANY_TYPE | {"bundle": members(option, lambda one: one.title)}),
}


@some.composite
def files(draw):
    """One change for each of some SKUs, in any order. No two want the same URL key."""
    skus = draw(some.lists(some.sampled_from(list(FIELDS)), min_size=3, unique=True))
    keys = draw(some.permutations(list(FIELDS)))
    return [
        product(
            sku,
            type_id=FIELDS[sku][0],
            url_key=key,
            action=draw(some.sampled_from([Action.UPSERT, Action.UPSERT, Action.REPLACE])),
            **draw(some.fixed_dictionaries({}, optional=FIELDS[sku][1])),
        )
        for sku, key in zip(skus, keys, strict=False)
    ]


def examples(count):
    # Shrinking a failure takes minutes, with a new shop for each try.
    return settings(max_examples=count, phases=[Phase.generate])


@contextmanager
def new_sandbox():
    with TemporaryDirectory() as folder, open_shop(f"sqlite:///{folder}/shop.db") as shop:
        yield shop


def outcome_of(shop, *inputs, **options):
    return [results(shop, *changes, **options) for changes in inputs], state(shop)


@examples(40)
@given(files(), files())
def test_loading_twice_equals_loading_once(first, second):
    with new_sandbox() as shop:
        _, once = outcome_of(shop, first, second)

        assert [one for one in run(shop, *second, dry_run=True) if one.differences] == []
        assert set(results(shop, *second).values()) <= {
            "unchanged",
            "unknown_child",
            "url_key_taken",
        }
        assert state(shop) == once


@examples(25)
@given(files(), files(), some.integers(1, 3), some.randoms())
def test_batch_size_and_row_order_do_not_matter(first, second, batch_size, random):
    shuffled = [random.sample(changes, len(changes)) for changes in (first, second)]

    with new_sandbox() as one, new_sandbox() as other:
        assert outcome_of(one, first, second) == outcome_of(other, *shuffled, batch_size=batch_size)


@examples(20)
@given(files(), files())
def test_a_dry_run_foretells_the_results(first, second):
    with new_sandbox() as shop:
        run(shop, *first)

        assert results(shop, *second, dry_run=True, batch_size=2) == results(shop, *second)


@examples(10)
@given(first=files(), second=files())
def test_the_sandbox_and_mariadb_agree(mariadb, first, second):
    run(mariadb, *(ProductChange(sku, Action.DELETE) for sku in FIELDS))

    with new_sandbox() as sandbox:
        assert outcome_of(mariadb, first, second, batch_size=2) == outcome_of(
            sandbox, first, second
        )


@given(some.lists(some.tuples(some.sampled_from("aAbB"), amounts), min_size=1), some.integers(1, 4))
def test_the_last_change_to_a_sku_wins(prices, batch_size):
    with new_sandbox() as shop:
        edits = [change(sku, price=price) for sku, price in prices]

        run(shop, product("a"), product("b"), *edits, batch_size=batch_size)

        statement = "SELECT sku, value FROM {catalog_product_entity_decimal}"
        found = dict(rows(shop, f"{statement} JOIN {{catalog_product_entity}} USING (entity_id)"))
        assert found == {"a": 10, "b": 10} | {sku.lower(): price for sku, price in prices}


def test_every_type_loads_alike_in_reverse_and_one_by_one(sandbox, mariadb, tmp_path):
    media = str(tmp_path / "media")

    forwards = outcome_of(sandbox, one_of_each_type(), media=media)

    assert outcome_of(mariadb, one_of_each_type()[::-1], media=media, batch_size=1) == forwards
