"""Random rooms like the study's, on its floor or on one of any outline."""

import math
from itertools import pairwise

import numpy as np

from modvr.core import floor
from modvr.core.arrays import Floats
from modvr.core.geometry import arc_length, interpolate, length, project, smooth
from modvr.core.room import Room

OBJECTS_A_KIND = 12
APART_M = 0.62
CLEAR_OF_ENDS_M = 0.9
WAYPOINT_SPACING_M = 0.55
HALF_EXTENT_M = (3.2, 2.6)
FLOATING_M = (1.22, 1.83)
SPREAD_M = 0.42
LEGS = 3
CANDIDATES = 1000
CLEAR_OF_WALLS_M = 0.4


def random_room(rng: np.random.Generator) -> Room:
    """A path that winds from one corner to the far side, with objects strewn near it."""
    xs = np.linspace(-2.7, 2.7, 5) + rng.uniform(-0.15, 0.15, 5)
    ys = (-1.0) ** np.arange(5) * rng.uniform([1.6, 1.1, 0.7, 1.1, 1.6], 2.0)
    bends = np.column_stack([xs, ys]) * rng.choice([-1, 1], 2)
    along = np.linspace(0, 4, 200)
    eased = np.floor(along) + (1 - np.cos(np.pi * (along % 1))) / 2
    line = np.column_stack([np.interp(along, range(5), bends[:, 0]), np.interp(eased, range(5), bends[:, 1])])
    metres = arc_length(line)
    waypoints = interpolate(np.linspace(0, metres[-1], round(metres[-1] / WAYPOINT_SPACING_M)), metres, line)

    path = smooth(waypoints, 0.1)
    places = np.empty((0, 2))
    while len(places) < 2 * OBJECTS_A_KIND:
        place = path[rng.integers(len(path))] + rng.normal(0, SPREAD_M, 2)
        if _is_free(place, places, waypoints) and (np.abs(place) < HALF_EXTENT_M).all():
            places = np.vstack([places, place])
    return _room_of(rng, places, waypoints)


def random_room_within(outline: Floats, rng: np.random.Generator) -> Room:
    """A path of a few straight legs that crosses no wall, and as many objects near it as will fit."""
    candidates = _places_within(outline, rng)
    bends = candidates[[length(candidates - candidates[0]).argmax()]]
    for _ in range(LEGS):
        starts = np.broadcast_to(bends[-1], candidates.shape)
        in_sight = candidates[floor.meets_walls(starts, candidates - starts, outline) > 1]
        furthest = length(in_sight[:, None] - bends).min(axis=1).argmax()
        bends = np.vstack([bends, in_sight[furthest]])
    legs = [
        np.linspace(start, end, math.ceil(length(end - start) / WAYPOINT_SPACING_M), endpoint=False)
        for start, end in pairwise(bends)
    ]
    waypoints = np.vstack([*legs, bends[-1]])

    from_path_m = project(candidates, waypoints)[0] + rng.normal(0, SPREAD_M, len(candidates))
    places = np.empty((0, 2))
    for place in candidates[from_path_m.argsort()]:
        if len(places) < 2 * OBJECTS_A_KIND and _is_free(place, places, waypoints):
            places = np.vstack([places, place])
    return _room_of(rng, places, waypoints)


def _places_within(outline: Floats, rng: np.random.Generator) -> Floats:
    """Spread evenly over the floor, and clear of its walls where it is wide enough."""
    corners = outline[floor.triangles(outline)]
    areas = np.abs(np.linalg.det(corners[:, 1:] - corners[:, :1]))
    chosen = corners[rng.choice(len(corners), CANDIDATES, p=areas / areas.sum())]
    places = (rng.dirichlet(np.ones(3), CANDIDATES)[..., None] * chosen).sum(axis=1)
    clearance_m = floor.metres_to_walls(places, outline).min(axis=1)
    return places[clearance_m >= min(CLEAR_OF_WALLS_M, float(np.median(clearance_m)))]


def _is_free(place: Floats, taken: Floats, waypoints: Floats) -> bool:
    apart = length(taken - place).min(initial=np.inf) > APART_M
    return bool(apart and length(waypoints[[0, -1]] - place).min() > CLEAR_OF_ENDS_M)


def _room_of(rng: np.random.Generator, places: Floats, waypoints: Floats) -> Room:
    objects = np.column_stack([rng.permutation(places), rng.uniform(*FLOATING_M, len(places))])
    return Room(
        objects=objects.round(3),
        is_target=np.arange(len(places)) < OBJECTS_A_KIND,
        waypoints=waypoints.round(3),
    )
