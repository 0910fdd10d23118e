from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skuway.formats.numbers import NumberCell, Numbers, plain
from skuway.formats.options import DecimalMark
from skuway.product.problem import Refused


def code_of_refusal(numbers, text):
    with pytest.raises(Refused) as refusal:
        numbers.read(text)
    return refusal.value.problem.code


@pytest.mark.parametrize(
    "text",
    [
        *("1234.5", "1234,50", "1,234.50", "1.234,5", "1 234,50", "1\u202f234,5", "1'234.50"),
        *(" 1234.5 ", "€1,234.50", "1 234,50 €", "1.2345E+03", "+1234.500"),
    ],
)
def test_every_spelling_that_has_one_meaning_is_read(text):
    assert Numbers().read(text) == Decimal("1234.5")


@pytest.mark.parametrize("text", ["abc", "NaN", "inf", "1,2,3", "12 5", "1_000", "1e999", "-", "."])
def test_what_is_no_number_is_refused(text):
    assert code_of_refusal(Numbers(), text) == "not_a_number"


@pytest.mark.parametrize("samples", [[], ["12"], ["1.5", "2,5"]])
def test_three_digits_after_a_mark_are_refused_where_nothing_settles_them(samples):
    assert code_of_refusal(Numbers(samples=lambda: samples), "1.234") == "ambiguous_number"


def test_the_other_numbers_of_the_file_settle_them():
    numbers = Numbers(samples=lambda: ["7", "12,50"], usual=DecimalMark.DOT)
    assert (numbers.read("1.234"), numbers.read("1,234")) == (1234, Decimal("1.234"))


def test_a_stated_mark_settles_them_before_the_other_numbers():
    assert Numbers(DecimalMark.DOT, lambda: ["12,50"]).read("1,234") == 1234


def test_the_usual_mark_settles_only_numbers_that_are_written_with_it():
    numbers = Numbers(usual=DecimalMark.DOT)
    assert numbers.read("1.234") == Decimal("1.234")
    assert code_of_refusal(numbers, "1,234") == "ambiguous_number"


def test_a_number_in_a_workbook_is_never_in_doubt():
    assert Numbers(DecimalMark.COMMA).read(NumberCell("1.234")) == Decimal("1.234")


@given(st.decimals(-(10**9), 10**9, places=3), st.sampled_from([None, *DecimalMark]))
def test_our_own_spelling_reads_the_same_under_any_mark(number, mark):
    assert Numbers(mark).read(f" {plain(number)}") == number
