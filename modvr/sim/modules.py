"""The modules of the room. A new kind is one more entry in `MODULES`."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from modvr.core.arrays import Floats, Mask
from modvr.core.errors import ModvrError
from modvr.core.protocol import UNIT_M, Protocol
from modvr.core.room import Room
from modvr.sim.state import States

Located = tuple[Floats, Mask, Floats | float]
"""Where a module's objects are, by state (or one row for all), object and axis; which of them count; and
how near to each is at distance 0."""


@dataclass(frozen=True)
class Module:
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
        Module("target", +1, _targets),
        Module("obstacle", -1, _obstacles),
        Module("path", +1, _waypoints),
    )
}


def module_named(name: str) -> Module:
    if name not in MODULES:
        raise ModvrError(f"the room has no module called {name!r}; it has {', '.join(MODULES)}")
    return MODULES[name]


def metres_to(module: Module, room: Room, states: States, protocol: Protocol, places: Floats) -> Floats:
    """Distances by state, place and object: 0 in contact, and inf for an object that does not count."""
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


def action_distances(module: Module, room: Room, states: States, protocol: Protocol) -> Floats:
    """Whole units from where each action lands to each object, by state, action and object."""
    units = metres_to(module, room, states, protocol, states.position[:, None] + protocol.steps)
    units *= 1 / UNIT_M
    units += 0.5
    return np.floor(units, out=units)
