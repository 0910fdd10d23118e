"""Magento's older columns for variants and custom options, which name one on each row."""

from collections.abc import Mapping

from skuway.formats.magento_csv.context import Aspect, RowReading
from skuway.formats.magento_csv.records import Record
from skuway.product.change import ADMIN, Axis, CustomOption, CustomOptionChoice, Members, Variant
from skuway.product.message import Message
from skuway.product.values import refusal

_VARIANT = ("_super_products_sku", "_super_attribute_code", "_super_attribute_option")
_OPTION_PREFIX = "_custom_option_"
_OPTION_KEYS = (
    *("store", "type", "title", "is_required", "price", "sku", "sort_order", "max_characters"),
    *("file_extension", "image_size_x", "image_size_y"),
    *("row_title", "row_price", "row_sku", "row_sort"),
)
_LIMITS = ("max_characters", "file_extension", "image_size_x", "image_size_y")


def _read_variant(cells: Mapping[str, str], row: RowReading) -> None:
    sku, code, option = map(cells.get, _VARIANT)
    change = row.change
    if code:
        axes = change.axes = change.axes or Members()
        if all(axis.attribute != code for axis in axes.put):
            axes.put.append(Axis(code))
    if sku:
        variants = change.variants = change.variants or Members()
        variant = next((one for one in variants.put if one.product == sku), None)
        if variant is None:
            variants.put.append(variant := Variant(sku))
        if code and option:
            variant.options[code] = option


def _read_option(cells: Mapping[str, str], row: RowReading) -> None:
    """A row with a title starts an option. A row with only a choice continues the last one."""
    record = Record({key.removeprefix(_OPTION_PREFIX): text for key, text in cells.items()}, row)
    if record.text("store") or row.store != ADMIN:
        cause = Message("These columns are read for the default scope only.")
        row.warn(
            "translation_not_imported", "custom_options", cause, Message("Use custom_options.")
        )
        return

    options = row.change.custom_options = row.change.custom_options or Members()
    if "title" in record.pairs:
        options.put.append(_option(record, row))
    if not options.put:
        raise refusal(
            "missing_title",
            None,
            Message("One of these has no title."),
            Message("Give each a title."),
        )

    if title := record.text("row_title"):
        choice = CustomOptionChoice(title, sku=record.text("row_sku"))
        choice.position = record.whole_number("row_sort")
        choice.unsaid = record.unsaid(
            price="row_price", price_is_percent="row_price", sku="row_sku"
        )
        _set_price(choice, record.text("row_price"), row)
        options.put[-1].choices.append(choice)


def _option(record: Record, row: RowReading) -> CustomOption:
    option = CustomOption(
        title=record.needed("title"),
        type=(record.text("type") or "").lower(),
        required=record.flag("is_required", default=True),
        sku=record.text("sku"),
        max_characters=record.whole_number("max_characters"),
        file_extension=record.text("file_extension"),
        image_size_x=record.whole_number("image_size_x"),
        image_size_y=record.whole_number("image_size_y"),
        position=record.whole_number("sort_order"),
        unsaid=record.unsaid(
            **{key: key for key in ("type", "price", "sku", *_LIMITS)},
            required="is_required",
            price_is_percent="price",
        ),
    )
    _set_price(option, record.text("price"), row)
    return option


def _set_price(
    member: CustomOption | CustomOptionChoice, text: str | None, row: RowReading
) -> None:
    if text:
        member.price = row.spelling.number(text.removesuffix("%"))
        member.price_is_percent = text.endswith("%")


ASPECTS = [
    Aspect(_VARIANT, _read_variant),
    Aspect(tuple(_OPTION_PREFIX + key for key in _OPTION_KEYS), _read_option),
]
