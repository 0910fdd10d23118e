"""`skuway supplier`: column mappings for suppliers' own spreadsheets."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

import skuway.job_modules  # noqa: F401
from skuway.cli.import_receipt import difference_line
from skuway.cli.job_text import print_job
from skuway.cli.opening import command_line_actor, open_tenant
from skuway.cli.options import ConfigOption, JsonOption, TenantOption
from skuway.cli.output import fail, print_json, print_table, printable
from skuway.formats.options import DateOrder, DecimalMark
from skuway.formats.supplier.layout import Column, Layout
from skuway.formats.table import column_name
from skuway.hub.catalog.differences import Wording
from skuway.hub.catalog.records import Saved
from skuway.hub.catalog.structure import current_structure
from skuway.hub.intake.job import submit
from skuway.hub.intake.suppliers import store
from skuway.hub.intake.suppliers.removal import remove_supplier
from skuway.hub.intake.taking import preview
from skuway.product.outcome import Result
from skuway.product.problem import Problem
from skuway.runtime.jobs.heartbeat import run_one_job
from skuway.runtime.jobs.tables import State
from skuway.runtime.settings.root import DEFAULT_TENANT

app = typer.Typer(
    help="Map a supplier's own CSV or XLSX columns, and take in their files.",
    no_args_is_help=True,
    add_completion=False,
)

Name = Annotated[str, typer.Argument(help="The supplier's name, such as acme.")]


@app.command()
def save(
    name: Name,
    sample: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Take the columns from this file.")
    ] = None,
    column: Annotated[
        list[str] | None,
        typer.Option(
            metavar="HEADER=FIELD", help="FIELD@VIEW for a store view, none to leave out."
        ),
    ] = None,
    fixed: Annotated[
        list[str] | None,
        typer.Option(metavar="FIELD=VALUE", help="For rows that give none. No value removes it."),
    ] = None,
    vary_by: Annotated[
        str | None, typer.Option(metavar="CODES", help="What variants differ by, as color,size.")
    ] = None,
    folder: Annotated[
        bool | None,
        typer.Option("--folder/--no-folder", help="Take files from suppliers/NAME/pending."),
    ] = None,
    encoding: Annotated[str | None, typer.Option(help="Such as cp1252 or utf-16.")] = None,
    decimal_mark: Annotated[DecimalMark | None, typer.Option(help="Settles 1.234.")] = None,
    date_order: Annotated[DateOrder | None, typer.Option(help="Settles 01/02/2026.")] = None,
    list_separator: Annotated[str | None, typer.Option(help="Between members of a list.")] = None,
    config: ConfigOption = None,
    tenant_name: TenantOption = DEFAULT_TENANT,
    as_json: JsonOption = False,
) -> None:
    """Add a supplier, or change what is named here and keep the rest."""
    with open_tenant(config, tenant_name) as tenant:
        supplier = store.find_supplier(tenant, name) or store.Supplier(name)
        supplier.uses_folder = supplier.uses_folder if folder is None else folder

        layout = supplier.layout
        layout.encoding = encoding or layout.encoding
        layout.decimal_mark = decimal_mark or layout.decimal_mark
        layout.date_order = date_order or layout.date_order
        layout.list_separator = list_separator or layout.list_separator
        if vary_by is not None:
            layout.vary_by = vary_by.replace(",", " ").split()
        if sample:
            store.add_columns(tenant, supplier, sample, sample.name)
        _map_columns(layout, column or [])
        _fix_values(layout, fixed or [])

        store.save_supplier(tenant, supplier)
    _show(supplier, as_json)


@app.command("list")
def list_all(
    config: ConfigOption = None,
    tenant_name: TenantOption = DEFAULT_TENANT,
    as_json: JsonOption = False,
) -> None:
    """List the suppliers."""
    with open_tenant(config, tenant_name) as tenant:
        suppliers = store.list_suppliers(tenant)
    if as_json:
        print_json(suppliers)
    else:
        rows = ((one.name, len(one.layout.columns), _way_in(one)) for one in suppliers)
        print_table(["Name", "Columns", "Files come"], rows)


@app.command()
def show(
    name: Name,
    config: ConfigOption = None,
    tenant_name: TenantOption = DEFAULT_TENANT,
    as_json: JsonOption = False,
) -> None:
    """Show a supplier's mapping."""
    with open_tenant(config, tenant_name) as tenant:
        _show(store.get_supplier(tenant, name), as_json)


@app.command()
def remove(
    name: Name, config: ConfigOption = None, tenant_name: TenantOption = DEFAULT_TENANT
) -> None:
    """Remove a supplier, and drop its files and changes that still wait. Its products stay."""
    with open_tenant(config, tenant_name) as tenant:
        dropped = remove_supplier(tenant, name, command_line_actor())
    typer.echo(f"Removed {name}.")
    if dropped.files:
        typer.echo(f"Files that waited, and are not taken in: {dropped.files:,}.")
    if dropped.products:
        typer.echo(f"Changes that waited for a mapping, and are dropped: {dropped.products:,}.")


@app.command()
def upload(
    name: Name,
    file: Annotated[Path, typer.Argument(help="The supplier's CSV or XLSX file.")],
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what would change. Write nothing.")
    ] = False,
    config: ConfigOption = None,
    tenant_name: TenantOption = DEFAULT_TENANT,
    as_json: JsonOption = False,
) -> None:
    """Take a file into the catalog. Exit 1: some rows are refused or wait; 2: it is unreadable."""
    with open_tenant(config, tenant_name) as tenant:
        store.get_supplier(tenant, name)
        if dry_run:
            with preview(tenant, name, file, file.name) as (contents, results):
                wording = Wording(current_structure(tenant))
                counts = _show_preview(list(results), list(contents.warnings), wording, as_json)
            raise typer.Exit(int(counts[Result.REFUSED] > 0))

        with file.open("rb") as content:
            job_id = submit(
                tenant, name, tenant.files.put(content), file.name, command_line_actor()
            )
        job = run_one_job(tenant, job_id)
        print_job(tenant, job_id, as_json)

    is_left_over = not job.ended_at or any(map(job.counts.get, ("refused", "waiting", "held")))
    if job.state == State.FAILED:
        raise typer.Exit(1 if any(job.counts.values()) else 2)
    raise typer.Exit(int(bool(is_left_over)))


def _map_columns(layout: Layout, pairs: list[str]) -> None:
    for pair in pairs:
        header, is_pair, target = pair.rpartition("=")
        if not is_pair:
            fail(f'--column takes HEADER=FIELD, as in "Prix TTC=price", not "{pair}".')
        known = (one for one in layout.columns if column_name(one.header) == column_name(header))
        if (column := next(known, None)) is None:
            layout.columns.append(column := Column(header.strip()))
        field, _, view = target.strip().partition("@")
        column.field, column.store = field or None, view or None


def _fix_values(layout: Layout, pairs: list[str]) -> None:
    for pair in pairs:
        field, is_pair, value = pair.partition("=")
        if not is_pair:
            fail(f'--fixed takes FIELD=VALUE, as in "product_websites=base", not "{pair}".')
        layout.fixed[field.strip()] = value
    layout.fixed = {field: value for field, value in layout.fixed.items() if value}


def _show(supplier: store.Supplier, as_json: bool) -> None:
    if as_json:
        print_json(supplier)
        return

    layout = supplier.layout
    rows = [
        (one.header, "@".join(filter(None, (one.field, one.store))) or "(left out)", one.example)
        for one in layout.columns
    ]
    rows += [("(fixed)", field, value) for field, value in layout.fixed.items()]
    print_table(["Column", "Field", "Example"], rows)
    if layout.vary_by:
        typer.echo(f"Variants differ by {', '.join(layout.vary_by)}.")
    typer.echo(f"Files come {_way_in(supplier)}.")
    if not layout.header_of("sku"):
        typer.secho('No column is the SKU yet. Name it: --column "HEADER=sku".', fg="yellow")


def _way_in(supplier: store.Supplier) -> str:
    return f"by upload or from {supplier.folder}/pending" if supplier.uses_folder else "by upload"


def _show_preview(
    results: list[Saved], warnings: list[Problem], wording: Wording, as_json: bool
) -> Counter[Result]:
    counts = Counter(saved.result for saved in results)
    if as_json:
        products = [
            {
                "sku": one.sku,
                "result": one.result,
                "differences": wording.differences(one.changes),
                "problems": one.problems,
            }
            for one in results
        ]
        print_json({"counts": counts, "warnings": warnings, "products": products})
        return counts

    for saved in results:
        typer.echo(printable(f"{saved.sku}: {saved.result}"))
        for difference in wording.differences(saved.changes):
            typer.echo(printable(f"  {difference_line(difference)}"))
        for problem in saved.problems:
            typer.echo(printable(f"  {problem}"))
    for warning in warnings:
        typer.echo(printable(warning))
    typer.echo("This was a dry run: nothing was written.")
    return counts
