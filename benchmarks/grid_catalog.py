"""A large catalog for the grid's benchmark, made in the database from one real product's row."""

# ruff: noqa: SIM905

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from decimal import Decimal
from itertools import product

from sqlalchemy import (
    Connection,
    Integer,
    String,
    case,
    cast,
    delete,
    func,
    insert,
    literal,
    select,
)

from skuway.hub.catalog.records import Cause, Kind
from skuway.hub.catalog.tables import outbox, products, versions
from skuway.hub.catalog.writing import Catalog
from skuway.product.change import Category, Members, ProductChange
from skuway.runtime.storage.installation import Tenant
from skuway.runtime.tables import UtcTime, now

SUPPLIERS = [f"{one}{two}X" for one, two in product("BKMRV", "AEIOU")]
"""The starts of SKUs. Each supplier's products lie together, as they do after its files."""
KINDS = "Sofa Armchair Table Desk Shelf Lamp Bench Stool Mirror Wardrobe Bed".split()
COLOURS = ["red", "blue", "green", "black", "ochre", "ivory", "walnut"]
STARTS = "Al Bru Cle Dag El Fri Gun Hed Ing Jor Kar Liv Mal Nor Od Pet Run".split()
ENDS = "ba no vik mar ise da nar wig rid un in sten te dal holm ra berg lund by".split()
FIRST_NUMBER = 1_000_000

_TEMPLATE = ProductChange(
    "@sku",
    attribute_set="Furniture",
    values={
        "admin": {
            "name": "@name",
            "price": Decimal("7.77"),
            "status": 1,
            "weight": Decimal("31.5"),
            "color": "Red",
            "material": ["Oak", "Steel"],
            "designer": "Atelier Nord",
            "width_cm": 215,
            "short_description": "A solid oak frame, with removable covers and adjustable feet.",
            "description": "Made to order, and delivered assembled within three weeks. " * 5,
        }
    },
    stock={"qty": 8888, "is_in_stock": 1},
    websites=Members([1]),
    categories=Members([Category(3), Category(6)]),
)


def sku_of(number: int, count: int) -> str:
    return f"{SUPPLIERS[number * len(SUPPLIERS) // count]}-{FIRST_NUMBER + number}"


def seed(tenant: Tenant, count: int) -> None:
    Catalog(tenant).save([_TEMPLATE], Cause(Kind.FILE, "benchmark"))

    with tenant.database.write() as connection:
        template = connection.execute(select(products)).one()._asdict()
        for table in (outbox, versions, products):
            connection.execute(delete(table))

        del template["id"]
        columns = {name: literal(value, products.c[name].type) for name, value in template.items()}
        columns |= _varied_columns(template["document"], count)
        with _without_indexes(connection):
            connection.execute(
                insert(products).from_select(list(columns), select(*columns.values()))
            )

    if not tenant.database.is_sqlite:
        # As autovacuum would have, while such a catalog grew.
        with tenant.database.engine.connect() as connection:
            connection.execution_options(isolation_level="AUTOCOMMIT").exec_driver_sql(
                "VACUUM ANALYZE"
            )


def _varied_columns(document: str, count: int) -> dict:
    numbers = select(literal(0).label("n")).cte(recursive=True)
    numbers = numbers.union_all(select(numbers.c.n + 1).where(numbers.c.n < count - 1))
    n = numbers.c.n

    def in_turn(words: Sequence[object], turn=n, kind=String):
        return case(
            {at: literal(one, kind) for at, one in enumerate(words)}, value=turn % len(words)
        )

    sku = in_turn(SUPPLIERS, n * len(SUPPLIERS) // count) + "-" + cast(n + FIRST_NUMBER, String)
    name = in_turn(KINDS) + " " + in_turn(STARTS) + in_turn(ENDS) + ", " + in_turn(COLOURS)
    price = n % 4999 * 37 % 4999 + 20
    is_enabled = n % 13 != 0
    # One in seven has sold out, and very few have a thousand or more.
    qty = case((n % 7 == 0, 0), (n % 5003 == 1, 1000 + n % 500), else_=n % 499 * 31 % 499 + 1)

    text = literal(document)
    status = case((is_enabled, '"status":1'), else_='"status":2')
    for mark, value in (("@sku", sku), ("@name", name), ("7.77", cast(price, String))):
        text = func.replace(text, mark, value)
    is_in_stock = case((qty > 0, "1"), else_="0")
    stock = '"qty":' + cast(qty, String) + ',"is_in_stock":' + is_in_stock
    text = func.replace(text, '"qty":8888,"is_in_stock":1', stock)

    moments = [now() - timedelta(hours=hours) for hours in range(0, 310, 10)]
    return {
        "sku": sku,
        "sku_key": func.lower(sku),
        "name_key": func.lower(name),
        "search_text": func.lower(sku + " " + name),
        "price": price,
        "qty": qty,
        "is_in_stock": qty > 0,
        "is_enabled": is_enabled,
        "state": case((n % 997 == 0, "refused"), else_="live"),
        "completeness": in_turn([100, 100, 83, 66, 100], kind=Integer),
        "updated_at": in_turn(moments, kind=UtcTime),
        "document": func.replace(text, '"status":1', status),
    }


@contextmanager
def _without_indexes(connection: Connection) -> Iterator[None]:
    """An index is made much sooner at once than a row at a time."""
    if connection.dialect.name == "sqlite":
        query = "SELECT name, sql FROM sqlite_master WHERE type = 'index'"
    else:
        query = "SELECT indexname, indexdef FROM pg_indexes"
    indexes = {
        name: definition
        for name, definition in connection.exec_driver_sql(query)
        if name.startswith(("grid_by_", "product_search_trigrams"))
    }

    for name in indexes:
        connection.exec_driver_sql(f"DROP INDEX {name}")
    yield
    for definition in indexes.values():
        connection.exec_driver_sql(definition)
