"""Custom options, a bundle's options, and downloads."""

from decimal import Decimal
from functools import partial

from msgspec.structs import replace

from skuway.product import limits
from skuway.product.change import (
    OPTION_TYPES_WITH_CHOICES,
    OPTION_TYPES_WITHOUT_CHOICES,
    BundleOption,
    BundleSelection,
    CustomOption,
    CustomOptionChoice,
    Download,
    Members,
    ProductChange,
)
from skuway.product.structure import Structure
from skuway.product.validation.amounts import optional_count, quantity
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
_BUNDLE_TITLES = "catalog_product_bundle_option_value"


def checked_custom_options(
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
            choices=list(map(checked_choice, option.choices))
            if kind in OPTION_TYPES_WITH_CHOICES
            else [],
        )

    return Members(list(map(checked_option, members.put)), members.remove, members.exact)


def _checked_type(option: CustomOption) -> str:
    kind = option.type.strip().lower()
    if kind not in CUSTOM_OPTION_TYPES:
        cause = f"{shown(option.type)} is not a type of custom option."
        raise refusal("bad_option_type", _CUSTOM, cause, f"Use {', '.join(CUSTOM_OPTION_TYPES)}.")
    if kind in OPTION_TYPES_WITH_CHOICES and not option.choices:
        cause = f"The option {shown(option.title)} offers nothing to choose."
        raise refusal("option_without_choices", _CUSTOM, cause, "Give it at least one choice.")
    return kind


def _checked_price(price: Decimal | None) -> Decimal | None:
    # An option may also take something off.
    return None if price is None else number(_CUSTOM, price, signed=True)


def checked_bundle(structure: Structure, members: Members[BundleOption]) -> Members[BundleOption]:
    def checked_selection(selection: BundleSelection) -> BundleSelection:
        return replace(
            selection,
            sku=storable_sku(structure, selection.sku, "bundle"),
            quantity=quantity("bundle", selection.quantity),
            price=quantity("bundle", selection.price),
            position=optional_count("bundle", selection.position),
        )

    def checked_option(option: BundleOption) -> BundleOption:
        kind = option.type.strip().lower()
        if kind not in BUNDLE_OPTION_TYPES:
            cause = f"{shown(option.type)} is not a type of bundle option."
            raise refusal(
                "bad_option_type", "bundle", cause, f"Use {', '.join(BUNDLE_OPTION_TYPES)}."
            )
        return replace(
            option,
            title=_checked_title(structure, _BUNDLE_TITLES, "bundle", option.title),
            type=kind,
            position=optional_count("bundle", option.position),
            selections=list(map(checked_selection, option.selections)),
        )

    return Members(list(map(checked_option, members.put)), members.remove, members.exact)


def check_downloads(structure: Structure, change: ProductChange) -> None:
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
            raise refusal("bad_path", field, f"{shown(value)} leads out of its folder.")
        return storable_text(structure, table, field, value) if value else None

    if not (download.url or download.file):
        cause = f"The download {shown(download.title)} has neither a URL nor a file."
        raise refusal("download_without_content", field, cause, "Give it one of them.")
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
    )


def _checked_title(structure: Structure, table: str, field: str, title: str) -> str:
    if not title.strip():
        raise refusal("missing_title", field, "One of these has no title.", "Give each a title.")
    return storable_text(structure, table, field, title)
