"""The detour through CSV loses nothing."""

from base64 import b64encode

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from tests.support.bulk_api import new_item
from tests.support.image_server import image_bytes
from tests.support.loading import state

TEXTS = st.sampled_from(
    [
        "",
        " x ",
        "a,b",
        "a=b|c;d",
        '"q" \\"',
        "l1\r\nl2",
        "=1+1",
        "'t",
        "__EMPTY__VALUE__",
        "Été",
        "007",
    ]
)
NUMBERS = st.sampled_from([0, 1, 2.5, "12.50", 0.000001, 1234567])
SKUS = st.sampled_from(["OLD", "old", "N1", "N,2", "1E5"])
POSITIONS = st.integers(0, 3)


def some(required=None, **optional):
    return st.fixed_dictionaries(required or {}, optional=optional)


def few(members):
    return st.lists(members, max_size=2)


def image(colour):
    return {"base64_encoded_data": b64encode(image_bytes(colour)).decode(), "name": "a, b.jpg"}


ATTRIBUTES = some(
    description=TEXTS | st.none(),
    tagline=TEXTS,
    special_price=NUMBERS | st.none(),
    color=st.sampled_from(["4", 5, None]),
    material=st.sampled_from(["11,14", "", [12]]),
    assembly_required=st.booleans(),
    release_date=st.sampled_from(["2026-03-04", "2026-03-04 23:30:00", ""]),
    url_key=st.sampled_from(["chair", "Mon Été"]),
    country_of_manufacture=st.just("DK"),
    unknown=TEXTS,
)
EXTENSIONS = some(
    website_ids=few(st.sampled_from([1, 2])),
    category_links=few(some({"category_id": st.sampled_from([3, "4", 7])}, position=POSITIONS)),
    stock_item=some(qty=NUMBERS, is_in_stock=st.booleans(), min_sale_qty=NUMBERS),
)
LINK = some(
    {"link_type": st.sampled_from(["related", "upsell"]), "linked_product_sku": SKUS},
    position=POSITIONS,
)
TIER = some(
    {"customer_group_id": st.sampled_from([32000, 1]), "qty": st.integers(1, 3), "value": NUMBERS}
)
IMAGE = some(
    {"content": st.sampled_from(["red", "blue"]).map(image)},
    label=TEXTS,
    position=POSITIONS,
    disabled=st.booleans(),
    types=few(st.sampled_from(["image", "thumbnail"])),
)
OPTION = some(
    {"title": st.sampled_from(["Wrap", "a,b=c|d"]), "type": st.just("field")}, price=NUMBERS
)

SELECTION = some({"sku": st.just("CHILD")}, qty=st.integers(1, 3), is_default=st.booleans())
BUNDLE = some({"title": st.sampled_from(["Top", "a;b,c"]), "product_links": st.tuples(SELECTION)})
KINDS = st.one_of(
    some(extension_attributes=EXTENSIONS),
    st.just(
        {
            "type_id": "configurable",
            "extension_attributes": {
                "configurable_product_options": [{"attribute_id": 93, "label": "Colour, tint"}],
                "configurable_product_links": [2],
            },
        }
    ),
    some(
        {
            "type_id": st.just("bundle"),
            "extension_attributes": some({"bundle_product_options": st.tuples(BUNDLE)}),
        }
    ),
)
FIELDS = some(
    name=TEXTS.map("Chair {}".format),
    price=NUMBERS,
    status=st.sampled_from([1, 2]),
    visibility=st.sampled_from([1, 4]),
    custom_attributes=ATTRIBUTES,
    product_links=few(LINK),
    tier_prices=few(TIER),
    media_gallery_entries=few(IMAGE),
    options=few(OPTION),
)
ITEMS = st.builds(lambda sku, kind, fields: new_item(sku, **kind, **fields), SKUS, KINDS, FIELDS)
REQUESTS = st.tuples(st.sampled_from(["all/", "", "de/"]), st.lists(ITEMS, min_size=2, max_size=6))


@settings(max_examples=15, phases=[Phase.generate])
@given(requests=st.lists(REQUESTS, min_size=1, max_size=2))
def test_both_ways_leave_the_same_shop_and_give_the_same_statuses(make_api, requests):
    results = []
    for threshold in (0, 500):
        api = make_api(threshold=threshold)
        uuids = [api.send(new_item("OLD"), new_item("CHILD", custom_attributes={"color": 4}))]
        for scope, items in requests:
            uuids.append(api.send(*items, path=f"/rest/{scope}async/bulk/V1/products"))
        api.beat()
        with api.shop() as shop:
            results.append((list(map(api.statuses, uuids)), state(shop)))

    through_csv, direct = results
    assert through_csv == direct
