"""Custom options, and a downloadable product's links and samples."""

from collections import defaultdict

from skuway.magento.reader.batch import Batch, plain_or_none
from skuway.product.change import CustomOption, CustomOptionChoice, Download, Members


def read_custom_options(batch: Batch) -> None:
    rows = batch.connection.rows(
        "SELECT o.option_id, o.product_id, t.title, o.type, o.is_require, p.price, p.price_type,"
        " o.sort_order, o.sku, o.max_characters, o.file_extension, o.image_size_x, o.image_size_y"
        " FROM {catalog_product_option} o"
        " LEFT JOIN {catalog_product_option_title} t"
        "  ON t.option_id = o.option_id AND t.store_id = 0"
        " LEFT JOIN {catalog_product_option_price} p"
        "  ON p.option_id = o.option_id AND p.store_id = 0"
        " WHERE o.product_id IN ? ORDER BY o.sort_order, o.option_id",
        batch.ids(),
    )
    choices = _choices(batch, [row[0] for row in rows]) if rows else {}

    options = defaultdict(list)
    for option_id, id_, title, kind, required, price, price_type, position, *details in rows:
        sku, max_characters, file_extension, width, height = details
        options[id_].append(
            CustomOption(
                title or "",
                kind,
                required=bool(required),
                price=plain_or_none(price),
                price_is_percent=price_type == "percent",
                sku=sku or None,
                max_characters=max_characters,
                file_extension=file_extension or None,
                image_size_x=width,
                image_size_y=height,
                position=position,
                choices=choices.get(option_id, []),
            )
        )

    for id_, product in batch.products.items():
        product.custom_options = Members(options[id_], exact=True)


def _choices(batch: Batch, option_ids: list[int]) -> dict[int, list[CustomOptionChoice]]:
    choices = defaultdict(list)
    for option_id, title, price, price_type, sku, position in batch.connection.rows(
        "SELECT v.option_id, t.title, p.price, p.price_type, v.sku, v.sort_order"
        " FROM {catalog_product_option_type_value} v"
        " LEFT JOIN {catalog_product_option_type_title} t"
        "  ON t.option_type_id = v.option_type_id AND t.store_id = 0"
        " LEFT JOIN {catalog_product_option_type_price} p"
        "  ON p.option_type_id = v.option_type_id AND p.store_id = 0"
        " WHERE v.option_id IN ? ORDER BY v.sort_order, v.option_type_id",
        option_ids,
    ):
        is_percent = price_type == "percent"
        choices[option_id].append(
            CustomOptionChoice(title or "", plain_or_none(price), is_percent, sku or None, position)
        )
    return choices


def read_downloads(batch: Batch) -> None:
    if not (ids := batch.ids("downloadable")):
        return

    links, samples = _links(batch, ids), _samples(batch, ids)
    for id_ in ids:
        batch.products[id_].download_links = Members(links[id_], exact=True)
        batch.products[id_].download_samples = Members(samples[id_], exact=True)


def _links(batch: Batch, ids: list[int]) -> dict[int, list[Download]]:
    links = defaultdict(list)
    for id_, title, price, downloads, shareable, position, *places in batch.connection.rows(
        "SELECT l.product_id, t.title, p.price, l.number_of_downloads, l.is_shareable,"
        " l.sort_order, l.link_type, l.link_url, l.link_file,"
        " l.sample_type, l.sample_url, l.sample_file FROM {downloadable_link} l"
        " LEFT JOIN {downloadable_link_title} t ON t.link_id = l.link_id AND t.store_id = 0"
        " LEFT JOIN {downloadable_link_price} p ON p.link_id = l.link_id AND p.website_id = 0"
        " WHERE l.product_id IN ? ORDER BY l.sort_order, l.link_id",
        ids,
    ):
        url, file = _url_or_file(*places[:3])
        sample_url, sample_file = _url_or_file(*places[3:])
        links[id_].append(
            Download(
                title or "",
                url,
                file,
                price=plain_or_none(price),
                downloads=downloads,
                shareable=shareable,
                sample_url=sample_url,
                sample_file=sample_file,
                position=position,
            )
        )
    return links


def _samples(batch: Batch, ids: list[int]) -> dict[int, list[Download]]:
    samples = defaultdict(list)
    for id_, title, position, *place in batch.connection.rows(
        "SELECT s.product_id, t.title, s.sort_order, s.sample_type, s.sample_url, s.sample_file"
        " FROM {downloadable_sample} s"
        " LEFT JOIN {downloadable_sample_title} t ON t.sample_id = s.sample_id AND t.store_id = 0"
        " WHERE s.product_id IN ? ORDER BY s.sort_order, s.sample_id",
        ids,
    ):
        samples[id_].append(Download(title or "", *_url_or_file(*place), position=position))
    return samples


def _url_or_file(
    kind: str | None, url: str | None, file: str | None
) -> tuple[str | None, str | None]:
    """Magento keeps the one that is not in use, too."""
    return (None, file or None) if kind == "file" else (url or None, None)
