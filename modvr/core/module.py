"""A module: one source of reward, and the distances to its objects. Users' modules are of this class too."""

import inspect
import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from modvr.core.arrays import Floats
from modvr.core.errors import ModvrError, describe
from modvr.core.kinds import check_name
from modvr.core.memo import Caching
from modvr.core.protocol import Protocol
from modvr.core.room import Room
from modvr.core.state import States

TAKEN_NAMES = ("sum", "gait")
FARTHEST_M = 1000


@dataclass(frozen=True, eq=False)
class Module(Caching):
    """A source of reward. Its value for a step is r · γ^d, summed over its objects at distances d.

    Args:
        name: One word in lower case. It takes the place of a module that the room has under that name.
        sign: Of its reward: 1 attracts, and -1 repels.
        distances: `distances(room, places)` or `distances(room, places, state)`, giving the metres from each
            place to each of the module's objects, with shape (places,) or (places, objects). 0 or less is
            contact, and inf an object that does not count. `places` has shape (places, 2). `state` is a
            `States` with a row for each place: the state from which a step to it is weighed.

    Example:
        A draught that drifts along x at 0.2 m/s:

        >>> def to_draught(room, places, state):
        ...     return abs(places[:, 0] - 0.2 * state.t)
        >>> draught = Module("draught", sign=-1, distances=to_draught)
    """

    name: str
    sign: int
    distances: Callable[..., ArrayLike] | None = None
    source: str = field(default="", kw_only=True)
    """The plug-in that it came from, which saved files name in place of its code."""
    _token: int = field(default_factory=partial(secrets.randbits, 64), init=False, repr=False)
    """A user's module equals only itself, also after it has been sent to another process."""

    steps_per_unit: ClassVar[int] = 1
    """Distances are rounded to this many steps in 0.1 m."""

    def __post_init__(self) -> None:
        check_name(self.name, "module", TAKEN_NAMES)
        if self.sign not in (1, -1):
            raise ModvrError(f"the sign of the module {self.name} must be 1 or -1, not {self.sign!r}")
        if type(self) is Module and not callable(self.distances):
            raise ModvrError(f"the module {self.name} needs a function that gives its distances")

    @property
    def _identity(self) -> tuple[object, ...]:
        return type(self), self.name, self.sign, self._token if self.distances else None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Module) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    @cached_property
    def takes_state(self) -> bool:
        """Whether `distances` asks for the state, and so may change with the time."""
        parameters = inspect.signature(self.distances).parameters.values() if self.distances else ()
        return sum(one.default is one.empty for one in parameters) >= 3

    def metres(self, room: Room, states: States, places: Floats, protocol: Protocol) -> Floats:
        """The distances that a model uses.

        Args:
            room: The room.
            states: The states that the places are seen from.
            places: Some places for each state; shape (states, places, 2).
            protocol: The conventions in force.

        Returns:
            Metres, 0 in contact and inf for an object that does not count; shape (states, places, objects).
        """
        assert self.distances
        flat = places.reshape(-1, 2).copy()
        arguments: list[object] = [room, flat]
        if self.takes_state:
            arguments.append(states[np.arange(len(states)).repeat(places.shape[1])])
        try:
            metres = np.asarray(self.distances(*arguments), dtype=float)
        except Exception as error:
            cause = describe(error).removeprefix("unexpected ")
            raise ModvrError(f"the module {self.name} failed: {cause}") from error
        if metres.ndim not in (1, 2) or len(metres) != len(flat):
            raise ModvrError(
                f"the module {self.name} must give a row of distances for each of {len(flat)} places, "
                f"and gave the shape {metres.shape}"
            )
        if np.isnan(metres).any():
            raise ModvrError(f"the module {self.name} gave NaN; an object that does not count is at inf")
        objects = metres.shape[1] if metres.ndim == 2 else 1
        return np.where(metres > FARTHEST_M, np.inf, metres.clip(0)).reshape(*places.shape[:-1], objects)
