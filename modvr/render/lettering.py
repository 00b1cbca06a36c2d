"""Captions as strips of pixels. Sizes are for a 1920 × 1080 picture, and multiplied by `scale`."""

import math
import textwrap
from functools import lru_cache

import numpy as np

from modvr.core.arrays import Pixels
from modvr.core.kinds import Contact, Kind, Shape
from modvr.render.arrangement import CAPTION_HEIGHT, FOOTING_HEIGHT, HEADING_HEIGHT
from modvr.render.captions import Footing, Heading
from modvr.render.keys import ColourBar, Key
from modvr.render.sheet import Sheet
from modvr.replay.palette import BADGE, DARK, Palette, rgb, value_colours

MARGIN = 20
TITLE_TEXT = 36
TEXT = 26
BADGE_TEXT = 23
BADGE_ENDS = 24
DETAIL_TEXT = 22
TITLE_Y = 26
NOTE_Y = 63
BAR_WIDTH = 360
MARKS = {
    Shape.SPHERE: (20, 20, 10),
    Shape.BOX: (20, 20, 2),
    Shape.CYLINDER: (14, 24, 5),
    Shape.PERSON: (14, 26, 0),
    "line": (30, 8, 4),
    "dashes": (30, 8, 0),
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
TITLE_WIDTH = 400
"""The counts leave this to the title and its badge."""
Size = tuple[int, int]


def _badge(sheet: Sheet, x: float, y: float, text: str, colour: str, room: float = math.inf) -> float:
    """Smaller, and then shorter, if that is needed to fit the room."""
    height = max(sheet.fitting(text, BADGE_TEXT, room - BADGE_ENDS, bold=True), 0.7 * BADGE_TEXT)
    if not (text := sheet.shortened(text, height, room - BADGE_ENDS, bold=True)):
        return x
    width = sheet.width(text, height, bold=True) + BADGE_ENDS
    sheet.shape(x, y, width, 34, 17, colour)
    ink = DARK.background if rgb(colour).mean() > 110 else DARK.text
    sheet.text(x + BADGE_ENDS / 2, y, text, height, ink, bold=True)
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
        return 34 + sheet.width(f"{count:02}", TITLE_TEXT, bold=True) + 8 + sheet.width(word, TEXT)

    # What stays after a contact gives no other sign of what is counted.
    label = "" if all(kind.contact is Contact.VANISHES for kind in heading.kinds) else "touched:"
    free = edge - TITLE_WIDTH
    worded = sum(width(0, _word(kind)) + 24 for kind in heading.kinds) <= free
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
        end = sheet.text(edge + 34, y, str(count), TITLE_TEXT, palette.text, bold=True)
        if worded:
            word = kind.name.replace("_", " ") if count == 1 else _word(kind)
            sheet.text(end + 8, y + 3, word, TEXT, palette.muted)
        edge -= 24 if worded else 10
    if label and edge - sheet.width(label, TEXT) > 0.8 * TITLE_WIDTH:
        sheet.text_to(edge + 8, y + 3, label, TEXT, palette.muted)
        edge -= sheet.width(label, TEXT)
    return edge


@lru_cache(maxsize=16)
def draw_heading(heading: Heading, size: Size, scale: float, palette: Palette) -> Pixels:
    """Any height beyond the usual is for the detail."""
    sheet = Sheet(size, scale, palette.background)
    right = sheet.right - MARGIN
    edge = _counts(sheet, heading, TITLE_Y, palette)
    ink = palette.ink(heading.colour)
    title_end = sheet.text(MARGIN, TITLE_Y, heading.title, TITLE_TEXT, ink, until=edge, bold=True) + 14

    note = f"{heading.note} · " if heading.warning else heading.note
    height = sheet.fitting(note + heading.warning, TEXT, right - MARGIN, bold=bool(heading.warning))
    end = sheet.text(MARGIN, NOTE_Y, note, height, palette.muted)
    end = sheet.text(end, NOTE_Y, heading.warning, height, palette.notice, bold=True)
    if not heading.note:
        end = sheet.text(end, NOTE_Y, heading.remark, height, palette.muted, until=right)
    elif heading.remark and end + sheet.width(f" · {heading.remark}", height) <= right:
        end = sheet.text(end, NOTE_Y, f" · {heading.remark}", height, palette.muted)

    if badge := heading.badge:
        wanted = sheet.width(badge.text, BADGE_TEXT, bold=True) + BADGE_ENDS
        if edge - title_end >= min(wanted, right - end - 14):
            _badge(sheet, title_end, TITLE_Y, badge.text, badge.colour or BADGE, edge - title_end)
        else:
            _badge(sheet, end + 14, NOTE_Y, badge.text, badge.colour or BADGE, right - end - 14)
    _detail(sheet, heading.detail, HEADING_HEIGHT, palette)
    return sheet.pixels()


def _detail(sheet: Sheet, text: str, top: float, palette: Palette) -> None:
    if sheet.bottom - top >= DETAIL_TEXT:
        sheet.paragraph(
            MARGIN, top, sheet.right - 2 * MARGIN, sheet.bottom - top, text, DETAIL_TEXT, palette.muted
        )


@lru_cache(maxsize=4)
def draw_footing(footing: Footing, size: Size, scale: float, palette: Palette) -> Pixels:
    """The note is written whole, and the trial's name gives way to it."""
    sheet = Sheet(size, scale, palette.background)
    x = float(MARGIN)
    y = FOOTING_HEIGHT / 2
    if footing.simulated:
        x = _badge(sheet, x, y, "SIMULATED", BADGE) + 16
    free = sheet.right - x
    wanted = sheet.width(footing.title, TEXT) + 40
    height = sheet.fitting(footing.note, TEXT, max(free - wanted, 0.45 * free))
    sheet.text_to(sheet.right - 2, y, footing.note, height, palette.muted)
    sheet.text(
        x, y, footing.title, TEXT, palette.text, until=sheet.right - sheet.width(footing.note, height) - 30
    )
    _detail(sheet, footing.detail, FOOTING_HEIGHT, palette)
    return sheet.pixels()


@lru_cache(maxsize=2)
def draw_clock(text: str, size: Size, scale: float, palette: Palette) -> Pixels:
    sheet = Sheet(size, scale, palette.background)
    height = sheet.fitting(text, TEXT, sheet.right - MARGIN)
    sheet.text_to(sheet.right - MARGIN, FOOTING_HEIGHT / 2, text, height, palette.text)
    return sheet.pixels()


@lru_cache(maxsize=4)
def draw_colour_bar(bar: ColourBar, size: Size, scale: float, palette: Palette) -> Pixels:
    """In one row, as large as lets it all in."""
    ends = ["repels", "attracts"]
    if bar.reach is not None:
        ends = [f"repels −{number(bar.reach)}", f"+{number(bar.reach)} attracts"]
    ruler = Sheet((1, 1), scale, palette.background)
    words = ruler.width(bar.title, TEXT, bold=True) + sum(
        ruler.width(text, TEXT) for text in [*ends, bar.note]
    )
    others = words + 2 * MARGIN + 80
    width = float(np.clip(size[0] / scale - others, BAR_WIDTH / 2, BAR_WIDTH))
    sheet = Sheet(size, min(scale, size[0] / (others + width)), palette.background)
    y = sheet.bottom / 2
    if not bar.shown:
        sheet.text(MARGIN, y, bar.title, TEXT, palette.muted)
        return sheet.pixels()
    x = sheet.text(MARGIN, y, bar.title, TEXT, palette.text, bold=True) + 24 if bar.title else MARGIN
    x = sheet.text(x, y, ends[0], TEXT, palette.text) + 12
    sheet.shape(x - 1, y, width + 2, 24, 0, palette.disabled)
    sheet.gradient(x, y, width, 22, value_colours(np.linspace(-1, 1, 128)))
    sheet.shape(x + width / 2 - 1, y, 2, 30, 0, palette.disabled)
    x = sheet.text(x + width + 12, y, ends[1], TEXT, palette.text) + 30
    sheet.text(x, y, bar.note, TEXT, palette.muted)
    return sheet.pixels()


@lru_cache(maxsize=64)
def draw_tile_title(title: str, own_scale: str, size: Size, scale: float, palette: Palette) -> Pixels:
    """Over a surface, with its scale if that is not the colour bar's."""
    sheet = Sheet(size, scale, palette.background)
    text = f"{title} {own_scale}".strip()
    height = max(sheet.fitting(text, TEXT + 2, sheet.right - MARGIN), 0.7 * TEXT)
    x = max(MARGIN / 2, (sheet.right - sheet.width(text, height)) / 2)
    note = sheet.width(f" {own_scale}", height) if own_scale else 0
    x = sheet.text(x, sheet.bottom / 2, title, height, palette.text, until=sheet.right - note)
    sheet.text(x, sheet.bottom / 2, f" {own_scale}", height, palette.notice)
    return sheet.pixels()


def number(value: float) -> str:
    """To two figures, or to the whole number."""
    return f"{value:.0f}" if 10 <= value < 1e5 else f"{value:.2g}"


@lru_cache(maxsize=2)
def draw_caption(text: str, size: Size, scale: float, palette: Palette) -> Pixels:
    """On one line, or smaller on two."""
    sheet = Sheet(size, scale, palette.background)
    room = sheet.right - 2 * MARGIN
    whole = sheet.width(text, 36, bold=True) <= room
    lines = [text] if whole else textwrap.wrap(text, len(text) // 2 + 12, max_lines=2, placeholder="…")
    widest = max((sheet.width(line, 44, bold=True) for line in lines), default=0) or 1
    height = max(12, min(44 if whole else 28, int(44 * room / widest)))
    for i, line in enumerate(lines):
        y = CAPTION_HEIGHT / 2 + 2 + 1.25 * height * (i - (len(lines) - 1) / 2)
        sheet.text(MARGIN, y, line, height, palette.text, until=sheet.right - MARGIN, bold=True)
    return sheet.pixels()


@lru_cache(maxsize=2)
def draw_legend(keys: tuple[Key, ...], size: Size, scale: float, palette: Palette) -> Pixels:
    """In one row, as large as lets it all in."""
    ruler = Sheet((1, 1), scale, palette.background)
    needed = MARGIN + sum(MARKS[key.mark][0] + 10 + ruler.width(key.text, TEXT) + 30 for key in keys)
    shrink = min(1, size[0] / scale / needed)
    sheet = Sheet(size, scale * shrink, palette.background)
    x = float(MARGIN)
    y = sheet.bottom / 2
    for key in keys:
        width, height, radius = MARKS[key.mark]
        if key.mark == Shape.PERSON:
            _figure(sheet, x, y, width, height, key.colour)
        else:
            sheet.shape(x - 1, y, width + 2, height + 2, radius + 1, palette.disabled)
            sheet.shape(x, y, width, height, radius, key.colour)
        if key.mark == "dashes":
            sheet.shape(x + 0.4 * width, y, 0.2 * width, height + 4, 0, palette.background)
        if key.mark == "ring":
            sheet.shape(x + 4, y, width - 8, height - 8, radius - 4, palette.background)
        x = sheet.text(x + width + 10, y, key.text, TEXT, palette.text) + 28
    return sheet.pixels()
