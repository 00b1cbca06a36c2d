"""A made-up laboratory: simulated walks along a winding path, written as its own tables."""

import numpy as np
import pandas as pd

import modvr
from modvr.core.geometry import arc_length, interpolate, resample

PROFILE = 'preset = "modvr"\ntime = { column = "t", unit = "s" }\n[head]\nposition = ["x", "y", "z"]\n'
TARGETS = [(-2.9, 1.25), (-1.0, 0.1), (0.0, -1.34), (1.5, 0.35), (2.5, 0.95)]
OBSTACLES = [(-1.6, 1.35), (-1.0, -1.2), (1.2, -1.0), (1.7, 1.5)]
_X = np.linspace(-3.5, 3.5, 400)
CURVE = np.column_stack([_X, -1.2 * np.cos(3 * np.pi * _X / 7)])


def walk(number=1, rate_hz=30, curve=CURVE, speed=0.6):
    """It weaves a little about the curve, differently for each number."""
    along = arc_length(curve)
    t = np.arange(0, along[-1] / speed, 1 / rate_hz)
    weave = 0.06 * np.sin(np.outer(speed * t, [1.3, 0.9]) + number * np.array([1, 2]))
    x, y = (interpolate(speed * t, along, curve) + weave).T
    return pd.DataFrame({"t": t, "x": x, "y": y, "z": 1.65}).round(4)


def room(path=None, targets=TARGETS, obstacles=OBSTACLES):
    path = resample(CURVE, 0.6) if path is None else path
    kinds = {"waypoint": path, "target": targets, "obstacle": obstacles}
    rows = [(kind, x, y) for kind, places in kinds.items() for x, y in places]
    return pd.DataFrame(rows, columns=["kind", "x", "y"]).round(4)


def written(folder, walks, things=None, profile=PROFILE):
    """`walks` is a table, its text, or a list of them. `things` is the room's, or False for none."""
    folder.mkdir(parents=True, exist_ok=True)
    walks = walks if isinstance(walks, list) else [walks]
    files = {f"p_{number}_4.csv": table for number, table in enumerate(walks, start=1)}
    if things is not False:
        files["room.csv"] = room() if things is None else things
    for name, content in (files | {"lab.profile.toml": profile}).items():
        text = content if isinstance(content, str) else content.to_csv(index=False, lineterminator="\n")
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def loaded(folder, walks, things=None, profile=PROFILE):
    return modvr.load(written(folder, walks, things, profile))


def said(study):
    return " ".join(caution.cause for caution in study.cautions)


def paused(table, at_s, for_s, jitter_m=0.0, seed=0):
    """With the walk held still, and taken up again."""
    interval = table.t[1] - table.t[0]
    row, count = int(np.searchsorted(table.t, table.t[0] + at_s)), round(for_s / interval)
    longer = table.iloc[np.concatenate([np.arange(row), np.full(count, row), np.arange(row, len(table))])]
    longer = longer.reset_index(drop=True).assign(t=lambda rows: table.t[0] + interval * np.arange(len(rows)))
    longer.loc[row : row + count - 1, ["x", "y"]] += np.random.default_rng(seed).normal(
        0, jitter_m, (count, 2)
    )
    return longer
