"""What a source makes of one of its files."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from skuway.product.change import ProductChange
from skuway.product.problem import Problem


@dataclass(frozen=True)
class Contents:
    """A file that has been read to its end and found whole."""

    count: int
    changes: Callable[[], Iterator[ProductChange]]
    """In the supplier's own words, the same at each call. A bad one carries its problems."""
    warnings: Iterable[Problem] = ()
    new_product_id: str | None = None
    write_refused: Callable[[Mapping[int, str], Path], None] | None = None
    """Given the reasons by `origin.row`, writes those products as a file of the input's form."""
    counts: Counter[str] = field(default_factory=Counter)
    """In a preview: what has no result of its own, such as the rows that are passed over."""
    is_correction: bool = False
    """The refused rows of an earlier file, sent again. What it lacks is not missing."""
