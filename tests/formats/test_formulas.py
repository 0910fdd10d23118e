from contextlib import suppress
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skuway.formats.formulas import Evaluator, check_formula, parse
from skuway.formats.formulas.functions import FUNCTIONS
from skuway.formats.numbers import Numbers
from skuway.product.problem import Refused, Unreadable
from tests.support.supplier_files import values_of

ROW = {"Cost": "10,05", "Name": " oak  SHELF ", "None": "", "L [mm]": "1250", "Text": "soon"}


def compute(text, **cells):
    check_formula(formula := parse(text))
    row = ROW | cells
    numbers = Numbers()
    numbers.currency = "EUR"
    return Evaluator(numbers).text(
        formula, {name: row[one] for name, one in formula.columns.items()}
    )


@pytest.mark.parametrize(
    ("formula", "result"),
    [
        ("round([Cost] * 2.5, 2)", "25.13"),
        ("=ROUND([Cost] * 2,5; 2)", "25.13"),
        ("0.1 + 0.2 = 0.3", "1"),
        ("round(2.5) + round(-2.5) + round(1250, -2)", "1300"),
        ("[Cost] * (1 + 20%) - 2 ^ 2", "8.06"),
        (
            "roundup(1.01) & rounddown(1.99) & mround(7.4, 5) & ceiling(1.01, 0.05) & floor(9, 4)",
            "2151.058",
        ),
        (
            "ending([Cost], .90) & '/' & ending(10.90, .90) & '/' & ending(10.91, .90)",
            "10.9/10.9/11.9",
        ),
        ("ending(123, 9) & '/' & ending(123, 9.99) & '/' & ending(0, .9)", "129/129.99/0"),
        ("[Cost] * band([Cost], 0, 3, 10, 2, 100, 1.5)", "20.1"),
        ('if([Cost] >= 10 and not isblank([Name]), "dear", 1 / [None])', "dear"),
        ('IF(OR([Cost] < 1, AND([Text] = "SOON", [Text] <> "")), 1, 2)', "1"),
        ('ifs([Cost] < 5, "a", [Cost] < 50, "b", "c")', "b"),
        ('"a" if [Cost] > 50 else "b"', "b"),
        ("if([None] > 0, [None], [Cost])", "10,05"),
        ("if([Cost] > 50, 1)", ""),
        ("round([None] * 2, 2)", ""),
        ("max(first([None], 3), 2) + min(1, 2) + abs(-1)", "5"),
        ('proper(trim([Name])) & " ""XL"""', 'Oak Shelf "XL"'),
        ("upper(left([Text], 2)) & right([Text]) & mid([Text], 2, 2) & len([Text])", "SOnoo4"),
        ('substitute(lower("A-B"), "-", "") & pad(12, 4) & concat(1, "x")', "ab00121x"),
        ('join(" ", "a", [None], split("b/c", "/")) & item("x>y>z", -1, ">")', "a b cz"),
        ('contains([Name], "shelf") & startswith([Name], "Elm") & isnumber([Text])', "100"),
        ('convert([L [mm]], "mm", "cm") & "/" & convert("750 g", "kg")', "125/0.75"),
        ('number("$22.50") + number("3 kg")', "25.5"),
        ('lookup([Text], "now", 5, "Soon", 1) & lookup(7, "x", 1, 0)', "10"),
        ('quantity(">10") & quantity("5+") & quantity("<5") & quantity("en stock", 9)', "10519"),
        ('instock("in_stock") & instock("Épuisé") & instock(">10") & instock("0")', "1010"),
    ],
)
def test_a_formula_computes_as_a_spreadsheet_would(formula, result):
    assert compute(formula) == result


@pytest.mark.parametrize(
    ("formula", "said"),
    [
        ("Cost * 2", "Write a column as"),
        ("round([Cost] * 2", "cannot be read"),
        ("[Cost] * 2,2", "Write decimals with a dot"),
        ("rond([Cost])", 'no function "rond"'),
        ("round([Cost], 1, 2)", "cannot take 3"),
        ("band([Cost], 0, 2, 10)", "cannot take 4"),
        ('convert([Cost], "mm", "kg")', "cannot be converted"),
        ('[Cost] * "two"', "is not a number"),
        ("[Cost] / 0", "divides by zero"),
        ("9 ^ 9 ^ 9 ^ 9", "no number that a shop"),
        ("9 ^ 99999999", "no number that a shop"),
        ('pad("1", 99999999999)', "longer than"),
        ('__import__("os")', "no function"),
        ("[Name].upper()", "no meaning"),
        ("[Cost] [Cost]", "cannot be read"),
        ("-" * 60 + "1", "steps deep"),
        ("1+" * 2000, "longer than"),
        ("", "cannot be read"),
    ],
)
def test_a_bad_formula_is_refused_before_any_row(formula, said):
    with pytest.raises(Refused, match=said):
        check_formula(parse(formula))


@pytest.mark.parametrize(
    ("formula", "cell", "code"),
    [
        ("[X] * 2", "on request", "not_a_number"),
        ("[X] * 2", "1.299", "ambiguous_number"),
        ("[X] * 2", "$3", "wrong_currency"),
        ("1 / [X]", "0", "bad_result"),
        ("band([X], 1, 2)", "0", "no_band"),
        ('lookup([X], "a", 1)', "b", "not_in_lookup"),
        ("if([X], 1, 2)", "maybe", "not_a_condition"),
        ('substitute([X], "a", [X])', "a" * 5000, "cell_too_long"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_cell_is_refused(formula, cell, code):
    with pytest.raises(Refused) as error:
        compute(formula, X=cell)
    assert error.value.problem.code == code


atoms = st.sampled_from(
    [*(f"[{name}]" for name in ROW), "0", "-1", "2.5", "1" * 30, '""', '"kg"', "true"]
)
formulas = st.recursive(
    atoms,
    lambda part: (
        st.builds("({} {} {})".format, part, st.sampled_from([*"+-*/^&=<>", "and"]), part)
        | st.builds(
            lambda name, parts: f"{name}({', '.join(parts)})",
            st.sampled_from([*FUNCTIONS, "if", "ifs", "not"]),
            st.lists(part, min_size=1, max_size=3),
        )
    ),
    max_leaves=5,
)


@settings(max_examples=600)
@given(
    formulas | st.lists(atoms | st.sampled_from([*"()+*,;=.-", "if", "not", "min"])).map("".join)
)
def test_any_formula_gives_a_text_or_is_refused(formula):
    with suppress(Refused):
        assert isinstance(compute(formula), str)


def test_formulas_and_the_filter_work_on_a_files_rows(open_supplier_file):
    content = "Ref;Cost;List;Kind\na;1.000;9;\nb;2,50;9;\nc;;9;\nd;ask;9;\ne;#N/A;9;\nf;x;9;part\n"
    formulas = {
        "sku": "upper([Ref])",
        "cost": "[Cost] / 2",
        "price": "[Cost] * 2",
        "msrp": "[price] + 1",
    }

    file = open_supplier_file(
        content,
        {"List": "price"},
        formulas=formulas,
        filter='[Kind] <> "Part"',
    )

    assert values_of(changes := list(file.changes()), "cost", "price", "msrp") == {
        "A": (500, 2000, 2001),
        "B": (Decimal("1.25"), 5, 6),
        "C": (None, None, None),
        "D": ["not_a_number"],
        "E": ["cell_error"],
    }
    assert str(changes[3].problems[0]).startswith(
        'feed, row 5 (SKU D), Cost: "ask" is not a number.'
    )
    assert (file.passed_over, [one.code for one in file.warnings()]) == (1, ["filtered"])


def test_a_formula_without_its_column_writes_nothing_and_says_so(open_supplier_file):
    formulas = {"price": "if([Cost] < 10, 19, 29)"}
    file = open_supplier_file(
        "Ref;Name\nA;Lamp\n", {"Ref": "sku", "Name": "name"}, formulas=formulas
    )

    assert values_of(file.changes(), "name", "price") == {"A": ("Lamp", None)}
    assert [(one.code, one.field, one.warning) for one in file.warnings()] == [
        ("missing_column", "Cost", False)
    ]
    with pytest.raises(Unreadable, match='filter reads the column "Kind"'):
        open_supplier_file("Ref\nA\n", {"Ref": "sku"}, filter="[Kind] = 1")
