"""Random rooms like the study's."""

import numpy as np

from modvr.core.geometry import arc_length, interpolate, length, smooth
from modvr.core.room import Room

OBJECTS_A_KIND = 12
APART_M = 0.62
CLEAR_OF_ENDS_M = 0.9
WAYPOINT_SPACING_M = 0.55
HALF_EXTENT_M = (3.2, 2.6)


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
        place = path[rng.integers(len(path))] + rng.normal(0, 0.42, 2)
        apart = length(places - place).min(initial=np.inf) > APART_M
        clear = length(waypoints[[0, -1]] - place).min() > CLEAR_OF_ENDS_M
        if apart and clear and (np.abs(place) < HALF_EXTENT_M).all():
            places = np.vstack([places, place])
    objects = np.column_stack([rng.permutation(places), rng.uniform(1.22, 1.83, len(places))])
    return Room(
        objects=objects.round(3),
        is_target=np.arange(len(places)) < OBJECTS_A_KIND,
        waypoints=waypoints.round(3),
    )
