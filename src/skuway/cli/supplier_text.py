"""A supplier as the command line shows it."""

import typer
from msgspec.structs import asdict

from skuway.cli.job_text import counts_text, local_time, state_text
from skuway.cli.output import print_json, print_table, printable
from skuway.formats.supplier.layout import Layout
from skuway.hub.intake.feeds.jobs import last_deliveries
from skuway.hub.intake.feeds.store import FeedView, view_feed
from skuway.hub.intake.suppliers.product_range import ShownOffer, range_size
from skuway.hub.intake.suppliers.rules import Missing, Rules
from skuway.hub.intake.suppliers.store import Supplier
from skuway.runtime.storage.installation import Tenant


def print_suppliers(tenant: Tenant, suppliers: list[Supplier]) -> None:
    rows = []
    for supplier in suppliers:
        way_in = _way_in(supplier, view_feed(tenant, supplier.name))
        last = [
            f"{local_time(job.created_at)}, {state_text(job)}"
            for job in last_deliveries(tenant, supplier.name, 1)
        ]
        rows.append((supplier.name, len(supplier.layout.columns), way_in, *last))
    print_table(["Name", "Columns", "Files come", "Last delivery"], rows)


def print_supplier(tenant: Tenant, supplier: Supplier, as_json: bool) -> None:
    feed, deliveries = view_feed(tenant, supplier.name), last_deliveries(tenant, supplier.name)
    size = range_size(tenant, supplier.name)
    if as_json:
        print_json(asdict(supplier) | {"feed": feed, "deliveries": deliveries, "range": size})
        return

    _print_layout(supplier.layout)
    _print_rules(supplier.rules)
    if size.products:
        typer.echo(
            f"Its products: {size.products:,}. Missing from its last file: {size.missing:,}."
        )
    typer.echo(printable(f"Files come {_way_in(supplier, feed)}."))
    if feed and feed.secrets:
        typer.echo(f"Stored, and not shown: {', '.join(feed.secrets)}.")
    if feed and feed.next_fetch_at:
        typer.echo(f'The schedule is "{feed.schedule}", next at {local_time(feed.next_fetch_at)}.')
    if feed and feed.late_since:
        typer.secho("The feed is late.", fg="yellow")
    if deliveries:
        rows = (
            (job.id, local_time(job.created_at), job.title, state_text(job), counts_text(job))
            for job in deliveries
        )
        print_table(["Job", "Time", "Delivery", "State", "Counts"], rows)


def _print_layout(layout: Layout) -> None:
    unmapped = "" if layout.preset else "(left out)"
    rows = [
        (one.header, "@".join(filter(None, (one.field, one.store))) or unmapped, one.example)
        for one in layout.columns
    ]
    rows += [("(formula)", target, text) for target, text in layout.formulas.items()]
    rows += [("(fixed)", field, value) for field, value in layout.fixed.items()]
    if rows:
        print_table(["Column", "Field", "Example"], rows)

    sentences = {
        "The preset %s gives the other fields.": layout.preset,
        "A product is each %s.": layout.records,
        "The sheets are %s.": ", ".join(layout.sheets),
        "The header is row %s.": layout.header_row,
        "Rows are taken where %s.": layout.filter,
        "Products are matched by %s.": layout.match_by,
        "Variants differ by %s.": ", ".join(layout.vary_by),
        'SKUs start with "%s".': layout.sku_prefix,
        "Stock goes to the source %s.": layout.stock_source,
    }
    for sentence, value in sentences.items():
        if value:
            typer.echo(printable(sentence % value))
    if not (layout.gives_skus or layout.match_by):
        typer.secho('No column is the SKU yet. Name it: --column "HEADER=sku".', fg="yellow")


def _print_rules(rules: Rules) -> None:
    if rules.only:
        typer.echo(f"It may only {rules.only} products.")
    if rules.missing is not Missing.KEEP:
        effect = "disabled" if rules.missing is Missing.DISABLE else "put out of stock"
        typer.echo(f"Products that a delivery lacks are {effect}.")
    if rules.write:
        pairs = ", ".join(f"{field} {when}" for field, when in rules.write.items())
        typer.echo(f"Fields are written: {pairs}.")
    if rules.priority is not None:
        typer.echo(f"Its priority is {rules.priority}.")


def print_offers(offers: list[ShownOffer]) -> None:
    if not offers:
        typer.echo("No supplier has delivered this product.")
        return
    rows = [
        (
            one.supplier,
            *("" if n is None else n for n in (one.priority, one.quantity, one.cost, one.price)),
            {True: "yes", False: "no", None: ""}[one.in_stock],
            f"missing since {local_time(one.missing_since)}"
            if one.missing_since
            else local_time(one.arrived_at),
            ", ".join(one.won),
        )
        for one in offers
    ]
    headings = ["Supplier", "Priority", "Quantity", "Cost", "Price", "In stock", "Delivered", "Won"]
    print_table(headings, rows)


def _way_in(supplier: Supplier, feed: FeedView | None) -> str:
    places = [
        f"{supplier.folder}/pending" if supplier.uses_folder else None,
        feed.url if feed else None,
    ]
    return " or from ".join(["by upload", *filter(None, places)])
