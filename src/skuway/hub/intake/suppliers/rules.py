"""What a supplier's deliveries may do to the catalog."""

from enum import StrEnum

from msgspec import Struct

from skuway.formats.magento_csv import columns
from skuway.formats.supplier.layout import offered_fields, split_target
from skuway.product.fields import split_field
from skuway.product.message import Message
from skuway.product.structure import Structure
from skuway.product.values import choices, refusal, shown

HIGHEST_PRIORITY = 1_000_000

LISTS_AND_STOCK = {
    "qty": ("stock.qty", "product.sources"),
    "is_in_stock": ("stock.is_in_stock",),
    columns.ATTRIBUTE_SET: ("product.attribute_set",),
    columns.TYPE: ("product.type_id",),
    "categories": ("product.categories",),
    "product_websites": ("product.websites",),
    "additional_images": ("product.images",),
    "related_skus": ("links.related",),
    "crosssell_skus": ("links.crosssell",),
    "upsell_skus": ("links.upsell",),
}
"""The fields of a mapping that are no attributes, with their names in `skuway.product.fields`."""

_NAMES_IN_MAPPING = {field: name for name, fields in LISTS_AND_STOCK.items() for field in fields}


class Only(StrEnum):
    UPDATE = "update"
    CREATE = "create"


class Missing(StrEnum):
    KEEP = "keep"
    OUT_OF_STOCK = "out-of-stock"
    DISABLE = "disable"


class Write(StrEnum):
    ALWAYS = "always"
    UNLESS_EDITED = "unless-edited"
    NEW_ONLY = "new-only"


class Rules(Struct):
    only: Only | None = None
    """The other rows are passed over, and counted."""
    missing: Missing = Missing.KEEP
    """What becomes of the supplier's products that a delivery lacks."""
    write: dict[str, Write] = {}
    """By `field` or `field@view`."""
    priority: int | None = None
    """Among the suppliers of one product, the lowest comes first. None comes last."""

    def write_of(self, field: str) -> Write | None:
        """Return the rule for a field as `skuway.product.fields` names it, if it has one."""
        if not self.write:
            return None
        name = _NAMES_IN_MAPPING.get(field) or split_field(field)[0]
        return self.write.get(field) or self.write.get(name)


def check_rules(rules: Rules, structure: Structure) -> None:
    for target in rules.write:
        field, store = split_target(target)
        if field not in LISTS_AND_STOCK and (field == "sku" or field not in structure.attributes):
            cause = Message("There is no field %(code)s.", code=shown(field))
            raise refusal("unknown_field", "write", cause, choices(ruled_fields(structure)))
        codes = [one.code for one in structure.stores]
        if store and (store not in codes or field in LISTS_AND_STOCK):
            cause = Message("%(store)s is not a store view.", store=shown(store))
            raise refusal("unknown_store", "write", cause, choices(codes))

    if rules.only is Only.CREATE and rules.missing is not Missing.KEEP:
        cause = Message("A supplier that only creates products cannot take any off sale.")
        raise refusal("bad_rules", "missing", cause, Message("Keep the missing products."))
    if not 0 <= (rules.priority or 0) <= HIGHEST_PRIORITY:
        cause = Message("Give a priority from 0 to %(most)s.", most=f"{HIGHEST_PRIORITY:,}")
        raise refusal("bad_priority", "priority", cause)


def ruled_fields(structure: Structure) -> list[str]:
    """Name the usual fields that a rule on writing can be for."""
    return [
        field
        for field in offered_fields(structure)
        if field in LISTS_AND_STOCK or (field != "sku" and field in structure.attributes)
    ]
