"""Importing files into a shop. `skuway import` starts here, so nothing here loads `runtime`."""

from skuway.importer.direct.receipt import ProblemGroup, Receipt
from skuway.importer.direct.run import Import

__all__ = ["Import", "ProblemGroup", "Receipt"]
