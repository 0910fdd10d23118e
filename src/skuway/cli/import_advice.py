"""Replaces general remedies with ones that name a flag of `skuway import`."""

from skuway.product import remedies

WITH_FLAGS: dict[str, str] = {
    remedies.DATE_ORDER: "Pass --date-order day-first or --date-order month-first.",
    remedies.DECIMAL_MARK: "Pass --decimal-mark dot or --decimal-mark comma.",
    remedies.ENCODING: (
        "Save it as UTF-8, or name its encoding, as in --encoding cp1252 or --encoding utf-16."
    ),
    remedies.NO_STORE: "Leave out --store.",
    remedies.CREATE_OPTION: "Pass --create-options to add it.",
    remedies.MEDIA: "Pass --media.",
    remedies.IMAGE_NAME: "Check its name, or pass --images.",
    remedies.IMAGE_HOST: "Pass --allow-host with that host if you trust it.",
}


def with_flags(text: str) -> str:
    """The text may be JSON, since no replacement has a character that JSON escapes."""
    for general, flagged in WITH_FLAGS.items():
        text = text.replace(general, flagged)
    return text
