"""Signs that a profile describes its table wrongly, where the right description cannot be known."""

import numpy as np

from modvr.core.findings import Finding, FindingKind
from modvr.core.geometry import interpolate, length, unit
from modvr.core.series import quantile
from modvr.core.standing import INTERVAL_S
from modvr.core.track import Track

SLOWEST_M_S = 0.1
FASTEST_M_S = 8.0
LEAST_EXTENT_M = 2.0
WALKING_M_S = 0.3
FACING_AWAY_DEG = 135
AS_IT_IS = "it is used as it is"


def doubts_about(track: Track) -> list[Finding]:
    if length(track.position.max(axis=0) - track.position.min(axis=0)) < LEAST_EXTENT_M:
        return []
    times = np.linspace(track.t[0], track.t[-1], int(track.duration_s / INTERVAL_S) + 2)
    seen = track.seen_between(times)
    if not seen.any():
        return []
    places = interpolate(times, track.t, track.position)
    steps = (places[1:] - places[:-1])[seen]
    speeds = length(steps) / (times[1] - times[0])

    doubts = []
    if (top := quantile(speeds, 0.99)) < SLOWEST_M_S:
        found = f"is too slow for a walk: under {top:.2g} m/s for {track.duration_s:.0f} s"
        remedy = 'if its clock counts frames, give the profile\'s time unit = "frames" and rate_hz'
        doubts.append(Finding(FindingKind.SPEED, found, f"{AS_IT_IS}, but {remedy}"))
    elif (usual := quantile(speeds)) > FASTEST_M_S:
        found = f"is too fast for a walk: usually {usual:.3g} m/s"
        doubts.append(
            Finding(FindingKind.SPEED, found, f"{AS_IT_IS}, but check its units of time and length")
        )

    walking = speeds > WALKING_M_S
    if track.rotation is not None and walking.sum() * INTERVAL_S * WALKING_M_S > LEAST_EXTENT_M / 2:
        faces = unit(track.axes_at(times[:-1][seen][walking])[:, :2, 0])
        cosine = np.quantile((faces * unit(steps[walking])).sum(axis=1), 0.75)
        if (angle := np.degrees(np.arccos(np.clip(cosine, -1, 1)))) > FACING_AWAY_DEG:
            found = f"has the face point {angle:.0f}° or more from the way of walking"
            remedy = "unless the person walked backwards, reverse head.forward in the profile"
            doubts.append(Finding(FindingKind.HEAD_DIRECTION, found, f"{AS_IT_IS}, but {remedy}"))
    return doubts
