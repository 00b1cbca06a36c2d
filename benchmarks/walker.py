"""The walker's results: `python benchmarks/walker.py STUDY [comparison] [ablation] [recovery]`."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

import modvr
from modvr.analysis.evaluation import Fold, folds_of, score
from modvr.analysis.routes import cloud_coverage, route_gap
from modvr.background.executor import each
from modvr.background.threads import one_thread
from modvr.core.geometry import arc_length
from modvr.core.parameters import Gait
from modvr.core.progress import silent
from modvr.core.protocol import STANDARD_PROTOCOL
from modvr.core.room import rooms_alike
from modvr.irl.method import Method, policy_of
from modvr.irl.registry import WALKER
from modvr.irl.splits import elsewhere, peers
from modvr.irl.training import train_for
from modvr.irl.walker import routes as walker_routes
from modvr.irl.walker import steps as walker_steps
from modvr.irl.walker.fitting import as_fit, fit_group
from modvr.irl.walker.routes import EFFORT, TURNING, Prior, parameters_of
from modvr.sim.agent import CLOUD_RUNS, Agents
from modvr.sim.walk import Walk
from modvr.sim.walker import Walker

MEASURES = ["angular_difference_deg", "route_gap_m", "targets_collected", "obstacles_hit", "arrived"]
NOTHING = -14.0
FIRMLY = 1e4
TRUTHS = 60
WALKERS_A_ROOM = 5


def held_at(prior: Prior, which: int | slice, value: float) -> Prior:
    mean = prior.mean.copy()
    weight = prior.weight.copy()
    mean[which] = value
    weight[which] = FIRMLY
    return Prior(mean, weight)


ABLATIONS = {
    "the group's fit alone": {},
    **{
        f"no {name}": {"routes": held_at(walker_routes.VAGUE, index, NOTHING)}
        for name, index in {
            "target": 0,
            "obstacle": 2,
            "path": 4,
            "effort": EFFORT,
            "turning": TURNING,
        }.items()
    },
    "no momentum": {"steps": held_at(walker_steps.VAGUE, slice(1, None), 0)},
    "no plan in predictions": {"steps": held_at(walker_steps.VAGUE, 0, 0)},
}


def spread(work: partial, items: Sequence) -> list:
    return each(work, items, silent, expected_s=60)


def route(trial: modvr.Trial) -> np.ndarray:
    walk = Walk.of(trial)
    return walk.states.position[walk.start :]


def baselines(study: modvr.Study, trial: modvr.Trial) -> dict[str, float]:
    walk = Walk.of(trial)
    alike = peers(trial, study)
    others = [one for one in alike if one.subject != trial.subject and one.room.same_layout(trial.room)]
    runs = Agents.beside(walk, policy_of(train_for(trial, alike).fit), runs=CLOUD_RUNS, seed=0).finish()
    gaps = [route_gap(route(trial), route(one)) for one in others]
    return {
        "task": trial.task,
        "another person's gap": np.mean(gaps or np.nan),
        "paper's band": cloud_coverage(walk, runs),
    }


def comparison(study: modvr.Study) -> None:
    table = modvr.evaluate(study, model=WALKER)
    sizes = table.filter(like="reward_").abs()
    table = table.join(sizes.div(sizes.sum(axis=1), axis=0).add_prefix("normalised_"))
    numbers = table.drop(columns=["subject", "trial", "model", "protocol"]).astype(float)
    print(numbers.groupby("task").mean().T.assign(all=numbers.mean()).round(3).to_string())
    chosen_on = table.subject.isin(sorted(set(table.subject))[::2]).rename("form chosen on")
    print(table.groupby(chosen_on)[MEASURES].mean().round(3).to_string())
    rest = pd.DataFrame([baselines(study, trial) for trial in study])
    print(rest.groupby("task").mean().T.assign(all=rest.mean()).round(3).to_string())


def ablated(priors: dict[str, Prior], fold: Fold) -> list[dict]:
    with one_thread():
        group = fit_group([Walk.of(trial) for trial in elsewhere(fold.tested[0], fold.pool)], **priors)
    return [score(Walk.of(trial), as_fit(group, STANDARD_PROTOCOL), clouds=False) for trial in fold.tested]


def ablation(study: modvr.Study) -> None:
    folds = folds_of(study.trials, study.trials, Method(WALKER.name))
    for name, priors in ABLATIONS.items():
        table = pd.DataFrame([row for rows in spread(partial(ablated, priors), folds) for row in rows])
        means = table.groupby("task").mean(numeric_only=True)
        off = [(means[count] - means[f"person_{count}"]).abs().mean() for count in MEASURES[2:4]]
        print(
            f"| {name} | {table.angular_difference_deg.mean():.1f} | {table.route_gap_m.mean():.3f} "
            f"| {off[0]:.2f} | {off[1]:.2f} | {table.arrived.mean():.0%} |",
            flush=True,
        )


def recovered(trials: Sequence[modvr.Trial], seed: int) -> list[dict]:
    """From a walker drawn at random, over about the range that people's fits span."""
    rng = np.random.default_rng(seed)
    walks = []
    truth = parameters_of(rng.uniform(*np.log([[1, 0.1, 1, 0.05, 2, 0.3], [15, 0.4, 30, 0.2, 15, 1.2]])))
    for trial in trials:
        policy = Walker(truth, Gait())
        room = trial.room
        for run in Agents.beside(
            Walk.of(trial), policy, runs=WALKERS_A_ROOM, seed=seed + len(walks)
        ).finish():
            t = arc_length(run.route) / policy.speed_m_s
            track = modvr.Track(t, run.route, simulated=True)
            walks.append(
                replace(trial, subject=1, track=track, contact_times=room.contact_times(t, run.route))
            )
    found = modvr.fit(walks, model=WALKER)[0].parameters
    return [
        {
            "module": true.name,
            "true share": truth.normalised_rewards()[true.name],
            "share": found.normalised_rewards()[true.name],
            "true log r": np.log(abs(true.reward)),
            "log r": np.log(abs(one.reward)),
            "γ error": abs(one.discount - true.discount),
            "r held": one.reward_interval[0] <= true.reward <= one.reward_interval[1],
            "γ held": one.discount_interval[0] <= true.discount <= one.discount_interval[1],
        }
        for true, one in zip(truth, found, strict=True)
    ]


def recovery(study: modvr.Study) -> None:
    trials = study.select(task=4)
    rooms = [trials[rows[0]] for rows in rooms_alike([trial.room for trial in trials])][:8]
    table = pd.DataFrame([row for rows in spread(partial(recovered, rooms), range(TRUTHS)) for row in rows])
    for name, rows in table.groupby("module", sort=False):
        print(
            f"| {name} | {rows['log r'].corr(rows['true log r']):.2f} "
            f"| {np.exp((rows['log r'] - rows['true log r']).median()):.2f} "
            f"| {(rows.share - rows['true share']).abs().mean():.2f} | {rows['γ error'].mean():.2f} "
            f"| {rows['r held'].mean():.0%} | {rows['γ held'].mean():.0%} |"
        )


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (comparison, ablation, recovery)}
    for name in sys.argv[2:] or jobs:
        jobs[name](modvr.load(sys.argv[1]))
