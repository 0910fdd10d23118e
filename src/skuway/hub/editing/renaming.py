"""Asking the shop to give a product another SKU. `skuway.hub.follow.renames` sees it through."""

from skuway.hub.catalog.batch import Sending
from skuway.hub.catalog.records import Cause, Kind, Saved
from skuway.hub.catalog.tables import renames
from skuway.hub.catalog.writing import Catalog
from skuway.hub.editing.edits import unknown_product
from skuway.hub.follow.catching_up import refresh_if_possible
from skuway.hub.follow.renames import SKU_FIELD, pending_rename
from skuway.product.change import ProductChange, sku_key
from skuway.product.message import Message
from skuway.product.problem import Refused
from skuway.product.validation.text import storable_sku
from skuway.product.values import refusal
from skuway.runtime.storage.many_rows import upsert


def rename_product(catalog: Catalog, sku: str, new_sku: str, who: str) -> Saved:
    tenant, new_sku = catalog.tenant, storable_sku(catalog.structure, new_sku)
    key, new_key = sku_key(sku), sku_key(new_sku)
    refresh_if_possible(catalog, [sku, new_sku])

    with tenant.database.write() as connection, catalog.batch([sku, new_sku]) as batch:
        product = batch.products.get(key)
        if product is None or product.deleted:
            raise Refused(unknown_product(sku))
        if new_key != key and batch.present(new_key):
            cause = Message("A product has this SKU already.")
            raise refusal("sku_taken", "sku", cause, Message("Choose another."))
        if product.magento_id is None or pending_rename(product):
            cause = Message("The shop does not have this product under its present SKU yet.")
            raise refusal("not_in_shop", "sku", cause, Message("Rename it once it is there."))

        row = {"tenant": tenant.name, "sku_key": key, "new_key": new_key}
        upsert(connection, renames, [row | {"magento_id": product.magento_id, "who": who}])
        change = ProductChange(product.document.sku, new_sku=new_sku)
        return batch.apply(change, Cause(Kind.EDIT, who), Sending(even_if_same=[SKU_FIELD]))
