"""Small made-up trials, and ways of looking at pictures."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import av
import numpy as np
import psutil
import pytest
from av.video.reformatter import Interpolation

import modvr
from modvr import Fit, Parameters, Room, Track, Trial
from modvr.irl.training import Training
from modvr.render.arrangement import arrange
from modvr.render.cameras import shot_for
from modvr.render.projection import Projection
from modvr.replay import palette
from modvr.replay.replay import Replay
from modvr.replay.scenario import Manner, Scenario
from modvr.replay.view import Camera, Layout, View

ROOT = Path(__file__).parents[1]
SAMPLES = ROOT / "sample_data" / "study"
STRESS = int(os.environ.get("MODVR_STRESS", 1))
"""How many times as many seeds the random tests try."""
PATIENCE_S = 1800
"""How long a test waits for something before it calls it a hang. No machine is so slow."""
ORPHAN_S = 200
"""An idle worker leaves of its own accord after 300 s, which must not pass for following its parent."""
TYPICAL = Parameters.of(target=(3.0, 0.77), obstacle=(-7.0, 0.68), path=(7.0, 0.93))


def training(parameters=TYPICAL):
    return Training(Fit(parameters), "given", "Given.")


def straight_trial(objects=(), targets=0, *, speed=0.6, wait_s=0.0, **labels):
    """A walk along y = 0 from x = -3 to 3. The first `targets` objects are targets."""
    room = Room(
        objects=np.array([(*place, np.nan) for place in objects]).reshape(-1, 3),
        is_target=np.arange(len(objects)) < targets,
        waypoints=np.column_stack([np.linspace(-3, 3, 13), np.zeros(13)]),
    )
    t = 0.3 * np.arange(round((wait_s + 6 / speed) / 0.3) + 1)
    position = np.column_stack([np.clip(speed * (t - wait_s), 0, 6) - 3, np.zeros(len(t))])
    labels = {"subject": 1, "trial": 1, "task": 4} | labels
    return Trial(**labels, room=room, track=Track(t, position), contact_times=room.contact_times(t, position))


def data_lines(samples=12, y=0.0):
    """A `.data` trial whose goal is its first waypoint, and whose first target goes at sample 5."""
    path = "2.0,0.0;1.0,0.0;0.0,0.0;-1.0,0.0;-2.0,0.0;"
    return [
        f"{i}#{-2 + 0.3 * i:.1f},{y},nan#{'-0.5,0.1;' * (i < 5)}1.0,1.5;#0.25,-1.0;#{path}#2.0,0.0"
        for i in range(samples)
    ]


def write_data(path, lines=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(data_lines() if lines is None else lines) + "\n")
    return path


def assert_same_trial(first, second):
    for part, names in (
        ("room", "size objects is_target waypoints"),
        ("track", "t position height rotation tracked"),
    ):
        for name in names.split():
            mine, theirs = (getattr(getattr(trial, part), name) for trial in (first, second))
            assert (mine is None) == (theirs is None), name
            if mine is not None:
                np.testing.assert_allclose(mine, theirs, atol=1e-9, err_msg=name)
    assert (first.track.gaze is None) == (second.track.gaze is None)
    for name in ("t", "direction", "in_head") if first.track.gaze else ():
        np.testing.assert_allclose(
            getattr(first.track.gaze, name), getattr(second.track.gaze, name), atol=1e-9
        )
    np.testing.assert_allclose(first.contact_times, second.contact_times, atol=1e-9)


def coloured(picture, colour):
    """Which pixels have a colour's hue, however they are lit."""
    pixels = picture[..., :3].astype(float)
    chroma, wanted = (
        pixels - pixels.mean(axis=-1, keepdims=True),
        palette.rgb(colour) - palette.rgb(colour).mean(),
    )
    size = np.linalg.norm(chroma, axis=-1)
    return (chroma @ wanted > 0.99 * size * np.linalg.norm(wanted)) & (size > 0.55 * np.linalg.norm(wanted))


def middle(mask):
    """The x and y of the middle of some pixels."""
    assert mask.any()
    return np.argwhere(mask).mean(axis=0)[::-1] + 0.5


def walked_to(frame, trial):
    """The x of the person in a frame that shows them alone from above."""
    replay = replay_of(trial)
    view = View(Layout.PERSON, Camera.TOP)
    (box,) = arrange(replay, view, frame.shape[1::-1]).panes.values()
    pixel = middle(coloured(frame[box.region], palette.WALKERS["person"])) + np.array([box.x, box.y])
    shot = shot_for(replay, view, replay.frame_at(0).walkers["person"], box.aspect)
    return Projection(shot, box).line_of_sight(pixel)[0, 0]


def decode(path):
    """A video's frames as RGB, and its facts."""
    # The quick conversion rounds down, which darkens every colour by about 2.
    exact = Interpolation.BILINEAR | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT
    with av.open(str(path)) as file:
        stream = file.streams.video[0]
        frames = [frame.to_ndarray(format="rgb24", interpolation=exact) for frame in file.decode(stream)]
        codec = stream.codec_context
        facts = {"codec": codec.name, "format": codec.pix_fmt, "colorspace": codec.colorspace}
        return frames, facts | {
            "seconds": float(stream.duration * stream.time_base),
            "fps": stream.average_rate,
        }


def slow(*values):
    """A further case of a test, which the usual run leaves out."""
    return pytest.param(*values, marks=pytest.mark.slow)


def headless(**more):
    return {key: value for key, value in os.environ.items() if "DISPLAY" not in key} | more


def run_modvr(*arguments, **options):
    command = [sys.executable, "-m", "modvr", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_S, **options)


def assert_all_end(processes):
    def alive(process):
        with suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    for process in processes:
        for _ in range(20 * ORPHAN_S):
            if not alive(process):
                break
            time.sleep(0.05)
        assert not alive(process)


def opened(folder, table, profile, **options):
    """A table and its profile, the latter without the lines that every one has."""
    (folder / "walk.csv").write_text(table, encoding="utf-8")
    (folder / "lab.toml").write_text(
        'time = { column = "t", unit = "s" }\n' * ("time =" not in profile) + profile
    )
    return modvr.load(folder / "walk.csv", profile=folder / "lab.toml", **options)[0]


def replay_of(trial, training=None, manner=None, **more):
    return Replay(Scenario(trial, training, manner or Manner(), **more))
