import gzip
from datetime import date
from decimal import Decimal

import pytest
import xlwt

from skuway.formats.supplier.layout import Column, Layout
from skuway.formats.supplier.reading import SupplierFile
from skuway.product import limits
from skuway.product.change import SourceItem
from skuway.product.problem import Unreadable
from tests.support.loading import codes
from tests.support.supplier_files import values_of, zipped

COLUMNS = {"Ref": "sku", "Price": "price"}
TABLE = b"Ref;Price\nA;12,50\n"
READ = {"A": (Decimal("12.5"),)}


@pytest.fixture
def guess(guess_layout_of):
    return lambda content: {one.header: one.field for one in guess_layout_of(content).columns}


@pytest.fixture
def read(read_supplier_file):
    return lambda content, **fields: read_supplier_file(content, fields)


@pytest.mark.parametrize(
    "title", ["Prices;valid from May;\n", "Ref;list 12\n\n", "Acme;Main Street 4;Lyon\nTel;0123\n"]
)
def test_the_header_is_found_under_a_title_of_several_cells(guess, title):
    columns = guess(f"{title}Supplier ref;Product name;Net\nA-1;Red, big, soft, cheap sofa;9,50\n")

    assert columns == {"Supplier ref": "sku", "Product name": "name", "Net": None}


def test_a_header_of_unknown_words_is_told_from_title_and_data(guess):
    assert list(guess("Lista,2027\nKod,Nazwa,Cena\nAB,Lampa,10\n")) == ["Kod", "Nazwa", "Cena"]


def test_repeated_headers_can_be_mapped_each_by_itself(guess):
    columns = guess("Ref,Price,Price,Photo,Photo\nA,1,2,a.jpg,b.jpg\n")

    assert list(columns.items())[1:] == [
        ("Price", "price"),
        ("Price (2)", None),
        ("Photo", "additional_images"),
        ("Photo (2)", "additional_images"),
    ]


def test_a_repeated_header_fails_the_file_only_where_it_is_ambiguous(read):
    content = "Ref,Note,Note,Photo,Photo\nA,x,#REF!,a.jpg,b.jpg\n"

    (change,) = read(content, Ref="sku", Photo="additional_images")
    assert (codes(change), [one.source for one in change.images.put]) == ([], ["a.jpg", "b.jpg"])
    with pytest.raises(Unreadable, match='"note" 2 times'):
        read(content, Ref="sku", Note="name")


def test_the_marker_and_errors_never_become_categories(read):
    cleared, damaged = read(
        "Ref,Group\nA,__EMPTY__VALUE__\nB,#N/A\n", Ref="sku", Group="categories"
    )

    assert (cleared.categories.put, cleared.categories.exact) == ([], True)
    assert [(one.code, one.field) for one in damaged.problems] == [("cell_error", "Group")]


def ods(rows, sheet="Prices"):
    spaces = " ".join(f'xmlns:{one}="urn:{one}"' for one in ("office", "table", "text"))
    content = (
        f'<office:document-content {spaces}><office:body><table:table table:name="{sheet}">{rows}'
        "</table:table></office:body></office:document-content>"
    )
    return zipped(
        {"mimetype": "application/vnd.oasis.opendocument.spreadsheet", "content.xml": content}
    )


def ods_row(*cells, repeated=1):
    written = (
        f"<table:table-cell {more}><text:p>{text}</text:p></table:table-cell>"
        for text, more in (cell if isinstance(cell, tuple) else (cell, "") for cell in cells)
    )
    padding = '<table:table-cell table:number-columns-repeated="16000"/>'
    start = f'<table:table-row table:number-rows-repeated="{repeated}">'
    return f"{start}{''.join(written)}{padding}</table:table-row>"


def test_an_ods_sheet_keeps_its_zeros_currencies_and_errors(read_supplier_file):
    rows = [
        ods_row("Ref", "Price"),
        ods_row(repeated=3),
        ods_row(
            ("007", 'office:value="7"'), ("1,30 €", 'office:value="1.299" office:currency="EUR"')
        ),
        ods_row("B", ("£2", 'office:value="2" office:currency="GBP"')),
        ods_row('C<text:s text:c="2"/>D', ("#DIV/0!", 'office:value="0"')),
        ods_row(repeated=1_000_000),
    ]
    changes = read_supplier_file(ods("".join(rows)), COLUMNS, name="a.ods")

    assert values_of(changes, "price") == {
        "007": (Decimal("1.299"),),
        "B": ["wrong_currency"],
        "C  D": ["cell_error"],
    }
    assert changes[0].origin.row == 5


def test_an_xls_sheet_is_read_by_name(read_supplier_file, tmp_path):
    workbook = xlwt.Workbook()
    workbook.add_sheet("Old").write(0, 0, "Ref")
    sheet = workbook.add_sheet("New")
    for number, row in enumerate([("Ref", "Price", "From"), (4006381333931, 1.299)], 2):
        for index, cell in enumerate(row, 1):
            sheet.write(number, index, cell)
    sheet.write(3, 3, date(2026, 3, 1), xlwt.easyxf(num_format_str="DD/MM/YYYY"))
    workbook.save(path := tmp_path / "a.xls")

    changes = read_supplier_file(path, COLUMNS | {"From": "news_from_date"}, sheets=["new"])

    assert values_of(changes, "price", "news_from_date") == {
        "4006381333931": (Decimal("1.299"), "2026-03-01")
    }
    assert changes[0].origin.row == 4
    with pytest.raises(Unreadable, match="not a whole XLS"):
        read_supplier_file(path.read_bytes()[:900], COLUMNS)


def test_several_sheets_are_one_file_whose_rows_name_their_sheet(
    read_supplier_file, write_workbook
):
    path = write_workbook(
        [["Terms apply"]], Sofas=[["Ref", "Price"], ["A", 1]], Beds=[["Price", "Ref"], ["x", "B"]]
    )

    sofa, bed = read_supplier_file(path, COLUMNS, sheets=["*"])

    assert values_of([sofa, bed], "price") == {"A": (1,), "B": ["not_a_number"]}
    assert str(bed.problems[0].origin) == "feed (Beds), row 2"
    with pytest.raises(Unreadable, match=r'no sheet "Rugs"\. It has "Sheet", "Sofas", "Beds"'):
        read_supplier_file(path, COLUMNS, sheets=["Rugs"])


def test_the_header_row_can_be_far_down_or_absent(read_supplier_file):
    low = read_supplier_file(b"Ref;old list\n" * 40 + TABLE, COLUMNS, header_row=41)
    absent = read_supplier_file(b"A;12,50\n", {"A": "sku", "B": "price"}, header_row=0)

    assert values_of(low, "price") == values_of(absent, "price") == READ
    with pytest.raises(Unreadable, match="Row 2 must name"):
        read_supplier_file(TABLE, COLUMNS, header_row=2)


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(TABLE),
        zipped({"export/prices.csv": TABLE, "readme.txt": "Hello", "__MACOSX/._prices.csv": "x"}),
        zipped({"prices.csv": TABLE, "brands.csv": "Brand;Land\nAcme;FR\n"}),
    ],
    ids=["gzip", "zip", "two tables"],
)
def test_a_packed_file_reads_as_a_plain_one(read_supplier_file, content):
    assert values_of(read_supplier_file(content, COLUMNS), "price") == READ


def test_one_of_an_archives_tables_can_be_named(read_supplier_file):
    content = zipped({"a.csv": TABLE, "b.csv": b"Ref;Price\nB;1\n"})

    assert values_of(read_supplier_file(content, COLUMNS, sheets=["a.csv"]), "price") == READ
    with pytest.raises(Unreadable, match="several tables"):
        read_supplier_file(content, COLUMNS)


def test_images_come_from_the_archive(read_supplier_file):
    table = "Ref;Photos\nA;img\\Front.JPG,back.jpg\nB;back.jpg,lost.jpg\n"
    content = zipped({"x/a.csv": table, "x/img/front.jpg": b"1", "x/more/back.jpg": b"2"})

    whole, holed = read_supplier_file(content, {"Ref": "sku", "Photos": "additional_images"})

    assert ([one.content for one in whole.images.put], whole.images.exact) == ([b"1", b"2"], True)
    assert (len(holed.images.put), holed.images.exact, codes(holed)) == (
        1,
        False,
        ["image_missing"],
    )


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"%PDF-1.7\n", "a PDF document"),
        (b"<!DOCTYPE html>\n<html><body>Sign in", "an HTML page"),
        (b"Rar!\x1a\x07", "a RAR archive"),
        (zipped({"word/document.xml": "<a/>"}), "a Word document"),
        (gzip.compress(bytes(257) + b"ustar"), "a tar archive"),
        (gzip.compress(gzip.compress(TABLE)), "a gzip archive"),
        (gzip.compress(TABLE * 50)[:-9], "cut short"),
        (gzip.compress(b"0" * 2_000_001), "unpacks to more than"),
        (zipped({"a.csv": "0" * 2_000_001}), "unpacks to more than"),
        (zipped({"a.csv": TABLE, "../a.jpg": "x"}), "leads out of the archive"),
        (zipped({"a.jpg": "x"}), "holds no table"),
        (ods(ods_row("Ref", "Price", repeated=1_000_000)), "more cells than"),
        (zipped({"mimetype": "", "content.xml": b"\xe9\x01"}), "damaged or locked"),
        (b"Ref;Price\n", "holds no products"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_taken_says_why(read_supplier_file, monkeypatch, content, said):
    monkeypatch.setattr(limits, "ARCHIVE_BYTES", 2_000_000)

    with pytest.raises(Unreadable, match=said):
        read_supplier_file(
            content, COLUMNS, name="a.ods" if said.endswith(("than", "locked")) else "a"
        )


def test_a_prefix_reaches_every_sku_but_hides_no_damage(read_supplier_file):
    content = "Ref;Model;Colour;See\nA;M;Red;B, C\n#REF!;;;\nTotal;;;\n"
    columns = {"Ref": "sku", "Model": "parent_sku", "Colour": "color", "See": "related_skus"}

    variant, damaged, total, parent = read_supplier_file(
        content, columns, vary_by=["color"], sku_prefix="AC-"
    )

    assert (parent.sku, parent.variants.put[0].product) == ("AC-M", variant.sku)
    assert [one.sku for one in variant.links["related"].put] == ["AC-B", "AC-C"]
    assert (codes(damaged), codes(total)) == (["cell_error"], ["total_row"])


def test_stock_goes_to_the_suppliers_source(read_supplier_file, sandbox_structure):
    source = sandbox_structure.sources[-1]
    columns = {"Ref": "sku", "Stock": "qty", "State": "is_in_stock"}

    (change,) = read_supplier_file("Ref;Stock;State\nA;3;En stock\n", columns, stock_source=source)

    assert (change.stock, change.sources.put) == ({}, [SourceItem(source, 3, True)])


def test_one_column_feeds_several_fields(write_file, sandbox_structure):
    layout = Layout([Column("Ref", "sku"), Column("Ref", "name"), Column("Ref", "name", "fr")])

    (change,) = SupplierFile(write_file("Ref\nA\n"), "a", layout, sandbox_structure).changes()

    assert (change.sku, change.values) == ("A", {"admin": {"name": "A"}, "fr": {"name": "A"}})


def test_refused_rows_come_back_with_their_parents_other_rows(open_supplier_file, tmp_path):
    columns = {"Ref": "sku", "Model": "parent_sku", "Colour": "color"}
    content = "Ref;Model;Colour\nA;M;Red\nB;;\nC;M;Blue\n"

    open_supplier_file(content, columns, vary_by=["color"]).write_refused({2: "No"}, tmp_path / "r")

    again = open_supplier_file(tmp_path / "r", columns, vary_by=["color"])
    assert ([one.sku for one in again.changes()], again.warnings()) == (["A", "C", "M"], [])
