"""The titles and colours of models, baselines, modules and tasks in charts."""

from collections.abc import Iterable, Sequence

from modvr.analysis.measures import GRAY_PATH, PERSON, STRAIGHT_LINE
from modvr.core.trial import Trial, task_name
from modvr.irl import registry
from modvr.irl.model import Model
from modvr.replay import palette
from modvr.replay.charts.description import Series
from modvr.replay.values import module_colour, module_title

ROUTE_BASELINE = "#b9b5ab"
"""It is lighter than the gray of keep heading, with which it shares a key."""
BASELINE_SERIES = {
    PERSON: Series("Person", palette.WALKERS["person"]),
    GRAY_PATH: Series("Gray path", ROUTE_BASELINE),
    STRAIGHT_LINE: Series("Straight line", ROUTE_BASELINE),
}


def model_series(name: str, own: Iterable[Model] = ()) -> Series:
    """Of a model or a baseline. `own` are models that a script gave, which no registry holds."""
    models = {model.name: model for model in own}
    if name in BASELINE_SERIES and name not in models:
        return BASELINE_SERIES[name]
    model = models.get(name) or registry.model_named(name)
    return Series(model.shown_title, model.colour, name)


def module_series(name: str, trials: Sequence[Trial]) -> Series:
    rooms = (trial.room for trial in trials if any(kind.name == name for kind in trial.room.kinds))
    return Series(module_title(name), module_colour(name, next(rooms, trials[0].room), palette.LIGHT))


def task_in_brief(trial: Trial) -> str:
    return task_group(trial).replace("\n", ": ")


def task_group(trial: Trial) -> str:
    """A task's name under its bars, with its instruction on a second line."""
    return f"{task_name(trial.task)}\n{trial.instruction.brief}".strip()
