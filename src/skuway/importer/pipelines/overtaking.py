"""A load that was paused, delayed or retried never overwrites what a later job wrote."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from sqlalchemy import select

from skuway.importer.snapshots import direct_loads, earlier_values, portable
from skuway.magento.destination import Destination
from skuway.product.batches import change_bytes, sized_batches
from skuway.product.change import Action, Members, ProductChange, sku_key
from skuway.product.encoding import from_json
from skuway.product.message import Message
from skuway.product.problem import Origin, Problem
from skuway.runtime.jobs.job import Job

_BATCH = 500
_COUNT_FIELDS = ("qty", "is_in_stock")


def without_overtaken(
    job: Job, shop: Destination, changes: Iterable[ProductChange], came_with: int | None = None
) -> Iterator[ProductChange]:
    """Take out of each change the fields that later jobs have changed, with a warning.

    `came_with` is the job that first brought the changes, if not this one.
    """
    tenant = job.tenant
    later = (
        select(direct_loads.c.job_id)
        .filter_by(tenant=tenant.name, shop=portable(tenant, shop.name))
        .where(direct_loads.c.job_id > (came_with or job.id), direct_loads.c.job_id != job.id)
    )
    with tenant.database.read() as connection:
        is_overtaken = connection.scalar(select(later.exists()))
    if not is_overtaken:
        yield from changes
        return

    writes = select(earlier_values).where(earlier_values.c.job_id.in_(later))
    for batch in sized_batches(changes, _BATCH, change_bytes):
        by_key = defaultdict(list)
        for change in batch:
            if change.sku.isprintable():
                by_key[sku_key(change.sku)].append(change)

        query = writes.where(earlier_values.c.sku_key.in_(by_key)).execution_options(yield_per=20)
        with tenant.database.read() as connection:
            for row in connection.execute(query):
                earlier, written = (
                    from_json(text, ProductChange) if text else None
                    for text in (row.earlier, row.written)
                )
                for change in by_key[row.sku_key]:
                    _drop_overtaken(change, earlier, written)
        yield from batch


def overtaken(sku: str | None = None, origin: Origin | None = None) -> Problem:
    cause = Message("A later request changed this SKU before this one was retried.")
    remedy = Message("Send the item again if it is still wanted.")
    return Problem("overtaken", cause, remedy, sku=sku, origin=origin)


def _drop_overtaken(
    change: ProductChange, earlier: ProductChange | None, written: ProductChange | None
) -> None:
    would_create = bool(change.type_id or change.attribute_set)
    if change.action is not Action.UPSERT or written is None or (earlier is None and would_create):
        change.problems = [overtaken(), *change.problems]
    elif earlier:
        cause = Message("A job that arrived later has changed it.")
        change.problems = change.problems + [
            Problem("overtaken", cause, Message("It was left as it is."), field, warning=True)
            for field in _drop_changed_fields(change, earlier, written)
        ]


def _drop_changed_fields(
    change: ProductChange, earlier: ProductChange, written: ProductChange
) -> Iterator[str]:
    for store, values in change.values.items():
        before, after = earlier.values.get(store, {}), written.values.get(store, {})
        for code in [code for code in values if before.get(code) != after.get(code)]:
            del values[code]
            yield code

    stock = {key for key in change.stock if earlier.stock.get(key) != written.stock.get(key)}
    # A quantity and its availability are one count, which a source item holds too.
    if any(earlier.stock.get(key) != written.stock.get(key) for key in _COUNT_FIELDS):
        stock |= change.stock.keys() & set(_COUNT_FIELDS)
    change.stock = {key: value for key, value in change.stock.items() if key not in stock}
    yield from sorted(stock)

    for kind in [
        kind for kind in change.links if earlier.links.get(kind) != written.links.get(kind)
    ]:
        del change.links[kind]
        yield kind

    for name in change.__struct_fields__:
        value = getattr(change, name)
        is_named = isinstance(value, Members) or (name in ("type_id", "attribute_set") and value)
        if is_named and getattr(earlier, name) != getattr(written, name):
            setattr(change, name, None)
            yield name
