"""Refusing a supplier's mapping that could not be followed."""

from collections import Counter
from difflib import get_close_matches

from msgspec.structs import replace

from skuway.formats.documents.flattening import loose_name
from skuway.formats.files import codec
from skuway.formats.formulas import check_formula, parse
from skuway.formats.magento_csv import columns
from skuway.formats.magento_csv.attributes import attribute_of
from skuway.formats.supplier.layout import (
    LISTS,
    OWN_FIELDS,
    PARENT_SKU,
    Column,
    Layout,
    identifying_attributes,
    is_attribute,
    offered_fields,
    split_target,
)
from skuway.formats.table import column_name
from skuway.product import limits
from skuway.product.message import Message
from skuway.product.problem import Refused
from skuway.product.structure import Structure
from skuway.product.values import choices, refusal, shown

_LONGEST_PREFIX = 20


def check_layout(layout: Layout, structure: Structure) -> None:
    """Raise Refused for a mapping that could not be followed. One without a SKU may be saved."""
    codec(layout.encoding, "The mapping")
    if len(layout.list_separator) != 1 or layout.list_separator in '"/\r\n':
        cause = Message(
            "The list separator must be one character, such as a comma, a semicolon or a bar."
        )
        raise refusal("bad_separator", "list_separator", cause)

    mapped = [column for column in layout.columns if column.field]
    for field in (*(column.field for column in mapped), *layout.fixed):
        _check_field(str(field), structure)
    for column in mapped:
        _check_store(column, structure)
    _check_repeats(layout, mapped)
    _check_formulas(layout, structure)
    _check_options(layout, structure)
    _check_variation(layout, structure)
    _check_matching(layout, structure)


def _check_field(field: str, structure: Structure) -> None:
    is_column = field in columns.NOT_ATTRIBUTES and field not in (columns.ITEM, columns.DETAILS)
    if not (is_column or field in OWN_FIELDS or is_attribute(field, structure)):
        cause = Message(
            "%(field)s is neither an attribute nor a column of Magento's CSV.", field=shown(field)
        )
        raise refusal("unknown_field", None, cause, choices(list(offered_fields(structure))))


def _check_store(column: Column, structure: Structure) -> None:
    if column.store is None:
        return
    if structure.store(column.store) is None:
        cause = Message("%(store)s is not a store view.", store=shown(column.store))
        remedy = choices([store.code for store in structure.stores])
        raise refusal("unknown_store", column.header, cause, remedy)
    attribute = attribute_of(str(column.field), structure)
    if attribute is None or attribute.scope == "global":
        cause = Message("%(field)s is the same in all store views.", field=shown(column.field))
        raise refusal("not_by_store", column.header, cause, Message("Map it without a store view."))


def _check_repeats(layout: Layout, mapped: list[Column]) -> None:
    uses = Counter((column_name(one.header), one.field, one.store) for one in layout.columns)
    for (header, _, _), count in uses.items():
        if count > 1 or not header:
            cause = Message(
                "Each column needs a header of its own, and %(header)s is not one.",
                header=shown(header),
            )
            raise refusal("repeated_column", None, cause)
    for (field, _), count in Counter((one.field, one.store) for one in mapped).items():
        if count > 1 and field not in LISTS:
            cause = Message(
                "%(count)s columns are mapped to %(field)s.", count=count, field=shown(field)
            )
            raise refusal("repeated_field", None, cause, Message("Keep one."))


def _check_variation(layout: Layout, structure: Structure) -> None:
    for code in layout.vary_by:
        attribute = structure.attributes.get(code)
        if (
            attribute is None
            or attribute.input != "select"
            or not (layout.preset or layout.gives(code))
        ):
            cause = Message("Variants cannot differ by %(code)s.", code=shown(code))
            remedy = Message("Name a select attribute that a column is mapped to.")
            raise refusal("bad_axis", "vary_by", cause, remedy)
    if not layout.preset and bool(layout.vary_by) != layout.gives(PARENT_SKU):
        cause = Message(
            "Configurable products need a column for their SKU, and attributes to vary by."
        )
        raise refusal("bad_axis", "vary_by", cause, Message("Give both, or neither."))


def _check_matching(layout: Layout, structure: Structure) -> None:
    if (code := layout.match_by) is None:
        return
    if code not in (possible := identifying_attributes(structure)):
        cause = Message("Products cannot be matched by %(code)s.", code=shown(code))
        raise refusal("bad_match", "match_by", cause, choices(possible))
    is_mapped = any(one.field == code and not one.store for one in layout.columns)
    if not (layout.preset or is_mapped or code in layout.formulas):
        cause = Message("No column is mapped to %(code)s, to match by.", code=shown(code))
        raise refusal("bad_match", "match_by", cause, Message("Map one."))


def _check_formulas(layout: Layout, structure: Structure) -> None:
    if len(layout.formulas) > limits.FORMULAS:
        cause = Message("There are more than %(count)s formulas.", count=limits.FORMULAS)
        raise refusal("bad_formula", None, cause)

    # Without a sample, nothing says which columns the supplier's files have.
    has_sample = any(column.example for column in layout.columns)
    known = [column.header for column in layout.columns] if has_sample else None
    fields = {*layout.fixed, *(column.field for column in layout.columns if column.field)}
    fields.update(offered_fields(structure) if layout.preset else ())
    if layout.filter:
        _check_formula("filter", layout.filter, known, fields)
    for target, text in layout.formulas.items():
        field, store = split_target(target)
        _check_field(field, structure)
        _check_store(Column(target, field, store or None), structure)
        _check_formula(target, text, known, fields)
        fields.add(field)


def _check_formula(target: str, text: str, headers: list[str] | None, fields: set[str]) -> None:
    try:
        check_formula(formula := parse(text))
    except Refused as refused:
        raise Refused(replace(refused.problem, code="bad_formula", field=target)) from None

    known = {loose_name(column_name(name)) for name in (*(headers or ()), *fields)}
    for name in formula.columns.values() if headers else ():
        if loose_name(column_name(name)) not in known:
            close = get_close_matches(name, headers or [], n=1)
            cause = Message("The supplier's files have no column %(name)s.", name=shown(name))
            remedy = Message("Did you mean %(name)s?", name=shown(close[0])) if close else ""
            raise refusal("bad_formula", target, cause, remedy)


def _check_options(layout: Layout, structure: Structure) -> None:
    prefix = layout.sku_prefix
    if len(prefix) > _LONGEST_PREFIX or not prefix.isprintable() or set(prefix) & set(',;|="'):
        cause = Message(
            "A SKU prefix has up to %(count)s characters, and no separator or quote.",
            count=_LONGEST_PREFIX,
        )
        raise refusal("bad_prefix", "sku_prefix", cause)
    if layout.stock_source and layout.stock_source not in structure.sources:
        cause = Message("%(source)s is not an inventory source.", source=shown(layout.stock_source))
        raise refusal("unknown_source", "stock_source", cause, choices(structure.sources))
    if not 0 <= (layout.header_row or 0) <= limits.XLSX_ROWS:
        cause = Message("Give the header's row from 1, or 0 for a file without a header.")
        raise refusal("bad_header_row", "header_row", cause)
