"""What the three kinds of file have in common."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from msgspec.structs import replace

from skuway.formats.cells import CLEAR, cannot_be_cleared
from skuway.formats.magento_csv.columns import OTHER_STORE_NAMES, STORE
from skuway.formats.options import ReadOptions
from skuway.formats.table import Row, Table
from skuway.formats.table.rows import PROBLEM
from skuway.product.change import ADMIN, Action
from skuway.product.message import Message
from skuway.product.problem import Problem, Refused
from skuway.product.spreadsheet_damage import damage, says_total
from skuway.product.store_rows import only_a_store_view
from skuway.product.structure_change import StructureChange
from skuway.product.values import whole_number

_STORE_COLUMNS = (STORE, "_store", *OTHER_STORE_NAMES)
_FLAGS = ("is_", "used_", "include_in_", "custom_use_", "custom_apply_")


class Cells:
    """A row's filled cells. Each is taken once, so that what is left is what nobody read."""

    def __init__(self, table: Table, row: Row) -> None:
        self.origin = table.origin(row)
        self._fault = row.fault or _sums(table, row) or _damage(table, row)
        self._cells = {
            name: cell.strip() for name, cell in table.record(row).items() if cell.strip()
        }

    def take(self, column: str, cleared: str | None = None) -> str:
        """`cleared` is what the clearing marker means here. Without it, the marker is refused."""
        cell = self._cells.pop(column, "")
        if cell == CLEAR and cleared is None:
            self._fault = replace(cannot_be_cleared(column).problem, origin=self.origin)
        return cleared or "" if cell == CLEAR else cell

    def take_number(self, column: str) -> int | None:
        cell = self.take(column, cleared="0")
        return whole_number(column, cell) if cell else None

    def take_store(self, options: ReadOptions) -> str:
        given = [self.take(column, cleared="") for column in _STORE_COLUMNS]
        code = (next(filter(None, given), None) or options.store or ADMIN).lower()
        return ADMIN if code == "all" else code

    def take_rest(self) -> dict[str, str | None]:
        rest = {name: None if cell == CLEAR else cell for name, cell in self._cells.items()}
        self._cells.clear()
        for name, cell in rest.items():
            if name.startswith(_FLAGS) and cell in ("0.0", "1.0", "0,0", "1,0"):
                rest[name] = cell[0]
        return rest

    @contextmanager
    def reading_into(self, change: StructureChange) -> Iterator[None]:
        """Put on `change` what is wrong with the row, and a warning for each cell not taken."""
        try:
            yield
        except Refused as refused:
            self._fault = self._fault or replace(refused.problem, origin=self.origin)
        if self._fault:
            change.problems.append(self._fault)
            return

        for column in self._cells:
            cause = Message("The column has no meaning on this row, and is left out.")
            problem = Problem("unknown_column", cause, "", column, origin=self.origin, warning=True)
            change.problems.append(problem)


def need_default_row(change: StructureChange, stores: Collection[str]) -> None:
    """Deleting and replacing act on all store views, which a view's row alone must not."""
    if change.action is not Action.UPSERT and stores and ADMIN not in stores:
        change.problems.append(only_a_store_view(change.action))


def _damage(table: Table, row: Row) -> Problem | None:
    for column, cell in table.record(row).items():
        if column != PROBLEM and (problem := damage(cell)):
            return replace(problem, field=column, origin=table.origin(row))
    return None


def _sums(table: Table, row: Row) -> Problem | None:
    """A name is all that a set, attribute or category needs, so a row of sums would make one."""
    first, *others = [cell for cell in row.cells if cell.strip()] or row.cells
    if says_total(first) and not any(map(str.isalpha, "".join(others))):
        remedy = Message("Delete it from the file, or fill in another of its texts.")
        return Problem(
            "total_row", Message("This row holds totals."), remedy, origin=table.origin(row)
        )
    return None
