"""A guard under a misspelt name would protect nothing."""

from skuway.hub.intake.sources import LOGIDAV, all_sources
from skuway.product.message import Message
from skuway.product.problem import Problem
from skuway.runtime.storage.installation import Tenant


def unknown_guards(tenant: Tenant) -> list[Problem]:
    known = [source.name for source in all_sources(tenant) if source.name != LOGIDAV]
    return [
        Problem(
            "unknown_source",
            Message(
                'guards.suppliers has a guard for "%(name)s", and there is no such supplier.',
                name=name,
            ),
            Message("Name one of %(names)s, or remove the guard.", names=", ".join(known)),
        )
        for name in tenant.settings.guards.suppliers
        if name not in known
    ]
