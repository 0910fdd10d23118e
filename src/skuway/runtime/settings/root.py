"""The whole of `skuway.toml`: the installation's settings and each tenant's."""

import re
from typing import Annotated, Any, Self

from pydantic import Field, StringConstraints, field_validator, model_validator
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict

from skuway.runtime.settings.bulk import BulkSettings
from skuway.runtime.settings.completeness import CompletenessSettings
from skuway.runtime.settings.drift import DriftSettings
from skuway.runtime.settings.feeds import FeedsSettings
from skuway.runtime.settings.guards import GuardsSettings
from skuway.runtime.settings.images import ImagesSettings
from skuway.runtime.settings.logidav import LogidavSettings
from skuway.runtime.settings.menzzo import MenzzoSettings
from skuway.runtime.settings.notify import NotifySettings
from skuway.runtime.settings.pipelines import PipelinesSettings
from skuway.runtime.settings.retention import RetentionSettings
from skuway.runtime.settings.section import SQLITE, Location, Section
from skuway.runtime.settings.shop import ShopSettings
from skuway.runtime.settings.web import WebSettings
from skuway.runtime.settings.worker import WorkerSettings

DEFAULT_TENANT = "default"

_SERVER_URL = re.compile(r"\w+://([^/?#@]*@)?(\[.+\]|[^/?#:@]*)(:\d{1,5})?/[^/@]+(\?.*)?")

TenantName = Annotated[str, StringConstraints(pattern=r"^[a-z0-9][a-z0-9_-]{0,63}$")]


class TenantSettings(Section):
    """What each tenant has for itself. A tenant inherits nothing from the top level."""

    exchange: Location = Field(default="exchange", repr=False)
    """Where files are exchanged: a folder, or an ftp://, ftps:// or sftp:// URL."""

    shop: ShopSettings = Field(default_factory=ShopSettings)
    bulk: BulkSettings = Field(default_factory=BulkSettings)
    images: ImagesSettings = Field(default_factory=ImagesSettings)
    feeds: FeedsSettings = Field(default_factory=FeedsSettings)
    logidav: LogidavSettings = Field(default_factory=LogidavSettings)
    menzzo: MenzzoSettings = Field(default_factory=MenzzoSettings)
    guards: GuardsSettings = Field(default_factory=GuardsSettings)
    completeness: CompletenessSettings = Field(default_factory=CompletenessSettings)
    pipelines: PipelinesSettings = Field(default_factory=PipelinesSettings)
    drift: DriftSettings = Field(default_factory=DriftSettings)
    notify: NotifySettings = Field(default_factory=NotifySettings)
    retention: RetentionSettings = Field(default_factory=RetentionSettings)


class Settings(BaseSettings, TenantSettings):
    """The top level, which is also the tenant `default`."""

    model_config = SettingsConfigDict(env_prefix="SKUWAY_", env_nested_delimiter="__")

    database: Location = Field(default="sqlite:///skuway.db", repr=False)
    """Skuway's own database: sqlite:///, or postgresql:// to run on several machines."""

    web: WebSettings = Field(default_factory=WebSettings)
    worker: WorkerSettings = Field(default_factory=WorkerSettings)
    tenants: dict[TenantName, TenantSettings] = {}

    @property
    def by_tenant(self) -> dict[str, TenantSettings]:
        return {DEFAULT_TENANT: self, **self.tenants}

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        """The file's values arrive as arguments, and the environment overrides them."""
        return env_settings, init_settings

    @field_validator("database")
    @classmethod
    def _database_is_supported(cls, url: str) -> str:
        if not url.startswith((SQLITE, "postgresql://", "postgres://")):
            raise ValueError("it must start with sqlite:/// or postgresql://")
        if url.startswith(SQLITE) and "?" in url:
            raise ValueError("a sqlite:/// URL takes no options")
        if not url.startswith(SQLITE) and not _SERVER_URL.fullmatch(url):
            raise ValueError(
                "write postgresql://user:password@host:5432/name, "
                "with any @ / ? # in the password percent-encoded"
            )
        return url

    @field_validator("tenants", mode="before")
    @classmethod
    def _tenants_get_their_own_folder(cls, tenants: Any) -> Any:
        if not isinstance(tenants, dict):
            return tenants
        if DEFAULT_TENANT in tenants:
            raise ValueError(f"the top level is the tenant {DEFAULT_TENANT}; choose another name")
        return {
            name: {"exchange": f"exchange-{name}", **values} if isinstance(values, dict) else values
            for name, values in tenants.items()
        }

    @model_validator(mode="after")
    def _tenants_share_no_folder(self) -> Self:
        owners: dict[tuple[str, str], str] = {}
        for name, tenant in self.by_tenant.items():
            for folder in (tenant.logidav.folder, tenant.menzzo.folder):
                owner = owners.setdefault((tenant.exchange.rstrip("/"), folder), name)
                if owner != name:
                    raise ValueError(
                        f"the tenants {owner} and {name} would take each other's files from "
                        f"{folder}; give each its own exchange"
                    )
        return self
