"""Fields and their values as people read them, in their language."""

from decimal import Decimal, InvalidOperation
from functools import cached_property

from babel.numbers import format_decimal

from skuway.hub.catalog.search.fields import NUMBER_KINDS, Field, FieldKind, fields_of
from skuway.hub.catalog.structure import stored_structure
from skuway.product.change import ADMIN
from skuway.product.structure import Structure
from skuway.runtime.storage.installation import Tenant
from skuway.web.translation import N_, translate_sentence

# Fields that are no attributes, by the hub's names and by the columns of Magento's files.
_LABELS = {
    code: label
    for label, codes in {
        N_("Status"): "status product_online",
        N_("Product type"): "type_id product_type",
        N_("Attribute set"): "attribute_set attribute_set_id attribute_set_code",
        N_("Websites"): "websites website_ids product_websites",
        N_("Categories"): "categories category_ids",
        N_("Store view"): "store store_view_code",
        N_("Images"): "images additional_images",
        N_("Tier prices"): "tier_prices",
        N_("Fixed product taxes"): "fixed_taxes",
        N_("Variant attributes"): "axes configurable_variation_labels",
        N_("Variants"): "variants configurable_variations",
        N_("Bundle options"): "bundle bundle_values",
        N_("Custom options"): "custom_options",
        N_("Download links"): "download_links downloadable_links",
        N_("Download samples"): "download_samples downloadable_samples",
        N_("Related products"): "related related_skus",
        N_("Up-sells"): "upsell upsell_skus",
        N_("Cross-sells"): "crosssell crosssell_skus",
        N_("Grouped products"): "associated associated_skus",
        N_("Stock by source"): "sources",
        N_("Quantity"): "qty",
        N_("In stock"): "is_in_stock",
        N_("Backorders"): "backorders allow_backorders",
        N_("Manage stock"): "manage_stock",
        N_("Out-of-stock threshold"): "min_qty out_of_stock_qty",
        N_("Least quantity in a cart"): "min_sale_qty min_cart_qty",
        N_("Greatest quantity in a cart"): "max_sale_qty max_cart_qty",
        N_("Low-stock alert"): "notify_stock_qty notify_on_stock_below",
        N_("Quantity increments"): "qty_increments",
        N_("Sold in increments"): "enable_qty_increments enable_qty_inc",
        N_("Decimal quantities"): "is_qty_decimal",
        N_("Shipped in several boxes"): "is_decimal_divided",
        N_("Ran out by itself"): "stock_status_changed_auto",
        N_("Low on stock since"): "low_stock_date",
    }.items()
    for code in codes.split()
}
_FOLLOWS_CONFIG = "use_config_"
_YES_OR_NO = {"1": N_("Yes"), "0": N_("No")}


class FieldWords:
    """Magento's own labels are translated. The merchant's options stay as they are written."""

    def __init__(self, tenant: Tenant, language: str) -> None:
        self._tenant = tenant
        self._language = language

    def label(self, name: str, store: str | None = None) -> str:
        """Name a field such as `price`, `name@de` or `stock.qty`. An unknown one keeps its name."""
        code, own_store = _split(name)
        if code.startswith(_FOLLOWS_CONFIG):
            setting = self.label(code.removeprefix(_FOLLOWS_CONFIG))
            return f"{setting} ({self._say(N_('as set for the shop'))})"

        attribute = self._structure.attributes.get(code) if self._structure else None
        known = self._fields.get(code) or attribute
        label = _LABELS.get(code) or (known and known.label)
        if not label:
            return name
        store = own_store or store
        return f"{self._say(label)} · {store}" if store and store != ADMIN else self._say(label)

    def value(self, name: str, value: object) -> object:
        """Spell a number, a yes or a no, or one of Magento's own options."""
        code, _ = _split(name)
        field = self._fields.get(code)
        if value is None or isinstance(value, list):
            return value
        if code == "is_in_stock" or (field and field.kind is FieldKind.BOOLEAN):
            return self._say(_YES_OR_NO.get(str(value), str(value)))
        if code == "qty" or (field and field.kind in NUMBER_KINDS):
            return self._number(value, is_price=bool(field and field.kind is FieldKind.PRICE))

        attribute = self._structure.attributes.get(code) if self._structure else None
        is_magentos = attribute and attribute.options and not attribute.user_defined
        return self._say(str(value)) if is_magentos else value

    @cached_property
    def _structure(self) -> Structure | None:
        return stored_structure(self._tenant)

    @cached_property
    def _fields(self) -> dict[str, Field]:
        return fields_of(self._structure) if self._structure else {}

    def _number(self, value: object, *, is_price: bool) -> str:
        try:
            number = Decimal(str(value))
        except InvalidOperation:
            return str(value)
        pattern = "#,##0.00####" if is_price else "#,##0.######"
        return format_decimal(number, pattern, self._language)

    def _say(self, text: str) -> str:
        return translate_sentence(text, self._language)


def _split(name: str) -> tuple[str, str]:
    code, _, store = name.partition("@")
    for prefix in ("product.", "stock.", "links."):
        code = code.removeprefix(prefix)
    return code, store
