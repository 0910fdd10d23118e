"""An id in an address, bounded to what both databases take."""

from typing import Annotated

from fastapi import Path

Id = Annotated[int, Path(ge=0, le=2**63 - 1)]
