"""Every fit and run that the paper's tables and figures need."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import pandas as pd

from modvr.analysis.comparison import held_out_table
from modvr.analysis.evaluation import INTERVALS_S, Scored, folds_of
from modvr.analysis.held_out import HeldOut, score_folds
from modvr.background.executor import each
from modvr.core.arrays import Floats
from modvr.core.errors import ModvrError
from modvr.core.parameters import Fit, Parameters
from modvr.core.progress import Progress
from modvr.core.protocol import PAPER_PROTOCOL
from modvr.core.trial import Trial, label_order
from modvr.irl import registry
from modvr.irl.fit import fit_walks
from modvr.irl.method import Method, policy_of
from modvr.irl.model import Model
from modvr.paper.published import TABLE_2, is_published_study
from modvr.sim.agent import CLOUD_RUNS, Agents
from modvr.sim.walk import Walk

CLOUDS_A_TASK = 3
MOST_CLOUD_TASKS = 6
Row = dict[str, object]


def compared_models(added: Sequence[Model]) -> list[Model]:
    """Those of Table 2 in its order, then the added ones, then the baseline. Bayesian IRL must be added."""
    published = [registry.BUILT_IN[name] for name in TABLE_2]
    quick = [model for model in published if model != registry.BAYESIAN or model in added]
    return [*(model for model in dict.fromkeys([*quick, *added]) if not model.is_baseline), registry.BASELINE]


@dataclass(frozen=True, eq=False)
class TrialCloud:
    trial: Trial
    fit: Fit
    routes: list[Floats]


@dataclass(frozen=True, eq=False)
class StudyResults:
    """In the tables, subjects and tasks are text."""

    trials: Sequence[Trial]
    method: Method
    held_out: pd.DataFrame
    """`evaluate`'s rows for every model; empty if no trial can be held out."""
    fits: pd.DataFrame
    """A row a module of each fit of the full model. `fitted_to` is all trials, other trials or one trial."""
    clouds: list[list[TrialCloud]]
    models: list[Model]
    """In the order of the tables."""
    added_clouds: dict[Model, list[list[TrialCloud]]]
    """Of the same trials, for each model that is not in the paper."""
    comparison: pd.DataFrame
    """Every model that could be held out, beside the baselines; empty if they share no trial."""

    @property
    def simulated(self) -> bool:
        return self.trials[0].simulated

    @property
    def published(self) -> bool:
        """Whether the paper's own figures are for this very analysis."""
        return (
            self.method.protocol == PAPER_PROTOCOL
            and not self.method.modules
            and is_published_study(self.trials)
        )


def analyse(
    groups: Sequence[Sequence[Trial]], method: Method, progress: Progress, added: Sequence[Model] = ()
) -> StudyResults:
    """`groups` holds the usable trials of each subject and task, and `method` is the full model's."""
    trials = [trial for group in groups for trial in group]
    if len({trial.simulated for trial in trials}) > 1:
        raise ModvrError("some of these trials are simulated and some recorded; analyse each kind on its own")
    models = compared_models(added)
    scores = _held_out(trials, method, models, progress)
    expected_s = len(trials) * method.fit_s + len(groups) * INTERVALS_S
    own_fits = each(partial(_own_fits, method=method), groups, progress, expected_s=expected_s)
    full = scores[method.model]
    held_out: list[Row] = []
    fits: list[Row] = []
    for number, (group, (whole, *singles)) in enumerate(zip(groups, own_fits, strict=True), start=1):
        labels = _labels(number, group[0])
        held_out += [found[one].row | labels for found in scores.values() for one in group if one in found]
        fits += _module_rows(whole, labels | {"fitted_to": "all trials", "trial": None})
        for trial in (trial for trial in group if trial in full and not trial.in_crowd):
            fits += _module_rows(
                full[trial].fit, labels | {"fitted_to": "other trials", "trial": trial.trial}
            )
        for single in singles:
            fits += _module_rows(single, labels | {"fitted_to": "one trial", "trial": single.trials[0]})
    shown = _cloud_trials([group for group in groups if group[0] in full])
    clouds = {
        model: _clouds(shown, scores[model.name], method.seed)
        for model in models
        if model == method.definition or not (model.name in TABLE_2 or model.is_baseline)
    }
    whole_fits = {trial: own[0] for group, own in zip(groups, own_fits, strict=True) for trial in group}
    full_clouds = [
        [_with_doubts(cloud, whole_fits[cloud.trial]) for cloud in row]
        for row in clouds.pop(method.definition)
    ]
    comparison = held_out_table({name: found for name, found in scores.items() if found}, trials, method.seed)
    return StudyResults(
        trials, method, pd.DataFrame(held_out), pd.DataFrame(fits), full_clouds, models, clouds, comparison
    )


def _held_out(trials: Sequence[Trial], full: Method, models: Sequence[Model], progress: Progress) -> HeldOut:
    """The baseline is scored where the full model is."""
    testable = [trial for fold in folds_of(trials, trials, full) for trial in fold.tested]
    folds = {}
    for model in models:
        method = full.with_model(model)
        usable = [trial for trial in trials if not model.why_unusable(trial, method)]
        folds[method] = folds_of(testable if model.is_baseline else usable, usable, method)
    return score_folds(folds, progress)


def task_text(trial: Trial) -> str:
    return "(not given)" if trial.task is None else str(trial.task)


def _labels(number: int, trial: Trial) -> Row:
    return {
        "subject": f"(unknown {number})" if trial.subject is None else str(trial.subject),
        "task": task_text(trial),
    }


def _own_fits(trials: Sequence[Trial], method: Method) -> list[Fit]:
    """The fit to all of one person's trials of a task, and then those to each of them alone."""
    walks = [Walk.of(trial, method.protocol) for trial in trials]
    alone = walks if len(walks) > 1 and not trials[0].in_crowd else []
    return [fit_walks(walks, method, intervals=True), *(fit_walks([walk], method) for walk in alone)]


def _module_rows(fit: Fit, labels: Row) -> list[Row]:
    shares = fit.parameters.normalised_rewards()
    nothing = (None, None)
    return [
        {
            **labels,
            "module": module.name,
            "reward": module.reward,
            "normalised_reward": shares[module.name],
            "discount": module.discount
            if module.reward
            else float("nan"),  # with no reward it has no estimate
            "halves_in_m": fit.halves_in(module) if module.reward else float("nan"),
            **dict(zip(("reward_low", "reward_high"), module.reward_interval or nothing, strict=True)),
            **dict(zip(("discount_low", "discount_high"), module.discount_interval or nothing, strict=True)),
            "not_identified": module.not_identified,
            "decisions": fit.decisions,
            "log_likelihood": fit.log_likelihood,
            "converged": fit.converged,
            "simulated": fit.simulated,
        }
        for module in fit.parameters
    ]


def _cloud_trials(groups: Sequence[Sequence[Trial]]) -> list[list[Trial]]:
    """The first subjects in each task's most walked room: chosen by rule, never by how well they fit."""
    by_task = defaultdict(list)
    for group in groups:
        by_task[group[0].task].append(group)
    rows = []
    for task in sorted(by_task, key=label_order)[:MOST_CLOUD_TASKS]:
        walked = Counter(trial.room.fingerprint for group in by_task[task] for trial in group)
        ranks = {room: rank for rank, (room, _) in enumerate(walked.most_common())}
        picks = [min(group, key=lambda trial: ranks[trial.room.fingerprint]) for group in by_task[task]]
        rows.append(sorted(picks, key=lambda trial: ranks[trial.room.fingerprint])[:CLOUDS_A_TASK])
    return rows


def _clouds(shown: list[list[Trial]], scores: dict[Trial, Scored], seed: int) -> list[list[TrialCloud]]:
    rows = [[_cloud(trial, scores[trial].fit, seed) for trial in row if trial in scores] for row in shown]
    return [row for row in rows if row]


def _with_doubts(cloud: TrialCloud, whole: Fit) -> TrialCloud:
    """A held-out fit has no intervals. What all of a person's trials do not identify, fewer do not either."""
    doubts = {module.name: module.not_identified for module in whole.parameters}
    modules = tuple(
        replace(module, not_identified=module.not_identified or doubts.get(module.name))
        for module in cloud.fit.parameters
    )
    return replace(cloud, fit=replace(cloud.fit, parameters=Parameters(modules)))


def _cloud(trial: Trial, fit: Fit, seed: int) -> TrialCloud:
    agents = Agents.beside(Walk.of(trial, fit.protocol), policy_of(fit), runs=CLOUD_RUNS, seed=seed)
    return TrialCloud(trial, fit, [run.route for run in agents.finish()])
