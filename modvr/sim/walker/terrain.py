"""The terrain: how far each node of a course is from each object, and so what the modules pay there."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from modvr.core import contact
from modvr.core.arrays import Floats, Ints, Mask
from modvr.core.module import Module
from modvr.core.protocol import STANDARD_PROTOCOL, UNIT_M
from modvr.core.room import Room
from modvr.core.state import States
from modvr.sim.modules import KindModule, PathModule
from modvr.sim.walker.course import Course

HORIZON = 10
"""Where things move, a plan is made at every section, and reaches this many edges ahead."""
ALONG_LANE = np.linspace(-0.5, 0.5, 5)
"""A node stands for its lane this far before and after it, in sections, and is as near as the nearest."""
REACH_M = 2.0
"""An object of a kind counts at the sections that come this near to it."""
OTHER_PASS_M = 0.25
"""An object that is collected pays where the course passes it nearest, or within this of as near."""
MISS_M = 0.3
"""To miss an object that is collected, however narrowly, counts as passing this much further from it."""
FARTHEST_M = 1000.0
PATH_ROUNDING = 0.3
"""The path's value has no sharp ridge within this many units of its top, so that its slope is defined."""


class Layers(NamedTuple):
    """Each layer is one object's distances from the lanes of one section."""

    units: Floats
    """In units of 0.1 m; shape (layers, lanes). For the path they are signed, and positive to its left."""
    row: Ints
    module: Ints
    source: Ints
    """The room's object, or -1."""
    weight: Floats
    """1 for an object that is collected, which pays once. Anything else pays by the metre of the course."""

    def only(self, kept: Mask) -> Layers:
        return Layers(
            self.units[kept], self.row[kept], self.module[kept], self.source[kept], self.weight[kept]
        )


@dataclass(frozen=True, eq=False)
class Terrain:
    """One plan's rows, or several plans' laid end to end. A row is the section at which an edge ends.

    Attributes:
        edge: The edge of each row.
        last: Whether each row is the last of its plan.
        closed: By row and lane: whether it lies beyond the floor, or in a blocking object that keeps still.
        of_path: Which layers are the path's.
        last_passed: The last edge at which the course passes each of the room's objects, or -1.
        part_of: For a terrain that is another without some objects: that one, and the layers that are kept.
    """

    course: Course
    edge: Ints
    last: Mask
    closed: Mask
    layers: Layers
    of_path: Mask
    last_passed: Ints
    part_of: tuple[Terrain, Mask] | None = None

    @cached_property
    def metres_left(self) -> Floats:
        """By row and lane: the way that is left to the goal where a plan ends, and 0 elsewhere."""
        ahead_m = (self.course.edges - 1 - self.edge) * self.course.spacing_m
        return np.hypot(ahead_m[:, None], self.course.lanes) * self.last[:, None]

    def units(self, side_m: float) -> Floats:
        """The layers' distances, for a walker who likes to keep `side_m` to the right of the path."""
        units = self.layers.units.copy()
        units[self.of_path] = np.hypot(units[self.of_path] + side_m / UNIT_M, PATH_ROUNDING)
        return units

    def without(self, objects: Mask) -> Terrain:
        """The same one for all who have collected these objects, so that they share its plan."""
        if not objects.any():
            return self
        if (key := objects.tobytes()) not in self._without:
            kept = ~np.append(objects, False)[self.layers.source]
            self._without[key] = replace(
                self, layers=self.layers.only(kept), of_path=self.of_path[kept], part_of=(self, kept)
            )
        return self._without[key]

    @cached_property
    def _without(self) -> dict[bytes, Terrain]:
        return {}


def is_collected(room: Room, module: Module) -> Mask:
    """By object: whether it would be collected, if it were one of the module's."""
    return room.vanishes & (module.sign > 0)


def counted_metres(from_contact: Floats, collected: Mask) -> Floats:
    """The distances that are discounted, by object and place."""
    return np.where(from_contact > 0, from_contact + MISS_M * collected[:, None], 0.0)


def changes_with_time(room: Room, modules: Sequence[Module]) -> bool:
    return room.moves or any(module.takes_state for module in modules)


def terrain_ahead(
    room: Room, modules: Sequence[Module], course: Course, states: States, edges: Ints, speeds_m_s: Floats
) -> Terrain:
    """A plan for each state, from its edge on. A mover is taken to keep its present velocity."""
    ahead = edges[:, None] + np.arange(HORIZON)
    return _terrain(room, modules, course, states, ahead, speeds_m_s, separate=True)


_whole_terrains: dict[tuple[object, ...], Terrain] = {}
MOST_KEPT = 512


def whole_terrain(room: Room, modules: Sequence[Module], course: Course) -> Terrain:
    """The one plan of a room in which nothing changes. Trials in equal rooms share it."""
    content = (getattr(room, field.name) for field in fields(room))
    key = (course, *modules, *(one.tobytes() if isinstance(one, np.ndarray) else one for one in content))
    if (terrain := _whole_terrains.get(key)) is None:
        if len(_whole_terrains) >= MOST_KEPT:
            _whole_terrains.clear()
        count = -(-course.edges // HORIZON)
        present = np.ones((count, len(room.objects)), dtype=bool)
        states = States(np.zeros((count, 2)), present, np.zeros(count, dtype=np.int64), np.zeros(count))
        edges = np.arange(count * HORIZON).reshape(count, HORIZON)
        terrain = _terrain(room, modules, course, states, edges, np.ones(count), separate=False)
        _whole_terrains[key] = terrain
    return terrain


def _terrain(
    room: Room,
    modules: Sequence[Module],
    course: Course,
    states: States,
    edges: Ints,
    speeds_m_s: Floats,
    *,
    separate: bool,
) -> Terrain:
    """`edges` has a row for each state. Those rows are plans of their own, or else parts of one."""
    on_course = edges < course.edges
    edge = edges[on_course]
    last = ((edges == course.edges - 1) | (separate & (edges == edges[:, -1:])))[on_course]
    sections = np.minimum(edges + 1, course.edges)
    nearest = np.concatenate(
        [
            _metres_from_contact(room, course, states[rows], sections[rows], speeds_m_s[rows])[
                on_course[rows]
            ]
            for rows in _batches(len(states), room)
        ]
    )
    closed = ~room.contains(course.nodes[edge + 1]) | (nearest[:, room.blocks & ~room.moving] <= 0).any(
        axis=1
    )
    in_reach = nearest.min(axis=2) <= REACH_M
    passed = _passes(nearest, last) & in_reach

    parts = [_layers(np.empty((0, len(course.lanes))), np.empty(0, dtype=np.int64), 0, -1, 0.0)]
    of_path = [np.empty(0, dtype=bool)]
    for index, module in enumerate(modules):
        if isinstance(module, KindModule):
            collected = is_collected(room, module)
            rows, objects = np.nonzero(np.where(collected, passed, in_reach) & room.of_kind(module.name))
            metres = counted_metres(nearest[rows, objects], collected[objects])
            weights = np.where(collected[objects], 1.0, course.spacing_m)
            part = _layers(metres, rows, index, objects, weights)
        elif isinstance(module, PathModule):
            rows = np.arange(len(edge) if room.has_path else 0)
            part = _layers(
                course.lanes - course.line_left[edge[rows] + 1, None], rows, index, -1, course.spacing_m
            )
        else:
            metres = module.metres(
                room, states, course.nodes[sections].reshape(len(states), -1, 2), STANDARD_PROTOCOL
            )
            metres = metres.reshape(*edges.shape, len(course.lanes), -1)[on_course].mT
            rows, objects = np.nonzero(np.isfinite(metres).any(axis=2))
            part = _layers(metres[rows, objects].clip(0, FARTHEST_M), rows, index, -1, course.spacing_m)
        parts.append(part)
        of_path.append(np.full(len(part.row), isinstance(module, PathModule)))
    layers = Layers(*map(np.concatenate, zip(*parts, strict=True)))
    last_passed = np.where(passed, edge[:, None], -1).max(axis=0, initial=-1)
    return Terrain(course, edge, last, closed, layers, np.concatenate(of_path), last_passed)


def _layers(metres: Floats, rows: Ints, module: int, sources: Ints | int, weights: Floats | float) -> Layers:
    each = np.ones(len(rows), dtype=np.int64)
    return Layers(metres / UNIT_M, rows, module * each, sources * each, weights * each)


def _batches(states: int, room: Room) -> list[slice]:
    """Few enough states at once that their distances stay in the processor's cache."""
    size = max(1, 40 // max(1, len(room.objects)))
    return [slice(first, first + size) for first in range(0, states, size)]


def _metres_from_contact(
    room: Room, course: Course, states: States, sections: Ints, speeds_m_s: Floats
) -> Floats:
    """By state, section, object and lane: the closest approach, on arriving there at the state's speed."""
    shifts = course.spacing_m * ALONG_LANE[:, None, None, None] * course.ahead[sections]
    places = course.nodes[sections] + shifts[:, :, :, None]
    first_m = ((course.middles[sections[:, 0]] - states.position) * course.ahead[sections[:, 0]]).sum(axis=1)
    way_m = first_m[:, None] + course.spacing_m * (sections - sections[:, :1] + ALONG_LANE[:, None, None])
    ahead_s = way_m.clip(0) / speeds_m_s[:, None]
    return contact.metres_from_contact(room, states, places, ahead_s).min(axis=0)


def _passes(nearest: Floats, last: Mask) -> Mask:
    """By row and object: whether the course's middle passes the object there."""
    middle = nearest[:, :, nearest.shape[2] // 2]
    first = np.roll(last, 1)
    before = np.where(first[:, None], np.inf, np.roll(middle, 1, axis=0))
    after = np.where(last[:, None], np.inf, np.roll(middle, -1, axis=0))
    least = np.minimum.reduceat(middle, np.flatnonzero(first), axis=0)[np.cumsum(first) - 1]
    return (middle < before) & (middle <= after) & (middle <= least + OTHER_PASS_M)
