"""`skuway trace`."""

from typing import Annotated

import typer

from skuway.cli.job_text import local_time
from skuway.cli.opening import open_tenant
from skuway.cli.options import ConfigOption, JsonOption, TenantOption
from skuway.cli.output import fail, print_json, print_table
from skuway.hub.publish.trace import NOT_IN_SHOP, Trace, TraceEvent, trace
from skuway.product.not_for_sale import LABELS

app = typer.Typer(add_completion=False)

_REASONS = {str(reason): label for reason, label in LABELS.items()} | {
    NOT_IN_SHOP: "not in the shop"
}


@app.command()
def trace_command(
    sku: Annotated[str, typer.Argument(metavar="SKU")],
    config: ConfigOption = None,
    tenant: TenantOption = "default",
    as_json: JsonOption = False,
) -> None:
    """Show where a SKU is, and each step that took it there."""
    with open_tenant(config, tenant) as opened:
        found = trace(opened, sku, asks_shop=True)
        is_sandbox = opened.is_sandbox

    if found is None:
        fail(f'No file or person has told the hub of the SKU "{sku}".', 1)
    if as_json:
        print_json(found)
        return

    _print_summary(found, is_sandbox)
    rows = [(local_time(step.at), step.version, _told(step)) for step in found.steps]
    print_table(["When", "Version", "Step"], rows)


def _print_summary(found: Trace, is_sandbox: bool) -> None:
    typer.echo(f"{found.sku} is {found.state}. {found.reason or ''}".strip())
    if found.magento_id:
        typer.echo(f"Magento id: {found.magento_id}{' (sandbox)' if is_sandbox else ''}")
    if found.url:
        typer.echo(f"URL: {found.url}")
    if found.not_for_sale:
        reasons = (_REASONS.get(reason, reason) for reason in found.not_for_sale)
        typer.echo(f"Not for sale: {'; '.join(reasons)}.")
    if not found.is_indexed:
        typer.echo("Magento's indexers have not yet taken its last change in.")
    typer.echo()


def _told(step: TraceEvent) -> str:
    place = f"{step.file}, position {step.position}" if step.position else step.file
    job = f" (job {step.job_id})" if step.job_id else ""
    fields = f": {', '.join(step.fields)}" if step.fields else ""

    match step.stage:
        case "turned_away":
            text = f"Refused from {place}{job}{fields}."
        case "waiting":
            text = f"Waits, from {place}{job}."
        case "saved":
            done = "Sent again" if step.result == "unchanged" else str(step.result).capitalize()
            how = f"from {place}" if place else f"by {step.who}, {str(step.kind).replace('_', ' ')}"
            text = f"{done} {how}{job}{fields}."
        case "exported":
            text = f"Exported in {step.file}."
        case "answered":
            text = f"The shop answered {step.result} in {step.file}."
    return f"{text} {step.detail or ''}".strip()
