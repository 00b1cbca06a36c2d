"""Any chart, drawn from its description at any size: for a panel, a slide, a paper or the report."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from modvr.core.arrays import Floats, Pixels
from modvr.plots.forms import FORMS, Reach, Space, median_of
from modvr.plots.page import KeyEntry, Page, line_height, text_width, wrapped
from modvr.plots.style import rasterised, styled
from modvr.replay.charts.description import PANEL_DPI, Chart, Form, Mark, Plot, in_rows
from modvr.replay.palette import LIGHT, Palette, rgb
from modvr.replay.view import View

NARROWEST_EMS = {Form.ROSE: 10}
USUAL_NARROWEST_EMS = 17
"""A row is broken up where its plots would be narrower than this."""
SLIDE_INCHES = 8.0
"""The square root of the area of the figure that fills a picture, which sets the size of its lettering."""
LARGE = 1.12
SIMULATED = "Simulated data"
PARTIAL = "Partial: more trials are still to come"


@dataclass(frozen=True, eq=False)
class Drawing:
    figure: Figure
    reaches: list[tuple[Axes, Reach]]
    over_time: list[Axes]


class TimeAxis(NamedTuple):
    """Where a plot over time is, in pixels from the top left."""

    left: float
    top: float
    right: float
    bottom: float
    start_s: float
    end_s: float

    def x_at(self, t: float) -> float:
        return float(np.interp(t, (self.start_s, self.end_s), (self.left, self.right)))


@dataclass(frozen=True, eq=False)
class ChartPicture:
    """A chart as pixels, which knows where its marks are."""

    pixels: Pixels
    marks: list[Mark]
    boxes: Floats
    """Each mark's least and greatest x and y, in pixels from the top left; shape (marks, 2, 2)."""
    time_axes: list[TimeAxis]
    cursor_px: int
    cursor_colour: str

    def time_at(self, x: float, y: float) -> float | None:
        for axis in self.time_axes:
            if axis.left <= x <= axis.right and axis.top <= y <= axis.bottom:
                return float(np.interp(x, (axis.left, axis.right), (axis.start_s, axis.end_s)))
        return None

    def at(self, t: float) -> Pixels:
        """Its pixels, with a cursor at that time in each plot over time."""
        pixels = self.pixels.copy() if self.time_axes else self.pixels
        for axis in (one for one in self.time_axes if one.start_s <= t <= one.end_s):
            left = round(axis.x_at(t) - self.cursor_px / 2)
            cursor = pixels[round(axis.top) : round(axis.bottom), left : left + self.cursor_px]
            cursor[..., :3] = rgb(self.cursor_colour)
        return pixels

    def mark_at(self, x: float, y: float, within_px: float) -> Mark | None:
        if not self.marks:
            return None
        away = np.hypot(*(np.clip([x, y], self.boxes[:, 0], self.boxes[:, 1]) - [x, y]).T)
        return self.marks[int(away.argmin())] if away.min() <= within_px else None


def draw_chart(
    chart: Chart, width: float, height: float | None = None, palette: Palette = LIGHT, caption: str = ""
) -> Drawing:
    """Call it within `styled`, which sets the size of its lettering.

    Args:
        chart: What to draw.
        width: In inches.
        height: In inches. By default it is as much as the plots want.
        palette: Its colours.
        caption: It goes over the chart's own title.
    """
    em = mpl.rcParams["font.size"] / 72
    page = Page(width, height or 1, 0.9 * em)
    top = _heading(page, chart, caption, palette)
    top = page.key(list(_key(chart, palette, page.points)), top + 0.3 * em, page.inner_width)
    note_points = 0.85 * page.points
    note = wrapped(chart.note, page.inner_width, note_points)
    foot = len(note) * line_height(note_points) + 0.6 * em
    rows = [
        [Space(plot, page.inner_width / len(row), palette) for plot in row]
        for row in _rows(chart, width / em)
    ]
    wanted = [max(space.wanted_height for space in row) for row in rows]
    height = height or top + sum(wanted) + foot
    page.figure.set_size_inches(width, height)
    page.write(note, page.margin, height - foot, note_points, color=palette.muted)

    free = max(0.1, 1 - (top + foot) / height)
    inset = 0.4 * em / width
    page.figure.set_layout_engine(
        "constrained",
        rect=(inset, foot / height, 1 - 2 * inset, free),
        w_pad=0.5 * em,
        h_pad=0.4 * em,
        wspace=0,
        hspace=0,
    )
    lengths = {len(row) for row in rows}
    grid = page.figure.add_gridspec(len(rows), max(lengths) if len(lengths) == 1 else 1, height_ratios=wanted)
    reaches = []
    over_time = []
    for down, row in enumerate(rows):
        cells = grid if len(lengths) == 1 else grid[down].subgridspec(1, len(row))
        for across, space in enumerate(row):
            cell = cells[down if cells is grid else 0, across]
            is_rose = space.plot.form is Form.ROSE
            axes = page.figure.add_subplot(cell, projection="polar" if is_rose else None)
            title = wrapped(space.plot.title, space.width - 4 * em, page.points, bold=not is_rose)
            axes.set_title(
                "\n".join(title),
                loc="center" if is_rose else "left",
                size=page.points,
                weight="normal" if is_rose else "bold",
                y=1,
                pad=0.45 * page.points,
            )
            reaches += [(axes, reach) for reach in FORMS[space.plot.form](axes, space)]
            if space.plot.form is Form.OVER_TIME:
                over_time.append(axes)
    for upper, lower in pairwise(over_time):  # those on one clock have one row of times, under the last
        upper.tick_params(labelbottom=upper.get_xlim() != lower.get_xlim())
    return Drawing(page.figure, reaches, over_time)


def chart_picture(
    chart: Chart,
    width_px: int,
    height_px: int | None,
    dpi: float,
    palette: Palette,
    background: str,
    caption: str = "",
) -> ChartPicture:
    """In a theme's colours, with lettering of 9.5 points at that many pixels an inch."""
    with styled(palette, background):
        drawing = draw_chart(chart, width_px / dpi, height_px and height_px / dpi, palette, caption)
        height_px = height_px or round(drawing.figure.get_figheight() * dpi)
        pixels = rasterised(drawing.figure, (width_px, height_px))
        corners = [axes.transData.transform(reach.corners) for axes, reach in drawing.reaches]
    time_axes = [
        TimeAxis(box.x0, height_px - box.y1, box.x1, height_px - box.y0, *axes.get_xlim())
        for axes in drawing.over_time
        if (box := axes.bbox)
    ]
    marks = [reach.mark for _, reach in drawing.reaches]
    boxes = np.reshape(corners, (-1, 2, 2)) * [1, -1] + [0, height_px]
    return ChartPicture(
        pixels, marks, np.sort(boxes, axis=1), time_axes, math.ceil(dpi / PANEL_DPI), palette.text
    )


def result_picture(chart: Chart, view: View, size: tuple[int, int], behind: str = "") -> ChartPicture:
    """A chart that fills the main view, or a frame of an export."""
    width, height = size
    dpi = min(math.sqrt(width * height), 1.6 * min(size)) / SLIDE_INCHES * (LARGE if view.look.large else 1)
    background = behind or view.palette.background
    return chart_picture(
        chart.within(view.stretch_s), width, height, dpi, view.palette, background, view.caption
    )


def _heading(page: Page, chart: Chart, caption: str, palette: Palette) -> float:
    """The title, and after it what the chart is of. Returns the depth under them."""
    y = page.paragraph(caption, 0.6 * page.margin, 1.6 * page.points, bold=True)
    parts = [
        (chart.title, (1.0 if caption else 1.25) * page.points, palette.text, True),
        (chart.about, page.points, palette.muted, False),
        (SIMULATED if chart.simulated else "", page.points, palette.notice, True),
        (PARTIAL if chart.partial else "", page.points, palette.notice, True),
    ]
    parts = [part for part in parts if part[0]]
    widths = [text_width(text, points, bold=bold) + page.margin for text, points, _, bold in parts]
    if not parts or sum(widths) > page.inner_width:
        for text, points, colour, bold in parts:
            y = page.paragraph(text, y, points, bold=bold, color=colour)
        return y
    x = page.margin
    bottom = y + line_height(parts[0][1])
    for (text, points, colour, bold), width in zip(parts, widths, strict=True):
        lift = 0.3 * (parts[0][1] - points) / 72  # so that all stand on one line
        page.write(
            [text],
            x,
            bottom - line_height(points) - lift,
            points,
            color=colour,
            weight="bold" if bold else "normal",
        )
        x += width
    return bottom


def _rows(chart: Chart, width_ems: float) -> Iterator[Sequence[Plot]]:
    for row in chart.rows:
        narrowest = max(NARROWEST_EMS.get(plot.form, USUAL_NARROWEST_EMS) for plot in row)
        yield from in_rows(row, max(1, int(width_ems / narrowest)))


def _key(chart: Chart, palette: Palette, points: float) -> Iterator[KeyEntry]:
    def dot(colour: str, fill: str, marker: str = "o") -> Line2D:
        return Line2D([], [], ls="", marker=marker, mec=colour, mfc=fill, ms=0.55 * points)

    scatters = [plot for plot in chart.plots if plot.form is Form.POINTS]
    lines = {line.series for plot in chart.plots for line in plot.lines}
    for series in dict.fromkeys(series for plot in chart.plots for series in plot.series if series.title):
        colour = series.colour_in(palette)
        if series in lines:
            yield KeyEntry(Line2D([], [], color=palette.ink(colour), lw=0.2 * points), series.title)
        elif any(series in plot.series for plot in scatters):
            yield KeyEntry(dot(palette.ink(colour), palette.ink(colour)), series.title)
        else:
            yield KeyEntry(Patch(color=colour), series.title)
    if any(mark.highlighted for mark in chart.marks):
        yield KeyEntry(dot(palette.walker("person"), palette.walker("person")), chart.highlighted)
    if any(mark.doubtful for mark in chart.marks):
        hatched = Patch(facecolor=palette.disabled, edgecolor=palette.background, hatch="///", linewidth=0)
        yield KeyEntry(dot(palette.muted, "none") if scatters else hatched, chart.doubtful)
    groups = (
        [one for one in plot.marks if one.group == group] for plot in scatters for group in plot.shown_groups
    )
    if any(median_of(marks) is not None for marks in groups):
        yield KeyEntry(Line2D([], [], color=palette.text, lw=0.15 * points), "Median")
    if any(not math.isnan(mark.published) for mark in chart.marks):
        yield KeyEntry(dot(palette.text, "white", "D"), "Published")
