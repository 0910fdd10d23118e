"""What ties a product to others: links, variants and bundle options."""

from collections import defaultdict

from skuway.magento.reader.batch import Batch, plain, plain_or_none
from skuway.product.change import Axis, BundleOption, BundleSelection, Link, Members, Variant

LINK_TYPES = {1: "related", 4: "upsell", 5: "crosssell", 3: "associated"}


def read_links(batch: Batch) -> None:
    for product in batch.products.values():
        product.links = {
            name: Members(exact=True)
            for name in LINK_TYPES.values()
            if name != "associated" or product.type_id == "grouped"
        }

    for id_, link_type, sku, position, quantity in batch.connection.rows(
        "SELECT l.product_id, l.link_type_id, e.sku, p.value, q.value"
        " FROM {catalog_product_link} l"
        " JOIN {catalog_product_entity} e ON e.entity_id = l.linked_product_id"
        " LEFT JOIN {catalog_product_link_attribute_int} p ON p.link_id = l.link_id"
        " LEFT JOIN {catalog_product_link_attribute_decimal} q ON q.link_id = l.link_id"
        " WHERE l.product_id IN ? ORDER BY p.value, l.link_id",
        batch.ids(),
    ):
        if links := batch.products[id_].links.get(LINK_TYPES.get(link_type, "")):
            links.put.append(Link(sku, position, plain_or_none(quantity)))


def read_variants(batch: Batch) -> None:
    if not (ids := batch.ids("configurable")):
        return

    axes = defaultdict(list)
    for id_, code, label, position in batch.connection.rows(
        "SELECT s.product_id, a.attribute_code, l.value, s.position"
        " FROM {catalog_product_super_attribute} s"
        " JOIN {eav_attribute} a ON a.attribute_id = s.attribute_id"
        " LEFT JOIN {catalog_product_super_attribute_label} l"
        "  ON l.product_super_attribute_id = s.product_super_attribute_id AND l.store_id = 0"
        " WHERE s.product_id IN ? ORDER BY s.position, s.product_super_attribute_id",
        ids,
    ):
        axes[id_].append(Axis(code, label or None, position))

    variants: dict[int, dict[str, Variant]] = defaultdict(dict)
    for id_, sku, code, option in batch.connection.rows(
        "SELECT l.parent_id, e.sku, a.attribute_code, v.value FROM {catalog_product_super_link} l"
        " JOIN {catalog_product_entity} e ON e.entity_id = l.product_id"
        " LEFT JOIN {catalog_product_super_attribute} s ON s.product_id = l.parent_id"
        " LEFT JOIN {eav_attribute} a ON a.attribute_id = s.attribute_id"
        " LEFT JOIN {catalog_product_entity_int} v"
        "  ON v.entity_id = l.product_id AND v.attribute_id = s.attribute_id AND v.store_id = 0"
        " WHERE l.parent_id IN ? ORDER BY l.link_id, s.position, s.product_super_attribute_id",
        ids,
    ):
        variant = variants[id_].setdefault(sku, Variant(sku))
        if option is not None:
            variant.options[code] = option

    for id_ in ids:
        batch.products[id_].axes = Members(axes[id_], exact=True)
        batch.products[id_].variants = Members(list(variants[id_].values()), exact=True)


def read_bundles(batch: Batch) -> None:
    if not (ids := batch.ids("bundle")):
        return

    selections = _selections(batch, ids)
    options = defaultdict(list)
    for id_, option_id, title, kind, required, position in batch.connection.rows(
        "SELECT o.parent_id, o.option_id, v.title, o.type, o.required, o.position"
        " FROM {catalog_product_bundle_option} o LEFT JOIN {catalog_product_bundle_option_value} v"
        "  ON v.option_id = o.option_id AND v.store_id = 0"
        " WHERE o.parent_id IN ? ORDER BY o.position, o.option_id",
        ids,
    ):
        options[id_].append(
            BundleOption(title or "", kind, bool(required), position, selections[option_id])
        )

    for id_ in ids:
        batch.products[id_].bundle = Members(options[id_], exact=True)


def _selections(batch: Batch, ids: list[int]) -> dict[int, list[BundleSelection]]:
    selections = defaultdict(list)
    for option_id, sku, quantity, price, position, *flags in batch.connection.rows(
        "SELECT s.option_id, e.sku, s.selection_qty, s.selection_price_value, s.position,"
        " s.is_default, s.selection_price_type, s.selection_can_change_qty"
        " FROM {catalog_product_bundle_option} o"
        " JOIN {catalog_product_bundle_selection} s ON s.option_id = o.option_id"
        " JOIN {catalog_product_entity} e ON e.entity_id = s.product_id"
        " WHERE o.parent_id IN ? ORDER BY s.position, s.selection_id",
        ids,
    ):
        is_default, is_percent, can_change = map(bool, flags)
        selection = BundleSelection(
            sku,
            is_default=is_default,
            price=plain(price),
            price_is_percent=is_percent,
            can_change_quantity=can_change,
            position=position,
        )
        if quantity is not None:
            selection.quantity = plain(quantity)
        selections[option_id].append(selection)
    return selections
