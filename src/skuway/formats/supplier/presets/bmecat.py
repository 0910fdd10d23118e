"""BMEcat 1.2 and 2005. The second says PRODUCT and PID where the first says ARTICLE and AID."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from datetime import date
from decimal import Decimal
from itertools import islice, product
from typing import NamedTuple
from urllib.parse import quote

from skuway.formats.documents.document import Document
from skuway.formats.documents.nodes import Node, Record
from skuway.formats.numbers import NumberCell, Numbers
from skuway.formats.options import DecimalMark
from skuway.formats.spool import Spool
from skuway.formats.supplier.layout import PARENT_SKU
from skuway.formats.supplier.presets.base import Amounts, Item, Preset, listed
from skuway.formats.supplier.vocabulary import BARCODE
from skuway.formats.table import Table
from skuway.formats.table.headers import HeaderSearch
from skuway.formats.table.record_table import RecordTable
from skuway.product import limits
from skuway.product.message import Message
from skuway.product.problem import Origin, Problem, Unreadable

_PRODUCTS = "ARTICLE|PRODUCT"
_GROUP_MAPS = "ARTICLE_TO_CATALOGGROUP_MAP|PRODUCT_TO_CATALOGGROUP_MAP"
_PRICE_PERIODS = "ARTICLE_PRICE_DETAILS|PRODUCT_PRICE_DETAILS"
_SELLING_PRICES = ("nrp", "gros_list", "net_list", "net_customer")
_PURCHASE_PRICES = ("net_customer", "net_list")
_PICTURES = ("normal", "detail", "others", "")
_IMAGE_ENDINGS = (".jpg", ".jpeg", ".png", ".gif", ".webp")
_DEEPEST_GROUP = 20
_BY_THE_STANDARD = Amounts(Numbers(usual=DecimalMark.DOT), "kg")


class _Variation(NamedTuple):
    order: Decimal
    name: str
    choices: list[tuple[str, str]]
    """Each value, with what it adds to the SKU."""


class _Catalog(RecordTable):
    """Its columns are the products' own paths. Their elements are kept too, for the preset."""

    def __init__(self, document: Document, wanted: Collection[str] | None) -> None:
        self.products: Spool[Node] = Spool()
        self.head = Node("", {}, [])
        self.groups: dict[str, tuple[str, str]] = {}
        """By id, each group's name and its parent's id."""
        self.groups_of: dict[str, list[str]] = defaultdict(list)
        super().__init__(document, _PRODUCTS, wanted, f"CATALOG|CATALOG_STRUCTURE|{_GROUP_MAPS}")

    def is_product(self, record: Record) -> bool:
        node = record.node
        if node.local_name in _PRODUCTS.split("|"):
            self.products.append(node)
            return True
        if node.local_name == "CATALOG":
            self.head = node
        elif node.local_name == "CATALOG_STRUCTURE" and node.attributes.get("type") != "root":
            group = _text(node, "GROUP_NAME"), _text(node, "PARENT_ID")
            self.groups[_text(node, "GROUP_ID")] = group
        elif node.attributes.get("mode") != "delete":
            self.groups_of[_text(node, "ART_ID|PROD_ID")].append(_text(node, "CATALOG_GROUP_ID"))
        return False

    def paths_of(self, sku: str) -> Iterator[tuple[str, ...]]:
        for group in self.groups_of.get(sku, ()):
            names: list[str] = []
            while group in self.groups and len(names) < _DEEPEST_GROUP:
                name, group = self.groups[group]
                names.insert(0, name)
            yield tuple(names)


class Bmecat(Preset):
    header = HeaderSearch(lambda columns: False, Message("BMEcat, which is XML"))

    def open_document(
        self, document: Document, records: str | None, wanted: Collection[str] | None
    ) -> Table:
        return _Catalog(document, wanted)

    def recognizes(self, table: Table) -> bool:
        return isinstance(table, RecordTable) and table.pattern.split("/")[0].endswith("BMECAT")

    def items(self, table: Table, amounts: Amounts) -> Iterator[Item]:
        assert isinstance(table, _Catalog)
        nodes = enumerate(table.products, 1)
        for row in table.scan():
            node = next(node for number, node in nodes if number == row.number)
            sku = _text(node, "SUPPLIER_AID|SUPPLIER_PID")
            if node.attributes.get("mode") == "delete":
                yield Item(row, {"sku": sku, "status": "2"})
                continue

            periods = _find(node, _PRICE_PERIODS)
            if periods and not any(map(_is_current, periods)):
                cause = Message("None of its prices is valid today.")
                row.fault = Problem("no_current_price", cause, origin=table.origin(row))

            fields = {"sku": sku, **_described(node, table.head, amounts)}
            item = Item(row, fields, {}, _features(node), list(table.paths_of(sku)))
            yield from _with_variants(item, node, _prices(node, table.head), table.origin(row))


def _described(node: Node, head: Node, amounts: Amounts) -> dict[str, str]:
    details = "ARTICLE_DETAILS|PRODUCT_DETAILS"
    default = [one for one in _find(head, "LANGUAGE") if one.attributes.get("default") == "true"]
    language = default[0].text if default else _text(head, "LANGUAGE")

    def in_language(name: str) -> str:
        texts = _find(node, details, name)
        own = (one for one in texts if one.attributes.get("lang", language) == language)
        return next(own, texts[0]).text if texts else ""

    barcodes = _find(node, details, "EAN|INTERNATIONAL_PID")
    kinds = ("ean", "gtin", "upc")
    kilograms = _text(node, "PRODUCT_LOGISTIC_DETAILS", "PRODUCT_DIMENSIONS", "WEIGHT")
    return {
        "name": in_language("DESCRIPTION_SHORT"),
        "description": in_language("DESCRIPTION_LONG"),
        BARCODE: next(
            (b.text for b in barcodes if b.attributes.get("type", "ean").lower() in kinds), ""
        ),
        "weight": amounts.weight(kilograms, "kg"),
        "additional_images": listed(_images(node, _text(head, "MIME_ROOT"))),
    }


def _images(node: Node, root: str) -> Iterator[str]:
    def place(mime: Node) -> tuple[bool, Decimal]:
        return _text(mime, "MIME_PURPOSE") != "normal", _number(mime, "MIME_ORDER")

    for mime in sorted(_find(node, "MIME_INFO", "MIME"), key=place):
        source, kind = _text(mime, "MIME_SOURCE").replace("\\", "/"), _text(mime, "MIME_TYPE")
        is_image = kind.startswith("image/") or source.lower().endswith(_IMAGE_ENDINGS)
        if is_image and _text(mime, "MIME_PURPOSE") in _PICTURES:
            is_relative = "://" in root and "://" not in source
            yield f"{root.rstrip('/')}/{quote(source.lstrip('/'), '/%')}" if is_relative else source


def _features(node: Node) -> dict[str, str]:
    details = "ARTICLE_DETAILS|PRODUCT_DETAILS"
    features = {
        "brand": _text(node, details, "MANUFACTURER_NAME"),
        "mpn": _text(node, details, "MANUFACTURER_AID|MANUFACTURER_PID"),
    }
    for feature in _find(node, "ARTICLE_FEATURES|PRODUCT_FEATURES", "FEATURE"):
        # A measure is left to a formula, which can convert it.
        if not _text(feature, "FUNIT") and (values := _find(feature, "FVALUE")):
            features[_text(feature, "FNAME")] = ",".join(one.text for one in values)
    return features


def _prices(node: Node, head: Node) -> dict[str, str]:
    """Take today's prices for the smallest order, for one order unit."""
    currency = _text(head, "CURRENCY")
    prices = [
        price
        for period in _find(node, _PRICE_PERIODS)
        if _is_current(period)
        for price in _find(period, "ARTICLE_PRICE|PRODUCT_PRICE")
        if _text(price, "PRICE_AMOUNT")
    ]
    prices.sort(
        key=lambda one: (
            _text(one, "PRICE_CURRENCY") not in ("", currency),
            _number(one, "LOWER_BOUND"),
        )
    )
    units = _number(node, "ARTICLE_ORDER_DETAILS|PRODUCT_ORDER_DETAILS", "PRICE_QUANTITY")

    def first_of(types: Collection[str]) -> Node | None:
        found = (
            one for kind in types for one in prices if one.attributes.get("price_type") == kind
        )
        return next(found, None)

    def amount(price: Node) -> str:
        if (given := _decimal(_text(price, "PRICE_AMOUNT"))) is None:
            return _text(price, "PRICE_AMOUNT")
        factor = _text(price, "PRICE_FACTOR") or _text(head, "PRICE_FACTOR")
        return NumberCell(f"{given * (_decimal(factor) or 1) / units:.4f}")

    if (selling := first_of(_SELLING_PRICES)) is None:
        return {}
    fields = {"price": amount(selling), "currency": _text(selling, "PRICE_CURRENCY") or currency}
    purchase = first_of(_PURCHASE_PRICES)
    if purchase and (_text(purchase, "PRICE_CURRENCY") or currency) == fields["currency"]:
        fields["cost"] = amount(purchase)
    return fields


def _is_current(period: Node) -> bool:
    dates = {one.attributes.get("type"): _text(one, "DATE") for one in _find(period, "DATETIME")}
    start = _text(period, "VALID_START_DATE") or dates.get("valid_start_date") or ""
    end = _text(period, "VALID_END_DATE") or dates.get("valid_end_date") or ""
    today = date.today().isoformat()
    return start[:10] <= today and today[: len(end[:10])] <= end[:10]


def _with_variants(
    item: Item, node: Node, prices: dict[str, str], origin: Origin
) -> Iterator[Item]:
    """A variant's SKU is the product's, followed by a supplement for each of its values."""
    variations = sorted(
        _Variation(
            _number(variants, "VORDER"),
            _text(feature, "FNAME"),
            [
                (_text(one, "FVALUE"), _text(one, "SUPPLIER_AID_SUPPLEMENT"))
                for one in _find(variants, "VARIANT")
            ],
        )
        for feature in _find(node, "ARTICLE_FEATURES|PRODUCT_FEATURES", "FEATURE")
        for variants in _find(feature, "VARIANTS")
    )
    if not variations:
        item.fields |= prices
        yield item
        return

    combinations = list(
        islice(product(*(one.choices for one in variations)), limits.LIST_MEMBERS + 1)
    )
    if len(combinations) > limits.LIST_MEMBERS:
        count = f"{limits.LIST_MEMBERS:,}"
        cause = Message("One product has more than %(count)s variants.", count=count)
        raise Unreadable(Problem("too_many_rows", cause, origin=origin))

    sku, name = item.fields["sku"], item.fields["name"]
    for chosen in combinations:
        options = {one.name: value for one, (value, _) in zip(variations, chosen, strict=True)}
        fields = prices | {
            "sku": sku + "".join(supplement for _, supplement in chosen),
            "name": f"{name} - {' / '.join(options.values())}",
            "weight": item.fields["weight"],
            PARENT_SKU: sku,
        }
        yield Item(item.row, fields, options, item.features)
    item.is_parent = True
    yield item


def _find(node: Node, *steps: str) -> list[Node]:
    found = [node]
    for step in steps:
        names = step.split("|")
        found = [child for one in found for child in one.children if child.local_name in names]
    return found


def _text(node: Node, *steps: str) -> str:
    return next((one.text for one in _find(node, *steps)), "")


def _decimal(text: str) -> Decimal | None:
    return _BY_THE_STANDARD.number(text)


def _number(node: Node, *steps: str) -> Decimal:
    """These quantities and factors are 1 unless given."""
    return _decimal(_text(node, *steps)) or Decimal(1)
