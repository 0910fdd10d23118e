"""A file that a person has uploaded, and what they want done with its rows."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from msgspec import Struct

from skuway.formats.inputs import open_input
from skuway.formats.options import ReadOptions
from skuway.formats.table import Table
from skuway.hub.intake.contents import Contents
from skuway.hub.intake.mapping.translation import Translator
from skuway.hub.intake.sources import MAGENTO_FORM, Source, find_source
from skuway.product.change import Action
from skuway.product.message import Message
from skuway.product.problem import Origin, Problem, Refused, Unreadable
from skuway.runtime.storage.files import StoredFile
from skuway.runtime.storage.installation import Tenant

NOT_PRODUCTS = "not_products"


class Upload(Struct):
    source: str
    name: str
    file: StoredFile
    action: Action = Action.UPSERT


def source_for(tenant: Tenant, name: str, action: Action) -> Source:
    source = find_source(tenant, name)
    if action is Action.UPSERT:
        return source
    if name != MAGENTO_FORM:
        cause = Message("Only a file in Magento's form can delete or replace products.")
        raise Refused(Problem("bad_mode", cause, field="mode"))
    return replace(source, read=partial(_read, ReadOptions(action=action)))


def _read(options: ReadOptions, path: Path, name: str, translator: Translator) -> Contents:
    file, structure = open_input(path, name, options), translator.structure
    if isinstance(file, Table):
        cause = Message(
            "This file holds attribute sets, attributes or categories, and no products."
        )
        raise Unreadable(Problem(NOT_PRODUCTS, cause, origin=Origin(name)))
    return Contents(file.count, partial(file.changes, structure), file.warnings(structure))
