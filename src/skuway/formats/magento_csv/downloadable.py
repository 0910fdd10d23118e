"""A downloadable product's links and samples."""

import re
from collections.abc import Iterator, Mapping

from skuway.formats.magento_csv import columns, scoped
from skuway.formats.magento_csv.context import Aspect, RowReading, Rows, pairs
from skuway.formats.magento_csv.records import Record, records
from skuway.product.change import ADMIN, Download, ProductChange, Value
from skuway.product.structure import Structure

LINKS, SAMPLES = columns.DOWNLOADS

_BOOKKEEPING = (
    *("id", "link_id", "sample_id", "product_id", "link_type", "sample_type"),
    *("default_title", "store_title", "default_price", "website_price"),
)
"""Magento's export writes whole table rows."""
_COMMA_BETWEEN_EXPORTED_SAMPLES = re.compile(r",(?=sample_id=)")


def read(cells: Mapping[str, str], row: RowReading) -> None:
    change = row.change
    if cell := cells.get(LINKS):
        links = _links(cells, row)
        change.download_links = scoped.added(change.download_links, LINKS, cell, links, row)
    if cell := cells.get(SAMPLES):
        samples = _samples(cells, row)
        change.download_samples = scoped.added(change.download_samples, SAMPLES, cell, samples, row)


def convert(change: ProductChange, rows: Rows, structure: Structure) -> None:
    values = change.values.get(ADMIN, {})
    if change.download_links:
        rows[ADMIN][LINKS] = "|".join(
            pairs(
                group_title=_scalar(values.get("links_title")),
                purchased_separately=_scalar(values.get("links_purchased_separately")),
                title=link.title,
                url=link.url,
                file=link.file,
                price=link.price,
                downloads=link.downloads,
                shareable=link.shareable,
                sample=link.sample_url or link.sample_file,
                sortorder=link.position,
                **scoped.title_pairs("title", link),
                **scoped.price_pairs(link),
            )
            for link in change.download_links.put
        )
    if change.download_samples:
        rows[ADMIN][SAMPLES] = "|".join(
            pairs(
                group_title=_scalar(values.get("samples_title")),
                title=sample.title,
                url=sample.url,
                file=sample.file,
                sortorder=sample.position,
                **scoped.title_pairs("title", sample),
            )
            for sample in change.download_samples.put
        )


def _links(cells: Mapping[str, str], row: RowReading) -> Iterator[Download]:
    for record in records(LINKS, cells[LINKS], row):
        _set(row, "links_title", record.text("group_title"))
        separately = record.whole_number("purchased_separately")
        if not row.is_translation:
            _set(row, "links_purchased_separately", separately)
        if record.pairs.get("downloads", "").lower() == "unlimited":
            record.pairs["downloads"] = "0"

        link = _download(record, "link", row)
        link.price = record.number("price")
        link.prices = scoped.prices_in(record, row)
        link.downloads = record.whole_number("downloads", "number_of_downloads")
        link.shareable = record.whole_number("shareable", "is_shareable")
        sample = record.text("sample", "sample_url", "sample_file")
        if sample and "://" in sample:
            link.sample_url = sample
        else:
            link.sample_file = sample
        yield link


def _samples(cells: Mapping[str, str], row: RowReading) -> Iterator[Download]:
    for record in records(SAMPLES, _COMMA_BETWEEN_EXPORTED_SAMPLES.sub("|", cells[SAMPLES]), row):
        _set(row, "samples_title", record.text("group_title"))
        yield _download(record, "sample", row)


def _download(record: Record, prefix: str, row: RowReading) -> Download:
    record.text(*_BOOKKEEPING)
    return Download(
        title=record.needed("title"),
        url=record.text("url", f"{prefix}_url"),
        file=record.text("file", f"{prefix}_file"),
        position=record.whole_number("sortorder", "sort_order"),
        titles=scoped.titles_in(record, "title", row),
    )


def _set(row: RowReading, code: str, value: Value) -> None:
    """These cells also carry attributes. The attribute's own column comes first."""
    if value is not None:
        row.change.values.setdefault(row.store, {}).setdefault(code, value)


def _scalar(value: Value) -> str | None:
    return None if value is None else str(value)


ASPECT = Aspect(columns.DOWNLOADS, read)
