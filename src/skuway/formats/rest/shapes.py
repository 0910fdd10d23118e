"""The shape of a bulk item: which keys exist, and which of them hold lists or objects.

Magento refuses a whole request for a fault in these. A bad value costs only its product, so
values are taken as they come here and are checked in `to_change`.
"""

import re
from typing import Any

from msgspec import UNSET, Struct, ValidationError, convert

from skuway.product.message import Message
from skuway.product.problem import Problem, Refused


class Shape(Struct, forbid_unknown_fields=True, gc=False):
    """An object with these keys and no others."""


class Extensible(Shape):
    extension_attributes: Any = None


class CategoryLink(Extensible):
    category_id: Any = None
    position: Any = None


class ConfigurableOption(Extensible):
    id: Any = None
    product_id: Any = None
    attribute_id: Any = None
    label: Any = None
    position: Any = None
    is_use_default: Any = None
    values: list[Any] | None = None


class BundleLink(Extensible):
    id: Any = None
    option_id: Any = None
    sku: Any = None
    qty: Any = None
    position: Any = None
    is_default: Any = None
    price: Any = None
    price_type: Any = None
    can_change_quantity: Any = None


class BundleOption(Extensible):
    option_id: Any = None
    sku: Any = None
    title: Any = None
    required: Any = None
    type: Any = None
    position: Any = None
    product_links: list[BundleLink] | None = None


class DownloadSample(Extensible):
    id: Any = None
    title: Any = None
    sort_order: Any = None
    sample_type: Any = None
    sample_file: Any = None
    sample_file_content: Any = None
    sample_url: Any = None


class DownloadLink(DownloadSample):
    is_shareable: Any = None
    price: Any = None
    number_of_downloads: Any = None
    link_type: Any = None
    link_file: Any = None
    link_file_content: Any = None
    link_url: Any = None


class StockItem(Extensible):
    item_id: Any = None
    product_id: Any = None
    stock_id: Any = None
    qty: Any = None
    is_in_stock: Any = None
    is_qty_decimal: Any = None
    is_decimal_divided: Any = None
    min_qty: Any = None
    min_sale_qty: Any = None
    max_sale_qty: Any = None
    backorders: Any = None
    notify_stock_qty: Any = None
    qty_increments: Any = None
    enable_qty_increments: Any = None
    manage_stock: Any = None
    use_config_min_qty: Any = None
    use_config_min_sale_qty: Any = None
    use_config_max_sale_qty: Any = None
    use_config_backorders: Any = None
    use_config_notify_stock_qty: Any = None
    use_config_qty_increments: Any = None
    use_config_enable_qty_inc: Any = None
    use_config_manage_stock: Any = None
    low_stock_date: Any = None
    stock_status_changed_auto: Any = None
    show_default_notification_message: Any = None


class Extensions(Shape):
    website_ids: list[Any] | None = None
    category_links: list[CategoryLink] | None = None
    stock_item: StockItem | None = None
    configurable_product_options: list[ConfigurableOption] | None = None
    configurable_product_links: list[Any] | None = None
    bundle_product_options: list[BundleOption] | None = None
    downloadable_product_links: list[DownloadLink] | None = None
    downloadable_product_samples: list[DownloadSample] | None = None


class LinkExtensions(Shape):
    qty: Any = None


class ProductLink(Shape):
    sku: Any = None
    link_type: Any = None
    linked_product_sku: Any = None
    linked_product_type: Any = None
    position: Any = None
    extension_attributes: LinkExtensions | None = None


class TierExtensions(Shape):
    website_id: Any = None
    percentage_value: Any = None


class TierPrice(Shape):
    customer_group_id: Any = None
    qty: Any = None
    value: Any = None
    extension_attributes: TierExtensions | None = None


class ImageContent(Shape):
    base64_encoded_data: Any = None
    type: Any = None
    name: Any = None


class MediaEntry(Extensible):
    id: Any = None
    media_type: Any = None
    label: Any = None
    position: Any = None
    disabled: Any = None
    types: list[Any] | None = None
    file: Any = None
    content: ImageContent | None = None


class OptionValue(Shape):
    option_type_id: Any = None
    title: Any = None
    sort_order: Any = None
    price: Any = None
    price_type: Any = None
    sku: Any = None


class Option(Extensible):
    product_sku: Any = None
    option_id: Any = None
    title: Any = None
    type: Any = None
    sort_order: Any = None
    is_require: Any = None
    price: Any = None
    price_type: Any = None
    sku: Any = None
    file_extension: Any = None
    max_characters: Any = None
    image_size_x: Any = None
    image_size_y: Any = None
    values: list[OptionValue] | None = None


class CustomAttribute(Shape):
    attribute_code: str
    value: Any


class RestProduct(Shape):
    id: Any = None
    sku: Any = None
    attribute_set_id: Any = None
    type_id: Any = None
    name: Any = UNSET
    price: Any = UNSET
    status: Any = UNSET
    visibility: Any = UNSET
    weight: Any = UNSET
    created_at: Any = None
    updated_at: Any = None
    extension_attributes: Extensions | None = None
    product_links: list[ProductLink] | None = None
    options: list[Option] | None = None
    media_gallery_entries: list[MediaEntry] | None = None
    tier_prices: list[TierPrice] | None = None
    custom_attributes: list[CustomAttribute] | dict[str, Any] | None = None


class RestItem(Shape):
    product: RestProduct
    sku: Any = None
    """The `:sku` of the route, which a bulk request moves into each item."""
    save_options: Any = None


def check_item(item: object) -> RestItem:
    """Return an item in its shape, or raise Refused with the faulty key as the field."""
    try:
        return convert(item, RestItem)
    except ValidationError:
        pass

    try:
        return convert(_respelled(item), RestItem)
    except ValidationError as error:
        raise Refused(_problem(str(error))) from error


def _respelled(data: object) -> object:
    """Give each key its one spelling. Of two spellings of a key, the first counts."""
    if isinstance(data, list):
        return [_respelled(member) for member in data]
    if not isinstance(data, dict):
        return data

    shaped: dict[str, object] = {}
    for written, value in data.items():
        key: str = _KEYS.get(_letters(written)) or written
        if key == "extension_attributes" and value == []:
            value = None  # PHP writes an empty object so.
        is_users_own = key == "value" or (key == "custom_attributes" and isinstance(value, dict))
        shaped.setdefault(key, value if is_users_own else _respelled(value))
    return shaped


def _letters(key: str) -> str:
    return key.replace("_", "").lower()


def _problem(message: str) -> Problem:
    fault, _, path = message.partition(" - at `$")
    place = path.strip(".`")
    within = Message(" in %(place)s", place=place) if place else ""
    if match := re.fullmatch(r"Object contains unknown field `(.*)`", fault, re.DOTALL):
        cause = Message(
            '"%(match)s" is not a field that Magento has%(within)s.',
            match=match[1][:80],
            within=within,
        )
        return Problem("unknown_field", cause, Message("Correct its name."), match[1][:80])
    if match := re.fullmatch(r"Object missing required field `(.*)`", fault):
        return Problem(
            "missing_field",
            Message('"%(match)s" is required%(within)s.', match=match[1], within=within),
            field=match[1],
        )
    name = re.sub(r"\[\d+\]", "", place).rpartition(".")[2] or "product"
    return Problem(
        "wrong_type",
        Message("%(fault)s%(within)s.", fault=fault.replace("`", ""), within=within),
        field=name,
    )


def _keys_of(shape: type[Shape]) -> set[str]:
    return set(shape.__struct_fields__).union(*map(_keys_of, shape.__subclasses__()))


_KEYS = {_letters(key): key for key in _keys_of(Shape)}
"""Each key, by its letters: Magento reads `type_id`, `typeId` and `TypeID` alike."""
