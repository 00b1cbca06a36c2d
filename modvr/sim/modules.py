"""The modules of the room, and distances to their objects."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from modvr.core.arrays import Floats, Mask
from modvr.core.errors import ModvrError
from modvr.core.own_modules import Module, own_modules
from modvr.core.protocol import STANDARD_PROTOCOL, UNIT_M, Protocol
from modvr.core.room import Outlines, Room
from modvr.sim.state import States


@dataclass(frozen=True, eq=False)
class Located:
    """A module's objects in some states."""

    places: Floats
    """By state (or one row for all), object and axis."""
    counted: Mask
    """By state and object."""
    outlines: Outlines | None = None
    """None for points."""


@dataclass(frozen=True)
class BuiltIn:
    name: str
    sign: int
    """The sign of its reward."""
    locate: Callable[[Room, States, Protocol], Located]


def _objects(room: Room, states: States, protocol: Protocol, own: Mask) -> Located:
    outlines = room.outlines(protocol)
    return Located(
        room.objects[None, own, :2],
        states.present[:, own],
        Outlines(outlines.cores[own], outlines.zero_within_m[own]),
    )


def _targets(room: Room, states: States, protocol: Protocol) -> Located:
    return _objects(room, states, protocol, room.is_target)


def _obstacles(room: Room, states: States, protocol: Protocol) -> Located:
    return _objects(room, states, protocol, ~room.is_target)


def _waypoints(room: Room, states: States, protocol: Protocol) -> Located:
    waypoints = room.model_waypoints(protocol)
    in_view = states.window[:, None] + np.arange(protocol.look_ahead)
    # The published window shrinks at the end, and leaves too weak a pull to bring an agent to the goal.
    # In the standard one, the goal fills the places that are left.
    counted = (in_view < len(waypoints)) | (not protocol.published)
    return Located(waypoints.take(in_view, axis=0, mode="clip"), counted)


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


def module_named(name: str, protocol: Protocol = STANDARD_PROTOCOL) -> BuiltIn | Module:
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
    located = module.locate(room, states, protocol)
    outlines = located.outlines
    # Worked out in place and with the few objects along the outermost axis, which is several times faster.
    x, y = np.ascontiguousarray(places.T)
    object_x, object_y = np.ascontiguousarray(located.places.T)
    object_x = np.ascontiguousarray(np.where(located.counted.T, object_x, np.inf))
    metres = x - object_x[:, None]
    across = y - object_y[:, None]
    if outlines and outlines.cores.any():
        metres = np.maximum(np.abs(metres) - outlines.cores[:, :1, None], 0)
        across = np.maximum(np.abs(across) - outlines.cores[:, 1:, None], 0)
    metres *= metres
    metres += np.square(across, out=across)
    np.sqrt(metres, out=metres)
    if outlines:
        np.copyto(metres, 0, where=metres <= outlines.zero_within_m[:, None, None])
    return metres.T


def action_distances(module: BuiltIn | Module, room: Room, states: States, protocol: Protocol) -> Floats:
    """Whole units from where each action lands to each object, by state, action and object."""
    units = metres_to(module, room, states, protocol, states.position[:, None] + protocol.steps)
    units *= 1 / UNIT_M
    units += 0.5
    return np.floor(units, out=units)
