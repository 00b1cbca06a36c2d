"""Changes to an agent's room and parameters. The recorded trial is never touched."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from modvr.core import limits
from modvr.core.arrays import Floats, Ints
from modvr.core.errors import ModvrError
from modvr.core.geometry import arc_length, bearing, project
from modvr.core.parameters import Fit, Parameters
from modvr.core.room import STUDY_FLOOR_M, Room
from modvr.core.state import States
from modvr.sim.agent import starting_state
from modvr.sim.published_window import nearest_waypoint
from modvr.sim.rooms import random_room
from modvr.sim.walk import Walk

WALL_MARGIN_M = 0.2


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
        return States(
            position, present, window, bearing(path.take(window + 1, axis=0, mode="clip") - position)
        )

    def as_fitted(self) -> Self:
        return replace(self, parameters=None, eta=None)

    def with_start(self, place: Floats) -> Self:
        x, y = self._inside(place).tolist()
        return replace(self, start=(x, y))

    def with_object_moved(self, identity: int, place: Floats) -> Self:
        objects = self.room.objects.copy()
        objects[np.equal(self.ids, identity), :2] = self._inside(place)
        return replace(self, room=replace(self.room, objects=objects))

    def with_object(self, identity: int, place: Floats, *, is_target: bool) -> Self:
        room = self.room
        if (room.is_target == is_target).sum() >= limits.OBJECTS:
            raise ModvrError(f"a room holds at most {limits.OBJECTS} objects of a kind")
        grown = replace(
            room,
            objects=np.vstack([room.objects, [*self._inside(place), np.nan]]),
            is_target=np.append(room.is_target, is_target),
            sizes=None if room.sizes is None else np.append(room.sizes, np.nan),
            names=(*room.names, "") if room.names else (),
            extents=None if room.extents is None else np.vstack([room.extents, np.full(3, np.nan)]),
        )
        return replace(self, room=grown, ids=(*self.ids, identity)).targets_first()

    def without_object(self, identity: int) -> Self:
        return self._with_objects(np.flatnonzero(np.not_equal(self.ids, identity)))

    def targets_first(self) -> Self:
        """In the order in which files hold objects."""
        return self._with_objects(np.argsort(~self.room.is_target, kind="stable"))

    def with_waypoint_moved(self, index: int, place: Floats) -> Self:
        waypoints = self.room.waypoints.copy()
        waypoints[index] = self._inside(place)
        return self._with_path(waypoints)

    def with_waypoint(self, place: Floats) -> Self:
        """On the nearest stretch of the path, or beyond its nearer end."""
        path = self.room.waypoints
        along, nearest = arc_length(path), project(place[None], path)[1][0]
        index = len(path) if nearest >= along[-1] - 1e-9 else int(np.searchsorted(along, nearest))
        return self._with_path(np.insert(path, index, self._inside(place), axis=0))

    def without_waypoint(self, index: int) -> Self:
        return self._with_path(np.delete(self.room.waypoints, index, axis=0))

    def with_random_room(self, seed: int, first_id: int) -> Self:
        """Stretched to this room's floor."""
        made, floor = random_room(np.random.default_rng(seed)), self.room
        stretch = np.divide(floor.size, STUDY_FLOOR_M)
        objects = made.objects * [*stretch, 1] + [*floor.centre, 0]
        room = Room(
            floor.size, objects, made.is_target, made.waypoints * stretch + floor.centre, floor.centre
        )
        ids = tuple(range(first_id, first_id + len(objects)))
        return replace(self, room=room, ids=ids).with_start(room.waypoints[0])

    def _with_objects(self, rows: Ints) -> Self:
        room = self.room
        chosen = replace(
            room,
            objects=room.objects[rows],
            is_target=room.is_target[rows],
            sizes=None if room.sizes is None else room.sizes[rows],
            names=tuple(room.names[row] for row in rows if room.names),
            extents=None if room.extents is None else room.extents[rows],
        )
        return replace(self, room=chosen, ids=tuple(self.ids[row] for row in rows))

    def _with_path(self, waypoints: Floats) -> Self:
        if not 2 <= len(waypoints) <= limits.WAYPOINTS:
            raise ModvrError(f"a path has from 2 to {limits.WAYPOINTS} waypoints")
        return replace(self, room=replace(self.room, waypoints=waypoints))

    def _inside(self, place: Floats) -> Floats:
        low, high = self.room.bounds
        return place.clip(low + WALL_MARGIN_M, high - WALL_MARGIN_M).round(3)


def in_force(edits: Sequence[Edit], t: float) -> int:
    """The index of the edit in force at a time, where the first is in force from the beginning."""
    return max(0, bisect_right(edits, t, key=lambda edit: edit.t) - 1)


def whole_log(recorded: Room, edits: Sequence[Edit]) -> list[Edit]:
    """The edits, beginning with whatever is in force at time 0."""
    return list(edits) if edits and edits[0].t <= 0 else [Edit.none(recorded), *edits]
