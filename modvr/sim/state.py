"""What the model knows when it decides."""

from dataclasses import dataclass
from typing import TypeVar

from modvr.core.arrays import Floats, Ints, Mask

Index = TypeVar("Index", int, Ints)
STRIDES = 4
FARTHEST_JUMP = 5
"""A nearest waypoint more than this many from the window is on another stretch of the path."""


@dataclass(frozen=True, eq=False)
class States:
    """Many states of one room, a row each: a person's samples, or agents that walk at once."""

    position: Floats
    present: Mask
    """Which objects are left."""
    window: Ints
    """The first waypoint in view, among the room's `model_waypoints`."""
    heading: Floats
    """The bearing of the last step."""
    strides: Floats | None = None
    """A person's last few steps, the latest first."""

    def __len__(self) -> int:
        return len(self.position)

    def __getitem__(self, rows: Ints | Mask | slice) -> "States":
        strides = None if self.strides is None else self.strides[rows]
        return States(self.position[rows], self.present[rows], self.window[rows], self.heading[rows], strides)


def nearest_waypoint(waypoints: Floats, positions: Floats) -> Ints:
    x, y = waypoints.T
    return ((positions[:, :1] - x) ** 2 + (positions[:, 1:] - y) ** 2).argmin(axis=1)


def advance_window(window: Index, nearest: Index) -> Index:
    """In the published protocol, the window after a decision that was taken nearest to the given waypoint."""
    return window + (abs(nearest - window) <= FARTHEST_JUMP) * (nearest + (nearest <= window) - window)
