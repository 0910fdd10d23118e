"""Logidav's new-product file: a family, the delivery's name, and a list of products."""

from collections.abc import Callable, Collection, Iterator, Mapping
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from skuway.formats import logidav_lists
from skuway.formats.cells import CLEAR
from skuway.formats.dates import Dates
from skuway.formats.json_items import read_items
from skuway.formats.logidav_lists import as_reference, plain_key, wrong_type
from skuway.formats.numbers import Numbers
from skuway.formats.options import ReadOptions
from skuway.product.change import ADMIN, Members, ProductChange, Reference, Value
from skuway.product.encoding import to_json
from skuway.product.message import Message
from skuway.product.problem import Origin, Problem, Refused, Unreadable
from skuway.product.spreadsheet_damage import refuse_damage
from skuway.product.stock_fields import QUANTITIES
from skuway.product.structure import Attribute

AttributeLookup = Callable[[str], Attribute | None]

_OWN_VALUES = ("name", "price", "weight", "visibility", "status")
_ATTRIBUTE_LISTS = ("customattributes", "fileattributes")
_SETTINGS_REMEDIES = {
    "ambiguous_number": Message("Send it as a JSON number, or set logidav.decimal_mark."),
    "ambiguous_date": Message("Write it like 2026-03-15, or set logidav.date_order."),
}


class Envelope(Struct):
    count: int
    attribute_set: Reference | None
    new_product_id: str | None


def read_envelope(path: Path, name: str, options: ReadOptions) -> Envelope:
    """Read the file to its end, raising Unreadable if it is not whole."""
    members: dict[str, Any] = {}
    for _ in _items(path, name, options, members):
        # Noting the other members is slow, and they usually come first.
        if {"attribute_set_id", "new_product_id"} <= members.keys():
            break

    count = sum(1 for _ in _items(path, name, options))
    if members.get("products") != []:
        cause = Message('There is no list named "products".')
        remedy = Message('Send an object with "attribute_set_id", "new_product_id" and "products".')
        raise Unreadable(Problem("no_products", cause, remedy, origin=Origin(name)))

    members = {plain_key(key): value for key, value in members.items()}
    try:
        family = _family("attribute_set_id", members.get("attributesetid"))
    except Refused as refused:
        raise Unreadable(replace(refused.problem, origin=Origin(name))) from None
    delivery = members.get("newproductid")
    return Envelope(count, family, str(delivery)[:255] if delivery else None)


def read_changes(
    path: Path,
    name: str,
    envelope: Envelope,
    options: ReadOptions,
    attribute: AttributeLookup,
    timezone: str | None,
    currencies: Mapping[str, str] | None = None,
) -> Iterator[ProductChange]:
    """Yield a change for each product, in the supplier's own ids. A store is its id as text."""
    items = partial(_items, path, name, options)
    reader = _Reader(envelope, options, attribute, timezone, currencies or {}, items)
    for position, item in enumerate(items(), 1):
        yield reader.change(item, Origin(name, position, "item"))


def write_refused(
    source: Path, name: str, options: ReadOptions, reasons: Collection[int], path: Path
) -> None:
    """Write the products with these numbers as a file of the same set and delivery."""
    envelope = read_envelope(source, name, options)
    head = {"attribute_set_id": envelope.attribute_set, "new_product_id": envelope.new_product_id}
    refused = (item for n, item in enumerate(_items(source, name, options), 1) if n in reasons)
    with path.open("w", encoding=options.encoding) as file:
        file.write(f'{to_json(head).decode()[:-1]},"products":[')
        for index, item in enumerate(refused):
            file.write(f"{',' * bool(index)}\n{to_json(item).decode()}")
        file.write("\n]}\n")


def _items(
    path: Path, name: str, options: ReadOptions, others: dict[str, Any] | None = None
) -> Iterator[Any]:
    with path.open("rb") as file:
        yield from read_items(
            file, name, encoding=options.encoding, within="products", others=others
        )


class _Reader:
    def __init__(
        self,
        envelope: Envelope,
        options: ReadOptions,
        attribute: AttributeLookup,
        timezone: str | None,
        currencies: Mapping[str, str],
        items: Callable[[], Iterator[Any]],
    ) -> None:
        self._envelope = envelope
        self._attribute = lru_cache(maxsize=4096)(attribute)
        self._items = items
        self._needing_no_spelling: set[str] = set()
        self._numbers = numbers = Numbers(options.decimal_mark, partial(self._texts, "decimal"))
        dates = Dates(options.date_order, partial(self._texts, "datetime"), timezone)
        self._currencies = currencies
        self._spellings: dict[str, Callable[[str], Value]] = {
            "decimal": numbers.read,
            "datetime": dates.read,
        }

    def change(self, item: Any, origin: Origin) -> ProductChange:
        change = ProductChange("", attribute_set=self._envelope.attribute_set, origin=origin)
        change.new_only = ["product.attribute_set"] if change.attribute_set else []
        if not isinstance(item, dict):
            change.problems.append(wrong_type("products", item, Message("an object")).problem)
            return change

        values: dict[str, Value] = {}
        files: dict[str, Value] = {}
        store = ADMIN
        for key, given in item.items():
            try:
                if (name := plain_key(key)) == "storeid":
                    store = str(as_reference(key, given or ADMIN))
                elif name in _OWN_VALUES or (given is not None and given != []):
                    target = files if name == "fileattributes" else values
                    self._read_member(change, target, key, given)
            except Refused as refused:
                change.problems.append(refused.problem)

        values = {code: None if one == CLEAR else one for code, one in (values | files).items()}
        change.values = {store: values}
        refuse_damage(change)

        self._numbers.currency = self._currencies.get(store, self._currencies.get(ADMIN))
        self._spell(change, values)
        self._spell_stock(change)
        change.values = {store: values} if values else {}
        if files:
            logidav_lists.take_files(change, files, self._attribute)
        return change

    def _read_member(
        self, change: ProductChange, values: dict[str, Value], key: str, given: Any
    ) -> None:
        match plain_key(key):
            case "sku":
                change.sku = logidav_lists.sku(key, given)
            case name if name in _OWN_VALUES:
                values[name] = logidav_lists.value(key, given)
            case name if name in _ATTRIBUTE_LISTS:
                values.update(logidav_lists.attributes(key, given))
            case "attributesetid":
                if own := _family(key, given):
                    change.attribute_set, change.new_only = own, []
            case "typeid":
                change.type_id = str(as_reference(key, given))
            case "stock":
                change.stock = logidav_lists.stock(key, given)
            case _:
                _read_collection(change, key, given)

    def _spell(self, change: ProductChange, values: dict[str, Value]) -> None:
        """Read the numbers and dates that came as text."""
        for code in [code for code in values if code not in self._needing_no_spelling]:
            attribute, given = self._attribute(code), values[code]
            if attribute is None:
                continue
            if attribute.backend not in self._spellings:
                self._needing_no_spelling.add(code)
            elif isinstance(given, str):
                try:
                    text = given.strip()
                    values[code] = self._spellings[attribute.backend](text) if text else None
                except Refused as refused:
                    del values[code]
                    change.problems.append(_spelling_problem(refused.problem, attribute, code))

    def _spell_stock(self, change: ProductChange) -> None:
        for column, given in list(change.stock.items()):
            if column in QUANTITIES and isinstance(given, str):
                try:
                    change.stock[column] = self._numbers.read(given)
                except Refused as refused:
                    del change.stock[column]
                    change.problems.append(_in_field(refused.problem, column))

    def _texts(self, backend: str) -> Iterator[str]:
        """Yield the file's other numbers or dates, as evidence for one that is ambiguous."""
        for item in self._items():
            values: dict[str, Value] = {}
            try:
                for key, given in item.items() if isinstance(item, dict) else ():
                    self._read_member(ProductChange(""), values, key, given)
            except Refused:
                continue
            for code, given in values.items():
                attribute = self._attribute(code)
                if isinstance(given, str) and attribute and attribute.backend == backend:
                    yield given


def _spelling_problem(problem: Problem, attribute: Attribute, code: str) -> Problem:
    """A corner sofa's width of "203/165" must not keep it off sale. A bad price must."""
    only_describes = attribute.user_defined and not attribute.required and attribute.input == "text"
    if problem.code == "not_a_number" and only_describes:
        return replace(
            problem,
            cause=Message("%(cause)s It was left out.", cause=problem.cause),
            field=code,
            warning=True,
        )
    return _in_field(problem, code)


def _in_field(problem: Problem, code: str) -> Problem:
    return replace(problem, field=code, remedy=_SETTINGS_REMEDIES.get(problem.code, problem.remedy))


def _read_collection(change: ProductChange, key: str, given: Any) -> None:
    """An empty list changes nothing, and any other replaces."""
    match plain_key(key):
        case "categories":
            change.categories = _replacing(logidav_lists.categories(key, given))
        case "websiteids":
            change.websites = _replacing(logidav_lists.websites(key, given))
        case "images":
            change.images = _replacing(logidav_lists.images(key, given))
        case "productlinks":
            links = logidav_lists.links(key, given)
            change.links = {kind: Members(put, exact=True) for kind, put in links.items()}
        case _:
            cause = Message("This is not a member of a Logidav product, and was left out.")
            remedy = Message("Send an attribute in customAttributes.")
            change.problems.append(Problem("unknown_field", cause, remedy, key[:80], warning=True))


def _replacing(members: list[Any]) -> Members[Any] | None:
    return Members(members, exact=True) if members else None


def _family(key: str, given: Any) -> Reference | None:
    return None if given in (None, "", 0, "0") else as_reference(key, given)
