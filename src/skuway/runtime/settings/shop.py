"""The `[shop]` section."""

import re
from dataclasses import dataclass, field
from decimal import Decimal, InvalidOperation
from typing import Any, Literal, Self
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import Field, SecretStr, field_validator, model_validator

from skuway.runtime.settings.section import Location, Section

_CONFIG_PATH = re.compile(r"((websites|stores)/\w+/|(?!websites/|stores/|default/))\w+(/\w+){2,}")
_SWITCHES = (
    "catalog/price/scope",
    "catalog/seo/generate_category_product_rewrites",
    "catalog/seo/save_rewrites_history",
    "cataloginventory/item_options/manage_stock",
)
_NUMBERS = tuple(
    f"cataloginventory/item_options/{name}"
    for name in ("backorders", "min_qty", "notify_stock_qty")
)


@dataclass(frozen=True)
class ShopApi:
    url: str
    keys: dict[str, str] = field(repr=False)
    connections: int
    indexers_on_schedule: bool


class ShopSettings(Section):
    """The Magento shop. With neither a database nor a URL, products go to a sandbox."""

    database: Location | None = Field(
        default=None, repr=False, examples=["mysql://user:password@host:3306/magento"]
    )
    """Magento's own database."""
    media: Location | None = Field(
        default=None, repr=False, examples=["/var/www/magento/pub/media"]
    )
    """Magento's pub/media: a folder, or an sftp:// URL. It must exist."""
    command: list[str] = Field(default=[], examples=[["ssh", "web1", "php", "bin/magento"]])
    """A program and its arguments that run bin/magento, to clean caches and read locked
    settings."""
    config: dict[str, str] = Field(default={}, examples=[{"catalog/price/scope": 1}])
    """Magento's settings by path, over whatever Skuway reads from the shop."""
    url: str | None = Field(default=None, pattern="^https?://", examples=["https://shop.example"])
    """The shop's address. Without a database, all is read and written through its REST API.
    With one, only small bulk requests go there."""
    write_through: Literal["database", "rest"] | None = Field(default=None, examples=["rest"])
    """`rest` uses the API although there is a database."""
    connections: int = Field(default=4, ge=1, le=32)
    """How many calls a job makes to the API at once."""
    indexers_on_schedule: bool = False
    """Magento's price indexer is on schedule, which the API cannot show. Prices then go faster."""
    token: SecretStr | None = Field(default=None, examples=["..."])
    """The Access Token of a Magento integration. Alone it is sent as a bearer token, which
    Magento refuses by default."""
    token_secret: SecretStr | None = Field(default=None, examples=["..."])
    """The integration's Access Token Secret, to sign requests with OAuth 1.0a."""
    consumer_key: SecretStr | None = Field(default=None, examples=["..."])
    """The integration's Consumer Key."""
    consumer_secret: SecretStr | None = Field(default=None, examples=["..."])
    """The integration's Consumer Secret."""

    @property
    def api_keys(self) -> dict[str, str]:
        """Those of the integration's four keys that are set, by name."""
        names = ("token", "token_secret", "consumer_key", "consumer_secret")
        return {name: key.get_secret_value() for name in names if (key := getattr(self, name))}

    @property
    def api(self) -> ShopApi | None:
        """Set if the shop is read and written through its REST API."""
        if self.url and (self.database is None or self.write_through == "rest"):
            return ShopApi(self.url, self.api_keys, self.connections, self.indexers_on_schedule)
        return None

    @field_validator("config", mode="before")
    @classmethod
    def _config_is_as_magento_stores_it(cls, config: Any) -> Any:
        if not isinstance(config, dict):
            return config
        return {path: _config_value(path, value) for path, value in config.items()}

    @model_validator(mode="after")
    def _oauth_has_all_its_keys(self) -> Self:
        if set(self.api_keys) - {"token"} and len(self.api_keys) < 4:
            raise ValueError("OAuth needs token, token_secret, consumer_key and consumer_secret")
        return self

    @model_validator(mode="after")
    def _has_what_it_writes_through(self) -> Self:
        if self.write_through == "database" and not self.database:
            raise ValueError('write_through = "database" needs database')
        if self.write_through == "rest" and not self.url:
            raise ValueError('write_through = "rest" needs url')
        if self.api and not self.token:
            raise ValueError("url needs the keys of an integration, or a database beside it")
        return self


def _config_value(path: str, value: object) -> str:
    if not _CONFIG_PATH.fullmatch(path):
        raise ValueError(
            f'{path} is not a path such as "catalog/price/scope"'
            ' or "stores/fr/catalog/seo/product_url_suffix"'
        )
    if not isinstance(value, str | int | float):
        raise ValueError(f"{path} takes text or a number")

    text = str(int(value) if isinstance(value, bool) else value)
    if path.endswith(_SWITCHES) and text not in ("0", "1"):
        raise ValueError(f"{path} takes 0 or 1")
    if path.endswith(_NUMBERS) and not _is_number(text):
        raise ValueError(f"{path} takes a number")
    if path.endswith("general/locale/timezone") and not _is_time_zone(text):
        raise ValueError(f'{path} takes a time zone such as "Europe/Paris"')
    return text


def _is_number(text: str) -> bool:
    try:
        return Decimal(text).is_finite()
    except InvalidOperation:
        return False


def _is_time_zone(text: str) -> bool:
    try:
        ZoneInfo(text)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        return False
    return True
