"""Choices among actions: all that the likelihood needs to know of a world."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from modvr.core.arrays import Floats, Ints, Mask


@dataclass(frozen=True, eq=False)
class ModuleDistances:
    name: str
    sign: int
    """The sign of the module's reward."""
    distances: Floats
    """By decision, action and object; inf for an object that does not count."""


@dataclass(frozen=True, eq=False)
class Decisions:
    chosen: Ints
    """The action taken at each decision."""
    modules: tuple[ModuleDistances, ...]
    blocked: Mask | None = None
    """By decision and action: those that could not be taken, and so were no choice. None if all could."""

    @property
    def blocked_actions(self) -> Mask:
        if self.blocked is None:
            return np.zeros(self.modules[0].distances.shape[:2], dtype=bool)
        return self.blocked

    def __len__(self) -> int:
        return len(self.chosen)

    def __getitem__(self, rows: Ints | slice) -> Decisions:
        modules = tuple(replace(module, distances=module.distances[rows]) for module in self.modules)
        return Decisions(self.chosen[rows], modules, self.blocked_actions[rows])


@dataclass(frozen=True, eq=False)
class DecisionLog:
    """Decisions from any task, with no room to show them in."""

    decisions: Decisions
    path: Path
