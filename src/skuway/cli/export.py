"""`skuway export`: the hub's or the shop's products as a file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from skuway.cli.opening import open_tenant
from skuway.cli.options import ConfigOption, JsonOption, TenantOption
from skuway.cli.output import fail, print_json
from skuway.formats.export import ExportFormat
from skuway.hub.catalog.search.finder import Selection
from skuway.hub.export.files import Side, export_hub, export_shop
from skuway.product.change import ADMIN
from skuway.product.problem import ProblemError, Refused
from skuway.runtime.jobs.failures import describe
from skuway.runtime.settings.root import DEFAULT_TENANT

app = typer.Typer(add_completion=False)


@app.command()
def export(
    file: Annotated[Path, typer.Argument(help="Its name ends in .csv, .xlsx or .jsonl.")],
    side: Annotated[Side, typer.Option("--from", help="Whose products.")] = Side.HUB,
    shop: Annotated[
        str | None,
        typer.Option(metavar="URL", help="Read this shop, and not that of the settings."),
    ] = None,
    search: Annotated[str, typer.Option(help="Words in the SKU or the name.")] = "",
    filters: Annotated[
        list[str] | None,
        typer.Option("--filter", help="Such as price>=100, color=Red or name~sofa. Repeatable."),
    ] = None,
    skus: Annotated[list[str] | None, typer.Option("--sku", help="Repeatable.")] = None,
    columns: Annotated[
        list[str] | None,
        typer.Option("--column", help="Only these, such as name, name@fr or qty. Repeatable."),
    ] = None,
    store: Annotated[
        str, typer.Option(metavar="CODE", help="The store view whose values the filters test.")
    ] = ADMIN,
    images: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Copy the images that the hub holds here.")
    ] = None,
    config: ConfigOption = None,
    tenant_name: TenantOption = DEFAULT_TENANT,
    as_json: JsonOption = False,
) -> None:
    """Write products as Magento CSV, XLSX or JSONL. `skuway import` reads all three."""
    suffix = file.suffix.lower().removeprefix(".")
    if suffix not in list(ExportFormat):
        fail(f"The name {file.name} must end in .csv, .xlsx or .jsonl, to say what to write.")
    if images and (shop or side is Side.SHOP):
        fail("--images is for the hub's products. The shop's images are in its pub/media.")
    kind, selection = ExportFormat(suffix), Selection(search, filters or (), store, skus or None)
    chosen = [code for given in columns or () for code in given.split(",") if code.strip()]

    try:
        with _replacing(file) as draft:
            if shop:
                count = export_shop(shop, selection, kind, draft, columns=chosen)
            else:
                with open_tenant(config, tenant_name) as tenant:
                    if side is Side.SHOP:
                        count = export_shop(tenant.shop, selection, kind, draft, columns=chosen)
                    else:
                        count = export_hub(tenant, selection, kind, draft, images, columns=chosen)
    except (ProblemError, OSError) as error:
        fail(describe(error), 1 if isinstance(error, Refused) else 2)

    if as_json:
        print_json({"file": str(file), "format": kind, "products": count})
    else:
        typer.echo(f"Wrote {count:,} {'product' if count == 1 else 'products'} to {file}.")


@contextmanager
def _replacing(file: Path) -> Iterator[Path]:
    """An export that stops halfway must not look like a whole one, nor spoil an earlier one."""
    if not file.parent.is_dir():
        fail(f"There is no folder {file.parent}.")
    with TemporaryDirectory(prefix=".skuway-", dir=file.parent) as folder:
        draft = Path(folder, file.name)
        yield draft
        draft.replace(file)
