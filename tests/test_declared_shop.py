"""The MariaDB shop that the tests build is, in what it has, the one that Magento set up."""

import re

import pytest

from tests.support.declared_shop import ALL_TABLES, SUBSCRIPTIONS, shop_script
from tests.support.shops import ShopDatabase


@pytest.fixture(scope="module")
def both(recorded_database):
    """`both(query)` gives the rows of the declared shop and of Magento's, as two sets."""
    declared = ShopDatabase(shop_script().encode(), "declared")
    yield lambda query: (set(declared.run(query)), set(recorded_database.run(query)))
    declared.drop()


def test_each_column_has_magentos_type_default_and_collation(both):
    ours, real = both(
        "SELECT table_name, column_name, is_nullable, collation_name, extra,"
        " IF(extra = 'auto_increment', '', REGEXP_REPLACE(column_type, 'int[(][0-9]+[)]', 'int')),"
        " column_default"
        " FROM information_schema.columns WHERE table_schema = DATABASE()"
    )

    assert {table for table, *_ in ours} == ALL_TABLES.keys()
    # A column that Skuway must always fill is declared without Magento's default.
    without_default = {(*column[:-1], None) for column in real}
    assert ours - real - without_default == set()


def test_the_foreign_keys_are_magentos(both):
    ours, real = both(
        "SELECT used.table_name, used.referenced_table_name, column_name, referenced_column_name"
        " FROM information_schema.key_column_usage used"
        " JOIN information_schema.referential_constraints"
        " USING (constraint_schema, constraint_name)"
        " WHERE table_schema = DATABASE() AND constraint_schema = DATABASE()"
        " AND delete_rule = 'CASCADE'"
    )

    assert ours == {
        (table, parent, column, key)
        for table, parent, column, key in real
        if {table, parent} <= ALL_TABLES.keys() and column in ALL_TABLES[table].columns
    }


def test_the_triggers_log_what_magentos_log(both):
    def logged(triggers):
        return {
            (table, event, changelog, value, frozenset(re.findall(r"<=> OLD.`(\w+)`", body)))
            for table, event, body in triggers
            for changelog, value in re.findall(r"INTO `(\w+)` \(`entity_id`\) VALUES (\S+);", body)
            if changelog in ALL_TABLES and table in ALL_TABLES
        }

    ours, real = both(
        "SELECT event_object_table, event_manipulation, action_statement"
        " FROM information_schema.triggers WHERE trigger_schema = DATABASE()"
    )

    assert {table for table, *_ in logged(ours)} == SUBSCRIPTIONS.keys()
    assert logged(ours) == logged(real)
