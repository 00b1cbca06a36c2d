"""Value surfaces over the floor, on scales that stay fixed through a trial."""

from functools import cached_property

import numpy as np

from modvr.core.arrays import Floats
from modvr.replay.walkers import WalkerFrame
from modvr.sim.policies import Modular
from modvr.sim.state import States
from modvr.sim.walk import Walk

CELLS = 112
"""Along the floor's longer side."""
SUM = "sum"
SCALE_STATES = 5


class ValueMaps:
    """Each module's surface and their sum, by row (y) and column (x).

    A constant added to a surface changes no choice, and with γ near 1 would hide all its shape. So each
    module's is measured from its weakest point in the room.
    """

    def __init__(self, walk: Walk, policy: Modular) -> None:
        self._walk, self._policy = walk, policy
        room = walk.trial.room
        sides = (
            np.linspace(low, high, round(CELLS * (high - low) / max(room.size)) + 2)
            for low, high in room.bounds.T
        )
        self.places = np.stack(np.meshgrid(*sides), axis=-1)
        self._latest: dict[str, tuple[object, dict[str, Floats]]] = {}

    def at(self, walker: WalkerFrame) -> dict[str, Floats]:
        """The same object comes back for as long as the walker's surfaces stay the same."""
        key = (walker.present.tobytes(), walker.window)
        if walker.role not in self._latest or self._latest[walker.role][0] != key:
            self._latest[walker.role] = key, self._surfaces(walker.state)
        return self._latest[walker.role][1]

    @cached_property
    def scales(self) -> dict[str, float]:
        """Each surface's value at full colour, from a few states of the person's walk.

        The highest peaks may pass it: one sharp obstacle would otherwise wash out all the rest.
        """
        states = self._walk.states
        rows = np.linspace(0, len(states) - 1, SCALE_STATES).astype(int)
        maps = [self._surfaces(states[row : row + 1]) for row in rows]
        return {name: _scale(np.abs([one[name] for one in maps])) for name in maps[0]}

    def shares(self, name: str, surface: Floats) -> Floats:
        return surface / (self.scales[name] or 1.0)

    def _surfaces(self, state: States) -> dict[str, Floats]:
        flat = self._policy.surfaces(self._walk.trial.room, state, self.places.reshape(-1, 2))
        maps = {name: (v - v[np.abs(v).argmin()]).reshape(self.places.shape[:2]) for name, v in flat.items()}
        return maps | {SUM: np.sum(list(maps.values()), axis=0)}


def _scale(sizes: Floats) -> float:
    return float(max(np.quantile(sizes, 0.99), sizes.max() / 5))
