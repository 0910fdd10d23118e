import pytest

from skuway.magento.database.shop import ShopUnavailable, UnsupportedShop, open_shop
from skuway.magento.schema import TABLES
from tests.support.exchange_servers import free_port
from tests.support.loading import create, one_of_each_type, product, results, rows, state


@pytest.fixture
def scratch(mariadb_url, mariadb_database):
    """Copy some of the shop's tables into a second database, and return its URL."""
    source, run = mariadb_database.name, mariadb_database.run
    name = f"{source}_scratch"
    run(f"CREATE DATABASE {name}")

    def copy(prefix, tables=("catalog_product_entity", "store")):
        for table in tables:
            run(f"CREATE TABLE {name}.{prefix}{table} LIKE {source}.{table}")
            run(f"INSERT INTO {name}.{prefix}{table} SELECT * FROM {source}.{table}")
        return f"{mariadb_url}_scratch"

    yield copy
    run(f"DROP DATABASE {name}")


def refusal_of(url, **options):
    with pytest.raises(UnsupportedShop) as caught:
        open_shop(url, **options)
    return caught.value.problem


def test_a_shop_with_a_table_prefix_is_loaded_like_any_other(scratch, sandbox, tmp_path):
    media = str(tmp_path / "media")
    create(sandbox, *one_of_each_type(), media=media)

    with open_shop(scratch("m2_", TABLES)) as shop:
        create(shop, *one_of_each_type(), media=media)

        assert shop.table_prefix == "m2_"
        assert state(shop) == state(sandbox)


def test_of_several_shops_in_a_database_one_must_be_named(scratch):
    scratch("a_")
    url = scratch("b_")

    assert refusal_of(url).code == "several_shops"
    assert refusal_of(url, table_prefix="c_").code == "not_a_shop"
    for given, options in ((url, {"table_prefix": "b_"}), (f"{url}?table_prefix=b_", {})):
        with open_shop(given, **options) as shop:
            assert shop.table_prefix == "b_"


def test_adobe_commerce_is_refused_by_name(scratch):
    url = scratch("")
    with open_shop(url) as shop:
        rows(shop, "ALTER TABLE {catalog_product_entity} ADD row_id INT")

    assert "Adobe Commerce" in refusal_of(url).cause


def test_a_column_that_can_hold_an_emoji_gets_it(scratch):
    with open_shop(scratch("", TABLES)) as shop:
        rows(shop, "ALTER TABLE {catalog_product_entity_text} CONVERT TO CHARACTER SET utf8mb4")

        found = results(shop, product("A", description="🪑"), product("B", tagline="🪑"))

    assert found == {"A": "created", "B": "unsupported_character"}


def test_an_unreachable_shop_is_transient_and_its_password_is_not_shown():
    with pytest.raises(ShopUnavailable, match="cannot be used") as caught:
        open_shop(f"mysql://me:s3cret@127.0.0.1:{free_port()}/shop")

    assert "s3cret" not in str(caught.value)


@pytest.mark.parametrize(
    "url",
    [
        "shop",
        "mysql://me:s3cret@host",
        "mysql://me:s3cret/x@host/db",
        "mysql://me:s3cret@h:99999/d",
    ],
)
def test_a_bad_address_is_explained_without_repeating_it(url):
    problem = refusal_of(url)

    assert problem.code == "bad_shop_address"
    assert "s3cret" not in str(problem)


def test_a_connection_that_the_server_dropped_is_replaced(mariadb, mariadb_database):
    [(id_,)] = rows(mariadb, "SELECT CONNECTION_ID()")

    mariadb_database.run(f"KILL {id_}")

    assert rows(mariadb, "SELECT CONNECTION_ID()") != [(id_,)]
