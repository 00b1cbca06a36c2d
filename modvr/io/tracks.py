"""What every table of samples must pass to become a trial, whatever its form."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from modvr.core import limits
from modvr.core.arrays import Floats
from modvr.core.errors import InputError
from modvr.core.geometry import interpolate
from modvr.core.room import Room
from modvr.core.track import Track
from modvr.io.table import Table

FLOOR_MARGIN_M = 1.5
HEAD_HEIGHTS_M = (0.2, 3.0)


def checked_track(
    table: Table, t: Floats, position: Floats, height: Floats | None, rotation: Floats | None
) -> Track:
    """The arrays have a row for each of the table's, and NaN in a row marks the head as lost there."""
    table.require(
        t - t[0] <= limits.DURATION_S,
        f"the trial is over {limits.DURATION_S // 3600} hours; is the unit of time right?",
    )
    channels = np.column_stack([values for values in (position, height, rotation) if values is not None])
    tracked = np.isfinite(channels).sum(axis=1) == channels.shape[1]
    if not tracked.any():
        raise InputError(
            table.path,
            "no row has a whole, valid head pose; are its columns and form right?",
            int(table.lines[0]),
        )
    far = f"the head is over {limits.COORDINATE_M} m from the origin; is the unit of length right?"
    table.require(~tracked | (np.abs(position).max(axis=1) <= limits.COORDINATE_M), far)
    if (
        height is not None
        and not HEAD_HEIGHTS_M[0] <= (usual := np.median(height[tracked])) <= HEAD_HEIGHTS_M[1]
    ):
        cause = (
            f"the head is usually {usual:.3g} m high; is the right axis up, and measured from the floor "
            "in the right unit?"
        )
        raise InputError(table.path, cause, int(table.lines[0]))
    track = Track(t, position, height, rotation)
    if tracked.all():
        return track
    latest = np.maximum.accumulate(np.where(tracked, np.arange(len(t)), tracked.argmax()))
    return replace(
        track,
        position=interpolate(t, t[tracked], position[tracked]),
        height=None if height is None else np.interp(t, t[tracked], height[tracked]),
        rotation=None if rotation is None else rotation[latest],
        tracked=tracked,
    )


def floor_round(room: Room, *places: Floats) -> Room:
    """The room on a plain floor that holds its objects, its path and the given places."""
    points = np.vstack([room.objects[:, :2], room.waypoints, *places])
    low, high = points.min(axis=0), points.max(axis=0)
    (width, depth), (x, y) = (high - low + 2 * FLOOR_MARGIN_M).tolist(), ((low + high) / 2).tolist()
    return replace(room, size=(width, depth), centre=(x, y), fitted=True)


def require_inside(path: Path, room: Room, track: Track) -> None:
    if room.contains(track.position).mean() < 0.5:
        raise InputError(
            path, "most of the track lies outside the room; do they share their origin, axes and units?"
        )
