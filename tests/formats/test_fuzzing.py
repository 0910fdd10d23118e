"""Whatever a file holds, a reader gives changes or raises Unreadable, and nothing else."""

import csv
from contextlib import suppress
from io import StringIO

from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import inspect

from skuway.formats.magento_csv.columns import NOT_ATTRIBUTES
from skuway.formats.rest import RestItem
from skuway.product.problem import Unreadable

PIECES = [
    *",|=;/\\\"' \n\r\0-.:%²٣é",
    *("1", "0", "1.234", "1e99", "9" * 30, "__EMPTY__VALUE__", "Default Category", "a.jpg"),
    *("sku=", "name=", "type=", "price=", "qty=", "title=", "source_code=", "color=", "display="),
    *("2026-03-15", "9999-12-31T23:59-12:00", "01/02/26", " 25:61", "mars", "https://"),
    *('{"change":{"sku":""},"checksums":{"', '":0}}'),
]
ATTRIBUTES = ["price", "material", "color", "visibility", "available_at", "old_id", "source_code"]

cells = st.lists(st.sampled_from(PIECES), max_size=6).map("".join)
scalars = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | cells
anything = scalars | st.lists(scalars, max_size=2) | st.dictionaries(cells, scalars, max_size=1)


def shaped(kind):
    """JSON that has a REST item's shape, with anything for its values."""
    match kind:
        case inspect.StructType():
            fields = {field.name: shaped(field.type) for field in kind.fields}
            needed = {field.name: fields.pop(field.name) for field in kind.fields if field.required}
            return st.fixed_dictionaries(needed, optional=fields)
        case inspect.UnionType():
            return st.one_of([shaped(one) for one in kind.types if one != inspect.NoneType()])
        case inspect.ListType():
            return st.lists(shaped(kind.item_type), max_size=2)
        case inspect.DictType():
            return st.dictionaries(st.sampled_from([*ATTRIBUTES, "category_ids"]), anything)
    return anything


@settings(max_examples=100)
@given(st.lists(cells, min_size=2, max_size=2))
def test_any_text_in_any_column_gives_a_change(read_changes, texts):
    header = sorted({*NOT_ATTRIBUTES, *ATTRIBUTES} - {"sku", "skuway_item"})
    rows = [["sku", *header], *([f"P{n}", *[one] * len(header)] for n, one in enumerate(texts))]
    text = StringIO()
    csv.writer(text).writerows(rows)
    assert len(read_changes(text.getvalue())) == len(texts)


@settings(max_examples=60)
@given(shaped(inspect.type_info(RestItem)) | anything)
def test_any_value_in_any_field_of_an_item_gives_a_change(read_changes, item):
    with suppress(Unreadable):
        assert len(read_changes([item])) == 1


@settings(max_examples=100)
@given(
    st.sampled_from([b"", b"sku,name\n", b"sku;a\n", b'[{"product":', b"\xff\xfe", b"PK\x03\x04"]),
    st.binary(max_size=20) | cells.map(str.encode),
    st.sampled_from(["input.csv", "input.json", "input.jsonl"]),
    st.sampled_from(["utf-8", "utf-16", "cp1252"]),
)
def test_any_bytes_are_read_or_unreadable(write_file, read_changes, start, rest, name, encoding):
    with suppress(Unreadable):
        changes = read_changes(write_file(start + rest, name), encoding=encoding)
        assert all(change.origin.file == name for change in changes)


@given(st.integers(0, 4000), st.binary(min_size=1, max_size=4))
def test_a_damaged_workbook_is_read_whole_or_not_at_all(write_workbook, read_changes, at, damage):
    path = write_workbook([["sku", "price"], ["A", 1], ["B", 2]])
    content = path.read_bytes()
    path.write_bytes(content[:at] + damage + content[at + len(damage) :])
    with suppress(Unreadable):
        assert [change.sku for change in read_changes(path)] == ["A", "B"]
