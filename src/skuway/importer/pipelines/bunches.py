"""Pacemaker's file names, and the .ok files that release them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from skuway.exchange.names import natural_key
from skuway.importer.pipelines.definitions import DESTINATIONS, Destination

_NAME = re.compile(r"([a-z-]+)_([a-z0-9-]+)_(\d{2,})\.csv", re.IGNORECASE)


@dataclass(frozen=True)
class Part:
    """A file named `<prefix>_<identifier>_<counter>.csv`."""

    name: str
    prefix: str
    identifier: str
    counter: int

    @property
    def destination(self) -> Destination:
        return DESTINATIONS[self.prefix]


@dataclass(frozen=True)
class Bunch:
    """The files that share an identifier and a pipeline, in the order of loading."""

    pipeline: str
    parts: list[Part]


def part_named(name: str) -> Part | None:
    match = _NAME.fullmatch(name)
    if not match or match[1].lower() not in DESTINATIONS:
        return None
    return Part(name, match[1].lower(), match[2].lower(), int(match[3]))


def released_bunches(names: Iterable[str], markers: Mapping[str, list[str]]) -> list[Bunch]:
    """Find the bunches whose files are all there and all released.

    `markers` holds the lines of each .ok file. A bunch waits while one of its files has no
    marker yet, or a marker lists one that has not arrived: half a bunch is never loaded.
    """
    present = {name.lower(): part for name in names if (part := part_named(name))}
    listed = {
        name: part for lines in markers.values() for name in lines if (part := part_named(name))
    }
    awaited = {_bunch_key(part) for name, part in listed.items() if name.lower() not in present}

    groups: dict[tuple[str, str], list[Part]] = defaultdict(list)
    for part in sorted(present.values(), key=_load_order):
        groups[_bunch_key(part)].append(part)

    return [
        Bunch(key[1], parts)
        for key, parts in groups.items()
        if key not in awaited and all(releasing_markers(part.name, markers) for part in parts)
    ]


def releasing_markers(name: str, markers: Mapping[str, list[str]]) -> list[str]:
    """A marker releases the files that it lists, and the file of its own name."""
    name = name.lower()
    return [
        marker
        for marker, lines in markers.items()
        if name in map(str.lower, lines) or marker.lower() == f"{name.removesuffix('.csv')}.ok"
    ]


def misnamed_files(names: Iterable[str], markers: Mapping[str, list[str]]) -> list[str]:
    return [name for name in names if not part_named(name) and releasing_markers(name, markers)]


def _bunch_key(part: Part) -> tuple[str, str]:
    return part.identifier, part.destination.pipeline


def _load_order(part: Part) -> tuple[object, int, int]:
    return natural_key(part.identifier), list(DESTINATIONS).index(part.prefix), part.counter
