"""The shop's settings, as far as its database holds them.

A setting that is locked in `app/etc/env.php` or `config.php` cannot be seen from here.
"""

from skuway.magento.connection import Connection

_SECTIONS = ("catalog/", "cataloginventory/", "currency/", "general/locale/", "web/")
OF_INTEREST = " OR ".join(f"path LIKE '{section}%'" for section in _SECTIONS)
"""The condition for the rows that are read. Others may hold the shop's secrets."""


class Config:
    def __init__(self, connection: Connection) -> None:
        rows = connection.rows(
            f"SELECT scope, scope_id, path, value FROM {{core_config_data}} WHERE {OF_INTEREST}"
        )
        self._values = {(scope, id_, path): value or "" for scope, id_, path, value in rows}

    def get(self, path: str, default: str, store_id: int = 0, website_id: int = 0) -> str:
        """Return the store view's value, else its website's, else the shop's, else `default`."""
        for scope in (("stores", store_id), ("websites", website_id), ("default", 0)):
            if (*scope, path) in self._values:
                return str(self._values[*scope, path])
        return default
