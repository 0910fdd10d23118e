"""Custom options, a bundle's options, and downloads."""

from decimal import Decimal
from functools import partial

from msgspec.structs import replace

from skuway.product import limits
from skuway.product.change import (
    OPTION_TYPES_WITH_CHOICES,
    OPTION_TYPES_WITHOUT_CHOICES,
    Action,
    Axis,
    BundleOption,
    BundleSelection,
    CustomOption,
    CustomOptionChoice,
    Download,
    Members,
    ProductChange,
)
from skuway.product.compounds import as_whole, compound_key, is_translation
from skuway.product.message import Message
from skuway.product.structure import Structure
from skuway.product.validation import completion, fixed_taxes
from skuway.product.validation.amounts import optional_count, quantity
from skuway.product.validation.members import mapped
from skuway.product.validation.scoped import checked_prices, checked_titles
from skuway.product.validation.text import storable_sku, storable_text
from skuway.product.values import (
    number,
    refusal,
    shown,
)

CUSTOM_OPTION_TYPES = (*OPTION_TYPES_WITHOUT_CHOICES, *OPTION_TYPES_WITH_CHOICES)
BUNDLE_OPTION_TYPES = ("select", "radio", "checkbox", "multi")
LONGEST_EXTENSIONS = 50

_CUSTOM = "custom_options"
_OPTION_TITLES = "catalog_product_option_title"
_CHOICE_TITLES = "catalog_product_option_type_title"
_AXIS_LABELS = "catalog_product_super_attribute_label"
_BUNDLE_TITLES = "catalog_product_bundle_option_value"


def check(structure: Structure, change: ProductChange) -> None:
    """Check each of the change's members that has parts. `completion` has the later checks."""
    if change.custom_options:
        change.custom_options = _checked_custom_options(structure, change.custom_options)
    if change.bundle:
        change.bundle = _checked_bundle(structure, change.bundle)
    if change.download_links or change.download_samples:
        _check_downloads(structure, change)
    if change.fixed_taxes:
        change.fixed_taxes = fixed_taxes.checked(structure, change.fixed_taxes)
    if change.axes:
        change.axes = mapped(change.axes, partial(_checked_axis, structure))

    if change.action is Action.REPLACE:
        for field in (*completion.FIELDS, "axes", "fixed_taxes"):
            setattr(change, field, mapped(getattr(change, field), as_whole))


def _checked_axis(structure: Structure, axis: Axis) -> Axis:
    return replace(axis, titles=checked_titles(structure, _AXIS_LABELS, "axes", axis.titles))


def _checked_custom_options(
    structure: Structure, members: Members[CustomOption]
) -> Members[CustomOption]:
    def text(value: str | None, longest: int) -> str | None:
        return (
            storable_text(structure, "catalog_product_option", _CUSTOM, value, longest)
            if value
            else None
        )

    def checked_choice(choice: CustomOptionChoice) -> CustomOptionChoice:
        return replace(
            choice,
            title=_checked_title(structure, _CHOICE_TITLES, _CUSTOM, choice.title),
            price=_checked_price(choice.price),
            sku=text(choice.sku, limits.SKU_CHARACTERS),
            position=optional_count(_CUSTOM, choice.position),
            titles=checked_titles(structure, _CHOICE_TITLES, _CUSTOM, choice.titles),
            prices=checked_prices(structure, _CUSTOM, choice.prices, _option_price),
        )

    def checked_option(option: CustomOption) -> CustomOption:
        kind = _checked_type(option)
        return replace(
            option,
            title=_checked_title(structure, _OPTION_TITLES, _CUSTOM, option.title),
            type=kind,
            price=_checked_price(option.price),
            sku=text(option.sku, limits.SKU_CHARACTERS),
            max_characters=optional_count(_CUSTOM, option.max_characters),
            file_extension=text(option.file_extension, LONGEST_EXTENSIONS),
            image_size_x=optional_count(_CUSTOM, option.image_size_x),
            image_size_y=optional_count(_CUSTOM, option.image_size_y),
            position=optional_count(_CUSTOM, option.position),
            choices=list(map(checked_choice, option.choices)),
            titles=checked_titles(structure, _OPTION_TITLES, _CUSTOM, option.titles),
            prices=checked_prices(structure, _CUSTOM, option.prices, _option_price),
        )

    return Members(list(map(checked_option, members.put)), members.remove, members.exact)


def _checked_type(option: CustomOption) -> str:
    kind = option.type.strip().lower()
    if kind not in CUSTOM_OPTION_TYPES and (kind or "type" not in option.unsaid):
        cause = Message("%(type)s is not a type of custom option.", type=shown(option.type))
        raise refusal(
            "bad_option_type",
            _CUSTOM,
            cause,
            Message(
                "Use %(custom_option_types)s.", custom_option_types=", ".join(CUSTOM_OPTION_TYPES)
            ),
        )
    return kind


def _checked_price(price: Decimal | None) -> Decimal | None:
    return None if price is None else _option_price(price)


def _option_price(price: Decimal) -> Decimal:
    # An option may also take something off.
    return number(_CUSTOM, price, signed=True)


def _checked_bundle(structure: Structure, members: Members[BundleOption]) -> Members[BundleOption]:
    def checked_selection(selection: BundleSelection) -> BundleSelection:
        return replace(
            selection,
            sku=storable_sku(structure, selection.sku, "bundle"),
            quantity=quantity("bundle", selection.quantity),
            price=quantity("bundle", selection.price),
            position=optional_count("bundle", selection.position),
            prices=checked_prices(structure, "bundle", selection.prices, partial(number, "bundle")),
        )

    def checked_option(option: BundleOption) -> BundleOption:
        kind = option.type.strip().lower()
        if kind not in BUNDLE_OPTION_TYPES and (kind or not is_translation(option)):
            cause = Message("%(type)s is not a type of bundle option.", type=shown(option.type))
            raise refusal(
                "bad_option_type",
                "bundle",
                cause,
                Message(
                    "Use %(bundle_option_types)s.",
                    bundle_option_types=", ".join(BUNDLE_OPTION_TYPES),
                ),
            )
        selections = {compound_key(one): one for one in map(checked_selection, option.selections)}
        return replace(
            option,
            title=_checked_title(structure, _BUNDLE_TITLES, "bundle", option.title),
            type=kind,
            position=optional_count("bundle", option.position),
            selections=list(selections.values()),
            titles=checked_titles(structure, _BUNDLE_TITLES, "bundle", option.titles),
        )

    return Members(list(map(checked_option, members.put)), members.remove, members.exact)


def _check_downloads(structure: Structure, change: ProductChange) -> None:
    for field, table in (
        ("download_links", "downloadable_link"),
        ("download_samples", "downloadable_sample"),
    ):
        if members := getattr(change, field):
            put = list(map(partial(_checked_download, structure, table, field), members.put))
            setattr(change, field, Members(put, members.remove, members.exact))


def _checked_download(structure: Structure, table: str, field: str, download: Download) -> Download:
    def place(value: str | None) -> str | None:
        if value and ".." in value.replace("\\", "/").split("/"):
            raise refusal(
                "bad_path", field, Message("%(value)s leads out of its folder.", value=shown(value))
            )
        return storable_text(structure, table, field, value) if value else None

    prices = download.prices if field == "download_links" else {}
    if any(price and price.is_percent for price in prices.values()):
        cause = Message("A download's price cannot be in percent.")
        raise refusal("unknown_price_type", field, cause, Message("Give an amount."))
    return replace(
        download,
        title=_checked_title(structure, f"{table}_title", field, download.title),
        url=place(download.url),
        file=place(download.file),
        price=None if download.price is None else number(field, download.price),
        downloads=optional_count(field, download.downloads),
        shareable=optional_count(field, download.shareable),
        sample_url=place(download.sample_url),
        sample_file=place(download.sample_file),
        position=optional_count(field, download.position),
        titles=checked_titles(structure, f"{table}_title", field, download.titles),
        prices=checked_prices(structure, field, prices, partial(number, field)),
    )


def _checked_title(structure: Structure, table: str, field: str, title: str) -> str:
    if not title.strip():
        raise refusal(
            "missing_title",
            field,
            Message("One of these has no title."),
            Message("Give each a title."),
        )
    return storable_text(structure, table, field, title)
