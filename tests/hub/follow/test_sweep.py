"""A shop that is larger than one sweep is read in turns, at the pace of `drift.follow_seconds`."""

import time
from types import SimpleNamespace

from skuway.hub.follow import looking
from skuway.magento.destination import Look
from skuway.magento.reader import watching
from skuway.runtime.sharing.looks import stored_look
from tests.support.hub import sofa


def test_a_look_that_is_brought_forward_leaves_the_sweep_where_it_is(site, monkeypatch):
    site.send(*map(sofa, "ABCDE"))
    monkeypatch.setattr(watching, "SWEEP", 2)
    clock = SimpleNamespace(now=time.monotonic(), monotonic=lambda: clock.now)
    monkeypatch.setattr(looking, "time", clock)

    def swept_to(*, after_a_pause):
        clock.now += site.tenant.settings.drift.follow_seconds if after_a_pause else 1
        looking.follow_shop.look(site.tenant)
        return stored_look(site.tenant, "hub", Look).swept_to

    pauses = [False, False, True, False, True]
    assert [swept_to(after_a_pause=one) for one in pauses] == [2, 2, 4, 4, 0]
