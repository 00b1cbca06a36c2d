"""Captions as strips of pixels. Sizes are for a 1920 × 1080 picture, and multiplied by `scale`."""

import math
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from modvr.core import palette
from modvr.core.arrays import Pixels
from modvr.scene.captions import Footing, Heading

HEADING_HEIGHT, FOOTING_HEIGHT, CLOCK_WIDTH, MARGIN = 104, 66, 150, 26
DRAWING_SCALE = 2


@lru_cache(maxsize=32)
def _font(pixels: int, bold: bool) -> ImageFont.FreeTypeFont:
    """DejaVu comes with matplotlib, so every computer draws the same letters."""
    package = find_spec("matplotlib")
    assert package and package.origin
    folder = Path(package.origin).parent / "mpl-data" / "fonts" / "ttf"
    return ImageFont.truetype(
        folder / f"DejaVuSans{'-Bold' * bold}.ttf", pixels, layout_engine=ImageFont.Layout.BASIC
    )


class _Strip:
    """Places are in unscaled units, and y is a line's middle.

    It is drawn large and then reduced, which smooths shapes and spaces letters evenly.
    """

    def __init__(self, size: tuple[int, int], scale: float) -> None:
        self._oversample = math.ceil(DRAWING_SCALE / scale)
        self._image = Image.new(
            "RGB", (size[0] * self._oversample, size[1] * self._oversample), palette.BACKGROUND
        )
        self._draw, self._scale = ImageDraw.Draw(self._image), scale * self._oversample
        self.right = size[0] / scale - MARGIN

    def width(self, text: str, size: float, bold: bool = False) -> float:
        return _font(max(1, round(size * self._scale)), bold).getlength(text) / self._scale

    def shortened(self, text: str, size: float, room: float, bold: bool) -> str:
        while self.width(text, size, bold) > room and text:
            text = text[:-2] + "…" if len(text) > 2 else ""
        return text

    def text(
        self, x: float, y: float, text: str, size: float, colour: str, *, until: float, bold: bool = False
    ) -> float:
        """Write, smaller and then shorter if that is needed to end by `until`. Returns where it ends."""
        text, smallest = text[:300], 0.8 * size
        while x + self.width(text, size, bold) > until and size > smallest:
            size -= 1
        text = self.shortened(text, size, until - x, bold)
        font = _font(max(1, round(size * self._scale)), bold)
        self._draw.text((x * self._scale, (y + 0.36 * size) * self._scale), text, colour, font, anchor="ls")
        return x + self.width(text, size, bold)

    def shape(self, x: float, y: float, width: float, height: float, radius: float, colour: str) -> None:
        box = [side * self._scale for side in (x, y - height / 2, x + width, y + height / 2)]
        self._draw.rounded_rectangle(box, radius * self._scale, colour)

    def badge(self, x: float, y: float, text: str, colour: str) -> float:
        width = self.width(text, 19, bold=True) + 26
        self.shape(x, y, width, 34, 17, colour)
        self.text(x + 13, y, text, 19, palette.BACKGROUND, until=np.inf, bold=True)
        return x + width

    def pixels(self) -> Pixels:
        return np.asarray(self._image.reduce(self._oversample).convert("RGBA"))


@lru_cache(maxsize=16)
def draw_heading(heading: Heading, size: tuple[int, int], scale: float) -> Pixels:
    strip, y = _Strip(size, scale), 40
    edge = strip.right
    if heading.counts:
        # A fixed place for each, so that nothing shifts as the counts run.
        worded = strip.right > 790
        kinds = (("obstacles", palette.OBSTACLE, 3), ("targets", palette.TARGET, 12))
        for count, (word, colour, radius) in zip(heading.counts[::-1], kinds, strict=True):
            word = word if worded else ""
            edge -= 34 + strip.width(f"{count:02}", 32, bold=True) + 8 + strip.width(word, 21)
            strip.shape(edge, y, 24, 24, radius, colour)
            end = strip.text(edge + 34, y, str(count), 32, palette.TEXT, until=np.inf, bold=True)
            strip.text(end + 8, y + 4, word[: -1 if count == 1 else None], 21, palette.MUTED, until=np.inf)
            edge -= 24
    colour = palette.WALKERS[heading.role]
    end = strip.text(MARGIN, y, heading.title, 34, colour, until=edge, bold=True)
    if heading.status:
        strip.badge(
            end + 18,
            y,
            strip.shortened(heading.status, 19, edge - end - 44, bold=True),
            palette.NOTICE if heading.trouble else colour,
        )
    strip.text(MARGIN, 82, heading.note, 21, palette.MUTED, until=strip.right)
    return strip.pixels()


@lru_cache(maxsize=4)
def draw_footing(footing: Footing, size: tuple[int, int], scale: float) -> Pixels:
    strip, x, y = _Strip(size, scale), float(MARGIN), FOOTING_HEIGHT / 2 - 2
    if footing.simulated:
        x = strip.badge(x, y, "SIMULATED DATA", palette.NOTICE) + 18
    edge = strip.right + MARGIN
    if x + strip.width(footing.title, 25) + 30 + strip.width(footing.note, 19) <= edge or not footing.note:
        strip.text(x, y, footing.title, 25, palette.TEXT, until=edge)
        strip.text(
            edge - strip.width(footing.note, 19) - 1, y + 2, footing.note, 19, palette.MUTED, until=edge
        )
    else:
        strip.text(x, y - 13, footing.title, 23, palette.TEXT, until=edge)
        strip.text(x, y + 15, footing.note, 19, palette.MUTED, until=edge)
    return strip.pixels()


@lru_cache(maxsize=2)
def draw_clock(text: str, size: tuple[int, int], scale: float) -> Pixels:
    strip = _Strip(size, scale)
    strip.text(
        strip.right - strip.width(text, 25), FOOTING_HEIGHT / 2 - 2, text, 25, palette.TEXT, until=np.inf
    )
    return strip.pixels()
