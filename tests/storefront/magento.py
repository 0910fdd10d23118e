"""The Magento under test: its command, its database, its settings and its index jobs."""

import subprocess
from contextlib import contextmanager
from typing import NamedTuple

from skuway.magento.database.shop import open_shop

INDEX_JOBS = ("indexer_reindex_all_invalid", "indexer_update_all_views")
SOURCE = "skuway_check"


class Site(NamedTuple):
    """A website, and its default store view."""

    website_id: int
    website: str
    store: str
    root_category: str


class Magento:
    def __init__(self, url, database, command):
        self.url, self.database, self.command = url.rstrip("/"), database, command
        self._shop = open_shop(database)
        self.sites = [
            Site(*row)
            for row in self.sql(
                "SELECT website.website_id, website.code, store.code, name.value"
                " FROM {store_website} website"
                " JOIN {store_group} store_group ON store_group.group_id = default_group_id"
                " JOIN {store} store ON store.store_id = default_store_id"
                " JOIN {catalog_category_entity_varchar} name"
                "  ON name.entity_id = root_category_id AND name.store_id = 0"
                " JOIN {eav_attribute} USING (attribute_id)"
                " WHERE attribute_code = 'name' AND website.website_id > 0"
                " ORDER BY is_default DESC, website.website_id LIMIT 2"
            )
        ]

    def close(self):
        self._shop.close()

    def sql(self, statement, *parameters):
        with self._shop.connect() as connection:
            return list(connection.rows(statement, *parameters))

    def insert(self, table, **cells):
        with self._shop.connect() as connection:
            return connection.insert_one(table, **cells)

    def run(self, *arguments):
        done = subprocess.run([*self.command, *arguments], capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"{' '.join(arguments)} failed: {done.stdout}{done.stderr}")
        return done.stdout

    def run_index_jobs(self):
        """Run Magento's two index jobs, as its cron does each minute, until they have no work."""
        for _ in range(3):
            self.sql("DELETE FROM {cron_schedule} WHERE job_code IN ?", INDEX_JOBS)
            for job in INDEX_JOBS:
                self.sql(
                    "INSERT INTO {cron_schedule} (job_code, scheduled_at)"
                    " VALUES (?, UTC_TIMESTAMP() - INTERVAL 1 SECOND)",
                    job,
                )
            self.run("cron:run", "--group=index", "--bootstrap=standaloneProcessStarted=1")
            if failures := self.sql(
                "SELECT messages FROM {cron_schedule} WHERE job_code IN ? AND status = 'error'",
                INDEX_JOBS,
            ):
                raise RuntimeError(f"An index job failed: {failures[0][0]}")
            if not (behind := self._indexers_behind()):
                return
        raise RuntimeError(f"These indexers do not catch up: {', '.join(behind)}")

    def set_indexer_mode(self, mode):
        self.run("indexer:set-mode", mode, *self._catalog_indexers())

    def indexer_mode(self):
        statement = "SELECT mode FROM {mview_state} WHERE view_id = 'catalog_product_price'"
        return "schedule" if self.sql(statement) == [("enabled",)] else "realtime"

    @contextmanager
    def settings(self, values):
        """Give default settings these values for a while."""
        where = "FROM {core_config_data} WHERE scope = 'default' AND path IN ?"
        before = dict(self.sql(f"SELECT path, value {where}", list(values)))

        def put(settings):
            self.sql(f"DELETE {where}", list(values))
            for path, value in settings.items():
                self.insert("core_config_data", scope="default", scope_id=0, path=path, value=value)
            self.run("cache:flush")

        put(values)
        try:
            yield
        finally:
            put(before)

    @contextmanager
    def locked_settings(self, values):
        """Magento has no command to unlock a setting, so each ends locked at its old value."""
        for path, (value, _) in values.items():
            self.run("config:set", "--lock-env", path, value)
        self.run("cache:flush")
        try:
            yield
        finally:
            for path, (_, old) in values.items():
                self.run("config:set", "--lock-env", path, old)
            self.run("cache:flush")

    @contextmanager
    def second_stock(self):
        """Let the second website sell from a stock of its own, whose source is SOURCE."""
        channel = "{inventory_stock_sales_channel}"
        website = self.sites[1].website
        [(before,)] = self.sql(f"SELECT stock_id FROM {channel} WHERE code = ?", website)
        statement = "SELECT stock_id FROM {inventory_source_stock_link} WHERE source_code = ?"
        if found := self.sql(statement, SOURCE):
            [(stock_id,)] = found
        else:
            stock_id = self.insert("inventory_stock", name=SOURCE)
            self.insert(
                "inventory_source", source_code=SOURCE, name=SOURCE, country_id="DE", postcode="1"
            )
            self.insert(
                "inventory_source_stock_link", stock_id=stock_id, source_code=SOURCE, priority=1
            )

        # Magento makes a stock's index table when the stock is saved.
        self.sql(
            f"CREATE TABLE IF NOT EXISTS {{inventory_stock_{stock_id}}}"
            " (sku VARCHAR(64) PRIMARY KEY, is_salable BOOL NOT NULL,"
            " quantity DECIMAL(12,4) NOT NULL DEFAULT 0) CHARSET utf8mb3"
        )
        self.sql(f"UPDATE {channel} SET stock_id = ? WHERE code = ?", stock_id, website)
        try:
            self.run("indexer:reindex", "inventory")
            yield
        finally:
            self.sql(f"UPDATE {channel} SET stock_id = ? WHERE code = ?", before, website)

    @contextmanager
    def catalog_rule(self, sku_part, percent):
        """Discount the products with this in their SKU, on the second website."""
        classes = r"Magento\\CatalogRule\\Model\\Rule\\Condition"
        conditions = (
            rf'{{"type":"{classes}\\Combine","aggregator":"all","value":"1","conditions":'
            rf'[{{"type":"{classes}\\Product","attribute":"sku","operator":"{{}}",'
            f'"value":"{sku_part}"}}]}}'
        )
        rule_id = self.insert(
            "catalogrule",
            name="Skuway's storefront check",
            is_active=1,
            conditions_serialized=conditions,
            simple_action="by_percent",
            discount_amount=percent,
        )
        self.insert("catalogrule_website", rule_id=rule_id, website_id=self.sites[1].website_id)
        self.insert("catalogrule_customer_group", rule_id=rule_id, customer_group_id=0)
        try:
            yield
        finally:
            self.sql("DELETE FROM {catalogrule} WHERE rule_id = ?", rule_id)

    def _catalog_indexers(self):
        rows = self.sql(
            "SELECT indexer_id FROM {indexer_state} WHERE indexer_id NOT LIKE '%flat'"
            " AND (indexer_id LIKE 'catalog%' OR indexer_id = 'inventory')"
        )
        return [name for (name,) in rows]

    def _indexers_behind(self):
        return [
            name
            for name, status, mode, version in self.sql(
                "SELECT indexer_id, state.status, mode, version_id FROM {indexer_state} state"
                " JOIN {mview_state} ON view_id = indexer_id WHERE indexer_id IN ?",
                self._catalog_indexers(),
            )
            if status != "valid"
            or (
                mode == "enabled"
                and self.sql(
                    f"SELECT 1 FROM {{{name}_cl}} WHERE version_id > ? LIMIT 1", version or 0
                )
            )
        ]
