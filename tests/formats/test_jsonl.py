from datetime import UTC, datetime
from io import BytesIO

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from skuway.formats.jsonl import Publication, check_lines, read_lines, write_line
from skuway.magento.reader import read_products
from skuway.magento.structure.reading import read_structure
from skuway.product import limits
from skuway.product.change import Action, Category, Members, ProductChange
from skuway.product.pending import PendingChange
from skuway.product.problem import Unreadable
from tests.support.loading import create, one_of_each_type

MOMENT = datetime(2026, 3, 1, tzinfo=UTC)
LINE = write_line(
    Publication(ProductChange("é", values={"admin": {"name": "a\nb"}}, stock={"qty": 1}), 3)
)


def round_trip(publication):
    (read,) = read_lines(BytesIO(write_line(publication)), "a.jsonl")
    return replace(read, change=replace(read.change, origin=None))


def test_a_product_of_each_type_comes_back_as_it_was_written(sandbox, tmp_path):
    create(sandbox, *one_of_each_type(), media=str(tmp_path))
    products = list(read_products(sandbox, read_structure(sandbox)))

    assert len(products) >= 6
    for product in products:
        publication = Publication(product.change, 2, [PendingChange(2, MOMENT, product.change)])
        assert round_trip(publication) == publication


@pytest.mark.parametrize(
    "categories", [None, Members(exact=True), Members([Category(3)], [Category(4)])]
)
def test_an_untouched_an_emptied_and_a_partial_collection_are_told_apart(categories):
    change = ProductChange("A", categories=categories)

    assert round_trip(Publication(change)).change.categories == categories


def test_a_deletion_is_a_line_of_its_own():
    deletion = Publication(ProductChange("A", Action.DELETE), 4)

    assert write_line(deletion) == b'{"sku":"A","version":4,"deleted":true}\n'
    assert round_trip(deletion).change == deletion.change


def test_a_byte_order_mark_blank_lines_and_windows_line_ends_change_nothing():
    content = b"\xef\xbb\xbf" + LINE.replace(b"\n", b"\r\n\r\n") + LINE.rstrip()

    assert [line.version for line in read_lines(BytesIO(content), "a.jsonl")] == [3, 3]


def test_only_commas_outside_texts_count_as_values():
    many = limits.PRODUCT_VALUES * 2
    text = ProductChange("A", values={"admin": {"description": '",' * many}})
    assert round_trip(Publication(text)).change == text

    numbers = ProductChange("A", websites=Members([1] * many))
    with pytest.raises(Unreadable, match="more than 1,000,000 values"):
        round_trip(Publication(numbers))


def test_every_beginning_of_a_line_is_known_to_be_cut_short():
    for length in range(len(LINE) - 1):
        with pytest.raises(Unreadable) as error:
            check_lines(BytesIO(LINE[:length]), "a.jsonl")
        assert error.value.problem.code in ("cut_short", "empty_file")


def test_lines_that_run_together_are_not_taken_for_an_upload_under_way():
    with pytest.raises(Unreadable, match="trailing characters"):
        check_lines(BytesIO(LINE.replace(b"\n", b"\r") * 2), "a.jsonl")


@settings(max_examples=300)
@given(
    st.integers(0, len(LINE)),
    st.integers(0, 5),
    st.binary(max_size=5) | st.sampled_from([b"9" * 30, b"[" * 5000, b"null"]),
)
def test_a_damaged_file_is_unreadable_or_gets_an_answer_for_each_line(start, length, damage):
    content = LINE[:start] + damage + LINE[start + length :]
    try:
        count = check_lines(BytesIO(content), "a.jsonl")
    except Unreadable as error:
        assert error.problem.origin.file == "a.jsonl"  # noqa: PT017
    else:
        assert len(list(read_lines(BytesIO(content), "a.jsonl"))) == count
