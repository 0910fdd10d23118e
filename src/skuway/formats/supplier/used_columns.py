"""Where a file has the columns that its supplier's mapping reads, and which it lacks."""

from collections.abc import Iterator

from skuway.formats.formulas import parse
from skuway.formats.magento_csv.attributes import attribute_of
from skuway.formats.supplier.layout import LISTS, OWN_FIELDS, Layout, split_target
from skuway.formats.supplier.preset_values import OPTION
from skuway.formats.supplier.presets import PRESETS
from skuway.formats.table import Table, column_name
from skuway.product.message import Message
from skuway.product.problem import Problem, Unreadable
from skuway.product.structure import Structure
from skuway.product.values import shown

_VITAL_FIELDS = ("qty", "is_in_stock", "price")


class UsedColumns:
    def __init__(self, source: Table, layout: Layout, structure: Structure) -> None:
        self._source, self._layout = source, layout
        self._origin = source.origin_of(source.header_row)
        self.mapped: list[tuple[int, str, str]] = []
        """Each column's index, field and store view."""
        self.indexes: dict[str, int] = {}
        """By their headers as formulas write them."""
        self.missing: set[str] = set()
        self.fields_by_header = {
            column_name(one.header): one.field for one in layout.columns if one.field
        }
        self._known: set[int] = set()

        self._find_mapped()
        self._find_in_formulas(structure)
        numeric = [
            index
            for index, field, _ in self.mapped
            if field == "qty" or getattr(attribute_of(field, structure), "backend", "") == "decimal"
        ]
        self.with_numbers = [source.columns[at] for at in (*numeric, *self.indexes.values())]
        """The columns that show how the file spells its numbers."""

    def warnings(self) -> Iterator[Problem]:
        """A missing column is an error if stock or prices would go stale, or it looks renamed."""
        source, layout = self._source, self._layout
        unmapped = [
            title
            for index, (title, column) in enumerate(zip(source.titles, source.columns, strict=True))
            if column and not (layout.preset or index in self._known or source.is_optional(column))
        ]
        for header in unmapped:
            cause = Message("Not imported: the supplier's mapping does not know this column.")
            remedy = Message("Map it, or mark it as left out.")
            yield Problem("unmapped_column", cause, remedy, header, None, self._origin, True)

        vital = {header for field in _VITAL_FIELDS for header in layout.headers_for(field)}
        missing = {header: bool(unmapped) or header in vital for header in sorted(self.missing)}
        if layout.preset and not any(map(layout.gives, _VITAL_FIELDS)):
            for names in PRESETS[layout.preset].vital_columns:
                if all(source.find(name) is None for name in names):
                    missing[names[0]] = True

        for header, is_error in missing.items():
            cause = Message("The supplier's mapping has this column, and the file does not.")
            remedy = Message(
                "The other columns were taken in. Correct the mapping or the file, then retry."
            )
            yield Problem(
                "missing_column",
                cause,
                remedy if is_error else "",
                header,
                origin=self._origin,
                warning=not is_error,
            )

    def _find_mapped(self) -> None:
        """A repeated header adds to a list. Otherwise the mapping must say which is meant."""
        source = self._source
        found = [(column, source.find(column.header)) for column in self._layout.columns]
        self._known.update(index for _, index in found if index is not None)
        named = self._known.copy()

        for column, index in found:
            if index is None:
                is_option = self._layout.preset and column.header.title().startswith(OPTION)
                self.missing.update([column.header] if column.field and not is_option else [])
                continue
            first = source.columns[index]
            repeats = [
                source.columns.index(one) for one, to in source.repeated.items() if to == first
            ]
            repeats = [other for other in repeats if other not in named]
            self._known.update(repeats)
            if column.field and repeats and column.field not in LISTS:
                source.refuse_repeated([first])
            if column.field:
                self.mapped += [(at, column.field, column.store or "") for at in (index, *repeats)]

    def _find_in_formulas(self, structure: Structure) -> None:
        """A name in brackets is a column, or else a field that has been given by then."""
        layout = self._layout
        fields = {*layout.fixed, *(column.field for column in layout.columns)}
        fields.update((*OWN_FIELDS, *structure.attributes) if layout.preset else ())
        headers = {column_name(column.header) for column in layout.columns}

        for target, text in (("", layout.filter), *layout.formulas.items()):
            for header in parse(text).columns.values() if text else ():
                if (index := self._source.find(header)) is not None:
                    self._take(header, index)
                elif header.lower() not in fields or column_name(header) in headers:
                    if not target:
                        raise self._no_filter(header)
                    self.missing.add(header)
            fields.add(split_target(target)[0])

    def _take(self, header: str, index: int) -> None:
        source = self._source
        repeats = [one for one, to in source.repeated.items() if to == source.columns[index]]
        named = {column_name(column.header) for column in self._layout.columns}
        if not named.issuperset(repeats):
            source.refuse_repeated([source.columns[index]])
        self.indexes[header] = index
        self._known.add(index)

    def _no_filter(self, header: str) -> Unreadable:
        cause = Message(
            "The filter reads the column %(name)s, which the file lacks.", name=shown(header)
        )
        return Unreadable(Problem("missing_column", cause, field=header, origin=self._origin))
