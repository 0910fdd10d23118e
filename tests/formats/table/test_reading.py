from datetime import date, datetime

import pytest

from skuway.formats.table import grouping, open_table
from skuway.product import limits
from skuway.product.problem import Unreadable

CLEAN = [{"sku": "A", "special_price": "1"}, {"sku": "B", "special_price": "2"}]


def records(path, **options):
    table = open_table(path, **options)
    return [row.fault.code if row.fault else table.record(row) for row in table.rows()]


def fault(path, **options):
    """What is raised before the first row comes."""
    with pytest.raises(Unreadable) as error:
        open_table(path, **options).rows()
    return error.value.problem


@pytest.mark.parametrize(
    "content",
    [
        "sku;special_price\r\nA;1\r\nB;2",
        "sku\tspecial_price\rA\t1\rB\t2\r",
        "sku|special_price\nA|1\nB|2\n",
        '\ufeff"SKU", Special Price \n"A", 1\nB, "2"\n',
        "\nsku,special_price\n\nA,1\n,\n \nB,2\n\n",
        'Prices, "spring" 2026\n\nsep=;\nsku;special_price\nA;1\nB;2\n',
        "sku,special_price\nA,1\nsku,special_price\nB,2,,\n",
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(write_file, content):
    assert records(write_file(content)) == CLEAN


def test_rows_are_numbered_as_a_spreadsheet_shows_them(write_file):
    table = open_table(write_file('Title\nsku,text\nA,"two\nlines"\n\nB,x\n'))
    assert [row.number for row in table.rows()] == [3, 5]


def test_a_row_that_does_not_fit_the_header_is_faulty_alone(write_file):
    found = records(write_file("sku,price,\nA,12,50\nB\nC,1,,2\nD,4\n"))
    assert found[:3] == ["unnamed_column", "wrong_cell_count", "wrong_cell_count"]
    assert found[3]["price"] == "4"


@pytest.mark.parametrize(
    ("content", "code"),
    [
        ('sku,text\nA,x\nB,"Solid oa', "cut_short"),
        ("sku,name,price\nA,x,1\nB,y", "cut_short"),
        ("sku,name\nA,é".encode()[:-1], "cut_short"),
        ('sku,text\nA,"30" wide"\n', "bad_quotes"),
        ("name,price\nChair,1\n", "no_header"),
        (" \n", "empty_file"),
        ("sku,name\nA,Été\n".encode("cp1252"), "wrong_encoding"),
        ("sku,name\n".encode("utf-16-le"), "wrong_encoding"),
        (b"\xd0\xcf\x11\xe0", "bad_workbook"),
        (b"PK\x03\x04 and no more", "bad_workbook"),
        ("sku" + ",x" * limits.COLUMNS, "too_many_columns"),
        pytest.param("sku\n" + "x" * (limits.CELL_CHARACTERS + 1), "cell_too_long", id="long"),
    ],
    ids=lambda value: value if isinstance(value, str) and "_" in value else "",
)
def test_a_file_that_cannot_be_taken_says_why_before_its_first_row(write_file, content, code):
    assert fault(write_file(content)).code == code


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_a_named_encoding_is_read(write_file, encoding):
    path = write_file("sku\nÉté\n".encode(encoding))
    assert records(path, encoding=encoding) == [{"sku": "Été"}]


def test_a_missing_file_and_an_unknown_encoding_are_named(write_file, tmp_path):
    assert "nowhere.csv: The file cannot be opened" in str(fault(tmp_path / "nowhere.csv"))
    assert '"zip" is not a known' in str(fault(write_file("sku\n"), encoding="zip"))


def test_a_workbooks_cells_become_the_text_that_it_shows(write_workbook):
    cells = [123, 0.1 + 0.2, 3.0, True, date(2026, 3, 15), datetime(2026, 3, 15, 9, 30), 0.2]
    path = write_workbook(
        [["Prices"], [], ["SKU", *"bcdefg"], cells], formats={"A4": "00000", "G4": "0%"}
    )
    assert [list(record.values()) for record in records(path)] == [
        ["00123", "0.3", "3", "1", "2026-03-15", "2026-03-15 09:30:00", "20%"]
    ]


def test_an_uncomputed_formula_makes_its_row_faulty(write_workbook):
    path = write_workbook([["sku", "name"], ["C", "=A1"], ["B"]])
    assert records(path) == ["cell_error", {"sku": "B", "name": ""}]


def test_the_sheet_with_the_header_is_read_and_the_others_are_named(write_workbook):
    table = open_table(write_workbook([["Read me"]], Products=[["sku"], ["A"]], Empty=[]))
    assert [row.cells for row in table.rows()] == [["A"]]
    assert [one.cause for one in table.warnings] == [
        'Only the sheet "Products" was read, not "Sheet".'
    ]


def test_a_workbook_that_unpacks_past_the_limit_is_refused(write_workbook, monkeypatch):
    monkeypatch.setattr(limits, "XLSX_EXPANDED_BYTES", 1000)
    assert fault(write_workbook([["sku"]])).code == "file_too_large"


@pytest.mark.parametrize("order", ["AAAAAB", "AAAABA", "AAABAA", "ABAABAA"])
def test_the_limit_on_a_products_rows_holds_wherever_they_stand(write_file, monkeypatch, order):
    table = open_table(write_file("\n".join(("sku", *order))))

    monkeypatch.setattr(limits, "PRODUCT_ROWS", 5)
    assert len(next(iter(grouping.Groups(table, lambda row: row.cells[0])))) == 5

    monkeypatch.setattr(limits, "PRODUCT_ROWS", 4)
    with pytest.raises(Unreadable, match="more than 4 rows"):
        grouping.Groups(table, lambda row: row.cells[0])


@pytest.mark.parametrize("slots", [8, grouping.HASH_SLOTS])
def test_scattered_rows_come_together_also_where_keys_share_a_hash(write_file, monkeypatch, slots):
    monkeypatch.setattr(grouping, "HASH_SLOTS", slots)
    keys = [f"P{number % 20}" for number in range(50)]
    table = open_table(write_file("\n".join(("sku", *keys))))
    groups = grouping.Groups(table, lambda row: row.cells[0])

    expected = [list(range(first, 52, 20)) for first in range(2, 22)]
    for _ in range(2):
        assert [[row.number for row in rows] for rows in groups] == expected
