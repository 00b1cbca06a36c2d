"""Inputs of ten times the usual size, derived from the real study. They are for timing only."""

from dataclasses import replace
from pathlib import Path

import numpy as np

import modvr

TIMES = 10


def write_many_trials(study: modvr.Study, folder: Path) -> Path:
    """Each copy is a few millimetres off, or it would be passed over."""
    for copy in range(TIMES):
        for trial in study:
            track = replace(
                trial.track, position=(trial.track.position + 0.002 * copy).round(3), simulated=True
            )
            subject = f"{trial.subject}-{copy}"
            path = folder / subject / f"{trial.trial}.trial.json"
            modvr.save_trial(replace(trial, subject=subject, track=track), path)
    return folder


def write_many_objects(study: modvr.Study, folder: Path) -> Path:
    """One person's walks, among 240 objects."""
    rng = np.random.default_rng(0)
    trials = []
    for trial in study.select(subject=study[0].subject):
        places = rng.uniform([-3.5, -3, 1.2], [3.5, 3, 1.8], (24 * TIMES, 3)).round(3)
        room = replace(trial.room, objects=places, is_target=np.arange(len(places)) < len(places) / 2)
        track = replace(trial.track, simulated=True)
        trials.append(
            replace(trial, room=room, track=track, contact_times=room.contact_times(track.t, track.position))
        )
    modvr.convert(trials, folder)
    return folder
