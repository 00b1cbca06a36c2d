"""What every figure shares."""

import textwrap
import threading
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from modvr.analysis.measures import GRAY_PATH, PERSON, STRAIGHT_LINE
from modvr.core.arrays import Pixels
from modvr.irl import registry
from modvr.irl.model import Model
from modvr.replay import palette
from modvr.replay.palette import Palette

INK = "#20242c"
PANEL_DPI = 90
_TURN = threading.RLock()
SETTINGS: dict[Any, Any] = {
    "font.size": 10.5,
    "text.parse_math": False,  # a user's $ is a dollar sign
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#8a909c",
    "axes.titlelocation": "left",
    "axes.titlesize": 11.5,
    "axes.axisbelow": True,
    "grid.color": "#e4e6ea",
    "legend.frameon": False,
    "figure.constrained_layout.use": True,
    "pdf.fonttype": 42,  # text that a publisher can edit
    "savefig.dpi": 150,
    "svg.hashsalt": "modvr",  # so that the same results give the same file
}


class Series(NamedTuple):
    """What a bar stands for."""

    title: str
    colour: str


BASELINE_SERIES = {
    PERSON: Series("Person", palette.WALKERS["person"]),
    GRAY_PATH: Series("Gray path", palette.PATH),
    STRAIGHT_LINE: Series("Straight line", palette.PATH),
}


def model_series(name: str, own: Sequence[Model] = ()) -> Series:
    """Of a model or a baseline. `own` are models that a script gave, which no registry holds."""
    models = {model.name: model for model in own}
    if name in BASELINE_SERIES and name not in models:
        return BASELINE_SERIES[name]
    model = models.get(name) or registry.BUILT_IN.get(name) or registry.models().get(name)
    return Series(model.shown_title, model.colour) if model else Series(name.capitalize(), Model.colour)


def model_title(name: str) -> str:
    return model_series(name).title


@contextmanager
def styled(palette: Palette | None = None, background: str = "") -> Iterator[None]:
    """For paper, or in a theme's colours. matplotlib's settings are global, so threads take turns."""
    themed: dict[Any, Any] = {}
    if palette:
        themed = {
            "font.size": 9.5,
            "axes.titlesize": 10,
            "axes.edgecolor": palette.disabled,
            "grid.color": palette.raised,
            "text.color": palette.text,
            **dict.fromkeys(("figure.facecolor", "axes.facecolor"), background or palette.panel),
            **dict.fromkeys(("axes.labelcolor", "xtick.color", "ytick.color"), palette.muted),
        }
    with _TURN, mpl.rc_context(SETTINGS | themed), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|constrained_layout not applied")
        yield


def inches_for(size: tuple[int, int], scale: float) -> tuple[float, float]:
    """The size of a figure whose lettering, once it is drawn at `size` pixels, matches a panel's."""
    return size[0] / scale / PANEL_DPI, size[1] / scale / PANEL_DPI


def rasterised(figure: Figure, size: tuple[int, int] | None = None) -> Pixels:
    """RGBA, of exactly `size` pixels if that is given."""
    if size:
        figure.set_dpi(size[0] / figure.get_figwidth())
        figure.set_size_inches((size[0] + 0.01) / figure.dpi, (size[1] + 0.01) / figure.dpi)
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return np.array(canvas.buffer_rgba())


def task_title(task: str, instruction: str) -> str:
    lines = textwrap.wrap(f"Task {task}", 16, max_lines=3, placeholder="…")
    return "\n".join(lines + textwrap.wrap(instruction, 16, max_lines=2, placeholder="…"))


def grouped_bars(
    axes: Axes, table: pd.DataFrame, by: str, series: Mapping[str, Series], tasks: Mapping[str, str]
) -> None:
    """A group of bars a task, with standard errors, and a mark at the paper's value where there is one.

    `tasks` has each task's title, in order.
    """
    shown = [name for name in series if name in set(table[by])]
    width = 0.84 / len(shown)
    for i, name in enumerate(shown):
        rows = table[table[by] == name].set_index("task").reindex(list(tasks))
        x = np.arange(len(tasks)) + (i - (len(shown) - 1) / 2) * width
        title, colour = series[name]
        if rows["mean"].notna().any():
            lines = {"ecolor": INK, "elinewidth": 1}
            bars = axes.bar(
                x, rows["mean"], 0.9 * width, yerr=rows.standard_error.fillna(0), color=colour, error_kw=lines
            )
            axes.fill([], [], color=colour, label=title)
            for bar, unsure in zip(bars, rows.get("not_identified", 0) > rows.n / 2, strict=True):
                bar.set(hatch="///" if unsure else "", edgecolor="white", linewidth=0)
        if "paper_mean" in rows and rows.paper_mean.notna().any():
            axes.plot(x, rows.paper_mean, "D", mfc="white", mec=INK, ms=5, label="Published")
    crowded = len(tasks) * max(len(line) for title in tasks.values() for line in title.splitlines()) > 60
    axes.set_xticks(
        range(len(tasks)),
        [textwrap.shorten(task, 30, placeholder="…") for task in tasks] if crowded else list(tasks.values()),
        rotation=30 if crowded else 0,
        ha="right" if crowded else "center",
    )
    axes.tick_params(axis="x", length=0)
    axes.set_ylim(bottom=0)
    axes.grid(axis="y")


def legend_below(figure: Figure, columns: int = 5) -> None:
    entries = {
        label: handle
        for axes in figure.axes
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    order = sorted(entries, key=lambda label: label == "Published")
    figure.legend([entries[label] for label in order], order, loc="outside lower center", ncols=columns)
