"""The models, and the choices that say how one is fitted."""

import re
from dataclasses import dataclass, replace

from modvr.core.errors import ModvrError
from modvr.core.own_modules import own_modules
from modvr.core.parameters import Fit, Gait
from modvr.core.protocol import STANDARD_PROTOCOL, Protocol
from modvr.sim.grid_mdp import GridPolicy
from modvr.sim.policies import KeepHeading, Modular, Policy

MODELS = {
    "paper": "Full model",
    "walker": "Walker",
    "sparse": "Sparse",
    "binary-reward": "Binary reward",
    "fixed-0.1": "γ fixed at 0.1",
    "fixed-0.5": "γ fixed at 0.5",
    "fixed-0.99": "γ fixed at 0.99",
    "bayesian": "Bayesian IRL",
    "keep-heading": "Keep heading",
}
"""Each model's name and title."""
NOT_MODULAR = ("bayesian", "keep-heading")
WALKER = "walker"
OWN_FITTING = (*NOT_MODULAR, WALKER)
"""Models that are not fitted by the paper's likelihood, and so have no grid, bound or decision logs."""
UNUSED = {"bayesian": ("step_m", "actions", "eta"), WALKER: ("step_m", "actions", "eta", "look_ahead")}


@dataclass(frozen=True)
class Method:
    model: str = "paper"
    protocol: Protocol = STANDARD_PROTOCOL
    sparsity: float | None = None
    """λ for the sparse model; None has cross-validation choose it."""
    grid: float | None = None
    """Search γ on a grid of this spacing, as the paper did, and not from several starts."""
    max_discount: float = 0.99
    """The paper's bound on γ. The poster's estimates were made with 0.9."""
    seed: int = 0
    """Of Bayesian IRL's chains."""

    def __post_init__(self) -> None:
        if self.model not in MODELS:
            raise ModvrError(f"there is no model called {self.model!r}; choose from: {', '.join(MODELS)}")
        if self.sparsity is not None and self.model != "sparse":
            raise ModvrError(f"λ belongs to the model sparse, not to {self.model}")
        if self.sparsity is not None and not 0 <= self.sparsity <= 1e6:
            raise ModvrError(f"λ must be from 0 to a million, not {self.sparsity}")
        if self.grid is not None and self.model in OWN_FITTING:
            raise ModvrError(f"the model {self.model} does not search for γ on a grid")
        if self.grid is not None and not 0.001 <= self.grid <= 1:
            raise ModvrError(f"the grid's spacing must be from 0.001 to 1, not {self.grid}")
        if not 0.01 <= self.max_discount <= 0.9999:
            raise ModvrError(f"the bound on γ must be from 0.01 to 0.9999, not {self.max_discount}")
        if self.max_discount != Method.max_discount and (self.model in OWN_FITTING or self.fixed_discount):
            raise ModvrError(f"the model {self.model} has no bound on γ to set")
        if unused := [name for name in UNUSED.get(self.model, ()) if name in self.protocol.departures()]:
            raise ModvrError(
                f"the model {self.model} has its own steps and confidence, so {unused[0]} cannot be set"
            )
        if own_modules(self.protocol) and self.model in ("bayesian", WALKER):
            raise ModvrError(f"the model {self.model} takes no modules of one's own")
        if self.seed < 0:
            raise ModvrError(f"the seed must be 0 or more, not {self.seed}")

    def with_model(self, model: str) -> "Method":
        """Another model, with those settings that still apply."""
        sparsity, grid = (
            self.sparsity if model == "sparse" else None,
            None if model in OWN_FITTING else self.grid,
        )
        protocol = replace(self.protocol, **{name: getattr(Protocol, name) for name in UNUSED.get(model, ())})
        bound = (
            Method.max_discount if model in OWN_FITTING or model.startswith("fixed") else self.max_discount
        )
        return Method(model, protocol, sparsity, grid, bound, self.seed)

    @property
    def fixed_discount(self) -> float | None:
        return float(match[1]) if (match := re.fullmatch(r"fixed-(.*)", self.model)) else None


PAPER = Method()


def policy_of(fit: Fit) -> Policy:
    if fit.log is not None:
        raise ModvrError(
            f"the fit to the decision log {fit.log} is not in the room's units, so it cannot walk there"
        )
    match Method(fit.model).model:
        case "keep-heading":
            return KeepHeading(fit.protocol)
        case _ if not fit.parameters.modules:
            raise ModvrError(f"the model {fit.model} needs at least one module's reward and discount")
        case "bayesian":
            return GridPolicy(fit.parameters, fit.protocol)
        case "walker":
            from modvr.sim.walker import Walker  # SciPy is slow to import

            return Walker(fit.parameters, fit.gait or Gait(), fit.protocol)
        case _:
            return Modular(fit.parameters, fit.protocol)
