"""Captions as strips of pixels. Sizes are for a 1920 × 1080 picture, and multiplied by `scale`."""

import textwrap
from functools import lru_cache

from modvr.core.arrays import Pixels
from modvr.core.kinds import Contact, Kind, Shape
from modvr.render.arrangement import CAPTION_HEIGHT, FOOTING_HEIGHT, LEGEND_HEIGHT
from modvr.render.captions import Footing, Heading, Key
from modvr.render.sheet import Sheet
from modvr.replay.palette import BADGE, DARK, Palette, rgb

MARGIN = 26
MARKS = {
    Shape.SPHERE: (20, 20, 10),
    Shape.BOX: (20, 20, 2),
    Shape.CYLINDER: (14, 24, 5),
    Shape.PERSON: (14, 26, 0),
    "line": (30, 8, 4),
    "area": (30, 18, 3),
    "ring": (20, 20, 10),
}
"""Each one's width, height and corner radius in the legend."""
COUNT_MARKS = {
    Shape.SPHERE: (24, 24, 12),
    Shape.BOX: (24, 24, 3),
    Shape.CYLINDER: (16, 28, 6),
    Shape.PERSON: (16, 30, 0),
}
WORDED_ABOVE = 760
TITLE_WIDTH = 290
"""Counts have words in a heading that is wider than the first, and leave the second to the title."""
Size = tuple[int, int]


def _badge(sheet: Sheet, x: float, y: float, text: str, colour: str) -> float:
    width = sheet.width(text, 19, bold=True) + 26
    sheet.shape(x, y, width, 34, 17, colour)
    sheet.text(x + 13, y, text, 19, DARK.background if rgb(colour).mean() > 110 else DARK.text, bold=True)
    return x + width


def _figure(sheet: Sheet, x: float, y: float, width: float, height: float, colour: str) -> None:
    head = 0.6 * width
    sheet.shape(x + (width - head) / 2, y - (height - head) / 2, head, head, head / 2, colour)
    sheet.shape(x, y + (head + 1) / 2, width, height - head - 1, width / 3, colour)


def _word(kind: Kind) -> str:
    return kind.plural.replace("_", " ")


def _counts(sheet: Sheet, heading: Heading, y: float, palette: Palette) -> float:
    """Each kind's, in a fixed place so that nothing shifts as they run. Returns where they begin."""
    edge = sheet.right - MARGIN
    if not heading.counts:
        return edge

    def width(count: int, word: str) -> float:
        return 34 + sheet.width(f"{count:02}", 32, bold=True) + 8 + sheet.width(word, 21)

    # What stays after a contact gives no other sign of what is counted.
    label = "" if all(kind.contact is Contact.VANISHES for kind in heading.kinds) else "touched:"
    free = edge - TITLE_WIDTH - sheet.width(label, 21)
    worded = edge > WORDED_ABOVE and sum(width(0, _word(kind)) + 24 for kind in heading.kinds) <= free
    shown = list(zip(heading.kinds, heading.counts, strict=True))
    if len(shown) > (most := max(2, int(free / (width(0, "") + 10)))):
        kept = sorted(shown, key=lambda pair: pair[1] == 0)[:most]
        shown = [pair for pair in shown if pair in kept]
    for kind, count in reversed(shown):
        edge -= width(count, _word(kind) if worded else "")
        across, height, radius = COUNT_MARKS[kind.shape]
        colour = palette.shown(kind.colour)
        if kind.shape is Shape.PERSON:
            _figure(sheet, edge + 24 - across, y, across, height, colour)
        else:
            sheet.shape(edge + 24 - across, y, across, height, radius, colour)
        end = sheet.text(edge + 34, y, str(count), 32, palette.text, bold=True)
        if worded:
            word = kind.name.replace("_", " ") if count == 1 else _word(kind)
            sheet.text(end + 8, y + 4, word, 21, palette.muted)
        edge -= 24 if worded else 10
    if label and free > len(shown) * width(0, ""):
        sheet.text_to(edge + 8, y + 4, label, 21, palette.muted)
        edge -= sheet.width(label, 21)
    return edge


@lru_cache(maxsize=16)
def draw_heading(heading: Heading, size: Size, scale: float, palette: Palette) -> Pixels:
    sheet = Sheet(size, scale, palette.background)
    y = 40
    right = sheet.right - MARGIN
    edge = _counts(sheet, heading, y, palette)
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
    sheet = Sheet(size, scale, palette.background)
    x = float(MARGIN)
    y = FOOTING_HEIGHT / 2 - 2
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
    sheet = Sheet(size, scale * shrink, palette.background)
    x = MARGIN / shrink
    y = LEGEND_HEIGHT / 2 / shrink
    for key in keys:
        width, height, radius = MARKS[key.mark]
        if key.mark == Shape.PERSON:
            _figure(sheet, x, y, width, height, key.colour)
        else:
            sheet.shape(x - 1, y, width + 2, height + 2, radius + 1, palette.disabled)
            sheet.shape(x, y, width, height, radius, key.colour)
        if key.mark == "ring":
            sheet.shape(x + 4, y, width - 8, height - 8, radius - 4, palette.background)
        x = sheet.text(x + width + 10, y, key.text, 22, palette.text) + 28
    return sheet.pixels()
