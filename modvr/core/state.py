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
        heading: The bearing of the last step that had a length, in radians from +x towards +y.
        strides: The last four steps in metres, the latest first, with zeros where there were none; shape
            (states, 4, 2). A person's leave out standing, and an agent's do not.
        t: Seconds from the trial's start. `room.placement_at(t)` has the objects' places and velocities then.
        memory: What a policy carries from step to step, with a row for each state, or None.
    """

    position: Floats
    present: Mask
    window: Ints
    heading: Floats
    strides: Floats = field(default_factory=lambda: np.empty(0))
    t: Floats = field(default_factory=lambda: np.empty(0))
    memory: np.ndarray | None = None

    def __post_init__(self) -> None:
        given = len(self.t) == len(self.position)
        times = np.asarray(self.t, dtype=float) if given else np.zeros(len(self.position))
        object.__setattr__(self, "t", times)  # in whole numbers, an agent's steps would take no time
        if len(self.strides) != len(self.position):
            object.__setattr__(self, "strides", np.zeros((len(self.position), STRIDES, 2)))

    def __len__(self) -> int:
        return len(self.position)

    def __getitem__(self, rows: Ints | Mask | slice) -> States:
        return States(
            self.position[rows],
            self.present[rows],
            self.window[rows],
            self.heading[rows],
            self.strides[rows],
            self.t[rows],
            None if self.memory is None else self.memory[rows],
        )
