"""Cameras of version 1 sessions, brought into the room's coordinates.

That version stored a zoom and a point of the picture, which meant a different place in a pane of another
shape. They are read as they looked in the window at its first size, where they were most likely set. The
numbers here describe that old picture, and must not follow changes to today's.
"""

import math
from dataclasses import replace

import numpy as np

from modvr.core import floor
from modvr.core.arrays import Floats
from modvr.core.geometry import direction
from modvr.core.room import Room
from modvr.core.trial import Trial
from modvr.irl.fit import why_unusable
from modvr.replay.aim import OVERVIEW_LENS, Focus, Orbit, at_height, camera_axes, down_to, nearest_standpoint
from modvr.replay.replay import FITTING, Replay
from modvr.replay.scenario import Scenario
from modvr.replay.view import Camera, View

PANE_ASPECTS = {1: 1058 / 640, 2: 526 / 640, 3: 526 / 288, 4: 526 / 288}
"""By the number of panes."""
WIDE_ASPECT = 1.2
FILL = 0.965
LENS = 0.2
WALL_M = 0.09
KEPT_HEIGHT_M = 0.8
"""The new camera has no shifted lens, so the two pictures agree best at one height."""


def in_room_coordinates(view: View, centre: tuple[float, float], scenario: Scenario) -> View:
    """A camera that was never zoomed or panned takes today's framing.

    Args:
        view: With the zoom and the orbit that were stored.
        centre: The point of the unzoomed picture that was in the middle, from -1 to 1 rightwards and upwards.
        scenario: What it showed.
    """
    if not view.camera.is_fixed or (view.zoom == 1 and not any(centre)):
        return view
    no_agent = why_unusable(scenario.trial, scenario.method) or FITTING
    aspect = PANE_ASPECTS[len(Replay(scenario, no_agent=no_agent).panes(view.layout))]
    room = _framed(scenario.trial)
    turned = (aspect < WIDE_ASPECT) == (room.size[0] > room.size[1])
    bearing = 0.0 if turned else 90.0
    aside = np.multiply(centre, [aspect, 1])
    if view.camera is Camera.TOP:
        orbit = (bearing, 50.0)
        axes = camera_axes(bearing, 90)[:2, :2]
        half_height = (np.abs(axes @ (np.divide(room.size, 2) + WALL_M)) / [aspect, 1]).max() / FILL
        place = room.centre + half_height * aside @ axes
        radius_m = float(half_height) * min(aspect, 1) / view.zoom
    else:
        orbit = view.orbit or _home(room, bearing, aspect)
        axes = camera_axes(*orbit)
        lens = LENS / math.sqrt(aspect)
        position = _standpoint(room, orbit, aspect)
        way = axes[2] + lens * aside @ axes[:2]
        way[2] = min(way[2], -0.05)  # it may have looked over the horizon
        kept = down_to(KEPT_HEIGHT_M, position, way)
        place = down_to(0, kept, axes[2])
        radius_m = float(lens * (kept - position) @ axes[2]) * min(aspect, 1) / view.zoom
        radius_m += OVERVIEW_LENS * math.dist(kept, place)  # a radius is measured at the floor
    return replace(view, orbit=orbit, focus=Focus.nearest(place, radius_m), zoom=View.zoom)


def _framed(trial: Trial) -> Room:
    """The floor, or in a crowd on open ground a margin round the walk."""
    room = trial.room
    if not (room.fitted and room.moves):
        return room
    still = room.with_objects(np.flatnonzero(~room.moving))
    places = np.vstack([*trial.track.routes, room.waypoints, still.objects[:, :2]])
    margin = max(2.2, (9 - np.ptp(places, axis=0).max()) / 2)
    ways = direction(np.linspace(0, math.tau, 16, endpoint=False))
    hull = places[(places @ ways.T).argmax(axis=0)] + margin * ways
    x, y = ((hull.min(axis=0) + hull.max(axis=0)) / 2).tolist()
    width, depth = np.ptp(hull, axis=0).tolist()
    return replace(still, size=(width, depth), centre=(x, y), outline=hull)


def _home(room: Room, bearing: float, aspect: float) -> Orbit:
    """A room with walls was tilted so as to cover the most of its pane."""
    if room.fitted:
        return bearing + 28, 38.0

    def cover(orbit: Orbit) -> float:
        seen = (_outline(room, orbit) - _standpoint(room, orbit, aspect)) @ camera_axes(*orbit).T
        return float(np.ptp(seen[:, :2] / seen[:, 2:], axis=0).prod())

    return max(((bearing, float(rise)) for rise in range(26, 59, 2)), key=cover)


def _standpoint(room: Room, orbit: Orbit, aspect: float) -> Floats:
    slopes = FILL * LENS / math.sqrt(aspect) * np.array([aspect, 1])
    return nearest_standpoint(_outline(room, orbit), camera_axes(*orbit), slopes)


def _outline(room: Room, orbit: Orbit) -> Floats:
    """The slab, the walls that rose towards the back, and room for a head."""
    outer = floor.offset(room.corners, WALL_M)
    back = 2 * (room.corners - room.centre) / room.size @ direction(math.radians(orbit[0]))
    walls = np.interp(back, (-0.7, 1), (0.1, np.interp(orbit[1], (42, 58), (1.2, 2.6))))
    heads = at_height(floor.offset(room.corners, -1.0), 1.85)
    return np.vstack([at_height(outer, -0.14), at_height(outer, 0 if room.fitted else walls), heads])
