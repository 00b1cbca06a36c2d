"""Small made-up rooms with other kinds than the study's, some of which move."""

import numpy as np

from modvr import Room, Track, Trial
from modvr.core.kinds import Contact, Kind, Shape
from modvr.core.movement import ObjectTrack

PERSON = Kind("person", Shape.PERSON, "#9b3bf2")
CART = Kind("cart", Shape.BOX, "#e0207a", Contact.BLOCKS, sides_m=(2.0, 1.0, 1.8))
TREE = Kind("tree", Shape.CYLINDER, "#b5d000", Contact.BLOCKS, sides_m=(0.4, 0.4, 2.0))
BENCH = Kind("bench", Shape.BOX, "#2020e0")
COIN = Kind("coin", Shape.SPHERE, "#0090ff", Contact.VANISHES, sign=1, floats=True)
L_SHAPE = np.array([(-4, -3), (4, -3), (4, 1.5), (1, 1.5), (1, 4), (-4, 4)])


def crossing(x, *, begins_s=0.0, ends_s=6.0, speed=1.0):
    """A track along +y, which crosses y = 0 half way through."""
    t = np.linspace(begins_s, ends_s, 21)
    return ObjectTrack(t, np.column_stack([np.full(len(t), x), speed * (t - t.mean())]))


def room_of(*things, **more):
    """Each thing is a kind, with a place or a track. There is a goal at (3, 0), and no path."""
    kinds = tuple(dict.fromkeys(kind for kind, _ in things)) or (BENCH,)
    tracks = tuple(where if isinstance(where, ObjectTrack) else None for _, where in things)
    places = [track.position[0] if track else where for (_, where), track in zip(things, tracks, strict=True)]
    return Room(
        objects=np.array([(*place, np.nan) for place in places]).reshape(-1, 3),
        kinds=kinds,
        kind_of=np.array([kinds.index(kind) for kind, _ in things], dtype=np.int64),
        tracks=tracks,
        waypoints=np.array([[3.0, 0.0]]),
        **more,
    )


def trial_in(room, **more):
    """A walk along y = 0 from x = -3 to 3, at 1 m/s."""
    t = 0.3 * np.arange(21)
    position = np.column_stack([t - 3, np.zeros(len(t))])
    return Trial(1, 1, 1, room, Track(t, position), room.contact_times(t, position), **more)
