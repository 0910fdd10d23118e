"""Being a good guest in a database that others use."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from skuway.magento.database import mysql
from skuway.magento.database.shop import ShopUnavailable, open_shop
from skuway.product.change import CustomOption, Link
from tests.support.loading import change, create, product, put, results, rows, run, state, stored


class LeaseLost(BaseException):
    pass


def wait_until(condition):
    deadline = time.monotonic() + 15
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.15)


def test_two_importers_at_once_never_make_one_sku_twice(any_shop_url):
    skus = [f"P{number}" for number in range(60)]
    start = threading.Barrier(3)

    def importer(order):
        # Without websites there is no URL, whose unique key would hide a twin.
        changes = [product(sku, websites=None) for sku in order]
        with open_shop(any_shop_url) as shop:
            start.wait()
            return run(shop, *changes, batch_size=20)

    with ThreadPoolExecutor() as threads:
        runs = list(threads.map(importer, [skus, skus[::-1], [sku.lower() for sku in skus]]))

    found = sorted(one.result for outcomes in runs for one in outcomes)
    assert (found.count("created"), found.count("refused")) == (60, 0)
    with open_shop(any_shop_url) as shop:
        assert rows(shop, "SELECT COUNT(*) FROM {catalog_product_entity}") == [(60,)]


def test_of_two_importers_that_want_one_url_the_second_is_told_who_has_it(mariadb):
    written = threading.Event()

    def linger():
        written.set()
        time.sleep(0.3)

    with ThreadPoolExecutor() as threads:
        first = threads.submit(create, mariadb, product("A", url_key="x"), before_commit=linger)
        written.wait()
        found = results(mariadb, product("B", url_key="x"), product("C"))

    assert first.result()[0].result == "created"
    assert found == {"B": "url_key_taken", "C": "created"}


def test_a_deadlock_is_retried(mariadb):
    [a, _] = create(mariadb, product("A"), product("B"))
    b_stock = "UPDATE {cataloginventory_stock_item} SET min_qty = 1 WHERE item_id = ?"
    [(item_id,)] = rows(mariadb, "SELECT MAX(item_id) FROM {cataloginventory_stock_item}")
    waiting = (
        "SELECT 1 FROM information_schema.processlist"
        " WHERE db = DATABASE() AND info LIKE 'SELECT item_id%FOR UPDATE'"
    )

    with ThreadPoolExecutor() as threads, mariadb.connect() as other:
        with other.transaction():
            # The database rolls back the smaller transaction, which must be the loader's.
            other.insert("flag", ["flag_code"], [(str(number),) for number in range(500)])
            other.execute(b_stock, item_id)
            loading = threads.submit(
                create, mariadb, change("A", price=5), change("B", stock={"qty": 5})
            )
            wait_until(lambda: rows(mariadb, waiting))
            other.execute(
                "SELECT 1 FROM {catalog_product_entity} WHERE entity_id = ? FOR UPDATE",
                a.product_id,
            )

        assert [one.result for one in loading.result()] == ["updated", "updated"]
    assert stored(mariadb, "A", "price") == {"admin": 5}


def test_a_worker_that_lost_its_lease_writes_nothing(any_shop):
    create(any_shop, product("A"))
    before = state(any_shop)

    def check_lease():
        raise LeaseLost

    with pytest.raises(LeaseLost):
        run(any_shop, change("A", price=1), product("B"), before_commit=check_lease)

    assert state(any_shop) == before
    assert results(any_shop, product("B")) == {"B": "created"}


def test_a_frozen_writer_loses_its_locks_and_cannot_commit(mariadb, monkeypatch):
    create(mariadb, product("A"))
    monkeypatch.setattr(mysql, "SILENT_WRITER_SECONDS", 1)

    def freeze():
        monkeypatch.undo()
        create(mariadb, change("A", price=2))

    with pytest.raises(ShopUnavailable):
        run(mariadb, change("A", price=1), before_commit=freeze)

    assert stored(mariadb, "A", "price") == {"admin": 2}


def test_a_row_that_the_database_rejects_refuses_only_its_product(mariadb):
    huge = CustomOption("Photo", "file", image_size_x=10**6)
    changes = [product("A"), product("BAD", custom_options=put(huge)), product("C")]

    found = results(mariadb, *changes)

    assert found == {"A": "created", "BAD": "rejected_by_database", "C": "created"}
    assert state(mariadb).keys() == {"A", "C"}


def test_parallel_batches_that_link_across_each_other_all_arrive(mariadb):
    def linking(number):
        targets = [Link(f"P{(number + step) % 90}") for step in (31, 59)]
        return product(f"P{number}", links={"related": put(*targets)})

    create(mariadb, *map(linking, range(90)), batch_size=10, connections=4)

    assert rows(mariadb, "SELECT COUNT(*) FROM {catalog_product_link}") == [(180,)]


def test_one_changed_price_writes_only_what_it_needs(mariadb, mariadb_url, checksums):
    create(mariadb, product("A"), product("B"))
    rows(mariadb, "UPDATE {catalog_product_entity} SET updated_at = '2020-01-01'")
    before = checksums(mariadb_url)

    create(mariadb, product("A", price=11), product("B"))

    after = checksums(mariadb_url)
    changed = {table for table in after if after[table] != before[table]}
    assert {table for table in changed if not table.endswith("_cl")} == {
        "catalog_product_entity",
        "catalog_product_entity_decimal",
    }
    assert "catalog_product_price_cl" in changed
    touched = "SELECT sku FROM {catalog_product_entity} WHERE updated_at > '2020-01-02'"
    assert rows(mariadb, touched) == [("A",)]


def test_indexers_on_schedule_learn_of_changes_that_fire_no_trigger(mariadb):
    [outcome] = create(mariadb, product("A"))
    rows(mariadb, "DELETE FROM {catalog_product_price_cl}")

    create(mariadb, change("A", custom_options=put(CustomOption("Note", "field"))))

    logged = rows(mariadb, "SELECT DISTINCT entity_id FROM {catalog_product_price_cl}")
    assert logged == [(outcome.product_id,)]
    assert rows(mariadb, "SELECT 1 FROM {indexer_state} WHERE status <> 'valid'") == []


def test_indexers_that_are_not_on_schedule_are_marked_invalid(mariadb):
    def invalid():
        found = rows(mariadb, "SELECT indexer_id FROM {indexer_state} WHERE status = 'invalid'")
        return {name for (name,) in found}

    create(mariadb, product("A"))
    rows(mariadb, "UPDATE {mview_state} SET mode = 'disabled'")

    create(mariadb, product("A"))
    assert invalid() == set()
    create(mariadb, change("A", price=3))
    assert "catalog_product_price" in invalid()
    assert "cataloginventory_stock" not in invalid()


def test_statements_do_not_grow_with_the_products_of_a_batch(mariadb):
    def statements():
        """The shop has one connection, which it lends to each user in turn."""
        return int(rows(mariadb, "SHOW SESSION STATUS LIKE 'Questions'")[0][1])

    def cost(prefix, count):
        before = statements()
        create(mariadb, *(product(f"{prefix}{n}", stock={"qty": 1}) for n in range(count)))
        return statements() - before

    cost("warm", 1)
    assert cost("many", 200) == cost("few", 2) > 10
