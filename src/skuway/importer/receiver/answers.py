"""A line's answer: what the loader did, and what the shop now holds."""

from msgspec.structs import replace

from skuway.formats.feedback import Answer, Verdict
from skuway.formats.numbers import plain
from skuway.magento.destination import Destination, ShopProduct
from skuway.product.change import ADMIN, Value, sku_key
from skuway.product.message import joined, template_json
from skuway.product.outcome import Outcome, Result
from skuway.product.structure import Structure
from skuway.runtime.settings.menzzo import MenzzoSettings

_NO_IMAGE = (None, "no_selection")
_ERROR_CHARACTERS = 4000


def answer_of(outcome: Outcome, version: int | None) -> Answer:
    is_refused = outcome.result is Result.REFUSED
    told = [problem for problem in outcome.problems if not (is_refused and problem.warning)]
    error = joined(replace(problem, sku=None, origin=None) for problem in told) if told else ""
    return Answer(
        outcome.sku,
        version=version,
        result=Verdict(outcome.result),
        error=error[:_ERROR_CHARACTERS],
        error_template=template_json(error) if len(error) <= _ERROR_CHARACTERS else "",
    )


def fill_from_shop(
    answers: list[Answer], shop: Destination, structure: Structure, settings: MenzzoSettings
) -> None:
    """Ids, URLs and stock are read back from the shop, so that they are true for every line."""
    named = (settings.feed_id_attribute, settings.shipping_amount_attribute, "image")
    attributes = [code for code in named if code in structure.attributes]
    wanted: dict[str, list[Answer]] = {}
    for answer in answers:
        if answer.result is not Verdict.DELETED:
            wanted.setdefault(sku_key(answer.sku), []).append(answer)

    skus = [same[0].sku for same in wanted.values()]
    aspects = {"values", "stock", "urls"}
    for product in shop.read_products(structure, skus, attributes=attributes, aspects=aspects):
        for answer in wanted[sku_key(product.change.sku)]:
            _fill(answer, product, structure, settings)


def _fill(
    answer: Answer, product: ShopProduct, structure: Structure, settings: MenzzoSettings
) -> None:
    values = product.change.values.get(ADMIN, {})
    answer.magento_id = product.id
    answer.type_id = product.change.type_id or ""
    answer.availability = "in stock" if product.change.stock.get("is_in_stock") else "out of stock"
    answer.feed_id = _written(values.get(settings.feed_id_attribute or ""))
    answer.shipping_amount = _written(values.get(settings.shipping_amount_attribute or ""))

    # The default store view where it has a page there, else the first that has one.
    store = max(structure.stores, key=lambda one: (one.code in product.url_paths, one.is_default))
    if path := product.url_paths.get(store.code):
        answer.page_url = store.base_url + path
    if (image := values.get("image")) not in _NO_IMAGE:
        answer.image_url = f"{store.media_url}catalog/product{image}"


def _written(value: Value) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return ",".join(map(str, value)) if isinstance(value, list) else plain(value)
