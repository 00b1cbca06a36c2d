"""Held-out scores and fits of a study, worked out as they are asked for and then kept."""

import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from modvr.analysis.angles import signed_differences
from modvr.analysis.evaluation import INTERVALS_S, Part, evaluate_part, expected_fit_s, parts_of
from modvr.core.arrays import Floats
from modvr.core.parallel import each
from modvr.core.parameters import Fit
from modvr.core.progress import Progress
from modvr.core.trial import Trial
from modvr.irl.fit import fit_trials, why_unusable
from modvr.irl.method import WALKER, Method, policy_of
from modvr.irl.training import group_for, groups
from modvr.sim.modules import MODULES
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

    _turn = threading.Lock()
    """Of all books, since they share the processes that a cancellation ends."""

    def __init__(self, trials: Sequence[Trial]) -> None:
        self._trials = trials
        self._kept: dict[object, Any] = {}

    def scores(self, method: Method, wanted: Iterable[Trial], progress: Progress) -> dict[Trial, Score]:
        """Of those trials that can be held out."""
        wanted = set(wanted)
        parts = parts_of(wanted, self._usable(method, wanted), method)
        found = self._each(
            _score_part, method, parts, progress, lambda part: expected_fit_s(method) * len(part.tested)
        )
        return {
            trial: score
            for part, scores in zip(parts, found, strict=True)
            for trial, score in zip(part.tested, scores, strict=True)
            if trial in wanted
        }

    def fits(self, method: Method, wanted: Iterable[Trial], progress: Progress) -> list[Fit]:
        """With intervals, and to all the trials of each subject and task."""
        usable = self._usable(method, wanted := set(wanted))
        parts = [
            Part(tuple(own), tuple(group_for(own[0], usable, method)))
            for own in groups(usable)
            if wanted.intersection(own)
        ]
        return self._each(_fit_part, method, parts, progress, lambda _: expected_fit_s(method) + INTERVALS_S)

    def _usable(self, method: Method, wanted: set[Trial]) -> list[Trial]:
        """All that the wanted trials' fits could learn from."""

        def kind(trial: Trial) -> object:
            return trial.task, None if method.model == WALKER else trial.subject

        kinds = set(map(kind, wanted))
        return [one for one in self._trials if kind(one) in kinds and not why_unusable(one, method)]

    def _each(
        self,
        work: Callable[[Method, Part], Result],
        method: Method,
        parts: list[Part],
        progress: Progress,
        seconds: Callable[[Part], float],
    ) -> list[Result]:
        while not self._turn.acquire(timeout=WAIT_S):
            progress(0, 0)
        try:
            missing = [part for part in parts if (work, method, part) not in self._kept]
            found = each(partial(work, method), missing, progress, expected_s=sum(map(seconds, missing)))
            self._kept |= {(work, method, part): one for part, one in zip(missing, found, strict=True)}
        finally:
            self._turn.release()
        return [self._kept[work, method, part] for part in parts]


def _score_part(method: Method, part: Part) -> list[Score]:
    return [
        Score(row, signed_differences(Walk.of(trial, method.protocol), policy_of(fit)))
        for trial, (row, fit) in zip(part.tested, evaluate_part(part, [method], clouds=False), strict=True)
    ]


def _fit_part(method: Method, part: Part) -> Fit:
    return fit_trials(part.tested, method, intervals=True, group=part.pool)
