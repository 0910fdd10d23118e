"""Magento's cache types that no indexer cleans, by the kind of change that makes them stale.

A writer adds them to `connection.stale_caches`, inside `Shop.transact`.
"""

ATTRIBUTES = frozenset({"eav", "full_page"})
"""An attribute, an option or an attribute set. Cached category pages hold the filters."""

CATEGORIES = frozenset({"block_html", "full_page"})
"""A menu's first category. The menu is a cached block, and part of every cached page."""

CATEGORY_DESIGN = frozenset({"layout", "full_page"})
"""A category's theme or layout, which its products' pages may inherit."""

GALLERIES = frozenset({"graphql_query_resolver_result"})
"""A product's images in GraphQL. They expire in two hours, so nobody is asked to clean them."""
