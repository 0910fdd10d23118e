"""A configurable product's axes and variants."""

from collections import defaultdict
from functools import partial

from skuway.magento.loader.amounts import optional_count
from skuway.magento.loader.batch import Batch, Product, existing_ids
from skuway.magento.loader.context import Context
from skuway.magento.loader.references import References, checked_target
from skuway.magento.loader.rows import Layout, OwnedRows, RowsByKey, mapped, merged
from skuway.product.change import Axis, Members, ProductChange, Reference, Variant
from skuway.product.structure import Attribute, Scope, Structure
from skuway.product.values import normalise, refusal, shown

AXES = Layout(
    "catalog_product_super_attribute",
    "product_super_attribute_id",
    "product_id",
    ("attribute_id",),
    ("position",),
)
LABELS = Layout(
    "catalog_product_super_attribute_label",
    "value_id",
    "product_super_attribute_id",
    ("store_id",),
    ("value",),
)
VARIANTS = Layout("catalog_product_super_link", "link_id", "parent_id", ("product_id",))


def check(context: Context, structure: Structure, change: ProductChange) -> None:
    def checked_axis(axis: Axis) -> Axis:
        label = context.text(LABELS.table, "axes", axis.label) if axis.label else None
        position = optional_count("axes", axis.position)
        return Axis(_axis_attribute(structure, axis.attribute).id, label, position)

    axes = mapped(change.axes or Members(), checked_axis)
    if change.variants is not None:
        change.variants = mapped(change.variants, partial(_checked_variant, context, structure))
        named = {axis.attribute for axis in axes.put}
        codes = dict.fromkeys(code for variant in change.variants.put for code in variant.options)
        ids = (structure.attributes[code].id for code in codes)
        axes.put += [Axis(id_) for id_ in ids if id_ not in named]
    change.axes = axes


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


def _axis_attribute(structure: Structure, reference: Reference) -> Attribute:
    attribute = structure.attribute(reference)
    if attribute is None:
        raise refusal("unknown_attribute", "variants", f"{shown(reference)} is not an attribute.")
    if attribute.input not in ("select", "boolean") or attribute.scope is not Scope.GLOBAL:
        cause = f"Variants cannot differ by {attribute.code}."
        raise refusal("bad_axis", "variants", cause, "Use a dropdown attribute of global scope.")
    return attribute


def _checked_variant(context: Context, structure: Structure, variant: Variant) -> Variant:
    options: dict[str, Reference] = {}
    for code, option in variant.options.items():
        attribute = _axis_attribute(structure, code)
        value = normalise(attribute, option)
        options[attribute.code] = value if isinstance(value, int | str) else ""

    product = variant.product
    if isinstance(product, str):
        product = checked_target(context, "variants", product)
    return Variant(product, options)


def _write_axes(batch: Batch, products: list[Product]) -> dict[Product, list[int]]:
    """Return each product's axes as they will be. They are held as {(id,): (position, label)}."""
    attributes = {one.id: one for one in batch.structure.attributes.values()}
    rows = OwnedRows(batch, AXES, existing_ids(products))
    ids = [rows.id(product.id, key) for product in products for key in rows.of(product.id)]
    labels = OwnedRows(batch, LABELS, ids)

    def in_words(axes: RowsByKey) -> list[Reference]:
        ordered = sorted(axes.items(), key=lambda axis: axis[1][0])
        return [f"{attributes[id_].code} ({label})" for (id_,), (_, label) in ordered]

    wanted = {}
    for product in products:
        before: RowsByKey = {
            key: (*position, *labels.of(rows.id(product.id, key)).get((0,), (None,)))
            for key, position in rows.of(product.id).items()
        }
        after = wanted[product] = _axes_after(attributes, before, product.change.axes or Members())
        if after != before:
            batch.note(product, "axes", before, after, in_words)
            rows.set(product.id, {key: fields[:1] for key, fields in after.items()})
    rows.write(find_ids=True)

    for product in products:
        if "axes" in product.changed:
            for key, (_, label) in wanted[product].items():
                id_ = rows.id(product.id, key)
                labels.set(id_, labels.of(id_) | {(0,): (label,)})
    labels.write()
    return {product: [id_ for (id_,) in axes] for product, axes in wanted.items()}


def _axes_after(
    attributes: dict[int, Attribute], current: RowsByKey, members: Members[Axis]
) -> RowsByKey:
    last = max((position for position, _ in current.values()), default=-1)
    put: RowsByKey = {}
    for axis in members.put:
        default = (last + 1, attributes[int(axis.attribute)].label)
        position, label = current.get((axis.attribute,), default)
        position = position if axis.position is None else axis.position
        put[(axis.attribute,)] = (position, axis.label or label)
        last = max(last, position)
    return merged(current, members, put, [(axis.attribute,) for axis in members.remove])


def _warn_of_unsellable(
    batch: Batch,
    references: References,
    axes: dict[Product, list[int]],
    children: dict[Product, list[int]],
) -> None:
    """A buyer can choose only a variant that has its own option on every axis."""
    options = _options_of(batch, axes, children)
    for product, ids in children.items():
        # A dry run does not know the values of the children that its earlier batches imagined.
        known = [id_ for id_ in ids if id_ > 0 or id_ in options]
        chosen = {id_: tuple(options[id_].get(axis) for axis in axes[product]) for id_ in known}
        first = {combination: id_ for id_, combination in reversed(chosen.items())}

        if not axes[product]:
            cause = "The product has variants, but no attribute that they differ by."
            product.warn("variants_without_axes", "variants", cause, "Name its axes.")
        elif lacking := [id_ for id_, combination in chosen.items() if None in combination]:
            sku = references.skus(lacking[:1])[lacking[0]]
            cause = f'The variant "{sku}" lacks a value on an axis, so it cannot be chosen.'
            product.warn("variant_without_option", "variants", cause, "Give it one.")
        elif twins := [id_ for id_, combination in chosen.items() if first[combination] != id_]:
            pair = [first[chosen[twins[0]]], twins[0]]
            skus = references.skus(pair)
            cause = f'The variants "{skus[pair[0]]}" and "{skus[pair[1]]}" have the same options.'
            product.warn("variants_alike", "variants", cause, "Only one of them can be chosen.")
        _warn_of_mismatch(batch, references, product, options)


def _warn_of_mismatch(
    batch: Batch, references: References, product: Product, options: dict[int, dict[int, object]]
) -> None:
    for variant in product.change.variants.put if product.change.variants else ():
        own = options.get(references.id(variant.product), {})
        for code, option in variant.options.items():
            if option and own.get(batch.structure.attributes[code].id) not in (None, option):
                cause = f"The variant {shown(variant.product)} has another {code}, and keeps it."
                product.warn("variant_option_differs", "variants", cause, "Set it on the variant.")
                return


def _options_of(
    batch: Batch, axes: dict[Product, list[int]], children: dict[Product, list[int]]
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
