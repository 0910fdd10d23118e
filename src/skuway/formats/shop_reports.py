"""The files by which a shop side that runs apart tells its hub what the shop holds."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from operator import itemgetter
from typing import IO

from msgspec import Struct

from skuway.product.encoding import from_json, to_json
from skuway.product.observation import Observation

PATTERN = "products_*.jsonl"
RESEND_REQUEST = "resend"
"""The name of an empty file by which the hub asks for every product again."""
ID_LIST_ENDING = "_ids.jsonl"


class IdList(Struct):
    """It follows a report of every product, which cannot name those that the shop has lost."""

    read_at: datetime
    """Of the products that the shop had before this moment, it has only these left."""
    ranges: list[tuple[int, int]]
    """Magento's ids in order, both ends included."""

    def __contains__(self, magento_id: int) -> bool:
        after = bisect_right(self.ranges, magento_id, key=itemgetter(0))
        return after > 0 and magento_id <= self.ranges[after - 1][1]


def report_name(ending: str = ".jsonl") -> str:
    """Names sort in the order in which the reports were written."""
    return f"products_{datetime.now(UTC):%Y%m%d%H%M%S%f}{ending}"


def write_report(observations: Iterable[Observation]) -> bytes:
    return b"".join(to_json(observation) + b"\n" for observation in observations)


def read_report(file: IO[bytes]) -> Iterator[Observation]:
    """Raises DecodeError at a line that is no observation."""
    return (from_json(line, Observation) for line in file)
