"""Why a shopper cannot buy a product."""

from enum import StrEnum


class NotForSale(StrEnum):
    DISABLED = "disabled"
    NO_WEBSITE = "no_website"
    NOT_VISIBLE = "not_visible"
    NO_SALABLE_PARENT = "no_salable_parent"
    OUT_OF_STOCK = "out_of_stock"
    NO_SOURCE = "no_source"
    ALL_RESERVED = "all_reserved"
    NO_SALABLE_CHILD = "no_salable_child"
    NO_DOWNLOAD = "no_download"
    STRANDED = "stranded"


LABELS = {
    NotForSale.DISABLED: "disabled",
    NotForSale.NO_WEBSITE: "on no website",
    NotForSale.NOT_VISIBLE: "not visible, and without a parent",
    NotForSale.NO_SALABLE_PARENT: "not visible, and its parent is not for sale",
    NotForSale.OUT_OF_STOCK: "out of stock",
    NotForSale.NO_SOURCE: "in no source of the website's stock",
    NotForSale.ALL_RESERVED: "all reserved by orders",
    NotForSale.NO_SALABLE_CHILD: "without a child that is for sale",
    NotForSale.NO_DOWNLOAD: "without a download link",
    NotForSale.STRANDED: "in stock, but stuck as out of stock in Magento's index",
}
