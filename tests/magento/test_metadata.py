from skuway.magento.structure.reading import read_structure
from skuway.product.encoding import from_json, to_json
from skuway.product.structure import Scope, Structure


def with_settings(shop, *rows):
    with shop.connect() as connection:
        columns = ("scope", "scope_id", "path", "value")
        connection.insert("core_config_data", columns, rows, update=["value"])
    return read_structure(shop)


def test_options_kept_in_php_are_found_by_label_or_code(any_shop):
    attributes = read_structure(any_shop).attributes

    assert attributes["status"].option("disabled").value == 2
    assert attributes["visibility"].option("Catalog, Search").value == 4
    assert attributes["tax_class_id"].option("Taxable Goods").value == 2
    assert attributes["tax_class_id"].option("None").value == 0
    assert attributes["country_of_manufacture"].option("Denmark").value == "DK"
    assert attributes["country_of_manufacture"].option("dk").value == "DK"
    assert attributes["shipment_type"].option("separately").value == 1
    assert attributes["color"].editable_options
    assert not attributes["status"].editable_options


def test_an_attribute_with_a_modules_own_source_takes_unlisted_values(sandbox):
    with sandbox.connect() as connection:
        connection.execute(
            "UPDATE {eav_attribute} SET source_model = ? WHERE attribute_code = 'manufacturer'",
            r"Acme\Brands\Source",
        )

    attributes = read_structure(sandbox).attributes

    assert attributes["manufacturer"].open_options
    assert not attributes["visibility"].open_options


def test_prices_follow_the_shops_price_scope(sandbox):
    assert read_structure(sandbox).attributes["eco_fee"].scope is Scope.WEBSITE

    structure = with_settings(sandbox, ("default", 0, "catalog/price/scope", "0"))

    assert structure.attributes["price"].scope is Scope.GLOBAL


def test_a_setting_falls_back_from_store_view_to_website_to_default(sandbox):
    suffix = "catalog/seo/product_url_suffix"

    structure = with_settings(sandbox, ("websites", 1, suffix, ".htm"), ("stores", 2, suffix, None))

    suffixes = {store.code: store.product_url_suffix for store in structure.stores}
    assert suffixes == {"admin": ".html", "fr": ".htm", "en": "", "de": ".html"}


def test_addresses_follow_the_secure_url_and_the_store_code_setting(sandbox):
    structure = with_settings(
        sandbox,
        ("websites", 2, "web/secure/use_in_frontend", "1"),
        ("websites", 2, "web/secure/base_url", "https://de.example/"),
        ("default", 0, "web/secure/base_media_url", "{{secure_base_url}}files/"),
        ("default", 0, "web/url/use_store", "1"),
    )

    assert structure.store("de").base_url == "https://de.example/de/"
    assert structure.store("de").media_url == "https://de.example/files/"
    assert structure.store("fr").media_url == "https://sandbox.invalid/media/"


def test_a_structure_survives_being_stored(sandbox):
    structure = read_structure(sandbox)

    assert from_json(to_json(structure), Structure) == structure
