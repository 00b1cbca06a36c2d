"""What a model knows when it decides."""

from dataclasses import dataclass, field

import numpy as np

from modvr.core.arrays import Floats, Ints, Mask

STRIDES = 4


@dataclass(frozen=True, eq=False)
class States:
    """Many states of one room, a row each: a person's samples, or agents that walk at once.

    Attributes:
        position: Metres along x and y; shape (states, 2).
        present: Which of the room's objects have not vanished on being touched; shape (states, objects).
        window: The first waypoint in view, among the room's `model_waypoints`.
        heading: The bearing of the last step, in radians from +x towards +y.
        strides: A person's last four steps, the latest first; shape (states, 4, 2). None for an agent.
        t: Seconds from the trial's start. `room.placement_at(t)` has the objects' places and velocities then.
    """

    position: Floats
    present: Mask
    window: Ints
    heading: Floats
    strides: Floats | None = None
    t: Floats = field(default_factory=lambda: np.empty(0))

    def __post_init__(self) -> None:
        given = len(self.t) == len(self.position)
        times = np.asarray(self.t, dtype=float) if given else np.zeros(len(self.position))
        object.__setattr__(self, "t", times)  # in whole numbers, an agent's steps would take no time

    def __len__(self) -> int:
        return len(self.position)

    def __getitem__(self, rows: Ints | Mask | slice) -> "States":
        strides = None if self.strides is None else self.strides[rows]
        return States(
            self.position[rows],
            self.present[rows],
            self.window[rows],
            self.heading[rows],
            strides,
            self.t[rows],
        )
