"""Fitting any model to walks, or a modular one to a decision log."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from modvr.core import limits
from modvr.core.arrays import Floats
from modvr.core.decisions import DecisionLog
from modvr.core.errors import ModvrError
from modvr.core.geometry import arc_length
from modvr.core.own_modules import own_modules
from modvr.core.parallel import one_thread
from modvr.core.parameters import Fit, ModuleParameters, Parameters
from modvr.core.trial import Label, Trial
from modvr.irl.bayesian import fit_bayesian
from modvr.irl.method import OWN_FITTING, PAPER, WALKER, Method
from modvr.irl.modular import fit_modular
from modvr.sim.walk import Walk

USUAL_DISTANCES = (3, 100)
RELEVANT: dict[Label, tuple[str, ...]] = {
    1: ("path",),
    2: ("path", "obstacle"),
    3: ("path", "target"),
    4: ("path", "target", "obstacle"),
}
"""The modules that each task's instructions name."""


def why_unusable(trial: Trial, method: Method = PAPER) -> str | None:
    """Why the model can learn nothing from a trial, if so."""
    if not trial.room.has_path:
        return "its room has no path"
    if method.model == "binary-reward" and trial.task not in RELEVANT:
        return "binary rewards are set by the task, which must be one of 1 to 4"
    if method.model == WALKER and arc_length(trial.room.waypoints)[-1] > limits.WALKER_PATH_M:
        return f"its path is over the {limits.WALKER_PATH_M} m that the walker can plan"
    if not len(Walk.of(trial, method.protocol).deciding):
        return f"no step is walked {method.protocol.exclusion_m:g} m clear of the path's ends"
    return None


def fit_walks(
    walks: Sequence[Walk], method: Method = PAPER, *, intervals: bool = False, group: Sequence[Trial] = ()
) -> Fit:
    """One fit to usable walks of one task. The walker's is drawn towards a `group` that holds them."""
    trials = [walk.trial for walk in walks]
    task = _shared({trial.task for trial in trials})
    with one_thread():
        if method.model == "keep-heading":
            fit = Fit(
                model=method.model,
                decisions=sum(len(walk.deciding) for walk in walks),
                protocol=method.protocol,
            )
        elif method.model == WALKER:
            from modvr.irl.walker import fit_walker  # SciPy is slow to import

            fit = fit_walker(walks, group or trials, method.protocol)
        elif method.model == "bayesian":
            fit = fit_bayesian(walks, method)
        else:
            parts = [walk.decisions for walk in walks]
            fit = fit_modular(parts, method, relevant=RELEVANT.get(task), intervals=intervals)
    return replace(
        fit,
        subject=_shared({trial.subject for trial in trials}),
        task=task,
        trials=tuple(trial.trial for trial in trials),
        simulated=any(trial.simulated for trial in trials),
    )


def fit_trials(
    trials: Sequence[Trial], method: Method = PAPER, *, intervals: bool = False, group: Sequence[Trial] = ()
) -> Fit:
    walks = [Walk.of(trial, method.protocol) for trial in trials]
    return fit_walks(walks, method, intervals=intervals, group=group)


def fit_log(log: DecisionLog, method: Method = PAPER, *, intervals: bool = False) -> Fit:
    if method.model in OWN_FITTING:
        raise ModvrError(f"the model {method.model} needs a room, and {log.path} is a decision log")
    if settled := sorted(method.protocol.departures().keys() - {"eta"}) or list(own_modules(method.protocol)):
        raise ModvrError(
            f"{settled[0]} cannot be set for {log.path}: a decision log's distances are already made"
        )
    as_given = method.fixed_discount is not None or method.grid is not None
    units = [1.0 if as_given else _working_unit(module.distances) for module in log.decisions.modules]
    scaled = tuple(
        replace(module, distances=module.distances / unit)
        for module, unit in zip(log.decisions.modules, units, strict=True)
    )
    with one_thread():
        fit = fit_modular([replace(log.decisions, modules=scaled)], method, intervals=intervals)
    modules = (_per_own_unit(module, unit) for module, unit in zip(fit.parameters, units, strict=True))
    return replace(fit, parameters=Parameters(tuple(modules)), discount_unit_m=None, log=str(log.path))


def _working_unit(distances: Floats) -> float:
    """The starts and bounds of γ suit distances of a few units, so others are rescaled for the fit."""
    counted = distances[np.isfinite(distances) & (distances > 0)]
    usual = float(np.median(counted)) if len(counted) else 1.0
    suits = usual <= USUAL_DISTANCES[1] and (usual >= USUAL_DISTANCES[0] or not (counted % 1).any())
    return 1.0 if suits else 10.0 ** math.floor(math.log10(usual / USUAL_DISTANCES[0]))


def _per_own_unit(module: ModuleParameters, unit: float) -> ModuleParameters:
    ends = module.discount_interval and (
        module.discount_interval[0] ** (1 / unit),
        module.discount_interval[1] ** (1 / unit),
    )
    return replace(module, discount=module.discount ** (1 / unit), discount_interval=ends)


def _shared(labels: set[Label]) -> Label:
    return labels.pop() if len(labels) == 1 else None
