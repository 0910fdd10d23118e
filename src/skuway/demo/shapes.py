"""Furniture built of simple solids, in centimetres: x to the right, y to the front, z up.

Each piece lists its solids in the order in which they are painted: hidden ones first.
"""

import math
from enum import Enum
from typing import NamedTuple

Point = tuple[float, float, float]


class Finish(Enum):
    MAIN = (255, 255, 255)
    """Tinted to the product's colour."""
    OAK = (206, 164, 112)
    STEEL = (62, 64, 70)
    BRASS = (214, 178, 98)
    LINEN = (240, 232, 216)


class Solid(NamedTuple):
    bottom: list[Point]
    top: list[Point]
    finish: Finish
    softness: float
    """The radius of its edges."""


def block(
    x: float, y: float, z: float, size: Point, finish: Finish = Finish.MAIN, softness: float = 0.4
) -> Solid:
    width, depth, height = size
    corners = [(x, y), (x + width, y), (x + width, y + depth), (x, y + depth)]
    bottom, top = ([(*corner, level) for corner in corners] for level in (z, z + height))
    return Solid(bottom, top, finish, softness)


def cushion(x: float, y: float, z: float, size: Point, finish: Finish = Finish.MAIN) -> Solid:
    return block(x, y, z, size, finish, softness=min(3, min(size) / 4))


def cone(
    foot: Point, head: Point, radii: tuple[float, float], finish: Finish, softness: float = 0.3
) -> Solid:
    angles = [math.tau * step / 36 for step in range(36)]
    bottom, top = (
        [(x + radius * math.cos(angle), y + radius * math.sin(angle), z) for angle in angles]
        for (x, y, z), radius in zip((foot, head), radii, strict=True)
    )
    return Solid(bottom, top, finish, softness)


def disc(z: float, radius: float, height: float, finish: Finish, softness: float = 0.4) -> Solid:
    return cone((0, 0, z), (0, 0, z + height), (radius, radius), finish, softness)


def legs(width: float, depth: float, height: float, finish: Finish = Finish.OAK) -> list[Solid]:
    """Four tapered legs that splay a little, under a frame that starts at the origin."""
    inset, splay = min(width, depth) / 8, height / 14
    return [
        cone((x + across * splay, y + along * splay, 0), (x, y, height), (1.3, 2.3), finish)
        for y, along in ((inset, -1), (depth - inset, 1))
        for x, across in ((inset, -1), (width - inset, 1))
    ]


def sofa(seats: int) -> list[Solid]:
    inner = 62 * seats
    places = [15 + 62 * seat for seat in range(seats)]
    return [
        *legs(inner + 30, 86, 18),
        cushion(0, 0, 17, (15, 86, 45)),
        cushion(14, 0, 17, (inner + 2, 16, 62)),
        cushion(14, 16, 17, (inner + 2, 69, 15)),
        *(cushion(x, 16, 31, (61, 72, 15)) for x in places),
        *(cushion(x, 15, 45, (61, 17, 43)) for x in places),
        cushion(21, 33, 45, (34, 11, 31), Finish.LINEN),
        cushion(inner + 15, 0, 17, (15, 86, 45)),
    ]


def dining_chair() -> list[Solid]:
    return [
        *legs(46, 46, 43),
        *(cone((x, 3, 43), (x, 0, 80), (1.7, 1.4), Finish.OAK) for x in (7, 39)),
        block(2, 3, 40, (42, 41, 3), Finish.OAK),
        cushion(0, 5, 43, (46, 42, 6)),
        cushion(0, 1, 63, (46, 5, 22)),
    ]


def office_chair() -> list[Solid]:
    return [
        cone((0, 0, 0), (0, 0, 4), (29, 5), Finish.STEEL),
        disc(4, 2.6, 38, Finish.STEEL),
        cushion(-23, -27, 48, (46, 8, 58)),
        cushion(-14, -26, 107, (28, 7, 15)),
        block(-29, -2, 44, (2.5, 4, 23), Finish.STEEL),
        cushion(-30, -16, 66, (6, 32, 3), Finish.STEEL),
        cushion(-25, -20, 41, (50, 47, 10)),
        block(26, -2, 44, (2.5, 4, 23), Finish.STEEL),
        cushion(24, -16, 66, (6, 32, 3), Finish.STEEL),
    ]


def stool() -> list[Solid]:
    feet = [(-15, -15), (15, -15), (-15, 15), (15, 15)]
    return [
        *(cone((x, y, 0), (x * 0.6, y * 0.6, 62), (1.2, 2), Finish.OAK) for x, y in feet),
        disc(60, 17, 2.5, Finish.OAK),
        disc(62.5, 18, 6, Finish.MAIN, softness=1.5),
    ]


def pouf() -> list[Solid]:
    return [disc(0, 27, 6, Finish.BRASS), disc(6, 29, 34, Finish.MAIN, softness=2.5)]


def bench() -> list[Solid]:
    frame = block(0, 0, 35, (130, 40, 4), Finish.OAK)
    return [*legs(130, 40, 36), frame, *(cushion(x, 0, 39, (65, 40, 9)) for x in (0, 65))]


def table(width: float, depth: float, height: float) -> list[Solid]:
    return [
        *legs(width, depth, height - 8),
        block(7, 6, height - 10, (width - 14, depth - 12, 7), Finish.OAK),
        block(0, 0, height - 3, (width, depth, 3)),
    ]


def pedestal_table() -> list[Solid]:
    return [
        cone((0, 0, 0), (0, 0, 3), (24, 22), Finish.STEEL),
        cone((0, 0, 3), (0, 0, 72), (4, 3), Finish.STEEL),
        disc(72, 42, 3, Finish.MAIN),
    ]


def sideboard() -> list[Solid]:
    doors = [2 + 49 * door for door in range(3)]
    return [
        *legs(150, 44, 21, Finish.STEEL),
        block(0, 0, 20, (150, 44, 56), Finish.OAK),
        *(block(x, 44, 22.5, (48, 1.5, 51)) for x in doors),
        *(block(x + 18, 45.5, 64, (12, 1.5, 1.8), Finish.BRASS) for x in doors),
    ]


def floor_lamp() -> list[Solid]:
    return [
        disc(0, 16, 3, Finish.STEEL),
        disc(3, 1.3, 115, Finish.BRASS),
        cone((0, 0, 112), (0, 0, 146), (27, 16), Finish.MAIN, softness=0.8),
    ]
