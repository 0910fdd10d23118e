"""The `[menzzo]` section."""

from pydantic import Field, PositiveFloat

from skuway.runtime.settings.section import Section


class MenzzoSettings(Section):
    """How products go from the hub to the shop side, and how feedback comes back."""

    enabled: bool = True
    """Whether changes are exported. While this is off they wait, and none is lost."""
    folder: str = "meduse/connectors/menzzo/export"
    """Under the exchange; holds pending, processing, complete, failed and images."""
    interval_seconds: PositiveFloat = 60
    """Between sweeps for changes, JSONL files and feedback. A change is also exported at once."""
    stale_seconds: float = Field(default=3600, ge=10)
    """After this long, a file abandoned in processing or lost on its way is offered again."""
    products_per_file: int = Field(default=5000, ge=1, le=20_000)
    """The most lines in one JSONL file."""
    feed_id_attribute: str | None = Field(default=None, examples=["feed_id"])
    """The shop attribute that fills the feedback's feedId."""
    shipping_amount_attribute: str | None = Field(default=None, examples=["shipping_amount"])
    """The shop attribute that fills the feedback's shipping_amount."""

    @property
    def structure_file(self) -> str:
        """Where a shop side that runs apart from its hub publishes the shop's structure."""
        return f"{self.folder}/structure.json"

    @property
    def reports_folder(self) -> str:
        """Where a shop side that runs apart tells its hub what the shop holds."""
        return f"{self.folder}/shop"
