"""`skuway mapping`."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

import skuway.job_modules  # noqa: F401
from skuway.cli.opening import command_line_actor, open_tenant
from skuway.cli.options import ConfigOption, JsonOption, TenantOption
from skuway.cli.output import fail, print_json, print_table, printable
from skuway.hub.catalog.structure import freshest_structure
from skuway.hub.editing import mappings as editing
from skuway.hub.editing.mappings_csv import export_mappings, import_mappings
from skuway.hub.intake.mapping.terms import Term, TermKind
from skuway.hub.intake.sources import LOGIDAV

app = typer.Typer(
    add_completion=False, no_args_is_help=True, help="Map suppliers' ids and names to the shop's."
)

KindArgument = Annotated[TermKind, typer.Argument(metavar="KIND", help=", ".join(TermKind))]
ValueArgument = Annotated[str, typer.Argument(metavar="VALUE", help="As the supplier sends it.")]
AttributeOption = Annotated[str, typer.Option(help="For an option: the shop's attribute code.")]
SourceOption = Annotated[str, typer.Option(help="logidav, or a supplier's name.")]


@app.command()
def waiting(
    limit: Annotated[int, typer.Option(min=1, max=100_000, help="How many to list.")] = 200,
    config: ConfigOption = None,
    tenant: TenantOption = "default",
    as_json: JsonOption = False,
) -> None:
    """List the unknown values that products wait for."""
    with open_tenant(config, tenant) as opened:
        found = editing.unknown_values(opened, limit)

    if as_json:
        print_json(found)
    elif found:
        rows = [
            (one.source, one.kind, one.attribute, one.value, one.products, _matches(one))
            for one in found
        ]
        print_table(["Source", "Kind", "Attribute", "Value", "Products", "Closest"], rows)
    else:
        typer.echo("No product waits for a mapping.")


@app.command("list")
def list_command(
    config: ConfigOption = None, tenant: TenantOption = "default", as_json: JsonOption = False
) -> None:
    """List the mappings."""
    with open_tenant(config, tenant) as opened:
        found = editing.list_mappings(opened)

    if as_json:
        print_json(found)
    elif found:
        rows = [(one.source, one.kind, one.attribute, one.value, _target(one)) for one in found]
        print_table(["Source", "Kind", "Attribute", "Value", "In the shop"], rows)
    else:
        typer.echo("No mappings.")


@app.command("set")
def set_command(
    kind: KindArgument,
    value: ValueArgument,
    target: Annotated[
        str | None, typer.Argument(metavar="[TARGET]", help="The shop's name, code, path or id.")
    ] = None,
    ignore: Annotated[bool, typer.Option("--ignore", help="Leave the value out.")] = False,
    attribute: AttributeOption = "",
    source: SourceOption = LOGIDAV,
    config: ConfigOption = None,
    tenant: TenantOption = "default",
    as_json: JsonOption = False,
) -> None:
    """Map a value. The products that wait for it go on."""
    if ignore == (target is not None):
        fail("Give either a target or --ignore.")
    with open_tenant(config, tenant) as opened:
        freshest_structure(opened)
        term = Term(kind, value, attribute)
        count = editing.set_mapping(opened, source, term, target, command_line_actor())
    _print_mapped(count, as_json)


@app.command()
def create(
    kind: Annotated[TermKind, typer.Argument(metavar="KIND", help="option or category")],
    value: ValueArgument,
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="Its label or path, if not the value.")
    ] = None,
    attribute: AttributeOption = "",
    source: SourceOption = LOGIDAV,
    config: ConfigOption = None,
    tenant: TenantOption = "default",
    as_json: JsonOption = False,
) -> None:
    """Create an option or a category in the shop, and map a value to it."""
    with open_tenant(config, tenant) as opened:
        term = Term(kind, value, attribute)
        count = editing.create_in_shop(opened, source, term, name, command_line_actor())
    _print_mapped(count, as_json)


@app.command()
def remove(
    kind: KindArgument,
    value: ValueArgument,
    attribute: AttributeOption = "",
    source: SourceOption = LOGIDAV,
    config: ConfigOption = None,
    tenant: TenantOption = "default",
    as_json: JsonOption = False,
) -> None:
    """Remove a mapping. Products keep what it gave them."""
    with open_tenant(config, tenant) as opened:
        editing.remove_mapping(opened, source, Term(kind, value, attribute))
    if as_json:
        print_json({"removed": 1})
    else:
        typer.echo("Removed.")


@app.command("export")
def export_command(config: ConfigOption = None, tenant: TenantOption = "default") -> None:
    """Write the mappings, and the values that wait, to standard output as CSV."""
    with open_tenant(config, tenant) as opened, TemporaryDirectory(prefix="skuway-") as folder:
        export_mappings(opened, path := Path(folder, "mappings.csv"))
        sys.stdout.buffer.write(path.read_bytes())


@app.command("import")
def import_command(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="CSV or XLSX.")],
    encoding: Annotated[str, typer.Option(help="If the file is not UTF-8.")] = "utf-8",
    config: ConfigOption = None,
    tenant: TenantOption = "default",
    as_json: JsonOption = False,
) -> None:
    """Set the mappings of a file. Exits with 1 if a row is refused."""
    with open_tenant(config, tenant) as opened:
        imported = import_mappings(opened, file, file.name, command_line_actor(), encoding)

    if as_json:
        print_json(imported)
    else:
        typer.echo(f"{imported.mapped} mapped, {len(imported.problems)} refused.")
        for problem in imported.problems:
            typer.echo(printable(problem))
    raise typer.Exit(1 if imported.problems else 0)


def _print_mapped(count: int, as_json: bool) -> None:
    if as_json:
        print_json({"products": count})
    elif count:
        typer.echo(
            f"Mapped. A worker or `skuway heartbeat` now takes up the {count:,} that waited."
        )
    else:
        typer.echo("Mapped.")


def _matches(unknown: editing.UnknownValue) -> str:
    return ", ".join(match.label for match in unknown.matches)


def _target(mapping: editing.Mapping) -> str:
    if mapping.target is None:
        return "(left out)"
    return mapping.label or f"{mapping.target} (no longer in the shop)"
