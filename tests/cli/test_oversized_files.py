"""Files past a limit, read by a process whose memory is capped."""

import json
import resource
import subprocess
import sys
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from openpyxl import Workbook

from skuway.product import limits

SKUWAY = Path(sys.executable).with_name("skuway")
MEMORY_CAP = 700 * limits.MEGABYTE
SHEET = "xl/worksheets/sheet1.xml"


def text(start, piece, times, end=""):
    return lambda path: path.write_text(start + piece * times + end)


def workbook(part, before, piece, times):
    def write(path):
        book = Workbook()
        book.active.append(["sku", "name"])
        book.save(path)
        with ZipFile(path) as archive:
            parts = {name: archive.read(name).decode() for name in archive.namelist()}
        parts[part] = parts[part].replace(before, piece * times + before)
        with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            for name, content in parts.items():
                archive.writestr(name, content)

    return write


FILES = {
    "long row.csv": (text("sku,name\nA", ",x", 30_000_000), "row is longer"),
    "long cell.csv": (text('sku,name\nA,"', "line\n", 10_000_000), "cell is longer"),
    "wide header.csv": (text("sku", ",x", 4_000_000), "more than 5,000 columns"),
    "one product.csv": (text("sku,name\n", "A,x\n", 5_000_000), "more than 20,000 rows"),
    "two products.csv": (text("sku,name\n", "A,x\nB,x\n", 21_000), "more than 20,000 rows"),
    "deep.json": (text("", "[", 10_000_000), "nested more than"),
    "many values.json": (text('[{"a":[', "{},", 15_000_000, "0]}]"), "more than 1,000,000 values"),
    "long text.json": (text('[{"a":"', "x", 70_000_000, '"}]'), "larger than 64 MB"),
    "wide row.xlsx": (workbook(SHEET, "</row>", "<c/>", 10_000_000), "is too large"),
    "styles.xlsx": (workbook("xl/styles.xml", "</cellXfs>", "<xf/>", 5_000_000), "is too large"),
    "far row.xlsx": (workbook(SHEET, "</sheetData>", '<row r="999999999"/>', 1), "there are more"),
}


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces this memory cap")
@pytest.mark.parametrize("name", FILES)
def test_a_file_past_a_limit_is_refused_within_the_cap(tmp_path, name):
    write, cause = FILES[name]
    write(tmp_path / name)

    run = subprocess.run(
        [SKUWAY, "import", name, "--shop", "sqlite:///shop.db", "--json"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        check=False,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP)),
    )
    (tmp_path / name).unlink()

    assert run.returncode == 2, run.stderr
    assert cause in str(json.loads(run.stdout))
