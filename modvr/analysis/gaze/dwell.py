"""How long, how soon and how often each thing was looked at."""

from dataclasses import dataclass, replace

import numpy as np

from modvr.analysis.gaze.analysis import GazeAnalysis
from modvr.core.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Dwell:
    """A row a thing, or a class of them.

    Attributes:
        samples: The number of gaze samples on it, in fixations or not.
        dwell_s: The time that those stand for.
        first_look_s: When the first fixation on it begins; NaN if there is none.
        looks: The number of visits. Fixations on it that follow one another are one.
        fixations: Their number.
    """

    samples: Ints
    dwell_s: Floats
    first_look_s: Floats
    looks: Ints
    fixations: Ints


def dwell_on_things(analysis: GazeAnalysis) -> Dwell:
    things = analysis.things
    of_samples = things.looked_at(analysis.looks)
    return _dwell(analysis, of_samples, things.looked_at(analysis.fixations.on), len(things.names))


def dwell_on_classes(analysis: GazeAnalysis) -> Dwell:
    """Going from one object to another of its kind is one look at that kind."""
    things = analysis.things
    found = _dwell(analysis, analysis.classes, things.class_of(analysis.fixations.on), len(things.classes))
    return replace(found, dwell_s=np.array(list(analysis.dwell_s.values())))


def _dwell(analysis: GazeAnalysis, of_samples: Ints, of_fixations: Ints, count: int) -> Dwell:
    def total(which: Ints, weights: Floats | None = None) -> np.ndarray:
        return np.bincount(which + 1, weights, count + 1)[1:]

    first_look_s = np.full(count + 1, np.nan)
    np.fmin.at(first_look_s, of_fixations, analysis.fixations.start)
    arrivals = of_fixations[np.diff(of_fixations, prepend=-2) != 0]
    return Dwell(
        total(of_samples),
        total(of_samples, analysis.seconds),
        first_look_s[:-1],
        total(arrivals),
        total(of_fixations),
    )
