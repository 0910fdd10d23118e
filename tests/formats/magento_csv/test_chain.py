import csv
import sys
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from skuway.formats.magento_csv.chain import site_converters
from skuway.formats.magento_csv.writer import ImportCsv
from skuway.formats.naming import Naming
from skuway.magento.database.shop import open_shop
from skuway.product import change as model
from skuway.product import limits
from skuway.product.problem import Problem
from tests.support import loading
from tests.support.loading import change, exactly

texts = st.text(st.sampled_from("ab é,|=;/\\\"'\n-"), max_size=6) | st.just("__EMPTY__VALUE__")
amounts = st.decimals(-5, 5000, places=3)
positions = st.none() | st.integers(0, 3)
stores = st.sampled_from(["admin", "fr", "de"])


def maybe(strategy):
    return st.none() | strategy


def some(strategy):
    return st.lists(strategy, max_size=2)


def members(kind, *fields, **named):
    member = st.builds(kind, *fields, **named)
    return maybe(st.builds(model.Members, some(member), some(member), st.booleans()))


values = st.fixed_dictionaries(
    {},
    optional={
        "name": maybe(texts),
        "description": maybe(texts),
        "url_key": texts,
        "price": maybe(amounts | texts),
        "status": st.sampled_from([1, 2, 7]),
        "color": st.sampled_from([4, 999, "Blue", None]) | texts,
        "material": some(st.sampled_from([11, 12, "Oak"]) | texts),
        "available_at": st.sampled_from(["2026-10-25 00:30:00+00:00", "2026-10-25 01:30:00+00:00"]),
        "image": texts,
        "no_such_attribute": texts,
    },
)
selections = some(st.builds(model.BundleSelection, texts, amounts, position=positions))
choices = some(st.builds(model.CustomOptionChoice, texts, maybe(amounts), position=positions))
changes = st.builds(
    model.ProductChange,
    sku=st.sampled_from(["A", "a", "=B", "", " C "]),
    action=st.sampled_from(model.Action),
    type_id=maybe(st.sampled_from(["simple", "bundle"])),
    attribute_set=st.sampled_from([None, 9, 999, "Default"]),
    values=st.dictionaries(stores, values),
    websites=members(lambda one: one, st.sampled_from([1, 99, "germany"])),
    categories=members(
        model.Category, st.sampled_from([3, 999]) | st.tuples(st.just("Root"), texts), positions
    ),
    stock=st.fixed_dictionaries(
        {},
        optional={"qty": amounts, "backorders": st.just(1), "use_config_backorders": st.just(1)},
    ),
    sources=members(model.SourceItem, texts, maybe(amounts), maybe(st.booleans())),
    images=members(
        model.Image,
        texts,
        label=maybe(texts),
        position=positions,
        roles=maybe(some(st.sampled_from(["image", "thumbnail"]))),
        hidden=maybe(st.booleans()),
        store=stores,
    ),
    links=st.dictionaries(
        st.sampled_from(["related", "associated"]),
        members(model.Link, texts, positions, maybe(amounts)).filter(bool),
    ),
    tier_prices=members(model.TierPrice, amounts, amounts, group=st.sampled_from([None, 0, 9])),
    axes=members(model.Axis, st.sampled_from([93, "size"]), maybe(texts), positions),
    variants=members(model.Variant, texts | st.just(7), st.dictionaries(st.just("color"), texts)),
    bundle=members(model.BundleOption, texts, position=positions, selections=selections),
    custom_options=members(model.CustomOption, texts, texts, choices=choices),
    download_links=members(model.Download, texts, maybe(texts), price=maybe(amounts)),
    download_samples=members(model.Download, texts, file=maybe(texts)),
    keep_old_urls=maybe(st.booleans()),
    problems=some(st.builds(Problem, st.just("odd"), texts, warning=st.booleans())),
)


@pytest.fixture
def write(tmp_path, sandbox_structure):
    def keep_image(name, content):
        (tmp_path / name).write_bytes(content)
        return name

    def write_changes(*given, is_new=False):
        file = ImportCsv(sandbox_structure, keep_image)
        for item, one in enumerate(given):
            file.add(one, item, is_new=is_new)
        file.write(tmp_path / "chain.csv")
        return tmp_path / "chain.csv"

    return write_changes


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.filterwarnings("ignore:Generating overly large repr")
@settings(max_examples=60)
@given(st.lists(changes, min_size=1, max_size=3), st.booleans())
def test_any_changes_come_back_as_they_were(write, read_changes, sandbox_structure, sent, is_new):
    found = [replace(one, origin=None) for one in read_changes(write(*sent, is_new=is_new))]
    assert found == list(map(Naming(sandbox_structure).named, sent))


def test_the_way_through_the_file_leaves_the_same_shop(write, read_changes, sandbox, tmp_path):
    path = write(*loading.one_of_each_type(), is_new=True)
    loading.create(sandbox, *loading.one_of_each_type(), media=str(tmp_path / "direct"))
    with open_shop(f"sqlite:///{tmp_path / 'other.db'}") as other:
        loading.create(other, *read_changes(path), media=str(tmp_path / "media"), images=tmp_path)
        assert loading.state(other) == loading.state(sandbox)


def test_ids_are_written_as_the_names_that_magento_wants(write):
    given = change(
        "A",
        attribute_set=9,
        color=4,
        material=[11, 12],
        visibility=4,
        available_at="2026-07-01 08:30:00+00:00",
        categories=loading.put(model.Category(4)),
    )
    assert rows_of(write(given)) == [
        {
            "sku": "A",
            "store_view_code": "",
            "attribute_set_code": "Furniture",
            "product_type": "",
            "categories": "Default Category/Furniture/Chairs",
            "color": "Red",
            "material": "Oak,Steel",
            "visibility": "Catalog, Search",
            "available_at": "2026-07-01 10:30:00",
            "skuway_item": "0",
        }
    ]


def test_no_empty_cell_makes_magento_refuse_disable_or_destock_a_product(write):
    first, second = rows_of(write(change("A", status=2, stock={"qty": 3}), change("B", price=1)))
    assert not {"product_online", "qty", "price"} & first.keys()
    assert [row["additional_attributes"] for row in (first, second)] == [
        "status=2,qty=3",
        "price=1",
    ]


def test_a_product_made_under_a_store_view_has_a_default_row_for_magento(write):
    default, french = rows_of(
        write(change("A", "fr", name="Lit", websites_if_new=[1]), is_new=True)
    )
    wanted = {"name": "Lit", "product_type": "simple", "product_websites": "base"}
    assert default.items() >= wanted.items()
    assert french["store_view_code"] == "fr"


def test_an_edited_cell_wins_over_the_details(write, read_changes):
    path = write(change("A", websites=exactly("base")))
    path.write_text(path.read_text().replace(",base,", ",germany,"))

    (found,) = read_changes(path)
    assert found.websites == loading.put("germany")
    assert [(one.code, one.warning) for one in found.problems] == [("details_set_aside", True)]


def test_a_value_too_long_for_a_cell_costs_only_its_product(write, read_changes):
    long = change("A", description="x" * (limits.CELL_CHARACTERS + 1))
    refused, taken = read_changes(write(long, change("B", price=1)))
    assert (refused.problems[0].code, taken.problems) == ("too_long", [])


@pytest.fixture
def installed_converter(tmp_path, monkeypatch):
    """A package that declares the entry point, as pip would have installed it."""
    package = tmp_path / "site" / "margins-1.0.dist-info"
    package.mkdir(parents=True)
    (package / "METADATA").write_text("Name: margins\nVersion: 1.0\n")
    (package / "entry_points.txt").write_text("[skuway.converters]\ncost = margins:add_cost\n")
    (package.parent / "margins.py").write_text(
        "def add_cost(change, rows, structure):\n"
        "    rows['admin']['cost'] = str(change.values['admin']['price'] / 2)\n"
    )
    monkeypatch.syspath_prepend(package.parent)
    site_converters.cache_clear()
    yield
    site_converters.cache_clear()
    sys.modules.pop("margins", None)


@pytest.mark.usefixtures("installed_converter")
def test_a_sites_converter_adds_cells_and_its_failure_costs_one_product(write, read_changes):
    priced, failed = read_changes(write(change("A", price=Decimal(9)), change("B", name="Bed")))
    assert priced.values == {"admin": {"price": 9, "cost": Decimal("4.5")}}
    assert [one.code for one in failed.problems] == ["converter_failed"]
