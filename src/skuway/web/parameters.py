"""Request parameters, bounded to what both databases take."""

from typing import Annotated

from fastapi import Query

LARGEST_NUMBER = 2**31 - 1

SearchText = Annotated[str, Query(max_length=200, pattern=r"^[^\x00]*$")]
Offset = Annotated[int, Query(ge=0, le=LARGEST_NUMBER)]
PageNumber = Annotated[int, Query(ge=1, le=1_000_000)]
PageSize = Annotated[int, Query(ge=1, le=1000)]
Before = Annotated[
    int | None, Query(ge=1, le=LARGEST_NUMBER, description="The last id of the page before.")
]
