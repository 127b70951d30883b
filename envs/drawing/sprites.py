"""Pictures of single cards. They are drawn large and then shrunk, for smooth edges."""

import math
from functools import cache

from PIL import Image, ImageDraw, ImageFont

WIDTH, HEIGHT = 76, 104
INK = {"S": "#1c1f26", "C": "#1c1f26", "H": "#c8202f", "D": "#c8202f"}
_ZOOM = 4
_Points = list[tuple[float, float]]


@cache
def font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


@cache
def face(card: str) -> Image.Image:
    rank, suit = card[0].replace("T", "10"), card[1]
    image, draw = _blank("#fdfcf8", "#7d8590")
    ink = INK[suit]
    draw.text(_zoomed(6, 12), rank, ink, font(20 * _ZOOM), "lm", stroke_width=2, stroke_fill=ink)
    _pip(draw, suit, WIDTH - 14, 12, 8, ink)
    if rank in "JQK":
        draw.rounded_rectangle(_zoomed(9, 28, WIDTH - 9, HEIGHT - 8), 16, "#f6e9c6", "#c9a24b", 5)
        draw.text(_zoomed(WIDTH / 2, 50), rank, ink, font(34 * _ZOOM), "mm", stroke_width=2)
        _pip(draw, suit, WIDTH / 2, 80, 10, ink)
    else:
        _pip(draw, suit, WIDTH / 2, 63, 23, ink)
    return _shrunk(image)


@cache
def back() -> Image.Image:
    image, draw = _blank("#fdfcf8", "#7d8590")
    draw.rounded_rectangle(_zoomed(3, 3, WIDTH - 3, HEIGHT - 3), 16, "#27508f")
    for x in range(14, WIDTH - 8, 12):
        for y in range(16, HEIGHT - 8, 12):
            _pip(draw, "D", x, y, 4, "#5c86c7")
    return _shrunk(image)


@cache
def slot(suit: str = "") -> Image.Image:
    """The outline of a place with no card, showing the suit that belongs there."""
    image, draw = _blank("#00000020", "#ffffff50")
    if suit:
        _pip(draw, suit, WIDTH / 2, HEIGHT / 2, 16, "#ffffff40")
    return _shrunk(image)


def _blank(fill: str, outline: str) -> tuple[Image.Image, ImageDraw.ImageDraw]:
    image = Image.new("RGBA", (WIDTH * _ZOOM, HEIGHT * _ZOOM))
    draw = ImageDraw.Draw(image)
    draw.rounded_rectangle((0, 0, image.width - 1, image.height - 1), 26, fill, outline, _ZOOM)
    return image, draw


def _shrunk(image: Image.Image) -> Image.Image:
    return image.resize((WIDTH, HEIGHT), Image.Resampling.LANCZOS)


def _zoomed(*values: float) -> tuple[float, float]:
    return tuple(value * _ZOOM for value in values)  # type: ignore[return-value]


def _pip(draw: ImageDraw.ImageDraw, suit: str, x: float, y: float, size: float, ink: str) -> None:
    for outline in _outlines(suit):
        draw.polygon([_zoomed(x + size * dx, y + size * dy) for dx, dy in outline], ink)


def _outlines(suit: str) -> list[_Points]:
    """A suit's shapes, within the square from -1 to 1."""
    turn = [math.tau * step / 60 for step in range(60)]
    heart = [
        (
            0.95 * math.sin(t) ** 3,
            (5 * math.cos(2 * t) + 2 * math.cos(3 * t) + math.cos(4 * t) - 13 * math.cos(t)) / 15
            - 0.15,
        )
        for t in turn
    ]
    stem = [(0.0, -0.1), (0.12, 0.7), (0.36, 1.0), (-0.36, 1.0), (-0.12, 0.7)]
    if suit == "H":
        return [heart]
    if suit == "S":
        return [[(0.92 * x, -0.85 * y - 0.17) for x, y in heart], stem]
    if suit == "D":
        return [[(0, -1), (0.76, 0), (0, 1), (-0.76, 0)]]
    leaves = [(0, -0.54, 0.44), (-0.5, 0.18, 0.44), (0.5, 0.18, 0.44), (0, 0, 0.22)]
    return [[(x + r * math.cos(t), y + r * math.sin(t)) for t in turn] for x, y, r in leaves] + [
        stem
    ]
