"""The `[logidav]` section."""

from typing import Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat

from skuway.runtime.settings.section import Section


class LogidavSettings(Section):
    """Where supplier files arrive, and how they are read."""

    enabled: bool = True
    """Whether files are taken. While this is off they stay in pending."""
    folder: str = "meduse/connectors/logidav/new-product"
    """Under the exchange; holds pending, processing, complete, failed and finished."""
    interval_seconds: PositiveFloat = 60
    """Between looks at pending."""
    upload_patience_seconds: NonNegativeFloat = 600
    """A file that is cut short fails once nobody has written to it for this long."""
    encoding: str = "utf-8"
    """The files' character encoding."""
    decimal_mark: Literal["dot", "comma"] | None = Field(default=None, examples=["comma"])
    """For a number sent as text, such as "1,234", that the file leaves ambiguous."""
    date_order: Literal["day-first", "month-first"] | None = Field(
        default=None, examples=["day-first"]
    )
    """For a date, such as 01/02/2026, that the file leaves ambiguous."""
    delivery_coefficient_attribute: str | None = Field(
        default=None, examples=["delivery_coefficient"]
    )
    """The attribute that fills delivery_coefficient in the finished file."""
