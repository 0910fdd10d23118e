"""What the settings say about a shop, beyond the address of its database."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol


class Command(Protocol):
    def run(self, arguments: Sequence[str]) -> str:
        """Run `bin/magento` and return what it prints. Raises ConnectionError if it fails."""


class ApiAccess(Protocol):
    """How to reach a shop that is read and written through its REST API."""

    @property
    def url(self) -> str: ...

    @property
    def keys(self) -> Mapping[str, str]:
        """The integration's keys, by the names of their settings."""

    @property
    def connections(self) -> int: ...

    @property
    def indexers_on_schedule(self) -> bool: ...


class ShopAccess(Protocol):
    """`Tenant.shop` is one. Pass it to `open_shop`, so that all code sees the same settings."""

    @property
    def url(self) -> str: ...

    @property
    def api(self) -> ApiAccess | None:
        """Set for a shop that is not written through its database."""

    @property
    def config(self) -> Mapping[str, str]:
        """`[shop.config]`."""

    @property
    def command(self) -> Command | None:
        """`shop.command`."""

    @property
    def media(self) -> str | None:
        """`shop.media`."""

    def record_stale_caches(self, caches: Collection[str]) -> None:
        """Called before the first commit that makes each of these caches stale."""

    def finish(self, stale_caches: Collection[str]) -> None:
        """Called when the shop is closed, with every cache that its writes made stale."""


@dataclass(frozen=True)
class AddressOnly:
    """A shop that no settings describe, as with `--shop URL`."""

    url: str = field(repr=False)
    config: Mapping[str, str] = field(default_factory=dict)
    command: Command | None = None
    media: str | None = None
    api: ApiAccess | None = None

    def record_stale_caches(self, caches: Collection[str]) -> None:
        """There is nowhere to record them. The caller reads `Shop.stale_caches`."""

    def finish(self, stale_caches: Collection[str]) -> None:
        """There is no command to clean them with."""
