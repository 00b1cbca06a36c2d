"""Held-out scores and fits of a study, worked out as they are asked for and then kept."""

import math
import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from modvr.analysis.angles import signed_differences
from modvr.analysis.evaluation import Fold, evaluate_fold, folds_of
from modvr.background.executor import each_in_child
from modvr.core.arrays import Floats
from modvr.core.parameters import Fit
from modvr.core.progress import Progress
from modvr.core.trial import Trial, kinds_of
from modvr.irl.fit import fit_trials, why_unusable
from modvr.irl.method import Method, policy_of
from modvr.irl.splits import by_task, groups
from modvr.irl.training import group_for
from modvr.sim.modules import modules_of
from modvr.sim.walk import Walk

Result = TypeVar("Result")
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
        if value is None or math.isnan(value := float(value) - (score.row[self.less] if self.less else 0)):
            return None
        return float(value)


def measures_for(trials: Sequence[Trial], method: Method) -> dict[str, Measure]:
    """By title: those of the trials' kinds and of the method's modules."""
    measures = {
        "Angular difference": Measure("angular_difference_deg", "{:.1f}°"),
        "Angle − keep heading's": Measure("angular_difference_deg", "{:+.1f}°", "keep_heading_deg"),
        "Route gap": Measure("route_gap_m", "{:.2f} m"),
    }
    kinds = kinds_of(trials)
    for kind in kinds:
        column = kind.count_column
        measures[f"{kind.plural.capitalize()} − person's"] = Measure(column, "{:+.0f}", f"person_{column}")
    measures["Arrived (1) or not (0)"] = Measure("arrived", "{:.0f}")
    names = [module.name for module in modules_of((trial.room for trial in trials), method.modules)]
    measures |= {f"{name.capitalize()} r": Measure(f"reward_{name}", "{:+.2f}") for name in names}
    measures |= {f"{name.capitalize()} γ per 0.1 m": Measure(f"discount_{name}", "{:.3f}") for name in names}
    return measures | {f"Closest {kind.name}": Measure(kind.closest_column, "{:.2f} m") for kind in kinds}


class ScoreBook:
    """It fits in child processes, so that a window plays on meanwhile and can stop it at once.

    Threads may share one. They take turns, so nothing is worked out twice.
    """

    def __init__(self, trials: Sequence[Trial]) -> None:
        self._trials = trials
        self._turn = threading.Lock()
        self._kept: dict[object, Any] = {}

    def scores(self, method: Method, wanted: Iterable[Trial], progress: Progress) -> dict[Trial, Score]:
        """Of those trials that can be held out."""
        wanted = set(wanted)
        folds = folds_of(wanted, self._usable(method, wanted), method)
        found = self._each(_score_fold, method, folds, progress)
        return {
            trial: score
            for fold, scores in zip(folds, found, strict=True)
            for trial, score in zip(fold.tested, scores, strict=True)
            if trial in wanted
        }

    def fits(self, method: Method, wanted: Iterable[Trial], progress: Progress) -> list[Fit]:
        """With intervals, and to all the trials of each subject and task; or, pooled, of each task."""
        usable = self._usable(method, wanted := set(wanted))
        folds = [
            Fold(tuple(own), tuple(group_for(own[0], usable, method)))
            for own in (by_task(usable) if method.pooled else groups(usable))
            if wanted.intersection(own)
        ]
        return self._each(_fit_fold, method, folds, progress)

    def _usable(self, method: Method, wanted: set[Trial]) -> list[Trial]:
        """All that the wanted trials' fits could learn from."""

        def pool_key(trial: Trial) -> object:
            return method.split_for(trial).pool_key(trial)

        keys = set(map(pool_key, wanted))
        return [one for one in self._trials if pool_key(one) in keys and not why_unusable(one, method)]

    def _each(
        self,
        work: Callable[[Method, Fold], Result],
        method: Method,
        folds: list[Fold],
        progress: Progress,
    ) -> list[Result]:
        while not self._turn.acquire(timeout=WAIT_S):
            progress(0, 0)
        try:
            missing = [fold for fold in folds if (work, method, fold) not in self._kept]
            found = each_in_child(partial(work, method), missing, progress)
            self._kept |= {(work, method, fold): one for fold, one in zip(missing, found, strict=True)}
        finally:
            self._turn.release()
        return [self._kept[work, method, fold] for fold in folds]


def _score_fold(method: Method, fold: Fold) -> list[Score]:
    return [
        Score(row, signed_differences(Walk.of(trial, method.protocol), policy_of(fit)))
        for trial, row, fit in evaluate_fold(fold, [method], clouds=False)
    ]


def _fit_fold(method: Method, fold: Fold) -> Fit:
    return fit_trials(fold.tested, method, intervals=True, group=fold.pool)
