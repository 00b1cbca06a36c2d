"""Changes to an agent's room and parameters. The recorded trial is never touched."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from modvr.core import floor, limits
from modvr.core.arrays import Floats, Ints
from modvr.core.errors import ModvrError
from modvr.core.geometry import arc_length, bearing, project
from modvr.core.kinds import Kind, Shape
from modvr.core.parameters import Fit, Parameters
from modvr.core.room import STUDY_FLOOR_M, Room
from modvr.core.state import States
from modvr.sim.agent import starting_state
from modvr.sim.published_window import nearest_waypoint
from modvr.sim.rooms import random_room, random_room_within
from modvr.sim.walk import Walk

WALL_MARGIN_M = 0.2
WIDTHS_M = (0.05, 20.0)
"""An object can be resized until its shorter side, or its longer, reaches these."""


@dataclass(frozen=True, eq=False)
class Edit:
    """All that is in force from time t on. None stands for what was recorded or fitted."""

    t: float
    room: Room
    ids: tuple[int, ...]
    """Of the room's objects. Each keeps its own through edits, and the recorded ones count from 0."""
    start: tuple[float, float] | None = None
    parameters: Parameters | None = None
    eta: float | None = None

    @classmethod
    def none(cls, room: Room) -> Self:
        return cls(0.0, room, tuple(range(len(room.objects))))

    @property
    def retuned(self) -> bool:
        return self.parameters is not None or self.eta is not None

    def rearranges(self, recorded: Room) -> bool:
        return self.room is not recorded or self.start is not None

    def is_same_as(self, other: Edit) -> bool:
        return vars(self) == vars(other)

    def applied_to(self, fit: Fit) -> Fit:
        protocol = fit.protocol if self.eta is None else replace(fit.protocol, eta=self.eta)
        return replace(fit, parameters=self.parameters or fit.parameters, protocol=protocol)

    def starting_state(self, walk: Walk) -> States:
        """The person's start, without the objects that they had touched by then; or the moved one."""
        usual = starting_state(walk)
        path = self.room.model_waypoints(walk.protocol)
        present = ~np.isin(self.ids, np.flatnonzero(~usual.present[0]))[None]
        if self.start is None:
            return replace(usual, present=present, window=np.minimum(usual.window, len(path) - 1))
        position = np.array([self.start])
        window = nearest_waypoint(path, position)
        heading = bearing(path.take(window + 1, axis=0, mode="clip") - position)
        return States(position, present, window, heading, t=usual.t)

    def as_fitted(self) -> Self:
        return replace(self, parameters=None, eta=None)

    def with_start(self, place: Floats) -> Self:
        x, y = self._inside(place).tolist()
        return replace(self, start=(x, y))

    def with_object_moved(self, identity: int, place: Floats, t: float = 0.0) -> Self:
        """Put an object at a place. One that moves is there at time t, and its whole track shifts with it."""
        chosen = np.equal(self.ids, identity)
        objects = self.room.objects.copy()
        travelled = self.room.placement_at(np.array([t])).position[0, chosen] - objects[chosen, :2]
        objects[chosen, :2] = (self._inside(place) - travelled).round(3)
        return replace(self, room=replace(self.room, objects=objects))

    def with_object_resized(self, identity: int, width_m: float) -> Self:
        """Give an object a width, and its depth in proportion. One that floats changes its height too."""
        if identity not in self.ids:
            return self
        room = self.room
        row = self.ids.index(identity)
        sides = 2 * room.half_extents[row]
        factor = np.clip(width_m / sides[0], WIDTHS_M[0] / sides[:2].min(), WIDTHS_M[1] / sides[:2].max())
        sides = (sides * [factor, factor, factor if room.floating[row] else 1]).round(3)
        sizes = np.full(len(self.ids), np.nan) if room.sizes is None else room.sizes.copy()
        extents = np.full((len(self.ids), 3), np.nan) if room.extents is None else room.extents.copy()
        if room.of_shape(Shape.BOX)[row]:
            extents[row] = sides
        else:
            sizes[row] = sides[0]
            extents[row] = np.where(np.isnan(extents[row]), np.nan, sides)
        return replace(self, room=replace(room, sizes=sizes, extents=extents))

    def with_object(self, identity: int, place: Floats, kind: Kind) -> Self:
        """Add an object that keeps still, and has its kind's size."""
        if self.room.of_kind(kind.name).sum() >= limits.OBJECTS:
            raise ModvrError(f"a room holds at most {limits.OBJECTS} objects of a kind")
        added = Room(
            objects=np.array([[*self._inside(place), np.nan]]),
            kinds=(kind,),
            kind_of=np.zeros(1, dtype=np.int64),
        )
        return replace(self, room=self.room.with_objects_of(added), ids=(*self.ids, identity)).by_kind()

    def without_object(self, identity: int) -> Self:
        return self._with_objects(np.flatnonzero(np.not_equal(self.ids, identity)))

    def by_kind(self) -> Self:
        """With the objects in the order in which files hold them."""
        return self._with_objects(np.argsort(self.room.kind_of, kind="stable"))

    def with_waypoint_moved(self, index: int, place: Floats) -> Self:
        """The last waypoint is the goal, and in a room with no path it is the only one."""
        waypoints = self.room.waypoints.copy()
        waypoints[index] = self._inside(place)
        return replace(self, room=replace(self.room, waypoints=waypoints, goal_derived=False))

    def with_waypoint(self, place: Floats) -> Self:
        """On the nearest stretch of the path, or beyond its nearer end."""
        path = self.room.waypoints
        if not self.room.has_path:
            raise ModvrError("this room has a goal, and no path to add a waypoint to")
        along = arc_length(path)
        nearest = project(place[None], path)[1][0]
        index = len(path) if nearest >= along[-1] - 1e-9 else int(np.searchsorted(along, nearest))
        return self._with_path(np.insert(path, index, self._inside(place), axis=0))

    def without_waypoint(self, index: int) -> Self:
        if not self.room.has_path:
            raise ModvrError("the goal can be moved, but the agent cannot do without it")
        return self._with_path(np.delete(self.room.waypoints, index, axis=0))

    def with_random_room(self, seed: int, first_id: int) -> Self:
        """A layout like the study's, on this room's floor and with equal numbers of each of its kinds."""
        room = self.room
        rng = np.random.default_rng(seed)
        if room.outline is None:
            made = random_room(rng)
            stretch = np.divide(room.size, STUDY_FLOOR_M)
            places = made.objects[:, :2] * stretch + room.centre
            waypoints = made.waypoints * stretch + room.centre
        else:
            made = random_room_within(room.outline, rng)
            places = made.objects[:, :2]
            waypoints = made.waypoints
        count = len(places) if room.kinds else 0
        kind_of = np.arange(count) * len(room.kinds) // max(1, count)
        objects = np.column_stack([places, made.objects[:, 2]])[:count]
        objects[[not room.kinds[kind].floats for kind in kind_of], 2] = np.nan
        filled = Room(
            room.size,
            objects,
            waypoints=waypoints if room.has_path else waypoints[-1:],
            centre=room.centre,
            fitted=room.fitted,
            kinds=room.kinds,
            kind_of=kind_of,
            outline=room.outline,
        )
        ids = tuple(range(first_id, first_id + count))
        return replace(self, room=filled, ids=ids).with_start(waypoints[0])

    def _with_objects(self, rows: Ints) -> Self:
        return replace(self, room=self.room.with_objects(rows), ids=tuple(self.ids[row] for row in rows))

    def _with_path(self, waypoints: Floats) -> Self:
        if not 2 <= len(waypoints) <= limits.WAYPOINTS:
            raise ModvrError(f"a path has from 2 to {limits.WAYPOINTS} waypoints")
        return replace(self, room=replace(self.room, waypoints=waypoints))

    def _inside(self, place: Floats) -> Floats:
        """The nearest place that is on the floor, and clear of its edge."""
        if self.room.outline is not None:
            return floor.nearest_inside(place, self.room.outline, WALL_MARGIN_M).round(3)
        low, high = self.room.bounds
        return place.clip(low + WALL_MARGIN_M, high - WALL_MARGIN_M).round(3)


def in_force(edits: Sequence[Edit], t: float) -> int:
    """The index of the edit in force at a time, where the first is in force from the beginning."""
    return max(0, bisect_right(edits, t, key=lambda edit: edit.t) - 1)


def whole_log(recorded: Room, edits: Sequence[Edit]) -> list[Edit]:
    """The edits, beginning with whatever is in force at time 0."""
    return list(edits) if edits and edits[0].t <= 0 else [Edit.none(recorded), *edits]
