"""The stock item and the lists of a REST product. A list that is given replaces the old one."""

import binascii
from base64 import b64decode
from decimal import Decimal
from typing import Any

from skuway.formats.rest import shapes
from skuway.formats.rest.scalars import (
    flag,
    identifier,
    needed,
    needed_text,
    number,
    text,
    whole_number,
)
from skuway.formats.rest.shapes import RestProduct
from skuway.product import values
from skuway.product.change import (
    Axis,
    BundleOption,
    BundleSelection,
    Category,
    CustomOption,
    CustomOptionChoice,
    Download,
    Image,
    Link,
    Members,
    ProductChange,
    Reference,
    TierPrice,
    Variant,
)
from skuway.product.message import Message
from skuway.product.problem import Problem

ALL_GROUPS = 32000

_LINK_TYPES = ("related", "crosssell", "upsell")
_NOT_STOCK_VALUES = (
    *("item_id", "product_id", "stock_id", "low_stock_date", "stock_status_changed_auto"),
    *("show_default_notification_message", "extension_attributes"),
)
_STOCK_FIELDS = [one for one in shapes.StockItem.__struct_fields__ if one not in _NOT_STOCK_VALUES]
_NO_EXTENSIONS = shapes.Extensions()


def _read_placement(product: RestProduct, change: ProductChange) -> None:
    extensions = product.extension_attributes or _NO_EXTENSIONS
    if extensions.website_ids is not None:
        ids: list[Reference] = [identifier("website_ids", one) for one in extensions.website_ids]
        change.websites = Members(ids, exact=True)

    if extensions.category_links is not None:
        # Magento adds these to the product's categories. Only an empty list takes any away.
        linked = [
            Category(
                identifier("category_id", link.category_id), whole_number("position", link.position)
            )
            for link in extensions.category_links
        ]
        listed = change.categories.put if change.categories and linked else []
        named = {category.reference for category in linked}
        change.categories = Members(
            linked + [category for category in listed if category.reference not in named],
            exact=bool(change.categories) or not linked,
        )


def _read_stock(product: RestProduct, change: ProductChange) -> None:
    stock_item = (product.extension_attributes or _NO_EXTENSIONS).stock_item
    for field in _STOCK_FIELDS if stock_item else ():
        value = getattr(stock_item, field)
        if value is None or value == "":
            continue
        if field.startswith(("is_", "use_", "enable_", "manage_")):
            change.stock[field] = int(flag(field, value))
        elif field == "backorders":
            change.stock[field] = (
                int(value) if isinstance(value, bool) else identifier(field, value)
            )
        else:
            change.stock[field] = number(field, value)


def _read_links(product: RestProduct, change: ProductChange) -> None:
    if product.product_links is None:
        return
    change.links = {kind: Members(exact=True) for kind in (*_LINK_TYPES, "associated")}
    for link in product.product_links:
        kind = needed_text("link_type", link.link_type)
        if kind not in change.links:
            cause = Message("%(kind)s is not a link type.", kind=values.shown(kind))
            remedy = values.choices(list(change.links))
            raise values.refusal("unknown_link_type", "link_type", cause, remedy)
        quantity = link.extension_attributes and link.extension_attributes.qty
        change.links[kind].put.append(
            Link(
                needed_text("linked_product_sku", link.linked_product_sku),
                whole_number("position", link.position),
                number("qty", quantity) if kind == "associated" else None,
            )
        )


def _read_tier_prices(product: RestProduct, change: ProductChange) -> None:
    if product.tier_prices is not None:
        change.tier_prices = Members(list(map(_tier_price, product.tier_prices)), exact=True)


def _tier_price(given: shapes.TierPrice) -> TierPrice:
    extensions = given.extension_attributes or shapes.TierExtensions()
    tier = TierPrice(values.number("qty", needed("qty", given.qty)))
    tier.percent = number("percentage_value", extensions.percentage_value) or None
    if tier.percent is None:
        tier.price = number("value", needed("value", given.value))
    tier.website = whole_number("website_id", extensions.website_id) or tier.website
    group = identifier("customer_group_id", given.customer_group_id)
    tier.group = None if group == ALL_GROUPS else group
    return tier


def _read_gallery(product: RestProduct, change: ProductChange) -> None:
    entries = product.media_gallery_entries
    if entries is None:
        return
    images = [_image(entry) for entry in entries]
    # Magento keeps the images that a list leaves out, if the list brings a new one.
    change.images = Members(images, exact=not any(image.content for image in images))
    if any(entry.media_type == "external-video" for entry in entries):
        cause = Message("A video's preview image is imported, and the video is not.")
        field = "media_gallery_entries"
        change.problems.append(Problem("video_not_imported", cause, field=field, warning=True))


def _image(entry: shapes.MediaEntry) -> Image:
    image = Image(
        needed_text("name", entry.content.name)
        if entry.content
        else needed_text("file", entry.file),
        label=text("label", entry.label),
        position=whole_number("position", entry.position),
        roles=None if entry.types is None else [needed_text("types", one) for one in entry.types],
        hidden=None if entry.disabled is None else flag("disabled", entry.disabled),
    )
    if entry.content:
        field = "base64_encoded_data"
        encoded = needed(field, entry.content.base64_encoded_data)
        try:
            image.content = b64decode("".join(str(encoded).split()), validate=True)
        except (binascii.Error, ValueError):
            raise values.refusal(
                "not_base64", field, Message("The image is not valid base64.")
            ) from None
    return image


def _read_variants(product: RestProduct, change: ProductChange) -> None:
    extensions = product.extension_attributes or _NO_EXTENSIONS
    if extensions.configurable_product_options is not None:
        axes = [
            Axis(
                identifier("attribute_id", option.attribute_id),
                text("label", option.label),
                whole_number("position", option.position),
            )
            for option in extensions.configurable_product_options
        ]
        change.axes = Members(axes, exact=True)
    if (children := extensions.configurable_product_links) is not None:
        variants = [Variant(identifier("configurable_product_links", one)) for one in children]
        change.variants = Members(variants, exact=True)


def _read_bundle(product: RestProduct, change: ProductChange) -> None:
    given = (product.extension_attributes or _NO_EXTENSIONS).bundle_product_options
    if given is not None:
        options = [
            BundleOption(
                needed_text("title", option.title),
                text("type", option.type) or "select",
                flag("required", option.required),
                whole_number("position", option.position),
                list(map(_selection, option.product_links or ())),
                id=_id("option_id", option.option_id),
            )
            for option in given
        ]
        change.bundle = Members(options, exact=True)


def _selection(link: shapes.BundleLink) -> BundleSelection:
    quantity = number("qty", link.qty)
    return BundleSelection(
        sku=needed_text("sku", link.sku),
        quantity=Decimal(1) if quantity is None else quantity,
        is_default=flag("is_default", link.is_default),
        price=number("price", link.price) or Decimal(0),
        price_is_percent=flag("price_type", link.price_type),
        can_change_quantity=flag("can_change_quantity", link.can_change_quantity),
        position=whole_number("position", link.position),
        id=_id("id", link.id),
    )


def _read_custom_options(product: RestProduct, change: ProductChange) -> None:
    if product.options is not None:
        options = list(map(_custom_option, product.options))
        change.custom_options = Members(options, exact=True)


def _custom_option(option: shapes.Option) -> CustomOption:
    return CustomOption(
        title=needed_text("title", option.title),
        type=needed_text("type", option.type),
        required=flag("is_require", option.is_require),
        price=number("price", option.price),
        price_is_percent=_is_percent(option.price_type),
        sku=text("sku", option.sku),
        max_characters=whole_number("max_characters", option.max_characters),
        file_extension=text("file_extension", option.file_extension),
        image_size_x=whole_number("image_size_x", option.image_size_x),
        image_size_y=whole_number("image_size_y", option.image_size_y),
        position=whole_number("sort_order", option.sort_order),
        choices=[
            CustomOptionChoice(
                needed_text("title", choice.title),
                number("price", choice.price),
                _is_percent(choice.price_type),
                text("sku", choice.sku),
                whole_number("sort_order", choice.sort_order),
                id=_id("option_type_id", choice.option_type_id),
            )
            for choice in option.values or ()
        ],
        id=_id("option_id", option.option_id),
    )


def _read_downloads(product: RestProduct, change: ProductChange) -> None:
    extensions = product.extension_attributes or _NO_EXTENSIONS
    if (links := extensions.downloadable_product_links) is not None:
        change.download_links = Members(list(map(_download_link, links)), exact=True)
    if (samples := extensions.downloadable_product_samples) is not None:
        change.download_samples = Members(list(map(_download_sample, samples)), exact=True)


def _download_link(link: shapes.DownloadLink) -> Download:
    _refuse_content("link_file_content", link.link_file_content)
    sample = _download_sample(link)
    return Download(
        sample.title,
        url=text("link_url", link.link_url),
        file=text("link_file", link.link_file),
        price=number("price", link.price),
        downloads=whole_number("number_of_downloads", link.number_of_downloads),
        shareable=whole_number("is_shareable", link.is_shareable),
        sample_url=sample.url,
        sample_file=sample.file,
        position=sample.position,
        id=sample.id,
    )


def _download_sample(sample: shapes.DownloadSample) -> Download:
    _refuse_content("sample_file_content", sample.sample_file_content)
    return Download(
        needed_text("title", sample.title),
        url=text("sample_url", sample.sample_url),
        file=text("sample_file", sample.sample_file),
        position=whole_number("sort_order", sample.sort_order),
        id=_id("id", sample.id),
    )


def _id(field: str, given: Any) -> int | None:
    return whole_number(field, given) or None


def _refuse_content(field: str, content: object) -> None:
    if content:
        cause = Message("A download's file cannot be sent inside the product.")
        remedy = Message("Give its URL, or the path of a file that the shop has.")
        raise values.refusal("download_content", field, cause, remedy)


READERS = (
    _read_placement,
    _read_stock,
    _read_links,
    _read_tier_prices,
    _read_gallery,
    _read_variants,
    _read_bundle,
    _read_custom_options,
    _read_downloads,
)


def _is_percent(price_type: Any) -> bool:
    kind = (text("price_type", price_type) or "fixed").strip().lower()
    if kind not in ("fixed", "percent"):
        cause = Message(
            "%(price_type)s is not a kind of price.", price_type=values.shown(price_type)
        )
        raise values.refusal(
            "unknown_price_type", "price_type", cause, Message("Write fixed or percent.")
        )
    return kind == "percent"
