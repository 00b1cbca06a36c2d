"""The bar charts of a study's report, with the titles and colours of its own models, modules and tasks."""

from collections.abc import Callable, Mapping
from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from modvr.irl.registry import BUILT_IN
from modvr.paper.study import StudyResults, task_text
from modvr.plots import summaries
from modvr.plots.style import BASELINE_SERIES, Series, model_series, task_title
from modvr.replay.palette import LIGHT
from modvr.replay.values import module_colour


def bar_chart(results: StudyResults, panels: Mapping[str, pd.DataFrame], by: str) -> Callable[[], Figure]:
    """`by` is "module" or "model"."""
    series = _module_series(results) if by == "module" else _model_series(results)
    return partial(summaries.by_task, panels, by, series, _task_titles(results))


def subject_chart(results: StudyResults, subjects: pd.DataFrame) -> Callable[[], Figure]:
    return partial(summaries.subject_rewards, subjects, _module_series(results), _task_titles(results))


def model_titles(results: StudyResults) -> dict[str, str]:
    return {name: series.title for name, series in _model_series(results).items()}


def _model_series(results: StudyResults) -> dict[str, Series]:
    names = [*BASELINE_SERIES, *BUILT_IN, *(model.name for model in results.models)]
    return {name: model_series(name, results.models) for name in names}


def _module_series(results: StudyResults) -> dict[str, Series]:
    rooms = {kind.name: trial.room for trial in results.trials for kind in trial.room.kinds}
    held_out = [
        name.removeprefix("discount_") for name in results.held_out.columns if name.startswith("discount_")
    ]
    return {
        name: Series(name.capitalize(), module_colour(name, rooms.get(name, results.trials[0].room), LIGHT))
        for name in [*results.fits.module.unique(), *held_out]
    }


def _task_titles(results: StudyResults) -> dict[str, str]:
    instructions = {task_text(trial): trial.instruction.brief for trial in results.trials}
    return {task: task_title(task, instruction) for task, instruction in instructions.items()}
