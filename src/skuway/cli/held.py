"""`skuway held`."""

from skuway.cli.waiting_values import commands

app = commands(
    "Decide on the prices that a guard holds.",
    is_held=True,
    listing="List the held prices.",
    writing=("approve", "Write held prices."),
    dropping=("reject", "Drop held prices. The products keep their present ones."),
)
