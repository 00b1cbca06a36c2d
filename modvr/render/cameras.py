"""Where each camera stands.

Which way up the room lies never depends on the shape of the pane, and neither does a camera that was moved.
"""

import math
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from modvr.core.arrays import Floats
from modvr.core.geometry import direction, length
from modvr.core.room import Room
from modvr.core.trial import Trial
from modvr.render.extent import Extent, extent_of, recorded_extent
from modvr.render.room import HORIZON_M
from modvr.replay.aim import OVERVIEW_LENS, Focus, Orbit, camera_axes, down_to, nearest_standpoint
from modvr.replay.replay import Replay
from modvr.replay.view import ZOOM_RANGE, Camera, View
from modvr.replay.walkers import WalkerFrame

FILL = 0.98
FOLLOW_LENS = 0.46
HEADSET_LENS = 0.8
"""Tangents of half the field of view, for a square pane."""
PARALLEL_LENS = 0.02
"""So long a lens that it stands in for the top view's parallel rays."""
HOME_ELEVATION_DEG = 42
OPEN_TURN_DEG = -48
"""Open ground is seen aslant, so that a straight walk suits a pane of any shape."""
FOLLOW_BEHIND_M = 3.1
FOLLOW_ABOVE_M = 4.2
FOLLOW_ELEVATION_DEG = 43
TOP_HEIGHT_M = 20.0
NEAREST_M = 0.06
FOCUS_HEIGHT_M = 0.5
NEAREST_FOCUS_M = 2.0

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
        return np.array([*focus, math.log(seen), lens])

    *focus, seen, lens = (1 - share) * traits(first) + share * traits(second)
    turns: Any = Rotation.from_matrix(
        [
            np.column_stack([np.cross(one.forward, one.up), one.up, np.negative(one.forward)])
            for one in (first, second)
        ]
    )
    _, up, back = Slerp([0, 1], turns)(share).as_matrix().clip(-1, 1).T
    distance = math.exp(seen) / lens
    reach = max(one.depths[1] for one in (first, second))
    depths = (max(0.06, distance - reach, distance / 20), distance + reach)
    return Shot(tuple(focus + distance * back), tuple(-back), tuple(up), lens, depths)


def shot_for(replay: Replay, view: View, walker: WalkerFrame, aspect: float) -> Shot:
    """The shot of the pane whose camera this walker carries."""
    room = replay.cast[walker.role].trial.room
    if view.camera.is_fixed:
        focus = focus_of(replay, view, walker.role, aspect)
        return _fixed_shot(room, view.camera, focus, orbit_of(replay, view), aspect)
    pose = walker.pose
    if view.camera is Camera.FOLLOW:
        position = np.append(pose.head[:2] - FOLLOW_BEHIND_M * direction(pose.course), FOLLOW_ABOVE_M)
        _, up, forward = camera_axes(math.degrees(pose.course), FOLLOW_ELEVATION_DEG)
        lens = FOLLOW_LENS
    else:
        position = pose.head
        forward, _, up = pose.head_axes.T
        lens = HEADSET_LENS
    depths = (NEAREST_M, _depth_of(room, position[:2]) + FOLLOW_ABOVE_M)
    return Shot(tuple(position), tuple(forward), tuple(up), lens / math.sqrt(aspect) / view.zoom, depths)


@lru_cache(maxsize=8)
def _fixed_shot(room: Room, camera: Camera, focus: Focus, orbit: Orbit, aspect: float) -> Shot:
    if camera is Camera.TOP:
        return _from_above(focus, orbit[0], aspect)
    return _aimed(focus, orbit, aspect, _depth_of(room, focus.place))


def orbit_of(replay: Replay, view: View) -> Orbit:
    """Until the user turns it, the camera looks along a room, which suits panes that stand side by side."""
    if view.orbit:
        return view.orbit
    turn = OPEN_TURN_DEG if replay.trial.room.fitted and view.camera is Camera.OVERVIEW else 0
    return (usual_bearing(replay.trial) + turn) % 360, HOME_ELEVATION_DEG


def usual_bearing(trial: Trial) -> float:
    """The bearing in degrees that runs up the top view: along a room, and on open ground across the walk."""
    room = trial.room
    if not room.fitted:
        return 0.0 if room.size[0] >= room.size[1] else 90.0
    width, depth = np.ptp(recorded_extent(trial).points[:, :2], axis=0)
    return 90.0 if width >= depth else 0.0


def bearing_in_picture(replay: Replay, view: View) -> float:
    """The bearing in degrees that runs up the picture, by which the panels are turned."""
    return float(orbit_of(replay, view)[0])


def focus_of(replay: Replay, view: View, role: str, aspect: float) -> Focus:
    """Where a fixed camera is aimed: as the user left it, or else so that the whole walk is in view."""
    if view.focus:
        return view.focus
    extent = extent_of(replay, view, role)
    orbit = orbit_of(replay, view)
    if view.camera is Camera.TOP:
        whole = _focus_from_above(extent, orbit[0], aspect)
    else:
        whole = _focus_on(extent.swept() if view.turntable else extent, orbit, aspect)
    return Focus.nearest(whole.place, whole.radius_m / view.zoom)


def zoomed(replay: Replay, view: View, role: str, aspect: float, times: float, about: Floats | None) -> View:
    """Magnified about a place on the floor, or about the walker where the camera goes with one."""
    if not view.camera.is_fixed:
        return replace(view, zoom=float(np.clip(view.zoom * times, *ZOOM_RANGE)))
    focus = focus_of(replay, view, role, aspect)
    widest = max(focus.radius_m, math.hypot(*replay.cast[role].trial.room.size))
    radius_m = Focus.nearest(focus.place, min(focus.radius_m / times, widest)).radius_m
    fixed = focus.place if about is None else about
    return _moved(replay, view, role, fixed + (focus.place - fixed) * radius_m / focus.radius_m, radius_m)


def panned(replay: Replay, view: View, role: str, aspect: float, by: Floats) -> View:
    """With the floor dragged by so many metres along x and y."""
    focus = focus_of(replay, view, role, aspect)
    return _moved(replay, view, role, focus.place - by, focus.radius_m)


def _moved(replay: Replay, view: View, role: str, place: Floats, radius_m: float) -> View:
    """The room is never lost from view. The orbit is kept too, so that the place keeps its way up."""
    low, high = replay.cast[role].trial.room.bounds
    reach = radius_m + 1
    focus = Focus.nearest(place.clip(low - reach, high + reach), radius_m)
    return replace(view, focus=focus, orbit=orbit_of(replay, view), zoom=View.zoom)


def framing(extent: Extent, orbit: Orbit, aspect: float) -> Shot:
    """From as near as the camera can stand with all of an extent in view."""
    return _aimed(_focus_on(extent, orbit, aspect), orbit, aspect, float(np.ptp(extent.points, axis=0).sum()))


def _sides(aspect: float) -> Floats:
    """A pane's width and height, where the shorter is 1."""
    return np.array([aspect, 1]) / min(aspect, 1)


@lru_cache(maxsize=8)
def _focus_on(extent: Extent, orbit: Orbit, aspect: float) -> Focus:
    axes = camera_axes(*orbit)
    position = nearest_standpoint(extent.points, axes, FILL * OVERVIEW_LENS * _sides(aspect))
    place = down_to(0, position, axes[2])
    return Focus.nearest(place, OVERVIEW_LENS * float(length(place - position)))


@lru_cache(maxsize=8)
def _focus_from_above(extent: Extent, bearing_deg: float, aspect: float) -> Focus:
    axes = camera_axes(bearing_deg, 90)[:2, :2]
    seen = extent.points[:, :2] @ axes.T
    middle = (seen.min(axis=0) + seen.max(axis=0)) / 2
    return Focus.nearest(middle @ axes, (np.ptp(seen, axis=0) / _sides(aspect)).max() / 2 / FILL)


def _aimed(focus: Focus, orbit: Orbit, aspect: float, depth_m: float) -> Shot:
    _, up, forward = camera_axes(*orbit)
    distance = focus.radius_m / OVERVIEW_LENS
    position = np.append(focus.place, 0) - distance * forward
    half_height = OVERVIEW_LENS * float(_sides(aspect)[1])
    return Shot(tuple(position), tuple(forward), tuple(up), half_height, (distance / 6, distance + depth_m))


def _from_above(focus: Focus, bearing_deg: float, aspect: float) -> Shot:
    up = (*direction(math.radians(bearing_deg)), 0)
    half_height = focus.radius_m * float(_sides(aspect)[1])
    position = (focus.x, focus.y, TOP_HEIGHT_M)
    return Shot(position, (0, 0, -1), up, half_height, (1, TOP_HEIGHT_M + 3), parallel=True)


def _depth_of(room: Room, place: Floats) -> float:
    """How far from a place anything of the room may be."""
    beyond = 2 * HORIZON_M if room.fitted else room.wall_height
    return float(length(room.corners - place).max()) + beyond
