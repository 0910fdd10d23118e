"""`skuway supplier`: suppliers' mappings, feeds and files."""

from pathlib import Path
from typing import Annotated, NoReturn

import typer

import skuway.job_modules  # noqa: F401
from skuway.cli.job_text import print_job
from skuway.cli.opening import command_line_actor, open_tenant
from skuway.cli.options import ConfigOption, JsonOption, TenantOption
from skuway.cli.output import print_json
from skuway.cli.receipt_text import print_dry_run
from skuway.cli.supplier_save import Name, save
from skuway.cli.supplier_text import print_offers, print_supplier, print_suppliers
from skuway.hub.intake.feeds.jobs import NOT_MODIFIED, request_fetch
from skuway.hub.intake.feeds.sampling import downloaded, saved_access
from skuway.hub.intake.feeds.store import find_feed
from skuway.hub.intake.job import submit
from skuway.hub.intake.suppliers import store
from skuway.hub.intake.suppliers.product_range import list_offers
from skuway.hub.intake.suppliers.removal import remove_supplier
from skuway.hub.intake.taking import preview
from skuway.runtime.jobs.heartbeat import run_one_job
from skuway.runtime.jobs.tables import State
from skuway.runtime.settings.root import DEFAULT_TENANT
from skuway.runtime.storage.installation import Tenant

app = typer.Typer(
    help="Map a supplier's own columns, and fetch or upload their files.",
    no_args_is_help=True,
    add_completion=False,
)

DryRun = Annotated[bool, typer.Option("--dry-run", help="Show what would change. Write nothing.")]

app.command()(save)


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
            print_suppliers(tenant, suppliers)


@app.command()
def show(
    name: Name,
    config: ConfigOption = None,
    tenant_name: TenantOption = DEFAULT_TENANT,
    as_json: JsonOption = False,
) -> None:
    """Show a supplier's mapping, feed and last deliveries."""
    with open_tenant(config, tenant_name) as tenant:
        print_supplier(tenant, store.get_supplier(tenant, name), as_json)


@app.command()
def offers(
    sku: Annotated[str, typer.Argument(help="The product's SKU.")],
    config: ConfigOption = None,
    tenant_name: TenantOption = DEFAULT_TENANT,
    as_json: JsonOption = False,
) -> None:
    """Show what each supplier offers for a product, and whose cost and price it has."""
    with open_tenant(config, tenant_name) as tenant:
        (print_json if as_json else print_offers)(list_offers(tenant, sku))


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
    file: Annotated[Path, typer.Argument(help="The supplier's file.")],
    dry_run: DryRun = False,
    config: ConfigOption = None,
    tenant_name: TenantOption = DEFAULT_TENANT,
    as_json: JsonOption = False,
) -> None:
    """Take a file into the catalog. Exit 1: some rows are refused or wait; 2: it is unreadable."""
    with open_tenant(config, tenant_name) as tenant:
        store.get_supplier(tenant, name)
        if dry_run:
            _try(tenant, name, file, file.name, as_json)

        with file.open("rb") as content:
            job_id = submit(
                tenant, name, tenant.files.put(content), file.name, command_line_actor()
            )
        _see_through(tenant, job_id, as_json)


@app.command()
def fetch(
    name: Name,
    dry_run: DryRun = False,
    config: ConfigOption = None,
    tenant_name: TenantOption = DEFAULT_TENANT,
    as_json: JsonOption = False,
) -> None:
    """Fetch the feed now and take it in. It exits as `upload` does."""
    with open_tenant(config, tenant_name) as tenant:
        if dry_run:
            with downloaded(tenant, saved_access(tenant, name)) as (path, file_name):
                _try(tenant, name, path, file_name, as_json)

        job = run_one_job(tenant, request_fetch(tenant, name, command_line_actor()))
        feed = find_feed(tenant, name)
        if job.state == State.FINISHED and not job.counts and feed and feed.last_fetch:
            _see_through(tenant, feed.last_fetch.job_id, as_json)

        print_job(tenant, job.id, as_json)
        if job.counts.get(NOT_MODIFIED) and not as_json:
            typer.echo("The feed has not changed since it was last fetched.")
    raise typer.Exit(0 if job.state == State.FINISHED else 2)


def _try(tenant: Tenant, supplier: str, path: Path, name: str, as_json: bool) -> NoReturn:
    with preview(tenant, supplier, path, name) as (contents, results):
        receipt = print_dry_run(tenant, contents, results, as_json)
    raise typer.Exit(int(receipt.needs_a_person))


def _see_through(tenant: Tenant, job_id: int, as_json: bool) -> NoReturn:
    job = run_one_job(tenant, job_id)
    print_job(tenant, job_id, as_json)
    if job.state == State.FAILED:
        raise typer.Exit(1 if any(job.counts.values()) else 2)
    is_left_over = not job.ended_at or any(map(job.counts.get, ("refused", "waiting", "held")))
    raise typer.Exit(int(is_left_over))
