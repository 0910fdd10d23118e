"""What the API takes for a supplier and its feed."""

from typing import Annotated

from msgspec import convert, to_builtins
from pydantic import Field

from skuway.formats.options import DateOrder, DecimalMark
from skuway.formats.supplier.layout import PresetName, WeightUnit
from skuway.hub.intake.feeds.access import Access
from skuway.hub.intake.feeds.store import FeedChange, view_feed
from skuway.hub.intake.suppliers.rules import Missing, Only, Write
from skuway.hub.intake.suppliers.store import Supplier, find_supplier
from skuway.product import limits
from skuway.product.message import Message
from skuway.product.values import refusal
from skuway.runtime.storage.installation import Tenant
from skuway.web.parameters import Body

Text = Annotated[str, Field(max_length=1000)]
LongText = Annotated[str, Field(max_length=10_000)]


class ColumnBody(Body):
    header: Text
    field: Text | None = Field(None, description="Without one, the column is left out.")
    store: Text | None = None
    example: Text = ""


class LayoutBody(Body):
    columns: list[ColumnBody] = Field([], max_length=limits.COLUMNS)
    fixed: dict[Text, Text] = Field({}, description="By field, the value for rows that give none.")
    vary_by: list[Text] = []
    encoding: Text = "utf-8"
    decimal_mark: DecimalMark | None = None
    date_order: DateOrder | None = None
    list_separator: Text = ","
    preset: PresetName | None = None
    weight_unit: WeightUnit | None = Field(None, description="The shop's, for a preset.")
    records: Text | None = Field(None, description="The XML element or JSON list of products.")
    sheets: list[Text] = Field([], max_length=limits.SHEETS)
    header_row: int | None = Field(None, description="0 for a file without a header.")
    formulas: dict[Text, str] = Field({}, description="By `field` or `field@view`, in order.")
    filter: str | None = Field(None, description="A formula: rows for which it is false are left.")
    sku_prefix: Text = ""
    stock_source: Text | None = None
    match_by: Text | None = Field(None, description="An attribute, in place of the SKU.")


class RulesBody(Body):
    only: Only | None = Field(None, description="The other rows are passed over, and counted.")
    missing: Missing = Field(Missing.KEEP, description="For its products that a delivery lacks.")
    write: dict[Text, Write] = Field({}, description="By `field` or `field@view`.")
    priority: int | None = Field(None, description="Among one product's suppliers, lowest first.")


class SampleBody(Body):
    digest: str = Field(pattern="^[0-9a-f]{64}$")
    name: str = Field(min_length=1, max_length=200, pattern=r"^[^/\\\x00-\x1f]+$")


class FeedBody(Body):
    """What is left out stays as it is. An empty text removes it."""

    url: LongText | None = Field(None, description="Another server drops the stored secrets.")
    schedule: LongText | None = Field(
        None, description="Five cron fields, in the shop's time zone."
    )
    late_after_hours: int | None = Field(None, description="0 for never.")
    user: LongText | None = None
    password: LongText | None = None
    token: LongText | None = Field(None, description="Sent as `Authorization: Bearer`.")
    header: LongText | None = Field(None, description="`Name: value`.")
    key: LongText | None = Field(None, description="The text of a private SSH key.")
    host_key: LongText | None = Field(None, description="The SFTP server's `SHA256:…`.")

    def as_change(self, tenant: Tenant, supplier: str) -> FeedChange:
        saved, url = view_feed(tenant, supplier), (self.url or "").strip()
        if url and not (saved and saved.url == url) and Access.of_url(url).names_local_files:
            cause = Message("A URL that is given here cannot name files on Skuway's server.")
            raise refusal(
                "bad_url", "url", cause, Message("Give the key and the host key as text.")
            )
        return FeedChange(**self.model_dump())


_MEMBERS = list(LayoutBody.model_fields)
_KEPT_UNLESS_SENT = set(_MEMBERS[_MEMBERS.index("preset") :])


class SupplierBody(Body):
    name: Text | None = Field(None, description="Ignored where the address gives the name.")
    layout: LayoutBody
    uses_folder: bool = False
    rules: RulesBody = RulesBody.model_validate({})
    sample: SampleBody | None = Field(None, description="From `/api/supplier-samples`.")
    feed: FeedBody | None = Field(None, description="Saved with it, as by `PATCH …/feed`.")

    def as_supplier(self, tenant: Tenant, name: str) -> Supplier:
        """The sample, the rules, and the layout's members from `preset` on, stay unless sent."""
        given = self.model_dump(exclude={"feed"})
        if saved := to_builtins(find_supplier(tenant, name)):
            unsent = _KEPT_UNLESS_SENT - self.layout.model_fields_set
            given["layout"] |= {one: saved["layout"][one] for one in unsent}
            given["rules"] = saved["rules"] | self.rules.model_dump(exclude_unset=True)
            given["sample"] = given["sample"] or saved["sample"]
        return convert(given | {"name": name}, Supplier)
