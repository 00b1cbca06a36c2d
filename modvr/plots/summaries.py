"""Bar charts of a study's parameters and measures."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from modvr.core.protocol import UNIT_M
from modvr.paper.study_tables import in_order
from modvr.plots.style import Series, grouped_bars, legend_below

HALVING_M = (0.05, 0.1, 0.2, 0.5, 2)
MOST_NAMED_SUBJECTS = 45


def by_task(
    panels: Mapping[str, pd.DataFrame], by: str, series: Mapping[str, Series], titles: Mapping[str, str]
) -> Figure:
    """A panel for each title, with bars by `module` or by `model`. `titles` are the tasks'."""
    rows = (len(panels) + 1) // 2
    figure = Figure((11, 0.6 + 3.8 * rows))
    for number, (title, table) in enumerate(panels.items(), start=1):
        axes = figure.add_subplot(rows, min(len(panels), 2), number)
        grouped_bars(axes, table, by, series, {task: titles[task] for task in in_order(table.task)})
        axes.set_title(title)
        if "halves_in_m" in table and table.halves_in_m.notna().any():
            halving = axes.secondary_yaxis("right")
            halving.set_yticks(
                0.5 ** (UNIT_M / np.array(HALVING_M)), [f"{metres:g} m" for metres in HALVING_M]
            )
            halving.set_ylabel("Value halves in")
    legend_below(figure)
    return figure


def subject_rewards(
    subjects: pd.DataFrame, modules: Mapping[str, Series], titles: Mapping[str, str]
) -> Figure:
    tasks = in_order(subjects.task)
    names = in_order(subjects.subject)
    figure = Figure((11, 1 + 1.6 * min(len(tasks), 12)))
    rows = figure.subplots(len(tasks), 1, sharex=True, squeeze=False)[:, 0]
    for axes, task in zip(rows, tasks, strict=True):
        shares = subjects[subjects.task == task].pivot(
            index="subject", columns="module", values="normalised_reward"
        )
        shares = shares.reindex(index=names, columns=list(modules)).fillna(0)
        below = np.zeros(len(names))
        for module, (title, colour) in modules.items():
            axes.bar(range(len(names)), shares[module], 0.82, bottom=below, color=colour, label=title)
            below = below + shares[module].to_numpy()
        axes.set(ylim=(0, 1), ylabel=titles[task], yticks=[0, 0.5, 1], xlim=(-0.6, len(names) - 0.4))
    rows[0].set_title("Normalised reward")
    every = len(names) // MOST_NAMED_SUBJECTS + 1
    slant = 90 * (max(map(len, names)) * len(names[::every]) > 110)
    rows[-1].set_xticks(range(0, len(names), every), [name[:20] for name in names[::every]], rotation=slant)
    rows[-1].set_xlabel("Subject")
    legend_below(figure)
    return figure
