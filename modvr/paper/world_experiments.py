"""The experiments of Appendix 1 and the poster, on modvr's own simulators."""

from dataclasses import dataclass
from functools import partial
from operator import call

import numpy as np
import pandas as pd

from modvr.background.executor import each
from modvr.background.threads import one_thread
from modvr.core.arrays import Floats
from modvr.core.decisions import Decisions, ModuleDistances
from modvr.core.parameters import Parameters
from modvr.core.progress import Progress
from modvr.irl.method import PAPER
from modvr.irl.modular.fitting import Restrictions, fit_modular
from modvr.paper.bayesian_gridworld import bayesian_q
from modvr.paper.published import ESTIMATES, TRUTHS
from modvr.paper.worlds import (
    GRID_CELLS,
    GRID_EPISODE_STEPS,
    Episodes,
    drive,
    grid_landings,
    grid_layout,
    manhattan,
    walk_gridworld,
)
from modvr.sim.values import draw_actions, module_values

WORLDS = 10
DRIVES = 5
GRID_EPISODES = 60
ROAD_EPISODES = 300
FOUR_MODULES = Parameters.of(a=(5, 0.7), b=(10, 0.6), c=(-5, 0.3), d=(-10, 0.2))
AGREEMENT_SAMPLES = (10, 30, 100, 300, 1000, 3000)
# A reward of -0.0 marks an idle module that the fit is told is an obstacle, as in the authors' log.
TWO_OF_TEN = Parameters.of(
    **{str(i): {0: (5, 0.7), 5: (-15, 0.2)}.get(i, (0.0 if i < 5 else -0.0, 0.5)) for i in range(10)}
)
SPARSE_SAMPLES = (100, 300, 1000, 3000)
SPARSITIES = (0.0, 0.1, 0.25, 1.0)

Rows = list[dict[str, object]]


@dataclass(frozen=True, eq=False)
class WorldResults:
    """Each has a row for every estimate, from which the report takes its means."""

    recovery: pd.DataFrame
    agreement: pd.DataFrame
    sparsity: pd.DataFrame


def run_experiments(seed: int, progress: Progress) -> WorldResults:
    jobs = [partial(_agreement, seed)]
    jobs += [partial(_sparsity, seed, world) for world in range(WORLDS)]
    jobs += [
        partial(_recovery, seed, name, run)
        for name in TRUTHS
        for run in range(DRIVES if "driver" in name else WORLDS)
    ]
    agreement, *rest = each(call, jobs, progress, expected_s=30)
    sparsity, recovery = ([row for rows in part for row in rows] for part in (rest[:WORLDS], rest[WORLDS:]))
    return WorldResults(
        *(pd.DataFrame(rows).assign(simulated=True) for rows in (recovery, agreement, sparsity))
    )


def episodes_of(name: str, seed: int, run: int = 0) -> Episodes:
    truth = TRUTHS[name]
    rng = np.random.default_rng([seed, list(TRUTHS).index(name), run])
    if "driver" in name:
        return drive(truth, ROAD_EPISODES, rng)
    return walk_gridworld(truth, grid_layout(len(truth.modules), 10, rng), GRID_EPISODES, rng)


def _fitted(decisions: Decisions, sparsity: float | None = None) -> Parameters:
    with one_thread():
        return fit_modular([decisions], PAPER, Restrictions(sparsity=sparsity)).parameters


def _recovery(seed: int, name: str, run: int) -> Rows:
    found = _fitted(episodes_of(name, seed, run).decisions())
    return [
        {
            "experiment": name,
            "run": run,
            "module": true.name,
            "parameter": parameter,
            "truth": getattr(true, parameter),
            "estimate": getattr(found[true.name], parameter),
            "published": published[i],
        }
        for parameter, published in ESTIMATES[name].items()
        for i, true in enumerate(TRUTHS[name])
    ]


def _sparsity(seed: int, world: int) -> Rows:
    rng = np.random.default_rng([seed, 10, world])
    episodes = max(SPARSE_SAMPLES) // GRID_EPISODE_STEPS
    decisions = walk_gridworld(TWO_OF_TEN, grid_layout(10, 10, rng), episodes, rng).decisions()

    def error(samples: int, sparsity: float) -> float:
        found = _fitted(decisions[:samples], sparsity)
        return float(np.mean([(found[true.name].reward - true.reward) ** 2 for true in TWO_OF_TEN]))

    return [
        {"world": world, "samples": samples, "sparsity": sparsity, "reward_mse": error(samples, sparsity)}
        for samples in SPARSE_SAMPLES
        for sparsity in SPARSITIES
    ]


def _agreement(seed: int) -> Rows:
    """Both methods get the same softmax choices at random cells of a world whose objects stay."""
    rng = np.random.default_rng([seed, 11])
    landings = grid_landings(GRID_CELLS)
    cases = []
    counts = []
    for world in range(WORLDS):
        distances = manhattan(landings, list(grid_layout(4, 4, rng)[:, None]))
        truth = np.sum(module_values(FOUR_MODULES, distances), axis=0)
        cells = rng.integers(len(GRID_CELLS), size=max(AGREEMENT_SAMPLES))
        chosen = draw_actions(truth[cells], rng.random(len(cells)))
        modules = (
            ModuleDistances(m.name, int(np.sign(m.reward)), d[cells])
            for m, d in zip(FOUR_MODULES, distances, strict=True)
        )
        decisions = Decisions(chosen, tuple(modules))
        for samples in AGREEMENT_SAMPLES:
            modular = np.sum(module_values(_fitted(decisions[:samples]), distances), axis=0)
            cases.append((world, samples, truth, modular))
            counts.append(np.zeros(truth.T.shape, dtype=np.float32))
            np.add.at(counts[-1], (chosen[:samples], cells[:samples]), 1)
    bayesian = bayesian_q(np.stack(counts, axis=-1), rng).T
    return [
        {"world": world, "samples": samples, "method": method, "policy_agreement": _share_agreeing(q, truth)}
        for (world, samples, truth, modular), theirs in zip(cases, bayesian, strict=True)
        for method, q in (("Modular IRL", modular), ("Bayesian IRL", theirs))
    ]


def _share_agreeing(q: Floats, truth: Floats) -> float:
    """Where several actions are truly best, any of them agrees."""
    return float((truth[np.arange(len(q)), q.argmax(axis=1)] > truth.max(axis=1) - 1e-9).mean())
