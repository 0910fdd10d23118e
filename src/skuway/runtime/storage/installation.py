"""An installation and its tenants: what all hub, shop and web code is handed."""

import threading
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from skuway.product.message import Message
from skuway.product.problem import Problem, Unreadable
from skuway.runtime.settings.loading import DEFAULT_FILE, load_settings
from skuway.runtime.settings.root import DEFAULT_TENANT, Settings, TenantSettings
from skuway.runtime.settings.section import SQLITE
from skuway.runtime.storage.database import Database
from skuway.runtime.storage.files import FileStore
from skuway.runtime.storage.tenant_shop import TenantShop


class Installation:
    def __init__(self, settings: Settings, folder: Path) -> None:
        self.settings = settings
        self.folder = folder
        """Where the settings file is, or would be."""
        self.database = Database(settings.database)
        self.new_work = threading.Event()
        """Set when this process has made work due, so that its worker need not wait to poll."""
        self.tenants = {
            name: Tenant(name, tenant, self) for name, tenant in settings.by_tenant.items()
        }

    @classmethod
    def open(cls, config: Path | None = None) -> Self:
        return cls(load_settings(config), (config or DEFAULT_FILE).absolute().parent)

    def tenant(self, name: str = DEFAULT_TENANT) -> "Tenant":
        if name not in self.tenants:
            raise Unreadable(
                Problem(
                    "unknown_tenant",
                    Message('There is no tenant "%(name)s".', name=name),
                    Message("The settings have %(tenants)s.", tenants=", ".join(self.tenants)),
                )
            )
        return self.tenants[name]

    def close(self) -> None:
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


@dataclass(frozen=True, eq=False)
class Tenant:
    name: str
    settings: TenantSettings = field(repr=False)
    installation: Installation = field(repr=False)
    is_other_shop: bool = False
    """A command's `--shop` stands in for the tenant's own, whose records it must stay out of."""

    @property
    def database(self) -> Database:
        return self.installation.database

    @property
    def files(self) -> FileStore:
        return FileStore(self.database, self.name)

    @property
    def shop(self) -> TenantShop:
        """What `open_shop` takes."""
        return TenantShop(self)

    @property
    def shop_url(self) -> str:
        """Where the shop is: at its API, in its database, or else in this tenant's sandbox."""
        if api := self.settings.shop.api:
            return api.url
        return self.settings.shop.database or f"{SQLITE}{self._sandbox_folder / 'shop.db'}"

    @property
    def shop_media(self) -> str | None:
        """The shop's pub/media, as a folder or a URL. A real shop may have none set."""
        if self.settings.shop.media is None and self.is_sandbox:
            return str(self._sandbox_folder / "media")
        return self.settings.shop.media

    @property
    def is_sandbox(self) -> bool:
        return self.shop_url.startswith(SQLITE)

    @property
    def _sandbox_folder(self) -> Path:
        return self.installation.folder / "sandbox" / self.name
