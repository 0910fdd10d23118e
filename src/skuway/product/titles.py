"""Options, their choices and downloads are known by their titles, which two may share."""

from collections import Counter
from collections.abc import Iterable
from typing import TypeAlias

Title: TypeAlias = tuple[str, int]
"""A title without letter case, and how many members before it have the same."""


def title_key(title: str) -> str:
    return title.strip().casefold()


def titles(written: Iterable[str]) -> list[Title]:
    seen: Counter[str] = Counter()
    keys = []
    for key in map(title_key, written):
        keys.append((key, seen[key]))
        seen[key] += 1
    return keys


def with_titles(held: Iterable[Title], written: Iterable[str]) -> list[Title]:
    """Removing a title takes every member that has it, so that it can be said twice."""
    keys = set(map(title_key, written))
    return [title for title in held if title[0] in keys]
