"""A figure whose words and key are measured, so that none is ever cut off. Lengths are in inches."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple, cast

import matplotlib as mpl
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2DBase, ScaledTranslation

POINTS_AN_INCH = 72
MM_AN_INCH = 25.4
LINE_SPACING = 1.3
KEY_MARK_EMS = 3.1
"""What an entry of the key takes besides its words."""
HINTING = 1.03
"""Letters that are fitted to pixels may be this much wider."""


class KeyEntry(NamedTuple):
    mark: Artist
    text: str


@lru_cache(maxsize=4096)
def text_width(text: str, points: float, *, bold: bool = False) -> float:
    font = FontProperties(size=points, weight="bold" if bold else "normal")
    return HINTING * text_to_path.get_text_width_height_descent(text, font, False)[0] / POINTS_AN_INCH


def wrapped(text: str, width: float, points: float, *, bold: bool = False) -> list[str]:
    """Lines that fit a width. A word that is longer than a line is broken."""
    lines = []
    for paragraph in text.splitlines():
        rest = paragraph.strip()
        while rest:
            end = len(rest)
            while end > 1 and (needed := text_width(rest[:end], points, bold=bold)) > width:
                space = rest.rfind(" ", 1, min(end, int(1.2 * end * width / needed) + 2))
                end = space if space > 0 else max(1, min(end - 1, int(end * width / needed)))
            lines.append(rest[:end])
            rest = rest[end:].lstrip()
    return lines


def line_height(points: float) -> float:
    return LINE_SPACING * points / POINTS_AN_INCH


class Page:
    """Places are measured from its top left corner, so its height can be set once all is written."""

    def __init__(self, width: float, height: float, margin: float) -> None:
        self.figure = Figure((width, height))
        self.figure.set_layout_engine("none")
        self.points: float = mpl.rcParams["font.size"]
        self.margin = margin
        self.inner_width = width - 2 * margin
        corner = ScaledTranslation(0, 1, cast(Affine2DBase, self.figure.transFigure))
        self.from_top = self.figure.dpi_scale_trans + corner

    def write(self, lines: Sequence[str], x: float, y: float, points: float, **style: Any) -> float:
        """Lines from a depth y downwards. Returns the depth under the last."""
        for line in lines:
            y += line_height(points)
            baseline = y - 0.3 * points / POINTS_AN_INCH
            self.figure.text(x, -baseline, line, size=points, transform=self.from_top, **style)
        return y

    def paragraph(self, text: str, y: float, points: float, *, bold: bool = False, **style: Any) -> float:
        lines = wrapped(text, self.inner_width, points, bold=bold)
        return self.write(lines, self.margin, y, points, weight="bold" if bold else "normal", **style)

    def key(self, entries: Sequence[KeyEntry], y: float, width: float) -> float:
        """On as many lines as it needs. Returns the depth under it."""
        rows: list[list[KeyEntry]] = []
        free = 0.0
        for entry in entries:
            needed = text_width(entry.text, self.points) + KEY_MARK_EMS * self.points / POINTS_AN_INCH
            if needed > free:
                rows.append([])
                free = width
            rows[-1].append(entry)
            free -= needed
        for row in rows:
            self.figure.legend(
                [entry.mark for entry in row],
                [entry.text for entry in row],
                loc="upper left",
                bbox_to_anchor=(self.margin, -y),
                bbox_transform=self.from_top,
                ncols=len(row),
                borderpad=0.15,
                borderaxespad=0,
                handlelength=1.4,
                handletextpad=0.5,
                columnspacing=1.2,
            )
            y += 1.15 * line_height(self.points)
        return y
