"""Add a module of one's own, walls, and see whether it predicts people any better.

    python examples/walls.py [STUDY]

Without a study it uses the simulated samples. It writes walls.csv and walls.mp4 here.
"""

import sys

import numpy as np
import pandas as pd

import modvr


def to_walls(room: modvr.Room, places: np.ndarray) -> np.ndarray:
    """Metres from each place to each of the four walls."""
    low, high = room.bounds
    return np.hstack([places - low, high - places])


walls = modvr.Module("wall", sign=-1, distances=to_walls)
study = modvr.load(*sys.argv[1:])
trials = study.select(task=4)
sparse = {"model": "sparse", "sparsity": 0.25}  # which gives no reward to a module that is not needed

print(
    modvr.parameter_table(modvr.fit(trials, modules=[walls], intervals=True, **sparse)).round(2).to_string()
)

held_out = pd.concat(
    [
        modvr.evaluate(trials, **sparse).assign(walls=False),
        modvr.evaluate(trials, modules=[walls], **sparse).assign(walls=True),
    ]
)
held_out.to_csv("walls.csv", index=False)
measures = ["angular_difference_deg", "keep_heading_deg", "route_gap_m", "path_gap_m"]
print(held_out.groupby(["simulated", "walls"])[measures].mean().round(3).to_string())

modvr.render(
    trials[0],
    "walls.mp4",
    study=study,
    modules=[walls],
    layers=["value"],
    panels=["decision"],
    size=(1280, 720),
    start=5,
    end=8,
    overwrite=True,
    **sparse,
)
