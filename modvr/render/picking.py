"""What lies under a point of the picture."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from modvr.analysis.rays import first_objects
from modvr.core.arrays import Floats
from modvr.core.geometry import length
from modvr.render.arrangement import Box, arrange
from modvr.render.cameras import Shot
from modvr.render.mesh import lifted
from modvr.render.placed import Placed
from modvr.render.room import START_RADIUS_M
from modvr.render.stage import occupants, shot_of
from modvr.replay.replay import Frame, Replay
from modvr.replay.view import Layer, View
from modvr.replay.walkers import WalkerFrame

WAYPOINT_REACH_M = 0.13
OBJECT_REACH = 1.35


@dataclass(frozen=True, eq=False)
class Thing:
    kind: Literal["object", "waypoint", "start"]
    index: int
    point: Floats
    """Where it was met: an object can be taken by its body or by its shadow."""


@dataclass(frozen=True, eq=False)
class Pane:
    box: Box
    walker: WalkerFrame
    """In a shared pane, the agent."""
    shot: Shot
    things: tuple[Thing, ...]
    reach_m: Floats

    @classmethod
    def at(cls, replay: Replay, frame: Frame, view: View, size: tuple[int, int], pixel: Floats) -> "Pane":
        """The nearest one."""
        panes = arrange(replay, view, size).panes.items()
        roles, box = min(panes, key=lambda pane: np.abs(_place(pane[1], pixel)).max())
        walkers = occupants(replay, frame, roles)
        walker = next((one for one in walkers if one.role == "agent"), walkers[0])
        room = walker.room
        placed = Placed.at(room, frame.t)
        found = [
            (Thing("object", i, point), OBJECT_REACH * room.half_extents[i, :2].min())
            for i in np.flatnonzero(walker.present & placed.exists).tolist()
            for point in (placed.centres[i], placed.centres[i] * [1, 1, 0])
        ]
        if Layer.WAYPOINTS in view.layers:
            found += [
                (Thing("waypoint", i, at), WAYPOINT_REACH_M) for i, at in enumerate(lifted(room.waypoints, 0))
            ]
            if walker.role == "agent" and replay.agent:
                found.append((Thing("start", 0, lifted(replay.agent.run.route[0], 0)), START_RADIUS_M))
        shot = shot_of(replay, walkers[0], view, box.aspect)
        return cls(
            box, walker, shot, tuple(thing for thing, _ in found), np.array([reach for _, reach in found])
        )

    def place(self, pixel: Floats) -> Floats:
        """From -1 to 1 rightwards and upwards."""
        return _place(self.box, pixel)

    def pixel(self, point: Floats) -> Floats:
        place = self.shot.project(point, self.box.aspect) * [1, -1]
        return np.array([self.box.x, self.box.y]) + (place + 1) / 2 * self.box.size

    def point(self, pixel: Floats, height: float = 0.0) -> Floats | None:
        """Where the line of sight meets a level plane; None if it does not."""
        origin, way = self.shot.ray(self.place(pixel), self.box.aspect)
        reach = (height - origin[2]) / (way[2] or 1e-12)
        return origin[:2] + reach * way[:2] if reach > 0 else None

    def thing(self, pixel: Floats) -> Thing | None:
        """An object's body comes before what lies on the floor."""
        if not self.things or np.abs(self.place(pixel)).max() > 1:
            return None
        origin, way = self.shot.ray(self.place(pixel), self.box.aspect)
        offsets = np.array([thing.point for thing in self.things]) - origin
        depths = offsets @ way
        misses = length(offsets - depths[:, None] * way) / self.reach_m
        on_floor = np.array([thing.point[2] == 0 for thing in self.things])
        ranks = np.where((misses <= 1) & (depths > 0), misses + on_floor, np.inf)
        if ranks.min() > 1 and (body := self._body(origin, way)):
            return body
        return self.things[int(ranks.argmin())] if np.isfinite(ranks.min()) else None

    def _body(self, origin: Floats, way: Floats) -> Thing | None:
        """A long or tall object that a line of sight meets far from its centre."""
        walker = self.walker
        t = np.array([walker.t])
        hits = first_objects(
            walker.room, origin[None], way[None], t, walker.present[None], np.full(1, np.inf), 0
        )
        if not len(hits.objects):
            return None
        index = int(hits.objects[0])
        place = Placed.at(walker.room, walker.t).centres[index, :2]
        return Thing("object", index, np.append(place, origin[2] + hits.distances[0] * way[2]))


def _place(box: Box, pixel: Floats) -> Floats:
    return (2 * (pixel - (box.x, box.y)) / box.size - 1) * [1, -1]
