"""What every table of samples must pass to become a trial, whatever its form."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from modvr.core import limits
from modvr.core.arrays import Floats, Mask
from modvr.core.errors import InputError
from modvr.core.geometry import length
from modvr.core.room import Room
from modvr.core.series import rows_at, runs_of_equal
from modvr.core.track import Track
lazy from modvr.io.table import Table

FLOOR_MARGIN_M = 1.5
HEAD_HEIGHTS_M = (0.2, 3.0)
NEARLY_ALL = 0.7
MOST_STAND_INS = 3
RARE = 0.01
WALKING_M_S = (0.2, 4.0)
FEWEST_FAR_STEPS = 10
PACE_OVER_S = 1.0
STANDING_HEIGHTS_M = (0.9, 2.2)
LEVEL_WITHIN_M = 0.4
DEEPEST_CROUCH_M = 1.3


def checked_track(
    table: Table,
    t: Floats,
    position: Floats,
    height: Floats | None,
    rotation: Floats | None,
    *,
    heights_from_floor: bool = True,
) -> Track:
    """A track that has yet to be cleaned.

    The arrays have a row for each of the table's, and NaN in a row marks the head as lost there.
    """
    table.require(
        t - t[0] <= limits.DURATION_S,
        f"the trial is over {limits.DURATION_S // 3600} hours; is the unit of time right?",
    )
    track = Track(t, position, height, rotation)
    whole = track.whole
    if not whole.any():
        cause = "no row has a whole, valid head pose; are its columns and form right?"
        raise InputError(table.path, cause, int(table.lines[0]))
    far = whole & out_of_range(t, position)
    stand_ins = len({*map(tuple, position[far].tolist())})  # a few such values are placeholders or spikes
    if far.sum() == whole.sum() or stand_ins > min(MOST_STAND_INS + RARE * len(t), len(t) / 4):
        table.require(
            ~far, f"the head is over {limits.COORDINATE_M} m from the origin; is the unit of length right?"
        )
    if height is not None and heights_from_floor:
        rows = np.flatnonzero(whole & ~far)
        rows = rows[runs_of_equal(rows_at(position, rows))[:, 0]]
        usual = np.median(height[rows])
        if not HEAD_HEIGHTS_M[0] <= usual <= HEAD_HEIGHTS_M[1]:
            cause = (
                f"the head is usually {usual:.3g} m high; is the right axis up, and measured from the floor "
                "in the right unit?"
            )
            raise InputError(table.path, cause, int(table.lines[0]))
        _require_upright(table, rows_at(position, rows), height[rows])
    return track


def out_of_range(t: Floats, places: Floats) -> Mask:
    """The samples that are too far from the origin. More is allowed where a walk goes on out there."""
    if not (np.abs(places) > limits.COORDINATE_M).any():
        return np.zeros(len(t), dtype=bool)
    from_origin_m = np.abs(places).max(axis=1)
    far = from_origin_m > limits.COORDINATE_M
    rows = np.flatnonzero(far & (from_origin_m <= limits.WALKED_COORDINATE_M))
    if len(rows) <= FEWEST_FAR_STEPS:
        return far
    later = rows[np.searchsorted(t[rows], t[rows] + PACE_OVER_S).clip(max=len(rows) - 1)]
    speeds = length(places[later] - places[rows]) / np.maximum(t[later] - t[rows], 1e-9)
    if WALKING_M_S[0] <= np.quantile(speeds, 0.9) <= WALKING_M_S[1]:
        return from_origin_m > limits.WALKED_COORDINATE_M
    return far


def _require_upright(table: Table, position: Floats, height: Floats) -> None:
    """Refuse a walk that goes up and down as no one can, while an axis of its floor stays at head height."""
    lowest, highest = np.quantile(height, [0.05, 0.95])
    if lowest > 0 and highest - lowest < DEEPEST_CROUCH_M:
        return
    for name, values in zip(("right", "forward"), position.T, strict=True):
        low, high = np.quantile(values, [0.05, 0.95])
        is_level = high - low < min(LEVEL_WITHIN_M, (highest - lowest) / 3)
        if is_level and STANDING_HEIGHTS_M[0] <= low <= STANDING_HEIGHTS_M[1]:
            cause = (
                f"the head's height goes from {lowest:.1f} to {highest:.1f} m, while its {name} axis stays "
                f"near {np.median(values):.2f} m, so that axis is probably up. Correct the profile's preset "
                "or axes; or, if the walk does climb, set heights_from_floor = false"
            )
            raise InputError(table.path, cause, int(table.lines[0]))


def floor_round(room: Room, *places: Floats) -> Room:
    """The room on a plain floor that holds its objects, its path and the given places."""
    reach = room.half_extents[:, :2] - room.half_sizes[:, None]  # of a long box, beyond a cube's
    points = np.vstack([room.objects[:, :2] - reach, room.objects[:, :2] + reach, room.waypoints, *places])
    low = np.array([values.min() for values in points.T])
    high = np.array([values.max() for values in points.T])
    (width, depth) = (high - low + 2 * FLOOR_MARGIN_M).tolist()
    (x, y) = ((low + high) / 2).tolist()
    return replace(room, size=(width, depth), centre=(x, y), fitted=True)


def require_inside(path: Path, room: Room, track: Track) -> None:
    """Most of the walk must be on the floor. A floor that was given by its corner is told apart."""
    places = track.position[track.whole]
    places = places[runs_of_equal(places)[:, 0]]
    inside = room.contains(places).mean()
    x, y = np.add(room.centre, np.divide(room.size, 2)).tolist()
    if inside < NEARLY_ALL and replace(room, centre=(x, y)).contains(places).all():
        cause = (
            f"{1 - inside:.0%} of the track lies outside the room. A floor's x and y give its centre; "
            f"if {room.centre[0]:g}, {room.centre[1]:g} is its corner, write {x:g}, {y:g}"
        )
        raise InputError(path, cause)
    if inside < 0.5:
        cause = (
            "most of the track lies outside the room; do they share their origin, axes and units, and do "
            "the floor's x and y give its centre?"
        )
        raise InputError(path, cause)
