"""Held-out scores and fits of a study, worked out as they are asked for and then kept."""

import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from modvr.analysis.angles import signed_differences
from modvr.analysis.evaluation import INTERVALS_S, evaluate_group, expected_fit_s
from modvr.core.arrays import Floats
from modvr.core.parallel import each
from modvr.core.parameters import Fit
from modvr.core.progress import Progress
from modvr.core.trial import Trial
from modvr.irl.fit import fit_trials, why_unusable
from modvr.irl.method import Method, policy_of
from modvr.irl.training import groups
from modvr.sim.modules import MODULES
from modvr.sim.walk import Walk

Result = TypeVar("Result")
Group = tuple[Trial, ...]
WAIT_S = 0.05


@dataclass(frozen=True, eq=False)
class Score:
    row: dict[str, Any]
    """As `evaluate` gives it."""
    turns: Floats
    """Each decision's signed angular difference."""


@dataclass(frozen=True)
class Measure:
    """What trials can be sorted and filtered by."""

    column: str
    form: str
    less: str | None = None
    """A column to subtract."""

    def of(self, score: Score) -> float | None:
        value = score.row.get(self.column)
        return None if value is None else float(value) - (score.row[self.less] if self.less else 0)


MEASURES = {
    "Angular difference": Measure("angular_difference_deg", "{:.1f}°"),
    "Angle − keep heading's": Measure("angular_difference_deg", "{:+.1f}°", "keep_heading_deg"),
    "Route gap": Measure("route_gap_m", "{:.2f} m"),
    "Targets − person's": Measure("targets_collected", "{:+.0f}", "person_targets_collected"),
    "Obstacles − person's": Measure("obstacles_hit", "{:+.0f}", "person_obstacles_hit"),
    "Arrived (1) or not (0)": Measure("arrived", "{:.0f}"),
    **{f"{name.title()} r": Measure(f"reward_{name}", "{:+.2f}") for name in MODULES},
    **{f"{name.title()} γ per 0.1 m": Measure(f"discount_{name}", "{:.3f}") for name in MODULES},
}


class ScoreBook:
    """Threads may share one. They take turns, so nothing is worked out twice."""

    def __init__(self, trials: Sequence[Trial]) -> None:
        self._trials, self._turn = trials, threading.Lock()
        self._kept: dict[object, Any] = {}

    def scores(self, method: Method, wanted: Iterable[Trial], progress: Progress) -> dict[Trial, Score]:
        """Of those trials that can be held out."""
        wanted = set(wanted)
        parts = [group for group in self._groups(method, wanted) if len(group) > 1]
        found = self._each(
            _score_group, method, parts, progress, lambda group: expected_fit_s(method) * len(group)
        )
        return {
            trial: score
            for group, scores in zip(parts, found, strict=True)
            for trial, score in zip(group, scores, strict=True)
            if trial in wanted
        }

    def fits(self, method: Method, wanted: Iterable[Trial], progress: Progress) -> list[Fit]:
        """With intervals, and to all the trials of each subject and task."""
        parts = self._groups(method, set(wanted))
        return self._each(_fit_group, method, parts, progress, lambda _: expected_fit_s(method) + INTERVALS_S)

    def _groups(self, method: Method, wanted: set[Trial]) -> list[Group]:
        kinds = {(trial.subject, trial.task) for trial in wanted}
        usable = (
            one for one in self._trials if (one.subject, one.task) in kinds and not why_unusable(one, method)
        )
        return [tuple(group) for group in groups(usable) if wanted.intersection(group)]

    def _each(
        self,
        work: Callable[[Method, Group], Result],
        method: Method,
        parts: list[Group],
        progress: Progress,
        seconds: Callable[[Group], float],
    ) -> list[Result]:
        while not self._turn.acquire(timeout=WAIT_S):
            progress(0, 0)
        try:
            missing = [group for group in parts if (work, method, group) not in self._kept]
            found = each(partial(work, method), missing, progress, expected_s=sum(map(seconds, missing)))
            self._kept |= {(work, method, group): one for group, one in zip(missing, found, strict=True)}
        finally:
            self._turn.release()
        return [self._kept[work, method, group] for group in parts]


def _score_group(method: Method, group: Group) -> list[Score]:
    return [
        Score(row, signed_differences(Walk.of(trial, method.protocol), policy_of(fit)))
        for trial, (row, fit) in zip(group, evaluate_group(group, [method]), strict=True)
    ]


def _fit_group(method: Method, group: Group) -> Fit:
    return fit_trials(group, method, intervals=True)
