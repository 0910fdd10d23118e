"""What a shop is made of, apart from its products. Plain data, so the hub can store it."""

import unicodedata
from enum import StrEnum
from functools import cached_property
from typing import TypeVar

from msgspec import Struct

from skuway.product.change import CategoryReference, Reference

Item = TypeVar("Item")

_DEEPEST_PATH = 100


class Scope(StrEnum):
    GLOBAL = "global"
    WEBSITE = "website"
    STORE = "store"


class Option(Struct, frozen=True):
    value: int | str
    """What the shop stores: an option id, or a code such as `DK` or `container2`."""
    label: str
    store_labels: tuple[str, ...] = ()
    """Its labels in the store views that have their own."""


class Attribute(Struct, dict=True):
    id: int
    code: str
    label: str
    backend: str
    """Where its values are: `varchar`, `text`, `int`, `decimal`, `datetime` or `static`."""
    input: str
    """Magento's input type: `text`, `price`, `select`, `multiselect`, `boolean`, `date`..."""
    scope: Scope
    """The scope in force: for a price, the shop's price scope."""
    required: bool = False
    unique: bool = False
    visible: bool = True
    user_defined: bool = False
    default: str | None = None
    applies_to: list[str] = []
    """Product types; empty means all."""
    options: list[Option] = []
    editable_options: bool = False
    """Its options are the merchant's own, so more can be created."""
    open_options: bool = False
    """The shop's PHP code may offer options beyond these, so an unlisted value is no error."""

    def option(self, reference: Reference) -> Option | None:
        """Find an option by id, or by label or code in any letter case."""
        return _find(self._options, reference)

    def option_by_value(self, value: object) -> Option | None:
        """Find an option by its stored value alone, since another's label may be that number."""
        return self._by_value.get(str(value))

    @cached_property
    def _by_value(self) -> dict[str, Option]:
        return {str(option.value): option for option in self.options}

    @cached_property
    def _options(self) -> dict[Reference, Option]:
        # A store view's label counts only if one option has it, and none by default.
        translated: dict[Reference, list[Option]] = {}
        for option in self.options:
            for key in set(map(_key, option.store_labels)):
                translated.setdefault(key, []).append(option)
        by_store_label = {key: found[0] for key, found in translated.items() if len(found) == 1}
        by_value = {_key(option.value): option for option in self.options}
        by_label = {_key(option.label): option for option in reversed(self.options)}
        return by_store_label | by_value | by_label


class AttributeGroup(Struct):
    name: str
    attributes: list[str]


class AttributeSet(Struct, dict=True):
    id: int
    name: str
    groups: list[AttributeGroup]

    @cached_property
    def codes(self) -> frozenset[str]:
        return frozenset(code for group in self.groups for code in group.attributes)


class Website(Struct):
    id: int
    code: str
    name: str
    is_default: bool = False


class Store(Struct):
    """A store view."""

    id: int
    code: str
    name: str
    website_id: int
    root_category_id: int = 0
    is_default: bool = False
    locale: str = "en_US"
    currency: str = "USD"
    base_url: str = ""
    media_url: str = ""
    product_url_suffix: str = ".html"


class CategoryNode(Struct):
    id: int
    parent_id: int
    path: tuple[str, ...]
    """Default names, from the root category down to this one."""
    store_names: tuple[str, ...] = ()
    """Its names in the store views that have their own."""


class Structure(Struct, dict=True):
    """Never changed once made: read it again after the shop's structure changes."""

    attributes: dict[str, Attribute]
    attribute_sets: list[AttributeSet]
    websites: list[Website]
    """With the admin website, id 0."""
    stores: list[Store]
    """With the admin store, id 0."""
    categories: list[CategoryNode]
    customer_groups: dict[int, str]
    sources: list[str]
    """Codes of the inventory sources; empty where the shop has no MSI."""
    default_attribute_set_id: int
    timezone: str = "UTC"
    is_sandbox: bool = False
    is_timezone_guessed: bool = False
    """The shop has locked settings that cannot be seen."""
    utf8mb4_tables: list[str] | None = None
    """The product tables whose text may hold emoji and the like. None is unknown."""

    @property
    def known_timezone(self) -> str | None:
        return None if self.is_timezone_guessed else self.timezone

    def attribute(self, reference: Reference) -> Attribute | None:
        return _find(self._attributes, reference)

    def attribute_set(self, reference: Reference) -> AttributeSet | None:
        return _find(self._attribute_sets, reference)

    def website(self, reference: Reference) -> Website | None:
        return _find(self._websites, reference)

    def store(self, reference: Reference) -> Store | None:
        return _find(self._stores, reference)

    def category(self, reference: CategoryReference) -> CategoryNode | None:
        """Find a category by id or path. A step may also be a store view's name for it."""
        if isinstance(reference, int):
            return self._categories.get(reference)

        path = _path_key(reference)
        if (found := self._categories.get(path)) or not 1 < len(path) <= _DEEPEST_PATH:
            return found
        if parent := self.category(path[:-1]):
            by_default_name = self._categories.get((*_path_key(parent.path), path[-1]))
            return by_default_name or self._by_store_name.get((parent.id, path[-1]))
        return None

    @cached_property
    def _by_store_name(self) -> dict[tuple[int, str], CategoryNode]:
        return {
            (one.parent_id, name_key(name)): one
            for one in reversed(self.categories)
            for name in one.store_names
        }

    @cached_property
    def _attributes(self) -> dict[Reference, Attribute]:
        return {_key(key): one for one in self.attributes.values() for key in (one.id, one.code)}

    @cached_property
    def _attribute_sets(self) -> dict[Reference, AttributeSet]:
        return {_key(key): one for one in self.attribute_sets for key in (one.id, one.name)}

    @cached_property
    def _websites(self) -> dict[Reference, Website]:
        return {_key(key): one for one in self.websites for key in (one.id, one.code)}

    @cached_property
    def _stores(self) -> dict[Reference, Store]:
        return {_key(key): one for one in self.stores for key in (one.id, one.code)}

    @cached_property
    def _categories(self) -> dict[CategoryReference, CategoryNode]:
        # Reversed, so that of two categories with one path the older is found.
        return {
            key: one for one in reversed(self.categories) for key in (one.id, _path_key(one.path))
        }


def name_key(name: str) -> str:
    """Return the form in which names and labels are matched: as they look, without letter case."""
    if not name.isascii():
        name = unicodedata.normalize("NFC", name).replace("\N{NO-BREAK SPACE}", " ")
    return name.strip().casefold()


def _find(index: dict[Reference, Item], reference: Reference) -> Item | None:
    return index.get(_key(reference))


def _key(reference: Reference) -> Reference:
    return reference if isinstance(reference, int) else name_key(reference)


def _path_key(path: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(map(name_key, path))
