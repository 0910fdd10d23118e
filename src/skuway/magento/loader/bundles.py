"""A bundle's options, and the products that each offers."""

from msgspec.structs import replace

from skuway.magento.loader.amounts import optional_count, plain, quantity
from skuway.magento.loader.batch import Batch, Product, existing_ids
from skuway.magento.loader.context import Context
from skuway.magento.loader.references import References, checked_target
from skuway.magento.loader.rows import Layout, OwnedRows, RowsByKey, merged
from skuway.magento.loader.titled import (
    Entries,
    Entry,
    TitledLayout,
    TitledRows,
    checked_title,
    positions,
)
from skuway.product.change import BundleOption, BundleSelection, Members, Reference
from skuway.product.titles import titles, with_titles
from skuway.product.values import refusal, shown

OPTION_TYPES = ("select", "radio", "checkbox", "multi")

OPTIONS = TitledLayout(
    "catalog_product_bundle_option",
    "option_id",
    "parent_id",
    "position",
    ("type", "required"),
    Layout(
        "catalog_product_bundle_option_value",
        "value_id",
        "option_id",
        ("store_id",),
        ("title", "parent_product_id"),
    ),
)
SELECTIONS = Layout(
    "catalog_product_bundle_selection",
    "selection_id",
    "option_id",
    ("product_id",),
    (
        "position",
        "selection_qty",
        "is_default",
        "selection_price_value",
        "selection_price_type",
        "selection_can_change_qty",
        "parent_product_id",
    ),
)


def checked(context: Context, members: Members[BundleOption]) -> Members[BundleOption]:
    def checked_selection(selection: BundleSelection) -> BundleSelection:
        return replace(
            selection,
            sku=checked_target(context, "bundle", selection.sku),
            quantity=quantity("bundle", selection.quantity),
            price=quantity("bundle", selection.price),
            position=optional_count("bundle", selection.position),
        )

    def checked_option(option: BundleOption) -> BundleOption:
        kind = option.type.strip().lower()
        if kind not in OPTION_TYPES:
            cause = f"{shown(option.type)} is not a type of bundle option."
            raise refusal("bad_option_type", "bundle", cause, f"Use {', '.join(OPTION_TYPES)}.")
        return replace(
            option,
            title=checked_title(context, OPTIONS, "bundle", option.title),
            type=kind,
            position=optional_count("bundle", option.position),
            selections=list(map(checked_selection, option.selections)),
        )

    return Members(list(map(checked_option, members.put)), members.remove, members.exact)


def write(batch: Batch, references: References) -> None:
    asked = {one: one.change.bundle for one in batch.products if one.change.bundle is not None}
    if not asked:
        return

    options = TitledRows(batch, OPTIONS, existing_ids(asked))
    selections = OwnedRows(batch, SELECTIONS, options.ids)
    wanted = {}
    for product, members in asked.items():
        wanted[product] = _options_after(options.of(product.id), members)
        options.set(product.id, wanted[product])
    options.write()

    def in_words(state: list[tuple[Entry, RowsByKey]]) -> list[Reference]:
        return [_in_words(references, entry, offered) for entry, offered in state]

    for product, members in asked.items():
        given = dict(zip(titles(one.title for one in members.put), members.put, strict=True))
        before = {
            title: (entry, selections.of(options.id(product.id, title)))
            for title, entry in options.of(product.id).items()
        }
        after = {}
        for title, entry in wanted[product].items():
            option_id = options.id(product.id, title)
            offered = selections.of(option_id)
            if title in given:
                offered = _offered_after(references, product, offered, given[title], members)
                selections.set(option_id, offered)
            after[title] = (entry, offered)
        if after != before:
            batch.note(product, "bundle", [*before.values()], [*after.values()], in_words)
    selections.write()


def _options_after(current: Entries, members: Members[BundleOption]) -> Entries:
    given = dict(zip(titles(option.title for option in members.put), members.put, strict=True))
    places = positions({key: one.position for key, one in given.items()}, current, members.exact)
    put = {
        title: Entry(option.title, places[title], (option.type, int(option.required)))
        for title, option in given.items()
    }
    removed = with_titles(current, (option.title for option in members.remove))
    return merged(current, members, put, removed)


def _offered_after(
    references: References,
    product: Product,
    current: RowsByKey,
    option: BundleOption,
    members: Members[BundleOption],
) -> RowsByKey:
    last = max((fields[0] for fields in current.values()), default=0)
    put: RowsByKey = {}
    for selection in option.selections:
        key = (references.id(selection.sku),)
        position = selection.position
        if position is None:
            position = current[key][0] if key in current else last + 1
        last = max(last, position)
        put[key] = (
            position,
            selection.quantity,
            int(selection.is_default),
            selection.price,
            int(selection.price_is_percent),
            int(selection.can_change_quantity),
            product.id,
        )
    return merged(current, members, put, ())


def _in_words(references: References, option: Entry, offered: RowsByKey) -> str:
    skus = references.skus([id_ for (id_,) in offered])
    choices = [
        f"{skus[id_]} × {plain(amount)}"
        + (f" at {plain(price)}{'%' if is_percent else ''}" if price else "")
        + (" by default" if is_default else "")
        for (id_,), (_, amount, is_default, price, is_percent, *_) in offered.items()
    ]
    kind, required = option.fields
    return f"{option.title} ({kind}{', required' if required else ''}): {', '.join(choices)}"
