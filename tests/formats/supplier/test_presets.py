from decimal import Decimal

import pytest

from skuway.product.change import Category
from tests.support.supplier_files import values_of

GOOGLE_ITEM = """<{tag}><id>tag:shop,1</id><g:id>{sku}</g:id><title>Stool - {colour}</title>
  <g:price>20.00 EUR</g:price><g:shipping><g:price>5.00 EUR</g:price></g:shipping>
  <g:color>{colour}</g:color><g:size>M</g:size><g:brand>Acme</g:brand>
  <g:item_group_id>S</g:item_group_id><g:image_link>http://x/{sku}.jpg</g:image_link>
  <g:product_type>Home &gt; Chairs</g:product_type>{more}</{tag}>"""
ON_SALE = """<g:availability>in_stock</g:availability><g:sale_price>15.00 EUR</g:sale_price>
  <g:sale_price_effective_date>2026-03-01T00:00Z/2026-03-09T23:59Z</g:sale_price_effective_date>
  <g:additional_image_link>http://x/2.jpg</g:additional_image_link>
  <g:additional_image_link>http://x/3.jpg</g:additional_image_link>
  <g:shipping_weight>750 g</g:shipping_weight>"""
GOOGLE_TABLE = (
    "id\ttitle\tlink\tprice\tsale price\tsale_price_effective_date\tavailability\tcolor\tsize"
    "\tbrand\titem_group_id\timage_link\tadditional_image_link\tproduct_type\tshipping_weight\n"
    "R\tStool - Red\t\t20.00 EUR\t15.00 EUR\t2026-03-01T00:00+0100/2026-03-09T23:59+0100\tin stock"
    "\tRed\tM\tAcme\tS\thttp://x/R.jpg\thttp://x/2.jpg,http://x/3.jpg\tHome > Chairs\t750 g\n"
    "B\tStool - Blue\t\t20.00 EUR\t\t\tout of stock\tBlue\tM\tAcme\tS\thttp://x/B.jpg\t\t\t\n"
)


def google(root, tag):
    red = GOOGLE_ITEM.format(tag=tag, sku="R", colour="Red", more=ON_SALE)
    sold_out = "<g:availability>out_of_stock</g:availability>"
    blue = GOOGLE_ITEM.format(tag=tag, sku="B", colour="Blue", more=sold_out)
    return (
        f'<{root} xmlns:g="http://base.google.com/ns/1.0"><title>Shop</title>{red}{blue}</{root}>'
    )


def images(change):
    return [one.source.rpartition("/")[2] for one in change.images.put]


def variants(parent):
    return [one.product for one in parent.variants.put], [one.attribute for one in parent.axes.put]


@pytest.mark.parametrize(
    "content",
    [google("rss", "item"), google("feed", "entry"), GOOGLE_TABLE],
    ids=["rss", "atom", "tsv"],
)
def test_googles_forms_give_the_same_products(open_supplier_file, guess_layout_of, content):
    file = open_supplier_file(content, preset="google")
    red, blue, parent = changes = list(file.changes())

    assert values_of(
        changes, "name", "price", "special_price", "special_to_date", "color", "size"
    ) == {
        "R": ("Stool - Red", 20, 15, "2026-03-09", "Red", "M"),
        "B": ("Stool - Blue", 20, None, None, "Blue", "M"),
        "S": ("Stool", None, None, None, None, "M"),
    }
    assert "special_price" in blue.values["admin"], "A sale that is over must be cleared."
    assert (red.values["admin"]["weight"], images(red)) == (
        Decimal("0.75"),
        ["R.jpg", "2.jpg", "3.jpg"],
    )
    assert [(one.stock["is_in_stock"], one.stock["manage_stock"]) for one in (red, blue)] == [
        (1, 0),
        (0, 1),
    ]
    assert variants(parent) == (["R", "B"], ["color"])
    assert parent.categories.put == [Category(("Default Category", "Furniture", "Chairs"))]
    assert [(one.code, one.field) for one in file.warnings()] == [
        ("value_left_out", "manufacturer")
    ]
    assert guess_layout_of(content).preset == "google"


def test_columns_and_formulas_go_over_a_preset(read_supplier_file):
    formulas = {
        "price": "[g:price] * 2",
        "special_price": '""',
        "qty": "quantity([availability], 5)",
    }

    red, _, parent = read_supplier_file(
        google("rss", "item"),
        {"brand": "meta_title"},
        preset="google",
        formulas=formulas,
        sku_prefix="G-",
    )

    assert values_of([red, parent], "price", "special_price", "meta_title") == {
        "G-R": (40, None, "Acme"),
        "G-S": (None, None, "Acme"),
    }
    assert (red.stock, parent.stock) == ({"qty": 5, "is_in_stock": 1}, {})


SHOPIFY_ROWS = """
stool,Stool,<p>Soft</p>,active,Colour,Red,ST-R,1500,4,deny,10.00,12.00,http://x/1.png,2,http://x/r.png
rug,Rug,,draft,Title,Default Title,,0,0,continue,5.00,,http://x/rug.png,1,
stool,,,,,Blue,,0,0,deny,11.00,,,,
stool,,,,,,,,,,,,http://x/2.png,1,
cap,Cap,,active,Logo,Yes,C-Y,0,1,deny,3.00,,,,
"""
SHOPIFY_HEADERS = [
    "Handle,Title,Body (HTML),Status,Option1 Name,Option1 Value,Variant SKU,Variant Grams,"
    "Variant Inventory Qty,Variant Inventory Policy,Variant Price,Variant Compare At Price,"
    "Image Src,Image Position,Variant Image",
    "URL handle,Title,Description,Status,Option1 name,Option1 value,SKU,Weight value (grams),"
    "Inventory quantity,Continue selling when out of stock,Price,Compare-at price,"
    "Product image URL,Image position,Variant image URL",
]


@pytest.mark.parametrize("header", SHOPIFY_HEADERS, ids=["earlier", "present"])
def test_shopifys_rows_are_variants_and_images(read_supplier_file, guess_layout_of, header):
    changes = read_supplier_file(header + SHOPIFY_ROWS, preset="shopify")
    by_sku = {change.sku: change for change in changes}

    assert values_of(changes, "name", "price", "special_price", "weight", "status") == {
        "ST-R": ("Stool - Red", 12, 10, Decimal("1.5"), 1),
        "stool-blue": ("Stool - Blue", 11, None, None, 1),
        "stool": ("Stool", None, None, None, 1),
        "rug": ("Rug", 5, None, None, 2),
        "C-Y": ["bad_axis"],
        "cap": ["unknown_child"],
    }
    assert variants(by_sku["stool"]) == (["ST-R", "stool-blue"], ["color"])
    assert (images(by_sku["stool"]), images(by_sku["ST-R"])) == (["2.png", "1.png"], ["r.png"])
    assert (by_sku["ST-R"].stock["qty"], by_sku["rug"].stock["backorders"]) == (4, 1)
    assert guess_layout_of(header + SHOPIFY_ROWS).preset == "shopify"


def test_an_option_can_be_mapped_to_an_attribute(open_supplier_file):
    file = open_supplier_file(
        SHOPIFY_HEADERS[0] + SHOPIFY_ROWS, {"Option Logo": "size"}, preset="shopify"
    )

    assert variants(list(file.changes())[-1]) == (["C-Y"], ["size"])
    assert file.warnings() == []


WOOCOMMERCE = """\ufeffID,Type,SKU,Name,Published,"Visibility in catalog",Description,\
"In stock?",Stock,"Weight (lbs)","Sale price",\
"Regular price",Categories,Images,Parent,"Grouped products",Upsells,\
"Attribute 1 name","Attribute 1 value(s)"
7,variation,,"Tee - Red",1,visible,,1,3,,,20,,,id:5,,,Color,Red
5,variable,TEE,Tee,1,catalog,One\\nTwo,1,,,,,"Sale > Clearance, Shirts",\
"http://x/1.jpg, http://x/2.jpg",,,,Color,"Red, Blue"
8,variation,TEE-B,"Tee - Blue",1,visible,,0,,,,20,,,TEE,,,Color,Blue
9,"simple, virtual",SONG,Song,-1,visible,,1,,2,1.5,2,,,,,id:5,Color,Green
10,grouped,SET,Set,1,visible,,1,,,,,,,,"SONG, id:7",,,
11,external,OUT,Out,1,visible,,1,,,,9,,,,,,,
"""


def test_woocommerces_types_and_references(read_supplier_file, guess_layout_of):
    changes = read_supplier_file(WOOCOMMERCE, preset="woocommerce")
    red, blue, song, group, _, tee = changes

    assert values_of(changes, "price", "special_price", "color", "status", "visibility") == {
        "wc-7": (20, None, "Red", 1, 1),
        "TEE-B": (20, None, "Blue", 1, 1),
        "SONG": (2, Decimal("1.5"), "Green", 2, 4),
        "SET": (None, None, None, 1, 4),
        "OUT": ["unknown_type"],
        "TEE": (None, None, None, 1, 2),
    }
    assert variants(tee) == (["wc-7", "TEE-B"], ["color"])
    assert (tee.values["admin"]["description"], images(tee)) == ("One\nTwo", ["1.jpg", "2.jpg"])
    assert [one.reference[-1] for one in tee.categories.put] == ["Clearance"]
    assert (red.stock["qty"], blue.stock["is_in_stock"], song.stock["manage_stock"]) == (3, 0, 0)
    assert (song.type_id, song.values["admin"]["weight"]) == ("virtual", Decimal("0.9072"))
    assert [one.sku for one in (*song.links["upsell"].put, *group.links["associated"].put)] == [
        "TEE",
        "SONG",
        "wc-7",
    ]
    assert guess_layout_of(WOOCOMMERCE).preset == "woocommerce"


BMECAT = """<?xml version="1.0" encoding="ISO-8859-1"?><!DOCTYPE BMECAT SYSTEM "bmecat.dtd">
<BMECAT version="1.2"><HEADER><CATALOG><LANGUAGE>deu</LANGUAGE><CURRENCY>EUR</CURRENCY>
  <MIME_ROOT>http://x/img</MIME_ROOT></CATALOG></HEADER><T_NEW_CATALOG>
<CATALOG_GROUP_SYSTEM>
  <CATALOG_STRUCTURE type="root"><GROUP_ID>1</GROUP_ID><GROUP_NAME>All</GROUP_NAME>
    </CATALOG_STRUCTURE>
  <CATALOG_STRUCTURE type="leaf"><GROUP_ID>2</GROUP_ID><GROUP_NAME>Tables</GROUP_NAME>
    <PARENT_ID>1</PARENT_ID></CATALOG_STRUCTURE></CATALOG_GROUP_SYSTEM>
<ARTICLE><SUPPLIER_AID>A</SUPPLIER_AID>
  <ARTICLE_DETAILS><DESCRIPTION_SHORT lang="eng">Feet</DESCRIPTION_SHORT>
    <DESCRIPTION_SHORT lang="deu">Füße</DESCRIPTION_SHORT></ARTICLE_DETAILS>
  <ARTICLE_FEATURES><FEATURE><FNAME>Farbe</FNAME><FVALUE>Rot</FVALUE></FEATURE>
    <FEATURE><FNAME>Gewicht</FNAME><FVALUE>250</FVALUE><FUNIT>GRM</FUNIT></FEATURE>
    </ARTICLE_FEATURES>
  <ARTICLE_ORDER_DETAILS><PRICE_QUANTITY>100</PRICE_QUANTITY></ARTICLE_ORDER_DETAILS>
  <ARTICLE_PRICE_DETAILS><DATETIME type="valid_end_date"><DATE>2001-01-01</DATE></DATETIME>
    <ARTICLE_PRICE price_type="nrp"><PRICE_AMOUNT>1</PRICE_AMOUNT></ARTICLE_PRICE>
    </ARTICLE_PRICE_DETAILS>
  <ARTICLE_PRICE_DETAILS>
    <ARTICLE_PRICE price_type="net_customer"><PRICE_AMOUNT>90</PRICE_AMOUNT>
    <LOWER_BOUND>50</LOWER_BOUND></ARTICLE_PRICE>
    <ARTICLE_PRICE price_type="net_customer"><PRICE_AMOUNT>200.000</PRICE_AMOUNT>
    <PRICE_FACTOR>0.5</PRICE_FACTOR></ARTICLE_PRICE>
    <ARTICLE_PRICE price_type="nrp"><PRICE_AMOUNT>250</PRICE_AMOUNT></ARTICLE_PRICE>
    </ARTICLE_PRICE_DETAILS>
  <MIME_INFO><MIME><MIME_SOURCE>side view.jpg</MIME_SOURCE><MIME_PURPOSE>detail</MIME_PURPOSE>
    </MIME>
    <MIME><MIME_SOURCE>a.pdf</MIME_SOURCE><MIME_PURPOSE>data_sheet</MIME_PURPOSE></MIME>
    <MIME><MIME_SOURCE>a.jpg</MIME_SOURCE><MIME_PURPOSE>normal</MIME_PURPOSE></MIME></MIME_INFO>
    </ARTICLE>
<ARTICLE><SUPPLIER_AID>P</SUPPLIER_AID>
    <ARTICLE_DETAILS><DESCRIPTION_SHORT>Pen</DESCRIPTION_SHORT></ARTICLE_DETAILS>
  <ARTICLE_FEATURES><FEATURE><FNAME>Farbe</FNAME><VARIANTS>
    <VARIANT><FVALUE>Rot</FVALUE><SUPPLIER_AID_SUPPLEMENT>-1</SUPPLIER_AID_SUPPLEMENT></VARIANT>
    <VARIANT><FVALUE>Blau</FVALUE><SUPPLIER_AID_SUPPLEMENT>-2</SUPPLIER_AID_SUPPLEMENT></VARIANT>
    <VORDER>1</VORDER></VARIANTS></FEATURE></ARTICLE_FEATURES>
  <ARTICLE_PRICE_DETAILS><ARTICLE_PRICE price_type="net_list"><PRICE_AMOUNT>3</PRICE_AMOUNT>
    </ARTICLE_PRICE>
  </ARTICLE_PRICE_DETAILS></ARTICLE>
<ARTICLE mode="delete"><SUPPLIER_AID>D</SUPPLIER_AID></ARTICLE>
<ARTICLE_TO_CATALOGGROUP_MAP><ART_ID>A</ART_ID><CATALOG_GROUP_ID>2</CATALOG_GROUP_ID>
    </ARTICLE_TO_CATALOGGROUP_MAP>
</T_NEW_CATALOG></BMECAT>"""
BMECAT_2005 = (
    BMECAT.replace("ARTICLE", "PRODUCT")
    .replace("SUPPLIER_AID>", "SUPPLIER_PID>")
    .replace("ART_ID", "PROD_ID")
    .replace('version="1.2"', 'version="2005" xmlns="http://www.bmecat.org/bmecat/2005"')
)


@pytest.mark.parametrize(
    ("text", "word"), [(BMECAT, "ARTICLE"), (BMECAT_2005, "PRODUCT")], ids=["1.2", "2005"]
)
def test_bmecats_prices_variants_images_and_groups(read_supplier_file, guess_layout_of, text, word):
    formulas = {"weight": f'convert([{word}_FEATURES/FEATURE/Gewicht], "g", "kg")'}
    changes = read_supplier_file(text.encode("latin-1"), preset="bmecat", formulas=formulas)

    assert values_of(changes, "name", "price", "cost", "color", "weight", "status") == {
        "A": ("Füße", Decimal("2.5"), 1, "Rot", Decimal("0.25"), None),
        "P-1": ("Pen - Rot", 3, 3, "Rot", None, None),
        "P-2": ("Pen - Blau", 3, 3, "Blau", None, None),
        "D": (None, None, None, None, None, 2),
        "P": ("Pen", None, None, None, None, None),
    }
    assert [one.source for one in changes[0].images.put] == [
        "http://x/img/a.jpg",
        "http://x/img/side%20view.jpg",
    ]
    assert changes[0].categories.put[0].reference[-1] == "Tables"
    assert variants(changes[-1]) == (["P-1", "P-2"], ["color"])
    assert guess_layout_of(text.encode("latin-1")).preset == "bmecat"


def test_a_bmecat_product_whose_prices_have_all_expired_is_refused(read_supplier_file):
    ended = "<VALID_END_DATE>2001</VALID_END_DATE></PRODUCT_PRICE_DETAILS>"
    content = BMECAT_2005.replace("</PRODUCT_PRICE_DETAILS>", ended).encode("latin-1")

    assert values_of(read_supplier_file(content, preset="bmecat"))["A"] == ["no_current_price"]


@pytest.mark.parametrize(
    "rows", ['"1,500";"1,234.50";FALSE', "1.500;1.234,50;FAUX", "1500.0;1234.5;0.0"]
)
def test_an_export_that_a_spreadsheet_has_saved_reads_the_same(read_supplier_file, rows):
    content = f"Handle;Variant Grams;Variant Price;Published\nrug;{rows}\n"

    changes = read_supplier_file(content, preset="shopify")

    assert values_of(changes, "weight", "price", "status") == {
        "rug": (Decimal("1.5"), Decimal("1234.5"), 2)
    }
