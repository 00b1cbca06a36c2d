"""Text and flat shapes as pixels."""

import math
import textwrap
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from modvr.core.arrays import Floats, Pixels

DRAWING_SCALE = 2
LONGEST_TEXT = 300
LINE_SPACING = 1.25


@lru_cache(maxsize=64)
def _font(pixels: int, bold: bool) -> ImageFont.FreeTypeFont:
    """DejaVu comes with matplotlib, so every computer draws the same letters."""
    package = find_spec("matplotlib")
    assert package and package.origin
    folder = Path(package.origin).parent / "mpl-data" / "fonts" / "ttf"
    name = "DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"
    return ImageFont.truetype(folder / name, pixels, layout_engine=ImageFont.Layout.BASIC)


@lru_cache(maxsize=256)
def _stamp(text: str, pixels: int, bold: bool) -> tuple[Image.Image, int, int]:
    """A line's ink, and its place from the start of the baseline. Most lines come again and again."""
    font = _font(pixels, bold)
    left, top, right, bottom = map(int, font.getbbox(text, anchor="ls"))
    mask = Image.new("L", (right - left, bottom - top))
    ImageDraw.Draw(mask).text((-left, -top), text, 255, font, anchor="ls")
    return mask, left, top


@lru_cache(maxsize=1024)
def _length(text: str, pixels: int, bold: bool) -> float:
    return _font(pixels, bold).getlength(text)


class Sheet:
    """Places are in units of `scale` pixels, and the y of a line of text is its middle.

    It is drawn large and then reduced, which smooths shapes and spaces letters evenly.
    """

    def __init__(self, size: tuple[int, int], scale: float, background: str) -> None:
        self._oversample = math.ceil(DRAWING_SCALE / scale)
        self._image = Image.new("RGB", (size[0] * self._oversample, size[1] * self._oversample), background)
        self._draw = ImageDraw.Draw(self._image)
        self._scale = scale * self._oversample
        self.right = size[0] / scale
        self.bottom = size[1] / scale

    def _pixels(self, size: float) -> int:
        return max(1, round(size * self._scale))

    def width(self, text: str, size: float, bold: bool = False) -> float:
        return _length(text, self._pixels(size), bold) / self._scale

    def shortened(self, text: str, size: float, room: float, bold: bool) -> str:
        while (width := self.width(text, size, bold)) > room and text:
            kept = min(len(text) - 2, int(len(text) * room / width) + 1)
            text = text[:kept] + "…" if kept > 0 else ""
        return text

    def fitting(self, text: str, size: float, room: float, bold: bool = False) -> float:
        """The largest size, up to the one given, at which a text fits whole."""
        while self.width(text, size, bold) > room and size > 1:
            size *= 0.97
        return size

    def text(
        self,
        x: float,
        y: float,
        text: str,
        size: float,
        colour: str,
        *,
        until: float = math.inf,
        bold: bool = False,
    ) -> float:
        """Write, smaller and then shorter if that is needed to end by `until`. Returns where it ends."""
        text = text[:LONGEST_TEXT]
        smallest = 0.8 * size
        while x + self.width(text, size, bold) > until and size > smallest:
            size -= 1
        if text := self.shortened(text, size, until - x, bold):
            mask, left, top = _stamp(text, self._pixels(size), bold)
            place = round(x * self._scale) + left, round((y + 0.36 * size) * self._scale) + top
            self._image.paste(colour, place, mask)
        return x + self.width(text, size, bold)

    def text_to(
        self, right: float, y: float, text: str, size: float, colour: str, *, bold: bool = False
    ) -> None:
        self.text(right - self.width(text, size, bold), y, text, size, colour, bold=bold)

    def paragraph(
        self, x: float, top: float, width: float, height: float, text: str, size: float, colour: str
    ) -> None:
        """Write a text whole, on as many lines and as large as its box lets in."""
        if not text:
            return
        while True:
            letters = max(1, int(0.95 * len(text) * width / self.width(text, size)))
            lines = textwrap.wrap(text, letters)
            widest = max(self.width(line, size) for line in lines)
            if size <= 1 or (widest <= width and len(lines) * LINE_SPACING * size <= height):
                break
            size *= 0.95
        for row, line in enumerate(lines):
            self.text(x, top + (row + 0.5) * LINE_SPACING * size, line, size, colour)

    def gradient(self, x: float, y: float, width: float, height: float, colours: Floats) -> None:
        """A bar with colours from left to right; shape (colours, 3)."""
        bar = Image.fromarray(colours[None].round().astype(np.uint8))
        bar = bar.resize((self._pixels(width), self._pixels(height)), Image.Resampling.BILINEAR)
        self._image.paste(bar, (round(x * self._scale), round((y - height / 2) * self._scale)))

    def shape(self, x: float, y: float, width: float, height: float, radius: float, colour: str) -> None:
        box = [side * self._scale for side in (x, y - height / 2, x + width, y + height / 2)]
        self._draw.rounded_rectangle(box, radius * self._scale, colour)

    def polygon(self, corners: Floats, colour: str) -> None:
        self._draw.polygon((corners * self._scale).ravel().tolist(), colour)

    def line(self, points: Floats, width: float, colour: str) -> None:
        self._draw.line((points * self._scale).ravel().tolist(), colour, self._pixels(width))

    def pixels(self) -> Pixels:
        return np.asarray(self._image.reduce(self._oversample).convert("RGBA"))
