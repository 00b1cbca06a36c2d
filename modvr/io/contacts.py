"""The study logs no contacts: a touched object is just missing from later samples."""

from collections import Counter

import numpy as np

from modvr.core.arrays import Floats
from modvr.core.room import Room
from modvr.core.track import Track

SAMPLE_S = 0.3
Point = tuple[float, float]
Points = tuple[Point, ...]


class ObjectsChangedError(Exception):
    """An object came back, appeared or moved."""


class Listing:
    """The objects of one kind, and when each went."""

    def __init__(self, kind: str, places: Points) -> None:
        self.kind = kind
        self.places = places
        self._latest = places
        self.contact_times = np.full(len(places), np.inf)

    def update(self, places: Points, sample: int) -> None:
        if places is self._latest or places == self._latest:
            return
        self._latest = places
        listed = Counter(places)
        for i in np.isinf(self.contact_times).nonzero()[0].tolist():
            if listed.get(place := self.places[i]):
                listed[place] -= 1
            else:
                self.contact_times[i] = SAMPLE_S * sample
        for x, y in +listed:
            change = "comes back" if (x, y) in self.places else "appears or has moved"
            raise ObjectsChangedError(f"the {self.kind} at ({x}, {y}) {change}")


def assemble(
    positions: Floats, targets: Listing, obstacles: Listing, waypoints: Points
) -> tuple[Room, Track, Floats]:
    """A trial's room, track and contact times. The study's (x, z) is modvr's (x, y)."""
    objects = np.array([(x, y, np.nan) for x, y in targets.places + obstacles.places]).reshape(-1, 3)
    is_target = np.arange(len(objects)) < len(targets.places)
    room = Room(objects=objects, is_target=is_target, waypoints=np.array(waypoints).reshape(-1, 2))
    track = Track(SAMPLE_S * np.arange(len(positions)), positions)
    return room, track, np.concatenate([targets.contact_times, obstacles.contact_times])
