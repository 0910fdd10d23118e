from contextlib import ExitStack
from decimal import Decimal

import pytest

from skuway.magento.database.shop import ShopUnavailable, open_shop
from skuway.magento.structure.reading import read_structure
from skuway.product.change import Category, Image, SourceItem, TierPrice
from skuway.product.problem import Unreadable
from tests.support.image_server import image_bytes
from tests.support.loading import (
    change,
    configure,
    create,
    product,
    put,
    results,
    rows,
    run,
    stored,
)
from tests.support.locked_settings import lock_by_import, lock_unseen, set_flags, tree

PRICE_SCOPE = "catalog/price/scope"
SUFFIX = "catalog/seo/product_url_suffix"
CATEGORY_URLS = "catalog/seo/generate_category_product_rewrites"
BACKORDERS = "cataloginventory/item_options/backorders"
MANAGE_STOCK = "cataloginventory/item_options/manage_stock"
TIMEZONE = "general/locale/timezone"

FURNITURE = put(Category(("Default Category", "Furniture")))
GERMAN_PRICE = change("A", "de", price=Decimal(12))


@pytest.fixture
def url(any_shop_url):
    return any_shop_url


@pytest.fixture
def shop(url):
    """The shop before anything is locked."""
    with open_shop(url) as opened:
        yield opened


@pytest.fixture
def reopen(url, make_installation):
    with ExitStack() as stack:

        def reopen(toml="", config=None):
            given = "".join(f'"{path}" = "{value}"\n' for path, value in (config or {}).items())
            toml = f'shop.database = "{url}"\n{toml}[shop.config]\n{given}'
            return stack.enter_context(open_shop(make_installation(toml).tenant().shop))

        yield reopen


@pytest.fixture
def with_global_price_rows(shop):
    """A product on two websites, in a shop whose rows say that prices are global."""
    configure(shop, PRICE_SCOPE, "0")
    set_price_attribute(shop, is_global=1)
    create(shop, product("A", websites=put("base", "germany"), stock={"qty": 5}))


def set_price_attribute(shop, is_global):
    with shop.connect() as connection:
        connection.execute(
            "UPDATE {catalog_eav_attribute} SET is_global = ? WHERE attribute_id = ?",
            is_global,
            read_structure(shop).attributes["price"].id,
        )


def paths(shop, store="fr"):
    statement = (
        "SELECT request_path FROM {url_rewrite} JOIN {store} USING (store_id)"
        " WHERE entity_type = 'product' AND redirect_type = 0 AND code = ?"
    )
    return {path for (path,) in rows(shop, statement, store)}


def stock(shop):
    [row] = rows(shop, "SELECT qty, is_in_stock FROM {cataloginventory_stock_item}")
    return row


def refusal(shop, one):
    [outcome] = run(shop, one)
    assert outcome.result == "refused"
    assert outcome.problems[0].code == "locked_setting"
    return outcome.problems[0].remedy


@pytest.mark.usefixtures("with_global_price_rows")
class TestWhereTheyComeFrom:
    def test_a_current_snapshot_outranks_the_rows_and_needs_no_command(
        self, url, reopen, magento_command
    ):
        lock_by_import(
            url,
            {
                f"default/{PRICE_SCOPE}": "1",
                f"default/{BACKORDERS}": 1,
                f"default/{TIMEZONE}": "Asia/Tokyo",
                f"websites/germany/{SUFFIX}": None,
                f"stores/en/{SUFFIX}": ".htm",
            },
        )
        shop = reopen(magento_command.setting)

        create(shop, GERMAN_PRICE, change("A", stock={"qty": 0}))

        assert stored(shop, "A", "price") == {"admin": 10, "de": 12}
        assert stock(shop) == (0, 1)
        structure = read_structure(shop)
        suffixes = {store.code: store.product_url_suffix for store in structure.stores if store.id}
        assert suffixes == {"fr": ".html", "en": ".htm", "de": ""}
        assert structure.known_timezone == "Asia/Tokyo"
        assert magento_command.calls == []

    def test_the_snapshot_of_settings_that_are_no_longer_locked_is_ignored(
        self, url, reopen, magento_command
    ):
        set_flags(url, locked=None, snapshot=tree({f"default/{PRICE_SCOPE}": "1"}))
        shop = reopen(magento_command.setting)

        assert read_structure(shop).attributes["price"].scope == "global"
        assert magento_command.calls == []

    def test_the_command_is_asked_once_for_each_scope_until_a_setting_changes(
        self, url, reopen, magento_command
    ):
        lock_unseen(url)
        magento_command.shows({PRICE_SCOPE: 1, "payment/secret/key": "x"})
        magento_command.shows({SUFFIX: ""}, "de")
        shop = reopen(magento_command.setting)

        create(shop, GERMAN_PRICE, product("B", websites=put("germany")), batch_size=1)

        assert stored(shop, "A", "price") == {"admin": 10, "de": 12}
        assert "name-b" in paths(shop, "de")
        assert len(magento_command.calls) == len(set(magento_command.calls)) == 6
        assert "config:show --scope=websites --scope-code=germany" in magento_command.calls

        magento_command.shows({PRICE_SCOPE: 0})
        set_flags(url, locked=tree({f"default/{PRICE_SCOPE}": "0"}))
        assert read_structure(shop).attributes["price"].scope == "global"

    def test_a_failing_command_is_an_outage(self, url, reopen, magento_command):
        lock_unseen(url)
        magento_command.break_down()

        with pytest.raises(ShopUnavailable, match=r"status 255: ssh: connect to host web1"):
            run(reopen(magento_command.setting), GERMAN_PRICE)

    def test_shop_config_outranks_every_scope_of_the_shop(self, url, reopen):
        lock_by_import(url, {f"default/{PRICE_SCOPE}": "0", f"stores/en/{SUFFIX}": ".htm"})
        shop = reopen(config={PRICE_SCOPE: 1, SUFFIX: "", f"websites/germany/{SUFFIX}": "/"})

        create(shop, GERMAN_PRICE)

        assert stored(shop, "A", "price") == {"admin": 10, "de": 12}
        stores = read_structure(shop).stores
        suffixes = {store.code: store.product_url_suffix for store in stores if store.id}
        assert suffixes == {"fr": "", "en": "", "de": "/"}

    def test_shop_config_may_not_name_a_store_view_that_the_shop_lacks(self, reopen):
        with pytest.raises(Unreadable, match="names stores/dk"):
            read_structure(reopen(config={f"stores/dk/{SUFFIX}": ""}))


@pytest.mark.usefixtures("with_global_price_rows")
class TestPricesAndStockWhenHidden:
    def test_one_websites_price_is_refused_and_other_changes_go_on(self, url, reopen):
        lock_unseen(url)
        shop = reopen()
        tier = TierPrice(Decimal(5), Decimal(9), website="germany")

        assert PRICE_SCOPE in refusal(shop, GERMAN_PRICE)
        assert PRICE_SCOPE in refusal(shop, change("A", tier_prices=put(tier)))
        create(
            shop,
            change("A", price=Decimal(11), stock={"qty": 3}),
            change("A", "de", name="Sofa", price=Decimal(11)),
        )

        assert stored(shop, "A", "price") == {"admin": 11}
        assert stored(shop, "A", "name")["de"] == "Sofa"
        assert stock(shop) == (3, 1)

    def test_a_price_attribute_by_website_settles_the_scope(self, url, shop, reopen):
        set_price_attribute(shop, is_global=2)
        lock_unseen(url)

        create(reopen(), GERMAN_PRICE)

        assert stored(shop, "A", "price") == {"admin": 10, "de": 12}

    def test_a_websites_own_price_settles_the_scope(self, url, shop, reopen):
        create(reopen(config={PRICE_SCOPE: 1}), change("A", "de", price=Decimal(11)))
        lock_unseen(url)

        create(reopen(), GERMAN_PRICE)

        assert stored(shop, "A", "price") == {"admin": 10, "de": 12}

    def test_running_out_is_refused_until_backorders_are_known(self, url, reopen):
        lock_unseen(url)
        sold_out = change("A", stock={"qty": 0})

        assert BACKORDERS in refusal(reopen(), sold_out)
        assert BACKORDERS in refusal(reopen(), change("A", sources=put(SourceItem("default", 0))))
        assert MANAGE_STOCK in refusal(reopen(config={BACKORDERS: 0}), sold_out)
        shop = reopen(config={BACKORDERS: 1})
        create(shop, sold_out)
        assert stock(shop) == (0, 1)

    @pytest.mark.parametrize(
        ("given", "is_in_stock"),
        [({"is_in_stock": 0}, 0), ({"use_config_backorders": 0, "backorders": 1}, 1)],
    )
    def test_a_change_that_settles_the_matter_itself_needs_no_setting(
        self, url, reopen, given, is_in_stock
    ):
        lock_unseen(url)
        shop = reopen()

        create(shop, change("A", stock={"qty": 0, **given}))

        assert stock(shop) == (0, is_in_stock)


def test_with_a_command_a_new_image_makes_the_graphql_cache_stale(
    reopen, magento_command, tmp_path
):
    with_image = change("A", images=put(Image("front.png", image_bytes())))
    shop = reopen(magento_command.setting)
    create(shop, product("A"))
    assert shop.stale_caches == set()

    create(shop, with_image, media=str(tmp_path))

    assert shop.stale_caches == {"graphql_query_resolver_result"}


class TestUrlsWhenHidden:
    def test_existing_rewrites_show_the_suffix_and_that_categories_have_urls(self, url, reopen):
        create(reopen(config={SUFFIX: "", CATEGORY_URLS: 1}), product("A", categories=FURNITURE))
        lock_unseen(url)
        shop = reopen()

        create(shop, product("A", categories=FURNITURE), product("B", categories=FURNITURE))

        assert paths(shop) == {"name-a", "meubles/name-a", "name-b", "meubles/name-b"}

    def test_without_evidence_a_new_page_is_refused(self, url, reopen):
        lock_unseen(url)
        shop = reopen()

        assert SUFFIX in refusal(shop, product("A"))
        create(shop, product("HIDDEN", visibility="Not Visible Individually"))
        shop = reopen(config={SUFFIX: ""})
        create(shop, product("A"))
        assert CATEGORY_URLS in refusal(shop, product("B", categories=FURNITURE))
        assert paths(shop) == {"name-a"}

    def test_where_the_evidence_conflicts_each_product_keeps_its_own_suffix(self, url, reopen):
        create(reopen(config={SUFFIX: ""}), product("A"))
        create(reopen(), product("B"))
        lock_unseen(url)
        shop = reopen(config={CATEGORY_URLS: 0})

        moved = [change(sku, categories=FURNITURE) for sku in "AB"]
        assert results(shop, *moved, product("C")) == {
            "A": "updated",
            "B": "updated",
            "C": "locked_setting",
        }
        assert paths(shop) == {"name-a", "name-b.html"}

        create(shop, change("A", url_key="sofa"))
        assert paths(shop) == {"sofa", "name-b.html"}

    def test_an_old_url_keeps_its_redirect(self, url, shop, reopen):
        configure(shop, "catalog/seo/save_rewrites_history", "0")
        create(shop, product("A"))
        lock_unseen(url)

        create(reopen(), change("A", url_key="sofa"))

        redirects = (
            "SELECT DISTINCT request_path, target_path FROM {url_rewrite} WHERE redirect_type"
        )
        assert rows(shop, redirects) == [("name-a.html", "sofa.html")]

    def test_a_new_category_takes_the_suffix_of_the_others(self, url, reopen):
        hidden = {"visibility": "Not Visible Individually"}
        lock_unseen(url)
        shop = reopen()
        with shop.connect() as connection:
            connection.execute("DELETE FROM {url_rewrite} WHERE entity_type = 'category'")
        lamps, rugs = (put(Category(("Default Category", name))) for name in ("Lamps", "Rugs"))

        assert "category_url_suffix" in refusal(shop, product("A", categories=lamps, **hidden))
        given = reopen(config={"catalog/seo/category_url_suffix": "/"})
        create(given, product("A", categories=lamps, **hidden))
        create(shop, product("B", categories=rugs, **hidden))

        pages = "SELECT DISTINCT request_path FROM {url_rewrite} WHERE entity_type = 'category'"
        assert sorted(rows(shop, pages)) == [("lamps/",), ("rugs/",)]
