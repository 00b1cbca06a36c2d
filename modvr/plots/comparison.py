"""The figures of the Statistics panel. Each takes its size in inches, and the colours of a theme."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from modvr.analysis.comparison import BIN_DEG
from modvr.analysis.measures import ANGLE, PERSON, column_title
from modvr.core.room import Room
from modvr.core.trial import label_order
from modvr.plots.style import model_series, model_title
from modvr.replay.palette import Palette
from modvr.replay.values import module_colour

Inches = tuple[float, float]
MOST_TASK_LETTERS = 6


def _colour(model: str, palette: Palette) -> str:
    if model == PERSON:
        return palette.walker("person")
    return palette.model(model, model_series(model).colour)


def _form(column: str) -> str:
    if column == ANGLE:
        return "{:.1f}°"
    return "{:.2f} m" if column.endswith("_m") else "{:.1f}"


def bars(table: pd.DataFrame, inches: Inches, palette: Palette) -> Figure:
    figure = Figure(inches)
    parts = [part for _, part in table.groupby("measure", sort=False)]
    panels = figure.subplots(len(parts), squeeze=False, height_ratios=[len(part) for part in parts])[:, 0]
    for axes, part in zip(panels, parts, strict=True):
        title = column_title(part.measure.iloc[0])
        form = _form(part.measure.iloc[0])
        drawn = axes.barh(
            [model_title(model) for model in part.model],
            part["mean"],
            0.72,
            xerr=part.standard_error.fillna(0),
            color=[_colour(model, palette) for model in part.model],
            error_kw={"ecolor": palette.text, "elinewidth": 1.2},
        )
        axes.bar_label(drawn, [form.format(mean) for mean in part["mean"]], padding=4)
        reach = (part["mean"] + part.standard_error.fillna(0)).max() or 1
        axes.set(xticks=[], xlim=(0, 1.42 * reach), ylim=(len(part) - 0.5, -0.5))
        axes.set_title(title, pad=3)
        axes.tick_params(length=0)
        axes.spines["bottom"].set_visible(False)
    return figure


def polar(table: pd.DataFrame, inches: Inches, palette: Palette) -> Figure:
    """Area is in proportion to the share of decisions."""
    figure = Figure(inches)
    axes = figure.add_subplot(projection="polar", theta_offset=np.pi / 2)
    for i, (model, part) in enumerate(table.groupby("model", sort=False)):
        edges = np.radians(
            np.add.outer(part.left_deg.to_numpy(), np.linspace(-0.5, 0.5, 4) * BIN_DEG)
        ).ravel()
        radii = np.sqrt(part.share.to_numpy()).repeat(4)
        colour = _colour(str(model), palette)
        axes.plot(edges, radii, color=colour, lw=1.3, label=model_title(str(model)))
        axes.fill(edges, radii, color=colour, alpha=0.45 * (i == 0), lw=0)
    axes.set_xticks(
        np.radians([0, 45, 90, 135, 180, 225, 270, 315]),
        ["0°", "45°", "left", "", "180°", "", "right", "45°"],
    )
    rings = [share for share in (0.05, 0.2, 0.5) if share < 1.3 * table.share.max()]
    axes.set_yticks(np.sqrt(rings), [f"{share:.0%}" for share in rings], fontsize=8)
    axes.set(rlabel_position=202, ylim=(0, 1.04 * np.sqrt(max([*rings, table.share.max()]))))
    axes.spines[:].set_visible(False)
    figure.legend(loc="outside lower center", ncols=2, handlelength=1.2, columnspacing=1)
    return figure


def parameters(
    table: pd.DataFrame, subject: object, inches: Inches, palette: Palette, room: Room | None = None
) -> Figure:
    """A point for each subject in each task. That of `subject` stands out. `room` has the colours."""
    figure = Figure(inches)
    modules = list(table.groupby("module", sort=False))
    tasks = sorted(set(map(str, table.task)), key=label_order)
    grid = figure.subplots(len(modules), 2, sharex=True, squeeze=False)
    for (name, part), (rewards, discounts) in zip(modules, grid, strict=True):
        colour = palette.ink(module_colour(str(name), room or Room(), palette))
        for axes, column in ((rewards, "reward"), (discounts, "discount")):
            _points(axes, part, column, tasks, str(subject), colour, palette)
        rewards.set_ylabel(str(name).title(), color=colour)
        if part.reward.abs().max() > 20:
            rewards.set_yscale("symlog", linthresh=1)
            rewards.yaxis.set_major_formatter("{x:g}")
        discounts.set(ylim=(-0.04, 1.04), yticks=[0, 0.5, 1], yticklabels=["0", ".5", "1"])
    grid[0, 0].set_title("r")
    grid[0, 1].set_title(f"γ per {table.discount_unit_m.iloc[0]:g} m")
    for axes in grid[-1]:
        axes.set_xticks(range(len(tasks)), [task[:MOST_TASK_LETTERS] for task in tasks])
        if max(map(len, tasks)) * len(tasks) > 3 * MOST_TASK_LETTERS:
            axes.set_xticklabels([task[: 3 * MOST_TASK_LETTERS] for task in tasks], rotation=90)
        axes.set(xlabel="Task", xlim=(-0.5, len(tasks) - 0.5))
    return figure


def _points(
    axes: Axes, part: pd.DataFrame, column: str, tasks: list[str], subject: str, colour: str, palette: Palette
) -> None:
    by_task = part.groupby(part.task.map(str), sort=False)
    places = part.task.map(lambda task: tasks.index(str(task))) + 0.8 * (
        (by_task.cumcount() + 0.5) / by_task.model.transform("size") - 0.5
    )
    own = part.subject.map(str) == subject
    sure = part.not_identified.isna()
    for rows, ink, weight in ((~own, colour, 0.6), (own, palette.walker("person"), 1.5)):
        axes.vlines(
            places[rows],
            part[f"{column}_low"][rows],
            part[f"{column}_high"][rows],
            ink,
            lw=weight,
            alpha=min(1, weight),
        )
        for chosen, fill in ((rows & sure, ink), (rows & ~sure, "none")):
            axes.plot(
                places[chosen], part[column][chosen], "o", ms=1.2 + 2.2 * weight, mec=ink, mfc=fill, mew=0.8
            )
    axes.grid(axis="y")
    axes.tick_params(length=0, labelsize=8.5)
