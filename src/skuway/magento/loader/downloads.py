"""A downloadable product's links and samples."""

from collections.abc import Callable
from decimal import Decimal
from functools import partial

from msgspec.structs import replace

from skuway.magento.connection import Row
from skuway.magento.loader.amounts import optional_count, plain
from skuway.magento.loader.batch import Batch, Product, existing_ids
from skuway.magento.loader.context import Context
from skuway.magento.loader.rows import Layout, merged
from skuway.magento.loader.titled import (
    Entries,
    Entry,
    TitledLayout,
    TitledRows,
    checked_title,
    positions,
)
from skuway.product.change import Download, Members, ProductChange, Reference
from skuway.product.titles import titles, with_titles
from skuway.product.values import number, refusal, shown

SHAREABLE_AS_CONFIGURED = 2
_SAMPLE = ("sample_type", "sample_url", "sample_file")

LINKS = TitledLayout(
    "downloadable_link",
    "link_id",
    "product_id",
    "sort_order",
    ("link_type", "link_url", "link_file", *_SAMPLE, "number_of_downloads", "is_shareable"),
    Layout("downloadable_link_title", "title_id", "link_id", ("store_id",), ("title",)),
    Layout("downloadable_link_price", "price_id", "link_id", ("website_id",), ("price",)),
)
SAMPLES = TitledLayout(
    "downloadable_sample",
    "sample_id",
    "product_id",
    "sort_order",
    _SAMPLE,
    Layout("downloadable_sample_title", "title_id", "sample_id", ("store_id",), ("title",)),
)


def check(context: Context, change: ProductChange) -> None:
    for field, layout in (("download_links", LINKS), ("download_samples", SAMPLES)):
        if members := getattr(change, field):
            put = list(map(partial(_checked, context, layout, field), members.put))
            setattr(change, field, Members(put, members.remove, members.exact))


def write(batch: Batch) -> None:
    links = _write(batch, "download_links", LINKS, _link_entry)
    _write(batch, "download_samples", SAMPLES, _sample_entry)

    if links_exist := batch.structure.attribute("links_exist"):
        for product, entries in links.items():
            if product.type_id == "downloadable":
                product.values[links_exist.id, 0] = int(bool(entries))


def _checked(context: Context, layout: TitledLayout, field: str, download: Download) -> Download:
    def place(value: str | None) -> str | None:
        if value and ".." in value.replace("\\", "/").split("/"):
            raise refusal("bad_path", field, f"{shown(value)} leads out of its folder.")
        return context.text(layout.table, field, value) if value else None

    if not (download.url or download.file):
        cause = f"The download {shown(download.title)} has neither a URL nor a file."
        raise refusal("download_without_content", field, cause, "Give it one of them.")
    return replace(
        download,
        title=checked_title(context, layout, field, download.title),
        url=place(download.url),
        file=place(download.file),
        price=None if download.price is None else number(field, download.price),
        downloads=optional_count(field, download.downloads),
        shareable=optional_count(field, download.shareable),
        sample_url=place(download.sample_url),
        sample_file=place(download.sample_file),
        position=optional_count(field, download.position),
    )


def _write(
    batch: Batch,
    field: str,
    layout: TitledLayout,
    entry_of: Callable[[Download, int, Entry | None], Entry],
) -> dict[Product, Entries]:
    asked = {one: members for one in batch.products if (members := getattr(one.change, field))}
    if not asked or layout.table not in batch.context.shop.tables:
        return {}

    rows = TitledRows(batch, layout, existing_ids(asked))
    wanted = {}
    for product, members in asked.items():
        before = rows.of(product.id)
        given = dict(zip(titles(one.title for one in members.put), members.put, strict=True))
        places = positions({key: one.position for key, one in given.items()}, before, members.exact)
        put = {key: entry_of(one, places[key], before.get(key)) for key, one in given.items()}
        removed = with_titles(before, (one.title for one in members.remove))
        after = wanted[product] = merged(before, members, put, removed)
        if rows.set(product.id, after):
            batch.note(product, field, before, after, _in_words)
    rows.write()
    return wanted


def _link_entry(link: Download, position: int, old: Entry | None) -> Entry:
    """What a link does not name, it keeps."""
    kept = old.fields if old else (None, None, None, None, None, None, 0, SHAREABLE_AS_CONFIGURED)
    fields = (
        *_place(link.url, link.file, kept[:3]),
        *_place(link.sample_url, link.sample_file, kept[3:6]),
        kept[6] if link.downloads is None else link.downloads,
        kept[7] if link.shareable is None else link.shareable,
    )
    kept_price = old.price if old else (Decimal(0),)
    return Entry(link.title, position, fields, kept_price if link.price is None else (link.price,))


def _sample_entry(sample: Download, position: int, old: Entry | None) -> Entry:
    kept = old.fields if old else (None, None, None)
    return Entry(sample.title, position, _place(sample.url, sample.file, kept))


def _place(url: str | None, file: str | None, kept: Row) -> Row:
    if url:
        return ("url", url, kept[2])
    return ("file", kept[1], file) if file else kept


def _in_words(entries: Entries) -> list[Reference]:
    return [
        f"{entry.title}: {entry.fields[2 if entry.fields[0] == 'file' else 1]}"
        + (f" at {plain(entry.price[0])}" if entry.price and entry.price[0] else "")
        for entry in entries.values()
    ]
