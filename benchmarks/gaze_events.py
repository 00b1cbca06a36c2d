"""Fixations against human coders' labels: `python -m benchmarks.gaze_events FOLDER`, with the `bench` extra.

FOLDER holds the `*_labelled_MN.mat` and `*_labelled_RA.mat` files of Andersson and others (2017). modvr's
constants were chosen on the recordings named in `TUNING`, and the rest are reported apart. Each of
pymovements' detectors is given its best settings on that same half: once for both conditions, as modvr is,
and once for each.
"""

import argparse
import itertools
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pymovements import events as detectors
from scipy.signal import savgol_filter

from modvr.analysis.gaze.events import Event
from modvr.core.arrays import Floats, Ints, Mask
from modvr.core.series import mask_of, runs_of
from tests.labelled_gaze import FIXATION, TUNING, Labelled, count, degraded, kappa, read_all

SEEDS = 5
SHORTEST_S = 0.05
BRIDGE_S = 0.075
WINDOWS_S = (0.012, 0.03, 0.05, 0.07)
Detector = Callable[[Labelled], Ints]


def samples_in(seconds: float, recording: Labelled) -> int:
    return round(seconds / float(np.median(np.diff(recording.t))))


def degrees_of(recording: Labelled) -> Floats:
    """Azimuth and elevation. Short losses are filled in, so that the library is not scored on those."""
    x, y, z = recording.directions.T
    angles = np.degrees(np.column_stack([np.arctan2(y, x), np.arcsin(z)]))
    losses = runs_of(np.isnan(x))
    long = mask_of(losses[np.ptp(losses, axis=1) + 1 >= samples_in(BRIDGE_S, recording)], len(x))
    filled = pd.DataFrame(angles).interpolate(limit_direction="both").to_numpy()
    return np.where(long[:, None], np.nan, filled)


def velocities_of(recording: Labelled, window_s: float) -> Floats:
    window = max(3, samples_in(window_s, recording) // 2 * 2 + 1)
    interval_s = float(np.median(np.diff(recording.t)))
    return savgol_filter(degrees_of(recording), window, 2, deriv=1, delta=interval_s, axis=0, mode="nearest")


def rows_of(found: Any) -> Ints:
    return found.frame.select("onset", "offset").to_numpy().astype(np.int64).reshape(-1, 2)


def ivt(recording: Labelled, window_s: float, threshold: float) -> Ints:
    shortest = samples_in(SHORTEST_S, recording)
    return rows_of(detectors.ivt(velocities_of(recording, window_s), None, shortest, threshold))


def idt(recording: Labelled, threshold: float) -> Ints:
    return rows_of(detectors.idt(degrees_of(recording), None, samples_in(SHORTEST_S, recording), threshold))


def ihmm(recording: Labelled, window_s: float, reestimation: bool) -> Ints:
    velocities = velocities_of(recording, window_s)
    shortest = samples_in(SHORTEST_S, recording)
    found = detectors.ihmm(velocities, None, shortest, reestimation=reestimation, reestimation_max_iters=10)
    return rows_of(found)


def engbert(recording: Labelled, window_s: float, factor: float) -> Ints:
    """It finds saccades, so a fixation is whatever lies between them."""
    velocities = velocities_of(recording, window_s)
    saccades = rows_of(detectors.microsaccades(velocities, None, 1, threshold_factor=factor))
    runs = runs_of(~mask_of(saccades, len(velocities)) & ~np.isnan(velocities[:, 0]))
    return runs[np.ptp(runs, axis=1) >= samples_in(SHORTEST_S, recording)]


RIVALS: dict[str, tuple[Callable[..., Ints], dict[str, Sequence[Any]]]] = {
    "I-VT": (ivt, {"window_s": WINDOWS_S, "threshold": (15, 20, 25, 30, 40, 50, 65)}),
    "I-DT": (idt, {"threshold": (0.5, 0.75, 1, 1.5, 2, 2.5, 3)}),
    "I-HMM": (ihmm, {"window_s": WINDOWS_S, "reestimation": (False, True)}),
    "Engbert and Kliegl": (engbert, {"window_s": WINDOWS_S, "factor": (3, 4, 5, 6, 8, 10)}),
}


def score(detector: Detector, recordings: Sequence[Labelled]) -> dict[str, float]:
    """Of all the recordings' samples together. A degraded recording's counts are the mean of its copies'."""
    found = [detector(one) for one in recordings]
    masks: list[Mask] = [mask_of(runs, len(one.t)) for runs, one in zip(found, recordings, strict=True)]
    labelled = [one.labels == FIXATION for one in recordings]
    copies = len(recordings) / len({one.name for one in recordings})
    return {
        "κ": kappa(masks, labelled),
        "found": sum(map(len, found)) / copies,
        "MN": count(labelled) / copies,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    warnings.simplefilter("ignore")
    recorded = read_all(folder)
    conditions = {
        "recorded": recorded,
        "degraded": [degraded(one, s) for one in recorded for s in range(SEEDS)],
    }
    tuning = {name: [one for one in both if one.name in TUNING] for name, both in conditions.items()}
    second_coder = {one.name: runs_of(one.labels == FIXATION) for one in read_all(folder, "RA")}

    chosen: dict[str, dict[str, Detector]] = {
        "coder RA": {"recorded": lambda one: second_coder[one.name]},
        "modvr": dict.fromkeys(conditions, lambda one: one.events().rows_of(Event.FIXATION)),
    }
    for name, (function, grid) in RIVALS.items():
        tried = [
            partial(function, **dict(zip(grid, row, strict=True)))
            for row in itertools.product(*grid.values())
        ]
        kappas = np.array([[score(one, half)["κ"] for half in tuning.values()] for one in tried])
        chosen[f"{name}, one setting"] = dict.fromkeys(conditions, tried[kappas.sum(axis=1).argmax()])
        chosen[f"{name}, tuned to each"] = {
            condition: tried[best] for condition, best in zip(conditions, kappas.argmax(axis=0), strict=True)
        }
    rows = [
        {"half": half, "condition": condition, "detector": name}
        | score(
            detector, [one for one in conditions[condition] if (one.name in TUNING) == (half == "tuning")]
        )
        | {"settings": getattr(detector, "keywords", "")}
        for half in ("held out", "tuning")
        for name, by_condition in chosen.items()
        for condition, detector in by_condition.items()
    ]
    print(pd.DataFrame(rows).round(3).to_string(index=False))


if __name__ == "__main__":
    main()
