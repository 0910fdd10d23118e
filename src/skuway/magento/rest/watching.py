"""Finding the products that may have changed, by the few signs that the API has.

`updated_at` tells of saves and a count of deletions. Nothing tells of a shipment or of a price
that came by a list, so each look compares a stretch of the source items and prices with
checksums. It also reads the next SWEEP products in turn.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from zlib import crc32

from skuway.magento.reader.watching import SLOW_COMMIT, KnownIds, Look, id_ranges
from skuway.magento.rest.api import Api, ApiRefused, Filter, Json
from skuway.magento.rest.fetching import Fetcher

SWEEP = 50
COMPARED_ITEMS = 5000

_SKUS_PER_CHECKSUM = 16
_RESUME = "resume:"
_CHECKSUM = "checksum:"
_NEVER = "1970-01-01 00:00:00"


def start_look(
    fetcher: Fetcher,
    previous: Look | None,
    known_ids: KnownIds,
    also: Iterable[int],
    everything: bool,
    sweeps: bool,
) -> Look:
    """In the look, `id_sum` is the count of products and `changelogs` holds the checksums."""
    api, started_at = fetcher.api, datetime.now(UTC)
    newest, total = api.page("products", order="-entity_id", size=1)
    latest, _ = api.page("products", order="-updated_at", size=1)
    look = Look(
        started_at,
        previous.started_at if previous else None,
        latest[0]["updated_at"] if latest else _NEVER,
        {},
        newest[0]["id"] if newest else 0,
        total,
    )

    # A look that the database writer started has other signs.
    is_ours = previous is not None and any(key.startswith(_RESUME) for key in previous.changelogs)
    if previous is None or not is_ours or everything or previous.wants_everything:
        _compare_stock_and_prices(api, look, None)
        look.due = id_ranges(set(known_ids(look.last_id)))
        look.due += [(1, look.last_id)] if look.last_id else []
        return look

    look.changelogs = previous.changelogs.copy()
    moved = _compare_stock_and_prices(api, look, COMPARED_ITEMS)
    changed = {one["id"] for one in (*_saved(api, previous), *fetcher.listed("sku", moved))}

    remaining = api.page("products", [Filter("entity_id", previous.last_id, "lteq")], size=1)[1]
    # A product may also have come and gone between two looks.
    above = previous.last_id if remaining == previous.id_sum else 0
    deleted = set(_absent(fetcher, sorted(known_ids(above))))
    look.swept_to = previous.swept_to
    if sweeps:
        after = [Filter("entity_id", previous.swept_to, "gt")]
        swept = [one["id"] for one in api.page("products", after, order="entity_id", size=SWEEP)[0]]
        look.swept_to = swept[-1] if swept and swept[-1] < look.last_id else 0
        deleted |= set(known_ids(previous.swept_to, look.swept_to or None)).difference(swept)
        changed.update(swept)
    look.due = [*id_ranges(deleted), *id_ranges(changed.union(also) - deleted)]
    return look


def saved_since(api: Api, moment: datetime) -> Iterator[Json]:
    since = Filter("updated_at", f"{moment:%Y-%m-%d %H:%M:%S}", "gteq")
    return api.search("products", [since], order="entity_id")


def _saved(api: Api, previous: Look) -> Iterator[Json]:
    """The shop's clock is known only by its latest save, which is not to be read for ever."""
    latest = datetime.fromisoformat(previous.shop_time)
    is_settled = previous.started_at.replace(tzinfo=None) - latest > 6 * SLOW_COMMIT
    yield from saved_since(
        api, latest + timedelta(seconds=1) if is_settled else latest - SLOW_COMMIT
    )
    yield from api.search(
        "products", [Filter("entity_id", previous.last_id, "gt")], order="entity_id"
    )


def _absent(fetcher: Fetcher, ids: list[int]) -> Iterator[int]:
    """Find deleted products by halving, since counting is cheap and reading is not."""
    present = fetcher.count("entity_id", ids)
    if present == 0:
        yield from ids
    elif present < len(ids):
        yield from _absent(fetcher, ids[: len(ids) // 2])
        yield from _absent(fetcher, ids[len(ids) // 2 :])


def _compare_stock_and_prices(api: Api, look: Look, limit: int | None) -> list[str]:
    """Renew the checksums of the next stretch of SKUs, and return those under a changed one."""
    resume = next((key for key in look.changelogs if key.startswith(_RESUME)), _RESUME)
    look.changelogs.pop(resume, None)
    groups, next_sku = _stretch(api, resume.removeprefix(_RESUME), limit)
    look.changelogs[_RESUME + next_sku] = 0

    skus = list({item["sku"]: None for items in groups.values() for item in items})
    prices = defaultdict(list)
    for found in api.map(
        lambda start: api.ask(
            "products/base-prices-information", {"skus": skus[start : start + 200]}
        ),
        range(0, len(skus), 200),
    ):
        for one in found:
            prices[str(one["sku"])].append((one["store_id"], str(one.get("price"))))

    moved = []
    for first, items in groups.items():
        checksum = crc32(repr([(item, sorted(prices[item["sku"]])) for item in items]).encode())
        if look.changelogs.get(_CHECKSUM + first) != checksum:
            moved += [item["sku"] for item in items]
        look.changelogs[_CHECKSUM + first] = checksum
    return moved


def _stretch(api: Api, start: str, limit: int | None) -> tuple[dict[str, list[Json]], str]:
    """Return source items in groups, and the SKU to go on from.

    A SKU's own checksum says whether it starts a group, so a new SKU changes only one group.
    """
    groups: dict[str, list[Json]] = defaultdict(list)
    first = start
    filters = [Filter("sku", start, "gteq")] if start else []
    try:
        items = api.search("inventory/source-items", filters, order="sku source_code")
        for seen, item in enumerate(items):
            if item["sku"] != first and crc32(item["sku"].encode()) % _SKUS_PER_CHECKSUM == 0:
                first = item["sku"]
                if limit and seen >= limit:
                    return groups, first
            groups[first].append(item)
    except ApiRefused as error:
        # A shop without MSI has no such route.
        if error.status != 404:
            raise
    return groups, ""
