"""The charts that can be shown, and the one that a view asks for. A new chart needs only an entry here."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pkgutil import resolve_name

from modvr.analysis.scores import ScoreBook
from modvr.core.errors import ModvrError
from modvr.core.progress import Progress, silent
from modvr.irl import registry
from modvr.irl.model import Model
from modvr.replay.charts.description import Chart
from modvr.replay.charts.question import Question, trials_within
from modvr.replay.scenario import Scenario
from modvr.replay.view import Layout, Scope, View


@dataclass(frozen=True)
class Entry:
    title: str
    builder: str
    """A function from a `Question` and a `Progress` to a `Chart`, as "module:name".

    It is imported only if the chart is not on disk already, since pandas is slow to import.
    """
    compares_models: bool = True
    splits_by_task: bool = True
    """Whether those two of a `Result`'s choices make any difference to it."""
    of_one_trial: bool = False
    """Whether it is of the trial on show, whatever the scope. Such a chart is not kept on disk."""
    over_time: bool = False
    """Whether it has plots over time, so that the clock may run while it fills the picture."""
    depends_on: Callable[[Question], Hashable] = lambda question: None
    """All that it takes from the view or the scenario besides the `Result`; plain data, if it is kept."""


def _of_gaze(title: str, builder: str, *, over_time: bool = False) -> Entry:
    return Entry(
        title,
        f"modvr.replay.charts.{builder}",
        compares_models=False,
        splits_by_task=False,
        of_one_trial=True,
        over_time=over_time,
        depends_on=lambda question: (question.view.tolerance_deg, question.view.thresholds),
    )


GAZE_CHARTS = {
    "eye-movements": _of_gaze("Eye and head movements", "eyes:movements", over_time=True),
    "eye-in-head": _of_gaze("The eye in the head", "eyes:eye_in_head"),
    "dwell-objects": _of_gaze("Dwell by object", "eyes:dwell_by_object"),
    "dwell-kinds": _of_gaze("Dwell by kind", "eyes:dwell_by_kind"),
    "attention": replace(
        _of_gaze("Gaze and the model's attention", "attention:beside_gaze", over_time=True),
        depends_on=lambda question: (
            question.view.tolerance_deg,
            question.view.thresholds,
            question.scenario,
        ),
    ),
}
CHARTS = {
    "models": Entry("Models compared", "modvr.replay.charts.held_out:models"),
    "angles": Entry("Angular difference", "modvr.replay.charts.held_out:angles"),
    "angles-over-time": Entry(
        "Angular difference along the walk",
        "modvr.replay.charts.angles:along_the_walk",
        compares_models=False,
        splits_by_task=False,
        of_one_trial=True,
        over_time=True,
        depends_on=lambda question: question.scenario.training,
    ),
    "parameters": Entry(
        "Rewards r and discounts γ",
        "modvr.replay.charts.parameters:parameters",
        compares_models=False,
        splits_by_task=False,
        depends_on=lambda question: question.shown.subject,
    ),
    **GAZE_CHARTS,
}


def entry_named(name: str) -> Entry:
    if name not in CHARTS:
        raise ModvrError(f"there is no result called {name!r}; choose from: {', '.join(CHARTS)}")
    return CHARTS[name]


def stands_still(view: View) -> bool:
    """Whether the picture is a result that the clock makes no difference to."""
    return view.layout is Layout.RESULT and not CHARTS[view.result.chart].over_time


def question_of(scenario: Scenario, view: View, book: ScoreBook, own: Mapping[str, Model]) -> Question:
    """`own` are models that a script gave, by name."""
    result = view.result
    entry = entry_named(result.chart)
    names = result.models if entry.compares_models else ()
    others = [own.get(name) or registry.model_named(name) for name in names]
    models = dict.fromkeys([scenario.method.definition, *others, registry.BASELINE])
    trials = trials_within(Scope.TRIAL if entry.of_one_trial else result.scope, scenario.trial, book.trials)
    return Question(book, view, scenario, trials, [scenario.method.with_model(one) for one in models])


def _identity(question: Question) -> tuple[object, ...]:
    """With the study and the methods, all that decides what a chart shows."""
    result = question.view.result
    trials = [trial.digest for trial in question.trials]
    return result.chart, result.scope, result.by_task, trials, CHARTS[result.chart].depends_on(question)


def chart_for(question: Question, progress: Progress) -> Chart:
    """It may take minutes, unless it has been asked for before."""
    if CHARTS[question.view.result.chart].of_one_trial:
        return _built(question, progress)
    return question.book.kept(_identity(question), question.methods, partial(_built, question, progress))


def chart_so_far(question: Question) -> Chart | None:
    """Of the trials that `chart_for` has got through by now, if there are any. It says that it is partial."""
    try:
        chart = _built(replace(question, book=question.book.so_far()), silent)
    except ModvrError:
        return None
    return replace(chart, partial=True, table=[{**row, "partial": True} for row in chart.table])


def _built(question: Question, progress: Progress) -> Chart:
    entry = CHARTS[question.view.result.chart]
    chart: Chart = resolve_name(entry.builder)(question, progress)
    return replace(chart, title=entry.title, simulated=question.shown.simulated)
