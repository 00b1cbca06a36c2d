"""Value surfaces over the floor, on scales that stay fixed through a trial."""

from dataclasses import dataclass
from functools import cached_property
from zlib import crc32

import numpy as np

from modvr.core.arrays import Floats, Mask
from modvr.core.kinds import SPARE_COLOURS
from modvr.core.module import TAKEN_NAMES
from modvr.core.room import Room
from modvr.core.state import States
from modvr.replay.palette import PATH, SKIRTING, Palette
from modvr.sim.modules import GOAL
from modvr.sim.policies import Explained
from modvr.sim.walk import Walk

CELLS = 104
SCALE_CELLS = 52
"""Along the floor's longer side."""
SUM = "sum"
SCALE_STATES = 5
LEAST_SCALE = 0.1
"""Of the largest module's, so that a module of no account looks flat, and has room to be turned up."""


def module_colour(name: str, room: Room, palette: Palette) -> str:
    """A module's colour in every chart. A user's module has one that none of the room's kinds has."""
    own = {kind.name: palette.shown(kind.colour) for kind in room.kinds}
    known = {"path": PATH, "goal": palette.goal, "wall": SKIRTING} | own
    if name in known:
        return known[name]
    if name in TAKEN_NAMES:  # a part of Q that is no module's
        return palette.walker("agent")
    spare = [colour for colour in SPARE_COLOURS[1:] if colour not in own.values()] or SPARE_COLOURS
    return spare[crc32(name.encode()) % len(spare)]


def module_title(name: str) -> str:
    """A module's or a kind's name as a label."""
    return name.replace("_", " ").capitalize()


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
        self._walk = walk
        self._fitted = fitted
        self._places = _grid(walk.trial.room, CELLS)
        self._on_floor = _on_floor(walk.trial.room, self._places)

    def at(self, policy: Explained, room: Room, state: States) -> Surfaces:
        values = _values(policy, room, state, self._places, self._on_floor)
        return Surfaces(room, self._places, values, self.scales)

    @cached_property
    def scales(self) -> dict[str, float]:
        """From a few states of the person's walk. A peak may pass it, or it would wash out all the rest."""
        states = self._walk.states
        room = self._walk.trial.room
        places = _grid(room, SCALE_CELLS)
        on_floor = _on_floor(room, places)
        rows = np.linspace(0, len(states) - 1, SCALE_STATES).astype(int)
        maps = [_values(self._fitted, room, states[row : row + 1], places, on_floor) for row in rows]
        scales = {name: _scale(np.abs([one[name][on_floor] for one in maps])) for name in maps[0]}
        # A user's module may be huge where no one walks, and is not to flatten the rest.
        if users := scales.keys() & {module.name for module in self._fitted.modules if module.distances}:
            most = sum(scale for name, scale in scales.items() if name not in {*users, SUM}) or np.inf
            scales |= {name: min(scales[name], most) for name in [*users, SUM]}
        # A goal slopes across the whole floor, so it dwarfs modules that matter as much to a step.
        local = [
            scale for name, scale in scales.items() if GOAL.name not in scales or name not in (GOAL.name, SUM)
        ]
        least = LEAST_SCALE * (max(local, default=0) or max(scales.values()))
        return {name: max(scale, least) for name, scale in scales.items()}


def _grid(room: Room, cells: int) -> Floats:
    sides = (
        np.linspace(low, high, 2 * round(cells / 2 * (high - low) / max(room.size)) + 3)
        for low, high in room.bounds.T
    )
    return np.stack(np.meshgrid(*sides), axis=-1)


def _on_floor(room: Room, places: Floats) -> Mask:
    return np.ones(places.shape[:2], dtype=bool) if room.outline is None else room.contains(places)


def _values(
    policy: Explained, room: Room, state: States, places: Floats, on_floor: Mask
) -> dict[str, Floats]:
    maps = {}
    for name, flat in policy.surfaces(room, state, places.reshape(-1, 2)).items():
        values = flat.reshape(places.shape[:2])
        inside = values[on_floor]
        maps[name] = values - inside[np.abs(inside).argmin()]
    return maps | {SUM: sum(maps.values(), np.zeros(places.shape[:2]))}


def _scale(sizes: Floats) -> float:
    return float(max(np.quantile(sizes, 0.97), sizes.max() / 6))
