"""Contact between a walker's head and a room's objects, and the outlines that models measure distances to."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from modvr.core import floor
from modvr.core.arrays import Floats, Ints, Mask
from modvr.core.geometry import length
from modvr.core.kinds import Shape
from modvr.core.protocol import STANDARD_PROTOCOL, Protocol
from modvr.core.state import States
lazy from modvr.core.room import Room

OVERHEAD_M = 2.1
"""An object that is wholly above this is never touched. Any other is, whatever its height."""
MODEL_SHORTFALL_M = 0.0152
"""The authors' model took contact to be this much nearer than the experiment did."""
DEEPEST_CORE_M = 0.2
STEPS_AT_ONCE = 1000
"""This bounds the memory that a long recording's contacts take."""
STEPS_IN_A_RUN = 16


@dataclass(frozen=True, eq=False)
class Footprints:
    """The shape on the floor within which a head touches each object."""

    half_widths: Floats
    """Along the object's heading and across it; shape (objects, 2)."""
    is_round: Mask
    reach_m: Floats
    """No step that begins further than this and its own length from an object's centre can touch it."""


@dataclass(frozen=True, eq=False)
class Outlines:
    """Objects as a model measures its distance to them: a core, and a zone round it.

    The core of a small object is its centre. A large one's lies only a little inside its surface, so that a
    discount means the same beside a long wall as beside a small cube.
    """

    cores: Floats
    """Half-widths of a rectangular core; shape (objects, 2)."""
    radii: Floats
    """Of a round core."""
    zero_within_m: Floats
    """Within this distance of its core, an object is at distance 0."""


def footprints(room: Room, protocol: Protocol) -> Footprints:
    return _footprints(room, protocol.published)


def model_outlines(room: Room, protocol: Protocol) -> Outlines:
    return _outlines(room, protocol.published)


@lru_cache(maxsize=16)
def _footprints(room: Room, published: bool) -> Footprints:
    """In the experiment a sphere's footprint was a square. The authors' model made it a circle."""
    margins = room.by_kind([kind.margin_m for kind in room.kinds]) - (MODEL_SHORTFALL_M if published else 0)
    square = room.by_kind([kind.square_contact and not published for kind in room.kinds]).astype(bool)
    half_widths = room.half_extents[:, :2] + margins[:, None]
    overhead = room.centres[:, 2] - room.half_extents[:, 2] > OVERHEAD_M
    reach_m = np.where(overhead, -np.inf, length(half_widths))
    return Footprints(half_widths, ~room.of_shape(Shape.BOX) & ~square, reach_m)


@lru_cache(maxsize=16)
def _outlines(room: Room, published: bool) -> Outlines:
    halves = room.half_extents[:, :2]
    inset = halves.min(axis=1)
    if not published:
        usual = room.by_kind([min(*kind.usual_sides_m[:2], 2 * DEEPEST_CORE_M) / 2 for kind in room.kinds])
        inset = np.minimum(inset, usual)
    cores = halves - inset[:, None]
    is_round = _footprints(room, published).is_round
    margins = room.by_kind([kind.margin_m - MODEL_SHORTFALL_M for kind in room.kinds])
    return Outlines(cores * ~is_round[:, None], cores[:, 0] * is_round, inset + margins)


def turned(x: Floats, y: Floats, headings: Floats) -> tuple[Floats, Floats]:
    """Offsets along x and y, as offsets along each heading and across it."""
    cos = np.cos(headings)
    sin = np.sin(headings)
    return cos * x + sin * y, cos * y - sin * x


def sweep(room: Room, starts: Floats, ends: Floats, protocol: Protocol, times: Floats) -> Floats:
    """See `Room.sweep`. Against an object that moves, it is the step relative to the object that counts."""
    shapes = footprints(room, protocol)
    before = room.placement_at(times[0])
    after = room.placement_at(times[1])
    steps = (ends - starts)[:, None]
    if room.moves:
        steps = steps - (after.position - before.position)
    offsets = starts[:, None] - before.position
    near = length(offsets) <= shapes.reach_m + length(steps)
    if room.moves:
        near &= before.exists & after.exists
    shares = np.full(near.shape, np.inf)
    rows, objects = near.nonzero()
    if not len(rows):
        return shares
    when = rows if room.moves else 0
    offsets = offsets[rows, objects]
    steps = steps[rows, objects if room.moves else 0]
    if room.turns:
        headings = (before.heading + after.heading)[when, objects] / 2 * room.of_shape(Shape.BOX)[objects]
        offsets = np.column_stack(turned(offsets[:, 0], offsets[:, 1], headings))
        steps = np.column_stack(turned(steps[:, 0], steps[:, 1], headings))
    met = meets_rectangle(offsets, steps, shapes.half_widths[objects])
    if (is_round := shapes.is_round[objects]).any():
        met = np.where(is_round, meets_circle(offsets, steps, shapes.half_widths[objects, 0]), met)
    shares[rows, objects] = met
    return shares


def first_contacts(room: Room, t: Floats, positions: Floats, protocol: Protocol) -> Floats:
    times = np.full(len(room.objects), np.inf)
    steps = np.arange(len(t) - 1) if room.moves else _steps_near_objects(room, positions, protocol)
    for first in range(0, len(steps) if len(times) else 0, STEPS_AT_ONCE):
        starts = steps[first : first + STEPS_AT_ONCE]
        at = np.array([t[starts], t[starts + 1]])
        shares = sweep(room, positions[starts], positions[starts + 1], protocol, at)
        times = np.minimum(times, (at[0, :, None] + shares * (at[1] - at[0])[:, None]).min(axis=0))
    return times


def _steps_near_objects(room: Room, positions: Floats, protocol: Protocol) -> Ints:
    """The steps that could touch an object that keeps its place. A run of steps is ruled out as one."""
    count = len(positions) - 1
    if count <= STEPS_AT_ONCE:
        return np.arange(count)
    firsts = np.arange(0, count, STEPS_IN_A_RUN)
    runs_m = np.add.reduceat(length(positions[1:] - positions[:-1]), firsts)
    starts = positions[firsts]
    near = np.zeros(len(firsts), dtype=bool)
    for place, reach_m in zip(room.objects[:, :2], footprints(room, protocol).reach_m, strict=True):
        near |= length(starts - place) <= reach_m + runs_m + 1e-9
    return np.flatnonzero(near.repeat(STEPS_IN_A_RUN)[:count])


def free_share(room: Room, starts: Floats, steps: Floats, protocol: Protocol, times: Floats) -> Floats:
    """How much of each step can be taken before a wall or a blocking object stops it; over 1 for all of it.

    An object that has already reached the walker does not hold them fast.
    """
    free = np.full(len(starts), np.inf)
    if room.has_blocking_objects:
        shares = sweep(_blocking_part(room), starts, starts + steps, protocol, times)
        free = np.where(shares > 0, shares, np.inf).min(axis=1)
    if room.outline is not None:
        free = np.minimum(free, floor.meets_walls(starts, steps, room.outline))
    return free


def blocked(room: Room, states: States, steps: Floats, protocol: Protocol) -> Mask:
    """Whether a wall or a blocking object is in the way of each step, as things stand in its state.

    `steps` is by state, action and axis, and the result by state and action. Someone who is hemmed in on all
    sides must still choose, so none of their steps counts as blocked.
    """
    actions = steps.shape[1]
    starts = states.position.repeat(actions, axis=0)
    t = states.t.repeat(actions)
    free = free_share(room, starts, steps.reshape(-1, 2), protocol, np.array([t, t]))
    stopped = (free <= 1).reshape(len(states), actions)
    return stopped & ~stopped.all(axis=1, keepdims=True)


@lru_cache(maxsize=16)
def _blocking_part(room: Room) -> Room:
    """Placing a whole crowd for every action is slow, and few objects block."""
    return room.with_objects(np.flatnonzero(room.blocks))


def clearances(room: Room, t: Floats, positions: Floats) -> Floats:
    """From a timed route to each object's surface along the floor, by sample; inf while it is not there."""
    placed = room.placement_at(t)
    x: Floats = positions[:, :1] - placed.position[..., 0]
    y: Floats = positions[:, 1:] - placed.position[..., 1]
    if room.turns:
        x, y = turned(x, y, placed.heading)
    # A box is a rectangle with no radius round it, and a round object is a point with one.
    is_box = room.of_shape(Shape.BOX)
    along = np.maximum(np.abs(x) - room.half_extents[:, 0] * is_box, 0)
    across = np.maximum(np.abs(y) - room.half_extents[:, 1] * is_box, 0)
    metres = np.maximum(np.sqrt(along**2 + across**2) - room.half_extents[:, 0] * ~is_box, 0)
    return np.where(placed.exists, metres, np.inf)


def metres_from_contact(room: Room, states: States, places: Floats, ahead_s: Floats) -> Floats:
    """From places to the edge of contact with each object, if it keeps its present velocity for a while.

    Args:
        room: The room.
        states: What is known of the objects, and when.
        places: Groups of places for each state; shape (..., states, groups, places, 2).
        ahead_s: How much later each group is reached; shape (..., states, groups).

    Returns:
        Metres, negative within contact and inf for an object that is not there; shape (..., states, groups,
        objects, places).
    """
    shapes = footprints(room, STANDARD_PROTOCOL)
    placed = room.placement_at(states.t)
    centres = placed.position[:, None] + placed.velocity[:, None] * ahead_s[..., None, None]
    x: Floats = places[..., None, :, 0] - centres[..., :1]
    y: Floats = places[..., None, :, 1] - centres[..., 1:]
    if room.turns:
        x, y = turned(x, y, (placed.heading * room.of_shape(Shape.BOX))[:, None, :, None])
    # A box is a rectangle with no radius round it, and a round object is a point with one.
    sides = shapes.half_widths * ~shapes.is_round[:, None]
    along = np.abs(x) - sides[:, :1]
    across = np.abs(y) - sides[:, 1:]
    metres = np.minimum(np.maximum(along, across), 0)
    metres += np.sqrt(np.maximum(along, 0) ** 2 + np.maximum(across, 0) ** 2)
    there = states.present & placed.exists & np.isfinite(shapes.reach_m)
    metres -= np.where(there, shapes.half_widths[:, 0] * shapes.is_round, -np.inf)[:, None, :, None]
    return metres


def meets_rectangle(offsets: Floats, steps: Floats, half_widths: Floats) -> Floats:
    """The share of each step at which it meets a rectangle that lies along the axes, or inf.

    Each row is one pair: the offset from the rectangle's centre to the step's start, and the step.
    """
    steps = _never_zero(steps)
    abreast = -offsets / steps
    half_crossing = half_widths / np.abs(steps)
    enters = abreast - half_crossing
    leaves = abreast + half_crossing
    return _within_step(np.maximum(enters[:, 0], enters[:, 1]), np.minimum(leaves[:, 0], leaves[:, 1]))


def meets_circle(offsets: Floats, steps: Floats, radii: Floats) -> Floats:
    """The same for circles."""
    steps = _never_zero(steps)
    squared = (steps**2).sum(axis=1)
    nearest = -(offsets * steps).sum(axis=1) / squared
    to_spare = radii**2 - ((offsets + nearest[:, None] * steps) ** 2).sum(axis=1)
    half_chord = np.sign(to_spare) * np.sqrt(np.abs(to_spare) / squared)  # negative for a miss
    return _within_step(nearest - half_chord, nearest + half_chord)


def _never_zero(steps: Floats) -> Floats:
    return np.where(np.abs(steps) < 1e-12, 1e-12, steps)


def _within_step(enters: Floats, leaves: Floats) -> Floats:
    enters = np.maximum(enters, 0)
    return np.where(enters <= np.minimum(leaves, 1), enters, np.inf)
