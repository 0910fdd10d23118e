"""Importing files into a shop. `skuway import` starts here, so nothing here loads `runtime`."""

from skuway.shop.importing.receipt import ProblemGroup, Receipt
from skuway.shop.importing.run import Import

__all__ = ["Import", "ProblemGroup", "Receipt"]
