"""Tells from a file's content what kind of input it is."""

from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from msgspec.structs import replace

from skuway.formats.files import codec, first_bytes
from skuway.formats.magento_csv.columns import SKU
from skuway.formats.magento_csv.reader import ProductTable
from skuway.formats.options import ReadOptions
from skuway.formats.table import Table, open_table
from skuway.product.change import ADMIN, Action
from skuway.product.message import Message
from skuway.product.problem import Origin, Unreadable
from skuway.product.store_rows import only_a_store_view

if TYPE_CHECKING:
    from skuway.formats.jsonl_file import JsonlFile
    from skuway.formats.rest.file import RestFile

ProductFile: TypeAlias = "ProductTable | RestFile | JsonlFile"

_DEFAULT = ("all", ADMIN)


def open_input(path: Path, name: str, options: ReadOptions) -> "ProductFile | Table":
    """Return a file of products that is known to be whole, or the table of a structure file.

    The readers of the other kinds are imported only when needed, as start-up time counts.
    """
    start = first_bytes(path, name).decode(codec(options.encoding, name), "ignore").lstrip()
    if name.lower().endswith(".jsonl"):
        from skuway.formats.jsonl_file import JsonlFile

        return JsonlFile(path, name, options)
    if name.lower().endswith(".json") or (
        start.startswith(("[", "{")) and not name.lower().endswith(".csv")
    ):
        from skuway.formats.rest.file import RestFile

        if options.action is Action.DELETE and (options.store or "all").lower() not in _DEFAULT:
            raise Unreadable(replace(only_a_store_view(options.action), origin=Origin(name)))
        return RestFile(path, name, options)

    table = open_table(
        path,
        name=name,
        encoding=options.encoding,
        is_header=_is_header,
        expected=Message(
            "a sku column, or the columns of an attribute set, attribute or category file"
        ),
    )
    return ProductTable(table, options) if SKU in table.columns else table


def _is_header(columns: list[str]) -> bool:
    if SKU in columns:
        return True

    from skuway.formats.structure_files import is_structure

    return is_structure(columns)
