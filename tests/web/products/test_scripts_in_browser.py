"""The grid's readers of pasted and typed text, run in the browser that runs them."""

import random
from contextlib import suppress

import pytest

from skuway.formats.numbers import Numbers
from skuway.formats.options import DecimalMark
from skuway.product.problem import Refused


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


@pytest.fixture
def layout(client):
    return client.get("/api/product-fields").json()


def test_a_price_means_in_the_browser_what_it_means_in_a_file(call, layout):
    def on_the_server(text):
        readings = set()
        for mark in DecimalMark:
            with suppress(Refused):
                readings.add(float(Numbers(mark).read(text, "EUR")))
        return readings

    chance = random.Random(5)
    signs, before, after = (
        ["", "", "-", "−", "+"],
        ["", "", "€", "EUR ", "$"],
        ["", "", " €", " euros", " kr", ",-"],
    )
    pieces = ["1", "20", "299", "000", ".", ",", " ", "\u202f", "'"]
    texts = [
        "".join(
            (
                *map(chance.choice, (signs, before)),
                "1",
                *chance.choices(pieces, k=chance.randint(0, 4)),
                chance.choice(after),
            )
        )
        for _ in range(2000)
    ]
    price = {"isPrice": True, "marks": layout["stores"][0]["currency_marks"]}

    read = call(
        "spelling", "numbersIn", [(text, "fr", layout["number_spelling"], price) for text in texts]
    )

    assert dict(zip(texts, map(set, read), strict=True)) == {
        one: on_the_server(one) for one in texts
    }
    assert sum(map(bool, read)) > 300


def test_numbers_and_dates_have_one_meaning_or_show_both(call, layout):
    price = {"isPrice": True, "marks": ["€"]}
    numbers = [
        (("12,5", "fr"), [12.5]),
        (("12.5", "fr"), [12.5]),
        (("12,5", "en"), [12.5]),
        (("1\u00a0299,50 €", "fr", price), [1299.5]),
        (("1.299,50", "en"), [1299.5]),
        (("€1,299.50", "fr", price), [1299.5]),
        (("$1,299.50", "fr", price), []),
        (("10 %", "fr", {"marks": ["%"]}), [10]),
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

    spelled = [(*case[:2], layout["number_spelling"], *case[2:]) for case, _ in numbers]
    assert call("spelling", "numbersIn", spelled) == [read for _, read in numbers]
    assert call("spelling", "datesIn", dict(dates)) == [read for _, read in dates]
