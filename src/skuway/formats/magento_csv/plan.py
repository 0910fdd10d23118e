"""Turns rows into changes. What each column means is worked out once for a header."""

from collections.abc import Callable, Sequence
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from skuway.formats.cells import CLEAR, cannot_be_cleared, split_pairs
from skuway.formats.magento_csv import (
    attributes,
    base,
    bundle,
    categories,
    configurable,
    custom_options,
    downloadable,
    fixed_taxes,
    grouped,
    links,
    media,
    one_member_a_row,
    sources,
    stock,
    tier_prices,
    websites,
)
from skuway.formats.magento_csv.columns import (
    ADDITIONAL,
    DETAILS,
    EXPORT,
    ITEM,
    NOT_ATTRIBUTES,
    SKU,
    STORE,
)
from skuway.formats.magento_csv.context import Aspect, RowReading, Spelling
from skuway.formats.numbers import NumberCell
from skuway.formats.table.rows import PROBLEM, DateCell
from skuway.product.change import ADMIN, Value
from skuway.product.message import Message
from skuway.product.problem import Refused
from skuway.product.spreadsheet_damage import damage, may_hold_damage, sku_as_date
from skuway.product.values import shown


class Plan(Struct):
    values: list[tuple[int, str, str, Callable[[str], Value]]] = []
    """For each attribute's column: its index and name, the attribute's code, and its parser."""
    aspects: list[tuple[Aspect, list[tuple[int, str]]]] = []
    additional: int | None = None
    unknown: list[str] = []
    known: list[tuple[int, str]] = []
    """The columns that are read, apart from those that Skuway writes."""
    sku: int | None = None
    has_synonyms: bool = False


class RowReader:
    def __init__(self, spelling: Spelling, only: Aspect | None = None) -> None:
        """With `only`, the file is about that aspect, and no other column is read."""
        self.plan = lru_cache(maxsize=512)(self._plan)
        self._spelling = spelling
        self._reads_values = only is None
        self._aspects = [only] if only else _product_aspects(spelling)

    def read(self, plan: Plan, cells: Sequence[str], row: RowReading) -> None:
        self._spelling.numbers.currency = self._spelling.currencies.get(row.store)
        if may_hold_damage("".join(cells)):
            cells = _without_damage(plan, cells, row)
        if plan.sku is not None and type(sku := cells[plan.sku]) is DateCell:
            _refuse(row, SKU, Refused(sku_as_date(sku)))

        if plan.values:
            _read_values(plan, cells, row)
        if plan.additional is not None and cells[plan.additional]:
            self._read_additional(cells[plan.additional], row)

        for aspect, columns in plan.aspects:
            filled = {
                column: cell if isinstance(cell, NumberCell) else text
                for index, column in columns
                if (text := (cell := cells[index]).strip())
            }
            if filled and aspect.is_global and row.store != ADMIN:
                filled = _without_clears(filled, row)
            if filled:
                try:
                    aspect.read(filled, row)
                except Refused as refused:
                    _refuse(row, _field_of(refused, filled), refused)

    def _read_additional(self, cell: str, row: RowReading) -> None:
        try:
            if cell.strip() == CLEAR:
                raise cannot_be_cleared()
            pairs = split_pairs(cell, self._spelling.separator)
        except Refused as refused:
            _refuse(row, ADDITIONAL, refused)
        else:
            plan = self.plan(tuple(pairs), in_additional=True)
            self.read(plan, list(pairs.values()), row)
            for code in plan.unknown:
                if pairs[code] and code not in attributes.KEPT_BY_THE_SHOP:
                    cause = Message("The attribute is not imported. The shop has no such one.")
                    row.warn("unknown_attribute", code, cause)

    def _plan(self, columns: tuple[str, ...], in_additional: bool = False) -> Plan:
        plan = Plan()
        others = {}
        for index, column in enumerate(columns):
            attribute = attributes.attribute_of(column, self._spelling.structure)
            is_value = (
                self._reads_values
                and attribute is not None
                and attribute.input != "media_image"
                and (in_additional or attribute.code not in NOT_ATTRIBUTES)
            )
            if attribute and is_value:
                parse = attributes.parser(attribute, self._spelling)
                plan.values.append((index, column, attribute.code, parse))
            # The label of an image role is a value, and the gallery's label too.
            if not is_value or column.endswith("_label"):
                others[column] = index
        plan.has_synonyms = len({code for _, _, code, _ in plan.values}) < len(plan.values)

        known = {column for _, column, _, _ in plan.values}
        for aspect in self._aspects:
            if present := [(others[one], one) for one in aspect.columns if one in others]:
                plan.aspects.append((aspect, present))
                known.update(aspect.columns)
        if not in_additional:
            known.update((SKU, STORE, ITEM, DETAILS, EXPORT, PROBLEM, ""))
            if self._reads_values:
                plan.additional = others.pop(ADDITIONAL, None)
        plan.unknown = [column for column in others if column not in known]
        unread = {*plan.unknown, ITEM, DETAILS, EXPORT, PROBLEM}
        plan.known = [(index, one) for index, one in enumerate(columns) if one not in unread]
        plan.sku = None if in_additional else others.get(SKU)
        return plan


def _product_aspects(spelling: Spelling) -> list[Aspect]:
    return [
        base.ASPECT,
        base.CURRENCY_ASPECT,
        *stock.aspects(spelling),
        sources.ASPECT,
        categories.ASPECT,
        websites.ASPECT,
        *links.ASPECTS,
        grouped.ASPECT,
        tier_prices.ASPECT,
        tier_prices.ONE_A_ROW,
        *fixed_taxes.aspects(spelling.structure),
        media.aspect(spelling.structure),
        configurable.ASPECT,
        bundle.ASPECT,
        custom_options.ASPECT,
        downloadable.ASPECT,
        *one_member_a_row.ASPECTS,
    ]


def _read_values(plan: Plan, cells: Sequence[str], row: RowReading) -> None:
    values = row.change.values.get(row.store, {})
    may_repeat = plan.has_synonyms or bool(values)
    for index, column, code, parse in plan.values:
        cell = cells[index]
        if not cell or cell.isspace():
            continue
        try:
            value = None if CLEAR in cell and cell.strip() == CLEAR else parse(cell)
        except Refused as refused:
            _refuse(row, column, refused)
            continue
        if may_repeat and values.get(code, value) != value:
            row.warn_of_two_values(column)
        values[code] = value
    if values:
        row.change.values[row.store] = values


def _without_damage(plan: Plan, cells: Sequence[str], row: RowReading) -> list[str]:
    """Refuse the cells that a spreadsheet has damaged, and return the row without them."""
    rest = list(cells)
    for index, column in plan.known:
        if problem := damage(cells[index], is_sku=column == SKU):
            _refuse(row, column, Refused(problem))
            rest[index] = ""
    return rest


def _without_clears(cells: dict[str, str], row: RowReading) -> dict[str, str]:
    """On a store view's row, to clear means to use the default, never to empty it for all."""
    if cleared := [column for column, cell in cells.items() if cell == CLEAR]:
        row.warn_of_global_clear(cleared[0])
    return {column: cell for column, cell in cells.items() if cell != CLEAR}


def _field_of(refused: Refused, cells: dict[str, str]) -> str:
    """Of the columns that are read together, name the one at fault where that can be told."""
    problem = refused.problem
    quoted = [column for column, cell in cells.items() if shown(cell) in problem.cause]
    return problem.field if problem.field in cells else ", ".join(quoted or cells)


def _refuse(row: RowReading, field: str, refused: Refused) -> None:
    problem = replace(refused.problem, field=field, sku=row.change.sku, origin=row.origin)
    row.change.problems.append(problem)
