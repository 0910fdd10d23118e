"""Turns a formula into a Python expression that holds only names, operators and calls.

No character of the formula reaches that expression: numbers, texts and columns become names.
"""

import ast
import re
from decimal import Decimal
from typing import NamedTuple

from skuway.formats.formulas.functions import FUNCTIONS
from skuway.formats.formulas.values import Value
from skuway.product import limits
from skuway.product.message import Message
from skuway.product.problem import Refused
from skuway.product.values import refusal, shown

TRUTH = "truth"
"""The function that makes a condition of a value."""

_CONDITIONS = ("if", "ifs", "and", "or", "not")
_TEXT = r""""(?:[^"]|"")*"|'[^']*'|[“”][^“”]*[“”]"""
_COLUMN = r"\[(?:[^\[\]]|\[[^\[\]]*\])+\]"
_OPERATORS = {"=": "==", "<>": "!=", "^": "**", ";": ",", "×": "*", "−": "-"}
_OPERATOR = r"<=|>=|<>|!=|==|[-+*/^&=<>(),;×−]"


class Formula(NamedTuple):
    tree: ast.expr
    constants: dict[str, Value]
    columns: dict[str, str]
    """By its name in the tree, each column's header."""


def parse(text: str) -> Formula:
    """Raise Refused for a formula that no row could compute."""
    if len(text) > limits.FORMULA_CHARACTERS:
        count = f"{limits.FORMULA_CHARACTERS:,}"
        raise _bad(Message("The formula is longer than %(count)s characters.", count=count))

    words, constants, columns = _translate(text.strip().removeprefix("="))
    try:
        tree = ast.parse(" ".join(words), mode="eval").body
    except (SyntaxError, RecursionError, MemoryError):
        raise _malformed() from None
    return Formula(_checked(tree, 0), constants, columns)


def _translate(text: str) -> tuple[list[str], dict[str, Value], dict[str, str]]:
    # As in a French or German spreadsheet: where `;` parts the arguments, `2,2` is a number.
    mark = "[.,]" if ";" in re.sub(f"{_TEXT}|{_COLUMN}", "", text) else r"\."
    tokens = re.finditer(
        rf"(?P<text>{_TEXT})|(?P<column>{_COLUMN})|(?P<word>[^\W\d]\w*)(?P<call>(?=\s*\())?"
        rf"|(?P<number>(?:[0-9]+(?:{mark}[0-9]+)?|\.[0-9]+)%?)|(?P<operator>{_OPERATOR})|\S",
        text,
    )
    words: list[str] = []
    constants: dict[str, Value] = {}
    columns: dict[str, str] = {}
    for token in tokens:
        name, word = f"v{len(words)}", (token["word"] or "").lower()
        follows_value = bool(words) and words[-1].startswith(("v", ")"))
        if token["column"]:
            columns[name] = token[0][1:-1].strip()
        elif token["text"]:
            constants[name] = token[0][1:-1].replace('""', '"')
        elif token["number"]:
            number = Decimal(token[0].replace(",", ".").removesuffix("%"))
            constants[name] = number / 100 if token[0].endswith("%") else number
        elif word in ("true", "false"):
            constants[name] = word == "true"
        elif token["operator"]:
            name = _OPERATORS.get(token[0], token[0])
        elif word in ("and", "or", "if", "else") and follows_value:
            name = word
        elif token["call"] is not None:
            name = f"f_{_function(word)}"
        elif word == "not":
            name = word
        else:
            cause = Message("%(word)s has no meaning here.", word=shown(token[0]))
            raise _bad(cause, Message('Write a column as [Cost], and a text as "text".'))
        words.append(name)
    return words, constants, columns


def _function(name: str) -> str:
    if name in FUNCTIONS or name in _CONDITIONS:
        return name
    names = ", ".join(sorted((*FUNCTIONS, *_CONDITIONS)))
    cause = Message("There is no function %(name)s.", name=shown(name))
    raise _bad(cause, Message("There are %(sources)s.", sources=names))


def _checked(node: ast.expr, depth: int) -> ast.expr:
    if depth > limits.FORMULA_DEPTH:
        count = limits.FORMULA_DEPTH
        raise _bad(Message("The formula is more than %(count)s steps deep.", count=count))

    def each(*nodes: ast.expr) -> list[ast.expr]:
        return [_checked(one, depth + 1) for one in nodes]

    match node:
        case ast.Name(name) if name.startswith("v"):
            return node
        case ast.BinOp(left, operator, right):
            left, right = each(left, right)
            return ast.BinOp(left, operator, right)
        case ast.UnaryOp(ast.Not(), operand):
            return _call("not", each(operand))
        case ast.UnaryOp(sign, operand):
            return ast.UnaryOp(sign, each(operand)[0])
        case ast.Compare(left, operators, others):
            return ast.Compare(each(left)[0], operators, each(*others))
        case ast.BoolOp(joint, parts):
            return _call("and" if isinstance(joint, ast.And) else "or", each(*parts))
        case ast.IfExp(test, body, otherwise):
            return _call("if", each(test, body, otherwise))
        case ast.Call(ast.Name(name), arguments, []) if name.startswith("f_"):
            return _call(name.removeprefix("f_"), each(*arguments))
        case ast.Tuple():
            cause = Message("A comma stands outside a function.")
            raise _bad(cause, Message("Write decimals with a dot, as in 2.2."))
    raise _malformed()


def _call(name: str, arguments: list[ast.expr]) -> ast.expr:
    """Conditions become Python's own, so that a branch which is not taken is not computed."""
    count = len(arguments)
    conditions: list[ast.expr] = [
        one if isinstance(one, ast.Compare | ast.BoolOp) else ast.Call(ast.Name(TRUTH), [one], [])
        for one in arguments
    ]
    if (name == "if" and count in (2, 3)) or (name == "ifs" and count >= 2):
        result = arguments[-1] if count % 2 else ast.Constant("")
        for index in reversed(range(0, count - 1, 2)):
            result = ast.IfExp(conditions[index], arguments[index + 1], result)
        return result
    if name in ("and", "or") and count:
        return ast.BoolOp(ast.And() if name == "and" else ast.Or(), conditions)
    if name == "not" and count == 1:
        return ast.UnaryOp(ast.Not(), conditions[0])
    if name in FUNCTIONS and FUNCTIONS[name].takes(count) and (name != "band" or count % 2):
        return ast.Call(ast.Name(name), arguments, [])

    cause = Message("%(name)s cannot take %(count)s values.", name=shown(name), count=count)
    raise _bad(cause)


def _malformed() -> Refused:
    cause = Message("The formula cannot be read.")
    return _bad(cause, Message("Look for a missing bracket, value or operator."))


def _bad(cause: str, remedy: str = "") -> Refused:
    return refusal("bad_formula", None, cause, remedy)
