"""Every fit and run that the paper's tables and figures need."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import pandas as pd

from modvr.analysis.evaluation import Part, evaluate_part, expected_fit_s, parts_of
from modvr.core.arrays import Floats
from modvr.core.errors import ModvrError
from modvr.core.parallel import each
from modvr.core.parameters import Fit
from modvr.core.progress import Progress
from modvr.core.protocol import PAPER_PROTOCOL
from modvr.core.trial import Trial, label_order
from modvr.irl.fit import fit_walks, why_unusable
from modvr.irl.method import WALKER, Method, policy_of
from modvr.irl.training import train_for
from modvr.paper.published import is_published_study
from modvr.sim.agent import CLOUD_RUNS, Agents
from modvr.sim.walk import Walk

COMPARED = (
    "bayesian",
    "fixed-0.1",
    "fixed-0.5",
    "fixed-0.99",
    "binary-reward",
    "paper",
    WALKER,
    "keep-heading",
)
"""In the order of Table 2."""
CLOUDS_A_TASK, MOST_CLOUD_TASKS = 3, 6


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
    walker: bool
    """Whether it was asked for."""
    walker_clouds: list[list[TrialCloud]]
    """Of the same trials."""

    @property
    def simulated(self) -> bool:
        return self.trials[0].simulated

    @property
    def published(self) -> bool:
        """Whether the paper's own figures are for this very analysis."""
        return self.method.protocol == PAPER_PROTOCOL and is_published_study(self.trials)


def analyse(
    groups: Sequence[Sequence[Trial]], method: Method, progress: Progress, *, bayesian: bool, walker: bool
) -> StudyResults:
    """`groups` holds the usable trials of each subject and task."""
    trials = [trial for group in groups for trial in group]
    if len({trial.simulated for trial in trials}) > 1:
        raise ModvrError("some of these trials are simulated and some recorded; analyse each kind on its own")
    models = [model for model in COMPARED if model != WALKER and (bayesian or model != "bayesian")]
    methods = [method.with_model(model) for model in models]
    expected_s = len(trials) * sum(map(expected_fit_s, methods))
    results = each(
        partial(_analyse_group, methods=methods),
        list(enumerate(groups, start=1)),
        progress,
        expected_s=expected_s,
    )
    held_out, fits = (pd.DataFrame([row for result in results for row in result[part]]) for part in (0, 1))
    clouds, walker_clouds = _clouds(groups, method), []
    if walker:
        walking = method.with_model(WALKER)
        usable = [trial for trial in trials if not why_unusable(trial, walking)]
        parts = parts_of(usable, usable, walking)
        expected_s = len(usable) * expected_fit_s(walking)
        scored = each(partial(evaluate_part, methods=[walking]), parts, progress, expected_s=expected_s)
        found = {
            trial: one
            for part, ones in zip(parts, scored, strict=True)
            for trial, one in zip(part.tested, ones, strict=True)
        }
        rows = [
            found[trial][0] | _labels(number, trial)
            for number, group in enumerate(groups, start=1)
            for trial in group
            if trial in found
        ]
        held_out = pd.concat([held_out, pd.DataFrame(rows)], ignore_index=True)
        for row in clouds:
            own = [_cloud(one.trial, found[one.trial][1], method.seed) for one in row if one.trial in found]
            walker_clouds += [own] * bool(own)
    return StudyResults(trials, method, held_out, fits, clouds, walker, walker_clouds)


def _labels(number: int, trial: Trial) -> dict[str, str]:
    return {
        "subject": f"(unknown {number})" if trial.subject is None else str(trial.subject),
        "task": "(not given)" if trial.task is None else str(trial.task),
    }


def _analyse_group(
    numbered: tuple[int, Sequence[Trial]], methods: Sequence[Method]
) -> tuple[list[dict[str, object]], ...]:
    number, trials = numbered
    first, full = trials[0], Method(protocol=methods[-1].protocol)
    labels = _labels(number, first)
    walks = [Walk.of(trial, full.protocol) for trial in trials]
    usable = [method for method in methods if not why_unusable(first, method)]
    scores = evaluate_part(Part(tuple(trials), tuple(trials)), usable) if len(trials) > 1 else []
    fits: list[tuple[str, object, Fit]] = [("all trials", None, fit_walks(walks, full, intervals=True))]
    fits += [("other trials", row["trial"], fit) for row, fit in scores if fit.model == full.model]
    fits += [("one trial", walk.trial.trial, fit_walks([walk], full)) for walk in walks if len(walks) > 1]
    module_rows = [
        labels | {"fitted_to": kind, "trial": trial} | row
        for kind, trial, fit in fits
        for row in _module_rows(fit)
    ]
    return [row | labels for row, _ in scores], module_rows


def _module_rows(fit: Fit) -> list[dict[str, object]]:
    shares, nothing = fit.parameters.normalised_rewards(), (None, None)
    return [
        {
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


def _clouds(groups: Sequence[Sequence[Trial]], method: Method) -> list[list[TrialCloud]]:
    """The first subjects in each task's most walked room: chosen by rule, never by how well they fit."""
    by_task = defaultdict(list)
    for group in groups:
        if len(group) > 1:
            by_task[group[0].task].append(group)
    rows = []
    for task in sorted(by_task, key=label_order)[:MOST_CLOUD_TASKS]:
        walked = Counter(trial.room.fingerprint for group in by_task[task] for trial in group)
        ranks = {room: rank for rank, (room, _) in enumerate(walked.most_common())}
        picks = [
            (min(group, key=lambda trial: ranks[trial.room.fingerprint]), group) for group in by_task[task]
        ]
        picks.sort(key=lambda pick: ranks[pick[0].room.fingerprint])
        rows.append(
            [
                _cloud(trial, train_for(trial, group, method).fit, method.seed)
                for trial, group in picks[:CLOUDS_A_TASK]
            ]
        )
    return rows


def _cloud(trial: Trial, fit: Fit, seed: int) -> TrialCloud:
    agents = Agents.beside(Walk.of(trial, fit.protocol), policy_of(fit), runs=CLOUD_RUNS, seed=seed)
    return TrialCloud(trial, fit, [run.route for run in agents.finish()])
