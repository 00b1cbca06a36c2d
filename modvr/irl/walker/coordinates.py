"""The walker's parameters as one vector for the optimiser, and what is believed of them before any walk."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from modvr.core.arrays import Floats
from modvr.core.module import Module
from modvr.core.parameters import Gait, ModuleParameters, Parameters
from modvr.irl.walker.likelihood import Score
from modvr.sim.modules import GoalModule, KindModule


class Belief(NamedTuple):
    """A normal prior. `spread` is between tasks or laboratories, and `personal` between the people of one."""

    spread: float
    personal: float
    logarithmic: bool = False


GAIT = {
    "effort": Belief(1.0, 0.3, logarithmic=True),
    "turning": Belief(1.0, 0.3, logarithmic=True),
    "side_m": Belief(0.1, 0.04),
    "sway_m": Belief(1.0, 0.2, logarithmic=True),
    "sway_weights": Belief(0.5, 0.12),
    "settling": Belief(0.7, 0.3, logarithmic=True),
    "pace_weights": Belief(0.5, 0.1),
    "surge_m": Belief(1.0, 0.2, logarithmic=True),
    "braking": Belief(1.0, 0.3, logarithmic=True),
    "caution": Belief(1.0, 0.3, logarithmic=True),
}
"""The fitted fields of a gait. Each prior is centred on the field's default."""
REWARD = Belief(1.5, 0.4, logarithmic=True)
FALLOFF = Belief(1.0, 0.25, logarithmic=True)
LEAST_FALLOFF = 0.1
"""Of -ln γ for a kind, so its γ is under 0.905. A value that fell more slowly would be nearly the same
wherever its objects count, and then any r would do."""
USUAL_REWARD = 3.0
MOST_SPREADS = 6
"""No coordinate goes further from its prior's centre than this many spreads."""


@dataclass(frozen=True, eq=False)
class Coordinates:
    """The vector is ln |r| of each module, then the logarithm of each falloff, and then the gait's fields.

    A falloff is -ln γ, less the least that it may be. `base` has the fields of the gait that are not fitted,
    and the centres of the priors of those that are.
    """

    modules: Sequence[Module]
    base: Gait

    @cached_property
    def places(self) -> dict[str, slice]:
        sizes = {"reward": len(self.modules), "falloff": len(self.modules)}
        sizes |= {name: np.size(getattr(self.base, name)) for name in GAIT}
        ends = np.cumsum(list(sizes.values())).tolist()
        return {name: slice(end - size, end) for (name, size), end in zip(sizes.items(), ends, strict=True)}

    def packed(self, parts: dict[str, Floats | float]) -> Floats:
        vector = np.empty(max(place.stop for place in self.places.values()))
        for name, place in self.places.items():
            vector[place] = parts[name]
        return vector

    @cached_property
    def centre(self) -> Floats:
        gait = {name: getattr(self.base, name) for name in GAIT}
        falloffs = np.log([_usual_falloff(module) for module in self.modules])
        logarithms = {name: np.log(gait[name]) for name in GAIT if GAIT[name].logarithmic}
        return self.packed(gait | logarithms | {"reward": np.log(USUAL_REWARD), "falloff": falloffs})

    def spreads(self, *, personal: bool = False) -> Floats:
        beliefs = GAIT | {"reward": REWARD, "falloff": FALLOFF}
        return self.packed({name: one.personal if personal else one.spread for name, one in beliefs.items()})

    def within_bounds(self, vector: Floats) -> Floats:
        reach = MOST_SPREADS * self.spreads()
        return vector.clip(self.centre - reach, self.centre + reach)

    def _falloffs(self, vector: Floats) -> Floats:
        least = [LEAST_FALLOFF if isinstance(module, KindModule) else 0.0 for module in self.modules]
        return least + np.exp(vector[self.places["falloff"]])

    def gradient_terms(self, vector: Floats, score: Score) -> Floats:
        """A score's terms, a row each, as slopes along the vector."""
        by_route = np.zeros((len(score.by_route), len(vector)))
        for row, slopes in zip(by_route, score.by_route, strict=True):
            for name, slope in slopes.items():
                row[self.places[name]] = slope
        falloffs = self.places["falloff"]
        by_route[:, falloffs] *= np.exp(vector[falloffs]) / self._falloffs(vector)

        joined = {name: np.concatenate([one[name] for one in score.by_step]) for name in score.by_step[0]}
        by_step = np.zeros((len(joined["sway_m"]), len(vector)))
        for name, slope in joined.items():
            by_step[:, self.places[name]] = slope.reshape(len(by_step), -1)
        return np.vstack([by_route, by_step])

    def parameters(self, vector: Floats) -> Parameters:
        sizes = np.exp(vector[self.places["reward"]]).tolist()
        discounts = np.exp(-self._falloffs(vector)).tolist()
        return Parameters(
            tuple(
                ModuleParameters(module.name, module.sign * size, discount)
                for module, size, discount in zip(self.modules, sizes, discounts, strict=True)
            )
        )

    def gait(self, vector: Floats) -> Gait:
        fitted: dict[str, Any] = {}
        for name, belief in GAIT.items():
            values = vector[self.places[name]]
            values = (np.exp(values) if belief.logarithmic else values).tolist()
            fitted[name] = tuple(values) if isinstance(getattr(self.base, name), tuple) else values[0]
        return replace(self.base, **fitted)


def _usual_falloff(module: Module) -> float:
    """-ln γ: an object's value is expected to halve within a stride, and a goal's over a few metres."""
    if isinstance(module, GoalModule):
        return 0.03
    return 0.3 if isinstance(module, KindModule) else 0.2
