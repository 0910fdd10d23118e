"""The `[shop]` section."""

from pydantic import Field, SecretStr

from skuway.runtime.settings.section import Location, Section


class ShopSettings(Section):
    """The Magento shop. Without a database, products go to a sandbox."""

    database: Location | None = Field(
        default=None, repr=False, examples=["mysql://user:password@host:3306/magento"]
    )
    """Magento's own database."""
    media: Location | None = Field(
        default=None, repr=False, examples=["/var/www/magento/pub/media"]
    )
    """Magento's pub/media: a folder, or an sftp:// URL."""
    url: str | None = Field(default=None, pattern="^https?://", examples=["https://shop.example"])
    """The shop's address. With a token, small bulk requests go to Magento's own API."""
    token: SecretStr | None = Field(default=None, examples=["..."])
    """The access token of a Magento integration."""
