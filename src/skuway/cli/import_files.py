"""`skuway import`: the loader alone. It opens the settings only where it needs them."""

import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, NoReturn

import typer
from msgspec.structs import replace

from skuway.cli.import_advice import WITH_FLAGS
from skuway.cli.import_receipt import Report, with_progress
from skuway.cli.options import ConfigOption, JsonOption, TenantOption
from skuway.cli.output import fail, print_json, printable
from skuway.exchange import ExchangeUnavailable
from skuway.formats.options import DateOrder, DecimalMark, ReadOptions
from skuway.importer.direct import Import
from skuway.magento.destination import LoadOptions, open_destination
from skuway.product.change import Action
from skuway.product.outcome import Outcome
from skuway.product.problem import Problem, ProblemError

app = typer.Typer(add_completion=False)

SPELLING = "How the files are written"


@app.command()
def import_files(
    files: Annotated[
        list[Path],
        typer.Argument(metavar="FILE...", help="CSV, XLSX or Magento's bulk JSON, in any order."),
    ],
    shop: Annotated[
        str | None,
        typer.Option(
            metavar="URL",
            help="mysql://user:password@host:3306/magento, or sqlite:///FILE for a sandbox."
            " Without it, the shop of the settings.",
        ),
    ] = None,
    media: Annotated[
        str | None, typer.Option(metavar="DIR", help="The shop's pub/media, or an sftp:// address.")
    ] = None,
    images: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where image files are, if not beside the first file."),
    ] = None,
    allow_host: Annotated[
        list[str] | None,
        typer.Option(metavar="HOST", help="A private host that images may come from. Repeatable."),
    ] = None,
    store: Annotated[
        str | None,
        typer.Option(metavar="CODE", help="The store view of rows and items that name none."),
    ] = None,
    mode: Annotated[Action, typer.Option(help="What to do with the products.")] = Action.UPSERT,
    create_options: Annotated[
        bool, typer.Option("--create-options", help="Add the options that the shop lacks.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show each field before and after. Write nothing.")
    ] = False,
    refused: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where refused rows go, if not to a temporary folder."),
    ] = None,
    keep_undo: Annotated[
        bool, typer.Option("--keep-undo", help="Keep the earlier values, for `skuway undo`.")
    ] = False,
    encoding: Annotated[
        str, typer.Option(help="Such as cp1252 or utf-16.", rich_help_panel=SPELLING)
    ] = "utf-8",
    decimal_mark: Annotated[
        DecimalMark | None, typer.Option(help="Settles 1.234 and 1,234.", rich_help_panel=SPELLING)
    ] = None,
    date_order: Annotated[
        DateOrder | None, typer.Option(help="Settles 01/02/2026.", rich_help_panel=SPELLING)
    ] = None,
    list_separator: Annotated[
        str, typer.Option(help="Between the members of a list in a cell.", rich_help_panel=SPELLING)
    ] = ",",
    as_json: JsonOption = False,
    config: ConfigOption = None,
    tenant: TenantOption = "default",
) -> None:
    """Load files into a shop. Exit 0: all written; 1: some refused; 2: unreadable or stopped."""
    if not list_separator:
        fail("--list-separator cannot be empty.")
    reading = ReadOptions(encoding, decimal_mark, date_order, list_separator, store, mode)
    if media and "://" not in media and not dry_run and not Path(media).is_dir():
        notice = "Images will create it: check that it is the shop's pub/media."
        typer.echo(f"There is no folder {printable(media)} yet. {notice}", err=True)
    loading = LoadOptions(
        media=media,
        images=images or files[0].parent,
        allowed_hosts=allow_host or (),
        dry_run=dry_run,
        create_options=create_options,
    )
    try:
        run = Import(_by_name(files), reading)
    except ProblemError as error:
        _give_up(error.problem, as_json)

    report = Report(run.receipt, dry_run=dry_run, as_json=as_json)
    if shop and not keep_undo and not _has_settings(config):
        outcomes = _load(run, shop, loading, report)
    else:
        from skuway.cli.import_settings import load_with_settings

        outcomes = load_with_settings(run, shop, loading, config, tenant, keep_undo, report)

    # A dry run shows its progress by printing each product.
    if sys.stderr.isatty() and (as_json or not dry_run):
        outcomes = with_progress(outcomes, run.count)

    try:
        for outcome in outcomes:
            report.add(outcome)
        if run.receipt.refused and (refused or not dry_run):
            report.refused_files = run.write_refused(_folder_for_refused(refused))
    except (ProblemError, ExchangeUnavailable, OSError) as error:
        problem = (
            error.problem if isinstance(error, ProblemError) else Problem("stopped", str(error))
        )
        if not report.count:
            _give_up(problem, as_json)
        report.stopped_by = problem

    report.show()
    raise typer.Exit(2 if report.stopped_by else 1 if run.receipt.refused else 0)


def _load(run: Import, url: str, options: LoadOptions, report: Report) -> Iterator[Outcome]:
    with open_destination(url) as shop:
        report.stale_caches = shop.stale_caches
        yield from run.load(shop, options)


def _has_settings(config: Path | None) -> bool:
    """Asked without loading them, which takes longer than a small import."""
    has_variables = any(name.upper().startswith("SKUWAY_SHOP") for name in os.environ)
    has_files = any(Path(name).exists() for name in ("skuway.toml", "skuway.db"))
    return bool(config) or has_variables or has_files


def _by_name(files: list[Path]) -> dict[str, Path]:
    """Call a file by its name alone, unless another has the same."""
    names = [file.name for file in files]
    return {file.name if names.count(file.name) == 1 else str(file): file for file in files}


def _folder_for_refused(chosen: Path | None) -> Path:
    """Never the input's folder unasked: it may be read-only, or a folder that is watched."""
    if chosen is None:
        return Path(tempfile.mkdtemp(prefix="skuway-refused-"))
    chosen.mkdir(parents=True, exist_ok=True)
    return chosen


def _give_up(problem: Problem, as_json: bool) -> NoReturn:
    problem = replace(problem, remedy=WITH_FLAGS.get(problem.remedy, problem.remedy))
    if as_json:
        print_json({"error": problem})
    fail(printable(problem))
