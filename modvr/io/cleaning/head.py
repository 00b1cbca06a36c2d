"""Cleaning the head's samples."""

from dataclasses import replace

import numpy as np

from modvr.core.arrays import Floats, Ints, Mask
from modvr.core.errors import ModvrError
from modvr.core.findings import Finding, FindingKind
from modvr.core.geometry import interpolate
from modvr.core.series import latest, runs_of
from modvr.core.track import ASSUMED_HEAD_HEIGHT_M, Track
from modvr.io.cleaning.jitter import steadied
from modvr.io.cleaning.jumps import find_bad_samples
from modvr.io.cleaning.rotation import stuck_rotations

LEFT_OUT = "those samples are left out"
NOT_SEEN = "nothing is derived from that time"
WARM_UP_S = 1.0
"""Many recorders mark their first moments as lost. Those are left out too, but are no cause for a finding."""
BAD_SAMPLES = {
    FindingKind.PLACEHOLDER: "has a placeholder for the head's position",
    FindingKind.FROZEN: "has tracking that freezes and then catches up",
    FindingKind.SPIKE: "has the head jump off its route, faster than anyone moves,",
}


def clean_head(raw: Track) -> tuple[Track, list[Finding]]:
    """The track with bad samples bridged and marked as not tracked, and jitter smoothed."""
    t = raw.t
    whole = raw.whole
    if not whole.any():
        raise ModvrError("the track has no sample with a whole head pose")
    places = raw.position if raw.height is None else np.column_stack([raw.position, raw.height])
    bad = find_bad_samples(t, places, whole)
    track = _bridged(raw, bad.good)
    if (teleports := tuple(bad.teleports.tolist())) != track.teleports:
        track = replace(track, teleports=teleports)
    if raw.floor_assumed and track.height is not None:
        shift = ASSUMED_HEAD_HEIGHT_M - np.median(track.height[bad.good])
        track = replace(track, height=track.height + shift)

    findings = [
        Finding(kind, BAD_SAMPLES[kind], LEFT_OUT, _spans(t, runs_of(samples)))
        for kind, samples in bad.by_kind.items()
        if samples.any()
    ]
    if len(bad.teleports):
        jumps = _spans(t, np.column_stack([bad.teleports - 1, bad.teleports]))
        findings.append(
            Finding(FindingKind.TELEPORT, "has the head teleport", "the jump is not walked", jumps)
        )
    findings += _unseen(track, whole)
    position, jitter = steadied(track)
    return (replace(track, position=position) if jitter else track), findings + jitter


def without_stuck_rotations(track: Track) -> tuple[Track, list[Finding]]:
    """The track with its rotation bridged and its gaze invalid wherever the rotation was not measured."""
    stuck = stuck_rotations(track)
    if track.rotation is None or not stuck.any():
        return track, []
    found = "has the head's rotation stuck at one value while the head moves"
    done = "its position is kept, but neither its rotation nor gaze is used there"
    finding = Finding(FindingKind.HEAD_DIRECTION, found, done, _spans(track.t, runs_of(stuck)))
    if (gaze := track.gaze) is not None:
        before, after, _ = track.around(gaze.t)
        unknown = (stuck[before] | stuck[after])[:, None]
        eyes = tuple(replace(eye, direction=np.where(unknown, np.nan, eye.direction)) for eye in gaze.eyes)
        gaze = replace(gaze, direction=np.where(unknown, np.nan, gaze.direction), eyes=eyes)
    nearest_good = np.maximum(latest(~stuck), stuck.argmin())
    return replace(track, rotation=track.rotation[nearest_good], gaze=gaze), [finding]


def _bridged(raw: Track, good: Mask) -> Track:
    """With a pose at every sample, so that the figure can be drawn."""
    if good.all():
        return raw
    t = raw.t
    nearest_good = np.maximum(latest(good), good.argmax())
    return replace(
        raw,
        position=interpolate(t, t[good], raw.position[good]),
        height=None if raw.height is None else np.interp(t, t[good], raw.height[good]),
        rotation=None if raw.rotation is None else raw.rotation[nearest_good],
        tracked=good,
    )


def _unseen(track: Track, whole: Mask) -> list[Finding]:
    """The times that the file itself leaves unseen: it marks the head as lost, or has no rows."""
    t = track.t
    between = track.unseen
    if not len(between):
        return []
    warming_up = t[between[:, 1]] - t[0] < WARM_UP_S
    between = between[(np.ptp(t[between], axis=1) > track.longest_bridge_s) & ~warming_up]
    lost_so_far = np.append(0, np.cumsum(~whole))
    is_lost = lost_so_far[between[:, 1] + 1] > lost_so_far[between[:, 0]]
    no_rows = np.flatnonzero(np.diff(t) > track.longest_bridge_s)
    candidates = (
        Finding(FindingKind.LOST, "has lost tracking", NOT_SEEN, _spans(t, between[is_lost])),
        Finding(FindingKind.DROPOUT, "has no samples", NOT_SEEN, _spans(t, no_rows[:, None] + np.arange(2))),
    )
    return [finding for finding in candidates if finding.spans_s]


def _spans(t: Floats, runs: Ints) -> tuple[tuple[float, float], ...]:
    return tuple((start, end) for start, end in t[runs].tolist())
