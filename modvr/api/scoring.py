"""Scoring a model on trials that are held out, or a fit that was saved."""

from collections.abc import Iterable, Sequence
from functools import partial
from operator import call
from typing import Unpack

lazy import pandas as pd

from modvr.analysis.evaluation import Fold, folds_of, score_given
from modvr.analysis.held_out import rows_in_order, score_folds
from modvr.api.notices import report_left_out
from modvr.api.options import (
    Options,
    ParameterSource,
    Trials,
    listed,
    method_of,
    saved_fits,
    source_name,
    supplied_fit,
)
from modvr.api.usable import require_any, usable_groups, with_group
from modvr.background.executor import each
from modvr.core.errors import ModvrError
from modvr.core.parameters import Fit, Parameters, fits_for
from modvr.core.progress import Progress, silent
from modvr.core.trial import Trial
from modvr.irl.fit import why_unsuited, why_unusable
from modvr.irl.method import Method, model_of
from modvr.irl.splits import groups

SCORE_S = 0.01


def evaluate(
    trials: Trials,
    *,
    study: Iterable[Trial] = (),
    parameters: ParameterSource | None = None,
    seed: int = 0,
    progress: Progress = silent,
    **options: Unpack[Options],
) -> pd.DataFrame:
    """Score a model on each trial, with a fit that has not seen that trial, and beside baselines.

    The model is fitted to that person's other trials of the task. The walker and the rival models do not see
    the trial's room either, and in a crowd no model sees the trial's clip.

    Args:
        trials: The trials to score.
        study: More trials for the fits to learn from.
        parameters: `Parameters`, fits, or a file of fits, to score in place of fitting. The column
            `held_out` is then true where the fit had not seen the trial.
        seed: The seed of whatever is random in a fit.
        progress: Called with the work done, and its total.
        **options: The model and its settings; see `help(modvr)`.

    Returns:
        A table with a row for each trial. `angular_difference_deg` is the mean error of single steps in
        degrees, and its baseline is `keep_heading_deg`. `route_gap_m` is the mean distance in metres from
        the person's route, and its baseline is `path_gap_m`. Each kind of object has a count of contacts and
        a closest approach in metres, beside the person's.

    Example:
        >>> table = modvr.evaluate(modvr.load().select(task=4))
        >>> means = table[["angular_difference_deg", "keep_heading_deg"]].mean()
    """

    if parameters is not None:
        fits, reasons = _given_fits(listed(trials), parameters, options)
        require_any(fits, reasons, "score")
        report_left_out(reasons)
        jobs = [partial(score_given, trial, fit) for trial, fit in fits.items()]
        return pd.DataFrame(each(call, jobs, progress, expected_s=SCORE_S * len(jobs)))
    method = method_of(options, seed)
    trials = listed(trials)
    (scores,) = score_folds({method: held_out_folds(trials, study, method)}, progress).values()
    return pd.DataFrame(rows_in_order(scores, trials))


def held_out_folds(
    trials: Sequence[Trial], study: Iterable[Trial], method: Method, prefix: str = ""
) -> list[Fold]:
    """It is an error if there are none. Trials that are in none are reported, as by `usable_groups`."""
    usable = [trial for group in usable_groups(trials, method, prefix) for trial in group]
    if not (folds := folds_of(usable, with_group(usable, study, method), method)):
        raise ModvrError(f"no trial can be held out: for each, {method.split_for(usable[0]).why_none}")
    report_left_out(_not_held_out(usable, folds, method), prefix)
    return folds


def _not_held_out(usable: Sequence[Trial], folds: Sequence[Fold], method: Method) -> dict[Trial, str]:
    tested = {trial for fold in folds for trial in fold.tested}
    return {trial: method.split_for(trial).why_none for trial in usable if trial not in tested}


def left_out(
    trials: Trials,
    *,
    study: Iterable[Trial] = (),
    held_out: bool = False,
    parameters: ParameterSource | None = None,
    **options: Unpack[Options],
) -> dict[Trial, str]:
    """Say which trials `fit` or `evaluate` skips, and why.

    Args:
        trials: A trial, several, or a `Study`.
        study: More trials for the fits to learn from, as given to `evaluate`.
        held_out: Whether to answer for `evaluate`, which also skips a trial that has no other to learn from.
        parameters: The saved fits that are given to `evaluate`, if any.
        **options: The model and its settings; see `help(modvr)`.

    Returns:
        A dictionary from each skipped trial to the reason.

    Example:
        >>> lone = modvr.load()[0]
        >>> list(modvr.left_out(lone, held_out=True)) == [lone]
        True
    """
    trials = listed(trials)
    if parameters is not None:
        return _given_fits(trials, parameters, options)[1]
    method = method_of(options)
    reasons = {trial: reason for trial in trials if (reason := why_unusable(trial, method))}
    if held_out:
        usable = [trial for group in groups(one for one in trials if one not in reasons) for trial in group]
        folds = folds_of(usable, with_group(usable, study, method), method)
        reasons |= _not_held_out(usable, folds, method)
    return reasons


def _given_fits(
    trials: Sequence[Trial], source: ParameterSource, options: Options
) -> tuple[dict[Trial, Fit], dict[Trial, str]]:
    """The fit of each trial that can be scored, and the reason for each of the others."""
    saved = saved_fits(source)
    fits = {}
    reasons = {}
    for trial in trials:
        if not isinstance(saved, Parameters) and not fits_for(trial, saved):
            reasons[trial] = "none of the fits is for its subject and task"
            continue
        fit = supplied_fit(trial, saved, options, source_name(source))
        method = Method(fit.model, fit.protocol, definition=model_of(fit))
        if reason := why_unsuited(trial, fit) or why_unusable(trial, method):
            reasons[trial] = reason
        else:
            fits[trial] = fit
    return fits, reasons
