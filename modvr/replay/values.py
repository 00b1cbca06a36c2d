"""Value surfaces over the floor, on scales that stay fixed through a trial."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from modvr.core.arrays import Floats
from modvr.core.room import Room
from modvr.core.state import States
from modvr.sim.modules import MODULES
from modvr.sim.policies import Explained
from modvr.sim.walk import Walk

CELLS, SCALE_CELLS = 104, 52
"""Along the floor's longer side."""
SUM = "sum"
SCALE_STATES = 5
LEAST_SCALE = 0.1
"""Of the largest module's, so that a module of no account looks flat, and has room to be turned up."""


@dataclass(frozen=True, eq=False)
class Surfaces:
    """Each module's surface and their sum, by row (y) and column (x).

    A constant added to a surface changes no choice, and with γ near 1 would hide all its shape. So each
    module's is measured from its weakest point in the room.
    """

    room: Room
    places: Floats
    values: dict[str, Floats]
    scales: dict[str, float]
    """Each surface's value at full colour and height."""

    def shares(self, name: str) -> Floats:
        """A surface on its scale. A module that the model lacks is flat."""
        return self.values.get(name, 0 * self.values[SUM]) / (self.scales.get(name) or 1.0)


class ValueMaps:
    """The scales are those of the fitted model in the recorded room, so an edit shows as a change."""

    def __init__(self, walk: Walk, fitted: Explained) -> None:
        self._walk, self._fitted = walk, fitted
        self._places = _grid(walk.trial.room, CELLS)

    def at(self, policy: Explained, room: Room, state: States) -> Surfaces:
        return Surfaces(room, self._places, _values(policy, room, state, self._places), self._scales)

    @cached_property
    def _scales(self) -> dict[str, float]:
        """From a few states of the person's walk. A peak may pass it, or it would wash out all the rest."""
        states, room = self._walk.states, self._walk.trial.room
        rows, places = np.linspace(0, len(states) - 1, SCALE_STATES).astype(int), _grid(room, SCALE_CELLS)
        maps = [_values(self._fitted, room, states[row : row + 1], places) for row in rows]
        scales = {name: _scale(np.abs([one[name] for one in maps])) for name in maps[0]}
        if usual := [scale for name, scale in scales.items() if name in MODULES]:
            # A user's module may be huge where no one walks, and is not to flatten the rest.
            own = scales.keys() - {*MODULES, SUM}
            scales |= {name: min(scales[name], sum(usual) or np.inf) for name in [*own, SUM] if own}
        return {name: max(scale, LEAST_SCALE * max(scales.values())) for name, scale in scales.items()}


def _grid(room: Room, cells: int) -> Floats:
    sides = (
        np.linspace(low, high, 2 * round(cells / 2 * (high - low) / max(room.size)) + 3)
        for low, high in room.bounds.T
    )
    return np.stack(np.meshgrid(*sides), axis=-1)


def _values(policy: Explained, room: Room, state: States, places: Floats) -> dict[str, Floats]:
    flat = policy.surfaces(room, state, places.reshape(-1, 2))
    maps = {name: (v - v[np.abs(v).argmin()]).reshape(places.shape[:2]) for name, v in flat.items()}
    return maps | {SUM: np.sum(list(maps.values()), axis=0)}


def _scale(sizes: Floats) -> float:
    return float(max(np.quantile(sizes, 0.97), sizes.max() / 6))
