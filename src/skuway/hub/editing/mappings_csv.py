"""Mappings as a CSV file, to edit in a spreadsheet or to carry to another installation."""

from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from skuway.formats.spreadsheet import write_rows
from skuway.formats.table import open_table
from skuway.hub.catalog.structure import freshest_structure
from skuway.hub.editing.mappings import (
    Mapping,
    count_waiting,
    list_mappings,
    set_mapping,
    unknown_values,
)
from skuway.hub.intake.mapping.terms import Term, TermKind, find
from skuway.hub.intake.sources import LOGIDAV
from skuway.product.message import Message
from skuway.product.problem import Problem, Refused
from skuway.product.structure import Structure
from skuway.product.values import refusal, shown
from skuway.runtime.storage.installation import Tenant

COLUMNS = ("source", "kind", "attribute", "value", "target")
LEAVE_OUT = "__IGNORE__"


class Imported(Struct):
    mapped: int = 0
    problems: list[Problem] = []


def export_mappings(tenant: Tenant, path: Path) -> None:
    """Write every mapping, and a row with an empty target for each term that waits."""
    structure = freshest_structure(tenant)
    rows = [
        (one.source, one.kind, one.attribute, one.value, _written(one, structure))
        for one in list_mappings(tenant)
    ]
    unknown = unknown_values(tenant, limit=count_waiting(tenant)[1])
    rows += [(one.source, one.kind, one.attribute, one.value, "") for one in unknown]
    write_rows(path, COLUMNS, rows)


def import_mappings(
    tenant: Tenant, path: Path, name: str, who: str, encoding: str = "utf-8"
) -> Imported:
    """A bad row is refused alone, and one without a target is passed over. Raises Unreadable."""
    table = open_table(
        path,
        name=name,
        encoding=encoding,
        is_header=lambda columns: {"kind", "value", "target"} <= set(columns),
        expected=Message("the columns kind, value and target"),
    )
    rows = table.rows()
    freshest_structure(tenant)

    imported = Imported()
    for row in rows:
        cells = {column: cell.strip() for column, cell in table.record(row).items()}
        try:
            if row.fault:
                raise Refused(row.fault)
            if cells["target"]:
                term = Term(_kind(cells["kind"]), cells["value"], cells.get("attribute", ""))
                target = None if cells["target"].upper() == LEAVE_OUT else cells["target"]
                set_mapping(tenant, cells.get("source", "").lower() or LOGIDAV, term, target, who)
                imported.mapped += 1
        except Refused as refused:
            imported.problems.append(replace(refused.problem, origin=table.origin(row)))
    return imported


def _written(mapping: Mapping, structure: Structure) -> str:
    """A name is the same in a copy of the shop, and an id may not be. But names may repeat."""
    if mapping.target is None:
        return LEAVE_OUT
    by_name = Term(mapping.kind, mapping.label or "", mapping.attribute)
    is_unique = find(structure, by_name, id_first=False) == mapping.target
    return by_name.value if is_unique else str(mapping.target)


def _kind(text: str) -> TermKind:
    try:
        return TermKind(text.lower().replace(" ", "_").replace("-", "_"))
    except ValueError:
        cause = Message("%(text)s is not a kind of mapping.", text=shown(text))
        raise refusal(
            "unknown_kind",
            "kind",
            cause,
            Message("Give one of %(termkind)s.", termkind=", ".join(TermKind)),
        ) from None
