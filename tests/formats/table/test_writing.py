import csv

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from openpyxl import load_workbook

from skuway.formats.numbers import plain
from skuway.formats.table import open_table
from skuway.formats.table.writing import XLSX_CELL_CHARACTERS, write_csv_table, write_xlsx_table

FORMULAS = ["=1+1", "+SUM(A1)", "-2+3", "@x", "\t=1", " =1", "\r=1"]
TRICKY = [*FORMULAS, "'=1", "''", "#N/A", "00123", "1E5", "_x000D_", "a\r\nb", "\x01", " a ", '"']


@pytest.mark.parametrize("write", [write_csv_table, write_xlsx_table])
@given(
    st.lists(st.text(st.characters(codec="utf-8") | st.sampled_from("'=\" \r\n_x0")), max_size=5)
)
@example(TRICKY)
@example(["é\r" * XLSX_CELL_CHARACTERS, "after"])
def test_any_text_comes_back_unchanged(tmp_path, write, texts):
    header = ["sku", *(f"column_{number}" for number in range(len(texts)))]
    write(tmp_path / "table", header, [["A", *texts]])
    assert [row.cells for row in open_table(tmp_path / "table").rows()] == [["A", *texts]]


def test_no_cell_of_a_csv_file_is_a_formula(tmp_path):
    write_csv_table(tmp_path / "table.csv", ["=header"], [FORMULAS, ["-12.5"]])
    with (tmp_path / "table.csv").open(newline="") as file:
        header, formulas, numbers = csv.reader(file)
    assert {cell[0] for cell in header + formulas} == {"'"}
    assert numbers == ["-12.5"]


def test_a_workbook_holds_text_as_text_and_numbers_as_numbers(tmp_path):
    write_xlsx_table(tmp_path / "table.xlsx", "abcd", [["=1+1", "00123", "12", plain(12)]])
    row = load_workbook(tmp_path / "table.xlsx").active[2]
    assert [(cell.value, cell.data_type) for cell in row] == [
        ("=1+1", "s"),
        ("00123", "s"),
        ("12", "s"),
        (12, "n"),
    ]
