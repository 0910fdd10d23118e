"""Fixed product taxes, which Magento keeps in `weee_tax`."""

from collections import defaultdict

from skuway.magento.reader.batch import Batch, plain
from skuway.product.change import FixedTax, Members, TaxRate
from skuway.product.validation.fixed_taxes import tax_attributes


def read_fixed_taxes(batch: Batch) -> None:
    codes = {attribute.id: attribute.code for attribute in tax_attributes(batch.structure)}
    if not codes:
        return

    found: dict[int, dict[str, list[TaxRate]]] = defaultdict(lambda: defaultdict(list))
    for id_, attribute_id, website, country, region_id, region, amount in batch.connection.rows(
        "SELECT t.entity_id, t.attribute_id, t.website_id, t.country, t.state, r.code, t.value"
        " FROM {weee_tax} t LEFT JOIN {directory_country_region} r ON r.region_id = t.state"
        " WHERE t.entity_id IN ? ORDER BY 1, 2, t.value_id",
        batch.ids(),
    ):
        if attribute_id in codes and country and amount:
            rate = TaxRate(country, plain(amount), region or region_id, website)
            found[id_][codes[attribute_id]].append(rate)

    for id_, product in batch.products.items():
        taxes = [FixedTax(code, rates, whole=True) for code, rates in found[id_].items()]
        product.fixed_taxes = Members(taxes, exact=True)
