"""One import: several files, loaded in the order in which they depend on each other."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from skuway.formats.inputs import ProductFile, open_input
from skuway.formats.magento_csv.columns import ATTRIBUTE_SET, TYPE
from skuway.formats.magento_csv.reader import ProductTable
from skuway.formats.options import ReadOptions
from skuway.formats.table import Table
from skuway.importer.direct.receipt import Receipt
from skuway.magento.destination import Destination, LoadOptions, NotForSaleTally
from skuway.product.change import Action, ProductChange, sku_key
from skuway.product.message import joined
from skuway.product.outcome import Outcome, Result
from skuway.product.problem import Origin, Problem
from skuway.product.structure import Structure

if TYPE_CHECKING:
    from skuway.product.structure_change import StructureChange

Sift = Callable[[Iterator[ProductChange]], Iterator[ProductChange]]

_SMALLEST_BATCH = 100


class Import:
    """Making it reads every file through, so one that is not whole stops all before a write."""

    def __init__(self, files: Mapping[str, Path], options: ReadOptions) -> None:
        """`files` are by the name that problems are to call them."""
        self.names = list(files)
        self.receipt = Receipt()
        self.warnings: list[Problem] = []
        """What concerns a file and no product. They are on the receipt too."""
        self._options = options
        self._reasons: dict[str, dict[int, str]] = defaultdict(dict)

        inputs = [open_input(path, name, options) for name, path in files.items()]
        self._tables = [one for one in inputs if isinstance(one, Table)]
        self._files = sorted((one for one in inputs if not isinstance(one, Table)), key=_turn)
        if options.action is Action.DELETE:
            self._files.reverse()
        self._structure_changes = self._read_structure_files()

        self.count = len(self._structure_changes) + sum(file.count for file in self._files)
        """How many outcomes there will be, or a few more."""

    def load(
        self,
        shop: Destination,
        options: LoadOptions,
        sift: Sift | None = None,
    ) -> Iterator[Outcome]:
        """Yield each outcome once it is committed, and keep the receipt up to date.

        `sift` may alter or leave out product changes on their way to the loader.
        """
        is_deletion = self._options.action is Action.DELETE
        structure = options.structure
        if self._structure_changes and not is_deletion:
            outcomes, structure = self._write_structure(shop, options)
            yield from outcomes

        if self._files:
            structure = structure or shop.read_structure()
            tally = NotForSaleTally()
            for outcome in self._load_products(shop, structure, options, sift):
                self.receipt.add_product(outcome)
                self._note_refusal(outcome)
                tally.add(outcome)
                yield outcome
            if not options.dry_run:
                self.receipt.not_for_sale = shop.count_not_for_sale(tally, structure)
            self._warn([one for file in self._files for one in file.warnings(structure)])

        if self._structure_changes and is_deletion:
            yield from self._write_structure(shop, options)[0]
        self._warn([one for table in self._tables for one in table.warnings])

    def recall_refusals(self, problems: Iterable[Problem]) -> None:
        """Take in what an earlier attempt refused, for `write_refused`."""
        for one in problems:
            if not one.warning and one.origin and one.origin.row:
                reasons, row = self._reasons[one.origin.file], one.origin.row
                reason = Problem(one.code, one.cause, one.remedy, one.field)
                reasons[row] = joined((reasons.get(row, ""), reason))

    def write_refused(self, folder: Path) -> list[Path]:
        """Write each file's refused rows, in that file's form, under a name that is free."""
        sources: list[ProductFile | Table] = [*self._tables, *self._files]
        written = []
        for source in sources:
            if reasons := self._reasons.get(source.name):
                path = _free_path(folder, Path(source.name))
                if isinstance(source, Table):
                    # A set, attribute or category may take several rows, so all are kept. Those
                    # that were written are unchanged when they are imported again.
                    rows = ((row, reasons.get(row.number, "")) for row in source.rows())
                    source.write_copy(path, rows)
                else:
                    source.write_refused(reasons, path)
                written.append(path)
        return written

    def _read_structure_files(self) -> list["StructureChange"]:
        if not self._tables:
            return []

        from skuway.formats.structure_files import read_structure_file

        return [one for table in self._tables for one in read_structure_file(table, self._options)]

    def _write_structure(
        self, shop: Destination, options: LoadOptions
    ) -> tuple[list[Outcome], Structure]:
        outcomes, structure = shop.write_structure(self._structure_changes, options)
        for outcome in outcomes:
            self.receipt.add_structure(outcome)
            self._note_refusal(outcome)
        return outcomes, structure

    def _load_products(
        self, shop: Destination, structure: Structure, options: LoadOptions, sift: Sift | None
    ) -> Iterator[Outcome]:
        """The unchanged rows of a single file are set aside first, unless a caller must see all."""
        # A small file is spread over the connections too.
        batch_size = min(options.batch_size, max(_SMALLEST_BATCH, self.count // 4 + 1))
        options, file = replace(options, structure=structure, batch_size=batch_size), self._files[0]
        is_alone = len(self._files) == 1 and not (sift or options.adjust)
        if not (is_alone and isinstance(file, ProductTable)):
            yield from shop.load((sift or iter)(self._changes(structure)), options)
            return

        unchanged = _RowNumbers()
        if by_column := file.by_column(structure):
            for outcome in shop.find_unchanged(file.name, *by_column, options):
                unchanged.add(outcome.origin)
                yield outcome
        if unchanged.count < file.count:
            yield from shop.load(file.changes(structure, unchanged), options)

    def _changes(self, structure: Structure) -> Iterator[ProductChange]:
        """The files count as one: a later file adds to a product that an earlier one replaced."""
        replaced: set[str] = set()
        for file in self._files:
            for change in file.changes(structure):
                if change.action is Action.REPLACE and len(self._files) > 1:
                    if sku_key(change.sku) in replaced:
                        change.action = Action.UPSERT
                    replaced.add(sku_key(change.sku))
                yield change

    def _note_refusal(self, outcome: Outcome) -> None:
        if outcome.result is Result.REFUSED and outcome.origin and outcome.origin.row:
            self._reasons[outcome.origin.file][outcome.origin.row] = " ".join(
                str(Problem(one.code, one.cause, one.remedy, one.field))
                for one in outcome.problems
                if not one.warning
            )

    def _warn(self, warnings: list[Problem]) -> None:
        self.warnings += warnings
        self.receipt.add_problems(warnings)


class _RowNumbers:
    """A byte for each row, since there may be millions."""

    def __init__(self) -> None:
        self.count = 0
        self._marks = bytearray()

    def add(self, origin: Origin | None) -> None:
        """Rows are added in their order."""
        assert origin
        assert origin.row
        self._marks += bytes(origin.row - len(self._marks)) + b"\1"
        self.count += 1

    def __contains__(self, number: object) -> bool:
        return isinstance(number, int) and self._marks[number : number + 1] == b"\1"


def _turn(file: ProductFile) -> int:
    """Files that can create products come first, and those that only add to products last."""
    if not isinstance(file, ProductTable) or {TYPE, ATTRIBUTE_SET} & set(file.table.columns):
        return 0
    return 2 if file.aspect else 1


def _free_path(folder: Path, source: Path) -> Path:
    path, number = folder / f"{source.stem}-refused{source.suffix}", 1
    while path.exists():
        number += 1
        path = folder / f"{source.stem}-refused-{number}{source.suffix}"
    return path
