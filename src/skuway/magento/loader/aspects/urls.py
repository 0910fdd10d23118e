"""A product's URLs: which it should have, who else has them, and what happens to the old."""

from collections.abc import Container, Iterator
from functools import cached_property

from skuway.magento.loader import entities
from skuway.magento.loader.aspects import rewrites
from skuway.magento.loader.aspects.category_paths import CategoryPaths
from skuway.magento.loader.aspects.placement import Placement
from skuway.magento.loader.aspects.rewrites import Page, Pages, Rewrite, RewriteWriter, UrlInStore
from skuway.magento.loader.aspects.url_keys import made_key, settle_keys, sku_part
from skuway.magento.loader.batch import Batch, PendingProduct, existing_ids
from skuway.magento.structure.reading.evidence import suffix_after
from skuway.product import limits
from skuway.product.change import Reference
from skuway.product.message import Message
from skuway.product.problem import Problem
from skuway.product.shop_config import (
    CATEGORY_PRODUCT_URLS,
    KEEP_OLD_URLS,
    PRODUCT_URL_SUFFIX,
    guessed_setting,
)
from skuway.product.skus import shop_key
from skuway.product.structure import Store

NOT_VISIBLE = 1


class Urls:
    def __init__(self, batch: Batch, placement: Placement, products: list[PendingProduct]) -> None:
        self._batch = batch
        self._placement = placement
        self._structure = structure = batch.structure
        self._key_id = structure.attributes["url_key"].id
        self._visibility_id = structure.attributes["visibility"].id
        self._config = config = batch.context.config
        is_certain = not config.is_guess(CATEGORY_PRODUCT_URLS)
        self._with_categories = is_certain and config.get(CATEGORY_PRODUCT_URLS, "0") == "1"
        self._guesses: dict[PendingProduct, str] = {}
        """The hidden setting without which a product's URLs cannot be told."""

        made = [product for product in products if settle_keys(structure, product)]
        self._current = rewrites.of_products(batch, existing_ids(products))
        self._pages = {product: self._pages_of(product) for product in products}
        self._moving = {product for product in products if self._moves(product)}
        self._with_sku = {
            product: self._pages_of(product, self._key_with_sku(product))
            for product in made
            if batch.context.options.sku_in_taken_url_keys
            and not product.change.refuses_taken_url_key
        }

        self._taken = rewrites.at_paths(batch, set(self._paths_not_held()))
        owner_ids = {one.entity_id for one in self._taken.values() if one.entity_type == "product"}
        self._owners = entities.find_by_id(batch, owner_ids)

    def refuse_taken(self) -> None:
        """Take out the products whose URL another has. Of two that want one, the first wins."""
        batch = self._batch
        released = self._released()
        claimed: dict[UrlInStore, str] = {}

        for product in [product for product in batch.products if product in self._pages]:
            conflicts = self._conflicts(product, claimed, released)
            if conflicts and product in self._with_sku:
                product.values[self._key_id, 0] = self._key_with_sku(product)
                self._pages[product] = self._with_sku.pop(product)
                conflicts = self._conflicts(product, claimed, released)

            pages = self._pages[product]
            if product in self._guesses and product in self._moving:
                batch.refuse(product, guessed_setting(self._guesses[product], "url_key"))
            elif conflicts and product in self._moving:
                batch.refuse(product, self._problem(conflicts), map(_blocker, conflicts.values()))
            elif any(len(page.path) > limits.VARCHAR_CHARACTERS for page in pages.values()):
                cause = Message(
                    "The product's address has more than %(varchar_characters)s characters.",
                    varchar_characters=limits.VARCHAR_CHARACTERS,
                )
                batch.refuse(product, Problem("too_long", cause, Message("Shorten it."), "url_key"))
            else:
                if conflicts:
                    # The conflict is older than this change, so only warn.
                    product.warnings.append(self._problem(conflicts, warning=True))
                    self._pages[product] = {at: pages[at] for at in pages if at not in conflicts}
                claimed.update(dict.fromkeys(self._pages[product], product.sku))

    def drop_stale_paths(self) -> None:
        """Magento prefers a product's `url_path` to its key, so an old one must not stay."""
        path = self._structure.attribute("url_path")
        for product in self._moving:
            if path and product.entity and self._differs(product, self._key_id):
                product.values.update({at: None for at in product.stored if at[0] == path.id})

    def write(self) -> None:
        batch = self._batch
        products = [product for product in batch.products if product in self._pages]
        claimed = {url for product in products for url in self._pages[product]}
        writer = RewriteWriter(batch)

        for product in products:
            current, pages = self._current.get(product.id, {}), self._pages[product]
            added = {at: page for at, page in pages.items() if not _serves(current.get(at), page)}
            for url, page in added.items():
                if old := current.get(url) or self._taken.get(url):
                    writer.remove(old)
                writer.add_page(product.id, url, page)

            retired = (
                self._redirect_old_urls(product, writer, claimed) if product in self._moving else []
            )
            if added or retired:
                before = [at for at, rewrite in current.items() if rewrite.is_page]
                after = list(dict.fromkeys([*(at for at in before if at not in retired), *pages]))
                batch.note(product, "urls", before, after, self._in_words)
            if batch.is_dry:
                self._record_dry_run(product, retired)
        writer.write()

    def _pages_of(self, product: PendingProduct, default_key: str | None = None) -> Pages:
        websites = self._placement.websites_after[product]
        default_key = default_key or str(
            product.value((self._key_id, 0)) or made_key(self._structure, product)
        )
        default_visibility = product.value((self._visibility_id, 0))

        pages = {}
        for store in self._structure.stores:
            if (store.website_id,) not in websites:
                continue
            if (
                product.value((self._visibility_id, store.id)) or default_visibility
            ) == NOT_VISIBLE:
                continue

            key = product.value((self._key_id, store.id)) or default_key
            path = f"{key}{store.product_url_suffix}"
            if self._config.has_hidden:
                path = self._path_without_guessing(product, store, str(key))
                if not path:
                    continue
            pages[store.id, path.lower()] = Page(path)
            if self._with_categories:
                for (category,) in self._placement.categories_after[product]:
                    for id_, folder in self._category_paths.of(category, store).items():
                        pages[store.id, f"{folder}/{path}".lower()] = Page(f"{folder}/{path}", id_)
        return pages

    def _path_without_guessing(self, product: PendingProduct, store: Store, key: str) -> str:
        """Return the product's path in a store view, or nothing if that would be a guess."""
        config, scope = self._config, (store.id, store.website_id)
        if config.is_guess(CATEGORY_PRODUCT_URLS) and any(
            self._category_paths.of(category, store)
            for (category,) in self._placement.categories_after[product]
        ):
            self._guesses[product] = CATEGORY_PRODUCT_URLS

        if not config.is_known(PRODUCT_URL_SUFFIX, *scope):
            # The suffix is inferred from other products, so this one keeps its own.
            stored = product.stored
            old_key = stored.get((self._key_id, store.id)) or stored.get((self._key_id, 0))
            for page in self._current.get(product.id, {}).values():
                if page.is_page and page.store_id == store.id and not page.category_id:
                    if key == old_key:
                        return page.path
                    if (suffix := suffix_after(str(old_key), page.path)) is not None:
                        return key + suffix

        if config.is_guess(PRODUCT_URL_SUFFIX, *scope):
            self._guesses[product] = PRODUCT_URL_SUFFIX
            return ""
        return key + store.product_url_suffix

    @cached_property
    def _category_paths(self) -> CategoryPaths:
        return CategoryPaths(self._batch.connection, self._structure)

    def _key_with_sku(self, product: PendingProduct) -> str:
        return f"{made_key(self._structure, product)}-{sku_part(product)}"

    def _moves(self, product: PendingProduct) -> bool:
        return (
            product.entity is None
            or self._placement.changes(product)
            or self._differs(product, self._key_id)
            or self._differs(product, self._visibility_id)
        )

    def _differs(self, product: PendingProduct, attribute_id: int) -> bool:
        for place, value in product.values.items():
            if place[0] == attribute_id and value != product.stored.get(place):
                return True
        return False

    def _paths_not_held(self) -> Iterator[str]:
        for product, pages in (*self._pages.items(), *self._with_sku.items()):
            held = self._current.get(product.id, ())
            yield from (page.path for url, page in pages.items() if url not in held)

    def _released(self) -> set[UrlInStore]:
        """Return the URLs that this batch's products are leaving."""
        deleted = {product.id for product in self._batch.deleted}
        staying = {one.id: self._pages[one] for one in self._batch.products if one in self._moving}
        return {
            url
            for url, rewrite in self._taken.items()
            if rewrite.entity_type == "product"
            and (
                # A product may take over a redirect, or the rewrite of a deleted product.
                rewrite.redirect_type
                or rewrite.entity_id in deleted
                or rewrite.entity_id not in self._owners
                or (rewrite.is_page and url not in staying.get(rewrite.entity_id, (url,)))
            )
        }

    def _conflicts(
        self, product: PendingProduct, claimed: dict[UrlInStore, str], released: set[UrlInStore]
    ) -> dict[UrlInStore, str | Rewrite]:
        """Return who has each of a product's URLs: a SKU, or some other page's row."""
        simulated = self._batch.context.simulated.paths
        held = self._current.get(product.id, ())
        conflicts: dict[UrlInStore, str | Rewrite] = {}
        for url in self._pages[product]:
            if url in held and not (url in claimed or url in simulated):
                continue
            rewrite = self._taken.get(url)
            if url in claimed:
                conflicts[url] = claimed[url]
            elif url in simulated:
                if (sku := simulated[url]) and sku != product.sku:
                    conflicts[url] = sku
            elif rewrite and url not in released:
                is_product = rewrite.entity_type == "product"
                conflicts[url] = self._owners[rewrite.entity_id].sku if is_product else rewrite
        return conflicts

    def _problem(
        self, conflicts: dict[UrlInStore, str | Rewrite], warning: bool = False
    ) -> Problem:
        url, holder = next(iter(conflicts.items()))
        if isinstance(holder, str):
            owner = Message('the product "%(holder)s"', holder=holder)
        elif holder.entity_type == "category" and (
            node := self._structure.category(holder.entity_id)
        ):
            owner = Message('the category "%(path)s"', path="/".join(node.path))
        else:
            owner = Message(
                "a %(kind)s rewrite to %(target)s", kind=holder.entity_type, target=holder.target
            )
        cause = Message(
            "The address %(value)s belongs to %(owner)s.",
            value=self._in_words([url])[0],
            owner=owner,
        )
        remedy = Message("Give this product another url_key.")
        return Problem("url_key_taken", cause, remedy, "url_key", warning=warning)

    def _redirect_old_urls(
        self, product: PendingProduct, writer: RewriteWriter, claimed: Container[UrlInStore]
    ) -> list[UrlInStore]:
        """Redirect or remove the pages that a product leaves, and return their URLs."""
        current, pages = self._current.get(product.id, {}), self._pages[product]
        retired = {at: one for at, one in current.items() if one.is_page and at not in pages}
        if not self._with_categories:
            # Magento's API makes such pages even so. They stay while their key does.
            kept = {(at[0], page.path) for at, page in pages.items()}
            categories = self._placement.categories_after[product]
            retired = {
                at: one
                for at, one in retired.items()
                if (one.category_id,) not in categories
                or (at[0], one.path.rpartition("/")[2]) not in kept
            }
        if not retired:
            return []

        paths = {(store_id, page.category_id): page.path for (store_id, _), page in pages.items()}
        successors = {
            at: paths.get((at[0], one.category_id)) or paths.get((at[0], 0))
            for at, one in retired.items()
        }
        for url, rewrite in current.items():
            # An older redirect goes straight to the new page, so that there is never a chain.
            leads_to = (url[0], rewrite.target.lower()) if rewrite.redirect_type else url
            if leads_to not in retired or url in pages:
                continue
            successor = successors[leads_to]
            is_kept = rewrite.redirect_type or self._keeps_old(product, rewrite, successor)
            if successor and is_kept and url not in claimed:
                writer.redirect(rewrite, successor)
            else:
                writer.remove(rewrite)
        return list(retired)

    def _keeps_old(self, product: PendingProduct, old: Rewrite, successor: str | None) -> bool:
        if successor and old.path.endswith(f"/{successor}"):
            # The product only left a category; its own URL is the same.
            return False
        if product.change.keep_old_urls is not None:
            return product.change.keep_old_urls
        store = self._structure.store(old.store_id)
        website_id = store.website_id if store else 0
        scope = (old.store_id, website_id)
        # If the setting is hidden, keep the redirect.
        is_guess = self._config.is_guess(KEEP_OLD_URLS, *scope)
        return is_guess or self._config.get(KEEP_OLD_URLS, "1", *scope) == "1"

    def _record_dry_run(self, product: PendingProduct, retired: list[UrlInStore]) -> None:
        paths = self._batch.context.simulated.paths
        for url in retired:
            paths.setdefault(url, None)
        held = self._current.get(product.id, ())
        paths.update((at, product.sku) for at in self._pages[product] if at not in held)

    def _in_words(self, urls: list[UrlInStore]) -> list[Reference]:
        codes = {store.id: store.code for store in self._structure.stores}
        return [f"{path} ({codes.get(store_id, store_id)})" for store_id, path in urls]


def _serves(rewrite: Rewrite | None, page: Page) -> bool:
    if rewrite is None or rewrite.redirect_type:
        return False
    return rewrite.path == page.path and (
        rewrite.category_id == page.category_id if "/" in page.path else True
    )


def _blocker(holder: str | Rewrite) -> str:
    """Return the key of the SKU to wait for. It is empty for a category or a CMS page."""
    return shop_key(holder) if isinstance(holder, str) else ""
