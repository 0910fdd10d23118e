"""What must be true of each write to a shop that the shopkeeper writes to as well."""

from collections import defaultdict

from tests.faults.violation import require
from tests.faults.write_log import PRODUCT

_COMMIT_SECONDS = 2

# The fields to which each channel gives its stamp. All else that it names, it only repeats.
_STAMPED = {
    "file": ("price", "meta_title", "description", "short_description", "qty"),
    "edit": ("weight", "meta_description"),
    "bulk": ("price", "meta_title", "description", "qty"),
}


def check_writes(write_log, changes):
    named = defaultdict(lambda: defaultdict(set))
    for change in changes:
        for sku in change.skus:
            for field in _STAMPED[change.channel]:
                named[sku][field].add(change.stamp)

    for sku, writes in write_log.items():
        _check_only_named_fields_change(sku, writes, named[sku])
        _check_each_count_is_written_once(sku, writes)


def check_last_count(sku, writes, stamp):
    """A count may be dropped only if a sale came between its first try and its second."""
    last = [write for write in writes if write.field == "qty"][-1]
    is_there = last.is_by_shopkeeper or float(last.value) >= stamp
    require(is_there, f"{sku} has the quantity {last.value}, not the last count: {stamp}")


def last_deletion(writes):
    """A moment by which the product's last deletion had surely been committed."""
    moments = [write.at for write in writes if write.field == PRODUCT and write.value is None]
    return max(moments) + _COMMIT_SECONDS


def _check_only_named_fields_change(sku, writes, named):
    latest = {}
    for write in writes:
        before = latest.get((write.product_id, write.field))
        latest[write.product_id, write.field] = write
        if write.is_by_shopkeeper or before is None:
            continue

        altered = f"{sku}: {write.field} was altered from {before.value!r} to {write.value!r}"
        is_named = write.field in named and float(write.value or 0) in named[write.field]
        require(is_named, f"{altered}, which no change named")
        require(write.field == "qty" or not before.is_by_shopkeeper, f"{altered}: a person's work")


def _check_each_count_is_written_once(sku, writes):
    """Counts only grow, so one that is no larger than the last has been written before.

    A deleted product starts afresh: the shop then holds what it did before the first try.
    """
    last_count = 0
    for write in writes:
        if write.field == PRODUCT:
            last_count = 0
        if write.field == "qty" and not write.is_by_shopkeeper:
            count = float(write.value or 0)
            history = [(one.field, one.value) for one in writes if one.field in ("qty", PRODUCT)]
            require(count > last_count, f"{sku}: sold units came back with {count}: {history}")
            last_count = count
