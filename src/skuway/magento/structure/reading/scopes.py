"""The scopes and sections of Magento's settings."""

from typing import TypeAlias

from skuway.magento.database.connection import Connection
from skuway.product.message import Message
from skuway.product.problem import Problem, Unreadable
from skuway.product.values import choices

ConfigScope: TypeAlias = tuple[str, int]
"""`default`, `websites` or `stores`, and an id."""

Values: TypeAlias = dict[tuple[str, int, str], str]
"""By scope and path."""

DEFAULT: ConfigScope = ("default", 0)

SECTIONS = (
    "catalog/",
    "cataloginventory/",
    "currency/",
    "general/locale/",
    "oauth/consumer/",
    "system/media_storage_configuration/",
    "tax/weee/",
    "web/",
)
"""The settings that are read. Others may hold the shop's secrets."""

OF_INTEREST = " OR ".join(f"path LIKE '{section}%'" for section in SECTIONS)


def split_key(key: str) -> tuple[str, str, str]:
    """Split a key of `[shop.config]` into its kind of scope, the scope's code, and its path."""
    kind, code, path = key.split("/", 2)
    return (kind, code, path) if kind in ("websites", "stores") else ("default", "", key)


class Scopes:
    """Files and commands name a scope by its code, and the database by its id."""

    def __init__(self, connection: Connection) -> None:
        rows = connection.rows(
            "SELECT 'websites', code, website_id FROM {store_website}"
            " UNION ALL SELECT 'stores', code, store_id FROM {store}"
        )
        self.by_code: dict[tuple[str, str], ConfigScope] = {
            (kind, code): (kind, id_) for kind, code, id_ in rows
        }

    def find(self, kind: str, code: str) -> ConfigScope | None:
        for (own_kind, own_code), scope in self.by_code.items():
            if own_kind == kind and code.lower() in (own_code.lower(), str(scope[1])):
                return scope
        return None

    def named_in_settings(self, kind: str, code: str) -> ConfigScope:
        if scope := DEFAULT if kind == "default" else self.find(kind, code):
            return scope
        codes = [
            own for (own_kind, own), (_, id_) in self.by_code.items() if own_kind == kind and id_
        ]
        cause = Message(
            "[shop.config] names %(kind)s/%(code)s, which the shop does not have.",
            kind=kind,
            code=code,
        )
        raise Unreadable(Problem("bad_settings", cause, choices(codes)))
