"""What Magento's indexers and caches must learn of a category or an attribute."""

from collections.abc import Collection

from skuway.magento import caches
from skuway.magento.database import indexers
from skuway.magento.database.indexers import Indexers, has_active_rules
from skuway.magento.structure.writing.category_tree import Node
from skuway.magento.structure.writing.editor import Editor

_IN_MENU = ("is_active", "include_in_menu")
_DESIGN_PREFIXES = ("page_layout", "custom_design", "custom_layout", "custom_use", "custom_apply")
SEARCH_SETTINGS = {
    "is_searchable",
    "is_filterable",
    "is_filterable_in_search",
    "is_visible_in_advanced_search",
    "used_for_sort_by",
}


def category_written(editor: Editor, node: Node, fields: Collection[str], is_new: bool) -> None:
    """The category indexer cleans the pages and the menus that show a category it takes in."""
    states = _indexers(editor)
    stale = {indexers.CATEGORY_PRODUCTS, indexers.FLAT_CATEGORIES}
    states.invalidate_on_save(stale)

    if not is_new and any(field.startswith(_DESIGN_PREFIXES) for field in fields):
        editor.connection.stale_caches |= caches.CATEGORY_DESIGN

    # Triggers report a new category, its position and its numbers, but no text.
    ids = set() if is_new else {node.id}
    if node.level > 1 and any(field in _IN_MENU for field in fields):
        # A cached menu is tagged with the categories in it, so clean it through one of those.
        if shown := (node.ids[-2] if node.level > 2 else _sibling_in_menu(editor, node)):
            ids.add(shown)
        elif indexers.CATEGORY_PRODUCTS in states.on_schedule:
            editor.connection.stale_caches |= caches.CATEGORIES
    states.add_to_changelog(indexers.CATEGORY_PRODUCTS, ids)


def category_moved(editor: Editor, old: Node, new: Node) -> None:
    """It may have entered a menu, so the categories that cached menus show are reindexed too."""
    category_written(editor, new, _IN_MENU, is_new=False)
    parents = {node.ids[-2] for node in (old, new) if node.level > 2}
    _indexers(editor).add_to_changelog(indexers.CATEGORY_PRODUCTS, parents)


def products_regrouped(editor: Editor, product_ids: Collection[int]) -> None:
    """Other categories show these products now, though no trigger has seen them change.

    That follows when a category is deleted, moved, disabled or made an anchor.
    """
    of_products = [indexers.PRODUCT_CATEGORIES, indexers.SEARCH] if product_ids else []
    if product_ids and has_active_rules(editor.live, editor.context.tables):
        of_products += [indexers.RULES, indexers.PRICE]

    states = _indexers(editor)
    states.invalidate_on_save([indexers.CATEGORY_PRODUCTS, indexers.FLAT_CATEGORIES, *of_products])
    for indexer in of_products:
        states.add_to_changelog(indexer, product_ids)


def attribute_written(editor: Editor, settings: Collection[str], is_swatch: bool) -> None:
    """`settings` are those that changed. No trigger reports them, in either indexer mode."""
    stale = editor.connection.stale_caches
    if not SEARCH_SETTINGS.isdisjoint(settings):
        _indexers(editor).invalidate([indexers.FILTERS, indexers.SEARCH])
    if not {*SEARCH_SETTINGS, "search_weight"}.isdisjoint(settings):
        # It holds the search request, which lists the attributes.
        stale.add("config")
    if is_swatch:
        stale |= {"block_html", "collections"}


def search_texts_changed(editor: Editor, product_ids: Collection[int]) -> None:
    """The search index holds the labels of these products' options, and no trigger sees those."""
    if product_ids:
        states = _indexers(editor)
        states.invalidate_on_save([indexers.SEARCH])
        states.add_to_changelog(indexers.SEARCH, product_ids)


def _indexers(editor: Editor) -> Indexers:
    # A dry run's copy of the shop has no changelogs.
    return Indexers(editor.connection, () if editor.is_dry else editor.context.tables)


def _sibling_in_menu(editor: Editor, node: Node) -> int | None:
    """Find one that every store view shows. Its products get reindexed, so prefer a small one."""
    attributes = editor.context.category_attributes
    sibling: int | None = editor.connection.value(
        "SELECT entity_id FROM {catalog_category_entity}"
        " JOIN {catalog_category_entity_int} USING (entity_id)"
        " WHERE parent_id = ? AND entity_id <> ? AND attribute_id IN ?"
        " GROUP BY entity_id HAVING MIN(COALESCE(value, 0)) = 1 AND SUM(store_id = 0) = 2"
        " ORDER BY MIN(children_count), entity_id DESC LIMIT 1",
        node.ids[-2],
        node.id,
        [attributes[code].id for code in _IN_MENU],
    )
    return sibling
