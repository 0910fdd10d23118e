"""The demo's product images. Each model is rendered once, and then tinted to each colour."""

import math
from collections.abc import Callable
from io import BytesIO

from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageOps

from skuway.demo.shapes import Finish, Point, Solid

SIZE = 560
_CANVAS = 2 * SIZE
"""Drawn at twice the size and reduced, for smooth edges."""
_TURN, _TILT = math.radians(30), math.radians(17)
_LIGHT = math.radians(112)
_WALL, _FLOOR = "#f6f3ee", "#e9e3d9"

CanvasPoint = tuple[float, float]
Face = tuple[list[CanvasPoint], float]
"""An outline on the canvas, and how brightly it is lit."""


class Rendering:
    def __init__(self, solids: list[Solid]) -> None:
        self._place, self._scale = _framing(solids)
        self._canvas = self._backdrop(solids)
        self._tinted = Image.new("L", self._canvas.size)
        for solid in solids:
            self._paint(solid)
        self._canvas, self._tinted = self._canvas.reduce(2), self._tinted.reduce(2)

    def in_colour(self, colour: str) -> bytes:
        dyed = ImageChops.multiply(self._canvas, Image.new("RGB", self._canvas.size, colour))
        jpeg = BytesIO()
        Image.composite(dyed, self._canvas, self._tinted).save(jpeg, "JPEG", quality=90)
        return jpeg.getvalue()

    def _backdrop(self, solids: list[Solid]) -> Image.Image:
        size = (_CANVAS, _CANVAS)
        backdrop = ImageOps.colorize(Image.linear_gradient("L"), _WALL, _FLOOR).resize(size)
        shadow = Image.new("L", size)
        for solid in sorted(solids, key=lambda one: -one.bottom[0][2]):
            footprint = [self._place((x + 2, y, 0)) for x, y, _ in solid.bottom]
            darkness = max(35, 150 - 1.4 * solid.bottom[0][2])
            ImageDraw.Draw(shadow).polygon(footprint, fill=round(darkness))
        blurred = shadow.reduce(4).filter(ImageFilter.GaussianBlur(5)).resize(size)
        backdrop.paste("#6b6052", mask=blurred)
        return backdrop

    def _paint(self, solid: Solid) -> None:
        faces = self._visible_faces(solid)
        radius = solid.softness * self._scale
        xs, ys = zip(*(spot for outline, _ in faces for spot in outline), strict=True)
        margin = 3 * radius + 2
        left, top = int(min(xs) - margin), int(min(ys) - margin)
        size = (int(max(xs) + margin) - left, int(max(ys) + margin) - top)

        # Blurring the light into the dark around it rounds the edges.
        light, cover = Image.new("L", size, 165), Image.new("L", size)
        for outline, brightness in faces:
            spots = [(x - left, y - top) for x, y in outline]
            ImageDraw.Draw(light).polygon(spots, fill=round(255 * brightness))
            ImageDraw.Draw(cover).polygon(spots, fill=255)
        light = light.filter(ImageFilter.GaussianBlur(radius * 0.6))
        halo = cover.filter(ImageFilter.GaussianBlur(radius))
        cover = halo.point(lambda value: 255 * (value > 127))

        surface = ImageOps.colorize(light, "black", solid.finish.value)
        self._canvas.paste("black", (left, top), halo.point(lambda value: value // 5))
        self._canvas.paste(surface, (left, top), cover)
        self._tinted.paste(255 * (solid.finish is Finish.MAIN), (left, top), cover)

    def _visible_faces(self, solid: Solid) -> list[Face]:
        faces = []
        for index, corner in enumerate(solid.bottom):
            previous = solid.bottom[index - 1]
            side = (previous, corner, solid.top[index], solid.top[index - 1])
            outline = [self._place(point) for point in side]
            if _faces_camera(outline):
                facing = math.atan2(previous[0] - corner[0], corner[1] - previous[1])
                faces.append((outline, 0.71 + 0.17 * math.cos(facing - _LIGHT)))
        return [*faces, ([self._place(point) for point in solid.top], 1)]


def _project(point: Point) -> CanvasPoint:
    x, y, z = point
    nearness = x * math.sin(_TURN) + y * math.cos(_TURN)
    across = x * math.cos(_TURN) - y * math.sin(_TURN)
    return across, nearness * math.sin(_TILT) - z * math.cos(_TILT)


def _framing(solids: list[Solid]) -> tuple[Callable[[Point], CanvasPoint], float]:
    """Return where a point falls when the piece fills the frame, and the pixels in a centimetre."""
    spots = [_project(point) for solid in solids for point in (*solid.bottom, *solid.top)]
    xs, ys = zip(*spots, strict=True)
    scale = _CANVAS * min(0.84 / (max(xs) - min(xs)), 0.74 / (max(ys) - min(ys)))
    middle_x, middle_y = (max(xs) + min(xs)) / 2, (max(ys) + min(ys)) / 2

    def place(point: Point) -> CanvasPoint:
        x, y = _project(point)
        return _CANVAS / 2 + (x - middle_x) * scale, _CANVAS / 2 + (y - middle_y) * scale

    return place, scale


def _faces_camera(outline: list[CanvasPoint]) -> bool:
    edges = zip(outline, [*outline[1:], outline[0]], strict=True)
    return sum(x1 * y2 - x2 * y1 for (x1, y1), (x2, y2) in edges) > 0
