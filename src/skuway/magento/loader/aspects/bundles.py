"""A bundle's options, and the products that each offers."""

from skuway.magento.database.connection import Row
from skuway.magento.loader.aspects.member_rows import (
    MemberRows,
    MemberTable,
    PriceTable,
    priced,
    write_members,
)
from skuway.magento.loader.batch import Batch, PendingProduct
from skuway.magento.loader.references import References
from skuway.magento.loader.rows import TableSpec
from skuway.product.change import BundleOption, BundleSelection, Reference
from skuway.product.values import shown_number

OPTIONS = MemberTable(
    "catalog_product_bundle_option",
    "option_id",
    "parent_id",
    "position",
    ("type", "required"),
    TableSpec(
        "catalog_product_bundle_option_value",
        "value_id",
        "option_id",
        ("store_id",),
        ("title", "parent_product_id"),
    ),
)
SELECTIONS = MemberTable(
    "catalog_product_bundle_selection",
    "selection_id",
    "option_id",
    "position",
    (
        "product_id",
        "selection_qty",
        "is_default",
        "selection_price_value",
        "selection_price_type",
        "selection_can_change_qty",
        "parent_product_id",
    ),
    None,
    PriceTable(
        TableSpec(
            "catalog_product_bundle_selection_price",
            None,
            "selection_id",
            ("website_id",),
            ("selection_price_value", "selection_price_type", "parent_product_id"),
        ),
        lambda price, product: (price.amount, int(price.is_percent), product.id),
    ),
)


def write(batch: Batch, references: References) -> None:
    def selection_fields(selection: BundleSelection, product: PendingProduct) -> Row:
        return (
            references.id(selection.sku),
            selection.quantity,
            int(selection.is_default),
            selection.price,
            int(selection.price_is_percent),
            int(selection.can_change_quantity),
            product.id,
        )

    options = MemberRows(batch, OPTIONS, lambda option, _: (option.type, int(option.required)))
    selections = MemberRows(batch, SELECTIONS, selection_fields)
    write_members(batch, "bundle", _in_words, options, selections)


def _in_words(options: list[BundleOption]) -> list[Reference]:
    return [
        f"{priced(option.title, option)} ({option.type}{', required' if option.required else ''}): "
        + ", ".join(
            priced(f"{selection.sku} × {shown_number(selection.quantity)}", selection)
            + (" by default" if selection.is_default else "")
            for selection in option.selections
        )
        for option in options
    ]
