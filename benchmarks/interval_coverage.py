"""How often the 95% intervals hold the truth: `python benchmarks/interval_coverage.py STUDY`.

Choices are drawn from a known model in the real states of each subject and task, and fitted. "Repeated"
takes every third decision three times over, as a person who keeps to a choice would.
"""

import sys
from dataclasses import replace
from functools import partial

import numpy as np

import modvr
from modvr.background.executor import each
from modvr.background.threads import one_thread
from modvr.core.progress import silent
from modvr.irl.method import PAPER
from modvr.irl.modular.fitting import fit_modular
from modvr.irl.splits import groups
from modvr.sim.policies import Modular
from modvr.sim.values import draw_actions
from modvr.sim.walk import Walk

ROUNDS = 5
TRUTHS = {
    "task 4": modvr.Parameters.of(target=(2.6, 0.77), obstacle=(-7.0, 0.68), path=(7.0, 0.94)),
    "idle target": modvr.Parameters.of(target=(0.0, 0.77), obstacle=(-7.0, 0.68), path=(7.0, 0.94)),
}


def covered(truth: modvr.Parameters, repeats: int, case: tuple[int, list[modvr.Trial]]) -> list[bool]:
    """For each r and then each γ; and last, whether the target is called not identified."""
    rng = np.random.default_rng(case[0])
    parts = []
    for walk in map(Walk.of, case[1]):
        preferences = Modular(truth).preferences(walk.trial.room, walk.states[walk.deciding])
        drawn = replace(walk.decisions, chosen=draw_actions(preferences, rng.random(len(preferences))))
        parts.append(drawn[np.arange(len(drawn)) // repeats * repeats])
    with one_thread():
        found = fit_modular(parts, PAPER, intervals=True).parameters
    held = [
        (ends := getattr(found[true.name], f"{name}_interval"))[0] <= getattr(true, name) <= ends[1]
        for name in ("reward", "discount")
        for true in truth
    ]
    return [*held, found["target"].not_identified is not None]


if __name__ == "__main__":
    cases = list(enumerate([group[1:] for group in groups(modvr.load(sys.argv[1]))] * ROUNDS))
    print(
        "| truth, choices | r target | r obstacle | r path | γ target | γ obstacle | γ path | target "
        "flagged |"
    )
    print("| --- " * 8 + "|")
    for name, repeats in (("task 4", 1), ("task 4", 3), ("idle target", 1)):
        shares = np.mean(each(partial(covered, TRUTHS[name], repeats), cases, silent, expected_s=60), axis=0)
        choices = "repeated" if repeats > 1 else "independent"
        print(f"| {name}, {choices} | " + " | ".join(f"{share:.0%}" for share in shares) + " |")
