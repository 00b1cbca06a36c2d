"""Fitting the models, and comparing tasks by their fits."""

from collections.abc import Iterable
from functools import partial
from operator import call
from typing import Unpack

lazy import pandas as pd

from modvr.analysis.evaluation import INTERVALS_S, USUAL_TRIALS
from modvr.api.options import Options, Trials, listed, method_of
from modvr.api.usable import usable_groups, with_group
from modvr.background.executor import each
from modvr.core.parameters import Fit
from modvr.core.progress import Progress, silent
from modvr.core.trial import Study, Trial
from modvr.irl.fit import fit_log, fit_trials
from modvr.irl.splits import by_task
from modvr.irl.training import group_for

LOG_FIT_S = 0.3


def fit(
    trials: Trials,
    *,
    study: Iterable[Trial] = (),
    intervals: bool = False,
    seed: int = 0,
    progress: Progress = silent,
    **options: Unpack[Options],
) -> list[Fit]:
    """Fit a model to the walks of each subject and task, and to each of a study's decision logs.

    Args:
        trials: A trial, several, or a `Study`.
        study: Everyone's trials. The walker and the rival models draw each person's fit towards these.
        intervals: Whether to find 95% intervals, which takes several times as long. They describe these
            decisions; `compare` gives intervals over people. Without them, a value is marked as not
            identified only if it lies on a bound.
        seed: The seed of whatever is random in a fit.
        progress: Called with the number of fits done, and their total.
        **options: The model and its settings; see `help(modvr)`.

    Returns:
        A `Fit` for each subject and task, or with `pooled=True` for each task. Its `parameters` give each
        module's `reward`, which is signed and not normalised, and its `discount`, which is per 0.1 m.

    Example:
        >>> (found,) = modvr.fit(modvr.load().select(task=4), pooled=True)
        >>> found.parameters["obstacle"].reward < 0
        True
    """
    method = method_of(options, seed)
    logs = trials.logs if isinstance(trials, Study) else ()
    trials = listed(trials)
    parts = usable_groups(trials, method) if trials or not logs else []
    usable = [trial for part in parts for trial in part]
    if method.pooled:
        parts = by_task(usable)
    pool = with_group(usable, study, method)
    jobs = [
        partial(fit_trials, part, method, intervals=intervals, group=group_for(part[0], pool, method))
        for part in parts
    ]
    jobs += [partial(fit_log, log, method, intervals=intervals) for log in logs]
    sizes = sum(max(1, len(part) / USUAL_TRIALS) for part in parts)
    expected_s = (method.fit_s + (INTERVALS_S if intervals else 0)) * sizes + LOG_FIT_S * len(logs)
    return each(call, jobs, progress, expected_s=expected_s)


def parameter_table(fits: Fit | Iterable[Fit]) -> pd.DataFrame:
    """Put fits in a table.

    Args:
        fits: One fit, or several.

    Returns:
        A row for each module of each fit: `reward`, `discount` per `discount_unit_m`, their 95% intervals,
        and `halves_in_m`, the distance in metres over which the module's value halves.

    Example:
        >>> fits = modvr.fit(modvr.load().select(subject="S1", task=4))
        >>> list(modvr.parameter_table(fits).module)
        ['target', 'obstacle', 'path']
    """
    from modvr.analysis.comparison import parameters

    return parameters([fits] if isinstance(fits, Fit) else list(fits))


def compare(
    trials: Trials, *, seed: int = 0, progress: Progress = silent, **options: Unpack[Options]
) -> pd.DataFrame:
    """Find how the fitted parameters differ between tasks, with one fit to everyone who did each.

    Args:
        trials: Trials of two or more tasks.
        seed: The seed of whatever is random in a fit.
        progress: Called with the number of tasks done, and their total.
        **options: The model and its settings; see `help(modvr)`.

    Returns:
        A row for each parameter and pair of tasks. `difference` is `other_value` minus `value`, and its 95%
        interval is from a jackknife over people, over clips, or over a lone person's trials.

    Example:
        >>> table = modvr.compare(modvr.load().select(task=[3, 4]))
        >>> rewards = table.query("parameter == 'reward'").set_index("module")
        >>> bool(rewards.difference["obstacle"] < 0)  # task 4 also asks people to avoid obstacles
        True
    """
    from modvr.analysis.task_comparison import compare_tasks

    method = method_of(options, seed)
    usable = [trial for group in usable_groups(listed(trials), method) for trial in group]
    return compare_tasks(usable, method, progress)
