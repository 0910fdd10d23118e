"""The pipelines there are, their steps, and the files that each step imports."""

from dataclasses import dataclass

from skuway.product.message import Message
from skuway.product.problem import Problem, Refused

LANE = "bulk"
"""The one queue of a tenant's bulk requests and pipelines."""

CATALOG = "import_catalog"
PRODUCT_IMPORT = "product_import"
REINDEX = "reindex"


@dataclass(frozen=True)
class ImportStep:
    name: str
    prefixes: tuple[str, ...]
    """How the names of its files begin, in the order in which they are loaded."""


PIPELINES = {
    CATALOG: (
        ImportStep("attribute_set_import", ("attribute-set-import",)),
        ImportStep("attribute_import", ("attribute-import",)),
        ImportStep("category_import", ("category-import",)),
        ImportStep(
            PRODUCT_IMPORT,
            (
                "product-import",
                "product-import-additional-attribute",
                "product-import-variant",
                "product-import-link",
            ),
        ),
    ),
    "import_price": (
        ImportStep("price_import", ("product-import-price",)),
        ImportStep("tier_price_import", ("product-import-tier-price",)),
    ),
    "import_inventory": (
        ImportStep(
            "inventory_import", ("product-import-inventory", "product-import-inventory-msi")
        ),
    ),
}


@dataclass(frozen=True)
class Destination:
    pipeline: str
    step: str


DESTINATIONS = {
    prefix: Destination(pipeline, step.name)
    for pipeline, steps in PIPELINES.items()
    for step in steps
    for prefix in step.prefixes
}
"""By file name prefix."""


def pipeline_named(name: str) -> str:
    """Return our name for a pipeline, which Pacemaker's clients know with a prefix."""
    known = name.strip().lower().removeprefix("pacemaker_")
    if known not in PIPELINES:
        remedy = Message("There are %(pipelines)s.", pipelines=", ".join(PIPELINES))
        raise Refused(
            Problem("unknown_pipeline", Message('"%(name)s" is not a pipeline.', name=name), remedy)
        )
    return known


def destination_of(file_name: str, pipeline: str, step: str | None = None) -> Destination:
    """Without a step, the file's name tells it; any other name goes to the main step."""
    pipeline = pipeline_named(pipeline)
    steps = [one.name for one in PIPELINES[pipeline]]
    if not step:
        by_name = DESTINATIONS.get(file_name.lower().partition("_")[0])
        if by_name and by_name.pipeline == pipeline:
            return by_name
        step = PRODUCT_IMPORT if pipeline == CATALOG else steps[0]

    if step not in steps:
        cause = Message(
            '"%(step)s" is not an import step of %(pipeline)s.', step=step, pipeline=pipeline
        )
        raise Refused(
            Problem("unknown_step", cause, Message("It has %(steps)s.", steps=", ".join(steps)))
        )
    return Destination(pipeline, step)
