"""The checks that depend on a product's type and set, which only the shop may know."""

from skuway.magento.loader.batch import Batch, PendingProduct
from skuway.product.validation.admission import Admission


def admit(batch: Batch) -> None:
    admission = Admission(batch.structure)

    def check(product: PendingProduct) -> None:
        old_type = product.entity.type_id if product.entity else None
        admission.admit(product, old_type, product.draft.shared)

    batch.admit(check)
