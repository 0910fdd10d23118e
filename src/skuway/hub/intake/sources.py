"""Where changes come from: Logidav, and whatever else a module registers."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from skuway.exchange.inbox import digest_of
from skuway.formats import logidav
from skuway.formats.currencies import price_currencies
from skuway.formats.options import DateOrder, DecimalMark, ReadOptions
from skuway.hub.intake.contents import Contents
from skuway.hub.intake.mapping.translation import Translator
from skuway.product.message import Message
from skuway.product.problem import Problem, Unreadable
from skuway.runtime.storage.installation import Tenant

LOGIDAV = "logidav"
MAGENTO_FORM = "magento"
"""Uploads in Magento's own form, which need no supplier."""

_ENVELOPES_KEPT = 100
_envelopes: dict[tuple[str, ReadOptions], logidav.Envelope] = {}


@dataclass(frozen=True)
class Source:
    name: str
    """Mappings and guards are kept under this name."""
    read: Callable[[Path, str, Translator], Contents]
    """Given a local copy and the file's name. Raises Unreadable."""
    folder: str | None = None
    """Under the exchange, holding pending and the rest. None: files come only by upload."""
    quiet_seconds: float = 0
    """For a format with no end mark: how long a file must lie untouched before it is taken."""


Provider = Callable[[Tenant], Iterable[Source]]

_providers: list[Provider] = []


def source_provider(provider: Provider) -> Provider:
    """Register a function that lists sources. Its module must be among the job modules."""
    _providers.append(provider)
    return provider


def all_sources(tenant: Tenant) -> list[Source]:
    settings = tenant.settings.logidav
    folder = settings.folder if settings.enabled else None
    own = Source(LOGIDAV, partial(_read_logidav, tenant), folder)
    return [own, *(source for provider in _providers for source in provider(tenant))]


def find_source(tenant: Tenant, name: str) -> Source:
    sources = {source.name: source for source in all_sources(tenant)}
    if name not in sources:
        remedy = Message("There are %(sources)s.", sources=", ".join(sources))
        raise Unreadable(
            Problem("unknown_source", Message('There is no source "%(name)s".', name=name), remedy)
        )
    return sources[name]


def _envelope(path: Path, name: str, options: ReadOptions) -> logidav.Envelope:
    """The scan has just read the file to its end, so its job need not do that again."""
    key = digest_of(path), options
    envelope = _envelopes.get(key) or logidav.read_envelope(path, name, options)
    if len(_envelopes) >= _ENVELOPES_KEPT:
        _envelopes.clear()
    _envelopes[key] = envelope
    return envelope


def _read_logidav(tenant: Tenant, path: Path, name: str, translator: Translator) -> Contents:
    settings = tenant.settings.logidav
    options = ReadOptions(
        settings.encoding,
        DecimalMark(settings.decimal_mark) if settings.decimal_mark else None,
        DateOrder(settings.date_order) if settings.date_order else None,
    )
    envelope = _envelope(path, name, options)
    structure = translator.structure
    shop = translator.attribute, structure.known_timezone, price_currencies(structure)
    changes = partial(logidav.read_changes, path, name, envelope, options, *shop)
    write_refused = partial(logidav.write_refused, path, name, options)
    return Contents(envelope.count, changes, (), envelope.new_product_id, write_refused)
