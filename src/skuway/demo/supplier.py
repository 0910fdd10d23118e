"""An invented furniture supplier: its product models, its photographs and its Logidav files."""

import csv
from importlib.resources import files
from typing import Any, NamedTuple

from msgspec import Struct, convert

from skuway.demo import shapes
from skuway.demo.photos import Rendering
from skuway.product.encoding import to_json

# The sandbox's ids.
FURNITURE_SET, FRENCH_STORE = 9, 1

Item = dict[str, Any]


class Colour(NamedTuple):
    option: str
    name: str
    french: str
    tint: str


class Model(Struct):
    code: str
    name: str
    french: str
    category: int
    price: int
    width: int
    weight: int
    materials: str
    description: str


COLOURS = [
    Colour("Green", "sage", "sauge", "#8fae94"),
    Colour("Blue", "fjord blue", "bleu fjord", "#5d87ad"),
    Colour("Red", "terracotta", "terre cuite", "#d4765a"),
    Colour("Black", "charcoal", "anthracite", "#595c64"),
]
MUSTARD = Colour("Mustard", "mustard", "moutarde", "#e2b246")

SHAPES = {
    "ARV3": shapes.sofa(3),
    "ARV2": shapes.sofa(2),
    "ARV1": shapes.sofa(1),
    "BIE": shapes.dining_chair(),
    "CHE": shapes.office_chair(),
    "DRO": shapes.stool(),
    "EUR": shapes.pouf(),
    "GAR": shapes.bench(),
    "ISE": shapes.table(170, 90, 75),
    "LOI": shapes.table(100, 56, 40),
    "MAR": shapes.pedestal_table(),
    "ORN": shapes.sideboard(),
    "TAR": shapes.floor_lamp(),
}


def read_models() -> dict[str, Model]:
    text = files(__package__).joinpath("range.csv").read_text(encoding="utf-8")
    models = convert(list(csv.DictReader(text.splitlines())), list[Model], strict=False)
    return {model.code: model for model in models}


def photographs() -> dict[str, bytes]:
    """Return each product's photograph by its file name."""
    shots = [(model, Rendering(SHAPES[model.code])) for model in read_models().values()]
    return {
        f"{_sku(model, colour)}.jpg": shot.in_colour(colour.tint)
        for model, shot in shots
        for colour in (*COLOURS, MUSTARD)
    }


def supplier_files(photo_server: str) -> dict[str, bytes]:
    """Return the files by name, in the order in which they are sent."""
    products = [(model, colour) for model in read_models().values() for colour in COLOURS]
    deliveries = {
        "1-collection": [_item(*product, photo_server) for product in products],
        "2-french-names": [_french(*product) for product in products],
        "3-late-additions": _flawed_items(photo_server),
    }
    return {
        f"{name}.json": to_json(
            {"attribute_set_id": FURNITURE_SET, "new_product_id": name.upper(), "products": items}
        )
        for name, items in deliveries.items()
    }


def _item(model: Model, colour: Colour, photo_server: str) -> Item:
    sku, name = _sku(model, colour), f"{model.name}, {colour.name}"
    attributes = {
        "color": colour.option,
        "material": model.materials.split("|"),
        "width_cm": model.width,
        "short_description": model.description,
        "assembly_required": model.weight > 10,
    }
    return {
        "sku": sku,
        "name": name,
        "price": model.price,
        "weight": model.weight,
        "stock": {"qty": 400 // model.weight + len(colour.name), "is_in_stock": True},
        "categories": [{"category_id": model.category}],
        "websiteIds": [1],
        "store_id": 0,
        "customAttributes": [
            {"attribute_code": code, "value": value} for code, value in attributes.items()
        ],
        "productLinks": [
            {"link_type": "related", "linked_product_sku": _sku(model, other)}
            for other in COLOURS
            if other != colour
        ],
        "images": [{"url": f"{photo_server}/{sku}.jpg", "label": name}],
    }


def _french(model: Model, colour: Colour) -> Item:
    name = f"{model.french}, {colour.french}"
    return {"sku": _sku(model, colour), "store_id": FRENCH_STORE, "name": name}


def _flawed_items(photo_server: str) -> list[Item]:
    """Return one product for each common mistake in supplier files."""
    armchair, pouf, bench, lamp = (read_models()[code] for code in ("ARV1", "EUR", "GAR", "TAR"))
    sage = COLOURS[0]

    def limited_edition(model: Model) -> Item:
        item = _item(model, sage, photo_server)
        return item | {"sku": f"{item['sku']}-LTD", "name": f"{model.name}, limited edition"}

    return [
        _item(armchair, MUSTARD, photo_server),
        _item(pouf, MUSTARD, photo_server),
        limited_edition(bench) | {"price": "on request"},
        limited_edition(lamp) | {"images": [f"{photo_server}/not-shot-yet.jpg"]},
        limited_edition(pouf) | {"name": None},
    ]


def _sku(model: Model, colour: Colour) -> str:
    return f"{model.code}-{colour.option.upper()}"
