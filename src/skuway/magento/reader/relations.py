"""What ties a product to others: links, variants and bundle options."""

from collections import defaultdict

from skuway.magento.reader.batch import Batch, plain, plain_or_none
from skuway.magento.reader.scopes import Scopes, without_ids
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

    axes = _axes(batch, ids)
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


def _axes(batch: Batch, ids: list[int]) -> dict[int, list[Axis]]:
    stores = batch.store_codes()
    axes: dict[int, dict[str, Axis]] = defaultdict(dict)
    for id_, code, position, store_id, label, uses_default in batch.connection.rows(
        "SELECT s.product_id, a.attribute_code, s.position, l.store_id, l.value, l.use_default"
        " FROM {catalog_product_super_attribute} s"
        " JOIN {eav_attribute} a ON a.attribute_id = s.attribute_id"
        " LEFT JOIN {catalog_product_super_attribute_label} l"
        "  ON l.product_super_attribute_id = s.product_super_attribute_id"
        " WHERE s.product_id IN ? ORDER BY s.position, s.product_super_attribute_id, l.store_id",
        ids,
    ):
        axis = axes[id_].setdefault(code, Axis(code, position=position, whole=True))
        if store_id == 0:
            axis.label = label or None
        elif label and not uses_default and store_id in stores:
            axis.titles[stores[store_id]] = label
    return {id_: list(axes[id_].values()) for id_ in ids}


def read_bundles(batch: Batch) -> None:
    if ids := batch.ids("bundle"):
        options = bundle_options(Scopes(batch.connection, batch.structure), ids)
        for id_ in ids:
            batch.products[id_].bundle = without_ids(options[id_])


def bundle_options(scopes: Scopes, ids: list[int]) -> dict[int, list[BundleOption]]:
    rows = scopes.connection.rows(
        "SELECT parent_id, option_id, type, required, position"
        " FROM {catalog_product_bundle_option} WHERE parent_id IN ? ORDER BY position, option_id",
        ids,
    )
    option_ids = [row[1] for row in rows]
    titles = scopes.titles("catalog_product_bundle_option_value", "option_id", option_ids)
    selections = _selections(scopes, option_ids) if rows else {}

    options = defaultdict(list)
    for id_, option_id, kind, required, position in rows:
        title, by_store = titles[option_id]
        offered = selections.get(option_id, [])
        option = BundleOption(title, kind, bool(required), position, offered, by_store)
        option.whole, option.id = True, option_id
        options[id_].append(option)
    return options


def _selections(scopes: Scopes, option_ids: list[int]) -> dict[int, list[BundleSelection]]:
    rows = scopes.connection.rows(
        "SELECT s.selection_id, s.option_id, e.sku, s.selection_qty, s.selection_price_value,"
        " s.position, s.is_default, s.selection_price_type, s.selection_can_change_qty"
        " FROM {catalog_product_bundle_selection} s"
        " JOIN {catalog_product_entity} e ON e.entity_id = s.product_id"
        " WHERE s.option_id IN ? ORDER BY s.position, s.selection_id",
        option_ids,
    )
    prices = scopes.prices(
        "SELECT selection_id, website_id, selection_price_value, selection_price_type"
        " FROM {catalog_product_bundle_selection_price} WHERE selection_id IN ?",
        [row[0] for row in rows],
    )

    selections = defaultdict(list)
    for selection_id, option_id, sku, quantity, price, position, *flags in rows:
        is_default, is_percent, can_change = map(bool, flags)
        selection = BundleSelection(
            sku,
            is_default=is_default,
            price=plain(price),
            price_is_percent=is_percent,
            can_change_quantity=can_change,
            position=position,
            prices=prices[selection_id].by_website,
            whole=True,
            id=selection_id,
        )
        if quantity is not None:
            selection.quantity = plain(quantity)
        selections[option_id].append(selection)
    return selections
