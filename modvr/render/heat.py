"""Where on the floor gaze dwelt, and the colours of heat, for the room's picture and for a figure."""

from functools import lru_cache

import numpy as np

from modvr.analysis.gaze.analysis import GazeAnalysis
from modvr.analysis.gaze.events import Event
from modvr.core.arrays import Floats, Mask
from modvr.core.geometry import interpolate
from modvr.render.relief import blurred
from modvr.replay.palette import rgb

PIXELS = 240
BLUR_M = 0.12
COLOURS = ("#ffe27a", "#ff9a3c", "#d6246e", "#5b1a8c")


def in_fixations(analysis: GazeAnalysis) -> Mask:
    """The samples that heat counts. Nothing is seen of what a saccade sweeps over."""
    return (analysis.events.of_samples == Event.FIXATION) & analysis.looks.real


@lru_cache(maxsize=2)
def floor_heat(analysis: GazeAnalysis) -> Floats:
    """Time spent on the floor and the objects above it, from 0 to 1; by row (y) and column (x)."""
    room = analysis.trial.room
    looks = analysis.looks
    counted = in_fixations(analysis) & ((looks.object >= 0) | (looks.part >= 0) | (looks.point[:, 2] < 1e-6))
    cell = max(room.size) / PIXELS
    edges = [np.linspace(low, high, round((high - low) / cell) + 2) for low, high in room.bounds.T[::-1]]
    x, y, _ = looks.point[counted].T
    seconds = np.histogram2d(y, x, edges, weights=analysis.seconds[counted])[0]
    return heat_of(blurred(seconds, max(BLUR_M / cell, 1)))


def heat_of(seconds: Floats) -> Floats:
    """From 0 to 1 for the most."""
    return np.sqrt(seconds.clip(min=0) / (seconds.max(initial=0) or 1))


def colours_of(heat: Floats) -> Floats:
    return interpolate(heat, np.linspace(0.1, 1, len(COLOURS)), np.array([rgb(colour) for colour in COLOURS]))
