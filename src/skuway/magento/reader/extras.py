"""Custom options, and a downloadable product's links and samples."""

from collections import defaultdict

from skuway.magento.reader.batch import Batch
from skuway.magento.reader.scopes import Prices, Scopes, without_ids
from skuway.product.change import CustomOption, CustomOptionChoice, Download


def read_custom_options(batch: Batch) -> None:
    options = custom_options(Scopes(batch.connection, batch.structure), batch.ids())
    for id_, product in batch.products.items():
        product.custom_options = without_ids(options[id_])


def read_downloads(batch: Batch) -> None:
    if not (ids := batch.ids("downloadable")):
        return

    scopes = Scopes(batch.connection, batch.structure)
    links, samples = download_links(scopes, ids), download_samples(scopes, ids)
    for id_ in ids:
        batch.products[id_].download_links = without_ids(links[id_])
        batch.products[id_].download_samples = without_ids(samples[id_])


def custom_options(scopes: Scopes, ids: list[int]) -> dict[int, list[CustomOption]]:
    rows = scopes.connection.rows(
        "SELECT option_id, product_id, type, is_require, sort_order,"
        " sku, max_characters, file_extension, image_size_x, image_size_y"
        " FROM {catalog_product_option} WHERE product_id IN ? ORDER BY sort_order, option_id",
        ids,
    )
    option_ids = [row[0] for row in rows]
    titles = scopes.titles("catalog_product_option_title", "option_id", option_ids)
    prices = _option_prices(scopes, "option", option_ids)
    choices = _choices(scopes, option_ids) if rows else {}

    options = defaultdict(list)
    for option_id, id_, kind, required, position, *details in rows:
        sku, max_characters, file_extension, width, height = details
        price, by_website = prices[option_id]
        options[id_].append(
            CustomOption(
                titles[option_id].default,
                kind,
                required=bool(required),
                price=price.amount if price else None,
                price_is_percent=bool(price and price.is_percent),
                sku=sku or None,
                max_characters=max_characters,
                file_extension=file_extension or None,
                image_size_x=width,
                image_size_y=height,
                position=position,
                choices=choices.get(option_id, []),
                titles=titles[option_id].by_store,
                prices=by_website,
                whole=True,
                id=option_id,
            )
        )
    return options


def _choices(scopes: Scopes, option_ids: list[int]) -> dict[int, list[CustomOptionChoice]]:
    rows = scopes.connection.rows(
        "SELECT option_type_id, option_id, sku, sort_order FROM {catalog_product_option_type_value}"
        " WHERE option_id IN ? ORDER BY sort_order, option_type_id",
        option_ids,
    )
    choice_ids = [row[0] for row in rows]
    titles = scopes.titles("catalog_product_option_type_title", "option_type_id", choice_ids)
    prices = _option_prices(scopes, "option_type", choice_ids)

    choices = defaultdict(list)
    for choice_id, option_id, sku, position in rows:
        price, by_website = prices[choice_id]
        choices[option_id].append(
            CustomOptionChoice(
                titles[choice_id].default,
                price=price.amount if price else None,
                price_is_percent=bool(price and price.is_percent),
                sku=sku or None,
                position=position,
                titles=titles[choice_id].by_store,
                prices=by_website,
                whole=True,
                id=choice_id,
            )
        )
    return choices


def _option_prices(scopes: Scopes, stem: str, ids: list[int]) -> dict[int, Prices]:
    statement = (
        f"SELECT {stem}_id, store_id, price, price_type FROM {{catalog_product_{stem}_price}}"
        f" WHERE {stem}_id IN ?"
    )
    return scopes.prices(statement, ids, by_store=True)


def download_links(scopes: Scopes, ids: list[int]) -> dict[int, list[Download]]:
    rows = scopes.connection.rows(
        "SELECT link_id, product_id, number_of_downloads, is_shareable, sort_order,"
        " link_type, link_url, link_file, sample_type, sample_url, sample_file"
        " FROM {downloadable_link} WHERE product_id IN ? ORDER BY sort_order, link_id",
        ids,
    )
    link_ids = [row[0] for row in rows]
    titles = scopes.titles("downloadable_link_title", "link_id", link_ids)
    prices = scopes.prices(
        "SELECT link_id, website_id, price, 0 FROM {downloadable_link_price} WHERE link_id IN ?",
        link_ids,
    )

    links = defaultdict(list)
    for link_id, id_, downloads, shareable, position, *places in rows:
        price, by_website = prices[link_id]
        sample_url, sample_file = _url_or_file(*places[3:])
        links[id_].append(
            Download(
                titles[link_id].default,
                *_url_or_file(*places[:3]),
                price=price.amount if price else None,
                downloads=downloads,
                shareable=shareable,
                sample_url=sample_url,
                sample_file=sample_file,
                position=position,
                titles=titles[link_id].by_store,
                prices=by_website,
                whole=True,
                id=link_id,
            )
        )
    return links


def download_samples(scopes: Scopes, ids: list[int]) -> dict[int, list[Download]]:
    rows = scopes.connection.rows(
        "SELECT sample_id, product_id, sort_order, sample_type, sample_url, sample_file"
        " FROM {downloadable_sample} WHERE product_id IN ? ORDER BY sort_order, sample_id",
        ids,
    )
    titles = scopes.titles("downloadable_sample_title", "sample_id", [row[0] for row in rows])

    samples = defaultdict(list)
    for sample_id, id_, position, *place in rows:
        title, by_store = titles[sample_id]
        sample = Download(title, *_url_or_file(*place), position=position, titles=by_store)
        sample.whole, sample.id = True, sample_id
        samples[id_].append(sample)
    return samples


def _url_or_file(
    kind: str | None, url: str | None, file: str | None
) -> tuple[str | None, str | None]:
    """Magento keeps the one that is not in use, too."""
    return (None, file or None) if kind == "file" else (url or None, None)
