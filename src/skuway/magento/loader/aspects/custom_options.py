"""Custom options, such as an engraving or a gift wrap, and their choices."""

from decimal import Decimal

from skuway.magento.database.connection import Row
from skuway.magento.loader.aspects.member_rows import (
    MemberRows,
    MemberTable,
    PriceTable,
    priced,
    write_members,
)
from skuway.magento.loader.batch import Batch, PendingProduct
from skuway.magento.loader.rows import TableSpec
from skuway.product.change import (
    OPTION_TYPES_WITH_CHOICES,
    CustomOption,
    CustomOptionChoice,
    Reference,
    WebsitePrice,
)


def _price(member: CustomOption | CustomOptionChoice) -> WebsitePrice | None:
    if isinstance(member, CustomOption) and member.type in OPTION_TYPES_WITH_CHOICES:
        return None
    return WebsitePrice(member.price or Decimal(0), member.price_is_percent)


def _price_fields(price: WebsitePrice, product: PendingProduct) -> Row:
    return price.amount, "percent" if price.is_percent else "fixed"


def _table(name: str, stem: str, owner: str, *columns: str) -> MemberTable:
    id_, prefix, key = f"{stem}_id", f"catalog_product_{stem}", ("store_id",)
    titles = TableSpec(f"{prefix}_title", f"{stem}_title_id", id_, key, ("title",))
    prices = TableSpec(f"{prefix}_price", f"{stem}_price_id", id_, key, ("price", "price_type"))
    return MemberTable(
        name, id_, owner, "sort_order", columns, titles, PriceTable(prices, _price_fields, _price)
    )


OPTIONS = _table(
    "catalog_product_option",
    "option",
    "product_id",
    *("type", "is_require", "sku", "max_characters"),
    *("file_extension", "image_size_x", "image_size_y"),
)
CHOICES = _table("catalog_product_option_type_value", "option_type", "option_id", "sku")


def write(batch: Batch) -> None:
    options = MemberRows(batch, OPTIONS, _option_fields)
    choices = MemberRows(batch, CHOICES, lambda choice, _: (choice.sku,))
    write_members(batch, "custom_options", _in_words, options, choices)


def _option_fields(option: CustomOption, product: PendingProduct) -> Row:
    return (
        option.type,
        int(option.required),
        option.sku,
        option.max_characters,
        option.file_extension,
        option.image_size_x,
        option.image_size_y,
    )


def _in_words(options: list[CustomOption]) -> list[Reference]:
    return [
        f"{priced(option.title, option)} ({option.type}{', required' if option.required else ''})"
        + (": " if option.choices else "")
        + ", ".join(priced(choice.title, choice) for choice in option.choices)
        for option in options
    ]
