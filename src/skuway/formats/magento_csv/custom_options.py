"""Custom options: a record for each option, or for each choice of one that has choices."""

from collections.abc import Iterator, Mapping

from skuway.formats.magento_csv import columns
from skuway.formats.magento_csv.context import Aspect, RowReading, Rows, added, joined, pairs
from skuway.formats.magento_csv.records import Record, records, skip_translation
from skuway.product.change import (
    ADMIN,
    OPTION_TYPES_WITHOUT_CHOICES,
    CustomOption,
    CustomOptionChoice,
    ProductChange,
)
from skuway.product.structure import Structure

(COLUMN,) = columns.CUSTOM_OPTIONS


def read(cells: Mapping[str, str], row: RowReading) -> None:
    if not skip_translation(COLUMN, row):
        options = _options(cells[COLUMN], row)
        row.change.custom_options = added(row.change.custom_options, cells[COLUMN], options)


def convert(change: ProductChange, rows: Rows, structure: Structure) -> None:
    if members := change.custom_options:
        texts = (text for option in members.put for text in _records(option))
        rows[ADMIN][COLUMN] = joined(members, texts, "|")


def _options(cell: str, row: RowReading) -> Iterator[CustomOption]:
    options: dict[tuple[str, str], CustomOption] = {}
    for record in records(COLUMN, cell, row):
        option = _option(record)
        key = (option.title, option.type)
        if (
            title := record.text("option_title")
        ) and option.type not in OPTION_TYPES_WITHOUT_CHOICES:
            choice = CustomOptionChoice(title, option.price, option.price_is_percent, option.sku)
            choice.position = record.whole_number("option_sort_order")
            parent = CustomOption(*key, option.required, position=option.position)
            options.setdefault(key, parent).choices.append(choice)
        else:
            options[key] = option
    yield from options.values()


def _option(record: Record) -> CustomOption:
    return CustomOption(
        title=record.needed("name"),
        type=record.needed("type").lower(),
        required=record.flag("required", default=True),
        price=record.number("price"),
        price_is_percent=record.is_percent("price_type"),
        sku=record.text("sku"),
        max_characters=record.whole_number("max_characters"),
        file_extension=record.text("file_extension"),
        image_size_x=record.whole_number("image_size_x"),
        image_size_y=record.whole_number("image_size_y"),
        position=record.whole_number("sort_order"),
    )


def _records(option: CustomOption) -> list[str]:
    return [_record(option, choice) for choice in option.choices] or [_record(option, None)]


def _record(option: CustomOption, choice: CustomOptionChoice | None) -> str:
    priced = choice or option
    return pairs(
        name=option.title,
        type=option.type,
        required=option.required,
        price=priced.price,
        price_type="percent" if priced.price_is_percent else "fixed",
        sku=priced.sku,
        max_characters=option.max_characters,
        file_extension=option.file_extension and option.file_extension.replace(",", " "),
        image_size_x=option.image_size_x,
        image_size_y=option.image_size_y,
        sort_order=option.position,
        option_title=choice.title if choice else None,
        option_sort_order=choice.position if choice else None,
    )


ASPECT = Aspect(columns.CUSTOM_OPTIONS, read)
