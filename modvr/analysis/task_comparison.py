"""Differences between tasks, in fits that are pooled over people.

A person's decisions are not independent, so the intervals come from a jackknife that leaves out whole
people, or whole clips. The same people leave every task at once, which pairs the tasks that they all did.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from modvr.background.executor import each
from modvr.core.arrays import Floats
from modvr.core.errors import ModvrError
from modvr.core.parameters import Fit
from modvr.core.progress import Progress
from modvr.core.trial import Label, Trial, label_order
from modvr.irl.fit import fit_walks
from modvr.irl.method import Method, model_of
from modvr.irl.modular.fitting import NO_OBJECTS
from modvr.sim.walk import Walk

MOST_GROUPS = 10
"""With more people than this, they are left out in this many groups."""


@dataclass(frozen=True)
class Estimates:
    """One task's parameters, by module and name."""

    task: Label
    whole: dict[tuple[str, str], float]
    left_out: list[dict[tuple[str, str], float]]
    """Without each group in turn."""
    groups: int
    """How many of the groups did this task."""

    def replicates(self, key: tuple[str, str]) -> Floats:
        return np.array([values.get(key, np.nan) for values in self.left_out])


def compare_tasks(trials: Sequence[Trial], method: Method, progress: Progress) -> pd.DataFrame:
    """A row for each parameter and pair of tasks."""
    if len({trial.simulated for trial in trials}) > 1:
        raise ModvrError("some of these trials are simulated and some recorded; compare each on its own")
    by_task: dict[Label, list[Trial]] = defaultdict(list)
    for trial in sorted(trials, key=lambda trial: label_order(trial.task)):
        by_task[trial.task].append(trial)
    if len(by_task) < 2:
        raise ModvrError("comparing tasks takes trials of two or more tasks")
    one_person = len({trial.subject for trial in trials}) == 1
    units: dict[Hashable, int] = {}
    group_of = {}
    for trial in (trial for own in by_task.values() for trial in own):
        unit = trial if one_person or trial.subject is None else trial.subject
        group_of[trial] = units.setdefault(unit, len(units) % MOST_GROUPS)
    work = partial(_estimates, method=method, groups=min(len(units), MOST_GROUPS))
    tasks = [[(trial, group_of[trial]) for trial in own] for own in by_task.values()]
    found = each(work, tasks, progress, expected_s=method.fit_s * len(trials))
    rows = [row for first, second in combinations(found, 2) for row in _differences(first, second)]
    if not rows:
        raise ModvrError(f"the model {method.model} has no parameters that these tasks share")
    whole = "clips" if trials[0].in_crowd else "people"
    return pd.DataFrame(rows).assign(
        units="trials" if one_person else whole, model=method.model, simulated=trials[0].simulated
    )


def _estimates(members: list[tuple[Trial, int]], method: Method, groups: int) -> Estimates:
    walks = [(Walk.of(trial, method.protocol), group) for trial, group in members]
    whole = _values(fit_walks([walk for walk, _ in walks], method))
    present = {group for _, group in members}
    left_out = []
    for absent in range(groups):
        rest = [walk for walk, group in walks if group != absent]
        if absent not in present:
            left_out.append(whole)
        else:
            left_out.append(_values(fit_walks(rest, method)) if rest else {})
    return Estimates(members[0][0].task, whole, left_out, len(present))


def _values(fit: Fit) -> dict[tuple[str, str], float]:
    values = {}
    for module in (one for one in fit.parameters if one.not_identified != NO_OBJECTS):
        values[module.name, "reward"] = module.reward
        values[module.name, "discount"] = module.discount if module.reward else np.nan
    return values | {("", name): value for name, value in model_of(fit).columns(fit).items()}


def _differences(first: Estimates, second: Estimates) -> list[dict[str, object]]:
    rows: list[dict[str, object]] = []
    for key in (key for key in first.whole if key in second.whole):
        difference = second.whole[key] - first.whole[key]
        replicates = second.replicates(key) - first.replicates(key)
        standard_error = np.sqrt((len(replicates) - 1) * replicates.var())
        reach = standard_error * stdtrit(min(first.groups, second.groups) - 1, 0.975)
        rows.append(
            {
                "task": first.task,
                "other_task": second.task,
                "module": key[0] or None,
                "parameter": key[1],
                "value": first.whole[key],
                "other_value": second.whole[key],
                "difference": difference,
                "difference_low": difference - reach,
                "difference_high": difference + reach,
            }
        )
    return rows
