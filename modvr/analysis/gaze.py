"""Where the eyes point."""

import numpy as np

from modvr.core.arrays import Floats, Mask
from modvr.core.room import TARGET_RADIUS_M, WALL_HEIGHT_M, Room
from modvr.core.track import Track


def eye_head_angle_deg(track: Track) -> float | None:
    """The median angle between valid gaze and the head's forward axis."""
    valid = track.gaze_valid
    if track.gaze is None or not valid.any() or track.head_axes is None:
        return None
    cosines = (track.gaze[valid] * track.head_axes[valid, :, 0]).sum(axis=1)
    return float(np.degrees(np.median(np.arccos(cosines.clip(-1, 1)))))


def ray_length(room: Room, present: Mask, origin: Floats, direction: Floats) -> float:
    """How far a ray goes before it meets the room's bounds or an object, taken as a ball."""
    bounds = np.where(direction > 0, [*room.bounds[1], WALL_HEIGHT_M], [*room.bounds[0], 0])
    to_bounds = np.divide(bounds - origin, direction, out=np.full(3, np.inf), where=direction != 0)

    offsets = room.centres[present] - origin
    along = offsets @ direction
    inside = TARGET_RADIUS_M**2 - (offsets**2).sum(axis=1) + along**2
    hit = (inside > 0) & (along > 0)
    return max(0.0, float(np.append(to_bounds, along[hit] - np.sqrt(inside[hit])).min()))
