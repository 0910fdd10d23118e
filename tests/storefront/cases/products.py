import re

from skuway.product.change import ProductChange
from tests.storefront.case import Round, case
from tests.storefront.writers import FILTER


@case
def name_and_translation(shop):
    websites = ",".join(site.website for site in shop.magento.sites)
    item = shop.create(product_websites=websites)
    yield Round.CREATE
    shop.look(item)
    shop.look(item, site=1)

    item.name = f"{shop.tag} renamed"
    shop.change(item, name=item.name)
    shop.change(item, store_view_code=shop.magento.sites[1].store, name="Übersetzt")
    yield Round.CHANGE
    shop.expect_for_sale(item, 10)
    shop.expect_page(item, site=1, name="Übersetzt")


@case
def only_the_letter_case_and_accents_of_a_name(shop):
    item = shop.create("canape")
    yield Round.CREATE
    shop.look(item)

    item.name = f"{shop.tag} Canapé"
    shop.change(item, name=item.name)
    yield Round.CHANGE
    shop.expect_for_sale(item, 10)


@case
def description(shop):
    item = shop.create()
    yield Round.CREATE
    shop.look(item)

    word = shop.tag[::-1]
    shop.change(item, description=f"Made of {word}")
    yield Round.CHANGE
    shop.expect("the page has it", word in shop.expect_page(item).text, True)
    shop.expect("the search", shop.shoppers[0].search(word), {item.name: 10})


@case
def url_key(shop):
    item = shop.create()
    yield Round.CREATE
    shop.look(item)

    shop.change(item, url_key=f"{shop.tag}-moved")
    yield Round.CHANGE
    new_path = f"/{shop.tag}-moved{shop.suffix}"
    shop.expect_page(item, status=301, redirect=shop.magento.url + new_path)
    item.path = new_path
    shop.expect_page(item, name=item.name)
    shop.expect("the category links to it", new_path in shop.listing().source, True)


@case
def disabled_and_enabled(shop):
    item = shop.create()
    yield Round.CREATE
    cart = shop.cart().add(item.sku)
    shop.look(item)

    shop.change(item, product_online=0)
    yield Round.CHANGE
    shop.expect_gone(item)
    shop.expect_reasons(item, "disabled")
    shop.expect_open_cart(cart, 0)

    shop.change(item, product_online=1)
    yield Round.CHANGE_BACK
    shop.expect_for_sale(item, 10)


@case
def hidden_and_shown(shop):
    item = shop.create(visibility="Not Visible Individually")
    yield Round.CREATE
    shop.expect_page(item, status=404)
    shop.expect_listed({})
    shop.expect_reasons(item, "not_visible")

    shop.change(item, visibility="Catalog, Search")
    yield Round.CHANGE
    shop.expect_for_sale(item, 10)


@case
def deleted(shop):
    item = shop.create()
    yield Round.CREATE
    cart = shop.cart().add(item.sku)
    shop.look(item)

    shop.changes.deleted.append(item.sku)
    yield Round.CHANGE
    shop.expect_gone(item)
    shop.expect_open_cart(cart, 0)


@case
def value_in_the_filters(shop):
    item = shop.create()
    shop.create("other")
    yield Round.CREATE
    shop.expect("Gloss is a filter", "Gloss" in shop.listing().filters, False)

    shop.change(item, **{FILTER: "Gloss"})
    yield Round.CHANGE
    link = shop.listing().filters["Gloss"]
    shop.expect("the filtered category", shop.open(link).products, {item.name: 10})


@case
def related_product(shop):
    item, other = shop.create(), shop.create("other")
    yield Round.CREATE
    shop.look(item)

    shop.change(item, related_skus=other.sku)
    yield Round.CHANGE
    shop.expect("the related products", shop.expect_page(item).products, {other.name: 10})


@case
def image(shop):
    item = shop.create()
    yield Round.CREATE
    shop.look(item)

    shop.change(item, base_image=shop.image_url)
    yield Round.CHANGE
    [url] = re.findall(r'property="og:image"\s+content="([^"]+)"', shop.expect_page(item).source)
    shop.expect("the image is a placeholder", "placeholder" in url, False)
    answer = shop.shoppers[0].download(url)
    shop.expect("the image's first bytes", answer.content[:4], b"\x89PNG")


@case(only="import")
def sku_renamed(shop):
    item = shop.create(qty=3)
    yield Round.CREATE
    shop.cart().add(item.sku, 2).order()
    shop.look(item)

    shop.changes.direct.append(ProductChange(item.sku, new_sku=f"{item.sku}-new"))
    if shop.through_rest:
        # The reservation would stay under the old SKU.
        shop.expected_refusals.add(item.sku)
    else:
        item.sku += "-new"
    yield Round.CHANGE
    shop.expect_for_sale(item, 10)
    shop.expect("the page has the SKU", item.sku in shop.expect_page(item).text, True)
    shop.expect_cart(item, None, quantity=2)
