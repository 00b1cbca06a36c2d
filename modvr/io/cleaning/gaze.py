"""Cleaning gaze: what a tracker writes when it sees no eye, and directions that no eye can take."""

from dataclasses import replace
from functools import reduce

import numpy as np

from modvr.core.arrays import Floats, Ints, Mask
from modvr.core.findings import Finding, FindingKind
from modvr.core.geometry import dot, length, unit
from modvr.core.series import extents, in_pieces, mask_of, row_sums, rows_at, runs_of, runs_of_equal
from modvr.core.track import Eye, Gaze, Track
from modvr.io.cleaning.two_eyes import disagreeing, likely_cause, move_oppositely

STILL_S = 0.3
STILL_SAMPLES = 4
"""A real eye's measured direction is never exactly the same for so long."""
WHOLE_SAMPLES = 10
LONGER_THAN_USUAL = 10
RECURRENCES = 3
MORE_THAN_ANY_OTHER = 5
ON_AXIS_DEG = 0.1
NOISE_DEG = 0.01
FARTHEST_EYE_DEG = 60
"""No one's eyes are usually this far from where their face points."""
USUAL_EYE_DEG = 40
IMPOSSIBLE_EYE_DEG = 75
"""Eyes turn by up to about 55°. The rest allows for a headset that sits askew, and for noise."""
OFTEN_AT_ODDS = 0.2
OUT_OF_SCALE = 20


def clean_gaze(track: Track, axis_names: tuple[str, str, str]) -> tuple[Gaze | None, list[Finding]]:
    """The gaze of a track whose head is clean: the mean of the eyes that are valid at each sample."""
    gaze = track.gaze
    if gaze is None:
        return None, []
    head_axes = None if track.rotation is None else track.axes_at(gaze.t)
    eyes = gaze.eyes or (Eye(gaze.direction, gaze.direction),)
    placeholders = [_placeholders(eye, gaze, track, head_axes) for eye in eyes]
    directions = [_without(eye.direction, bad) for eye, bad in zip(eyes, placeholders, strict=True)]
    findings = []
    if (anywhere := np.any(placeholders, axis=0)).any():
        found = "has gaze that stays at one value or on the head's axis, as it does with the eye tracker off,"
        findings.append(
            Finding(FindingKind.GAZE_PLACEHOLDER, found, "it is marked invalid there", _spans(gaze, anywhere))
        )
    if head_axes is not None:
        known = track.known_at(gaze.t)
        whose = ["gaze"] if len(eyes) == 1 else [f"gaze of its {which} eye" for which in ("first", "second")]
        for index, name in enumerate(whose):
            bad, about_eye = _beyond_reach(directions[index], name, gaze, head_axes, known, axis_names)
            directions[index] = _without(directions[index], bad)
            findings += about_eye
    if len(directions) == 2:
        bad, about_pair = _at_odds(directions, gaze, axis_names)
        directions = [_without(direction, bad) for direction in directions]
        findings += about_pair
    return replace(
        gaze, direction=mean_of_eyes(directions) if findings else gaze.direction, eyes=()
    ), findings


def _without(direction: Floats, bad: Mask) -> Floats:
    return np.where(bad[:, None], np.nan, direction) if bad.any() else direction


def _spans(gaze: Gaze, samples: Mask) -> tuple[tuple[float, float], ...]:
    return tuple((start, end) for start, end in gaze.t[runs_of(samples)].tolist())


def _beyond_reach(
    direction: Floats, whose: str, gaze: Gaze, head_axes: Floats, known: Mask, names: tuple[str, str, str]
) -> tuple[Mask, list[Finding]]:
    """The samples at which one eye points where no eye can turn. If it usually does, that is all of them."""
    cosines = np.where(known, _cosines(direction, head_axes, in_head=gaze.in_head), np.nan)
    rows = ~np.isnan(cosines)
    if rows.sum() < WHOLE_SAMPLES:
        return np.zeros(len(gaze), dtype=bool), []
    if (angle := np.degrees(np.arccos(np.median(cosines[rows]).clip(-1, 1)))) > FARTHEST_EYE_DEG:
        remedy = _likely_mistake(direction[rows], head_axes[rows], gaze.in_head, names)
        found = f"has {whose} that is usually {angle:.0f}° from the head's direction, where no eye can turn"
        finding = Finding(FindingKind.GAZE_DIRECTION, found, f"it is marked invalid. {remedy}")
        return np.ones(len(gaze), dtype=bool), [finding]
    bad = cosines < np.cos(np.radians(IMPOSSIBLE_EYE_DEG))
    if not bad.any():
        return bad, []
    found = (
        f"has {whose} that is over {IMPOSSIBLE_EYE_DEG}° from the head's direction, where no eye can turn,"
    )
    return bad, [Finding(FindingKind.GAZE_DIRECTION, found, "it is marked invalid there", _spans(gaze, bad))]


def _at_odds(directions: list[Floats], gaze: Gaze, names: tuple[str, str, str]) -> tuple[Mask, list[Finding]]:
    """The samples at which two eyes disagree for some time. If they often do, that is all of them."""
    first, second = directions
    both = ~np.isnan(row_sums(first + second))
    apart = disagreeing(first, second)
    found = "has two eyes that disagree as no pair of eyes can"
    often = apart.sum() > OFTEN_AT_ODDS * both.sum()
    if both.sum() >= WHOLE_SAMPLES and (often or move_oppositely(first[both], second[both])):
        telling = apart if often else both
        remedy = likely_cause(first[telling], second[telling], _own_names(names, in_head=gaze.in_head))
        finding = Finding(FindingKind.GAZE_DIRECTION, found, f"both are marked invalid. {remedy}")
        return np.ones(len(gaze), dtype=bool), [finding]
    runs = runs_of(apart)
    bad = mask_of(runs[np.ptp(gaze.t[runs], axis=1) >= STILL_S], len(gaze))
    if not bad.any():
        return bad, []
    return bad, [
        Finding(FindingKind.GAZE_DIRECTION, found, "both are marked invalid there", _spans(gaze, bad))
    ]


def _own_names(names: tuple[str, str, str], *, in_head: bool) -> tuple[str, str, str]:
    """What the file calls each of a direction's three axes, given its names for right, forward and up."""
    right, forward, up = names
    return (forward, right, up) if in_head else names


def mean_of_eyes(directions: list[Floats]) -> Floats:
    """NaN where no eye is valid."""
    return in_pieces(_mean_direction, *directions)


def _mean_direction(*directions: Floats) -> Floats:
    total = reduce(np.add, (np.where(np.isnan(one), 0, one) for one in directions))
    return np.where(length(total)[:, None] > 0, unit(total), np.nan)


def _placeholders(eye: Eye, gaze: Gaze, track: Track, head_axes: Floats | None) -> Mask:
    valid = ~np.isnan(row_sums(eye.direction))
    if valid.sum() < WHOLE_SAMPLES:
        return np.zeros(len(gaze), dtype=bool)
    runs = runs_of_equal(eye.logged)
    runs = runs[valid[runs[:, 0]]]
    if not np.ptp(rows_at(eye.logged, runs[:, 0]), axis=0).any():
        return valid

    def telling(some: Ints) -> Mask:
        """In made-up data without noise, the gaze of a head that keeps still may rightly keep still too."""
        if not len(some) or _is_noisy(eye.direction):
            return np.ones(len(some), dtype=bool)
        starts, ends = gaze.t[some].T
        moved = (track.head_at(starts) != track.head_at(ends)).any(axis=1)
        return moved if head_axes is None else moved | np.ptp(head_axes[some], axis=1).any(axis=(1, 2))

    def lasting(some: Ints) -> Mask:
        return (extents(gaze.t[some]) >= STILL_S) & (extents(some) + 1 >= STILL_SAMPLES)

    # Coarse rounding and slow trackers repeat values too, but then all through the recording.
    counts = extents(runs) + 1
    frozen = runs[lasting(runs) & (counts >= LONGER_THAN_USUAL * np.quantile(counts, 0.9))]
    found = mask_of(frozen[telling(frozen)], len(gaze)) | _recurring(eye.logged, runs, counts)
    found |= _out_of_scale(eye.logged, valid)
    if head_axes is not None:
        cosines = _cosines(eye.direction, head_axes, in_head=gaze.in_head)
        on_axis = runs_of(cosines > np.cos(np.radians(ON_AXIS_DEG)))
        on_axis = on_axis[telling(on_axis)]
        if lasting(on_axis).any() or (np.ptp(on_axis, axis=1) + 1 >= STILL_SAMPLES).sum() >= RECURRENCES:
            found |= mask_of(on_axis[np.ptp(on_axis, axis=1) > 0], len(gaze))
    return found & valid


def _recurring(logged: Floats, runs: Ints, counts: Ints) -> Mask:
    """The samples with a value that comes back again and again, far more often than any other."""
    values = logged[runs[:, 0]] @ np.sqrt(np.arange(2, 2 + logged.shape[1]) + np.pi)  # one number a value
    _, which, recurrences = np.unique(values, return_inverse=True, return_counts=True)
    totals = np.bincount(which, counts)
    commonest = totals.argmax()
    rival = np.delete(totals, commonest).max(initial=1)
    if recurrences[commonest] < RECURRENCES or totals[commonest] < MORE_THAN_ANY_OTHER * rival:
        return np.zeros(len(logged), dtype=bool)
    return mask_of(runs[which == commonest], len(logged))


def _out_of_scale(logged: Floats, valid: Mask) -> Mask:
    """The samples with one number in every column, such as -999, that is far larger than those measured."""
    alike = (logged == logged[:, :1]).all(axis=1)
    if not alike.any() or not (valid & ~alike).any():
        return np.zeros(len(logged), dtype=bool)
    usual = np.quantile(np.abs(logged[valid & ~alike]).max(axis=1), 0.9)
    return np.asarray(alike & (np.abs(logged[:, 0]) > OUT_OF_SCALE * usual))


def _is_noisy(direction: Floats) -> bool:
    bends = length(np.diff(direction, 2, axis=0))
    return bool((bends > np.radians(NOISE_DEG)).sum() > 0.2 * len(direction))


def _cosines(directions: Floats, head_axes: Floats, *, in_head: bool) -> Floats:
    return directions[:, 0] if in_head else dot(directions, head_axes[:, :, 0])


def _usual_angle_deg(directions: Floats, head_axes: Floats, *, in_head: bool) -> float:
    cosine = np.median(_cosines(directions, head_axes, in_head=in_head))
    return float(np.degrees(np.arccos(np.clip(cosine, -1, 1))))


def _likely_mistake(directions: Floats, head_axes: Floats, in_head: bool, names: tuple[str, str, str]) -> str:
    """The change to the profile that brings gaze nearest to the head's direction, as a sentence."""
    forward = names[1]
    own_names = _own_names(names, in_head=in_head)
    angles = {
        f"its {name} axis is reversed (see signs)": _usual_angle_deg(
            directions * signs, head_axes, in_head=in_head
        )
        for name, signs in zip(own_names, 1 - 2 * np.eye(3), strict=True)
    }
    if not in_head:
        backwards = _usual_angle_deg(-directions, head_axes, in_head=False)
        angles[f"the face points the other way along {forward} (see head.forward)"] = backwards
    first, second, third = directions.T
    reframed = np.column_stack([-second, first, third] if in_head else [second, -first, third])
    other_frame = "world" if in_head else "head"
    angles[f'its frame is "{other_frame}"'] = _usual_angle_deg(reframed, head_axes, in_head=not in_head)
    likeliest = min(angles, key=angles.__getitem__)
    if angles[likeliest] > USUAL_EYE_DEG:
        return "Check its columns, axes and frame in the profile"
    return f"Probably {likeliest}, which would make that {angles[likeliest]:.0f}°"
