"""A downloadable product's links and samples."""

from decimal import Decimal

from skuway.magento.database.connection import Row
from skuway.magento.loader.aspects.member_rows import (
    MemberRows,
    MemberTable,
    PriceTable,
    priced,
    write_members,
)
from skuway.magento.loader.batch import Batch, PendingProduct
from skuway.magento.loader.rows import TableSpec
from skuway.product.change import Download, Reference, WebsitePrice

SHAREABLE_AS_CONFIGURED = 2
_SAMPLE = ("sample_type", "sample_url", "sample_file")

LINKS = MemberTable(
    "downloadable_link",
    "link_id",
    "product_id",
    "sort_order",
    ("link_type", "link_url", "link_file", *_SAMPLE, "number_of_downloads", "is_shareable"),
    TableSpec("downloadable_link_title", "title_id", "link_id", ("store_id",), ("title",)),
    PriceTable(
        TableSpec("downloadable_link_price", "price_id", "link_id", ("website_id",), ("price",)),
        lambda price, _: (price.amount,),
        lambda link: WebsitePrice(link.price or Decimal(0)),
    ),
)
SAMPLES = MemberTable(
    "downloadable_sample",
    "sample_id",
    "product_id",
    "sort_order",
    _SAMPLE,
    TableSpec("downloadable_sample_title", "title_id", "sample_id", ("store_id",), ("title",)),
)


def write(batch: Batch) -> None:
    samples = MemberRows(batch, SAMPLES, lambda sample, _: _place(sample.url, sample.file))
    write_members(batch, "download_links", _in_words, MemberRows(batch, LINKS, _link_fields))
    write_members(batch, "download_samples", _in_words, samples)

    if links_exist := batch.structure.attribute("links_exist"):
        for product in batch.products:
            if product.type_id == "downloadable" and (links := product.change.download_links):
                product.values[links_exist.id, 0] = int(bool(links.put))


def _link_fields(link: Download, product: PendingProduct) -> Row:
    return (
        *_place(link.url, link.file),
        *_place(link.sample_url, link.sample_file),
        link.downloads or 0,
        SHAREABLE_AS_CONFIGURED if link.shareable is None else link.shareable,
    )


def _place(url: str | None, file: str | None) -> Row:
    if url:
        return "url", url, None
    return "file" if file else None, None, file


def _in_words(downloads: list[Download]) -> list[Reference]:
    return [priced(f"{one.title}: {one.url or one.file}", one) for one in downloads]
