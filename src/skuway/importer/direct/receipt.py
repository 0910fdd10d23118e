"""What an import did, summed up."""

from msgspec import Struct, field

from skuway.magento.destination import NotForSaleCounts
from skuway.product.outcome import Outcome, Result
from skuway.product.problem import Problem

EXAMPLES = 5


class ProblemGroup(Struct):
    """The problems that have one kind of cause in one field."""

    code: str
    field: str | None
    warning: bool
    count: int = 0
    examples: list[Problem] = []


def _no_counts() -> dict[Result, int]:
    return dict.fromkeys(Result, 0)


class Receipt(Struct):
    products: dict[Result, int] = field(default_factory=_no_counts)
    structure: dict[str, dict[Result, int]] = {}
    """By kind: `attribute_set`, `attribute` or `category`."""
    not_for_sale: NotForSaleCounts = field(default_factory=NotForSaleCounts)
    groups: dict[tuple[bool, str, str | None], ProblemGroup] = {}

    @property
    def refused(self) -> int:
        return sum(counts[Result.REFUSED] for counts in (self.products, *self.structure.values()))

    @property
    def problems(self) -> list[ProblemGroup]:
        """Errors before warnings, and the commonest first."""
        return sorted(self.groups.values(), key=lambda group: (group.warning, -group.count))

    def add_product(self, outcome: Outcome) -> None:
        self.products[outcome.result] += 1
        if outcome.problems:
            self.add_problems(outcome.problems)

    def add_structure(self, outcome: Outcome) -> None:
        self.structure.setdefault(str(outcome.type_id), _no_counts())[outcome.result] += 1
        self.add_problems(outcome.problems)

    def add_problems(self, problems: list[Problem]) -> None:
        for problem in problems:
            group = self.groups.setdefault(
                (problem.warning, problem.code, problem.field),
                ProblemGroup(problem.code, problem.field, problem.warning),
            )
            group.count += 1
            if len(group.examples) < EXAMPLES:
                group.examples.append(problem)
