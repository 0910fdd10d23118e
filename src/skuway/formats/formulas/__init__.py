"""Formulas as a spreadsheet user writes them: `round([Cost] * 2.2, 2)`."""

from skuway.formats.formulas.evaluation import Evaluator, check_formula
from skuway.formats.formulas.syntax import Formula, parse

__all__ = ["Evaluator", "Formula", "check_formula", "parse"]
