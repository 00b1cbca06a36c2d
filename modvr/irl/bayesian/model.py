"""Bayesian IRL as a model."""

from collections.abc import Sequence

from modvr.core.parameters import Fit
from modvr.core.trial import Trial
from modvr.irl.bayesian.fitting import fit_bayesian
from modvr.irl.model import Model, require_modules, why_not_like_the_study
from modvr.sim.grid_mdp import GridPolicy
from modvr.sim.policies import Policy
from modvr.sim.walk import Walk
lazy from modvr.irl.method import Method


class BayesianModel(Model):
    name = "bayesian"
    title = "Bayesian IRL"
    colour = "#c9607f"
    settings = frozenset({"look_ahead", "exclusion_m"})
    fit_s = 0.15

    def why_unusable(self, trial: Trial, method: Method) -> str | None:
        return why_not_like_the_study(trial)

    def fit(self, walks: Sequence[Walk], method: Method, *, intervals: bool, group: Sequence[Trial]) -> Fit:
        return fit_bayesian(walks, method.seed)

    def policy(self, fit: Fit) -> Policy:
        require_modules(fit)
        return GridPolicy(fit.parameters, fit.protocol)
