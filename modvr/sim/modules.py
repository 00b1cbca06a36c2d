"""The modules of the room, and distances to their objects."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from modvr.core.arrays import Floats, Mask
from modvr.core.errors import ModvrError
from modvr.core.own_modules import Module, own_modules
from modvr.core.protocol import PAPER_PROTOCOL, UNIT_M, Protocol
from modvr.core.room import Room
from modvr.sim.state import States

Located = tuple[Floats, Mask, Floats | float]
"""Where a module's objects are, by state (or one row for all), object and axis; which of them count; and
how near to each is at distance 0."""


@dataclass(frozen=True)
class BuiltIn:
    name: str
    sign: int
    """The sign of its reward."""
    locate: Callable[[Room, States, Protocol], Located]


def _targets(room: Room, states: States, protocol: Protocol) -> Located:
    return (
        room.objects[None, room.is_target, :2],
        states.present[:, room.is_target],
        room.contact_m[room.is_target],
    )


def _obstacles(room: Room, states: States, protocol: Protocol) -> Located:
    return (
        room.objects[None, ~room.is_target, :2],
        states.present[:, ~room.is_target],
        room.contact_m[~room.is_target],
    )


def _waypoints(room: Room, states: States, protocol: Protocol) -> Located:
    in_view = states.window[:, None] + np.arange(protocol.look_ahead)
    return room.waypoints.take(in_view, axis=0, mode="clip"), in_view < len(room.waypoints), 0.0


MODULES = {
    module.name: module
    for module in (
        BuiltIn("target", +1, _targets),
        BuiltIn("obstacle", -1, _obstacles),
        BuiltIn("path", +1, _waypoints),
    )
}


def modules_of(protocol: Protocol) -> dict[str, BuiltIn | Module]:
    return {**MODULES, **own_modules(protocol)}


def module_named(name: str, protocol: Protocol = PAPER_PROTOCOL) -> BuiltIn | Module:
    if name not in (modules := modules_of(protocol)):
        raise ModvrError(
            f"the room has no module called {name!r}; it has {', '.join(modules)}, "
            "and a script may add its own with modules="
        )
    return modules[name]


def metres_to(
    module: BuiltIn | Module, room: Room, states: States, protocol: Protocol, places: Floats
) -> Floats:
    """Distances by state, place and object: 0 in contact, and inf for an object that does not count."""
    if isinstance(module, Module):
        return module.metres(room, places)
    objects, counted, contact_m = module.locate(room, states, protocol)
    # Worked out in place and with the few objects along the outermost axis, which is several times faster.
    (x, y), (object_x, object_y) = np.ascontiguousarray(places.T), np.ascontiguousarray(objects.T)
    object_x = np.ascontiguousarray(np.where(counted.T, object_x, np.inf))
    metres, across = x - object_x[:, None], y - object_y[:, None]
    metres *= metres
    metres += np.square(across, out=across)
    np.sqrt(metres, out=metres)
    np.copyto(metres, 0, where=metres <= np.reshape(contact_m, (-1, 1, 1)))
    return metres.T


def action_distances(module: BuiltIn | Module, room: Room, states: States, protocol: Protocol) -> Floats:
    """Whole units from where each action lands to each object, by state, action and object."""
    units = metres_to(module, room, states, protocol, states.position[:, None] + protocol.steps)
    units *= 1 / UNIT_M
    units += 0.5
    return np.floor(units, out=units)
