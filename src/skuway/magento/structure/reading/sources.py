"""The options that Magento keeps in PHP classes, which it calls source models."""

import csv
from pathlib import Path

from skuway.magento.database.connection import Connection
from skuway.product.structure import Option

TABLE_SOURCE = r"Magento\Eav\Model\Entity\Attribute\Source\Table"
BOOLEAN_SOURCE = r"Magento\Eav\Model\Entity\Attribute\Source\Boolean"

_PRODUCT = r"Magento\Catalog\Model\Product\Attribute\Source"
_CATEGORY = r"Magento\Catalog\Model\Category\Attribute\Source"
_BUNDLE = r"Magento\Bundle\Model\Product\Attribute\Source"

_LAYOUTS: dict[int | str, str] = {
    "empty": "Empty",
    "1column": "1 column",
    "2columns-left": "2 columns with left bar",
    "2columns-right": "2 columns with right bar",
    "3columns": "3 columns",
    "cms-full-width": "Page -- Full Width",
    "category-full-width": "Category -- Full Width",
    "product-full-width": "Product -- Full Width",
}

_COMPLETE: dict[str, dict[int | str, str]] = {
    BOOLEAN_SOURCE: {1: "Yes", 0: "No"},
    rf"{_PRODUCT}\Boolean": {1: "Yes", 0: "No", 2: "Use config"},
    rf"{_PRODUCT}\Status": {1: "Enabled", 2: "Disabled"},
    r"Magento\Catalog\Model\Product\Visibility": {
        1: "Not Visible Individually",
        2: "Catalog",
        3: "Search",
        4: "Catalog, Search",
    },
    r"Magento\Catalog\Model\Entity\Product\Attribute\Design\Options\Container": {
        "container1": "Product Info Column",
        "container2": "Block after Info Column",
    },
    r"Magento\CatalogInventory\Model\Source\Stock": {1: "In Stock", 0: "Out of Stock"},
    r"Magento\Msrp\Model\Product\Attribute\Source\Type\Price": {
        0: "Use config",
        1: "On Gesture",
        2: "In Cart",
        3: "Before Order Confirmation",
    },
    rf"{_BUNDLE}\Price\View": {0: "Price Range", 1: "As Low as"},
    rf"{_BUNDLE}\Shipment\Type": {0: "Together", 1: "Separately"},
    rf"{_CATEGORY}\Mode": {
        "PRODUCTS": "Products only",
        "PAGE": "Static block only",
        "PRODUCTS_AND_PAGE": "Static block and products",
    },
}

# Themes and modules add to these.
_INCOMPLETE: dict[str, dict[int | str, str]] = {
    rf"{_PRODUCT}\Layout": _LAYOUTS,
    rf"{_CATEGORY}\Layout": _LAYOUTS,
    rf"{_CATEGORY}\Sortby": {"position": "Position", "name": "Product Name", "price": "Price"},
}


class Sources:
    def __init__(self, connection: Connection) -> None:
        tax_classes = connection.rows(
            "SELECT class_id, class_name FROM {tax_class} WHERE class_type = 'PRODUCT' ORDER BY 1"
        )
        themes = connection.rows(
            "SELECT theme_id, theme_title FROM {theme} WHERE area = 'frontend' ORDER BY 1"
        )
        self._complete: dict[str, dict[int | str, str]] = {
            **_COMPLETE,
            r"Magento\Tax\Model\TaxClass\Source\Product": {0: "None", **dict(tax_classes)},
            r"Magento\Theme\Model\Theme\Source\Theme": dict(themes),
            rf"{_PRODUCT}\Countryofmanufacture": _countries(),
        }

    def options(self, model: str) -> list[Option]:
        labels = self._complete.get(model) or _INCOMPLETE.get(model, {})
        return [Option(value, label) for value, label in labels.items()]

    def is_complete(self, model: str) -> bool:
        return model in self._complete


def _countries() -> dict[int | str, str]:
    """English names from the Unicode CLDR. Asking Babel would add 50 ms to every import."""
    text = Path(__file__).with_name("countries.csv").read_text(encoding="utf-8")
    return {row[0]: row[1] for row in csv.reader(text.splitlines())}
