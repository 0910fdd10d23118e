"""Custom options: a record for each option, or for each choice of one that has choices."""

from collections.abc import Iterator, Mapping

from skuway.formats.magento_csv import columns, scoped
from skuway.formats.magento_csv.context import Aspect, RowReading, Rows, joined, pairs
from skuway.formats.magento_csv.records import Record, records
from skuway.product.change import (
    ADMIN,
    OPTION_TYPES_WITHOUT_CHOICES,
    CustomOption,
    CustomOptionChoice,
    ProductChange,
)
from skuway.product.structure import Structure

(COLUMN,) = columns.CUSTOM_OPTIONS

# The key of each field in a record.
_OF_EVERY_OPTION = {"type": "type", "required": "required"}
_PRICED = {"price": "price", "price_is_percent": "price_type", "sku": "sku"}
_LIMITS = {one: one for one in ("max_characters", "file_extension", "image_size_x", "image_size_y")}


def read(cells: Mapping[str, str], row: RowReading) -> None:
    cell, change = cells[COLUMN], row.change
    change.custom_options = scoped.added(
        change.custom_options, COLUMN, cell, _options(cell, row), row
    )


def convert(change: ProductChange, rows: Rows, structure: Structure) -> None:
    if not (members := change.custom_options):
        return

    texts = (text for option in members.put for text in _records(option))
    rows[ADMIN][COLUMN] = joined(members, texts, "|")
    for view in scoped.views_with_own(members.put, structure):
        scoped.row_of(view.store, rows)[COLUMN] = "|".join(
            text for option in members.put for text in _records(option, view)
        )


def _options(cell: str, row: RowReading) -> Iterator[CustomOption]:
    options: dict[tuple[str, str], CustomOption] = {}
    for record in records(COLUMN, cell, row):
        option = _option(record)
        key = (option.title, option.type)
        title = record.text("option_title")
        if title and option.type not in OPTION_TYPES_WITHOUT_CHOICES:
            choice = CustomOptionChoice(title, option.price, option.price_is_percent, option.sku)
            choice.position = record.whole_number("option_sort_order")
            choice.unsaid = record.unsaid(**_PRICED)
            parent = CustomOption(*key, option.required, position=option.position)
            parent.unsaid = [*record.unsaid(**_OF_EVERY_OPTION), *_PRICED, *_LIMITS]
            options.setdefault(key, parent).choices.append(choice)
        else:
            options[key] = option
    yield from options.values()


def _option(record: Record) -> CustomOption:
    return CustomOption(
        title=record.needed("name"),
        type=(record.text("type") or "").lower(),
        required=record.flag("required", default=True),
        price=record.number("price"),
        price_is_percent=record.is_percent("price_type"),
        sku=record.text("sku"),
        max_characters=record.whole_number("max_characters"),
        file_extension=record.text("file_extension"),
        image_size_x=record.whole_number("image_size_x"),
        image_size_y=record.whole_number("image_size_y"),
        position=record.whole_number("sort_order"),
        unsaid=record.unsaid(**_OF_EVERY_OPTION, **_PRICED, **_LIMITS),
    )


def _records(option: CustomOption, view: scoped.View | None = None) -> list[str]:
    texts = [_record(option, choice, view) for choice in option.choices]
    return texts or [_record(option, None, view)]


def _record(
    option: CustomOption, choice: CustomOptionChoice | None, view: scoped.View | None
) -> str:
    """A store view's record has only its website's own price, which Magento would else fix."""
    priced = choice or option
    price, is_percent = priced.price, priced.price_is_percent
    if view:
        own = priced.prices.get(view.website)
        price, is_percent = (own.amount, own.is_percent) if own else (None, False)

    def title(member: CustomOption | CustomOptionChoice) -> str:
        return (view and member.titles.get(view.store)) or member.title

    return pairs(
        name=title(option),
        type=option.type,
        required=option.required,
        price=price,
        price_type="percent" if is_percent else "fixed",
        sku=priced.sku,
        max_characters=option.max_characters,
        file_extension=option.file_extension and option.file_extension.replace(",", " "),
        image_size_x=option.image_size_x,
        image_size_y=option.image_size_y,
        sort_order=option.position,
        option_title=title(choice) if choice else None,
        option_sort_order=choice.position if choice else None,
    )


ASPECT = Aspect(columns.CUSTOM_OPTIONS, read)
