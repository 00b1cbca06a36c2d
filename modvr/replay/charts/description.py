"""A chart, described once for the window, the report and every export. It has no size and no theme."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Any, NamedTuple

import numpy as np

from modvr.core.arrays import Floats
from modvr.replay.palette import WALKERS, Palette

PANEL_DPI = 90
"""At which a chart's lettering is the size of a side panel's."""


class Form(Enum):
    BARS = auto()
    """A bar for each series in each group."""
    STACKED_BARS = auto()
    POINTS = auto()
    """Any number of points in each group, with a line at the median of those that are not doubtful."""
    ROSE = auto()
    """Shares by direction, where a mark's `at` is in degrees to the left. Area is in proportion to share."""
    OVER_TIME = auto()
    """Lines and shaded spans, with the clock's cursor; a click seeks. With no lines, it is a thin strip."""
    MAP = auto()
    """A `Density`, on equal scales."""


@dataclass(frozen=True)
class Series:
    """What marks of one colour stand for. It is an entry of the chart's key."""

    title: str
    colour: str
    model: str = ""
    """The name of the model that it stands for, if it does."""

    def colour_in(self, palette: Palette) -> str:
        if self.colour == WALKERS["person"]:
            return palette.walker("person")
        return palette.model(self.model, palette.shown(self.colour))


@dataclass(frozen=True)
class Mark:
    """A bar, a point or a petal. NaN stands for a figure that it does not have."""

    series: Series
    value: float
    group: str = ""
    at: float = math.nan
    """Its place along an axis of numbers, in a plot that has no groups."""
    low: float = math.nan
    high: float = math.nan
    published: float = math.nan
    label: str = ""
    """Written beside it."""
    tip: str = ""
    """What the window says of it under the pointer. The first line names it."""
    doubtful: bool = False
    highlighted: bool = False
    trials: Mapping[bytes, str] = field(default_factory=dict)
    """Those that a click opens, in order: each one's `Trial.digest`, with its own value in words."""


@dataclass(frozen=True, eq=False)
class Line:
    """Values on the trial's clock, in seconds. NaN breaks it."""

    series: Series
    t: Floats
    values: Floats
    faint: bool = False


class Span(NamedTuple):
    """A stretch of the trial's clock, in seconds."""

    series: Series
    start: float
    end: float


@dataclass(frozen=True, eq=False)
class Density:
    """Amounts on a square grid, by row from the bottom. `edges` bound its cells along both axes."""

    series: Series
    amounts: Floats
    edges: Floats
    marked: tuple[float, float]
    """A place that has a cross."""
    axis_titles: tuple[str, str]
    title: str
    """Of the amounts."""


@dataclass(frozen=True)
class SecondScale:
    """The same values in another unit, along the opposite edge."""

    title: str
    labels: Mapping[float, str]


@dataclass(frozen=True)
class Plot:
    title: str
    form: Form
    marks: Sequence[Mark] = ()
    groups: Sequence[str] = ()
    """In order. By default they come as their marks do."""
    limits: tuple[float, float] | None = None
    logarithmic: bool = False
    """Whether the scale is so beyond ±1."""
    second_scale: SecondScale | None = None
    lines: Sequence[Line] = ()
    spans: Sequence[Span] = ()
    duration_s: float = 0.0
    unit: str = ""
    """Those four are of a plot over time. The unit follows each figure on its axis of values."""
    start_s: float = 0.0
    """Where a plot over time begins, if it is magnified. `duration_s` is then where it ends."""
    density: Density | None = None

    def within(self, start_s: float, end_s: float) -> Plot:
        """A plot over time, magnified to a stretch of it."""
        if self.form is not Form.OVER_TIME or start_s >= self.duration_s:
            return self
        lines = []
        for line in self.lines:
            first, last = np.searchsorted(line.t, (start_s, end_s))
            rows = slice(max(first - 1, 0), last + 1)
            lines.append(replace(line, t=line.t[rows], values=line.values[rows]))
        spans = [span for span in self.spans if span.end > start_s and span.start < end_s]
        return replace(
            self, lines=lines, spans=spans, start_s=start_s, duration_s=min(end_s, self.duration_s)
        )

    @property
    def shown_groups(self) -> list[str]:
        return list(self.groups or dict.fromkeys(mark.group for mark in self.marks))

    @property
    def series(self) -> list[Series]:
        parts: list[Mark | Line | Span] = [*self.marks, *self.lines, *self.spans]
        return list(dict.fromkeys(part.series for part in parts))


@dataclass(frozen=True, eq=False)
class Chart:
    """Plots in rows, with all the words that must go wherever they go."""

    rows: Sequence[Sequence[Plot]]
    """As on a slide. A narrow picture breaks them up."""
    title: str = ""
    about: str = ""
    """Which trials it is of."""
    note: str = ""
    """How to read it."""
    method: str = ""
    """How it was worked out, for a slide's notes."""
    simulated: bool = False
    partial: bool = False
    """Whether it is of only the trials that have been worked out so far."""
    doubtful: str = "Not identified"
    highlighted: str = ""
    """What the key calls marks of those two kinds."""
    table: Sequence[Mapping[Any, Any]] = ()
    """Its figures, a row each, for a spreadsheet."""

    def within(self, stretch_s: tuple[float, float] | None) -> Chart:
        """With its plots over time magnified to a stretch, if one is given."""
        if stretch_s is None:
            return self
        return replace(self, rows=[[plot.within(*stretch_s) for plot in row] for row in self.rows])

    @property
    def plots(self) -> list[Plot]:
        return [plot for row in self.rows for plot in row]

    @property
    def marks(self) -> Iterator[Mark]:
        return (mark for plot in self.plots for mark in plot.marks)


def in_rows[Part](plots: Sequence[Part], most: int) -> list[Sequence[Part]]:
    """In as few rows as hold them, and as evenly as can be."""
    across = math.ceil(len(plots) / math.ceil(len(plots) / most)) if plots else 1
    return [plots[first : first + across] for first in range(0, len(plots), across)]
