"""Open a laboratory's head and eye recordings, fit them, and export what was looked at.

    python examples/gaze_recording.py [FOLDER]

The folder holds the recordings, their profile and a typed room. By default it is `lab` beside this file,
whose walks are simulated. It writes dwell.csv and first-person.mp4 here.
"""

import sys
from pathlib import Path

import modvr

trials = modvr.load(*sys.argv[1:] or [Path(__file__).parent / "lab"])
print(modvr.parameter_table(modvr.fit(trials, intervals=True)).round(2).to_string())

dwell = modvr.gaze(trials).summary.filter(regex="^(subject|trial|simulated)$|dwell")
dwell.to_csv("dwell.csv", index=False)
print(dwell.round(2).to_string())

modvr.render(
    trials[0],
    "first-person.mp4",
    study=trials,
    layout="person",
    camera="first-person",
    size=(1280, 720),
    start=5,
    end=7,
    overwrite=True,
)
