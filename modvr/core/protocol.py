"""The conventions and settings under which walks become decisions, and agents walk."""

from dataclasses import dataclass
from enum import StrEnum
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


class Conventions(StrEnum):
    """docs/models.md lists where the two differ."""

    STANDARD = "standard"
    """Standing is no decision, a path is a curve, and people and agents have one contact rule."""
    PUBLISHED = "published"
    """The authors' own, which reproduce the paper's tables and suit only data like the study's."""

    @classmethod
    def named(cls, name: str) -> Conventions:
        try:
            return cls(str(name).strip().casefold())
        except ValueError:
            raise ModvrError(f"there is no protocol called {name!r}; choose from: {', '.join(cls)}") from None


@dataclass(frozen=True)
class Protocol(Caching):
    """The five numbers default to the paper's under either set of conventions."""

    step_m: float = 0.5
    actions: int = 16
    eta: float = 1.0
    """η in Eq. 5: how firmly the better action is chosen."""
    look_ahead: int = 5
    """Waypoints in the window."""
    exclusion_m: float = 0.6
    """Steps this near to either end of the path are not decisions: people wait and turn round there."""
    conventions: Conventions = Conventions.STANDARD

    def __post_init__(self) -> None:
        for name, (least, most) in RANGES.items():
            value = getattr(self, name)
            whole = isinstance(getattr(Protocol, name), int)
            if not least <= value <= most or (whole and not isinstance(value, Integral)):
                number = "whole number" if whole else "number"
                raise ModvrError(f"{name} must be a {number} from {least} to {most}, not {value}")

    @property
    def published(self) -> bool:
        return self.conventions == Conventions.PUBLISHED

    @cached_property
    def bearings(self) -> Floats:
        return np.pi + np.arange(self.actions) * 2 * np.pi / self.actions

    @cached_property
    def steps(self) -> Floats:
        return self.step_m * direction(self.bearings)

    def departures(self) -> dict[str, float]:
        """The numbers that are not the paper's."""
        return {
            name: getattr(self, name) for name in RANGES if getattr(self, name) != getattr(Protocol, name)
        }


STANDARD_PROTOCOL = Protocol()
PAPER_PROTOCOL = Protocol(conventions=Conventions.PUBLISHED)
