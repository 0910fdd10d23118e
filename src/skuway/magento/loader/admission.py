"""The checks that depend on a product's type and set, which only the shop may know."""

from skuway.magento.loader import entities
from skuway.magento.loader.batch import Batch, PendingProduct
from skuway.magento.salability.stock_levels import read_parents
from skuway.product.message import Message
from skuway.product.problem import Problem
from skuway.product.skus import shop_key
from skuway.product.types import PARENT_TYPES
from skuway.product.validation.admission import Admission
from skuway.product.values import shown


def admit(batch: Batch) -> None:
    admission = Admission(batch.structure)

    def check(product: PendingProduct) -> None:
        old_type = product.entity.type_id if product.entity else None
        admission.admit(product, old_type, product.draft.shared)

    batch.admit(check)
    _refuse_nested_parents(batch)


def _refuse_nested_parents(batch: Batch) -> None:
    """A child cannot become a parent. It waits, in case the run takes it from its own parent."""
    retyped = {
        product.id: product
        for product in batch.products
        if product.type_id in PARENT_TYPES
        and product.entity
        and product.entity.type_id not in PARENT_TYPES
    }
    deleted = {product.id for product in batch.deleted}
    for id_, parent_ids in read_parents(batch.connection, retyped).items():
        parents = entities.find_by_id(batch, set(parent_ids) - deleted)
        if skus := sorted(parent.sku for parent in parents.values()):
            cause = Message(
                "It is a child of %(parent)s, and a %(type_id)s product cannot be a child.",
                parent=shown(skus[0]),
                type_id=retyped[id_].type_id,
            )
            remedy = Message("Take it out of its parent first.")
            problem = Problem("type_change", cause, remedy, "product_type")
            batch.refuse(retyped[id_], problem, map(shop_key, skus))
