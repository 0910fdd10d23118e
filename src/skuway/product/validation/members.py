"""Checking each member of a collection."""

from collections.abc import Callable
from typing import TypeVar

from skuway.product.change import Members

Member = TypeVar("Member")


def mapped(members: Members[Member], check: Callable[[Member], Member]) -> Members[Member]:
    return Members(list(map(check, members.put)), list(map(check, members.remove)), members.exact)
