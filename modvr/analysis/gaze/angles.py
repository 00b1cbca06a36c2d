"""Gaze as the sum of the head's direction and the eye's in the head, in degrees."""

from dataclasses import dataclass

import numpy as np

from modvr.analysis.gaze.analysis import GazeAnalysis
from modvr.core.arrays import Floats
from modvr.core.geometry import bearing, degrees_between, length, signed_turn

HEAD_SPEED_OVER_S = 0.04


@dataclass(frozen=True, eq=False)
class GazeAngles:
    """A row a gaze sample: degrees to the left, and upwards. NaN marks what is not known.

    Attributes:
        gaze: In the room, to the left of its x axis. It goes on past a whole turn, and so has no jumps.
        head: The same for the way that the face points.
        eye: In the head, from straight ahead.
        head_speed_deg_s: How fast the face turns.
    """

    gaze: Floats
    head: Floats
    eye: Floats
    head_speed_deg_s: Floats


def angles_of(analysis: GazeAnalysis) -> GazeAngles:
    track = analysis.trial.track
    t = analysis.t
    gaze = _left_and_up(analysis.directions)
    if track.rotation is None:
        unknown = np.full(gaze.shape, np.nan)
        return GazeAngles(np.degrees(_unwrapped(gaze)), unknown, unknown, unknown[:, 0])
    axes = np.where(track.known_at(t)[:, None, None], track.axes_at(t), np.nan)
    head = _unwrapped(_left_and_up(axes[:, :, 0]))
    gaze[:, 0] = head[:, 0] + signed_turn(gaze[:, 0], head[:, 0])
    eye = _left_and_up(np.einsum("nij,ni->nj", axes, analysis.directions))
    before, after = (track.axes_at(t + way * HEAD_SPEED_OVER_S / 2)[:, :, 0] for way in (-1, 1))
    speed = np.where(np.isnan(head[:, 0]), np.nan, degrees_between(before, after) / HEAD_SPEED_OVER_S)
    return GazeAngles(np.degrees(gaze), np.degrees(head), np.degrees(eye), speed)


def _left_and_up(directions: Floats) -> Floats:
    return np.column_stack([bearing(directions), np.arctan2(directions[:, 2], length(directions[:, :2]))])


def _unwrapped(angles: Floats) -> Floats:
    known = ~np.isnan(angles[:, 0])
    unwrapped = angles.copy()
    unwrapped[known, 0] = np.unwrap(angles[known, 0])
    return unwrapped
