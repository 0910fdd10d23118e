"""The receipt that goes to Logidav: the feedback, with URL, image and delivery coefficient."""

from collections.abc import Iterator
from pathlib import Path

from sqlalchemy import select

from skuway.formats.feedback import Answer, Feedback
from skuway.formats.spreadsheet import write_rows
from skuway.formats.table import column_name
from skuway.hub.catalog.outbox_tables import deliveries
from skuway.hub.catalog.records import Product
from skuway.hub.catalog.rows import batches, get_products
from skuway.hub.catalog.structure import current_structure
from skuway.product.change import ADMIN, sku_key
from skuway.product.message import joined
from skuway.product.stored_images import stored_digest
from skuway.product.structure import Structure
from skuway.runtime.storage.installation import Tenant

ADDED = ("url", "image", "delivery_coefficient")

_REPLACED = ("page_url", "image_url", "error_template", *ADDED)


def write_finished(tenant: Tenant, feedback: Feedback, path: Path) -> None:
    kept = [n for n, name in enumerate(feedback.headers) if column_name(name) not in _REPLACED]
    header = [*(feedback.headers[n] for n in kept), *ADDED]
    write_rows(path, header, _rows(tenant, feedback, kept))


def _rows(tenant: Tenant, feedback: Feedback, kept: list[int]) -> Iterator[list[object]]:
    structure = current_structure(tenant)
    coefficient = tenant.settings.logidav.delivery_coefficient_attribute
    columns = [column_name(header) for header in feedback.headers]
    error_column = columns.index("error") if "error" in columns else None

    for batch in batches(feedback.rows()):
        answers = [row.answer for row in batch if isinstance(row.answer, Answer)]
        wanted = [answer.sku for answer in answers if coefficient or answer.version is None]
        products = get_products(tenant, wanted)
        warnings = _warnings(tenant, answers)
        for row in batch:
            added: list[object] = ["", "", ""]
            if isinstance(row.answer, Answer):
                product = products.get(sku_key(row.answer.sku))
                added = added_cells(row.answer, product, structure, coefficient)
                ours = warnings.get((sku_key(row.answer.sku), row.answer.version))
                if ours and error_column is not None:
                    row.cells[error_column] = joined((row.answer.error, ours))
            yield [*(row.cells[n] for n in kept), *added]


def _warnings(tenant: Tenant, answers: list[Answer]) -> dict[tuple[str, int | None], str]:
    """Return what the hub itself warned of, by `sku_key` and version."""
    query = select(deliveries.c.sku_key, deliveries.c.version, deliveries.c.warnings).where(
        deliveries.c.tenant == tenant.name,
        deliveries.c.sku_key.in_({sku_key(answer.sku) for answer in answers}),
        deliveries.c.warnings.is_not(None),
    )
    with tenant.database.read() as connection:
        return {(row.sku_key, row.version): row.warnings for row in connection.execute(query)}


def added_cells(
    answer: Answer, product: Product | None, structure: Structure, coefficient: str | None
) -> list[object]:
    url, image = answer.page_url, answer.image_url
    if product is None:
        return [url, image, ""]

    defaults = product.document.values.get(ADMIN, {})
    if answer.version is None and answer.magento_id:
        # A receiver without our columns tells neither. Only what the hub knows is filled in.
        store = next((one for one in structure.stores if one.is_default), structure.stores[0])
        if key := defaults.get("url_key"):
            url = f"{store.base_url}{key}{store.product_url_suffix}"
        url = url or product.url or ""
        if path := _main_image_in_shop(product):
            image = f"{store.media_url}catalog/product{path}"
    return [url, image, defaults.get(coefficient) if coefficient else ""]


def _main_image_in_shop(product: Product) -> str | None:
    images = product.document.images.put if product.document.images else []
    main = (one.source for one in images if one.store == ADMIN and "image" in (one.roles or ()))
    return next((source for source in main if not stored_digest(source)), None)
