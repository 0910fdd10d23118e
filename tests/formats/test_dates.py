import pytest

from skuway.formats.dates import Dates
from skuway.formats.options import DateOrder
from skuway.product.problem import Refused


def code_of_refusal(dates, text):
    with pytest.raises(Refused) as refusal:
        dates.read(text)
    return refusal.value.problem.code


@pytest.mark.parametrize(
    "text",
    [
        *("2026-03-15", "2026/3/15", "20260315", "15/03/2026", "3/15/26", "15.03.2026"),
        *("15 mars 2026", "15-Mar-26", "March 15th, 2026", "Sunday, 15 March 2026"),
    ],
)
def test_every_spelling_that_has_one_meaning_is_read(text):
    assert Dates().read(text) == "2026-03-15"


@pytest.mark.parametrize(
    "text",
    ["2026-03-15 14:05", "3/15/26, 2:05 PM", "15/03/2026 14h05", "2026-03-15T13:05:00Z"],
)
def test_a_time_of_day_is_given_in_the_shops_zone(text):
    assert Dates(timezone="Europe/Paris").read(text) == "2026-03-15 14:05:00"


@pytest.mark.parametrize("text", ["soon", "46056", "2026-02-30", "31/31/2026", "1 jui 2026"])
def test_what_is_no_date_is_refused(text):
    assert code_of_refusal(Dates(), text) == "not_a_date"


@pytest.mark.parametrize("samples", [[], ["2026-03-15"], ["15/03/2026", "03/15/2026"]])
def test_a_day_that_could_be_a_month_is_refused_where_nothing_settles_it(samples):
    assert code_of_refusal(Dates(samples=lambda: samples), "01/02/2026") == "ambiguous_date"


def test_the_other_dates_of_the_file_or_a_stated_order_settle_it():
    assert Dates(samples=lambda: ["15/03/2026"]).read("01/02/2026") == "2026-02-01"
    assert Dates(DateOrder.MONTH_FIRST).read("01/02/2026") == "2026-01-02"


def test_a_date_against_the_stated_order_is_refused():
    assert code_of_refusal(Dates(DateOrder.MONTH_FIRST), "15/03/2026") == "not_a_date"


def test_spellings_that_have_one_order_everywhere_need_no_evidence():
    assert Dates().read("01.02.2026") == "2026-02-01"
    assert Dates().read("1/2/26, 12:10 AM") == "2026-01-02 00:10:00"
