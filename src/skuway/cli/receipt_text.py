"""A file's receipt in words, and a dry run as that receipt in advance."""

from collections import Counter
from collections.abc import Iterable

import typer

from skuway.cli.import_receipt import difference_line
from skuway.cli.output import print_json, printable
from skuway.hub.catalog.records import Saved
from skuway.hub.catalog.writing import Catalog
from skuway.hub.intake.contents import Contents
from skuway.hub.receipts.foretelling import foretell
from skuway.hub.receipts.records import Receipt, Status
from skuway.product.not_for_sale import LABELS
from skuway.product.wording import Wording
from skuway.runtime.storage.installation import Tenant

_STATUSES = {
    Status.LIVE: "live",
    Status.NOT_FOR_SALE: "not for sale",
    Status.ON_ITS_WAY: "on the way to the shop",
    Status.HELD: "held",
    Status.WAITING: "waiting for a mapping",
    Status.REFUSED: "refused",
    Status.DELETED: "deleted",
    Status.UNDONE: "undone",
    Status.WITHDRAWN: "withdrawn",
}
_REASONS = {str(reason): label for reason, label in LABELS.items()}


def receipt_line(receipt: Receipt) -> str:
    statuses = ", ".join(f"{n:,} {_STATUSES[status]}" for status, n in receipt.statuses.items())
    reasons = "; ".join(
        f"{n:,} {_REASONS.get(why, why)}" for why, n in receipt.not_for_sale.items()
    )
    return f"{statuses}. Not for sale: {reasons}." if reasons else f"{statuses}."


def print_dry_run(
    tenant: Tenant, contents: Contents, results: Iterable[Saved], as_json: bool
) -> Receipt:
    catalog = Catalog(tenant)
    wording, products = Wording(catalog.structure), []
    counts, statuses, reasons = Counter[str](), Counter[Status](), Counter[str]()
    for saved in results:
        foretold = foretell(saved, catalog.completeness)
        result = Status.WAITING if saved.is_waiting else saved.result
        counts[result] += 1
        statuses[foretold.status] += 1
        reasons.update(foretold.not_for_sale)

        differences = (
            [] if foretold.status is Status.REFUSED else wording.differences(saved.changes)
        )
        if as_json:
            products.append(
                {"sku": saved.sku, "result": result, "status": foretold.status}
                | {"not_for_sale": foretold.not_for_sale, "differences": differences}
                | {"problems": foretold.problems}
            )
        else:
            typer.echo(printable(f"{saved.sku}: {result}"))
            for line in (*map(difference_line, differences), *foretold.problems):
                typer.echo(printable(f"  {line}"))

    warnings = contents.warnings
    counts.update(contents.counts)
    in_order = {status: statuses[status] for status in Status if statuses[status]}
    receipt = Receipt(in_order, dict(reasons.most_common()))
    if as_json:
        print_json(
            {"counts": counts, "receipt": receipt, "warnings": list(warnings), "products": products}
        )
        return receipt

    for warning in warnings:
        typer.echo(printable(warning))
    if statuses:
        typer.echo(f"The rows would be: {receipt_line(receipt)}")
    for name, count in contents.counts.items():
        typer.echo(f"{name.replace('_', ' ').capitalize()}: {count:,}.")
    typer.echo("This was a dry run: nothing was written.")
    return receipt
