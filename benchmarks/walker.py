"""What the walker's r and γ mean: `python benchmarks/walker.py STUDY [recovery] [tasks] [reliability]`.

`models.py` has its accuracy, beside the other models'.
"""

import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

import modvr
from modvr.analysis.resampling import units_of
from modvr.background.executor import each
from modvr.background.threads import one_thread
from modvr.core.parameters import Gait
from modvr.core.progress import silent
from modvr.irl.splits import elsewhere, groups, theirs
from modvr.irl.walker.fitting import Optimum, fit_group, fit_person
from modvr.irl.walker.likelihood import score
from modvr.sim.agent import Agents
from modvr.sim.modules import modules_of
from modvr.sim.walk import Walk
from modvr.sim.walker.observed import observed
from modvr.sim.walker.policy import Walker

TRUTHS = 60
ROOMS = 8
RUNS_A_ROOM = 5
TRUE_RANGES = {
    "target": ((1.5, 6), (0.3, 0.9)),
    "obstacle": ((-3, -15), (0.1, 0.7)),
    "path": ((2, 15), (0.7, 0.95)),
}
"""Of r and of γ, about as widely as the fits to people range where the module matters to the task."""


def spread(work: partial, items: Sequence) -> list:
    return each(work, items, silent, expected_s=60)


def by_room(trials: Sequence[modvr.Trial]) -> list[list[modvr.Trial]]:
    numbers = units_of(trials).of_trial
    return [[trials[row] for row in np.flatnonzero(numbers == number)] for number in np.unique(numbers)]


def recovered(trials: Sequence[modvr.Trial], seed: int) -> list[dict]:
    """From one walker, all of whose modules are drawn at random."""
    rng = np.random.default_rng(seed)
    truth = modvr.Parameters.of(
        **{
            name: (rewards[0] * (rewards[1] / rewards[0]) ** rng.random(), rng.uniform(*discounts))
            for name, (rewards, discounts) in TRUE_RANGES.items()
        }
    )
    walks = []
    for trial in trials:
        agents = Agents.beside(
            Walk.of(trial), Walker(truth, Gait()), runs=RUNS_A_ROOM, seed=rng.integers(2**31)
        )
        for run in agents.finish():
            track = modvr.Track(run.t, run.route, simulated=True)
            contacts = trial.room.contact_times(run.t, run.route)
            walks.append(replace(trial, subject=1, trial=len(walks), track=track, contact_times=contacts))
    (fit,) = modvr.fit(walks, model="walker", intervals=True)
    return [
        {
            "module": true.name,
            "true r": true.reward,
            "r": found.reward,
            "γ error": abs(found.discount - true.discount),
            "r held": found.reward_interval[0] <= true.reward <= found.reward_interval[1],
            "γ held": found.discount_interval[0] <= true.discount <= found.discount_interval[1],
        }
        for true, found in zip(truth, fit.parameters, strict=True)
    ]


def recovery(study: modvr.Study) -> None:
    rooms = [trials[0] for trials in by_room(study.select(task=4))[:ROOMS]]
    table = pd.DataFrame([row for rows in spread(partial(recovered, rooms), range(TRUTHS)) for row in rows])
    print("| module | median r ÷ true r | middle 90% | error of γ | r in its interval | γ in its interval |")
    for name, rows in table.groupby("module", sort=False):
        low, median, high = (rows["r"] / rows["true r"]).quantile([0.05, 0.5, 0.95])
        print(
            f"| {name} | {median:.2f} | {low:.2f} to {high:.2f} | {rows['γ error'].mean():.2f} "
            f"| {rows['r held'].mean():.0%} | {rows['γ held'].mean():.0%} |"
        )


def log_likelihood(walk: Walk, optimum: Optimum) -> float:
    coordinates = optimum.posterior.coordinates
    gait = coordinates.gait(optimum.point.vector)
    seen = observed(walk, coordinates.modules, gait)
    return score([seen], coordinates.parameters(optimum.point.vector), gait).log_likelihood


def told(study: Sequence[modvr.Trial], tested: Sequence[modvr.Trial]) -> list[dict]:
    """For each trial of one room: the task whose fit, made in the other rooms, makes it likeliest."""
    modules = modules_of([tested[0].room], ())
    others = elsewhere(tested[0], study)
    by_group: dict[modvr.Trial, dict] = {trial: {} for trial in tested}
    by_person: dict[modvr.Trial, dict] = {trial: {} for trial in tested}
    with one_thread():
        for task in sorted({trial.task for trial in study}):
            group = [trial for trial in others if trial.task == task]
            everyone = fit_group([Walk.of(trial) for trial in group], modules)
            for trial in tested:
                person = fit_person([Walk.of(own) for own in theirs(trial, group)], everyone)
                by_group[trial][task] = log_likelihood(Walk.of(trial), everyone)
                by_person[trial][task] = log_likelihood(Walk.of(trial), person)
    return [
        {
            "task": trial.task,
            "by the group's fits": max(by_group[trial], key=by_group[trial].get) == trial.task,
            "by the person's fits": max(by_person[trial], key=by_person[trial].get) == trial.task,
        }
        for trial in tested
    ]


def tasks(study: modvr.Study) -> None:
    by_rooms = spread(partial(told, study.trials), by_room(study.trials))
    halves = ("development", "other")
    table = pd.DataFrame(
        [row | {"half": halves[room % 2]} for room, rows in enumerate(by_rooms) for row in rows]
    )
    shares = table.filter(like="by the")
    print(pd.concat([shares.groupby(table[key]).mean() for key in ("task", "half")]).round(3).to_string())
    print(shares.mean().round(3).to_string())


def halves_fitted(trials: Sequence[modvr.Trial]) -> list[dict]:
    """Each person's odd and even trials of one task. The two fits share no trial, nor do their groups'."""
    modules = modules_of([trials[0].room], ())
    rows = []
    with one_thread():
        for half in (0, 1):
            people = [[Walk.of(trial) for trial in own[half::2]] for own in groups(trials)]
            everyone = fit_group([walk for walks in people for walk in walks], modules)
            for walks in people:
                person = fit_person(walks, everyone)
                parameters = person.posterior.coordinates.parameters(person.point.vector)
                gait = person.posterior.coordinates.gait(person.point.vector)
                rows.append(
                    {"task": trials[0].task, "subject": walks[0].trial.subject, "half": half}
                    | {f"normalised r, {name}": r for name, r in parameters.normalised_rewards().items()}
                    | {f"γ, {module.name}": module.discount for module in parameters}
                    | {"side": gait.side_m, "sway": gait.sway_m, "speed": gait.speed_m_s}
                )
    return rows


def reliability(study: modvr.Study) -> None:
    """The correlation over people between the halves, stepped up by Spearman and Brown's rule."""
    by_task = [study.select(task=task).trials for task in sorted({trial.task for trial in study})]
    table = pd.DataFrame([row for rows in spread(partial(halves_fitted), by_task) for row in rows])
    table = table.set_index(["task", "half", "subject"])
    correlations = pd.DataFrame(
        {task: table.loc[task].loc[0].corrwith(table.loc[task].loc[1]) for task in table.index.unique("task")}
    )
    correlations["mean"] = correlations.mean(axis=1)
    print((2 * correlations / (1 + correlations.abs())).round(2).to_string())


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (recovery, tasks, reliability)}
    for name in sys.argv[2:] or jobs:
        jobs[name](modvr.load(sys.argv[1]))
