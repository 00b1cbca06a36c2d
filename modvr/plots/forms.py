"""How each form of plot is drawn on its axes."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, PowerNorm
from matplotlib.ticker import MaxNLocator, NullLocator

from modvr.plots.page import line_height, text_width, wrapped
from modvr.replay.charts.description import Form, Mark, Plot
from modvr.replay.palette import Palette

GROUP_SHARE = 0.84
WIDEST_BAR_INCHES = 0.6
VALUE_AXIS_EMS = 4
MOST_GROUP_LINES = 3
MOST_NAMED_GROUPS = 45
RINGS = (0.05, 0.2, 0.5)
SHADING = 0.28


class Reach(NamedTuple):
    """Two opposite corners of a mark, in its axes' own units. A point's are the same."""

    mark: Mark
    corners: tuple[tuple[float, float], tuple[float, float]]


@dataclass(frozen=True)
class Space:
    """A plot, with its width in inches. Where its groups' names do not fit, it lies on its side."""

    plot: Plot
    width: float
    palette: Palette

    @cached_property
    def points(self) -> float:
        return mpl.rcParams["font.size"]

    @cached_property
    def groups(self) -> list[str]:
        return self.plot.shown_groups

    @property
    def group_width(self) -> float:
        scales = 2 if self.plot.second_scale else 1
        return (self.width - scales * VALUE_AXIS_EMS * self.points / 72) / max(1, len(self.groups))

    @cached_property
    def lying(self) -> bool:
        if self.plot.form not in (Form.BARS, Form.POINTS):
            return False
        words = [word for group in self.groups for word in group.split()]
        if any(text_width(word, self.name_points) > self.group_width for word in words):
            return True
        return any(
            len(wrapped(one, self.group_width, self.name_points)) > MOST_GROUP_LINES for one in self.groups
        )

    @property
    def name_points(self) -> float:
        return 0.92 * self.points

    @property
    def wanted_height(self) -> float:
        """In inches, where there is as much as is wanted."""
        line = line_height(self.points)
        if self.plot.form is Form.ROSE:
            return min(self.width, 14 * line) + line
        if self.plot.form is Form.MAP:
            return min(0.8 * self.width, 24 * line)
        if self.plot.form is Form.OVER_TIME:
            return line * (8 if self.plot.lines else 3.6)
        if self.lying:
            return line * (4 + len(self.groups) * max(2, len(self.plot.series)))
        return line * (12 if self.plot.form is Form.POINTS else 10)

    def at(self, place: Any, value: Any) -> tuple[Any, Any]:
        """A place among the groups and a value, as x and y."""
        return (value, place) if self.lying else (place, value)


def _bars(axes: Axes, space: Space) -> Iterator[Reach]:
    plot = space.plot
    series = plot.series
    ink = space.palette.text
    width = GROUP_SHARE / max(1, len(series))
    if not space.lying:
        width = min(width, WIDEST_BAR_INCHES / space.group_width)
    label_points = 0.88 * space.points
    widest_label = max((text_width(mark.label, label_points) for mark in plot.marks), default=0)
    fit = 1.0 if space.lying or not widest_label else min(1.0, width * space.group_width / widest_label)
    upright = fit < 0.8
    tops = [0.0]
    for mark in plot.marks:
        place = space.groups.index(mark.group) + (series.index(mark.series) - (len(series) - 1) / 2) * width
        tops.append(float(np.fmax.reduce([mark.value, mark.high, mark.published, 0])))
        (axes.barh if space.lying else axes.bar)(
            place,
            mark.value,
            0.9 * width,
            color=mark.series.colour_in(space.palette),
            hatch="///" if mark.doubtful else "",
            edgecolor=mpl.rcParams["axes.facecolor"],
            linewidth=0,
        )
        if not math.isnan(mark.low):
            axes.plot(*space.at([place, place], [mark.low, mark.high]), color=ink, lw=0.1 * space.points)
        if not math.isnan(mark.published):
            axes.plot(*space.at(place, mark.published), "D", mfc="white", mec=ink, ms=space.points / 2)
        if mark.label:
            axes.annotate(
                mark.label,
                space.at(place, tops[-1]),
                space.at(0, 0.25 * space.points),
                textcoords="offset points",
                size=label_points * (0.9 if upright else fit),
                ha="left" if space.lying else "center",
                va="center" if space.lying else "bottom",
                rotation=90 if upright else 0,
                in_layout=False,
            )
        yield Reach(mark, (space.at(place - width / 2, 0), space.at(place + width / 2, 1.1 * tops[-1])))
    headroom = 1.05 if not widest_label else 1.4 if upright else 1.22
    _scales(axes, space, plot.limits or (0, headroom * max(tops) or 1))


def _stacked_bars(axes: Axes, space: Space) -> Iterator[Reach]:
    heights = np.zeros(len(space.groups))
    for series in space.plot.series:
        marks = [mark for mark in space.plot.marks if mark.series == series]
        places = [space.groups.index(mark.group) for mark in marks]
        values = [mark.value for mark in marks]
        axes.bar(places, values, GROUP_SHARE, bottom=heights[places], color=series.colour_in(space.palette))
        for mark, place in zip(marks, places, strict=True):
            yield Reach(mark, ((place - 0.5, heights[place]), (place + 0.5, heights[place] + mark.value)))
        heights[places] += values
    _scales(axes, space, space.plot.limits)


def _points(axes: Axes, space: Space) -> Iterator[Reach]:
    palette = space.palette
    marks = space.plot.marks
    places = np.zeros(len(marks))
    for place, group in enumerate(space.groups):
        rows = [row for row, mark in enumerate(marks) if mark.group == group]
        places[rows] = place + 0.76 * ((np.arange(len(rows)) + 0.5) / max(1, len(rows)) - 0.5)
        if (middle := median_of([marks[row] for row in rows])) is not None:
            across = space.at([place - 0.44, place + 0.44], [middle, middle])
            axes.plot(*across, color=palette.text, lw=0.15 * space.points, zorder=4, solid_capstyle="butt")
    values = np.array([mark.value for mark in marks])
    doubtful = np.array([mark.doubtful for mark in marks], dtype=bool)
    highlighted = np.array([mark.highlighted for mark in marks], dtype=bool)
    colours = np.array([palette.ink(mark.series.colour_in(palette)) for mark in marks], dtype=object)
    colours[highlighted] = palette.walker("person")
    size = (0.36 if len(marks) > 8 * len(space.groups) else 0.55) * space.points
    axes.scatter(
        *space.at(places, values),
        s=np.where(highlighted, 0.62 * space.points, size) ** 2,
        facecolors=np.where(doubtful, mpl.rcParams["axes.facecolor"], colours).tolist(),
        edgecolors=colours.tolist(),
        linewidths=0.08 * space.points,
        zorder=3,
    )
    if space.plot.logarithmic:
        (axes.set_xscale if space.lying else axes.set_yscale)("symlog", linthresh=1)
    # An interval that has no end would leave all the points in one line.
    ends = [end for mark in marks if not mark.doubtful for end in (mark.low, mark.high) if math.isfinite(end)]
    axes.update_datalim(np.column_stack(space.at(np.zeros(len(ends) + 1), [0, *ends])))
    axes.autoscale_view()
    _scales(axes, space, space.plot.limits or (axes.get_xlim() if space.lying else axes.get_ylim()))
    if marks:
        (axes.hlines if space.lying else axes.vlines)(
            places,
            [mark.low for mark in marks],
            [mark.high for mark in marks],
            colors=colours.tolist(),
            linewidths=np.where(highlighted, 0.14, 0.06) * space.points,
            alpha=np.where(highlighted, 1, np.where(doubtful, 0.22, 0.6)),
        )
    for mark, along in zip(marks, places, strict=True):
        yield Reach(mark, (space.at(along, mark.value), space.at(along, mark.value)))


def median_of(marks: Sequence[Mark]) -> float | None:
    """Of a group's points that are not doubtful, if they are several, and most of the group."""
    sure = [mark.value for mark in marks if not mark.doubtful]
    return float(np.median(sure)) if len(sure) > max(2, len(marks) / 2) else None


def _rose(axes: Any, space: Space) -> Iterator[Reach]:
    plot = space.plot
    for number, series in enumerate(plot.series):
        marks = [mark for mark in plot.marks if mark.series == series]
        across = np.linspace(-0.5, 0.5, 4) * 360 / len(marks)
        edges = np.radians(np.add.outer([mark.at for mark in marks], across)).ravel()
        radii = np.sqrt([mark.value for mark in marks]).repeat(len(across))
        colour = series.colour_in(space.palette)
        axes.plot(edges, radii, color=colour, lw=0.13 * space.points)
        if number == 0:
            axes.fill(edges, radii, color=colour, alpha=0.45, lw=0)
    largest = plot.limits[1] if plot.limits else max(mark.value for mark in plot.marks)
    rings = [share for share in RINGS if share < 1.3 * largest]
    small = 0.8 * space.points
    axes.set_theta_offset(np.pi / 2)
    axes.set_xticks(
        np.radians([45, 90, 180, 270, 315, 0]), ["45°", "left", "", "right", "45°", ""], size=small
    )
    axes.set_yticks(np.sqrt(rings), [f"{share:.0%}" for share in rings], size=small, ha="center", va="center")
    axes.set(rlabel_position=180, ylim=(0, 1.04 * np.sqrt(max([*rings, largest]))))
    axes.tick_params(pad=0.1 * space.points)
    axes.spines[:].set_visible(False)
    return iter(())


def _over_time(axes: Axes, space: Space) -> Iterator[Reach]:
    plot = space.plot
    for series in dict.fromkeys(span.series for span in plot.spans):
        axes.broken_barh(
            [(span.start, span.end - span.start) for span in plot.spans if span.series == series],
            (0, 1),
            transform=axes.get_xaxis_transform(),
            color=series.colour_in(space.palette),
            alpha=SHADING if plot.lines else 1,
            linewidth=0,
        )
    for line in sorted(plot.lines, key=lambda line: not line.faint):
        colour = space.palette.ink(line.series.colour_in(space.palette))
        axes.plot(line.t, line.values, color=colour, lw=(0.08 if line.faint else 0.16) * space.points)
    axes.set(xlim=(plot.start_s, plot.duration_s or 1), ylim=plot.limits)
    axes.xaxis.set_major_formatter("{x:g} s")
    axes.yaxis.set_major_formatter(lambda value, _: f"{value:g}{plot.unit}".replace("-", "−"))
    axes.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 3, 5, 10]) if plot.lines else NullLocator())
    axes.tick_params(labelsize=space.name_points)
    return iter(())


def _map(axes: Axes, space: Space) -> Iterator[Reach]:
    density = space.plot.density
    assert density
    palette = space.palette
    shades = [mpl.rcParams["axes.facecolor"], density.series.colour_in(palette), palette.text]
    cells = axes.pcolormesh(
        density.edges,
        density.edges,
        density.amounts,
        cmap=LinearSegmentedColormap.from_list("density", shades),
        norm=PowerNorm(0.5, vmin=0),
        rasterized=True,
    )
    for draw_line in (axes.axhline, axes.axvline):
        draw_line(0, color=palette.muted, lw=0.06 * space.points)
    axes.plot(*density.marked, "P", mfc=palette.notice, mec=palette.background, ms=1.1 * space.points)
    axes.set(aspect="equal", xlabel=density.axis_titles[0], ylabel=density.axis_titles[1])
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(lambda value, _: f"{value:g}{space.plot.unit}".replace("-", "−"))
    axes.tick_params(labelsize=space.name_points)
    scale = axes.inset_axes((1.04, 0, 0.04, 1))
    axes.figure.colorbar(cells, scale, label=density.title, ticks=MaxNLocator(3))
    scale.tick_params(labelsize=space.name_points)
    return iter(())


def _scales(axes: Axes, space: Space, limits: tuple[float, float] | None) -> None:
    """The groups' names along one axis, and the values along the other."""
    groups = space.groups
    named = axes.yaxis if space.lying else axes.xaxis
    valued = axes.xaxis if space.lying else axes.yaxis
    every = len(groups) // MOST_NAMED_GROUPS + 1
    room = 0.42 * space.width if space.lying else every * space.group_width
    names = ["\n".join(wrapped(group, room, space.name_points)) for group in groups[::every]]
    upright = space.plot.form is Form.STACKED_BARS and any("\n" in name for name in names)
    named.set_ticks(
        range(0, len(groups), every),
        groups[::every] if upright else names,
        size=space.name_points,
        rotation=90 if upright else 0,
    )
    if space.lying:
        axes.set(ylim=(len(groups) - 0.5, -0.5), xlim=limits)
    else:
        axes.set(xlim=(-0.5, len(groups) - 0.5), ylim=limits)
    if space.plot.logarithmic:
        valued.set_major_formatter(lambda value, _: f"{value:g}".replace("-", "−"))
    else:
        valued.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    valued.set_tick_params(labelsize=space.name_points)
    valued.grid(True)
    axes.tick_params(which="both", length=0)
    if second := space.plot.second_scale:
        opposite = axes.secondary_xaxis("top") if space.lying else axes.secondary_yaxis("right")
        opposite.set_ticks(list(second.labels), list(second.labels.values()), size=space.name_points)
        (opposite.set_xlabel if space.lying else opposite.set_ylabel)(second.title)


FORMS: dict[Form, Callable[[Axes, Space], Iterator[Reach]]] = {
    Form.BARS: _bars,
    Form.STACKED_BARS: _stacked_bars,
    Form.POINTS: _points,
    Form.ROSE: _rose,
    Form.OVER_TIME: _over_time,
    Form.MAP: _map,
}
