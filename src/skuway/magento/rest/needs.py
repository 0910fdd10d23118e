"""What must be read of the shop before the loader can judge some changes."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from skuway.magento.rest.api import ApiRefused
from skuway.magento.rest.fetching import PRICE_ROUTES
from skuway.magento.rest.mirror import Mirror
from skuway.magento.rest.payloads import PART_FIELDS, listed
from skuway.magento.rest.product_rows import shown_values, url_row
from skuway.magento.rest.structure_rows import custom_attributes, row
from skuway.product.change import ADMIN, Action, ProductChange
from skuway.product.fields import flatten, split_field
from skuway.product.skus import shop_key
from skuway.product.slug import slug
from skuway.product.structure import Store, Structure
from skuway.product.validation.places import places_of

_LISTED = {
    *PRICE_ROUTES,
    "stock.qty",
    "stock.is_in_stock",
    "product.sources",
    "product.tier_prices",
}
_SEEN_IN_VIEWS = {
    *("url_key", "visibility", "status", "special_from_date", "image", "small_image", "thumbnail"),
    *(f"product.{name}" for name in ("websites", "images", *PART_FIELDS)),
}
"""The fields whose change depends on, or shows in, what store views have of their own."""


def goes_by_lists(change: ProductChange) -> bool:
    return all(split_field(field)[0] in _LISTED for field in flatten(change))


def views_for(
    structure: Structure, views: list[Store], changes: Iterable[ProductChange]
) -> list[Store]:
    """Each store view costs the shop as much to read as the default values."""
    websites = set()
    for change in changes:
        if change.action is not Action.UPSERT or not _SEEN_IN_VIEWS.isdisjoint(flatten(change)):
            return views
        websites |= {store.website_id for code in change.values if (store := structure.store(code))}
    return [store for store in views if store.website_id in websites]


def fetch_for(mirror: Mirror, changes: Sequence[ProductChange], views: list[Store]) -> None:
    changes = [one for one in changes if all(problem.warning for problem in one.problems)]
    named = [sku for change in changes for sku in (change.sku, change.new_sku) if sku]
    for change in changes:
        named += [link.sku for links in change.links.values() for link in links.put]
        named += [one.sku for option in listed(change.bundle) for one in option.selections]
    variants = [one.product for change in changes for one in listed(change.variants)]
    named += [one for one in variants if isinstance(one, str)]
    by_id = mirror.fetcher.listed("entity_id", [one for one in variants if isinstance(one, int)])

    mirror.fetch(named, by_id, views)
    _fetch_url_owners(mirror, changes, views)


def _fetch_url_owners(mirror: Mirror, changes: Sequence[ProductChange], views: list[Store]) -> None:
    keys = {key for change in changes for key in _url_keys(mirror, change)} - {""}
    if not keys:
        return

    fetcher = mirror.fetcher
    ids = {
        one["id"]
        for store in (ADMIN, *(view.code for view in views))
        for one in fetcher.listed("url_key", keys, store)
    }
    mirror.fetch(listed=fetcher.listed("entity_id", ids), views=views)

    # Only a category just below a root has a path that a product could want.
    with suppress(ApiRefused):
        mirror.insert(
            url_row("category", one["id"], f"{path}{store.product_url_suffix}", store.id)
            for one in fetcher.api.search_among("categories/list", "url_key", keys, "entity_id")
            if "/" not in (path := custom_attributes(one).get("url_path", "/"))
            for store in mirror.structure.stores
            if f"/{store.root_category_id}/" in one["path"]
        )


def _url_keys(mirror: Mirror, change: ProductChange) -> set[str]:
    product = mirror.products.get(shop_key(change.sku))
    given = {slug(str(view["url_key"])) for view in change.values.values() if view.get("url_key")}
    if product is None or change.action is Action.REPLACE:
        given = given or {slug(str(view.get("name") or "")) for view in change.values.values()}
    held = [product.default, *product.views.values()] if product else []
    return given - {custom_attributes(one).get("url_key") for one in held}


def assume_own_values(mirror: Mirror, change: ProductChange) -> None:
    """Keep a dry run from reporting a view's value that the view already shows as the default."""
    structure, product = mirror.structure, mirror.products.get(shop_key(change.sku))
    if product is None:
        return

    shown = {id_: shown_values(structure, view) for id_, view in product.views.items()}
    rows = []
    for store_code, values in change.values.items():
        store = structure.store(store_code)
        for code in [
            code for code in values if values[code] is not None and code not in PRICE_ROUTES
        ]:
            if store and (attribute := structure.attribute(code)):
                for _, id_ in places_of(structure, attribute, store):
                    if (value := shown.get(id_, {}).get(attribute.code)) is not None:
                        cells = {"attribute_id": attribute.id, "store_id": id_, "value": value}
                        rows.append(
                            row(
                                f"catalog_product_entity_{attribute.backend}",
                                cells,
                                entity_id=product.id,
                            )
                        )
    if rows:
        mirror.insert(rows)
