"""Request parameters and bodies, bounded to what both databases take."""

from typing import Annotated

from fastapi import Query
from pydantic import BaseModel, ConfigDict

from skuway.product import limits

LARGEST_NUMBER = 2**31 - 1

SearchText = Annotated[str, Query(max_length=limits.SEARCH_CHARACTERS, pattern=r"^[^\x00]*$")]
Offset = Annotated[int, Query(ge=0, le=LARGEST_NUMBER)]
PageNumber = Annotated[int, Query(ge=1, le=1_000_000)]
PageSize = Annotated[int, Query(ge=1, le=limits.PAGE_ROWS)]
JobFilter = Annotated[
    int | None, Query(ge=1, le=LARGEST_NUMBER, description="Only those of this file's job.")
]
Before = Annotated[
    int | None, Query(ge=1, le=LARGEST_NUMBER, description="The last id of the page before.")
]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")
