"""The products of one transaction, and what has been found out about each."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from msgspec.structs import replace

from skuway.magento.database.connection import Connection, Row
from skuway.magento.loader.context import Context
from skuway.magento.loader.draft import Deferred, Draft, Entity, Place, Stored
from skuway.product.change import Action, ProductChange, Value
from skuway.product.outcome import Difference, Outcome, Result
from skuway.product.problem import Problem, Refused

State = TypeVar("State")


class PendingProduct:
    """A product that one transaction is writing. Its draft stays unchanged, for a retry."""

    def __init__(self, draft: Draft, entity: Entity | None) -> None:
        self.draft = draft
        self.change = change = draft.change
        self.entity = entity
        """As it was before this change. None is a new product."""
        self.id = entity.id if entity else 0
        self.sku = entity.sku if entity else change.sku
        self.type_id = change.type_id or (entity.type_id if entity else "simple")
        self.set_id = int(change.attribute_set or (entity.set_id if entity else 0))
        self.starts_afresh = entity is None or change.action is Action.REPLACE
        self.affects_urls = self.starts_afresh or draft.affects_urls

        self.values = draft.values.copy()
        self.stored: dict[Place, Stored] = {}
        """Its rows in the shop, as far as the batch needs them."""
        self.stored_members: dict[str, list[Any]] = {}
        """Its options and downloads in the shop, for each such field that the change has."""
        self.warnings = draft.warnings.copy()

        self.changed: set[str] = set()
        """The aspects that were written, named as a change names them."""
        self.changed_values: list[Place] = []
        self.differences: list[Difference] = []
        self.awaited_links: frozenset[str] = frozenset()

    def value(self, place: Place) -> Stored:
        """Return what a place will hold after this change."""
        return self.values[place] if place in self.values else self.stored.get(place)

    def warn(self, code: str, field: str | None, cause: str, remedy: str = "") -> None:
        self.warnings.append(Problem(code, cause, remedy, field, warning=True))


class Batch:
    def __init__(
        self, context: Context, connection: Connection, may_wait_for: Callable[[str], bool]
    ) -> None:
        self.context = context
        self.structure = context.structure
        self.connection = connection
        self.is_dry = context.options.dry_run
        self.may_wait_for = may_wait_for
        """Whether a later change in this run may still touch the SKU with this key."""

        self.products: list[PendingProduct] = []
        """Those still to be written."""
        self.value_rows: list[Row] = []
        """As read: product, attribute, store view, value, and the row's id."""
        self.deleted: list[PendingProduct] = []
        self.settled: list[Outcome | Deferred] = []
        self.flipped: set[int] = set()
        """The ids of the products and parents whose stock status changed."""
        self.unindexed: set[int] = set()
        """Those whose stock was written and that Magento's stock index does not hold."""

    def admit(self, check: Callable[[PendingProduct], None]) -> None:
        """Refuse each product for which `check` raises Refused."""
        for product in self.products.copy():
            try:
                check(product)
            except Refused as refusal:
                self.refuse(product, refusal.problem)

    def refuse(
        self, product: PendingProduct, problem: Problem, blockers: Iterable[str] = ()
    ) -> None:
        """Refuse a product, or defer it if the run may still change all the SKUs that block it."""
        self.products.remove(product)
        blockers = frozenset(blockers)
        if blockers and all(map(self.may_wait_for, blockers)):
            self.settled.append(Deferred(product.draft, blockers))
        else:
            self.settled.append(refused(product.change, [problem], product.entity))

    def note(
        self,
        product: PendingProduct,
        aspect: str,
        before: State,
        after: State,
        describe: Callable[[State], Value],
        field: str | None = None,
    ) -> None:
        """Record that an aspect changes, and in a dry run also how."""
        product.changed.add(aspect)
        if self.is_dry:
            before_text, after_text = describe(before) or None, describe(after) or None
            product.differences.append(Difference(field or aspect, before_text, after_text))

    def insert(
        self, table: str, columns: Sequence[str], rows: Iterable[Row], update: Sequence[str] = ()
    ) -> None:
        if not self.is_dry:
            self.connection.insert(table, columns, rows, update)

    def insert_each(self, table: str, columns: Sequence[str], rows: Sequence[Row]) -> list[int]:
        if self.is_dry:
            return [next(self.context.simulated.ids) for _ in rows]
        return self.connection.insert_each(table, columns, rows)

    def delete(self, table: str, column: str, keys: Iterable[object]) -> None:
        if not self.is_dry:
            self.connection.delete(table, column, keys)

    def execute(self, statement: str, *parameters: object) -> None:
        if not self.is_dry:
            self.connection.execute(statement, *parameters)


def existing_ids(products: Iterable[PendingProduct]) -> list[int]:
    """A new product has no rows, so none need be read."""
    return [product.id for product in products if product.entity]


def refused(change: ProductChange, problems: list[Problem], entity: Entity | None) -> Outcome:
    outcome = Outcome(change.sku, Result.REFUSED, origin=change.origin)
    outcome.problems = located(change, problems)
    if entity:
        outcome.product_id, outcome.type_id = entity.id, entity.type_id
    return outcome


def located(change: ProductChange, problems: list[Problem]) -> list[Problem]:
    """Give each problem the change's SKU and origin, and leave out repeats."""
    if not problems:
        return []
    placed = (
        replace(problem, sku=problem.sku or change.sku, origin=problem.origin or change.origin)
        for problem in problems
    )
    return list(dict.fromkeys(placed))
