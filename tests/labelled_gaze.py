"""The picture recordings of Andersson, Larsson, Holmqvist, Stridh and Nyström (2017), with their labels."""

from dataclasses import dataclass

import numpy as np
from scipy.io import loadmat

import modvr
from modvr.analysis.gaze.analysis import analyse_gaze
from modvr.core.geometry import unit
from modvr.core.series import runs_of

TUNING = ("TH34_img_Europe", "UH21_img_Rome", "UH33_img_vy", "UL23_img_Europe")
"""Every other recording, in order of name. The detector's constants were chosen on these alone."""
FIXATION = 1
SACCADE = 2
BLINK = 5


@dataclass(frozen=True)
class Labelled:
    name: str
    t: np.ndarray
    directions: np.ndarray
    labels: np.ndarray

    def events(self):
        """As modvr finds them, with the head still."""
        track = modvr.Track(self.t, np.zeros((len(self.t), 2)), gaze=modvr.Gaze(self.t, self.directions))
        return analyse_gaze(modvr.Trial(1, 1, None, modvr.Room(fitted=True), track, np.empty(0))).events


def read_all(folder, coder="MN"):
    return [read(path) for path in sorted(folder.glob(f"*_labelled_{coder}.mat"))]


def read(path):
    data = loadmat(path, simplify_cells=True)["ETdata"]
    rows = data["pos"]
    pixels = rows[:, 3:5]
    metres = (pixels / data["screenRes"] - 0.5) * data["screenDim"]
    directions = unit(np.column_stack([np.full(len(rows), data["viewDist"]), -metres]))
    directions[(pixels == 0).all(axis=1)] = np.nan
    name = path.stem.partition("_labelled")[0]
    return Labelled(name, (rows[:, 0] - rows[0, 0]) / 1e6, directions, rows[:, 5].astype(int))


def degraded(recording, seed, rate_hz=100, noise_deg=0.3, lost=0.03):
    """As a headset might have recorded it: fewer samples, white noise on each axis, and some lost."""
    rng = np.random.default_rng(seed)
    rows = slice(None, None, round(1 / rate_hz / np.median(np.diff(recording.t))))
    directions = recording.directions[rows]
    directions = unit(directions + rng.normal(0, np.radians(noise_deg), directions.shape))
    directions[rng.random(len(directions)) < lost] = np.nan
    return Labelled(recording.name, recording.t[rows], directions, recording.labels[rows])


def kappa(first, second):
    """Cohen's κ between two lists of masks, over all their samples."""
    first = np.concatenate(first)
    second = np.concatenate(second)
    chance = first.mean() * second.mean() + (1 - first.mean()) * (1 - second.mean())
    return ((first == second).mean() - chance) / (1 - chance)


def count(masks):
    return sum(len(runs_of(mask)) for mask in masks)
