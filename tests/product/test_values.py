from decimal import Decimal

import pytest

from skuway.product.problem import Refused
from skuway.product.structure import Attribute, Option, Scope
from skuway.product.values import checked_sku, normalise

OPTIONS = [Option(4, "Red"), Option(5, "Blue"), Option(6, "4")]


def attribute(backend, input_, **more):
    return Attribute(1, "field", "Field", backend, input_, Scope.GLOBAL, **more)


PRICE = attribute("decimal", "price")
COLOR = attribute("int", "select", options=OPTIONS, editable_options=True)
COLORS = attribute("text", "multiselect", options=OPTIONS)
DAY = attribute("datetime", "date")


@pytest.mark.parametrize(
    ("of", "given", "expected"),
    [
        (PRICE, "12.50", Decimal("12.5")),
        (PRICE, 0, Decimal(0)),
        (PRICE, "", None),
        (PRICE, Decimal("1E-30"), Decimal(0)),
        (attribute("decimal", "text"), -3, Decimal(-3)),
        (attribute("int", "boolean"), "Yes", 1),
        (attribute("varchar", "text"), Decimal("1E+3"), "1000"),
        (COLOR, " red", 4),
        (COLOR, 4, 4),
        (COLOR, "4", 6),
        (COLORS, ["Blue", 4, "Red"], [4, 5]),
        (COLORS, [], None),
        (attribute("varchar", "select", open_options=True), "own-layout", "own-layout"),
        (DAY, "2026-03-15 10:30", "2026-03-15"),
        (attribute("datetime", "datetime"), "2026-03-15T10:30Z", "2026-03-15 10:30:00+00:00"),
    ],
)
def test_a_value_has_one_spelling(of, given, expected):
    assert normalise(of, given) == expected
    assert normalise(of, expected) == expected


@pytest.mark.parametrize(
    ("of", "given", "code"),
    [
        (PRICE, "NaN", "not_a_number"),
        (PRICE, [1], "not_a_number"),
        (PRICE, "1E999", "too_large"),
        (PRICE, "-0.01", "negative"),
        (attribute("int", "text"), "1.5", "not_a_whole_number"),
        (attribute("int", "boolean"), "maybe", "not_yes_or_no"),
        (attribute("varchar", "text"), ["a"], "not_text"),
        (DAY, "2026-02-30", "not_a_date"),
        (DAY, "0001-01-01", "not_a_date"),
    ],
)
def test_a_value_that_the_shop_cannot_hold_is_refused(of, given, code):
    with pytest.raises(Refused) as caught:
        normalise(of, given)

    assert (caught.value.problem.code, caught.value.problem.field) == (code, "field")


def test_an_unknown_option_says_what_the_shop_has():
    with pytest.raises(Refused) as caught:
        normalise(COLOR, "Purple")

    assert str(caught.value.problem) == (
        'field: "Purple" is not an option.'
        " The shop has Red, Blue, 4. Add it to the attribute in Magento."
    )


@pytest.mark.parametrize("sku", [" ", "a\nb", "x" * 65])
def test_a_sku_is_one_short_line(sku):
    with pytest.raises(Refused):
        checked_sku(sku)
