"""Captions as strips of pixels. Sizes are for a 1920 × 1080 picture, and multiplied by `scale`."""

import textwrap
from functools import lru_cache

from modvr.core.arrays import Pixels
from modvr.core.palette import BADGE, DARK, Palette, rgb
from modvr.scene.arrangement import CAPTION_HEIGHT, FOOTING_HEIGHT, LEGEND_HEIGHT
from modvr.scene.captions import Footing, Heading, Key
from modvr.scene.sheet import Sheet

MARGIN = 26
MARKS = {"ball": (20, 20, 10), "cube": (20, 20, 2), "line": (30, 8, 4), "area": (30, 18, 3)}
"""Each one's width, height and corner radius."""
Size = tuple[int, int]


def _badge(sheet: Sheet, x: float, y: float, text: str, colour: str) -> float:
    width = sheet.width(text, 19, bold=True) + 26
    sheet.shape(x, y, width, 34, 17, colour)
    sheet.text(x + 13, y, text, 19, DARK.background if rgb(colour).mean() > 110 else DARK.text, bold=True)
    return x + width


@lru_cache(maxsize=16)
def draw_heading(heading: Heading, size: Size, scale: float, palette: Palette) -> Pixels:
    sheet, y = Sheet(size, scale, palette.background), 40
    edge = right = sheet.right - MARGIN
    if heading.counts:
        # A fixed place for each, so that nothing shifts as the counts run.
        kinds = (("obstacles", palette.obstacle, 3), ("targets", palette.target, 12))
        for count, (word, colour, radius) in zip(heading.counts[::-1], kinds, strict=True):
            word = word if right > 760 else ""
            edge -= 34 + sheet.width(f"{count:02}", 32, bold=True) + 8 + sheet.width(word, 21)
            sheet.shape(edge, y, 24, 24, radius, colour)
            end = sheet.text(edge + 34, y, str(count), 32, palette.text, bold=True)
            sheet.text(end + 8, y + 4, word[: -1 if count == 1 else None], 21, palette.muted)
            edge -= 24 if word else 10
    colour = palette.walker(heading.role)
    end = sheet.text(MARGIN, y, heading.title, 34, palette.ink(colour), until=edge, bold=True)
    if status := sheet.shortened(heading.status, 19, edge - end - 44, bold=True):
        _badge(sheet, end + 18, y, status, BADGE if heading.trouble else colour)
    end = MARGIN
    if heading.warning:
        end = sheet.text(MARGIN, 82, heading.warning, 21, palette.notice, until=right, bold=True) + 14
    sheet.text(end, 82, heading.note, 21, palette.muted, until=right)
    return sheet.pixels()


@lru_cache(maxsize=4)
def draw_footing(footing: Footing, size: Size, scale: float, palette: Palette) -> Pixels:
    sheet, x, y = Sheet(size, scale, palette.background), float(MARGIN), FOOTING_HEIGHT / 2 - 2
    if footing.simulated:
        x = _badge(sheet, x, y, "SIMULATED DATA", BADGE) + 18
    if (
        x + sheet.width(footing.title, 25) + 30 + sheet.width(footing.note, 19) <= sheet.right
        or not footing.note
    ):
        sheet.text(x, y, footing.title, 25, palette.text, until=sheet.right)
        sheet.text_to(sheet.right - 1, y + 2, footing.note, 19, palette.muted)
    else:
        sheet.text(x, y - 13, footing.title, 23, palette.text, until=sheet.right)
        sheet.text(x, y + 15, footing.note, 19, palette.muted, until=sheet.right)
    return sheet.pixels()


@lru_cache(maxsize=2)
def draw_clock(text: str, size: Size, scale: float, palette: Palette) -> Pixels:
    sheet = Sheet(size, scale, palette.background)
    sheet.text_to(sheet.right - MARGIN, FOOTING_HEIGHT / 2 - 2, text, 25, palette.text)
    return sheet.pixels()


@lru_cache(maxsize=2)
def draw_caption(text: str, size: Size, scale: float, palette: Palette) -> Pixels:
    """On one line, or smaller on two."""
    sheet = Sheet(size, scale, palette.background)
    room = sheet.right - 2 * MARGIN
    whole = sheet.width(text, 36, bold=True) <= room
    lines = [text] if whole else textwrap.wrap(text, len(text) // 2 + 12, max_lines=2, placeholder="…")
    widest = max((sheet.width(line, 44, bold=True) for line in lines), default=0) or 1
    height = max(16, min(44 if whole else 30, int(44 * room / widest)))
    for i, line in enumerate(lines):
        y = CAPTION_HEIGHT / 2 + 4 + 1.25 * height * (i - (len(lines) - 1) / 2)
        sheet.text(MARGIN, y, line, height, palette.text, until=sheet.right - MARGIN, bold=True)
    return sheet.pixels()


@lru_cache(maxsize=2)
def draw_legend(keys: tuple[Key, ...], size: Size, scale: float, palette: Palette) -> Pixels:
    """In one row, as large as lets it all in."""
    ruler = Sheet((1, 1), scale, palette.background)
    needed = MARGIN + sum(MARKS[key.mark][0] + 10 + ruler.width(key.text, 22) + 30 for key in keys)
    shrink = min(1, size[0] / scale / needed)
    sheet, x, y = Sheet(size, scale * shrink, palette.background), MARGIN / shrink, LEGEND_HEIGHT / 2 / shrink
    for key in keys:
        width, height, radius = MARKS[key.mark]
        sheet.shape(x - 1, y, width + 2, height + 2, radius + 1, palette.disabled)
        sheet.shape(x, y, width, height, radius, key.colour)
        x = sheet.text(x + width + 10, y, key.text, 22, palette.text) + 28
    return sheet.pixels()
