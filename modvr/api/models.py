"""Fitting, testing and running the models."""

from collections import defaultdict
from collections.abc import Iterable, Sequence, Sized
from dataclasses import replace
from functools import partial
from operator import call
from pathlib import Path
from typing import TYPE_CHECKING, Unpack, cast

import numpy as np

from modvr.analysis.evaluation import INTERVALS_S, evaluate_fold, folds_of, score_given
from modvr.analysis.gaze import analyse_gaze
from modvr.analysis.gaze_tables import GazeTables, TrialGaze
from modvr.analysis.looking import TOLERANCE_DEG
from modvr.api.options import (
    ModelChoice,
    ModuleChoice,
    Options,
    ParameterSource,
    PathLike,
    ProtocolOptions,
    Trials,
    as_path,
    check_names,
    chosen_model,
    listed,
    method_of,
    saved_fits,
    source_name,
    supplied,
)
from modvr.core.errors import ModvrError
from modvr.core.parallel import each
from modvr.core.parameters import Fit, Parameters, fits_for
from modvr.core.progress import Progress, silent
from modvr.core.trial import Study, Trial
from modvr.io.output import check_output_folder
from modvr.irl import registry
from modvr.irl.fit import fit_log, fit_trials, why_unusable
from modvr.irl.method import Method, model_of, policy_of
from modvr.irl.splits import groups
from modvr.irl.training import group_for, train_for
from modvr.paper.published import conventions_for
from modvr.sim.agent import Agents
from modvr.sim.modules import GOAL, PATH
from modvr.sim.walk import Walk

if TYPE_CHECKING:
    import pandas as pd

LOG_FIT_S = 0.3
SCORE_S = 0.01
USUAL_TRIALS = 5
"""Of one person and task, which is the size of fit that a model's `fit_s` is for."""


def fit(
    trials: Trials,
    *,
    study: Iterable[Trial] = (),
    pooled: bool = False,
    intervals: bool = False,
    seed: int = 0,
    progress: Progress = silent,
    **options: Unpack[Options],
) -> list[Fit]:
    """Fit a model to the walks of each subject and task, and to each of a study's decision logs.

    Args:
        trials: A trial, several, or a `Study`.
        study: More trials, for a model that draws each person towards everyone of the task.
        pooled: Make one fit for each task, to everyone who did it.
        intervals: Find 95% intervals, and what is not identified. They take several times as long as the fit,
            and treat decisions as independent; `compare` has intervals over people.
        seed: Of whatever is random in a fit.
        progress: Called with the number of fits done, and their total.
        **options: The model and its settings; see `help(modvr)`.

    Returns:
        The fits. A reward r is signed and not normalised, and a discount γ is per 0.1 m.

    Example:
        >>> (found,) = modvr.fit(modvr.load().select(task=4), pooled=True)
        >>> found.parameters["obstacle"].reward < 0
        True
    """
    method = replace(method_of(options, seed), pooled=pooled)
    logs = trials.logs if isinstance(trials, Study) else ()
    trials = listed(trials)
    parts = _usable_groups(trials, method) if trials or not logs else []
    usable = [trial for part in parts for trial in part]
    if pooled:
        by_task = defaultdict(list)
        for trial in usable:
            by_task[trial.task, trial.simulated].append(trial)
        parts = list(by_task.values())
    pool = _with_group(usable, study, method)
    jobs = [
        partial(fit_trials, part, method, intervals=intervals, group=group_for(part[0], pool, method))
        for part in parts
    ]
    jobs += [partial(fit_log, log, method, intervals=intervals) for log in logs]
    sizes = sum(max(1, len(part) / USUAL_TRIALS) for part in parts)
    expected_s = (method.fit_s + (INTERVALS_S if intervals else 0)) * sizes + LOG_FIT_S * len(logs)
    return each(call, jobs, progress, expected_s=expected_s)


def parameter_table(fits: Fit | Iterable[Fit]) -> "pd.DataFrame":
    """Put fits in a table.

    Args:
        fits: One fit, or several.

    Returns:
        A row for each module of each fit: `reward`, `discount` per `discount_unit_m`, their 95% intervals,
        and `halves_in_m`, the distance in metres over which the module's value halves.
    """
    from modvr.analysis.comparison import parameters

    return parameters([fits] if isinstance(fits, Fit) else list(fits))


def evaluate(
    trials: Trials,
    *,
    study: Iterable[Trial] = (),
    parameters: ParameterSource | None = None,
    pooled: bool = False,
    seed: int = 0,
    progress: Progress = silent,
    **options: Unpack[Options],
) -> "pd.DataFrame":
    """Score a model on each trial, held out from its fit and beside baselines.

    A trial is fitted to that person's other trials of the task. The walker is held out from the trial's
    room too, and a walk in a crowd from its whole clip.

    Args:
        trials: The trials to score.
        study: More trials for the fits to learn from.
        parameters: Score these, and fit nothing: `Parameters`, fits, or a file of fits. The column
            `held_out` then says whether the fit had not seen the trial.
        pooled: Hold out whole people, each from one fit to everyone else who did the task.
        seed: Of whatever is random in a fit.
        progress: Called with the work done, and its total.
        **options: The model and its settings; see `help(modvr)`.

    Returns:
        A row a trial. `angular_difference_deg` stands beside `keep_heading_deg`, and `route_gap_m` beside
        `path_gap_m`. Each kind has a count and a closest approach in metres, beside the person's.

    Example:
        >>> table = modvr.evaluate(modvr.load().select(task=4))
        >>> means = table[["angular_difference_deg", "keep_heading_deg"]].mean()
    """
    import pandas as pd

    if parameters is not None:
        if pooled:
            raise ModvrError("given parameters are scored as they are, so nothing can be pooled")
        fits, reasons = _given_fits(listed(trials), parameters, options)
        _require_any(fits, reasons, "score")
        jobs = [partial(score_given, trial, fit) for trial, fit in fits.items()]
        return pd.DataFrame(each(call, jobs, progress, expected_s=SCORE_S * len(jobs)))
    method = replace(method_of(options, seed), pooled=pooled)
    usable = [trial for group in _usable_groups(listed(trials), method) for trial in group]
    if not (folds := folds_of(usable, _with_group(usable, study, method), method)):
        raise ModvrError(f"no trial can be held out: for each, {method.split_for(usable[0]).why_none}")
    expected_s = method.fit_s * sum(len(fold.tested) for fold in folds)
    results = each(partial(evaluate_fold, methods=[method]), folds, progress, expected_s=expected_s)
    rows = {scored.trial: scored.row for scores in results for scored in scores}
    return pd.DataFrame([rows[trial] for trial in usable if trial in rows])


def compare(
    trials: Trials, *, seed: int = 0, progress: Progress = silent, **options: Unpack[Options]
) -> "pd.DataFrame":
    """Compare tasks by one fit to each, pooled over people.

    Args:
        trials: Trials of two or more tasks.
        seed: Of whatever is random in a fit.
        progress: Called with the number of tasks done, and their total.
        **options: The model and its settings; see `help(modvr)`.

    Returns:
        A row for each parameter and pair of tasks. `difference` is `other_value` less `value`, and its 95%
        interval is from a jackknife over people, over clips, or over a lone person's trials.
    """
    from modvr.analysis.task_comparison import compare_tasks

    method = method_of(options, seed)
    usable = [trial for group in _usable_groups(listed(trials), method) for trial in group]
    return compare_tasks(usable, method, progress)


def left_out(
    trials: Trials,
    *,
    study: Iterable[Trial] = (),
    held_out: bool = False,
    parameters: ParameterSource | None = None,
    pooled: bool = False,
    **options: Unpack[Options],
) -> dict[Trial, str]:
    """Say which trials `fit` passes over, and why.

    Args:
        trials: The trials.
        study: As for `evaluate`.
        held_out: Say which trials `evaluate` passes over.
        parameters: As for `evaluate`.
        pooled: As for `evaluate`.
        **options: The model and its settings; see `help(modvr)`.

    Returns:
        The reason for each such trial.
    """
    trials = listed(trials)
    if parameters is not None:
        return _given_fits(trials, parameters, options)[1]
    method = replace(method_of(options), pooled=pooled)
    reasons = {trial: reason for trial in trials if (reason := why_unusable(trial, method))}
    if held_out:
        usable = [trial for group in groups(one for one in trials if one not in reasons) for trial in group]
        folds = folds_of(usable, _with_group(usable, study, method), method)
        tested = {trial for fold in folds for trial in fold.tested}
        reasons |= {trial: method.split_for(trial).why_none for trial in usable if trial not in tested}
    return reasons


def simulate(
    trial: Trial,
    parameters: ParameterSource,
    *,
    runs: int | None = None,
    seed: int = 0,
    **options: Unpack[Options],
) -> "pd.DataFrame":
    """Let agents set out as the person did.

    Args:
        trial: The trial whose room and start to use.
        parameters: `Parameters`, fits, or a file of fits.
        runs: How many softmax runs to make. With None, there is one greedy run.
        seed: Of the softmax runs.
        **options: The model and its settings; see `help(modvr)`. A fit brings its own.

    Returns:
        A row for each point of each `run`: `t` in seconds, `x` and `y` in metres, and the run's `outcome`.

    Example:
        >>> typed = modvr.Parameters.of(target=(4, 0.8), obstacle=(-9, 0.6), path=(8, 0.93))
        >>> routes = modvr.simulate(modvr.load()[0], typed, runs=20)
    """
    import pandas as pd

    policy = policy_of(supplied(trial, parameters, options).fit)
    walk = Walk.of(trial, policy.protocol)
    agents = (
        Agents.beside(walk, policy) if runs is None else Agents.beside(walk, policy, runs=runs, seed=seed)
    )
    finished = agents.finish()
    points = [len(run.route) for run in finished]
    x, y = np.concatenate([run.route for run in finished]).T
    return pd.DataFrame(
        {
            "run": np.repeat(np.arange(len(finished)), points),
            "t": np.concatenate([run.t for run in finished]),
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
    """Say what was looked at, in the trials that have gaze.

    Args:
        trials: The trials.
        study: The trials that each one's agent is fitted to; by default `trials`.
        tolerance_deg: Degrees by which gaze may miss what it is on.
        progress: Called with the number of trials done, and their total.
        **options: The agent's model and its settings; see `help(modvr)`.

    Returns:
        Three tables: `samples`, `fixations` and `summary`.
    """
    method = method_of(options)
    trials = listed(trials)
    others = trials if study is None else list(study)
    seeing = [trial for trial in trials if trial.track.gaze]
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
    models: Sequence[ModelChoice] = (),
    modules: ModuleChoice | Sequence[ModuleChoice] = (),
    seed: int = 0,
    overwrite: bool = False,
    progress: Progress = silent,
    **options: Unpack[ProtocolOptions],
) -> Path:
    """Write the paper's tables and figures for any trials.

    Args:
        trials: The trials.
        folder: Where to write the report.
        bayesian: Also run Bayesian IRL.
        walker: Also run the walker.
        models: More models to put beside the paper's. Those of loaded plug-ins always are.
        modules: More modules for the models that take them.
        seed: Of whatever is random.
        overwrite: Replace an earlier report.
        progress: Called with the work done, and its total.
        **options: The protocol and its settings. Unless a protocol is given, the study's own trials have the
            published one, and others the standard.

    Returns:
        The path of the report's page.
    """
    check_names(options, ProtocolOptions.__optional_keys__)
    trials = listed(trials)
    options.setdefault("protocol", conventions_for(trials))
    method = method_of(cast(Options, {**options, "modules": modules}), seed)
    added = [
        model for model, wanted in {registry.BAYESIAN: bayesian, registry.WALKER: walker}.items() if wanted
    ]
    added += [*map(chosen_model, models), *registry.loaded.models.values()]
    check_output_folder(as_path(folder), overwrite=overwrite)
    from modvr.export.study_report import write_study
    from modvr.paper.study import analyse

    results = analyse(_usable_groups(trials, method), method, progress, added)
    return write_study(results, as_path(folder), progress)


def worlds(
    folder: PathLike,
    *,
    animate: bool = False,
    seed: int = 0,
    overwrite: bool = False,
    progress: Progress = silent,
) -> Path:
    """Run the gridworld and driving experiments, which are all simulated.

    Args:
        folder: Where to write the report.
        animate: Also write a video of an episode of each.
        seed: Of the simulations.
        overwrite: Replace an earlier report.
        progress: Called with the work done, and its total.

    Returns:
        The path of the report's page.
    """
    seed = Method(seed=seed).seed
    folder = as_path(folder)
    check_output_folder(folder, overwrite=overwrite)
    from modvr.export.worlds_report import write_worlds
    from modvr.paper.world_experiments import run_experiments

    return write_worlds(run_experiments(seed, progress), folder, progress, seed=seed, animate=animate)


def _with_group(usable: Sequence[Trial], study: Iterable[Trial], method: Method) -> list[Trial]:
    """The usable trials, and those of the study that their fits may learn from."""
    pools = {method.split_for(trial).pool_key(trial) for trial in usable}
    chosen = set(usable)
    whole = dict.fromkeys([*(one for one in study if method.split_for(one).pool_key(one) in pools), *usable])
    return [trial for trial in whole if trial in chosen or not why_unusable(trial, method)]


def _usable_groups(trials: Sequence[Trial], method: Method) -> list[list[Trial]]:
    reasons = {trial: reason for trial in trials if (reason := why_unusable(trial, method))}
    usable = [trial for trial in trials if trial not in reasons]
    _require_any(usable, reasons, "fit")
    return groups(usable)


def _require_any(usable: Sized, reasons: dict[Trial, str], verb: str) -> None:
    if not len(usable):
        causes = (f"in {trial.name}, {reason}" for trial, reason in reasons.items())
        raise ModvrError(f"there is nothing to {verb}: {next(causes, 'no trial was given')}")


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
        fit = supplied(trial, saved, options, source_name(source)).fit
        if reason := why_unusable(trial, Method(fit.model, fit.protocol, definition=model_of(fit))):
            reasons[trial] = reason
        elif PATH.name in (named := fit.parameters.values) and not (
            trial.room.has_path or GOAL.name in named
        ):
            reasons[trial] = "the fit follows a path, and its room has none"
        else:
            fits[trial] = fit
    return fits, reasons
