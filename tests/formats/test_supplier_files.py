import pytest

from skuway.formats.supplier.guessing import guess_columns
from skuway.formats.supplier.layout import Column, Layout
from skuway.formats.supplier.reading import SupplierFile
from skuway.product.problem import Unreadable
from tests.support.loading import codes


@pytest.fixture
def guess(write_file, sandbox_structure):
    def guess(content):
        columns = guess_columns(write_file(content), "a.csv", "utf-8", sandbox_structure)
        return {column.header: column.field for column in columns}

    return guess


@pytest.fixture
def read(write_file, sandbox_structure):
    def read(content, **fields):
        layout = Layout([Column(header, field) for header, field in fields.items()])
        return list(SupplierFile(write_file(content), "a.csv", layout).changes(sandbox_structure))

    return read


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
