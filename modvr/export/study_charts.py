"""The charts of a study's report, with the titles and colours of its own models, modules and tasks."""

import math
from collections.abc import Callable, Mapping
from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from modvr.core.protocol import UNIT_M
from modvr.irl.registry import BUILT_IN
from modvr.paper.study import StudyResults, task_text
from modvr.paper.study_tables import in_order
from modvr.plots.charts import draw_chart
from modvr.replay.charts.description import Chart, Form, Mark, Plot, SecondScale, Series, in_rows
from modvr.replay.charts.series import BASELINE_SERIES, model_series, module_series, task_group

WIDTH_INCHES = 11
ROW_INCHES = 3.8
HALVING = SecondScale(
    "Value halves in", {0.5 ** (UNIT_M / metres): f"{metres:g} m" for metres in (0.05, 0.1, 0.2, 0.5, 2)}
)


def bar_chart(results: StudyResults, panels: Mapping[str, pd.DataFrame], by: str) -> Callable[[], Figure]:
    """A plot for each title, with standard errors. `by` is "module" or "model"."""
    series = _module_series(results) if by == "module" else _model_series(results)
    tasks = _task_groups(results)
    plots = []
    for title, table in panels.items():
        marks = [
            Mark(
                series[name],
                row["mean"],
                tasks[row["task"]],
                low=row["mean"] - row["standard_error"],
                high=row["mean"] + row["standard_error"],
                published=row.get("paper_mean", math.nan),
                doubtful=row.get("not_identified", 0) > row["n"] / 2,
            )
            for name in series
            for row in table[(table[by] == name) & table["mean"].notna()].to_dict("records")
        ]
        halves = "halves_in_m" in table and table.halves_in_m.notna().any()
        groups = [tasks[task] for task in in_order(table.task)]
        plots.append(Plot(title, Form.BARS, marks, groups, second_scale=HALVING if halves else None))
    chart = Chart(in_rows(plots, 2), doubtful="Not identified in most subjects")
    return partial(_figure, chart, 0.6 + ROW_INCHES * len(chart.rows))


def subject_chart(results: StudyResults, subjects: pd.DataFrame) -> Callable[[], Figure]:
    series = _module_series(results)
    tasks = _task_groups(results)
    rows = []
    for task in in_order(subjects.task):
        shares = subjects[subjects.task == task].dropna(subset="normalised_reward").to_dict("records")
        marks = [Mark(series[row["module"]], row["normalised_reward"], row["subject"]) for row in shares]
        title = tasks[task].replace("\n", ": ")
        rows.append([Plot(title, Form.STACKED_BARS, marks, in_order(subjects.subject), limits=(0, 1))])
    chart = Chart(rows, "Normalised reward, by subject")
    return partial(_figure, chart, 1 + 1.7 * min(len(rows), 12))


def model_titles(results: StudyResults) -> dict[str, str]:
    return {name: series.title for name, series in _model_series(results).items()}


def _figure(chart: Chart, height_inches: float) -> Figure:
    return draw_chart(chart, WIDTH_INCHES, height_inches).figure


def _model_series(results: StudyResults) -> dict[str, Series]:
    names = [*BASELINE_SERIES, *BUILT_IN, *(model.name for model in results.models)]
    return {name: model_series(name, results.models) for name in names}


def _module_series(results: StudyResults) -> dict[str, Series]:
    held_out = [
        name.removeprefix("discount_") for name in results.held_out.columns if name.startswith("discount_")
    ]
    return {name: module_series(name, results.trials) for name in [*results.fits.module.unique(), *held_out]}


def _task_groups(results: StudyResults) -> dict[str, str]:
    return {task_text(trial): task_group(trial) for trial in results.trials}
