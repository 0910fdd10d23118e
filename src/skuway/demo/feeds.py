"""Two invented suppliers of the same furniture: a workshop's price list, and a stock feed."""

from collections.abc import Iterator
from io import BytesIO
from typing import NamedTuple

from openpyxl import Workbook

from skuway.formats.supplier.layout import Column, Layout
from skuway.hub.intake.feeds.jobs import request_fetch
from skuway.hub.intake.feeds.store import FeedChange, save_feed
from skuway.hub.intake.job import submit
from skuway.hub.intake.set_up import guess_mapping
from skuway.hub.intake.sources import MAGENTO_FORM
from skuway.hub.intake.structure_file import submit_structure
from skuway.hub.intake.suppliers.rules import Missing, Only, Rules
from skuway.hub.intake.suppliers.store import Sample, Supplier, save_supplier
from skuway.hub.intake.uploads import Upload
from skuway.runtime.jobs.heartbeat import run_one_job
from skuway.runtime.jobs.kinds import SYSTEM
from skuway.runtime.storage.installation import Tenant

WORKSHOP, WHOLESALER = "atelier-morvan", "nordlager"
STOCK_FEED = "stock.xml"

_EAN_ATTRIBUTE = b"""\
attribute_code,attribute_set_name,frontend_input,frontend_label,is_global
ean,Furniture,text,EAN,1
"""
_COLOURS = {"Vert": "Green", "Bleu": "Blue", "Noir": "Black"}
_MODELS = [
    ("SEV", "Tabouret Sèvre", "DRO", 41.5, 360),
    ("VIR", "Pouf Vire", "EUR", 52.8, 580),
    ("LYS", "Banc Lys", "GAR", 118, 1300),
]
"""Each one's code and name, the model whose photographs it borrows, its cost and its width."""

_PRICE = "ending([cost] * band([cost], 0, 2.4, 100, 2.1), 0.90)"


class _Variant(NamedTuple):
    reference: str
    model: str
    name: str
    colour: str
    ean: str
    cost: float
    millimetres: int
    stock: int
    photo: str


def stock_feed() -> bytes:
    """Its GTINs have 14 digits, and its last article is one that the shop does not sell."""
    words = ("12", "&gt;20", "0", "4")
    articles = [(one.ean, round(one.cost * 1.1, 2)) for one in _variants()] + [(_ean(999), 9.5)]
    items = (
        f"<item><gtin>0{ean}</gtin><cost>{cost}</cost><stock>{words[at % 4]}</stock></item>\n"
        for at, (ean, cost) in enumerate(articles)
    )
    return f"<items>\n{''.join(items)}</items>\n".encode()


def add_suppliers(tenant: Tenant, server: str) -> None:
    """Set both up and take the price list in. The stock feed's fetch is left for a worker."""
    attribute = Upload(MAGENTO_FORM, "attributes.csv", tenant.files.put(_EAN_ATTRIBUTE))
    run_one_job(tenant, submit_structure(tenant, attribute, SYSTEM))

    colours = ", ".join(f'"{french}", "{option}"' for french, option in _COLOURS.items())
    layout = Layout(
        [Column("Réf", "sku"), Column("Modèle", "parent_sku"), Column("Gamme", "parent_name")],
        {"attribute_set_code": "Furniture", "product_websites": "base"},
        vary_by=["color"],
        formulas={
            "price": _PRICE,
            "width_cm": "[Largeur (mm)] / 10",
            "color": f"lookup([Teinte], {colours})",
        },
        sku_prefix="AM-",
    )
    price_list = tenant.files.put(_price_list(server))
    _save(
        tenant, Supplier(WORKSHOP, layout, rules=Rules(priority=1)), price_list.digest, "tarif.xlsx"
    )
    run_one_job(tenant, submit(tenant, WORKSHOP, price_list, "tarif.xlsx", SYSTEM))

    formulas = {"qty": "quantity([stock])", "price": _PRICE}
    rules = Rules(Only.UPDATE, Missing.OUT_OF_STOCK, priority=2)
    wholesaler = Supplier(WHOLESALER, Layout(formulas=formulas, match_by="ean"), rules=rules)
    _save(tenant, wholesaler, tenant.files.put(stock_feed()).digest, STOCK_FEED)
    save_feed(tenant, WHOLESALER, FeedChange(f"{server}/{STOCK_FEED}", "0 * * * *"))
    request_fetch(tenant, WHOLESALER)


def _save(tenant: Tenant, supplier: Supplier, digest: str, name: str) -> None:
    supplier.sample = Sample(digest, name)
    guess_mapping(tenant, supplier, supplier.sample, keeps_others=True)
    save_supplier(tenant, supplier)


def _price_list(server: str) -> bytes:
    workbook, content = Workbook(), BytesIO()
    sheet = workbook.worksheets[0]
    sheet.append(["Atelier Morvan, tarif professionnel"])
    sheet.append([])
    sheet.append(
        [
            "Réf",
            "Modèle",
            "Gamme",
            "Teinte",
            "EAN",
            "Prix d'achat HT",
            "Largeur (mm)",
            "Stock",
            "Photo",
        ]
    )
    for *cells, photo in _variants():
        sheet.append([*cells, f"{server}/{photo}"])
    workbook.save(content)
    return content.getvalue()


def _variants() -> Iterator[_Variant]:
    for first, (code, name, pictured, cost, width) in enumerate(_MODELS):
        for second, (french, option) in enumerate(_COLOURS.items()):
            reference, photo = f"{code}-{french.upper()}", f"{pictured}-{option.upper()}.jpg"
            ean, stock = _ean(10 * first + second), (6, 0, 3)[second]
            yield _Variant(reference, code, name, french, ean, cost, width, stock, photo)


def _ean(number: int) -> str:
    """Prefix 2 is for use inside a shop, so it names no real article."""
    digits = f"2000000{number:05}"
    return f"{digits}{-(sum(map(int, digits[::2])) + 3 * sum(map(int, digits[1::2]))) % 10}"
