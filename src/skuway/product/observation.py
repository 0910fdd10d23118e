"""What the shop held for one SKU at one moment. The hub follows the shop by these."""

from datetime import datetime

from msgspec import Struct

from skuway.product.change import ProductChange


class OwnWrite(Struct, omit_defaults=True):
    """What Skuway itself wrote to a product, other than by a change that the hub still awaits."""

    values: ProductChange
    """The SKU, and the attribute values that were written."""
    parts: list[str] = []
    """The other fields that were named."""
    whole: bool = False
    """The product was created, replaced or deleted."""
    who: str = ""
    from_source: bool = False
    """It came from a source's delivery, and so is nobody's edit."""
    disabled_by_undo: bool = False
    """It undid the product's creation, so the next whole line enables it again."""


class Observation(Struct, omit_defaults=True):
    sku: str
    read_at: datetime
    """Taken before the shop was read."""
    product: ProductChange | None = None
    """The whole product. None means that the shop has no such SKU."""
    magento_id: int | None = None
    url: str | None = None
    not_for_sale: list[str] = []
    is_indexed: bool = True
    """False while Magento's indexers have yet to take its last change in."""
    changed_after: datetime | None = None
    """The start of the previous look at the shop: what is new here happened after it."""
    is_first_look: bool = False
    answered_version: int = 0
    """The hub's changes up to this version had been written or refused before it was read."""
    before_version: int | None = None
    """Set where it was read just before the first try at this version of the hub's."""
    own_writes: list[OwnWrite] = []
