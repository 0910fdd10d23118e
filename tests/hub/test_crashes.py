"""Stopping after each effect in turn, on the way from a supplier file to its receipts."""

from contextlib import contextmanager
from functools import wraps
from itertools import count

from skuway.exchange import Tree
from skuway.hub.catalog.history import history
from skuway.magento.database.shop import Shop
from skuway.runtime.jobs.job import Job
from tests.support.hub import logidav_file, sofa


class Saboteur:
    """Cuts the work off, once, right after its nth effect."""

    def __init__(self, monkeypatch):
        self.arm(None)
        for owner, name in ((Tree, "upload"), (Tree, "move"), (Tree, "remove"), (Shop, "transact")):
            monkeypatch.setattr(owner, name, self._after_call(getattr(owner, name)))
        monkeypatch.setattr(Job, "write", self._after_commit(Job.write))

    def arm(self, nth):
        self._nth, self._effects, self.has_struck = nth, count(1), False

    def _strike(self):
        if next(self._effects) == self._nth:
            self.has_struck = True
            raise ConnectionError("cut off")

    def _after_call(self, method):
        @wraps(method)
        def call(*arguments, **options):
            answer = method(*arguments, **options)
            if not options.get("read_only"):
                self._strike()
            return answer

        return call

    def _after_commit(self, write):
        @contextmanager
        def call(job):
            with write(job) as connection:
                yield connection
            self._strike()

        return call


def test_a_stop_between_any_two_effects_loses_and_doubles_nothing(site, monkeypatch):
    saboteur = Saboteur(monkeypatch)
    site.beat()

    for nth in count(1):
        sku, name = f"SOFA-{nth}", f"{nth}.json"
        site.put(name, logidav_file(sofa(sku, stock={"qty": nth}), sofa("BAD", price=-1)))
        saboteur.arm(nth)
        site.beat(may_fail=True)
        if not saboteur.has_struck:
            break
        site.beat()

        assert site.stranded() == [], nth
        assert site.in_shop(sku).change.stock["qty"] == nth
        assert (site.product(sku).state, len(history(site.tenant, sku))) == ("live", 1), nth
        assert [row["sku"] for row in site.receipts()].count(sku) == 1, nth
        assert [row["sku"] for row in site.report(name)] == ["BAD"], nth

    assert nth > 20
