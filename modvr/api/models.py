"""Fitting, testing and running the models."""

from collections.abc import Iterable, Sequence
from functools import partial
from operator import call
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

import numpy as np

from modvr.analysis.evaluation import INTERVALS_S, evaluate_part, expected_fit_s, parts_of, why_not_held_out
from modvr.analysis.gaze import analyse_gaze
from modvr.analysis.gaze_tables import GazeTables, TrialGaze
from modvr.analysis.looking import TOLERANCE_DEG
from modvr.api.options import (
    Options,
    ParameterSource,
    PathLike,
    ProtocolOptions,
    Trials,
    as_path,
    check_names,
    listed,
    method_of,
    supplied,
)
from modvr.core.errors import ModvrError
from modvr.core.geometry import arc_length
from modvr.core.parallel import each
from modvr.core.parameters import Fit
from modvr.core.progress import Progress, silent
from modvr.core.trial import Study, Trial
from modvr.io.output import check_output_folder
from modvr.irl.fit import fit_log, fit_trials, why_unusable
from modvr.irl.method import WALKER, Method, policy_of
from modvr.irl.training import group_for, groups, train_for
from modvr.paper.published import conventions_for
from modvr.replay.pace import Alignment, Pace
from modvr.sim.agent import Agents
from modvr.sim.walk import Walk

if TYPE_CHECKING:
    import pandas as pd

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
    """One fit for each subject and task, and for each of a study's decision logs.

    Intervals, and with them what is not identified, take several times as long as the fit itself.
    The walker draws each person towards everyone of the task, in `trials` and in `study`.
    """
    method, logs, trials = (
        method_of(options, seed),
        trials.logs if isinstance(trials, Study) else (),
        listed(trials),
    )
    parts = _usable_groups(trials, method) if trials or not logs else []
    pool = _with_group([trial for part in parts for trial in part], study, method)
    jobs = [
        partial(fit_trials, part, method, intervals=intervals, group=group_for(part[0], pool, method))
        for part in parts
    ]
    jobs += [partial(fit_log, log, method, intervals=intervals) for log in logs]
    return each(
        call,
        jobs,
        progress,
        expected_s=(expected_fit_s(method) + INTERVALS_S * intervals) * len(parts) + LOG_FIT_S * len(logs),
    )


def parameter_table(fits: Fit | Iterable[Fit]) -> "pd.DataFrame":
    """A row for each module of each fit."""
    from modvr.analysis.comparison import parameters

    return parameters([fits] if isinstance(fits, Fit) else list(fits))


def evaluate(
    trials: Trials,
    *,
    study: Iterable[Trial] = (),
    seed: int = 0,
    progress: Progress = silent,
    **options: Unpack[Options],
) -> "pd.DataFrame":
    """A row a trial, held out from a fit to that person's other trials of the task, beside baselines.

    The walker is held out from the trial's room too, and also learns from the others in `study`.
    """
    method = method_of(options, seed)
    usable = [trial for group in _usable_groups(listed(trials), method) for trial in group]
    if not (parts := parts_of(usable, _with_group(usable, study, method), method)):
        raise ModvrError(f"no trial can be held out: for each, {why_not_held_out(method)}")
    expected_s = expected_fit_s(method) * sum(len(part.tested) for part in parts)
    results = each(partial(evaluate_part, methods=[method]), parts, progress, expected_s=expected_s)
    rows = {
        trial: row
        for part, scores in zip(parts, results, strict=True)
        for trial, (row, _) in zip(part.tested, scores, strict=True)
    }
    import pandas as pd

    return pd.DataFrame([rows[trial] for trial in usable if trial in rows])


def left_out(
    trials: Trials, *, study: Iterable[Trial] = (), held_out: bool = False, **options: Unpack[Options]
) -> dict[Trial, str]:
    """The trials that `fit` passes over, or with `held_out` that `evaluate` does, each with the reason."""
    method, trials = method_of(options), listed(trials)
    reasons = {trial: reason for trial in trials if (reason := why_unusable(trial, method))}
    if held_out:
        usable = [trial for group in groups(t for t in trials if t not in reasons) for trial in group]
        tested = {
            t for part in parts_of(usable, _with_group(usable, study, method), method) for t in part.tested
        }
        reasons |= {trial: why_not_held_out(method) for trial in usable if trial not in tested}
    return reasons


def simulate(
    trial: Trial,
    parameters: ParameterSource,
    *,
    runs: int | None = None,
    seed: int = 0,
    **options: Unpack[Options],
) -> "pd.DataFrame":
    """Routes of agents that set out as the person did: one greedy run, or `runs` softmax ones."""
    import pandas as pd

    policy = policy_of(supplied(trial, parameters, options).fit)
    walk = Walk.of(trial, policy.protocol)
    agents = (
        Agents.beside(walk, policy) if runs is None else Agents.beside(walk, policy, runs=runs, seed=seed)
    )
    finished, pace = agents.finish(), Pace(walk, Alignment.SPEED, policy.speed_m_s)
    points = [len(run.route) for run in finished]
    x, y = np.concatenate([run.route for run in finished]).T
    return pd.DataFrame(
        {
            "run": np.repeat(np.arange(len(finished)), points),
            "t": pace.departure + np.concatenate([arc_length(run.route) for run in finished]) / pace.speed,
            "x": x,
            "y": y,
            "outcome": np.repeat([run.outcome.value for run in finished], points),
            "simulated": True,
        }
    )


def gaze(
    trials: Trials,
    *,
    study: Iterable[Trial] | None = None,
    tolerance_deg: float = TOLERANCE_DEG,
    progress: Progress = silent,
    **options: Unpack[Options],
) -> GazeTables:
    """What was looked at, in the trials with gaze. Each one's agent is fitted to the others in `study`."""
    method, trials = method_of(options), listed(trials)
    others, seeing = trials if study is None else list(study), [trial for trial in trials if trial.track.gaze]
    if not seeing:
        raise ModvrError(
            "no gaze recorded in " + (trials[0].name if len(trials) == 1 else "any of these trials")
        )

    def analysed(trial: Trial) -> TrialGaze:
        comparable = len(trial.room.objects) and not why_unusable(trial, method)
        return TrialGaze(
            analyse_gaze(trial, tolerance_deg), train_for(trial, others, method) if comparable else None
        )

    return GazeTables(each(analysed, seeing, progress, expected_s=0))


def study(
    trials: Trials,
    folder: PathLike,
    *,
    bayesian: bool = False,
    walker: bool = False,
    seed: int = 0,
    overwrite: bool = False,
    progress: Progress = silent,
    **options: Unpack[ProtocolOptions],
) -> Path:
    """Write the paper's tables and figures for these trials, and return the report's path.

    Unless a protocol is given, the study's own trials have the published one, and others the standard.
    """
    check_names(options, ProtocolOptions.__optional_keys__)
    trials = listed(trials)
    options.setdefault("protocol", conventions_for(trials))
    method, folder = method_of(options, seed), as_path(folder)
    check_output_folder(folder, overwrite=overwrite)
    from modvr.export.study_report import write_study
    from modvr.paper.study import analyse

    return write_study(
        analyse(_usable_groups(listed(trials), method), method, progress, bayesian=bayesian, walker=walker),
        folder,
        progress,
    )


def worlds(
    folder: PathLike,
    *,
    animate: bool = False,
    seed: int = 0,
    overwrite: bool = False,
    progress: Progress = silent,
) -> Path:
    """Run the gridworld and driving experiments, and return the report's path."""
    seed, folder = Method(seed=seed).seed, as_path(folder)
    check_output_folder(folder, overwrite=overwrite)
    from modvr.export.worlds_report import write_worlds
    from modvr.paper.world_experiments import run_experiments

    return write_worlds(run_experiments(seed, progress), folder, progress, seed=seed, animate=animate)


def _with_group(usable: Sequence[Trial], study: Iterable[Trial], method: Method) -> list[Trial]:
    """The usable trials and, for the walker, those of the study that their fits are drawn towards."""
    if method.model != WALKER:
        return list(usable)
    tasks, chosen = {trial.task for trial in usable}, set(usable)
    whole = dict.fromkeys([*(trial for trial in study if trial.task in tasks), *usable])
    return [trial for trial in whole if trial in chosen or not why_unusable(trial, method)]


def _usable_groups(trials: Sequence[Trial], method: Method) -> list[list[Trial]]:
    reasons = {trial: why_unusable(trial, method) for trial in trials}
    if all(reasons.values()):
        cause = next(
            (f"in {trial.name}, {reason}" for trial, reason in reasons.items()), "no trial was given"
        )
        raise ModvrError(f"there is nothing to fit: {cause}")
    return groups(trial for trial in trials if not reasons[trial])
