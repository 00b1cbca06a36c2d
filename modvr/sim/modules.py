"""The modules that a room has of itself: one for each kind, its path or else its goal, and its walls."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np

from modvr.core import contact, floor
from modvr.core.arrays import Floats, Mask
from modvr.core.errors import ModvrError
from modvr.core.module import Module
from modvr.core.protocol import UNIT_M, Protocol
from modvr.core.room import Room
from modvr.core.state import States


class KindModule(Module):
    """The objects of the kind that it is named after. Of one that moves, it knows the place and velocity."""

    def metres(self, room: Room, states: States, places: Floats, protocol: Protocol) -> Floats:
        own = room.of_kind(self.name)
        placed = room.placement_at(states.t)
        centres = placed.position[:, own]
        counted = states.present[:, own]
        if room.moves:
            ahead_s = room.by_kind([kind.anticipation_s for kind in room.kinds])[own]
            centres = centres + ahead_s[:, None] * placed.velocity[:, own]
            counted = counted & placed.exists[:, own]
        along, across = _offsets(places, centres, counted)
        outlines = contact.model_outlines(room, protocol)
        if (cores := outlines.cores[own]).any():
            if room.turns:  # an object that does not count is at an infinite offset, and stays so
                headings = placed.heading[:, own].T[:, None]
                with np.errstate(invalid="ignore"):
                    turned = contact.turned(along, across, headings)
                along, across = (np.where(np.isinf(along), np.inf, offsets) for offsets in turned)
            along = np.maximum(np.abs(along) - cores[:, :1, None], 0)
            across = np.maximum(np.abs(across) - cores[:, 1:, None], 0)
        metres = _lengths(along, across)
        if (radii := outlines.radii[own]).any():
            metres -= radii[:, None, None]
        np.copyto(metres, 0, where=metres <= outlines.zero_within_m[own, None, None])
        return metres.T


class PathModule(Module):
    """The window of waypoints."""

    def metres(self, room: Room, states: States, places: Floats, protocol: Protocol) -> Floats:
        waypoints = room.model_waypoints(protocol)
        in_view = states.window[:, None] + np.arange(protocol.look_ahead)
        # The published window shrinks at the end, and leaves too weak a pull to bring an agent to the goal.
        # In the standard one, the goal fills the places that are left.
        counted = ((in_view < len(waypoints)) | (not protocol.published)) & room.has_path
        return _lengths(*_offsets(places, waypoints.take(in_view, axis=0, mode="clip"), counted)).T


class GoalModule(Module):
    """A step 22.5° off a far goal loses only 4 cm, so at 0.1 m it would often tie with the straight one."""

    steps_per_unit = 10

    def metres(self, room: Room, states: States, places: Floats, protocol: Protocol) -> Floats:
        return np.linalg.norm(places - room.goal, axis=-1, keepdims=True)


class WallModule(Module):
    """Each wall is an object. A place beyond the walls is in contact with the nearest."""

    def metres(self, room: Room, states: States, places: Floats, protocol: Protocol) -> Floats:
        metres = floor.metres_to_walls(places, room.corners)
        nearest = metres == metres.min(axis=-1, keepdims=True)
        return np.where(nearest & ~room.contains(places)[..., None], 0, metres)


PATH = PathModule("path", 1)
GOAL = GoalModule("goal", 1)
WALL = WallModule("wall", -1)
OF_ANY_ROOM: dict[str, Module] = {module.name: module for module in (PATH, GOAL, WALL)}
"""These can be added by name to a room that would not have them."""
_kind_module = lru_cache(maxsize=256)(KindModule)


def modules_of(rooms: Iterable[Room], added: Sequence[Module] = ()) -> tuple[Module, ...]:
    """The modules of a fit to walks in these rooms. One that is added replaces any of its name."""
    kinds: dict[str, Module] = {}
    rest: dict[str, Module] = {}
    for room in rooms:
        kinds |= {kind.name: _kind_module(kind.name, kind.sign) for kind in room.kinds}
        if room.has_goal:
            leading = PATH if room.has_path else GOAL
            rest[leading.name] = leading
        if room.outline is not None:
            rest[WALL.name] = WALL
    return tuple((kinds | rest | {module.name: module for module in added}).values())


def module_named(name: str, room: Room, known: Sequence[Module] = ()) -> Module:
    """One of the `known` modules, or else one that the room can have."""
    for module in known:
        if module.name == name:
            return module
    modules = OF_ANY_ROOM | {module.name: module for module in modules_of([room])}
    if name not in modules:
        raise ModvrError(
            f"the room has no module called {name!r}; it has {', '.join(modules)}, "
            "and you may add your own with --plugin, or in a script with modules="
        )
    return modules[name]


def action_distances(module: Module, room: Room, states: States, protocol: Protocol) -> Floats:
    """Rounded units of 0.1 m from where each action lands to each object, by state, action and object."""
    units = module.metres(room, states, states.position[:, None] + protocol.steps, protocol)
    units *= module.steps_per_unit / UNIT_M
    units += 0.5
    np.floor(units, out=units)
    units /= module.steps_per_unit
    return units


def _offsets(places: Floats, centres: Floats, counted: Mask) -> tuple[Floats, Floats]:
    """Along x and along y, by object, place and state. With the few objects outermost, NumPy is faster."""
    x, y = np.ascontiguousarray(places.T)
    centre_x, centre_y = np.ascontiguousarray(centres.T)
    centre_x = np.ascontiguousarray(np.where(counted.T, centre_x, np.inf))
    return x - centre_x[:, None], y - centre_y[:, None]


def _lengths(along: Floats, across: Floats) -> Floats:
    """Worked out in place."""
    along *= along
    along += np.square(across, out=across)
    return np.sqrt(along, out=along)
