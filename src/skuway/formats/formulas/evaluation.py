"""Computes formulas with simpleeval, in decimals. They have no loops, so their time is bounded."""

import ast
import operator
from collections import Counter
from collections.abc import Callable, Mapping
from decimal import Context, Decimal, DecimalException, localcontext
from functools import partial

from simpleeval import SimpleEval  # type: ignore[import-untyped]

from skuway.formats.formulas.functions import FUNCTIONS, concat
from skuway.formats.formulas.syntax import TRUTH, Formula
from skuway.formats.formulas.values import Blank, Value, Values, as_text
from skuway.formats.numbers import Numbers
from skuway.product.message import Message
from skuway.product.problem import Refused
from skuway.product.values import refusal

_CONTEXT = Context(prec=28, Emax=28, Emin=-28)
_REMEMBERED_RESULTS = 1_000
"""For each formula."""
_REMEMBERED_CHARACTERS = 100

_ARITHMETIC: dict[type[ast.AST], Callable[..., Value]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
}
_ORDER: dict[type[ast.AST], Callable[..., Value]] = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}


class Evaluator:
    """For one file, whose numbers are spelled in one way. Its methods raise Refused."""

    def __init__(self, numbers: Numbers) -> None:
        self._values = values = Values(numbers)
        self._results: dict[tuple[ast.expr, str | None, tuple[str, ...]], Value] = {}
        self._counts: Counter[ast.expr] = Counter()
        number, or_zero = values.number, values.number_or_zero
        operators: dict[type[ast.AST], Callable[..., Value]] = {
            **{kind: partial(_on, number, call) for kind, call in _ARITHMETIC.items()},
            **{kind: partial(_on, or_zero, call) for kind, call in _ORDER.items()},
            ast.USub: lambda value: -number(value),
            ast.UAdd: number,
            ast.Not: operator.not_,
            ast.Eq: values.equal,
            ast.NotEq: lambda left, right: not values.equal(left, right),
            ast.BitAnd: partial(_on, as_text, concat),
        }
        functions = {name: function.bound(values) for name, function in FUNCTIONS.items()}
        self._evaluator = SimpleEval(operators, functions | {TRUTH: values.truth})

    def text(self, formula: Formula, cells: Mapping[str, str]) -> str:
        """`cells` go by the names in `formula.columns`."""
        return as_text(self._value(formula, cells))

    def is_true(self, formula: Formula, cells: Mapping[str, str]) -> bool:
        return self._values.truth(self._value(formula, cells))

    def _value(self, formula: Formula, cells: Mapping[str, str]) -> Value:
        """Columns such as stock or brand repeat a few texts, so results are remembered."""
        texts = tuple(cells.values())
        if not all(type(text) is str and len(text) <= _REMEMBERED_CHARACTERS for text in texts):
            return self._compute(formula, cells)

        key = formula.tree, self._values.numbers.currency, texts
        if (result := self._results.get(key)) is None:
            result = self._compute(formula, cells)
            is_short = not isinstance(result, str) or len(result) <= _REMEMBERED_CHARACTERS
            if is_short and self._counts[formula.tree] < _REMEMBERED_RESULTS:
                self._counts[formula.tree] += 1
                self._results[key] = result
        return result

    def _compute(self, formula: Formula, cells: Mapping[str, str]) -> Value:
        self._evaluator.names = {**formula.constants, **cells}
        try:
            with localcontext(_CONTEXT):
                result: Value = self._evaluator.eval("", previously_parsed=formula.tree)
        except Blank:
            return ""
        except ZeroDivisionError:
            raise refusal("bad_result", None, Message("The formula divides by zero.")) from None
        except (DecimalException, OverflowError):
            raise _out_of_range() from None
        if isinstance(result, Decimal) and not result.is_finite():
            raise _out_of_range()
        return result


def check_formula(formula: Formula) -> None:
    """Raise Refused for a mistake that lies in the formula's own numbers, texts and units."""
    evaluator = Evaluator(Numbers())
    for node in ast.walk(formula.tree):
        if isinstance(node, ast.BinOp | ast.Call):
            _check_step(evaluator, formula, node)


def _check_step(evaluator: Evaluator, formula: Formula, node: ast.BinOp | ast.Call) -> None:
    """Compute one step with 1 in place of all that depends on the row."""
    parts = [node.left, node.right] if isinstance(node, ast.BinOp) else node.args
    from_row = [
        any(getattr(inner, "id", "") in formula.columns for inner in ast.walk(part))
        for part in parts
    ]
    known = [
        ast.Name("one") if varies else one for one, varies in zip(parts, from_row, strict=True)
    ]
    if isinstance(node, ast.BinOp):
        step: ast.expr = ast.BinOp(known[0], node.op, known[1])
    elif (name := getattr(node.func, "id", "")) == "convert" and not any(from_row[1:]):
        step = ast.Call(node.func, [ast.Name("blank"), *known[1:]], [])
    elif name in ("band", "lookup", "convert"):
        return
    else:
        step = ast.Call(node.func, known, [])
    evaluator.text(formula._replace(tree=step), {"one": "1", "blank": ""})


def _on(read: Callable[[Value], Value], call: Callable[..., Value], *given: Value) -> Value:
    return call(read(given[0]), read(given[1]))


def _out_of_range() -> Refused:
    return refusal("bad_result", None, Message("The formula gives no number that a shop can hold."))
