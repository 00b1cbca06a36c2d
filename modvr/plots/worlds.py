"""Figures and animations of the gridworld and the driving task."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.ticker import NullLocator, StrMethodFormatter

from modvr.core.arrays import Pixels
from modvr.paper.worlds import GRID, ROAD, Episodes
from modvr.plots.style import INK, legend_below
from modvr.replay import palette

OURS = palette.WALKERS["agent"]
CURVE_COLOURS = (OURS, "#c9607f", "#2a5ea8", "#e59a1c")
ATTRACTING = ("#8fbaf7", "#3f86ee", "#173f8f")
REPELLING = ("#f5a79f", "#e8554d", "#96190f")


def recovery(estimates: pd.DataFrame) -> Figure:
    """Every run's estimate, beside the truth and the published mean."""
    experiments = list(estimates.groupby("experiment", sort=False))
    figure = Figure((11, 0.5 + 3.2 * len(experiments)))
    for (name, rows), panels in zip(
        experiments, figure.subplots(len(experiments), 2, squeeze=False), strict=True
    ):
        for (parameter, values), axes in zip(rows.groupby("parameter", sort=False), panels, strict=True):
            x, modules = pd.factorize(values.module)
            once = values.drop_duplicates("module")
            places = np.arange(len(modules))
            axes.hlines(once.truth, places - 0.36, places + 0.36, color=INK, label="Truth")
            spread = 0.36 * values.run / values.run.max()
            axes.plot(
                x - 0.28 + spread,
                values.estimate,
                "o",
                color=OURS,
                alpha=0.75,
                ms=5,
                mew=0,
                label="Estimate from one simulated run",
            )
            axes.plot(places + 0.24, once.published, "D", mfc="white", mec=INK, ms=5, label="Published")
            axes.set_xticks(
                places, [f"module {module}" if module.isdigit() else module for module in modules]
            )
            axes.set_title(
                f"{str(name).capitalize()}: {'reward r' if parameter == 'reward' else 'discount γ per cell'}"
            )
            axes.grid(axis="y")
    legend_below(figure)
    return figure


def learning_curves(table: pd.DataFrame, by: str, title: str, *, logarithmic: bool = False) -> Figure:
    """`table` has a mean and a standard error for each series and number of samples."""
    figure = Figure((11, 4.2))
    axes = figure.subplots()
    for (name, rows), colour in zip(table.groupby(by, sort=False), CURVE_COLOURS, strict=False):
        label = (
            name if isinstance(name, str) else f"λ = {name!s}".removesuffix(".0") if name else "Plain (λ = 0)"
        )
        axes.errorbar(
            rows.samples, rows["mean"], rows.standard_error, marker="o", color=colour, capsize=3, label=label
        )
    axes.set(
        xscale="log",
        yscale="log" if logarithmic else "linear",
        xlabel="Simulated decisions to learn from",
        title=title,
    )
    axes.set_xticks(sorted(set(table.samples)))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(StrMethodFormatter("{x:g}"))
        axis.set_minor_locator(NullLocator())
    axes.grid()
    axes.legend()
    return figure


def film(name: str, episodes: Episodes, size: tuple[int, int], frames_a_step: int) -> Iterator[Pixels]:
    """The first episode, as RGBA pictures."""
    figure = Figure(
        (size[0] / 100, size[1] / 100), dpi=100, layout=ConstrainedLayoutEngine(h_pad=0.15, w_pad=0.25)
    )
    canvas = FigureCanvasAgg(figure)
    axes = figure.subplots()
    moments = episodes.moments
    driving = "driver" in name
    _board(axes, ROAD if driving else GRID, driving)
    shades = {
        True: iter(ATTRACTING[1:] if driving else ATTRACTING),
        False: iter(REPELLING[::-1] if driving else REPELLING),
    }
    marks = []
    for i, module in enumerate(episodes.parameters):
        name = f"module {module.name}" if module.name.isdigit() else module.name
        title = f"{name}: r {module.reward:+g}, γ {module.discount:g}"
        colour = "#cfd3da" if module.name == "road" else next(shades[module.reward > 0])
        shape = "o" if module.reward > 0 and module.name != "car" else "s"
        # Sizes differ, and the smaller lie on top, so that objects on one cell all show.
        width = 28 if driving else 20 + 7 * (i % 3) + 6 * (shape == "s")
        marks += axes.plot([], [], shape, color=colour, mec="white", ms=width, label=title)
    (trail,) = axes.plot([], [], color=OURS, lw=3, alpha=0.6)
    (agent,) = axes.plot(
        [], [], ">" if driving else "o", color=OURS, mec="white", mew=2, ms=26, label="agent"
    )
    axes.set_title(f"Simulated: {name}", fontsize=20)
    figure.legend(loc="outside lower center", ncols=4, fontsize=14, markerscale=0.55)
    canvas.draw()
    background = canvas.copy_from_bbox(figure.bbox)

    route = np.array([moment.agent for moment in moments])
    for frame in range((len(moments) - 1) * frames_a_step + 1):
        step = frame // frames_a_step
        share = frame % frames_a_step / frames_a_step
        here = route[step] + share * (route[min(step + 1, len(route) - 1)] - route[step])
        places: Sequence[np.ndarray] = moments[step].objects
        if driving:  # the cars are recorded where they will be after the step
            places = [(places[0] - [0, 1 - share] + 0.5) % [np.inf, ROAD[1]] - 0.5, *places[1:]]
        canvas.restore_region(background)
        shown = [
            *zip(marks, places, strict=True),
            (trail, np.vstack([route[max(0, step - 12) : step + 1], here])),
            (agent, here[None]),
        ]
        for line, points in sorted(shown[:-2], key=lambda mark: -mark[0].get_markersize()) + shown[-2:]:
            line.set_data(*points[np.isfinite(points[:, 0])].T[::-1])
            axes.draw_artist(line)
        yield np.asarray(canvas.buffer_rgba())


def _board(axes: Axes, shape: tuple[int, int], driving: bool) -> None:
    rows = shape[0]
    columns = shape[1] + driving  # the agent's last decision is one cell past the end
    axes.hlines(np.arange(rows + 1) - 0.5, -0.5, columns - 0.5, color="#d9d5cb", lw=1, zorder=0)
    if not driving:
        axes.vlines(np.arange(columns + 1) - 0.5, -0.5, rows - 0.5, color="#d9d5cb", lw=1, zorder=0)
    axes.set(
        xlim=(-0.5, columns - 0.5),
        ylim=(rows - 0.5, -0.5),
        xticks=[],
        yticks=[],
        aspect="equal",
        facecolor=palette.FLOOR,
    )
    axes.spines[:].set_visible(False)
