"""A room as the plain arrays that a law of motion reads."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from modvr.core import contact
from modvr.core.arrays import Floats, Ints
from modvr.core.geometry import direction
from modvr.core.kinds import Shape
from modvr.core.protocol import Protocol
from modvr.core.room import Room
from modvr.sim.modules import WALL

LEAST_SPACING_M = 0.4
"""Between the discs that stand for a long, thin box."""
NO_SOURCE = -1
DISC = np.dtype(
    [
        ("x", float),
        ("y", float),
        ("velocity_x", float),
        ("velocity_y", float),
        ("radius", float),
        ("vanishes_within", float),
        ("source", np.int64),
        ("owner", np.int64),
    ]
)
"""`source` is its kind's row among the parameters, and `owner` its object's index in the room."""


class Surroundings(NamedTuple):
    """What is round a walker at some times."""

    discs: np.ndarray
    """Records of `DISC` by time, or with one row for all times."""
    line: Floats
    """The path's waypoints, or the goal alone."""
    corners: Floats
    """Of the walls; none if they do not count."""
    wall_source: int


def surroundings(room: Room, sources: Sequence[str], protocol: Protocol, times: Floats) -> Surroundings:
    """`sources` names the kinds that count, and the walls if they do. Other objects are passed over."""
    layout = _layout(room, tuple(sources), protocol)
    placed = room.placement_at(times)
    owners = layout.discs["owner"]
    discs = np.tile(layout.discs, (len(placed.position), 1))
    along = direction(placed.heading[:, owners] + layout.spine_turns)
    places = placed.position[:, owners] + layout.offsets_m[:, None] * along
    discs["x"] = places[..., 0]
    discs["y"] = places[..., 1]
    discs["velocity_x"] = placed.velocity[:, owners, 0]
    discs["velocity_y"] = placed.velocity[:, owners, 1]
    discs["source"][~placed.exists[:, owners]] = NO_SOURCE
    line = np.array(room.model_waypoints(protocol) if room.has_path else room.waypoints, float, order="C")
    if room.outline is None or WALL.name not in sources:
        return Surroundings(discs, line, np.empty((0, 2)), NO_SOURCE)
    return Surroundings(discs, line, np.array(room.outline, float, order="C"), sources.index(WALL.name))


class _DiscLayout(NamedTuple):
    discs: np.ndarray
    offsets_m: Floats
    """Of each disc from its object's centre, along the object's longer side."""
    spine_turns: Floats
    """From the object's heading to its longer side."""


@lru_cache(maxsize=16)
def _layout(room: Room, sources: tuple[str, ...], protocol: Protocol) -> _DiscLayout:
    """Each object is a disc, and a long box is a row of discs as wide as it is."""
    source = room.by_kind(
        [sources.index(one.name) if one.name in sources else NO_SOURCE for one in room.kinds]
    )
    halves = room.half_extents[:, :2]
    radii = halves.min(axis=1)
    spines_m = 2 * (halves.max(axis=1) - radii) * room.of_shape(Shape.BOX)
    counts = 1 + np.ceil(spines_m / np.maximum(2 * radii, LEAST_SPACING_M) - 0.25).astype(np.int64)
    counts[(source == NO_SOURCE) | (room.centres[:, 2] - room.half_extents[:, 2] > contact.OVERHEAD_M)] = 0
    owners: Ints = np.arange(len(counts)).repeat(counts)
    places_in_row = np.arange(len(owners)) - (counts.cumsum() - counts)[owners] - (counts[owners] - 1) / 2
    touching_m = contact.footprints(room, protocol).half_widths.min(axis=1)
    discs = np.zeros(len(owners), DISC)
    discs["radius"] = radii[owners]
    discs["vanishes_within"] = (touching_m * room.vanishes)[owners]
    discs["source"] = source[owners]
    discs["owner"] = owners
    offsets_m = places_in_row * (spines_m / np.maximum(counts - 1, 1))[owners]
    return _DiscLayout(discs, offsets_m, np.pi / 2 * halves.argmax(axis=1)[owners])
