"""`skuway drift`."""

from itertools import chain
from typing import Annotated

import typer

import skuway.job_modules  # noqa: F401
from skuway.cli.job_text import print_job
from skuway.cli.opening import command_line_actor, open_tenant
from skuway.cli.options import ConfigOption, JsonOption, TenantOption
from skuway.cli.output import fail, print_json, print_table
from skuway.hub.follow.findings import (
    Drift,
    DriftKind,
    DriftSelection,
    all_drift,
    count_drift,
    list_drift,
)
from skuway.hub.follow.jobs import COMPARED, NOT_LIVE, run_now, start_check, start_settling
from skuway.hub.follow.settling import Winner
from skuway.runtime.jobs.records import JobRecord
from skuway.runtime.storage.installation import Tenant

app = typer.Typer(add_completion=False)

PRODUCTS_SHOWN = 200
CHARACTERS_SHOWN = 100

_KINDS = {
    DriftKind.DIFFERS: "different",
    DriftKind.MISSING_IN_SHOP: "missing in the shop",
    DriftKind.MISSING_IN_HUB: "created in the shop",
    DriftKind.STRANDED: "in stock but shown as sold out",
}


@app.command()
def drift(
    skus: Annotated[
        list[str] | None, typer.Argument(metavar="[SKU]...", help="Only these products.")
    ] = None,
    field: Annotated[
        list[str] | None, typer.Option(help="Only this field, such as price or name@fr.")
    ] = None,
    kind: Annotated[DriftKind | None, typer.Option(help="Only this kind of drift.")] = None,
    publish_ours: Annotated[
        bool, typer.Option("--publish-ours", help="Put the selected values back in the shop.")
    ] = False,
    take_theirs: Annotated[
        bool, typer.Option("--take-theirs", help="Accept the selected changes.")
    ] = False,
    everything: Annotated[
        bool, typer.Option("--all", help="Settle all drift, when nothing narrows it.")
    ] = False,
    config: ConfigOption = None,
    tenant: TenantOption = "default",
    as_json: JsonOption = False,
) -> None:
    """List what others have changed in the shop, or settle it."""
    selection = DriftSelection(skus or None, field or None, kind)
    if publish_ours and take_theirs:
        fail("Give either --publish-ours or --take-theirs.")
    if (publish_ours or take_theirs) and selection == DriftSelection() and not everything:
        fail("Say what to settle: SKUs, --field, --kind, or --all.")

    with open_tenant(config, tenant) as opened:
        check = run_now(opened, start_check(opened, command_line_actor(), selection.skus))
        if skus and not any(check.counts.values()):
            fail("Neither the hub nor the shop has any of these SKUs.", 1)

        if publish_ours or take_theirs:
            _settle(opened, Winner.OURS if publish_ours else Winner.THEIRS, selection, as_json)
        elif as_json:
            products = list(chain.from_iterable(all_drift(opened, selection)))
            looked = {name: check.counts.get(name, 0) for name in (COMPARED, NOT_LIVE)}
            print_json({"job_id": check.id, **looked, "products": products})
        else:
            _print_report(opened, check, selection)


def _settle(tenant: Tenant, winner: Winner, selection: DriftSelection, as_json: bool) -> None:
    job = run_now(tenant, start_settling(tenant, command_line_actor(), winner, selection))
    print_job(tenant, job.id, as_json)

    if not job.total:
        typer.echo("Nothing in this selection has drifted.", err=True)
    elif winner is Winner.OURS:
        typer.echo("A running worker publishes them now; or run: skuway heartbeat", err=True)
    raise typer.Exit(1 if job.counts.get("refused") else 0)


def _print_report(tenant: Tenant, check: JobRecord, selection: DriftSelection) -> None:
    counts = count_drift(tenant, selection)
    if shown := list_drift(tenant, selection, limit=PRODUCTS_SHOWN):
        print_table(["SKU", "Field", "Ours", "Theirs"], chain.from_iterable(map(_rows, shown)))
        if more := sum(counts.values()) - len(shown):
            typer.echo(f"And {more:,} more: --json lists them all.")
        typer.echo()

    found = ", ".join(f"{count:,} {_KINDS[kind]}" for kind, count in counts.items() if count)
    typer.echo(f"Products compared: {check.counts.get(COMPARED, 0):,}. Drift: {found or 'none'}.")
    if not_live := check.counts.get(NOT_LIVE):
        typer.echo(f"With a change that is not live: {not_live:,}.")


def _rows(drift: Drift) -> list[tuple[str, ...]]:
    if drift.kind is DriftKind.DIFFERS:
        return [(drift.sku, one.field, _cell(one.ours), _cell(one.theirs)) for one in drift.fields]
    if drift.kind is DriftKind.STRANDED:
        return [(drift.sku, "", "in stock", "shown as out of stock")]
    sides = ("missing", "present")
    return [(drift.sku, "", *(sides if drift.kind is DriftKind.MISSING_IN_HUB else sides[::-1]))]


def _cell(value: object) -> str:
    if value is None or value == []:
        return "-"
    text = "; ".join(map(str, value)) if isinstance(value, list) else str(value)
    return text[:CHARACTERS_SHOWN] + ("…" if len(text) > CHARACTERS_SHOWN else "")
