"""Where each camera stands. The overview and the top view are fitted to the pane's shape."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from modvr.core.arrays import Floats
from modvr.core.geometry import direction, length, unit
from modvr.core.room import Room
from modvr.core.trial import Trial
from modvr.render.arrangement import Box
from modvr.render.mesh import lifted
from modvr.render.room import HORIZON_M, SLAB_M, WALL_THICKNESS_M, corners, cutaway_heights
from modvr.replay.motion import Pose
from modvr.replay.view import Camera, View

FILL = 0.965
OVERVIEW_LENS = 0.2
FOLLOW_LENS = 0.46
HEADSET_LENS = 0.8
"""Tangents of half the field of view, for a square pane."""
HOME_ELEVATIONS_DEG = range(26, 59, 2)
WIDE_ASPECT = 1.2
"""Side-by-side panes are under it in the window and on a slide, so the room lies the same way in both."""
HEADROOM_M = 1.85
FOCUS_HEIGHT_M = 0.5
NEAREST_FOCUS_M = 2.0
PARALLEL_LENS = 0.02
"""So long a lens that it stands in for the top view's parallel rays."""
ROUND_THE_WALK_M = 2.2
LEAST_FRAMED_M = 9.0
OPEN_TURN_DEG = 28
OPEN_ELEVATION_DEG = 38
"""Open ground is seen aslant, so that a walker does not hide their own trail or those ahead of them."""

Vector = tuple[float, ...]


@dataclass(frozen=True)
class Shot:
    position: Vector
    forward: Vector
    up: Vector
    half_height: float
    """Of the picture: in metres if `parallel`, and otherwise at 1 m from the camera."""
    depths: tuple[float, float]
    parallel: bool = False
    shift: tuple[float, float] = (0.0, 0.0)
    """The middle of the picture, in half-pictures from the camera's axis."""

    def project(self, points: Floats, aspect: float) -> Floats:
        """Where points fall in the picture, from -1 to 1 rightwards and upwards."""
        seen = (points - self.position) @ _axes(np.array(self.forward), np.array(self.up)).T
        depth = 1 if self.parallel else seen[..., 2:]
        return seen[..., :2] / depth / self.half_height / [aspect, 1] - self.shift

    def ray(self, place: Floats, aspect: float) -> tuple[Floats, Floats]:
        """The line of sight through a place of the picture: where it starts, and its direction."""
        axes = _axes(np.array(self.forward), np.array(self.up))
        aside = (place + self.shift) * self.half_height * [aspect, 1] @ axes[:2]
        return (
            (self.position + aside, axes[2])
            if self.parallel
            else (np.array(self.position), unit(axes[2] + aside))
        )

    def cropped(self, part: Box, whole: Box) -> "Shot":
        """The shot that shows just one part of this one's picture."""
        middle = ((2 * np.array([part.x, part.y]) + part.size) / whole.size - 1) * [1, -1]
        x, y = (middle + self.shift) * whole.size / part.size
        return replace(self, half_height=self.half_height * part.height / whole.height, shift=(x, y))


@dataclass(frozen=True)
class Glide:
    """A camera move that is under way."""

    came_from: View
    share: float


def between(first: Shot, second: Shot, share: float) -> Shot:
    """It turns about what is in the middle of the picture, and zooms evenly."""
    from scipy.spatial.transform import Rotation, Slerp

    def traits(shot: Shot) -> Floats:
        lens = PARALLEL_LENS if shot.parallel else shot.half_height
        distance = (shot.position[2] - FOCUS_HEIGHT_M) / max(-shot.forward[2], 0.25)
        distance = max(distance, NEAREST_FOCUS_M)
        focus = shot.position + distance * np.array(shot.forward)
        seen = shot.half_height * (1 if shot.parallel else distance)
        return np.array([*focus, math.log(seen), lens, *shot.shift])

    *focus, seen, lens, x, y = (1 - share) * traits(first) + share * traits(second)
    turns: Any = Rotation.from_matrix(
        [(_axes(np.array(one.forward), np.array(one.up)) * [[1], [1], [-1]]).T for one in (first, second)]
    )
    _, up, back = Slerp([0, 1], turns)(share).as_matrix().T
    distance = math.exp(seen) / lens
    reach = max(one.depths[1] for one in (first, second))
    depths = (max(0.06, distance - reach, distance / 20), distance + reach)
    return Shot(tuple(focus + distance * back), tuple(-back), tuple(up), lens, depths, shift=(x, y))


@lru_cache(maxsize=8)
def framed(trial: Trial) -> Room:
    """The floor that the cameras are fitted to.

    Open ground reaches as far as anything ever goes, which would leave the walkers tiny. So only the walk,
    its path and what stands still are framed, and whatever moves comes into the picture and leaves it.
    """
    room = trial.room
    if not (room.fitted and room.moves):
        return room
    still = room.with_objects(np.flatnonzero(~room.moving))
    places = np.vstack([*trial.track.routes, room.waypoints, still.objects[:, :2]])
    margin = max(ROUND_THE_WALK_M, (LEAST_FRAMED_M - np.ptp(places, axis=0).max()) / 2)
    ways = direction(np.linspace(0, math.tau, 16, endpoint=False))
    hull = places[(places @ ways.T).argmax(axis=0)] + margin * ways
    x, y = ((hull.min(axis=0) + hull.max(axis=0)) / 2).tolist()
    width, depth = np.ptp(hull, axis=0).tolist()
    return replace(still, size=(width, depth), centre=(x, y), outline=hull)


def shot_for(view: View, room: Room, pose: Pose, aspect: float) -> Shot:
    match view.camera:
        case Camera.OVERVIEW:
            shot = (_all_round if view.turntable else _overview)(room, *orbit_of(view, room, aspect), aspect)
        case Camera.TOP:
            shot = _top(room, aspect)
        case Camera.FOLLOW:
            ahead = np.append(direction(pose.course), 0)
            position = pose.head * [1, 1, 0] - 3.1 * ahead + [0, 0, 4.2]
            shot = _moving(room, position, *_looking(pose.course, math.radians(43)), FOLLOW_LENS, aspect)
        case Camera.FIRST_PERSON:
            shot = _moving(room, pose.head, pose.head_axes[:, 0], pose.head_axes[:, 2], HEADSET_LENS, aspect)
    if room.fitted and view.camera is Camera.OVERVIEW:  # the ground goes on beyond what is framed
        shot = replace(shot, depths=(shot.depths[0] / 3, shot.depths[1] * 3))
    shift = (view.centre[0] * view.zoom, view.centre[1] * view.zoom)
    return replace(shot, half_height=shot.half_height / view.zoom, shift=shift)


def orbit_of(view: View, room: Room, aspect: float) -> tuple[float, float]:
    return view.orbit or _home(room, aspect)


def bearing_in_picture(view: View, room: Room, aspect: float) -> float:
    """The bearing in degrees that runs up the picture, by which the panels are turned."""
    if view.camera is Camera.OVERVIEW:
        return float(orbit_of(view, room, aspect)[0])
    return 0.0 if is_turned(room, aspect) else 90.0


def is_turned(room: Room, aspect: float) -> bool:
    """Whether the room's x axis runs up the picture: its long side does in a pane that is not wide."""
    return (aspect < WIDE_ASPECT) == (room.size[0] > room.size[1])


def outline(room: Room, orbit: tuple[float, float]) -> Floats:
    """Points that the overview must keep in the picture."""
    outer = corners(room, WALL_THICKNESS_M)
    tops = lifted(outer, 0 if room.fitted else cutaway_heights(room, *orbit))
    objects = lifted(room.centres[:, :2], room.centres[:, 2] + room.half_extents[:, 2].clip(min=0.2))
    return np.vstack(
        [lifted(outer, -SLAB_M), tops, lifted(corners(room, -1.0), HEADROOM_M), objects[~room.moving]]
    )


@lru_cache(maxsize=8)
def _home(room: Room, aspect: float) -> tuple[float, float]:
    """The orbit in which the room covers most of the pane."""
    square_on = 0 if is_turned(room, aspect) else 90
    if room.fitted:
        return square_on + OPEN_TURN_DEG, OPEN_ELEVATION_DEG

    def cover(orbit: tuple[int, int]) -> float:
        return float(
            np.ptp(_overview(room, *orbit, aspect).project(outline(room, orbit), aspect), axis=0).prod()
        )

    return max(((square_on, rise) for rise in HOME_ELEVATIONS_DEG), key=cover)


@lru_cache(maxsize=8)
def _overview(room: Room, bearing_deg: float, elevation_deg: float, aspect: float) -> Shot:
    return framing(outline(room, (bearing_deg, elevation_deg)), bearing_deg, elevation_deg, aspect)


def _all_round(room: Room, bearing_deg: float, elevation_deg: float, aspect: float) -> Shot:
    """Framed on the circle that the room's corners sweep."""
    radius = math.hypot(*room.size) / 2 + WALL_THICKNESS_M
    circle = room.centre + radius * direction(np.radians(bearing_deg + np.arange(0, 360, 10)))
    tallest = float(cutaway_heights(room, 45, elevation_deg).max())
    return framing(
        np.vstack([lifted(circle, -SLAB_M), lifted(circle, tallest)]), bearing_deg, elevation_deg, aspect
    )


def framing(points: Floats, bearing_deg: float, elevation_deg: float, aspect: float) -> Shot:
    """As near as the camera can stand with all the points in view."""
    forward, up = _looking(math.radians(bearing_deg), math.radians(elevation_deg))
    axes = _axes(forward, up)
    half_height = OVERVIEW_LENS / math.sqrt(aspect)
    seen = points @ axes.T
    slopes = FILL * half_height * np.array([aspect, 1])
    high = (seen[:, :2] - slopes * seen[:, 2:]).max(axis=0)
    low = (seen[:, :2] + slopes * seen[:, 2:]).min(axis=0)
    place = np.append((high + low) / 2, ((low - high) / (2 * slopes)).min())
    depths = seen[:, 2] - place[2]
    return Shot(
        tuple(place @ axes), tuple(forward), tuple(up), half_height, (depths.min() / 2, depths.max() * 2)
    )


def _top(room: Room, aspect: float) -> Shot:
    width, depth = np.divide(room.size, 2) + WALL_THICKNESS_M
    turned = is_turned(room, aspect)
    up, half_height = (
        ((1, 0, 0), max(width, depth / aspect)) if turned else ((0, 1, 0), max(depth, width / aspect))
    )
    return Shot((*room.centre, 20), (0, 0, -1), up, half_height / FILL, (1, 21), parallel=True)


def _moving(room: Room, position: Floats, forward: Floats, up: Floats, lens: float, aspect: float) -> Shot:
    farthest = float(length(lifted(corners(room), 0) - position).max()) + 3
    if room.fitted:
        farthest += 2 * HORIZON_M
    return Shot(tuple(position), tuple(forward), tuple(up), lens / math.sqrt(aspect), (0.06, farthest))


def _looking(bearing: float, downwards: float) -> tuple[Floats, Floats]:
    """Forward and up."""
    level = direction(bearing)
    cos = math.cos(downwards)
    sin = math.sin(downwards)
    return np.append(cos * level, -sin), np.append(sin * level, cos)


def _axes(forward: Floats, up: Floats) -> Floats:
    """Rows: right, up, forward."""
    a, b, c = forward.tolist()
    d, e, f = up.tolist()
    return np.array([(b * f - c * e, c * d - a * f, a * e - b * d), up, forward])
