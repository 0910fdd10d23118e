"""The words by which suppliers usually call a field."""

import re

from anyascii import anyascii

from skuway.formats.magento_csv.columns import SKU
from skuway.formats.supplier.layout import LISTS, offered_fields
from skuway.product.structure import Structure

BARCODE = "ean"
"""Stands for the shop's attribute for barcodes, whatever its code."""

_BARCODES = "ean, gtin, barcode, upc, ean13, ean 13, gtin13, code ean, code barre, code barres"
_USUAL_HEADERS = {
    "sku": "ref, reference, code article, article number, item number, artikelnummer, artnr,"
    " art nr, product code, variant sku, stock code, part number",
    "name": "nom, designation, libelle, title, titre, bezeichnung, produktname",
    "description": "beschreibung, descriptif, long description, body html",
    "price": "prix, preis, prix de vente, retail price, rrp, pvp, pvc, uvp, variant price",
    "special_price": "sale price, prix promo, promo price",
    "cost": "cost price, purchase price, wholesale price, prix d achat, prix achat,"
    " prix d achat ht, prix achat ht, cout, einkaufspreis, ek",
    "currency": "devise, monnaie, wahrung, price currency",
    "weight": "poids, gewicht",
    "color": "colour, couleur, coloris, farbe",
    "size": "taille, grosse, groesse",
    "material": "matiere, materiau",
    "manufacturer": "brand, marque, fabricant, hersteller, marke",
    "qty": "stock, quantity, quantite, qte, bestand, lagerbestand, inventory, stock level,"
    " stock quantity, stock qty",
    "is_in_stock": "availability, available, in stock, disponibilite, verfugbarkeit",
    "attribute_set_code": "attribute set, family, famille",
    "categories": "category, categorie, kategorie",
    "additional_images": "image, images, photo, photos, picture, pictures, bild, bilder,"
    " image url, image link, image src, additional image link",
}
_QUALIFIERS = ("supplier", "vendor", "item", "product", "article", "fournisseur", "produit", "du")
_WRAPPED_VALUES = ("url", "src", "value", "amount", "name", "href")


class Vocabulary:
    def __init__(self, structure: Structure) -> None:
        offered = offered_fields(structure)
        fields = {_words(text): code for code, label in offered.items() for text in (label, code)}
        barcodes = _BARCODES.split(", ")
        self.barcode = next(filter(None, map(fields.get, barcodes)), None)
        """The code of the shop's attribute for barcodes."""

        usual = {
            word: field
            for field, words in _USUAL_HEADERS.items()
            for word in words.split(", ")
            if field in offered
        }
        by_barcode = dict.fromkeys(barcodes, self.barcode) if self.barcode else {}
        self._fields = by_barcode | fields | usual

    def exact(self, header: str) -> str | None:
        return self._fields.get(_words(header.rpartition(":")[2] or header))

    def likely(self, header: str) -> str | None:
        """Also read `Photo 2`, `Supplier ref`, and paths such as `images/image/@url`."""
        if field := self.exact(header):
            return field
        words = _words(header)
        if (field := self._fields.get(words.rstrip(" 0123456789"))) in LISTS:
            return field
        field = self._fields.get(" ".join(one for one in words.split() if one not in _QUALIFIERS))
        return field if field in (SKU, "name") else self._of_path(header)

    def _of_path(self, header: str) -> str | None:
        *steps, last = header.split("/")
        if not steps or "shipping" in header.lower():
            return None
        if _words(last) in _WRAPPED_VALUES:
            is_same = self.exact(steps[-1]) in LISTS or _words(last) in ("value", "amount")
            return self.exact(steps[-1]) if is_same else None
        return self.exact(last) if not last.startswith("@") else None


def _words(text: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", anyascii(text))
    return " ".join(re.findall(r"[a-z0-9]+", spaced.lower()))
