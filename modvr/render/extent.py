"""What the overview and the top view keep in the picture."""

import math
from functools import lru_cache

import numpy as np

from modvr.core.arrays import Floats
from modvr.core.geometry import direction, length
from modvr.core.room import GOAL_RADIUS_M, Room
from modvr.core.trial import Trial
from modvr.replay.aim import at_height
from modvr.replay.replay import Replay
from modvr.replay.view import Layer, View
from modvr.replay.walkers import LiveAgent

FIGURE_RADIUS_M = 0.33
ROUTE_MARGIN_M = 0.36
"""More than a figure needs, so that the camera seldom has to move when an agent joins the person."""
SHOULDERS_M = 1.45
FIGURE_HEIGHT_M = 1.85
ABOVE_THE_EYES_M = 0.2
PASSING_M = 2.0
"""In a crowd, objects are framed only where they come this near the person."""
LEAST_SIDE_M = 3.0
LEAST_SIDE_IN_CROWD_M = 7.0
WALL_MARGIN_M = 0.15
WITHIN_REACH = 0.9
"""The share of the whole floor on which a figure is in the picture up to its head."""
OPEN_MARGIN_M = 2.2
"""Round the walk, where the whole floor is asked for and there is no end to it."""
RELIEF_ROOM_M = 0.45
"""About as deep as a valley is at the end of the colour bar."""
MOST_PLACES = 10_000
PASSING_TIMES = 100
WAYS = direction(np.linspace(0, math.tau, 128, endpoint=False))
BOX = np.array([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)])


class Extent:
    """Points of a room that must be in the picture; shape (points, 3)."""

    def __init__(self, *parts: Floats) -> None:
        self.points = np.vstack(parts)

    @property
    def middle(self) -> Floats:
        places = self.points[:, :2]
        return (places.min(axis=0) + places.max(axis=0)) / 2

    def swept(self) -> Extent:
        """What it fills as it turns once round its middle."""
        circle = self.middle + length(self.points[:, :2] - self.middle).max() * WAYS
        heights = self.points[:, 2].tolist()
        return Extent(at_height(circle, min(heights)), at_height(circle, max(heights)))


def extent_of(replay: Replay, view: View, role: str) -> Extent:
    """The walks in a walker's room, from start to end, with its objects, path and goal.

    It is the same in every layout, at every time, and for all the panes of one room.
    """
    trial = replay.cast[role].trial
    if view.whole_floor:
        return _whole_floor(trial)
    walks = _walks(replay, trial, with_others=bool(view.layers & {Layer.ROUTES, Layer.CROWD}))
    return _on_a_relief(walks) if Layer.RELIEF in view.layers else walks


@lru_cache(maxsize=4)
def _on_a_relief(flat: Extent) -> Extent:
    """A route then runs through valleys and over hills."""
    rise = np.array([0, 0, RELIEF_ROOM_M])
    return Extent(flat.points - rise, flat.points + rise / 2)


@lru_cache(maxsize=4)
def _walks(replay: Replay, trial: Trial, *, with_others: bool) -> Extent:
    parts = [recorded_extent(trial).points]
    for walker in [*replay.walkers.values(), *filter(None, [replay.ghost_at(math.inf)])]:
        if walker.trial is not trial and not walker.trial.room.same_layout(trial.room):
            continue
        parts.append(recorded_extent(walker.trial).points)
        if isinstance(walker, LiveAgent):
            parts.append(_figures(walker.whole_route, FIGURE_RADIUS_M, FIGURE_HEIGHT_M))
            parts += map(_furniture, {edit.room for edit in walker.log} - {walker.trial.room})
    if with_others and trial is replay.trial and replay.crowd.routes:
        routes = np.vstack([route for _, route in replay.crowd.routes])
        parts.append(_figures(routes, FIGURE_RADIUS_M, FIGURE_HEIGHT_M))
    return Extent(*parts)


@lru_cache(maxsize=8)
def recorded_extent(trial: Trial) -> Extent:
    """The person's walk with the room's furniture, and those who pass close by."""
    room = trial.room
    track = trial.track
    eyes_m = track.head_at(np.linspace(0, track.duration_s, PASSING_TIMES))[:, 2].max()
    tallest = max(FIGURE_HEIGHT_M, float(eyes_m) + ABOVE_THE_EYES_M)
    found = Extent(
        _figures(np.vstack(track.routes), ROUTE_MARGIN_M, tallest), _furniture(room), _passing(trial)
    )
    least = LEAST_SIDE_IN_CROWD_M if room.moves else LEAST_SIDE_M
    return Extent(found.points, at_height(found.middle + least / 2 * WAYS, 0))


@lru_cache(maxsize=4)
def _whole_floor(trial: Trial) -> Extent:
    """Open ground reaches as far as anything ever goes, which would leave the walkers tiny."""
    room = trial.room
    walk = recorded_extent(trial).points
    if room.fitted and room.moves:
        places = np.vstack([*trial.track.routes, room.waypoints, room.objects[~room.moving, :2]])
        return Extent(walk, at_height(_outline(places, OPEN_MARGIN_M), 0))
    inside = room.centre + (room.corners - room.centre) * WITHIN_REACH
    return Extent(
        walk,
        at_height(_outline(room.corners, WALL_MARGIN_M), -WALL_MARGIN_M),
        at_height(inside, FIGURE_HEIGHT_M),
    )


def _outline(places: Floats, margin_m: float) -> Floats:
    """Places that lie round the others, at a distance."""
    some = places[:: len(places) // MOST_PLACES + 1]
    return some[(some @ WAYS.T).argmax(axis=0)] + margin_m * WAYS


def _figures(route: Floats, radius_m: float, height_m: float) -> Floats:
    """The space that a figure fills anywhere along a route."""
    body = _outline(route, radius_m)
    head = _outline(route, radius_m - FIGURE_RADIUS_M / 2)
    return np.vstack([at_height(body, 0), at_height(body, SHOULDERS_M), at_height(head, height_m)])


def _furniture(room: Room) -> Floats:
    """The path and the goal; and the objects, unless they are a crowd's."""
    chosen = np.full(len(room.objects), not room.moves)
    parts = [_boxes(room.centres[chosen], _reaches(room)[chosen])]
    if room.has_goal:
        parts.append(at_height(_outline(room.waypoints, GOAL_RADIUS_M / 2), 0))
        parts.append(at_height(room.goal + 1.4 * GOAL_RADIUS_M * WAYS, 0))
    return np.vstack(parts)


def _passing(trial: Trial) -> Floats:
    room = trial.room
    if not room.moves:
        return np.empty((0, 3))
    times = np.linspace(0, trial.track.duration_s, PASSING_TIMES)
    placed = room.placement_at(times)
    away = length(placed.position - trial.track.head_at(times)[:, None, :2])
    when, which = np.nonzero(placed.exists & (away < PASSING_M))
    return _boxes(at_height(placed.position[when, which], room.centres[which, 2]), _reaches(room)[which])


def _reaches(room: Room) -> Floats:
    """How far each object may reach along each axis, whichever way it is turned."""
    half = room.half_extents
    if not room.turns:
        return half
    across = length(half[:, :2])
    return np.column_stack([across, across, half[:, 2]])


def _boxes(centres: Floats, reaches: Floats) -> Floats:
    """Their corners, and the floor under them."""
    corners = (centres[:, None] + reaches[:, None] * BOX).reshape(-1, 3)
    return np.vstack([corners, corners * [1, 1, 0]])
