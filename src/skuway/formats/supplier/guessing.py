"""A first mapping, from the headers of a sample file."""

import re
from itertools import islice
from pathlib import Path

from anyascii import anyascii

from skuway.formats.magento_csv.attributes import attribute_of
from skuway.formats.supplier.layout import LISTS, Column, offered_fields
from skuway.formats.table import Table, open_table
from skuway.product.problem import Unreadable
from skuway.product.structure import Structure

EXAMPLE_CHARACTERS = 60

_USUAL_HEADERS = {
    "sku": "ref, reference, code article, article number, item number, artikelnummer, product code",
    "name": "nom, designation, libelle, title, titre, bezeichnung",
    "price": "prix, preis",
    "weight": "poids, gewicht",
    "color": "colour, couleur, coloris, farbe",
    "size": "taille, grosse",
    "material": "matiere, materiau",
    "qty": "stock, quantity, quantite, qte, bestand",
    "attribute_set_code": "attribute set, family, famille",
    "categories": "category, categorie, kategorie",
    "additional_images": "image, images, photo, photos, picture, bild, image url",
}
_FIELD_OF = {word: field for field, words in _USUAL_HEADERS.items() for word in words.split(", ")}


def guess_columns(path: Path, name: str, encoding: str, structure: Structure) -> list[Column]:
    table = _open_sample(path, name, encoding)
    rows = list(islice(table.scan(), 20))
    offered = offered_fields(structure)
    fields = {_words(text): code for code, label in offered.items() for text in (label, code)}
    fields |= {word: field for word, field in _FIELD_OF.items() if field in offered}

    guessed: list[Column] = []
    for index, header in enumerate(table.headers):
        if not header:
            continue
        attribute = attribute_of(table.columns[index], structure)
        field = fields.get(_words(header)) or (attribute.code if attribute else None)
        if not field and fields.get(_words(header).rstrip(" 0123456789")) in LISTS:
            field = fields[_words(header).rstrip(" 0123456789")]
        if field not in LISTS and any(column.field == field for column in guessed):
            field = None
        example = next(filter(None, (row.cells[index].strip() for row in rows)), "")
        guessed.append(Column(header, field, example=str(example[:EXAMPLE_CHARACTERS])))
    return guessed


def _open_sample(path: Path, name: str, encoding: str) -> Table:
    """The header is the row that names a SKU in a usual way, or else the first with two cells."""
    try:
        return open_table(path, name=name, encoding=encoding, is_header=_names_a_sku)
    except Unreadable as error:
        if error.problem.code != "no_header":
            raise
    return open_table(
        path,
        name=name,
        encoding=encoding,
        is_header=lambda columns: sum(map(bool, columns)) > 1,
        expected="at least two columns",
    )


def _names_a_sku(columns: list[str]) -> bool:
    return any(_FIELD_OF.get(word, word) == "sku" for word in map(_words, columns))


def _words(text: str) -> str:
    return " ".join(re.findall(r"[a-z0-9]+", anyascii(text).lower()))
