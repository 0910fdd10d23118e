from datetime import UTC, datetime

from skuway.importer.receiver.planning import Circumstances, EarlierTry, joined, plan
from skuway.product.change import ADMIN, ProductChange
from skuway.product.pending import PendingChange


def whole_line(version, price):
    change = ProductChange("A", values={ADMIN: {"name": "Sofa", "price": price}})
    return PendingChange(version, datetime.now(UTC), change, can_create=True)


def test_every_change_is_applied_after_a_try_that_did_not_create_the_product():
    circumstances = Circumstances(in_shop=None, earlier_try=EarlierTry(2, before=None))

    planned = plan([whole_line(1, 100), whole_line(2, 90)], circumstances)

    assert joined(planned.changes).values[ADMIN]["price"] == 90
