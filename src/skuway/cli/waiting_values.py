"""What `skuway held` and `skuway suggestion` share."""

from pathlib import Path
from typing import Annotated

import typer

from skuway.cli.opening import command_line_actor, open_tenant
from skuway.cli.options import ConfigOption, JsonOption, TenantOption
from skuway.cli.output import fail, print_json, print_table, printable
from skuway.hub.editing.decisions import (
    Chosen,
    WaitingValue,
    count_waiting_values,
    decide,
    list_waiting_values,
)
from skuway.product.change import ADMIN
from skuway.product.fields import value_field

SkusArgument = Annotated[
    list[str] | None, typer.Argument(metavar="[SKU]...", help="Only these products.")
]
IdsOption = Annotated[
    list[int] | None,
    typer.Option("--id", min=1, max=2**63 - 1, help="One value of the list. Repeatable."),
]
SourceOption = Annotated[str | None, typer.Option(help="logidav, magento, or a supplier's name.")]
AllOption = Annotated[bool, typer.Option("--all", help="All of them, when nothing narrows it.")]
LimitOption = Annotated[int, typer.Option(min=1, max=100_000, help="How many to list.")]

_CHARACTERS_SHOWN = 60


def commands(
    purpose: str,
    *,
    is_held: bool,
    listing: str,
    writing: tuple[str, str],
    dropping: tuple[str, str],
) -> typer.Typer:
    """`writing` and `dropping` are each a command's name and its help."""
    app = typer.Typer(add_completion=False, no_args_is_help=True, help=purpose)

    @app.command("list", help=listing)
    def list_command(
        skus: SkusArgument = None,
        source: SourceOption = None,
        limit: LimitOption = 200,
        config: ConfigOption = None,
        tenant: TenantOption = "default",
        as_json: JsonOption = False,
    ) -> None:
        chosen = Chosen(is_held=is_held, skus=skus or None, source=source)
        _print_values(chosen, limit, config, tenant, as_json)

    def add_decision(name: str, text: str, *, write: bool) -> None:
        @app.command(name, help=text)
        def decision(
            skus: SkusArgument = None,
            ids: IdsOption = None,
            source: SourceOption = None,
            everything: AllOption = False,
            config: ConfigOption = None,
            tenant: TenantOption = "default",
            as_json: JsonOption = False,
        ) -> None:
            chosen = Chosen(is_held=is_held, ids=ids or None, skus=skus or None, source=source)
            _decide_values(chosen, everything, config, tenant, as_json, write=write)

    name, text = writing
    add_decision(name, f"{text} Exits with 1 if one is refused, or none is found.", write=True)
    add_decision(*dropping, write=False)
    return app


def _print_values(
    chosen: Chosen, limit: int, config: Path | None, tenant: str, as_json: bool
) -> None:
    with open_tenant(config, tenant) as opened:
        values = list_waiting_values(opened, chosen, limit=limit)
        total = count_waiting_values(opened, chosen)

    if as_json:
        print_json({"total": total, "values": values})
    elif values:
        print_table(["Id", "SKU", "Field", "Now", "New", "Source"], map(_row, values))
        if more := total - len(values):
            typer.echo(f"And {more:,} more: raise --limit to see them.")
    else:
        typer.echo("No value is held." if chosen.is_held else "No suggestions.")


def _decide_values(
    chosen: Chosen,
    everything: bool,
    config: Path | None,
    tenant: str,
    as_json: bool,
    *,
    write: bool,
) -> None:
    if chosen == Chosen(chosen.is_held) and not everything:
        fail("Say which: SKUs, --id, --source, or --all.")
    with open_tenant(config, tenant) as opened:
        decided = decide(opened, chosen, command_line_actor(), write=write)

    if as_json:
        print_json(decided)
    else:
        for problem in decided.problems:
            typer.echo(printable(problem))
        typer.echo(f"Values {'saved' if write else 'dropped'}: {decided.count:,}.")
        if write and decided.count:
            typer.echo("A running worker publishes them now; or run: skuway heartbeat", err=True)

    is_refused = not all(problem.warning for problem in decided.problems)
    raise typer.Exit(1 if is_refused or not (decided.count or everything) else 0)


def _row(value: WaitingValue) -> tuple[object, ...]:
    field = value_field(value.field, value.store or ADMIN)
    return (value.id, value.sku, field, _cell(value.current), _cell(value.proposed), value.source)


def _cell(value: object) -> str:
    text = "-" if value is None else str(value)
    return text[:_CHARACTERS_SHOWN] + ("…" if len(text) > _CHARACTERS_SHOWN else "")
