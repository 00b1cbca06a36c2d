"""Gaze in a large scene, and playback of one: `xvfb-run python -m benchmarks.scene [analysis] [playback]`.

Both scenes are the furnished sample with balls added, on a ground plane 400 m across. All of it is simulated.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyvista as pv

import modvr
from modvr.core.geometry import direction
from sample_data import generate_scene as sample
from sample_data.gltf_writer import Part, document_of, write_glb

MINUTES = 10
RATE_HZ = 120
BALLS = 50


def write_scene(path: Path, triangles: int) -> None:
    rng = np.random.default_rng(0)
    sides = round((triangles / BALLS / 2) ** 0.5) + 1
    parts = [sample.part_of(solid) for solid in sample.SOLIDS]
    parts.append(Part("Ground", pv.Plane(center=(0, 0, -0.2), i_size=400, j_size=400), (0.2, 0.3, 0.15)))
    for number in range(BALLS):
        centre = rng.uniform([-3.7, -2.7, 0.2], [3.7, 2.7, 1.1])
        ball = pv.Sphere(radius=0.17, center=centre, theta_resolution=sides, phi_resolution=sides)
        parts.append(Part(f"Ball {number}", ball, tuple(rng.random(3))))
    write_glb(path, *document_of(parts))
    print(f"{sum(part.shape.triangulate().n_cells for part in parts):,} triangles")


def analysis(folder: Path) -> None:
    """The whole command, from its start to the written tables."""
    write_scene(folder / "large.glb", 500_000)
    rng = np.random.default_rng(0)
    t = np.arange(MINUTES * 60 * RATE_HZ) / RATE_HZ
    fixation = (t / 0.3).astype(int)
    yaw, pitch = rng.uniform([-np.pi, -0.7], [np.pi, 0.2], (fixation[-1] + 1, 2))[fixation].T
    gaze = np.column_stack([direction(yaw) * np.cos(pitch)[:, None], np.sin(pitch)])
    gaze = modvr.Gaze(t, (gaze + rng.normal(0, 0.003, gaze.shape)).round(5))
    track = modvr.Track(t, (2 * direction(t / 4)).round(4), np.full(len(t), 1.6), gaze=gaze, simulated=True)
    modvr.save_trial(replace(sample.trial_along(1), track=track), folder / "long.trial.json")
    command = [
        "gaze",
        "long.trial.json",
        "--room",
        "large.glb",
        "-o",
        "samples.csv",
        "--objects",
        "objects.csv",
    ]
    began = time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", "modvr", *command], cwd=folder, check=True, stdout=subprocess.DEVNULL
    )
    times = os.times()
    print(f"{MINUTES} minutes at {RATE_HZ} Hz: {time.perf_counter() - began:.1f} s", end="; ")
    print(f"{times.children_user + times.children_system:.1f} s of processor time")


def playback(folder: Path) -> None:
    """In the real window, side by side."""
    shutil.copytree(Path(sample.__file__).with_name("scene"), folder / "walks")
    write_scene(folder / "walks" / "living-room.glb", 100_000)
    command = [sys.executable, Path(__file__).with_name("window.py"), str(time.time()), folder / "walks"]
    figures = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.splitlines()[-1])
    print({name: round(figures[name], 1) for name in ("overview", "follow")}, "frames a second")


if __name__ == "__main__":
    for part in (analysis, playback):
        if part.__name__ in (sys.argv[1:] or [part.__name__]):
            with tempfile.TemporaryDirectory() as scratch:
                part(Path(scratch))
