"""Rooms from above in a grid, for a paper: lettered, all on one scale, and with a key and a scale bar."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from string import ascii_uppercase
from typing import NamedTuple

import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure

from modvr.core.arrays import Floats
from modvr.core.errors import ModvrError
from modvr.plots.page import MM_AN_INCH, Page, line_height, text_width, wrapped
from modvr.plots.plan import MARKERS, Key, Plan, key_entries
from modvr.replay.palette import Palette

SMALL = 0.88
MARGIN_M = 0.15
SHAPES = (0.45, 1.35)
"""The least and the greatest height of a panel, for a width of 1."""
NARROWEST_EMS = 9
LOWEST_EMS = 6
BAR_SHARE = 0.25
"""The scale bar is at most this much of a panel's width."""
BAR_STRIP_EMS = 1.6
FRAME_COLOUR = "#b9bec8"
LETTERS = [*ascii_uppercase, *map("".join, product(ascii_uppercase, repeat=2))]


class Words(NamedTuple):
    text: str
    stands_out: bool = False


class Ramp(NamedTuple):
    """A colour bar. Its colours are RGB from 0 to 255."""

    title: str
    low: str
    high: str
    colours: tuple[tuple[float, ...], ...]


@dataclass(frozen=True, eq=False)
class PlanPanel:
    title: str
    subtitle: str
    bearing_deg: float
    """It runs up the page."""
    places: Floats
    """What must be in view; shape (points, 2)."""
    draw: Callable[[Plan], None]
    words: Sequence[Words] = ()
    """They go under it."""


@dataclass(frozen=True, eq=False)
class PlanGrid:
    rows: Sequence[Sequence[PlanPanel]]
    caption: str = ""
    about: Sequence[Words] = ()
    """These go over the panels, and the `note` under them."""
    note: str = ""
    ramps: Sequence[Ramp] = ()


class _Line(NamedTuple):
    text: str
    colour: str


def draw_grid(grid: PlanGrid, width: float, height: float | None, palette: Palette) -> Figure:
    """Call it within `styled`. Sizes are in inches, and by default it is as high as its panels want."""
    em = mpl.rcParams["font.size"] / 72
    page = Page(width, height or 1, 0.3 * em)
    small = SMALL * page.points
    columns = max(map(len, grid.rows))
    across = (page.inner_width - em * (columns - 1)) / columns
    if across < NARROWEST_EMS * em:
        least = MM_AN_INCH * (width + columns * (NARROWEST_EMS * em - across))
        raise ModvrError(f"{columns} panels side by side need a width of {math.ceil(least)} mm or more")

    key: Key = {}
    panels = [panel for row in grid.rows for panel in row]
    plans = {one: Plan(page.figure.add_axes((0, 0, 1, 1)), one.bearing_deg, palette, key) for one in panels}
    for panel, plan in plans.items():
        panel.draw(plan)
    seen = {panel: plan.on_page(panel.places) for panel, plan in plans.items()}
    span = np.max([np.ptp(places, axis=0) for places in seen.values()], axis=0) + 2 * MARGIN_M
    for_bar_m = BAR_STRIP_EMS * em * span[0] / across
    span[1] += for_bar_m

    top = page.paragraph(grid.caption, 0, 1.3 * page.points, bold=True)
    for words in grid.about:
        colour = palette.notice if words.stands_out else palette.text
        top = page.paragraph(words.text, top, page.points, bold=words.stands_out, color=colour)
    top = page.key(key_entries(key), top + 0.3 * em, page.inner_width)

    def lines(words: Sequence[Words]) -> list[_Line]:
        return [
            _Line(line, palette.notice if one.stands_out else palette.text)
            for one in words
            for line in wrapped(one.text, across, small)
        ]

    letters = dict(zip(panels, LETTERS if len(panels) > 1 else [""], strict=False))
    indent = text_width(letters[panels[-1]], page.points, bold=True) + 0.7 * em if len(panels) > 1 else 0
    titles = {one: wrapped(one.title, across - indent, page.points, bold=True) for one in panels}
    above = {one: wrapped(one.subtitle, across, small) for one in panels}
    below = {one: lines(one.words) for one in panels}
    heads = [
        1.1 * em
        + max(
            len(titles[one]) * line_height(page.points) + len(above[one]) * line_height(small) for one in row
        )
        for row in grid.rows
    ]
    feet = [0.2 * em + max(len(below[one]) for one in row) * line_height(small) for row in grid.rows]
    note = wrapped(grid.note, page.inner_width, small)
    ramp_height = 3 * line_height(small)
    end = 0.7 * em + len(grid.ramps) * ramp_height + len(note) * line_height(small)
    taken = top + sum(heads) + sum(feet) + end
    wanted = across * float(np.clip(span[1] / span[0], *SHAPES))
    down = wanted if height is None else (height - taken) / len(grid.rows)
    if down < min(LOWEST_EMS * em, wanted):
        least = MM_AN_INCH * (taken + len(grid.rows) * LOWEST_EMS * em)
        raise ModvrError(f"this figure and its words need a height of {math.ceil(least)} mm or more")
    height = height or taken + down * len(grid.rows)
    page.figure.set_size_inches(width, height)
    in_view = np.array([across, down]) * (span / [across, down]).max()

    for row, head, foot in zip(grid.rows, heads, feet, strict=True):
        for column, panel in enumerate(row):
            x = page.margin + column * (across + em)
            y = top + 0.9 * em
            page.write([letters[panel]], x, y, page.points, weight="bold")
            y = page.write(titles[panel], x + indent, y, page.points, weight="bold")
            page.write(above[panel], x, y, small, color=palette.muted)
            y = top + head + down
            plans[panel].axes.set_position((x / width, 1 - y / height, across / width, down / height))
            _frame(plans[panel], seen[panel] - [0, for_bar_m / 2], in_view, with_bar=column == 0)
            y += 0.2 * em
            for line in below[panel]:
                y = page.write([line.text], x, y, small, color=line.colour)
        top += head + down + foot
    top += 0.5 * em
    for ramp in grid.ramps:
        _ramp(page, ramp, top, small)
        top += ramp_height
    page.write(note, page.margin, top, small, color=palette.muted)
    return page.figure


def _frame(plan: Plan, places: Floats, in_view: Floats, *, with_bar: bool) -> None:
    low = (places.min(axis=0) + places.max(axis=0) - in_view) / 2
    high = low + in_view
    axes = plan.axes
    axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), xticks=[], yticks=[], facecolor="none")
    axes.spines[:].set(visible=True, color=FRAME_COLOUR, linewidth=0.5)
    if not with_bar:
        return
    lengths = np.outer(10.0 ** np.arange(-2, 4), [1, 2, 5]).ravel()
    bar_m = lengths[lengths <= BAR_SHARE * in_view[0]].max()
    x, y = low + 0.03 * in_view[0]
    ink = plan.palette.text
    axes.plot(
        [x, x + bar_m], [y, y], color=ink, lw=1.4, solid_capstyle="butt", zorder=MARKERS + 1, gid="scale"
    )
    axes.annotate(
        f"{bar_m:g} m",
        (x + bar_m / 2, y),
        (0, 2.5),
        textcoords="offset points",
        ha="center",
        size=SMALL * mpl.rcParams["font.size"],
        zorder=MARKERS + 1,
    )


def _ramp(page: Page, ramp: Ramp, top: float, points: float) -> None:
    width, height = page.figure.get_size_inches()
    top = page.write([ramp.title], page.margin, top, points)
    left = page.margin + text_width(ramp.low + "  ", points)
    long = min(1.6, page.inner_width - text_width(f"{ramp.low}    {ramp.high}", points))
    bottom = page.write([ramp.low], page.margin, top, points)
    page.write([ramp.high], left + long + text_width(" ", points), top, points)
    axes = page.figure.add_axes(
        (left / width, 1 - bottom / height, long / width, 0.8 * (bottom - top) / height)
    )
    colours = np.array(ramp.colours) / 255
    axes.bar(range(len(colours)), 1, 1, color=colours, linewidth=0)
    axes.set(xlim=(-0.5, len(colours) - 0.5), ylim=(0, 1), xticks=[], yticks=[])
    axes.spines[:].set(visible=True, color=FRAME_COLOUR, linewidth=0.5)
