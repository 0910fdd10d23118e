"""`skuway supplier save`."""

from collections import defaultdict
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer

from skuway.cli.opening import open_tenant
from skuway.cli.options import ConfigOption, JsonOption, TenantOption
from skuway.cli.output import fail, printable
from skuway.cli.supplier_text import print_supplier
from skuway.formats.documents.flattening import loose_name
from skuway.formats.options import DateOrder, DecimalMark
from skuway.formats.supplier.layout import Column, Layout, PresetName, WeightUnit, split_target
from skuway.formats.table import column_name
from skuway.hub.intake.feeds.sampling import add_columns_from_url
from skuway.hub.intake.feeds.store import FeedChange, changed_settings, save_feed
from skuway.hub.intake.suppliers import store
from skuway.hub.intake.suppliers.rules import Missing, Only, Rules, Write
from skuway.product.problem import Unreadable
from skuway.runtime.settings.root import DEFAULT_TENANT

Name = Annotated[str, typer.Argument(help="The supplier's name, such as acme.")]
Choice = TypeVar("Choice", bound=StrEnum)

_MAPPING, _FORMAT, _FEED = "What the columns mean", "How the files are written", "Where files are"
_RULES = "What a delivery may change"
_ASK = "-"


def _option(panel: str, metavar: str | None, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help, rich_help_panel=panel)


def save(
    name: Name,
    sample: Annotated[Path | None, _option(_MAPPING, "FILE", "Guess the columns from it.")] = None,
    preset: Annotated[
        str | None, _option(_MAPPING, "|".join(PresetName), "The columns of a known format.")
    ] = None,
    column: Annotated[
        list[str] | None,
        _option(_MAPPING, "HEADER=FIELD", "FIELD@VIEW for a store view, none to leave out."),
    ] = None,
    formula: Annotated[
        list[str] | None,
        _option(_MAPPING, "FIELD=FORMULA", "As price=round(\\[Cost] * 2.2, 2). None removes it."),
    ] = None,
    row_filter: Annotated[
        str | None,
        typer.Option(
            "--filter",
            metavar="FORMULA",
            help="Take the rows for which it is true.",
            rich_help_panel=_MAPPING,
        ),
    ] = None,
    fixed: Annotated[
        list[str] | None,
        _option(_MAPPING, "FIELD=VALUE", "For rows that give none. No value removes it."),
    ] = None,
    vary_by: Annotated[
        str | None, _option(_MAPPING, "CODES", "What variants differ by, as color,size.")
    ] = None,
    sku_prefix: Annotated[str | None, _option(_MAPPING, "TEXT", "Put before each SKU.")] = None,
    stock_source: Annotated[
        str | None, _option(_MAPPING, "CODE", "The inventory source that takes the quantities.")
    ] = None,
    weight_unit: Annotated[
        WeightUnit | None, _option(_MAPPING, None, "The shop's, for a preset.")
    ] = None,
    match_by: Annotated[
        str | None, _option(_RULES, "CODE", "Find products by this attribute, not by SKU.")
    ] = None,
    only: Annotated[
        str | None, _option(_RULES, "|".join(Only), "Pass over the other rows, and count them.")
    ] = None,
    missing: Annotated[
        str | None,
        _option(_RULES, "|".join(Missing), "For its products that a delivery lacks."),
    ] = None,
    write: Annotated[
        list[str] | None, _option(_RULES, "FIELD=WHEN", "always, unless-edited or new-only.")
    ] = None,
    priority: Annotated[
        str | None, _option(_RULES, "N", "Among one product's suppliers, the lowest wins.")
    ] = None,
    records: Annotated[
        str | None, _option(_FORMAT, "NAME", "The XML element or JSON list that is a product.")
    ] = None,
    sheet: Annotated[
        list[str] | None, _option(_FORMAT, "NAME", "A sheet, * for all, or a file in a ZIP.")
    ] = None,
    header_row: Annotated[
        str | None, _option(_FORMAT, "N", "The header's row. 0: none, the columns are A, B, C.")
    ] = None,
    encoding: Annotated[str | None, _option(_FORMAT, None, "Such as cp1252 or utf-16.")] = None,
    decimal_mark: Annotated[DecimalMark | None, _option(_FORMAT, None, "Settles 1.234.")] = None,
    date_order: Annotated[DateOrder | None, _option(_FORMAT, None, "Settles 01/02/2026.")] = None,
    list_separator: Annotated[
        str | None, _option(_FORMAT, None, "Between members of a list.")
    ] = None,
    folder: Annotated[
        bool | None,
        typer.Option(
            "--folder/--no-folder",
            help="Take files from suppliers/NAME/pending.",
            rich_help_panel=_FEED,
        ),
    ] = None,
    url: Annotated[
        str | None, _option(_FEED, None, "HTTP(S), FTP(S) or SFTP. With *, the newest file.")
    ] = None,
    schedule: Annotated[str | None, _option(_FEED, "CRON", "When to fetch the URL.")] = None,
    late_after: Annotated[
        int | None, _option(_FEED, "HOURS", "Notify after so long without news. 0: never.")
    ] = None,
    user: Annotated[str | None, _option(_FEED, None, "The login's name.")] = None,
    password: Annotated[str | None, _option(_FEED, None, "With -, it is asked for.")] = None,
    token: Annotated[str | None, _option(_FEED, None, "A bearer token, or - to be asked.")] = None,
    header: Annotated[
        str | None, _option(_FEED, "NAME:VALUE", "An HTTP header with a key, or - to be asked.")
    ] = None,
    key: Annotated[str | None, _option(_FEED, "FILE", "A private SSH key, to be stored.")] = None,
    host_key: Annotated[
        str | None, _option(_FEED, "SHA256:…", "The SFTP server's fingerprint.")
    ] = None,
    config: ConfigOption = None,
    tenant_name: TenantOption = DEFAULT_TENANT,
    as_json: JsonOption = False,
) -> None:
    """Add a supplier, or change what is named here and keep the rest. An empty value removes."""
    feed = FeedChange(url, schedule, late_after, user, host_key=host_key)
    feed.password, feed.token = _secret("Password", password), _secret("Token", token)
    feed.header, feed.key = _secret("Header", header), key and Path(key).read_text("latin-1")

    with open_tenant(config, tenant_name) as tenant:
        supplier = store.find_supplier(tenant, name) or store.Supplier(name)
        supplier.uses_folder = supplier.uses_folder if folder is None else folder
        access = changed_settings(tenant, name, feed).access

        layout = supplier.layout
        layout.encoding = encoding or layout.encoding
        layout.decimal_mark = decimal_mark or layout.decimal_mark
        layout.date_order = date_order or layout.date_order
        layout.list_separator = list_separator or layout.list_separator
        layout.weight_unit = weight_unit or layout.weight_unit
        layout.sku_prefix = layout.sku_prefix if sku_prefix is None else sku_prefix
        layout.sheets = layout.sheets if sheet is None else list(filter(None, sheet))
        texts = {"records": records, "filter": row_filter, "stock_source": stock_source}
        for member, text in texts.items():
            if text is not None:
                setattr(layout, member, text.strip() or None)
        if vary_by is not None:
            layout.vary_by = vary_by.replace(",", " ").split()
        if preset is not None:
            layout.preset = _choice("--preset", PresetName, preset)
        if header_row is not None:
            layout.header_row = _number("--header-row", "the number of a row", header_row)
        if match_by is not None:
            layout.match_by = None if (code := match_by.strip().lower()) in ("", "sku") else code
        _change_rules(supplier.rules, only, missing, write or [], priority)

        if sample:
            is_free = not column and preset is None
            store.add_columns(tenant, supplier, sample, sample.name, may_choose_preset=is_free)
        elif url and access and not (column or formula or layout.columns or layout.preset):
            try:
                add_columns_from_url(tenant, supplier, access)
            except Unreadable as error:
                typer.secho(printable(f"No columns were guessed. {error}"), err=True, fg="yellow")
        _map_columns(layout, column or [])
        layout.fixed = _with_pairs(layout.fixed, "--fixed", fixed or [], "product_websites=base")
        example = "price=[Cost] * 2"
        layout.formulas = _with_pairs(layout.formulas, "--formula", formula or [], example)

        with tenant.database.write():
            store.save_supplier(tenant, supplier)
            save_feed(tenant, name, feed)
        print_supplier(tenant, supplier, as_json)


def _secret(name: str, given: str | None) -> str | None:
    return typer.prompt(name, hide_input=True, err=True) if given == _ASK else given


def _change_rules(
    rules: Rules, only: str | None, missing: str | None, write: list[str], priority: str | None
) -> None:
    if only is not None:
        rules.only = _choice("--only", Only, only)
    if missing is not None:
        rules.missing = _choice("--missing", Missing, missing) or Missing.KEEP
    if priority is not None:
        rules.priority = _number("--priority", "a whole number", priority)
    written = _with_pairs(dict(rules.write), "--write", write, "name=new-only")
    chosen = {field: _choice("--write", Write, when) for field, when in written.items()}
    rules.write = {field: when for field, when in chosen.items() if when}


def _choice(option: str, choices: type[Choice], given: str) -> Choice | None:
    if given and given not in list(choices):
        fail(f'{option} takes {", ".join(choices)}, not "{given}".')
    return choices(given) if given else None


def _number(option: str, meaning: str, given: str) -> int | None:
    if given and not (given.isascii() and given.isdecimal()):
        fail(f'{option} takes {meaning}, not "{given}".')
    return int(given[:10]) if given else None


def _map_columns(layout: Layout, pairs: list[str]) -> None:
    """A header that is given twice, or with `a,b`, feeds several fields."""
    targets: dict[str, list[str]] = defaultdict(list)
    for pair in pairs:
        header, is_pair, given = pair.rpartition("=")
        if not is_pair:
            fail(f'--column takes HEADER=FIELD, as in "Prix TTC=price", not "{pair}".')
        targets[_known_header(layout, header.strip())] += given.split(",")

    for header, given_targets in targets.items():
        places = [
            index
            for index, one in enumerate(layout.columns)
            if column_name(one.header) == column_name(header)
        ]
        example = layout.columns[places[0]].example if places else ""
        fields = [one for one in dict.fromkeys(map(split_target, given_targets)) if one[0]]
        for index in reversed(places):
            del layout.columns[index]
        first = places[0] if places else len(layout.columns)
        layout.columns[first:first] = [
            Column(header, field or None, view or None, example)
            for field, view in fields or [("", "")]
        ]


def _known_header(layout: Layout, header: str) -> str:
    """`amount` is the known column `price/amount`, if no other ends so."""
    known = {one.header: loose_name(column_name(one.header)) for one in layout.columns}
    wanted = loose_name(column_name(header))
    found = [one for one in known if column_name(one) == column_name(header)]
    found = found or [one for one, name in known.items() if name == wanted]
    found = found or [one for one, name in known.items() if name.endswith(f"/{wanted}")]
    return found[0] if len(found) == 1 else header


def _with_pairs(
    saved: dict[str, str], option: str, pairs: list[str], example: str
) -> dict[str, str]:
    values = saved.copy()
    for pair in pairs:
        field, is_pair, value = pair.partition("=")
        if not is_pair:
            fail(f'{option} takes FIELD=VALUE, as in "{example}", not "{pair}".')
        values[field.strip()] = value
    return {field: value for field, value in values.items() if value}
