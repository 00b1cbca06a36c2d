"""The modules that a room has of itself: one for each kind, its path or else its goal, and its walls."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from modvr.core import contact, floor
from modvr.core.arrays import Floats, Ints, Mask
from modvr.core.errors import ModvrError
from modvr.core.module import Module
from modvr.core.protocol import PAPER_PROTOCOL, STANDARD_PROTOCOL, UNIT_M, Protocol
from modvr.core.room import Room
from modvr.core.state import States


class KindModule(Module):
    """The objects of the kind that it is named after. Of one that moves, it knows the place and velocity."""

    def metres(self, room: Room, states: States, places: Floats, protocol: Protocol) -> Floats:
        objects = _objects_of_kind(room, self.name, protocol.published)
        own = objects.indices
        placed = room.placement_at(states.t)
        centres = placed.position.take(own, axis=1)
        counted = states.present.take(own, axis=1)
        if room.moves:
            centres = centres + objects.anticipation_s * placed.velocity[:, own]
            counted = counted & placed.exists[:, own]
        along, across = _offsets(places, centres, counted)
        if (cores := objects.cores) is not None:
            if room.turns:  # an object that does not count is at an infinite offset, and stays so
                headings = placed.heading[:, own].T[:, None]
                with np.errstate(invalid="ignore"):
                    turned = contact.turned(along, across, headings)
                along, across = (np.where(np.isinf(along), np.inf, offsets) for offsets in turned)
            along = np.maximum(np.abs(along) - cores[:, :1, None], 0)
            across = np.maximum(np.abs(across) - cores[:, 1:, None], 0)
        metres = _lengths(along, across)
        if objects.radii is not None:
            metres -= objects.radii
        metres[metres <= objects.zero_within_m] = 0
        return metres.T


@dataclass(frozen=True, eq=False)
class _ObjectsOfKind:
    """What stays the same from step to step. See `contact.Outlines`; None stands for all zeros."""

    indices: Ints
    anticipation_s: Floats
    cores: Floats | None
    radii: Floats | None
    zero_within_m: Floats


@lru_cache(maxsize=64)
def _objects_of_kind(room: Room, name: str, published: bool) -> _ObjectsOfKind:
    own = np.flatnonzero(room.of_kind(name))
    outlines = contact.model_outlines(room, PAPER_PROTOCOL if published else STANDARD_PROTOCOL)
    return _ObjectsOfKind(
        own,
        room.by_kind([kind.anticipation_s for kind in room.kinds])[own, None],
        outlines.cores[own] if outlines.cores[own].any() else None,
        outlines.radii[own, None, None] if outlines.radii[own].any() else None,
        outlines.zero_within_m[own, None, None],
    )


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
    modules = _modules_by_name(room)
    if name not in modules:
        raise ModvrError(
            f"the room has no module called {name!r}; it has {', '.join(modules)}, "
            "and you may add your own with --plugin, or in a script with modules="
        )
    return modules[name]


@lru_cache(maxsize=16)
def _modules_by_name(room: Room) -> dict[str, Module]:
    return OF_ANY_ROOM | {module.name: module for module in modules_of([room])}


def action_distances(module: Module, room: Room, states: States, protocol: Protocol) -> Floats:
    """Rounded units of 0.1 m from where each action lands to each object, by state, action and object."""
    units = module.metres(room, states, states.position[:, None] + protocol.steps, protocol)
    units *= module.steps_per_unit / UNIT_M
    units += 0.5
    np.floor(units, out=units)
    if module.steps_per_unit > 1:
        units /= module.steps_per_unit
    return units


def _offsets(places: Floats, centres: Floats, counted: Mask) -> tuple[Floats, Floats]:
    """Along x and along y, by object, place and state. With the few objects outermost, NumPy is faster."""
    places = np.ascontiguousarray(places.T)
    centres = np.ascontiguousarray(centres.T)
    centre_x = np.ascontiguousarray(np.where(counted.T, centres[0], np.inf))
    return places[0] - centre_x[:, None], places[1] - centres[1, :, None]


def _lengths(along: Floats, across: Floats) -> Floats:
    """Worked out in place."""
    along *= along
    along += np.square(across, out=across)
    return np.sqrt(along, out=along)
