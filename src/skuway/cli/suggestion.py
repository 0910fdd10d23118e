"""`skuway suggestion`."""

from skuway.cli.waiting_values import commands

app = commands(
    "Decide on sources' values for edited fields.",
    is_held=False,
    listing="List the suggestions.",
    writing=("accept", "Write suggested values."),
    dropping=("dismiss", "Drop suggestions. The edited values stay."),
)
