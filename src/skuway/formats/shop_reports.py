"""The files by which a shop side that runs apart tells its hub what the shop holds."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import IO

from skuway.product.encoding import from_json, to_json
from skuway.product.observation import Observation

PATTERN = "products_*.jsonl"
RESEND_REQUEST = "resend"
"""The name of an empty file by which the hub asks for every product again."""


def report_name() -> str:
    """Names sort in the order in which the reports were written."""
    return f"products_{datetime.now(UTC):%Y%m%d%H%M%S%f}.jsonl"


def write_report(observations: Iterable[Observation]) -> bytes:
    return b"".join(to_json(observation) + b"\n" for observation in observations)


def read_report(file: IO[bytes]) -> Iterator[Observation]:
    """Raises DecodeError at a line that is no observation."""
    return (from_json(line, Observation) for line in file)
