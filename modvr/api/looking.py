"""Saying what was looked at."""

from collections.abc import Iterable
from typing import Unpack

from modvr.analysis.gaze.analysis import analyse_gaze
from modvr.analysis.gaze.looking import TOLERANCE_DEG
from modvr.analysis.gaze.tables import GazeTables, TrialGaze
from modvr.analysis.gaze.thresholds import DEFAULT_THRESHOLDS, Thresholds
from modvr.api.notices import report_left_out
from modvr.api.options import Options, Trials, listed, method_of
from modvr.background.executor import each
from modvr.core.errors import ModvrError
from modvr.core.progress import Progress, silent
from modvr.core.trial import Trial
from modvr.irl.fit import why_unusable
from modvr.irl.training import train_for


def gaze(
    trials: Trials,
    *,
    study: Iterable[Trial] | None = None,
    tolerance_deg: float = TOLERANCE_DEG,
    thresholds: Thresholds = DEFAULT_THRESHOLDS,
    progress: Progress = silent,
    **options: Unpack[Options],
) -> GazeTables:
    """Find the fixations, saccades and blinks in the trials that have gaze, and say what was looked at.

    Args:
        trials: A trial, several, or a `Study`.
        study: The trials that each one's agent is fitted to, so that its attention can be compared with the
            person's gaze. By default they are `trials`.
        tolerance_deg: The angle, in degrees, by which gaze may miss an object and still be on it.
        thresholds: The settings that tell fixations, saccades and blinks apart.
        progress: Called with the number of trials done, and their total.
        **options: The agent's model and its settings; see `help(modvr)`.

    Returns:
        Six tables as attributes: `samples`, `fixations`, `events`, `objects`, `kinds`, and `summary` with a
        row for each trial. A column's name ends in its unit: `_s`, `_m`, `_deg` or `_deg_s`.

    Example:
        >>> tables = modvr.gaze(modvr.load().select(subject="S1", task=4))
        >>> seconds_by_kind = tables.fixations.groupby("looked_at").duration_s.sum()
    """
    method = method_of(options)
    trials = listed(trials)
    others = trials if study is None else list(study)
    seeing = [trial for trial in trials if trial.track.gaze]
    if not seeing:
        raise ModvrError(
            "no gaze recorded in " + (trials[0].name if len(trials) == 1 else "any of these trials")
        )
    report_left_out({trial: "no gaze recorded" for trial in trials if not trial.track.gaze})

    def analysed(trial: Trial) -> TrialGaze:
        comparable = len(trial.room.objects) and not why_unusable(trial, method)
        return TrialGaze(
            analyse_gaze(trial, tolerance_deg, thresholds),
            train_for(trial, others, method) if comparable else None,
        )

    return GazeTables(each(analysed, seeing, progress, expected_s=0))
