"""A long simulated recording in the SRanipal layout, 42 columns at 200 Hz, with a room beside it."""

from pathlib import Path

import numpy as np
import pandas as pd

import modvr
from modvr.core.geometry import interpolate
from modvr.io.profile import built_in
from modvr.io.room_format import RoomDocument

RATE_HZ = 200
COLUMNS = 42


def write_long_recording(folder: Path, minutes: float) -> Path:
    """The first sample trial's walk, to and fro. Its objects are moved out of reach, so that they stay."""
    rng = np.random.default_rng(0)
    sample = modvr.load()[0]
    t = np.arange(round(minutes * 60 * RATE_HZ)) / RATE_HZ
    span = sample.track.duration_s
    x, y = interpolate(span - np.abs(t % (2 * span) - span), sample.track.t, sample.track.position).T
    eyes = rng.normal(0, 0.2, (len(t) // 40 + 1, 3)).repeat(40, axis=0)[: len(t)] + np.array([0, 0, 1])
    profile = built_in()["sranipal"]
    assert profile.head.rotation
    values = [x, 1.6 + 0.01 * np.sin(6 * t), y, 5 + 0 * t, 20 * t % 360, 0 * t, *eyes.T]
    names = [*profile.head.position, *profile.head.rotation.columns, *profile.eyes[0].columns]
    table = pd.DataFrame(dict(zip(names, values, strict=True)))
    table["time(100ns)"] = 638342794000115346 + (t * 1e7).astype(np.int64)
    table["eye_valid_L"] = np.where(t % 4 < 3.85, 31, 8)
    for extra in range(COLUMNS - table.shape[1]):
        table[f"other_{extra}"] = rng.random(len(t)).round(4)
    table.round(5).to_csv(path := folder / "simulated.csv", sep=";", index=False)

    room = sample.room
    outside = np.column_stack([room.objects[:, 0], np.copysign(3.2, room.objects[:, 1]), room.objects[:, 2]])
    RoomDocument.of(modvr.Room(room.size, outside, room.is_target, room.waypoints)).write(
        folder / "room.json"
    )
    return path
