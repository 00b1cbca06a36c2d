"""The settings under which walks become decisions. The defaults are the paper's, as it was run."""

from dataclasses import dataclass
from functools import cached_property
from numbers import Integral

import numpy as np

from modvr.core.arrays import Floats
from modvr.core.errors import ModvrError
from modvr.core.geometry import direction
from modvr.core.memo import Caching

UNIT_M = 0.1
"""Distances in the room are counted in this unit, so γ is per 0.1 m."""
RANGES = {
    "step_m": (0.05, 5),
    "actions": (2, 360),
    "eta": (0.001, 1000),
    "look_ahead": (1, 100),
    "exclusion_m": (0, 10),
}


@dataclass(frozen=True)
class Protocol(Caching):
    step_m: float = 0.5
    actions: int = 16
    eta: float = 1.0
    """η in Eq. 5: how firmly the better action is chosen."""
    look_ahead: int = 5
    """Waypoints in the window."""
    exclusion_m: float = 0.6
    """Steps this near to either end of the path are not decisions: people wait and turn round there."""

    def __post_init__(self) -> None:
        for name, (least, most) in RANGES.items():
            value, whole = getattr(self, name), isinstance(getattr(Protocol, name), int)
            if not least <= value <= most or (whole and not isinstance(value, Integral)):
                raise ModvrError(
                    f"{name} must be a {'whole ' * whole}number from {least} to {most}, not {value}"
                )

    @cached_property
    def bearings(self) -> Floats:
        return np.pi + np.arange(self.actions) * 2 * np.pi / self.actions

    @cached_property
    def steps(self) -> Floats:
        return self.step_m * direction(self.bearings)

    def departures(self) -> dict[str, float]:
        """The settings that are not the paper's."""
        return {
            name: getattr(self, name) for name in RANGES if getattr(self, name) != getattr(Protocol, name)
        }


PAPER_PROTOCOL = Protocol()
