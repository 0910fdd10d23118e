from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import astuple

from skuway.formats.feedback import COLUMNS, Answer, Feedback, Verdict
from skuway.formats.spreadsheet import write_rows
from skuway.product.problem import Unreadable

texts = st.text("aé,;\"'=+ \n", min_size=1).map(str.strip).filter(bool)
numbers = st.integers(1, 2**31 - 1)


def answers_in(path):
    return [row.answer for row in Feedback(path, path.name).rows()]


@given(st.lists(st.builds(Answer, texts, numbers, texts, version=numbers, error=texts)))
def test_answers_come_back_as_they_were_written(tmp_path, answers):
    write_rows(path := tmp_path / "updated_a.csv", COLUMNS, map(astuple, answers))

    assert answers_in(path) == answers


def test_a_file_as_a_spreadsheet_saves_it_gives_the_same(tmp_path):
    path = tmp_path / "updated_a.csv"
    path.write_bytes(b"\xef\xbb\xbfSKU;Magento ID;Result\r\n\r\n00123;7.0;Created\r\n")

    assert answers_in(path) == [Answer("00123", 7, result=Verdict.CREATED)]


@settings(max_examples=200)
@given(st.text('A7,"\n\0-.', max_size=30) | st.just("A,7,99999999999\n"))
def test_any_rows_are_answers_that_can_be_stored_or_problems(tmp_path, rows):
    path = tmp_path / "updated_a.csv"
    path.write_text("sku,magento_id,version\n" + rows)

    with suppress(Unreadable):
        for answer in answers_in(path):
            if isinstance(answer, Answer):
                assert "\0" not in answer.sku
                assert (answer.version or 0) < 2**31
            else:
                assert answer.origin.row > 1
