"""Held-out scores and fits of a study, worked out as they are asked for and then kept on disk."""

import math
import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from modvr.analysis.angles import signed_differences
from modvr.analysis.evaluation import Fold, evaluate_fold, folds_of, get_ready_to_fit
from modvr.background.executor import each_in_child
from modvr.core.arrays import Floats
from modvr.core.digest import digest_of
from modvr.core.parameters import Fit
from modvr.core.progress import Progress
from modvr.core.trial import Trial, kinds_of
from modvr.io import cache
from modvr.irl.fit import fit_trials, why_unusable
from modvr.irl.method import Method, policy_of
from modvr.irl.splits import by_task, groups
from modvr.irl.training import group_for
from modvr.sim.modules import modules_of
from modvr.sim.policies import KeepHeading
from modvr.sim.walk import Walk

WAIT_S = 0.05


@dataclass(frozen=True, eq=False)
class Score:
    row: dict[str, Any]
    """As `evaluate` gives it."""
    turns: Floats
    """Each decision's signed angular difference."""
    keep_heading_turns: Floats
    """The same for the baseline."""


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
        "Angle: model − keep heading": Measure("angular_difference_deg", "{:+.1f}°", "keep_heading_deg"),
        "Route gap": Measure("route_gap_m", "{:.2f} m"),
    }
    kinds = kinds_of(trials)
    for kind in kinds:
        column = kind.count_column
        measures[f"{kind.plural.capitalize()}: model − person"] = Measure(
            column, "{:+.0f}", f"person_{column}"
        )
    measures["Arrived (1) or not (0)"] = Measure("arrived", "{:.0f}")
    names = [module.name for module in modules_of((trial.room for trial in trials), method.modules)]
    measures |= {f"{name.capitalize()} r": Measure(f"reward_{name}", "{:+.2f}") for name in names}
    measures |= {f"{name.capitalize()} γ per 0.1 m": Measure(f"discount_{name}", "{:.3f}") for name in names}
    return measures | {f"Closest {kind.name}": Measure(kind.closest_column, "{:.2f} m") for kind in kinds}


class ScoreBook:
    """It fits in child processes, so that a window plays on meanwhile and can stop it at once.

    Threads may share one. They take turns, so nothing is worked out twice. What comes of users' own code
    is kept only for as long as the book is, since nothing can tell when that code would give another answer.
    """

    is_partial = False

    def __init__(self, trials: Sequence[Trial]) -> None:
        self.trials = trials
        self._turn = threading.Lock()
        self._kept: dict[tuple[object, Method, Fold], Any] = {}
        self._finished: dict[Method, dict[Trial, Score]] = {}
        """Those of the latest call of `scores` for each method, which may have come from the disk."""

    def so_far(self) -> ScoreBook:
        """A book of only what has been worked out by now."""
        return _PartialBook(self.trials, self._kept.copy(), self._finished.copy())

    @cached_property
    def _digest(self) -> bytes:
        return digest_of([trial.digest for trial in self.trials])

    def kept[Result](self, what: object, methods: Sequence[Method], work: Callable[[], Result]) -> Result:
        """A result of these methods on this study, from the disk if it is there.

        `what` is plain data that holds all else on which it depends.
        """
        if any(method.has_own_code for method in methods):
            return work()
        key = digest_of((what, self._digest, [method.digest for method in methods]))
        if (result := cache.recall(key)) is None:
            result = work()
            cache.keep({key: result})
        return result

    def scores(self, method: Method, wanted: Iterable[Trial], progress: Progress) -> dict[Trial, Score]:
        """Of those trials that can be held out."""
        wanted = set(wanted)
        rows = [row for row, trial in enumerate(self.trials) if trial in wanted]

        def in_order() -> list[Score | None]:
            folds = folds_of(wanted, self._usable(method, wanted), method)
            found: dict[Trial, Score] = {}
            for fold, scores in zip(folds, self._each(_score_fold, method, folds, progress), strict=True):
                found.update(zip(fold.tested, scores, strict=True))
            return [found.get(self.trials[row]) for row in rows]

        scores = self.kept(("scores", rows), [method], in_order)
        scored = {self.trials[row]: score for row, score in zip(rows, scores, strict=True) if score}
        self._finished[method] = scored
        return scored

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
        pools = [one for one in self.trials if pool_key(one) in keys]
        get_ready_to_fit(len(pools), method)
        return [one for one in pools if not why_unusable(one, method)]

    def _each[Result](
        self,
        work: Callable[[Method, Fold], Result],
        method: Method,
        folds: list[Fold],
        progress: Progress,
    ) -> list[Result]:
        while not self._turn.acquire(timeout=WAIT_S):
            progress(0, 0)
        keys: dict[Fold, bytes] = {}
        new: dict[Fold, Result] = {}

        def receive(fold: Fold, result: Result) -> None:
            self._kept[work, method, fold] = new[fold] = result

        try:
            unknown = [fold for fold in folds if (work, method, fold) not in self._kept]
            if not method.has_own_code:
                keys = {fold: _key(work, method, fold) for fold in unknown}
            found = {fold: result for fold, key in keys.items() if (result := cache.recall(key))}
            self._kept |= {(work, method, fold): result for fold, result in found.items()}
            each_in_child(
                partial(work, method), [fold for fold in unknown if fold not in found], progress, receive
            )
        finally:  # what was finished before a cancellation is kept too
            cache.keep({keys[fold]: result for fold, result in new.items() if fold in keys})
            self._turn.release()
        return [self._kept[work, method, fold] for fold in folds]


class _PartialBook(ScoreBook):
    """It works nothing out, and keeps nothing."""

    is_partial = True

    def __init__(
        self,
        trials: Sequence[Trial],
        kept: dict[tuple[object, Method, Fold], Any],
        finished: dict[Method, dict[Trial, Score]],
    ) -> None:
        super().__init__(trials)
        self._kept = kept
        self._finished = finished

    def kept[Result](self, what: object, methods: Sequence[Method], work: Callable[[], Result]) -> Result:
        return work()

    def scores(self, method: Method, wanted: Iterable[Trial], progress: Progress) -> dict[Trial, Score]:
        found = dict(self._finished.get(method, {}))
        for fold, scores in self._results_of(_score_fold, method).items():
            found.update(zip(fold.tested, scores, strict=True))
        return {trial: found[trial] for trial in wanted if trial in found}

    def fits(self, method: Method, wanted: Iterable[Trial], progress: Progress) -> list[Fit]:
        wanted = set(wanted)
        return [fit for fold, fit in self._results_of(_fit_fold, method).items() if wanted & {*fold.tested}]

    def _results_of[Result](
        self, work: Callable[[Method, Fold], Result], method: Method
    ) -> dict[Fold, Result]:
        return {key[2]: result for key, result in self._kept.items() if key[:2] == (work, method)}


def _key(work: Callable[..., object], method: Method, fold: Fold) -> bytes:
    """A fold is kept by itself, so that one changed file leaves the results of the others standing."""
    trials = [[trial.digest for trial in part] for part in (fold.tested, fold.pool)]
    return digest_of((work.__name__, method.digest, trials))


def _score_fold(method: Method, fold: Fold) -> list[Score]:
    scores = []
    for trial, row, fit in evaluate_fold(fold, [method], clouds=False):
        walk = Walk.of(trial, method.protocol)
        scores.append(
            Score(row, signed_differences(walk, policy_of(fit)), signed_differences(walk, KeepHeading()))
        )
    return scores


def _fit_fold(method: Method, fold: Fold) -> Fit:
    return fit_trials(fold.tested, method, intervals=True, group=fold.pool)
