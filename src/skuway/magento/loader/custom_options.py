"""Custom options, such as an engraving or a gift wrap, and their choices."""

from decimal import Decimal

from msgspec.structs import replace

from skuway.magento.connection import Row
from skuway.magento.loader.amounts import optional_count, plain
from skuway.magento.loader.batch import Batch, existing_ids
from skuway.magento.loader.context import Context
from skuway.magento.loader.rows import Layout, merged
from skuway.magento.loader.titled import (
    Entries,
    Entry,
    TitledLayout,
    TitledRows,
    checked_title,
    positions,
)
from skuway.product import limits
from skuway.product.change import (
    OPTION_TYPES_WITH_CHOICES,
    OPTION_TYPES_WITHOUT_CHOICES,
    CustomOption,
    CustomOptionChoice,
    Members,
    Reference,
)
from skuway.product.titles import titles, with_titles
from skuway.product.values import number, refusal, shown

FIELD = "custom_options"
TYPES = (*OPTION_TYPES_WITHOUT_CHOICES, *OPTION_TYPES_WITH_CHOICES)
LONGEST_EXTENSIONS = 50


def _layout(table: str, stem: str, id_: str, owner: str, *fields: str) -> TitledLayout:
    prefix = f"catalog_product_{stem}"
    return TitledLayout(
        table,
        id_,
        owner,
        "sort_order",
        fields,
        Layout(f"{prefix}_title", f"{stem}_title_id", id_, ("store_id",), ("title",)),
        Layout(f"{prefix}_price", f"{stem}_price_id", id_, ("store_id",), ("price", "price_type")),
    )


OPTIONS = _layout(
    "catalog_product_option",
    "option",
    "option_id",
    "product_id",
    *("type", "is_require", "sku", "max_characters"),
    *("file_extension", "image_size_x", "image_size_y"),
)
CHOICES = _layout(
    "catalog_product_option_type_value", "option_type", "option_type_id", "option_id", "sku"
)


def checked(context: Context, members: Members[CustomOption]) -> Members[CustomOption]:
    def text(value: str | None, longest: int) -> str | None:
        return context.text(OPTIONS.table, FIELD, value, longest) if value else None

    def checked_choice(choice: CustomOptionChoice) -> CustomOptionChoice:
        return replace(
            choice,
            title=checked_title(context, CHOICES, FIELD, choice.title),
            price=_checked_price(choice.price),
            sku=text(choice.sku, limits.SKU_CHARACTERS),
            position=optional_count(FIELD, choice.position),
        )

    def checked_option(option: CustomOption) -> CustomOption:
        kind = _checked_type(option)
        return replace(
            option,
            title=checked_title(context, OPTIONS, FIELD, option.title),
            type=kind,
            price=_checked_price(option.price),
            sku=text(option.sku, limits.SKU_CHARACTERS),
            max_characters=optional_count(FIELD, option.max_characters),
            file_extension=text(option.file_extension, LONGEST_EXTENSIONS),
            image_size_x=optional_count(FIELD, option.image_size_x),
            image_size_y=optional_count(FIELD, option.image_size_y),
            position=optional_count(FIELD, option.position),
            choices=list(map(checked_choice, option.choices))
            if kind in OPTION_TYPES_WITH_CHOICES
            else [],
        )

    return Members(list(map(checked_option, members.put)), members.remove, members.exact)


def write(batch: Batch) -> None:
    asked = {one: members for one in batch.products if (members := one.change.custom_options)}
    if not asked:
        return

    options = TitledRows(batch, OPTIONS, existing_ids(asked))
    choices = TitledRows(batch, CHOICES, options.ids)
    wanted = {}
    for product, members in asked.items():
        wanted[product] = _options_after(options.of(product.id), members)
        options.set(product.id, wanted[product])
    options.write()

    for product, members in asked.items():
        given = dict(zip(titles(one.title for one in members.put), members.put, strict=True))
        before = {
            title: (entry, choices.of(options.id(product.id, title)))
            for title, entry in options.of(product.id).items()
        }
        after = {}
        for title, entry in wanted[product].items():
            option_id = options.id(product.id, title)
            offered = choices.of(option_id)
            if title in given:
                offered = _choices_after(offered, given[title].choices)
                choices.set(option_id, offered)
            after[title] = (entry, offered)
        if after != before:
            batch.note(product, FIELD, [*before.values()], [*after.values()], _in_words)
    choices.write()


def _checked_type(option: CustomOption) -> str:
    kind = option.type.strip().lower()
    if kind not in TYPES:
        cause = f"{shown(option.type)} is not a type of custom option."
        raise refusal("bad_option_type", FIELD, cause, f"Use {', '.join(TYPES)}.")
    if kind in OPTION_TYPES_WITH_CHOICES and not option.choices:
        cause = f"The option {shown(option.title)} offers nothing to choose."
        raise refusal("option_without_choices", FIELD, cause, "Give it at least one choice.")
    return kind


def _checked_price(price: Decimal | None) -> Decimal | None:
    # An option may also take something off.
    return None if price is None else number(FIELD, price, signed=True)


def _options_after(current: Entries, members: Members[CustomOption]) -> Entries:
    given = dict(zip(titles(option.title for option in members.put), members.put, strict=True))
    places = positions({key: one.position for key, one in given.items()}, current, members.exact)

    put = {}
    for title, option in given.items():
        fields: Row = (
            option.type,
            int(option.required),
            option.sku,
            option.max_characters,
            option.file_extension,
            option.image_size_x,
            option.image_size_y,
        )
        price = None if option.type in OPTION_TYPES_WITH_CHOICES else _price(option)
        put[title] = _unless_alike(current.get(title), option.title, places[title], fields, price)
    removed = with_titles(current, (option.title for option in members.remove))
    return merged(current, members, put, removed)


def _choices_after(current: Entries, choices: list[CustomOptionChoice]) -> Entries:
    given = dict(zip(titles(choice.title for choice in choices), choices, strict=True))
    places = positions({title: one.position for title, one in given.items()}, current, exact=True)
    return {
        title: _unless_alike(current.get(title), one.title, places[title], (one.sku,), _price(one))
        for title, one in given.items()
    }


def _price(priced: CustomOption | CustomOptionChoice) -> Row:
    return (priced.price or Decimal(0), "percent" if priced.price_is_percent else "fixed")


def _unless_alike(
    old: Entry | None, title: str, position: int, fields: Row, price: Row | None
) -> Entry:
    """Keep the old entry where it only spells "none" otherwise: Magento has 0, "" and no row."""

    def meaning(entry: Entry) -> Row:
        amount = entry.price if entry.price and entry.price[0] else None
        return (entry.title, entry.position, amount, *(field or None for field in entry.fields))

    new = Entry(title, position, fields, price)
    return old if old and meaning(old) == meaning(new) else new


def _in_words(options: list[tuple[Entry, Entries]]) -> list[Reference]:
    def priced(entry: Entry) -> str:
        if not entry.price or not entry.price[0]:
            return entry.title
        amount, kind = entry.price
        return f"{entry.title} at {plain(amount)}{'%' if kind == 'percent' else ''}"

    return [
        f"{priced(option)} ({option.fields[0]}{', required' if option.fields[1] else ''})"
        + (f": {', '.join(map(priced, choices.values()))}" if choices else "")
        for option, choices in options
    ]
