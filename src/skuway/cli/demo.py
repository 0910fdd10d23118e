"""`skuway demo`."""

import logging
import os
from typing import Annotated

import typer

import skuway.job_modules  # noqa: F401
from skuway.cli.heartbeat import print_report
from skuway.cli.opening import errors_as_sentences
from skuway.cli.output import fail, print_table
from skuway.cli.stopping import treat_sigterm_as_ctrl_c, wait_for_stop_signal
from skuway.cli.supplier_text import print_offers, print_suppliers
from skuway.hub.intake.suppliers.product_range import list_offers
from skuway.hub.intake.suppliers.store import list_suppliers
from skuway.runtime.jobs.heartbeat import run_heartbeat
from skuway.runtime.jobs.logs import start_logging
from skuway.runtime.jobs.records import iter_problems, list_jobs
from skuway.runtime.jobs.tables import State
from skuway.runtime.storage.installation import Tenant

app = typer.Typer(add_completion=False)

_SHARED_SKU = "AM-SEV-BLEU"


@app.command()
def demo(
    once: Annotated[bool, typer.Option("--once", help="Print the receipts and exit.")] = False,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 0,
) -> None:
    """Send a sample catalog over FTP into a sandbox shop, then open the web app on it."""
    from skuway.demo.feeds import add_suppliers
    from skuway.demo.installation import demo_tenant

    # A SKUWAY_ environment variable could point the demo at a real shop.
    for name in [name for name in os.environ if name.upper().startswith("SKUWAY_")]:
        del os.environ[name]
    start_logging("text", logging.ERROR)
    treat_sigterm_as_ctrl_c()

    _heading("A furniture supplier puts three files on an FTP server")
    with errors_as_sentences(), demo_tenant() as (tenant, server):
        _run_due_work(tenant)
        _print_receipts(tenant)
        _print_problems(tenant)

        _heading("Two more suppliers: a French price list, and an hourly stock feed by EAN")
        add_suppliers(tenant, server)
        _run_due_work(tenant)
        print_suppliers(tenant, list_suppliers(tenant))
        _heading(f"The workshop has run out of {_SHARED_SKU}, so the wholesaler sets its price")
        print_offers(list_offers(tenant, _SHARED_SKU))
        if not once:
            _serve(tenant, port)


def _run_due_work(tenant: Tenant) -> None:
    report = run_heartbeat(tenant.installation)
    print_report(report)
    if report.left or list_jobs(tenant, states=[State.FAILED]):
        fail("The demo did not run to its end.", 1)


def _print_receipts(tenant: Tenant) -> None:
    from skuway.demo.installation import receipts

    rows = sorted(receipts(tenant).values(), key=lambda row: row["sku"])
    _heading(f"{len(rows)} receipts from the sandbox shop")
    columns = ("sku", "magento_id", "version", "result", "url")
    print_table(
        ["SKU", "Magento id", "Version", "Result", "Page"],
        ([row[column] for column in columns] for row in rows),
    )


def _print_problems(tenant: Tenant) -> None:
    _heading("The last file has mistakes, on purpose")
    for job in reversed(list_jobs(tenant)):
        for problem in iter_problems(tenant, job.id):
            typer.echo(f"- {problem}")


def _serve(tenant: Tenant, port: int) -> None:
    from skuway.runtime.access.credentials import new_password
    from skuway.runtime.access.rights import Role
    from skuway.runtime.access.users import add_user
    from skuway.runtime.jobs.worker import Worker
    from skuway.web.server import serving

    password = new_password()
    user = add_user(tenant, "admin", password, Role.ADMIN)
    folder = tenant.installation.folder
    with Worker(tenant.installation), serving(tenant.installation, port=port) as url:
        _heading("The web app is running")
        typer.echo(f"  Address   {url}\n  User      {user.name}\n  Password  {password}")
        typer.echo(f"\nOther commands reach this demo with --config {folder / 'skuway.toml'}")
        typer.echo("Ctrl-C stops it and removes its data.")
        wait_for_stop_signal()


def _heading(text: str) -> None:
    typer.secho(f"\n{text}", bold=True)
