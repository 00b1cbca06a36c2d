"""Taking a path the way that it was walked: one room file serves walks in either direction, and laps."""

import math

import numpy as np

from modvr.core import limits
from modvr.core.arrays import Floats
from modvr.core.findings import Finding, FindingKind
from modvr.core.geometry import arc_length, interpolate, resample
from modvr.core.path import SPACING_M, Curve
from modvr.core.track import Track
from modvr.core.trial import FINISHED_WITHIN_M

CLOSED_WITHIN_M = 1.0
LEAST_WALK_M = 1.5
CLEARLY_BETTER = 0.7
"""The path is reversed if that leaves no more than this share of the walk's mismatch with it."""


def path_as_walked(waypoints: Floats, track: Track) -> tuple[Floats, list[Finding]]:
    """The waypoints, and a finding for each way in which they are not as typed."""
    ends = (waypoints[0], waypoints[-1])
    length_m = arc_length(waypoints)[-1]
    closed = math.dist(*ends) <= CLOSED_WITHIN_M < length_m / 3
    walked_ends = (track.position[0], track.position[-1])
    from_start_to_goal = max(map(math.dist, walked_ends, ends, strict=True)) <= FINISHED_WITHIN_M
    if from_start_to_goal and not closed:
        return waypoints, []
    route = np.vstack([resample(stretch, SPACING_M) for stretch in track.routes])
    if len(route) * SPACING_M < LEAST_WALK_M or not length_m:
        return waypoints, []

    laps = math.ceil(track.walked_m / length_m) + 1 if closed else 1
    laps = max(1, min(laps, limits.WAYPOINTS // len(waypoints)))
    unrolled = np.tile(waypoints, (laps, 1))
    curve = Curve(unrolled)
    reversed_curve = Curve(unrolled[::-1])
    alignment = curve.align(route)
    reversed_alignment = reversed_curve.align(route)
    findings = []
    if reversed_alignment.cost < CLEARLY_BETTER * alignment.cost:
        waypoints = waypoints[::-1]
        unrolled = unrolled[::-1]
        curve = reversed_curve
        alignment = reversed_alignment
        found = "goes against the order of its path's waypoints"
        findings.append(Finding(FindingKind.PATH, found, "the path is taken in the direction walked"))

    began_m, ended_m = curve.along[alignment.nearest[[alignment.first, alignment.last]]]
    lap_m = length_m + math.dist(*ends)
    lap_start_m = (began_m + FINISHED_WITHIN_M + SPACING_M) // lap_m * lap_m
    if closed and ended_m > lap_start_m + lap_m + FINISHED_WITHIN_M:
        along = arc_length(unrolled)
        walked = np.concatenate([[began_m], along[(along > began_m) & (along < ended_m)], [ended_m]])
        waypoints = interpolate(walked, along, unrolled)[: limits.WAYPOINTS]
        found = "goes on past the end of its closed path"
        findings.append(
            Finding(
                FindingKind.PATH, found, "the path is taken from where the walk joins it to where it ends"
            )
        )
    return waypoints, findings
