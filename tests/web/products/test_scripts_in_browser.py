"""The grid's readers of pasted and typed text, run in the browser that runs them."""

import random

import pytest


@pytest.fixture
def call(tenant, open_page):
    page = open_page(tenant, worker=False)
    page.goto("/healthz")

    def call_for_each(module, function, cases):
        script = """async ([module, name, cases]) => {
            const exported = await import(`/static/products/${module}.js`);
            return cases.map((given) => exported[name](...given));
        }"""
        return page.evaluate(script, [module, function, [list(case) for case in cases]])

    return call_for_each


def test_pasted_text_is_split_as_excel_wrote_it(call):
    expected = {
        "a\tb\r\nc\td\r\n": [["a", "b"], ["c", "d"]],
        "a\r\n\r\nb\r\n": [["a"], [""], ["b"]],
        "\t\r\n": [["", ""]],
        '"a\nb"\t"c ""d"""\n': [["a\nb", 'c "d"']],
        '32" wide\t"Bo" chair\n': [['32" wide', '"Bo" chair']],
        '"open\tb': [['"open', "b"]],
    }
    assert call("clipboard", "parseRange", zip(expected)) == list(expected.values())

    chance = random.Random(5)
    cells = ["".join(chance.choices('a"\t\n é', k=chance.randint(1, 5))) for _ in range(1200)]
    ranges = [
        [cells[start : start + 3], cells[start + 3 : start + 6]] for start in range(0, 1200, 6)
    ]
    assert (
        call("clipboard", "parseRange", zip(call("clipboard", "formatRange", zip(ranges))))
        == ranges
    )


def test_numbers_and_dates_have_one_meaning_or_show_both(call):
    price = {"isPrice": True}
    numbers = [
        (("12,5", "fr"), [12.5]),
        (("12.5", "fr"), [12.5]),
        (("12,5", "en"), [12.5]),
        (("1\u00a0299,50 €", "fr"), [1299.5]),
        (("1.299,50", "en"), [1299.5]),
        (("$1,299.50", "fr"), [1299.5]),
        (("−3", "fr"), [-3]),
        (("0,125", "en"), [0.125]),
        (("1,299", "en", price), [1299]),
        (("1,299", "fr"), [1.299]),
        (("1,299", "fr", price), [1299, 1.299]),
        (("1.299", "fr"), [1.299, 1299]),
        (("1.299", "en", price), [1.299, 1299]),
        (("1,2,3", "fr"), []),
        (("12 cm", "fr"), []),
        (("1 2", "fr"), []),
    ]
    dates = [
        (("2026-03-15", "en"), ["2026-03-15"]),
        (("01/02/2026", "fr"), ["2026-02-01"]),
        (("01/02/2026", "en"), ["2026-02-01", "2026-01-02"]),
        (("3/15/26 9:05", "en"), ["2026-03-15 09:05:00"]),
        (("31/02/2026", "fr"), []),
        (("soon", "fr"), []),
    ]

    for function, cases in (("numbersIn", numbers), ("datesIn", dates)):
        given = [case for case, _ in cases]
        assert list(zip(given, call("spelling", function, given), strict=True)) == cases
