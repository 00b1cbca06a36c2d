"""Choices among actions: all that the likelihood needs to know of a world."""

from dataclasses import dataclass

from modvr.core.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class ModuleDistances:
    name: str
    sign: int
    """The sign of the module's reward."""
    distances: Floats
    """Whole units by decision, action and object; inf for an object that does not count."""


@dataclass(frozen=True, eq=False)
class Decisions:
    chosen: Ints
    """The action taken at each decision."""
    modules: tuple[ModuleDistances, ...]

    def __len__(self) -> int:
        return len(self.chosen)
