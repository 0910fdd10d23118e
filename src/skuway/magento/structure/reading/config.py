"""The shop's settings, and which of them are only guessed.

In rising rank: `core_config_data`, what is locked in `app/etc/config.php` or `env.php`, and
`[shop.config]`. Where the locked ones cannot be seen, any setting may differ from its row, so a
write may rely only on `[shop.config]` and on what the catalog itself shows.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

from skuway.magento.database.shop import Shop
from skuway.magento.structure.reading import evidence, locked
from skuway.magento.structure.reading.scopes import DEFAULT, OF_INTEREST, Scopes, Values, split_key
from skuway.product.problem import Refused
from skuway.product.shop_config import guessed_setting


@dataclass(frozen=True)
class ShopConfig:
    stored: Values
    """The rows, and over them the locked values as far as they are known."""
    given: Values = field(default_factory=dict)
    """`[shop.config]`."""
    has_hidden: bool = False
    """Something is locked that cannot be seen."""
    inferred: Values = field(default_factory=dict)
    """What the catalog shows. It is looked at only if something is hidden."""

    def get(self, path: str, default: str, store_id: int = 0, website_id: int = 0) -> str:
        """Return the store view's value, else its website's, else the shop's, else `default`."""
        for values in (self.given, self.inferred, self.stored):
            if (value := _in_scope(values, path, store_id, website_id)) is not None:
                return value
        return default

    def is_known(self, path: str, store_id: int = 0, website_id: int = 0) -> bool:
        """Whether the setting itself was read or given, as opposed to inferred or guessed."""
        return not self.has_hidden or _in_scope(self.given, path, store_id, website_id) is not None

    def is_guess(self, path: str, store_id: int = 0, website_id: int = 0) -> bool:
        return (
            not self.is_known(path, store_id, website_id)
            and _in_scope(self.inferred, path, store_id, website_id) is None
        )

    def require(self, path: str, field: str, store_id: int = 0, website_id: int = 0) -> None:
        """Call this before a write that depends on a setting. It refuses one that is a guess."""
        if self.is_guess(path, store_id, website_id):
            raise Refused(guessed_setting(path, field))


def read_config(shop: Shop) -> ShopConfig:
    """Call this outside a transaction: it may run `shop.command`, which takes seconds."""
    with shop.connect() as connection:
        rows = connection.rows(
            f"SELECT scope, scope_id, path, value FROM {{core_config_data}} WHERE {OF_INTEREST}"
        )
        stored = {(scope, id_, path): value or "" for scope, id_, path, value in rows}
        flags = locked.read_flags(connection) if "flag" in shop.tables else None
        if flags is None and not shop.access.config:
            return ShopConfig(stored)
        scopes = Scopes(connection)

    given = _given(shop.access.config, scopes)
    if flags is None:
        return ShopConfig(stored, given)
    if not flags.is_snapshot_current and shop.access.command:
        return ShopConfig(
            stored | locked.remembered_from_command(shop, flags, stored, scopes), given
        )

    # An outdated snapshot is still a better guess than the rows.
    stored |= locked.from_snapshot(flags, scopes)
    if flags.is_snapshot_current:
        return ShopConfig(stored, given)
    with shop.connect() as connection:
        return ShopConfig(stored, given, has_hidden=True, inferred=evidence.infer(connection))


def _given(config: Mapping[str, str], scopes: Scopes) -> Values:
    given = {}
    for key, value in config.items():
        kind, code, path = split_key(key)
        given[*scopes.named_in_settings(kind, code), path] = value
    return given


def _in_scope(values: Values, path: str, store_id: int, website_id: int) -> str | None:
    for scope in (("stores", store_id), ("websites", website_id), DEFAULT):
        if (*scope, path) in values:
            return values[*scope, path]
    return None
