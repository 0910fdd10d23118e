"""A first mapping, from the headers of a sample file."""

import re
from itertools import islice
from pathlib import Path

from anyascii import anyascii

from skuway.formats.magento_csv.attributes import attribute_of
from skuway.formats.magento_csv.columns import SKU
from skuway.formats.supplier.layout import LISTS, Column, offered_fields
from skuway.formats.table import Table, open_table
from skuway.product.message import Message
from skuway.product.structure import Structure

EXAMPLE_CHARACTERS = 60

_USUAL_HEADERS = {
    "sku": "ref, reference, code article, article number, item number, artikelnummer, product code",
    "name": "nom, designation, libelle, title, titre, bezeichnung",
    "price": "prix, preis",
    "currency": "devise, monnaie, wahrung",
    "weight": "poids, gewicht",
    "color": "colour, couleur, coloris, farbe",
    "size": "taille, grosse",
    "material": "matiere, materiau",
    "qty": "stock, quantity, quantite, qte, bestand",
    "attribute_set_code": "attribute set, family, famille",
    "categories": "category, categorie, kategorie",
    "additional_images": "image, images, photo, photos, picture, bild, image url",
}
_QUALIFIERS = ("supplier", "vendor", "item", "product", "article", "fournisseur", "produit", "du")
_FIELD_OF = {word: field for field, words in _USUAL_HEADERS.items() for word in words.split(", ")}


def guess_columns(path: Path, name: str, encoding: str, structure: Structure) -> list[Column]:
    offered = offered_fields(structure)
    fields = {_words(text): code for code, label in offered.items() for text in (label, code)}
    fields |= {word: field for word, field in _FIELD_OF.items() if field in offered}
    table = _open_sample(path, name, encoding, fields)
    rows = list(islice(table.scan(), 20))
    named_exactly = {fields.get(_words(header)) for header in table.titles}

    guessed: list[Column] = []
    for index, header in enumerate(table.titles):
        if not header:
            continue
        attribute = attribute_of(table.columns[index], structure)
        field = fields.get(_words(header)) or (attribute.code if attribute else None)
        likely = _field_of(header, fields)
        if not field and (likely in LISTS or likely not in named_exactly):
            field = likely
        if field not in LISTS and any(column.field == field for column in guessed):
            field = None
        example = next(filter(None, (row.cells[index].strip() for row in rows)), "")
        guessed.append(Column(header, field, example=str(example[:EXAMPLE_CHARACTERS])))
    return guessed


def _open_sample(path: Path, name: str, encoding: str, fields: dict[str, str]) -> Table:
    """Any row with two cells may be the header. Each usual name in it makes that likelier."""

    def is_header(columns: list[str]) -> int:
        filled = list(filter(None, columns))
        named = {_field_of(column, fields) for column in filled[:200]} - {None}
        return 1 + len(named) if len(filled) > 1 or named == {SKU} else 0

    expected = Message("at least two columns")
    return open_table(path, name=name, encoding=encoding, is_header=is_header, expected=expected)


def _field_of(header: str, fields: dict[str, str]) -> str | None:
    words = _words(header)
    if field := fields.get(words):
        return field
    if (field := fields.get(words.rstrip(" 0123456789"))) in LISTS:
        return field
    field = fields.get(" ".join(word for word in words.split() if word not in _QUALIFIERS))
    return field if field in (SKU, "name") else None


def _words(text: str) -> str:
    return " ".join(re.findall(r"[a-z0-9]+", anyascii(text).lower()))
