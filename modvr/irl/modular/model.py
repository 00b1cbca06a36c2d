"""The paper's model, and the variants that it is compared with."""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from modvr.core.arrays import Floats
from modvr.core.decisions import DecisionLog, Decisions, ModuleDistances
from modvr.core.errors import ModvrError
from modvr.core.parameters import Fit, ModuleParameters, Parameters
from modvr.core.trial import Trial
from modvr.irl.model import STEP_SETTINGS, Model, require_modules
from modvr.irl.modular.fitting import Restrictions, best_sparsity, fit_modular
from modvr.sim.modules import modules_of
from modvr.sim.policies import Modular, Policy
from modvr.sim.walk import Walk
lazy from modvr.irl.method import PAPER, Method

USUAL_DISTANCES = (3, 100)


class FullModel(Model):
    name = "paper"
    title = "Full model"
    colour = "#12b5a5"
    settings = STEP_SETTINGS | {"grid", "max_discount", "modules"}
    intervals_cost_extra = True
    tunable = True

    def restrictions(
        self, parts: Sequence[Decisions], method: Method, named: Collection[str]
    ) -> Restrictions:
        """How a variant differs from the full model. `named` are the modules that the instruction names."""
        return Restrictions()

    def fit(self, walks: Sequence[Walk], method: Method, *, intervals: bool, group: Sequence[Trial]) -> Fit:
        modules = modules_of((walk.trial.room for walk in walks), method.modules)
        parts = [walk.decisions_under(modules) for walk in walks]
        named = [one.name for one in modules if any(walk.trial.instruction.names(one.name) for walk in walks)]
        fit = fit_modular(parts, method, self.restrictions(parts, method, named), intervals=intervals)
        return replace(fit, modules=modules)

    def prepare_fit(self) -> None:
        """A fit to two decisions loads the compiled loops."""
        distances = ModuleDistances("any", 1, np.arange(4.0).reshape(2, 2, 1))
        fit_modular([Decisions(np.arange(2), (distances,))], PAPER)

    def policy(self, fit: Fit) -> Policy:
        require_modules(fit)
        return Modular(fit.parameters, fit.protocol, fit.modules)

    def fit_log(self, log: DecisionLog, method: Method, *, intervals: bool) -> Fit:
        settled = sorted(method.protocol.departures().keys() - {"eta"}) + [one.name for one in method.modules]
        if settled:
            raise ModvrError(
                f"{settled[0]} cannot be set for {log.path}: a decision log's distances are already made"
            )
        as_given = (
            "max_discount" not in self.settings or method.grid is not None
        )  # its γ are in the log's unit
        units = [1.0 if as_given else _working_unit(module.distances) for module in log.decisions.modules]
        scaled = tuple(
            replace(module, distances=module.distances / unit)
            for module, unit in zip(log.decisions.modules, units, strict=True)
        )
        parts = [replace(log.decisions, modules=scaled)]
        restrictions = self.restrictions(parts, method, [module.name for module in scaled])
        fit = fit_modular(parts, method, restrictions, intervals=intervals)
        modules = (_per_own_unit(module, unit) for module, unit in zip(fit.parameters, units, strict=True))
        return replace(fit, parameters=Parameters(tuple(modules)), discount_unit_m=None, log=str(log.path))


class SparseModel(FullModel):
    name = "sparse"
    title = "Sparse"
    colour = "#b08a2e"
    settings = FullModel.settings | {"sparsity"}
    fit_s = 0.15

    def restrictions(
        self, parts: Sequence[Decisions], method: Method, named: Collection[str]
    ) -> Restrictions:
        return Restrictions(
            sparsity=best_sparsity(parts, method) if method.sparsity is None else method.sparsity
        )


class BinaryRewardModel(FullModel):
    name = "binary-reward"
    title = "Binary reward"
    colour = "#8f6fd0"

    def restrictions(
        self, parts: Sequence[Decisions], method: Method, named: Collection[str]
    ) -> Restrictions:
        return Restrictions(rewarded=named)


class FixedDiscountModel(FullModel):
    settings = FullModel.settings - {"max_discount"}

    def __init__(self, discount: float, colour: str) -> None:
        self.name = f"fixed-{discount}"
        self.title = f"γ fixed at {discount}"
        self.colour = colour
        self._discount = discount

    def restrictions(
        self, parts: Sequence[Decisions], method: Method, named: Collection[str]
    ) -> Restrictions:
        return Restrictions(discount=self._discount)


def _working_unit(distances: Floats) -> float:
    """The starts and bounds of γ suit distances of a few units, so others are rescaled for the fit."""
    counted = distances[np.isfinite(distances) & (distances > 0)]
    usual = float(np.median(counted)) if len(counted) else 1.0
    suits = usual <= USUAL_DISTANCES[1] and (usual >= USUAL_DISTANCES[0] or not (counted % 1).any())
    return 1.0 if suits else 10.0 ** math.floor(math.log10(usual / USUAL_DISTANCES[0]))


def _per_own_unit(module: ModuleParameters, unit: float) -> ModuleParameters:
    interval = module.discount_interval
    if interval:
        interval = (interval[0] ** (1 / unit), interval[1] ** (1 / unit))
    return replace(module, discount=module.discount ** (1 / unit), discount_interval=interval)
