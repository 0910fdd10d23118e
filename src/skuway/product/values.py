"""Checking a value against its attribute, and giving it one spelling."""

from collections.abc import Callable
from datetime import datetime
from decimal import ROUND_HALF_UP, Decimal, InvalidOperation
from functools import lru_cache, partial

from skuway.product import limits, remedies
from skuway.product.change import Reference, Value
from skuway.product.message import Message, joined
from skuway.product.problem import Problem, Refused
from skuway.product.structure import Attribute, Option, name_key

LARGEST_INTEGER = 2**31 - 1
LARGEST_DECIMAL = Decimal(10**14)
SMALLEST_STEP = Decimal("0.000001")
OPTIONS_SHOWN = 12

_ZERO = Decimal(0)
_YES_NO = {"1": 1, "yes": 1, "true": 1, "0": 0, "no": 0, "false": 0}


def normalise(attribute: Attribute, value: Value) -> Value:
    """Return the one spelling of `value`, or raise Refused. Empty text clears, like None.

    A select gives its option's value, a multiselect a sorted list of them, a yes/no 0 or 1,
    a date `2026-01-31`, a time `2026-01-31 10:30:00` with its offset if it had one.
    """
    if value is None or value == "":
        return None
    return normaliser(attribute)(value)


def normaliser(attribute: Attribute) -> Callable[[Value], Value]:
    """Choose once how to normalise an attribute's values, when they are not empty."""
    if attribute.input == "multiselect":
        return partial(_options, attribute)
    if attribute.input == "boolean":
        return partial(yes_or_no, attribute.code)
    if attribute.input == "select":
        return partial(_option, attribute)
    if attribute.backend == "decimal":
        if attribute.input in ("price", "weight"):
            return partial(number, attribute.code)
        return partial(number, attribute.code, signed=True)
    if attribute.backend == "int":
        return partial(whole_number, attribute.code)
    if attribute.backend == "datetime":
        return partial(_moment, attribute.code, attribute.input == "datetime")
    longest = limits.CELL_CHARACTERS if attribute.backend == "text" else limits.VARCHAR_CHARACTERS
    return partial(text, attribute.code, longest=longest)


def checked_sku(sku: str, field: str = "sku") -> str:
    """Return the SKU without the spaces around it, or raise Refused."""
    sku = sku.strip()
    if not sku:
        raise refusal(
            "missing_sku", field, Message("The SKU is empty."), Message("Give every product a SKU.")
        )
    if not sku.isprintable() and any(character < " " for character in sku):
        raise refusal(
            "bad_sku", field, Message("The SKU holds a line break or a control character.")
        )
    return text(field, sku, longest=limits.SKU_CHARACTERS)


def text(field: str, value: Value, longest: int = limits.VARCHAR_CHARACTERS) -> str:
    if not isinstance(value, str):
        if isinstance(value, list | dict):
            raise refusal("not_text", field, Message("A list is given where one text is needed."))
        value = f"{value:f}" if isinstance(value, Decimal) else str(value)
    if len(value) > longest:
        raise refusal(
            "too_long",
            field,
            Message(
                "The text has %(count)s characters, and at most %(longest)s fit.",
                count=f"{len(value):,}",
                longest=f"{longest:,}",
            ),
            Message("Shorten it."),
        )
    if "\0" in value:
        raise refusal(
            "not_text", field, Message("The text holds a NUL character."), Message("Take it out.")
        )
    return value


def number(field: str, value: Value, signed: bool = False) -> Decimal:
    try:
        amount = value if isinstance(value, Decimal) else Decimal(str(value))
    except InvalidOperation:
        amount = Decimal("NaN")

    is_usual = amount.is_finite() and _ZERO < amount < LARGEST_DECIMAL
    if is_usual and amount.quantize(SMALLEST_STEP) == amount:
        return amount

    if not amount.is_finite():
        raise refusal(
            "not_a_number",
            field,
            Message("%(value)s is not a number.", value=shown(value)),
            Message("Write as 12.50."),
        )
    if amount < 0 and not signed:
        raise refusal(
            "negative",
            field,
            Message("%(amount)s is negative.", amount=amount),
            Message("Give 0 or more."),
        )
    if not -LARGEST_DECIMAL < amount < LARGEST_DECIMAL:
        raise refusal(
            "too_large", field, Message("%(value)s is too large for the shop.", value=shown(value))
        )

    return amount.quantize(SMALLEST_STEP, ROUND_HALF_UP).normalize() + 0


def whole_number(field: str, value: Value, signed: bool = True) -> int:
    if type(value) is int and 0 <= value <= LARGEST_INTEGER:
        return value
    amount = number(field, value, signed)
    if amount != int(amount):
        raise refusal(
            "not_a_whole_number", field, Message("%(amount)s is not a whole number.", amount=amount)
        )
    if abs(amount) > LARGEST_INTEGER:
        raise refusal(
            "too_large", field, Message("%(amount)s is too large for the shop.", amount=amount)
        )
    return int(amount)


def yes_or_no(field: str, value: Value) -> int:
    answer = _YES_NO.get(str(value).strip().lower())
    if answer is None:
        raise refusal(
            "not_yes_or_no",
            field,
            Message("%(value)s is not yes or no.", value=shown(value)),
            Message("Give 1 or 0."),
        )
    return answer


def refusal(code: str, field: str | None, cause: str, remedy: str = "") -> Refused:
    return Refused(Problem(code, cause, remedy, field))


def shown(value: object) -> str:
    """Quote a user's value in a message, cut short if it is long."""
    written = str(value).encode(errors="replace").decode()
    return f'"{written[:80]}…"' if len(written) > 80 else f'"{written}"'


def shown_number(amount: Decimal | int | None) -> str:
    """Write a number for a person, without the zeros that its column adds."""
    return f"{Decimal(amount or 0).normalize():f}"


def choices(names: list[str]) -> str:
    """Say what the shop has, for a message about something that it lacks."""
    if not names:
        return Message("The shop has none.")
    more = len(names) - OPTIONS_SHOWN
    listed = ", ".join(names[:OPTIONS_SHOWN])
    return (
        Message("The shop has %(listed)s and %(more)s more.", listed=listed, more=more)
        if more > 0
        else Message("The shop has %(listed)s.", listed=listed)
    )


def options_with_store_label(attribute: Attribute, label: Reference) -> list[Option]:
    key = name_key(str(label))
    return [one for one in attribute.options if key in map(name_key, one.store_labels)]


def _option(attribute: Attribute, value: Value) -> Reference:
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    reference = int(value) if isinstance(value, int) else str(value)

    option = attribute.option(reference)
    if option is None and isinstance(reference, int):
        # Some lists keep their numbers as text.
        option = next((one for one in attribute.options if one.value == str(reference)), None)
    if option is not None:
        return option.value

    if attribute.open_options:
        check = whole_number if attribute.backend == "int" else text
        return check(attribute.code, reference)

    if sharing := options_with_store_label(attribute, reference):
        labels = " and ".join(option.label for option in sharing)
        cause = Message(
            "%(value)s is a store view's label for several options: %(labels)s.",
            value=shown(value),
            labels=labels,
        )
        raise refusal("ambiguous_option", attribute.code, cause, Message("Give the default label."))

    remedy = choices([option.label for option in attribute.options])
    if attribute.editable_options and isinstance(reference, str):
        remedy = joined((remedy, remedies.CREATE_OPTION))
    raise refusal(
        "unknown_option",
        attribute.code,
        Message("%(value)s is not an option.", value=shown(value)),
        remedy,
    )


def _options(attribute: Attribute, value: Value) -> Value:
    members = value if isinstance(value, list) else [value]
    found = {_option(attribute, member) for member in members if member != ""}
    return sorted(found, key=lambda option: (isinstance(option, str), option)) or None


def _moment(field: str, has_time: bool, value: Value) -> str:
    try:
        return _iso(str(value), has_time)
    except ValueError:
        cause = Message("%(value)s is not a date.", value=shown(value))
        raise refusal("not_a_date", field, cause, Message("Write as 2026-01-31.")) from None


@lru_cache(maxsize=4096)
def _iso(written: str, has_time: bool) -> str:
    moment = datetime.fromisoformat(written.strip())
    if not 1000 < moment.year < 9999 + (not has_time):
        raise ValueError(written)
    return moment.isoformat(" ", "seconds") if has_time else moment.date().isoformat()
