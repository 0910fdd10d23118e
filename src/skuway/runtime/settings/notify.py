"""The `[notify]` section."""

from typing import Annotated, Self

from pydantic import Field, SecretStr, model_validator

from skuway.runtime.settings.section import Section

_WEB_ADDRESS = r"^https?://[^\s/]+\S*$"
Mailbox = Annotated[str, Field(pattern=r"^[^\s@,<>]+@[^\s@,<>]+$")]


class NotifySettings(Section):
    """Telling other systems and people. A message is tried again until it is taken."""

    logidav_url: str | None = Field(
        default=None,
        pattern=_WEB_ADDRESS,
        repr=False,
        examples=["https://logidav.example/hooks/skuway"],
    )
    """Where the Magento ids of new or recreated products are posted."""
    logidav_secret: SecretStr | None = Field(default=None, examples=["..."])
    """The key that signs those posts."""
    webhook_url: str | None = Field(
        default=None, pattern=_WEB_ADDRESS, repr=False, examples=["https://alerts.example/skuway"]
    )
    """Where failed and held jobs are posted."""
    webhook_secret: SecretStr | None = Field(default=None, examples=["..."])
    """The key that signs the posts to webhook_url."""
    email_to: list[Mailbox] = Field(default=[], examples=[["catalog@shop.example"]])
    """Who gets an e-mail about failed and held jobs."""
    email_from: Mailbox = "skuway@localhost"
    """The sender of those e-mails."""
    smtp: str | None = Field(
        default=None,
        pattern=r"^smtps?://([^/?#]*@)?[^\s/?#@:]+(:\d{1,5})?/?$",
        repr=False,
        examples=["smtp://user:password@mail.example:587"],
    )
    """The mail server. smtp:// with a login requires STARTTLS; smtps:// is TLS throughout."""
    app_url: str | None = Field(
        default=None, pattern=_WEB_ADDRESS, examples=["https://skuway.example"]
    )
    """The web app's address, for the link to the job."""

    @model_validator(mode="after")
    def _channels_are_complete(self) -> Self:
        for given, needed in (
            ("logidav_url", "logidav_secret"),
            ("webhook_url", "webhook_secret"),
            ("email_to", "smtp"),
        ):
            if getattr(self, given) and not getattr(self, needed):
                raise ValueError(f"{given} needs {needed}")
        return self
