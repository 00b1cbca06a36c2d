"""How good a recording of the head and eyes is."""

from dataclasses import asdict

import numpy as np

from modvr.core.track import Disorder, Samples, Track


def eye_head_angle_deg(track: Track) -> float | None:
    """The median angle between valid gaze and the head's forward axis."""
    gaze = track.gaze
    if gaze is None or track.rotation is None:
        return None
    if gaze.in_head:
        cosines = gaze.direction[gaze.valid, 0]
    else:
        rows = gaze.valid & track.known_at(gaze.t)
        cosines = (gaze.direction[rows] * track.axes_at(gaze.t[rows])[:, :, 0]).sum(axis=1)
    return float(np.degrees(np.median(np.arccos(cosines.clip(-1, 1))))) if len(cosines) else None


def quality(track: Track) -> dict[str, float | None]:
    """Of the head's samples and the gaze's. The rate is the real one, counted outside the gaps."""

    def facts(samples: Samples, disorder: Disorder, invalid: float) -> dict[str, float | None]:
        intervals = np.diff(samples.t)
        gaps = intervals[intervals > samples.gap_s]
        return {
            "samples": len(samples),
            "rate_hz": float(1 / intervals[intervals <= samples.gap_s].mean()) if len(intervals) else None,
            "gaps": len(gaps),
            "longest_gap_s": float(gaps.max(initial=0)),
            **asdict(disorder),
            "invalid_share": invalid,
        }

    head = facts(track, track.disorder, 0.0 if track.tracked is None else float(1 - track.tracked.mean()))
    eyes: dict[str, float | None] = dict.fromkeys([*head, "without_head"])
    if gaze := track.gaze:
        eyes = facts(gaze, gaze.disorder, float(1 - gaze.valid.mean()))
        eyes["without_head"] = int((gaze.valid & ~track.known_at(gaze.t)).sum())
    return {
        f"{stream}_{name}": value
        for stream, own in (("head", head), ("gaze", eyes))
        for name, value in own.items()
    }
