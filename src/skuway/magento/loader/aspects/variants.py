"""A configurable product's axes and variants."""

from collections import defaultdict

from msgspec.structs import replace

from skuway.magento.database.connection import Row
from skuway.magento.loader.aspects.member_rows import priced
from skuway.magento.loader.batch import Batch, PendingProduct, existing_ids
from skuway.magento.loader.references import References
from skuway.magento.loader.rows import OwnedRows, RowsByKey, TableSpec, merged
from skuway.product.change import Axis, Members, Reference, StoreTitles
from skuway.product.compounds import fold_compounds, is_translation
from skuway.product.message import Message
from skuway.product.structure import Attribute
from skuway.product.values import shown

AXES = TableSpec(
    "catalog_product_super_attribute",
    "product_super_attribute_id",
    "product_id",
    ("attribute_id",),
    ("position",),
)
LABELS = TableSpec(
    "catalog_product_super_attribute_label",
    "value_id",
    "product_super_attribute_id",
    ("store_id",),
    ("value", "use_default"),
)
VARIANTS = TableSpec("catalog_product_super_link", "link_id", "parent_id", ("product_id",))


def write(batch: Batch, references: References) -> None:
    products = [product for product in batch.products if product.change.axes is not None]
    if not products:
        return

    axes = _write_axes(batch, products)
    rows = OwnedRows(batch, VARIANTS, existing_ids(products))

    def in_words(variants: RowsByKey) -> list[Reference]:
        skus = references.skus([id_ for (id_,) in variants])
        return [skus[id_] for (id_,) in variants]

    children = {}
    for product in products:
        if (members := product.change.variants) is not None:
            before = rows.of(product.id)
            put: RowsByKey = {(references.id(variant.product),): () for variant in members.put}
            remove = [(references.id(variant.product),) for variant in members.remove]
            after = merged(before, members, put, remove)
            if rows.set(product.id, after):
                batch.note(product, "variants", before, after, in_words)
            if members.put:
                children[product] = [id_ for (id_,) in after]
    rows.write()

    _warn_of_unsellable(batch, references, axes, children)


def _write_axes(batch: Batch, products: list[PendingProduct]) -> dict[PendingProduct, list[int]]:
    """Return the attribute ids of each product's axes, as they will be."""
    attributes = {one.id: one for one in batch.structure.attributes.values()}
    rows = OwnedRows(batch, AXES, existing_ids(products))
    ids = [rows.id(product.id, key) for product in products for key in rows.of(product.id)]
    labels = OwnedRows(batch, LABELS, ids)
    store_ids = {store.code: store.id for store in batch.structure.stores}

    def held(product: PendingProduct, key: Row, position: int) -> Axis:
        own = labels.of(rows.id(product.id, key))
        titles: StoreTitles = {
            code: label
            for code, id_ in store_ids.items()
            for label, uses_default in [own.get((id_,), (None, 1))]
            if id_ and label and not uses_default
        }
        return Axis(key[0], own.get((0,), (None,))[0], position, titles, whole=True)

    def in_words(axes: dict[int, Axis]) -> list[Reference]:
        ordered = sorted(axes.items(), key=lambda item: item[1].position or 0)
        return [f"{attributes[id_].code} ({priced(str(one.label), one)})" for id_, one in ordered]

    before, after = {}, {}
    for product in products:
        before[product] = {
            key[0]: held(product, key, position) for key, (position,) in rows.of(product.id).items()
        }
        after[product] = _axes_after(attributes, before[product], product.change.axes or Members())
        if after[product] != before[product]:
            batch.note(product, "axes", before[product], after[product], in_words)
            rows.set(product.id, {(id_,): (one.position,) for id_, one in after[product].items()})
    rows.write(find_ids=True)

    for product in products:
        for attribute_id, axis in after[product].items():
            if axis != (old := before[product].get(attribute_id)):
                id_ = rows.id(product.id, (attribute_id,))
                labels.set(id_, _label_rows(labels.of(id_), old, axis, store_ids))
    labels.write()
    return {product: list(axes) for product, axes in after.items()}


def _axes_after(
    attributes: dict[int, Attribute], current: dict[int, Axis], members: Members[Axis]
) -> dict[int, Axis]:
    last = max((axis.position or 0 for axis in current.values()), default=-1)
    axes = {}
    for axis in fold_compounds(Members(list(current.values()), exact=True), members).put:
        # A store view's label for an axis that has since gone does not bring the axis back.
        if not is_translation(axis):
            id_ = int(axis.attribute)
            old = current.get(id_) or Axis(id_, attributes[id_].label, last + 1)
            position = old.position if axis.position is None else axis.position
            axes[id_] = replace(axis, label=axis.label or old.label, position=position)
            last = max(last, position or 0)
    return axes


def _label_rows(
    current: RowsByKey, old: Axis | None, axis: Axis, store_ids: dict[str, int]
) -> RowsByKey:
    gone = {(store_ids[code],) for code in old.titles} if old else set()
    rows = {key: row for key, row in current.items() if key not in gone}
    if old is None or axis.label != old.label:
        rows[0,] = (axis.label, 0)
    return rows | {(store_ids[code],): (label, 0) for code, label in axis.titles.items()}


def _warn_of_unsellable(
    batch: Batch,
    references: References,
    axes: dict[PendingProduct, list[int]],
    children: dict[PendingProduct, list[int]],
) -> None:
    """A buyer can choose only a variant that has its own option on every axis."""
    options = _options_of(batch, axes, children)
    for product, ids in children.items():
        # A dry run does not know the values of the children that its earlier batches simulated.
        known = [id_ for id_ in ids if id_ > 0 or id_ in options]
        chosen = {id_: tuple(options[id_].get(axis) for axis in axes[product]) for id_ in known}
        first = {combination: id_ for id_, combination in reversed(chosen.items())}

        if not axes[product]:
            cause = Message("The product has variants, but no attribute that they differ by.")
            product.warn("variants_without_axes", "variants", cause, Message("Name its axes."))
        elif lacking := [id_ for id_, combination in chosen.items() if None in combination]:
            sku = references.skus(lacking[:1])[lacking[0]]
            cause = Message(
                'The variant "%(sku)s" lacks a value on an axis, so it cannot be chosen.', sku=sku
            )
            product.warn("variant_without_option", "variants", cause, Message("Give it one."))
        elif twins := [id_ for id_, combination in chosen.items() if first[combination] != id_]:
            pair = [first[chosen[twins[0]]], twins[0]]
            skus = references.skus(pair)
            cause = Message(
                'The variants "%(skus)s" and "%(other)s" have the same options.',
                skus=skus[pair[0]],
                other=skus[pair[1]],
            )
            product.warn(
                "variants_alike", "variants", cause, Message("Only one of them can be chosen.")
            )
        _warn_of_mismatch(batch, references, product, options)


def _warn_of_mismatch(
    batch: Batch,
    references: References,
    product: PendingProduct,
    options: dict[int, dict[int, object]],
) -> None:
    for variant in product.change.variants.put if product.change.variants else ():
        own = options.get(references.id(variant.product), {})
        for code, option in variant.options.items():
            if option and own.get(batch.structure.attributes[code].id) not in (None, option):
                cause = Message(
                    "The variant %(product)s has another %(code)s, and keeps it.",
                    product=shown(variant.product),
                    code=code,
                )
                product.warn(
                    "variant_option_differs", "variants", cause, Message("Set it on the variant.")
                )
                return


def _options_of(
    batch: Batch, axes: dict[PendingProduct, list[int]], children: dict[PendingProduct, list[int]]
) -> dict[int, dict[int, object]]:
    options: dict[int, dict[int, object]] = defaultdict(dict)
    attribute_ids = {id_ for product in children for id_ in axes[product]}
    if not attribute_ids:
        return options

    for id_, attribute_id, value in batch.connection.rows(
        "SELECT entity_id, attribute_id, value FROM {catalog_product_entity_int by entity_id}"
        " WHERE entity_id IN ? AND attribute_id + 0 IN ? AND store_id = 0",
        {id_ for ids in children.values() for id_ in ids},
        attribute_ids,
    ):
        options[id_][attribute_id] = value

    if batch.is_dry:
        for product in batch.products:
            for attribute_id in attribute_ids:
                if (attribute_id, 0) in product.values:
                    options[product.id][attribute_id] = product.values[attribute_id, 0]
    return options
