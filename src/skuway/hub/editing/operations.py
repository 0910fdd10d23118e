"""What a bulk action can do, and the change that it makes of one product."""

from datetime import date
from decimal import Decimal
from enum import StrEnum
from functools import cached_property
from typing import Any

from msgspec import Struct

from skuway.hub.catalog.search.fields import Field, FieldKind, value_in
from skuway.hub.catalog.search.filters import known_option
from skuway.hub.catalog.search.finder import known_store
from skuway.hub.catalog.search.typed_numbers import typed_number, typed_percentage
from skuway.hub.editing.edits import Edit, Editing
from skuway.hub.editing.sales import NO_SALE, Sale, to_the_cent
from skuway.product import values
from skuway.product.change import ADMIN, Action, Category, Members, ProductChange, Value
from skuway.product.message import Message, Template
from skuway.product.pending import DISABLED, ENABLED
from skuway.product.problem import Refused


class Operation(StrEnum):
    SET = "set"
    CLEAR = "clear"
    CHANGE_BY_PERCENT = "change_by_percent"
    CHANGE_BY_AMOUNT = "change_by_amount"
    START_SALE = "start_sale"
    END_SALE = "end_sale"
    ADD_CATEGORY = "add_category"
    REMOVE_CATEGORY = "remove_category"
    ADD_WEBSITE = "add_website"
    REMOVE_WEBSITE = "remove_website"
    ACCEPT_SUGGESTIONS = "accept_suggestions"
    DISMISS_SUGGESTIONS = "dismiss_suggestions"
    ENABLE = "enable"
    DISABLE = "disable"
    DELETE = "delete"


REACH_VARIANTS = (Operation.START_SALE, Operation.END_SALE)
ON_SUGGESTIONS = (Operation.ACCEPT_SUGGESTIONS, Operation.DISMISS_SUGGESTIONS)


class BulkAction(Struct, omit_defaults=True):
    operation: Operation
    field: str | None = None
    value: Value = None
    store: str = ADMIN
    ending: Value = None
    starts_on: date | None = None
    ends_on: date | None = None


class Changer:
    """Makes each product's change. Raises Refused at once for an action that none could take."""

    def __init__(self, editing: Editing, action: BulkAction) -> None:
        self._editing = editing
        self._action = action
        self._store = known_store(editing.catalog.structure, action.store)

        if problems := editing.catalog.problems_of(self._change(ProductChange("trial"))):
            problem = problems[0]
            raise values.refusal(problem.code, problem.field, problem.cause, problem.remedy)

    def __call__(self, product: ProductChange) -> ProductChange:
        try:
            return self._change(product)
        except Refused as refused:
            return ProductChange(product.sku, problems=[refused.problem])

    @property
    def title(self) -> str:
        action = self._action
        match action.operation:
            case Operation.SET:
                return Message("Set %(field)s", field=self._label)
            case Operation.CLEAR:
                return Message("Clear %(field)s", field=self._label)
            case Operation.CHANGE_BY_PERCENT:
                return Message(
                    "Change %(field)s by %(value)s%%", field=self._label, value=self._percent
                )
            case Operation.CHANGE_BY_AMOUNT:
                return Message(
                    "Change %(field)s by %(value)s", field=self._label, value=action.value
                )
        return _TITLES[action.operation]

    def _change(self, product: ProductChange) -> ProductChange:
        fields = self._editing.fields
        match self._action.operation:
            case Operation.SET:
                return self._setting(product, self._field, self._value)
            case Operation.CLEAR:
                return self._setting(product, self._field, None)
            case Operation.ENABLE:
                return self._setting(product, fields["status"], ENABLED)
            case Operation.DISABLE:
                return self._setting(product, fields["status"], DISABLED)
            case Operation.CHANGE_BY_PERCENT | Operation.CHANGE_BY_AMOUNT:
                return self._repricing(product)
            case Operation.START_SALE:
                return self._editing_of(product, self._sale.values_for(product, self._store))
            case Operation.END_SALE:
                return self._editing_of(product, NO_SALE)
            case Operation.ADD_CATEGORY | Operation.REMOVE_CATEGORY:
                category = Category(self._member_of("category_ids"))
                return ProductChange(product.sku, categories=self._members(category))
            case Operation.ADD_WEBSITE | Operation.REMOVE_WEBSITE:
                website = self._member_of("website_ids")
                return ProductChange(product.sku, websites=self._members(website))
            case Operation.ACCEPT_SUGGESTIONS | Operation.DISMISS_SUGGESTIONS:
                return ProductChange(product.sku)
            case Operation.DELETE:
                return ProductChange(product.sku, Action.DELETE)

    @cached_property
    def _field(self) -> Field:
        return self._editing.known_field(self._action.field or "")

    @property
    def _label(self) -> str:
        """Magento's own labels are translated where the title is shown."""
        label = self._field.label
        return label if isinstance(label, Message) else Message.of(Template(label))

    @property
    def _value(self) -> Value:
        if self._action.value in (None, "", []):
            raise values.refusal("missing_value", "value", Message("This action needs a value."))
        return self._action.value

    @cached_property
    def _percent(self) -> Decimal:
        return typed_percentage("value", self._value)

    @cached_property
    def _sale(self) -> Sale:
        action = self._action
        ending = None if action.ending in (None, "") else typed_number("ending", action.ending)
        base = action.field or "price"
        return Sale(base, self._percent, ending, action.starts_on, action.ends_on)

    def _member_of(self, code: str) -> int:
        return int(known_option(self._editing.fields[code], str(self._value)))

    def _members(self, member: Any) -> Members[Any]:
        is_added = self._action.operation in (Operation.ADD_CATEGORY, Operation.ADD_WEBSITE)
        return Members(put=[member]) if is_added else Members(remove=[member])

    def _editing_of(self, product: ProductChange, given: dict[str, Value]) -> ProductChange:
        return self._editing.change(Edit(product.sku, given, self._store))

    def _setting(self, product: ProductChange, field: Field, value: Value) -> ProductChange:
        """A product that cannot have the attribute is left as it is."""
        structure = self._editing.catalog.structure
        if product.values and field.is_attribute and not field.suits(product, structure):
            return ProductChange(product.sku)
        edit = Edit(product.sku, {field.code: value}, field.store or self._store)
        return self._editing.change(edit)

    def _repricing(self, product: ProductChange) -> ProductChange:
        field, store = self._field, self._field.store or self._store
        is_amount = self._action.operation is Operation.CHANGE_BY_AMOUNT
        currency = self._editing.currencies[store]
        step = typed_number("value", self._value, currency) if is_amount else self._percent
        if field.kind is not FieldKind.PRICE:
            cause = Message("%(code)s is not a price.", code=field.code)
            raise values.refusal("not_a_price", field.code, cause)

        price = value_in(product, store, field.code)
        if price is None:
            return ProductChange(product.sku)

        before = values.number(field.code, price)
        after = before + step if is_amount else to_the_cent(before + before * step / 100)
        return self._setting(product, field, after)


_TITLES = {
    Operation.START_SALE: Message("Start a sale"),
    Operation.END_SALE: Message("End a sale"),
    Operation.ADD_CATEGORY: Message("Add to a category"),
    Operation.REMOVE_CATEGORY: Message("Remove from a category"),
    Operation.ADD_WEBSITE: Message("Add to a website"),
    Operation.REMOVE_WEBSITE: Message("Remove from a website"),
    Operation.ACCEPT_SUGGESTIONS: Message("Accept suggestions"),
    Operation.DISMISS_SUGGESTIONS: Message("Dismiss suggestions"),
    Operation.ENABLE: Message("Enable products"),
    Operation.DISABLE: Message("Disable products"),
    Operation.DELETE: Message("Delete products"),
}
