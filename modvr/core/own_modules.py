"""Modules that users define in their scripts."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from modvr.core.arrays import Floats
from modvr.core.errors import ModvrError
from modvr.core.protocol import Protocol
from modvr.core.room import Room

TAKEN = ("target", "obstacle", "path", "sum", "gait")
FARTHEST_M = 1000


@dataclass(frozen=True)
class Module:
    name: str
    sign: int
    """Of its reward: 1 attracts, and -1 repels."""
    distances: Callable[[Room, Floats], ArrayLike]
    """Metres from each of some places (rows of x and y) to each object; inf for one that is absent."""

    def __post_init__(self) -> None:
        if (
            not re.fullmatch(r"\w{1,30}", self.name)
            or self.name != self.name.casefold()
            or self.name in TAKEN
        ):
            raise ModvrError(
                f"a module's name must be one short word in lower case, and none of {', '.join(TAKEN)}; "
                f"not {self.name!r}"
            )
        if self.sign not in (1, -1):
            raise ModvrError(f"the sign of the module {self.name} must be 1 or -1, not {self.sign!r}")

    def metres(self, room: Room, places: Floats) -> Floats:
        """With the objects along a last axis, in place of x and y. What is past an object is in contact."""
        flat = places.reshape(-1, 2).copy()
        metres = np.asarray(self.distances(room, flat), dtype=float)
        if metres.ndim not in (1, 2) or len(metres) != len(flat):
            raise ModvrError(
                f"the module {self.name} must give a row of distances for each of {len(flat)} places, "
                f"and gave the shape {metres.shape}"
            )
        if np.isnan(metres).any():
            raise ModvrError(f"the module {self.name} gave NaN; an object that does not count is at inf")
        objects = metres.shape[1] if metres.ndim == 2 else 1
        return np.where(metres > FARTHEST_M, np.inf, metres.clip(0)).reshape(*places.shape[:-1], objects)


@dataclass(frozen=True)
class Extended(Protocol):
    """Files hold only the plain protocol, since opening one must never run code."""

    modules: tuple[Module, ...] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        if not all(isinstance(module, Module) for module in self.modules):
            raise ModvrError("modules must be a list of modvr.Module")
        if len({module.name for module in self.modules}) < len(self.modules):
            raise ModvrError("two modules have the same name")


def own_modules(protocol: Protocol) -> dict[str, Module]:
    return {module.name: module for module in protocol.modules} if isinstance(protocol, Extended) else {}
