"""What a chart is asked about: the trials and the models that a view's `Result` stands for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from modvr.analysis.scores import ScoreBook
from modvr.core.trial import Trial, label_order
from modvr.irl.method import Method
from modvr.replay.charts.series import task_group
from modvr.replay.scenario import Scenario
from modvr.replay.view import Scope, View


def scope_label(scope: Scope, shown: Trial) -> str:
    return {
        Scope.TRIAL: "This walk" if shown.in_crowd else "This trial",
        Scope.SUBJECT: "This clip" if shown.in_crowd else "This subject",
        Scope.TASK: "This task",
        Scope.STUDY: "The whole study",
    }[scope]


def trials_within(scope: Scope, shown: Trial, trials: Sequence[Trial]) -> list[Trial]:
    """Simulated trials are never summed up with recorded ones."""

    def shared(trial: Trial) -> object:
        subject = trial if trial.subject is None else trial.subject
        labels = {Scope.TRIAL: trial, Scope.SUBJECT: subject, Scope.TASK: trial.task}
        return trial.simulated, labels.get(scope)

    return [trial for trial in trials if shared(trial) == shared(shown)]


@dataclass(frozen=True, eq=False)
class Question:
    book: ScoreBook
    view: View
    scenario: Scenario
    trials: Sequence[Trial]
    """Those of the result's scope."""
    methods: Sequence[Method]
    """The agent's own comes first, and keep heading is among them."""

    @property
    def shown(self) -> Trial:
        return self.scenario.trial

    @property
    def scope_title(self) -> str:
        shown = self.shown
        titles = {Scope.TRIAL: shown.name, Scope.SUBJECT: shown.subject_name, Scope.TASK: shown.task_name}
        return titles.get(self.view.result.scope, "All trials")

    def grouped(self, trials: Sequence[Trial]) -> Mapping[str, list[Trial]]:
        """By task; or all together, if that is asked for."""
        if not self.view.result.by_task and len({trial.task for trial in trials}) > 1:
            return {"All tasks": list(trials)}
        titles: dict[object, str] = {}
        groups: dict[str, list[Trial]] = {}
        for trial in sorted(trials, key=lambda trial: label_order(trial.task)):
            groups.setdefault(titles.setdefault(trial.task, task_group(trial)), []).append(trial)
        return groups
