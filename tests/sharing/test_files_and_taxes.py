"""Attributes' files and fixed product taxes, all the way through the hub."""

from tests.support.hub import only, sofa
from tests.support.importing import ECO_TAX

MANUAL = b"%PDF-1.7 How to sit"


def test_a_manual_is_copied_into_the_shops_media_and_a_web_page_is_not(
    skuway, shop, image_server, tmp_path
):
    def with_file(sku, path, content):
        entry = {"attribute_code": "designer", "url": image_server.serve(path, content)}
        return sofa(sku, fileAttributes=[entry])

    delivery = [with_file("A", "/Manual.pdf", MANUAL), with_file("B", "/page.pdf", b"<html>")]
    name = skuway.deliver(*delivery)

    value = shop.product("A")["designer"]
    assert value.endswith("/manual.pdf")
    assert (tmp_path / f"media/catalog/product{value}").read_bytes() == MANUAL
    assert "designer" not in shop.product("B")
    [warning] = skuway.problems(skuway.job_of(name))
    assert (warning["sku"], warning["code"], warning["warning"]) == ("B", "unsafe_file", True)

    skuway.deliver(*delivery)
    assert (len(skuway.history("A")), skuway.drift()) == (1, {})


def test_a_fixed_tax_is_written_kept_by_other_changes_and_undone(skuway, shop):
    def amounts():
        return shop.run("SELECT country, value + 0 FROM weee_tax ORDER BY 1")

    skuway.import_directly(ECO_TAX)
    skuway.settle()
    skuway.deliver(sofa("A"))
    skuway.upload('sku,eco\nA,"country=FR,value=1.50"\n')
    skuway.deliver(only("A", price=90))
    assert amounts() == [("FR", 1.5)]

    job_id = skuway.upload('sku,eco\nA,"country=DE,value=2|country=FR,value=3"\n')
    skuway.settle()
    assert (amounts(), skuway.drift()) == ([("DE", 2), ("FR", 3)], {})

    skuway.undo(job_id)
    assert amounts() == [("FR", 1.5)]
