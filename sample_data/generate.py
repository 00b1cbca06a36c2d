"""Write the simulated sample study: `python sample_data/generate.py [FOLDER]`.

Without a folder, it also writes the examples' recordings.

Nobody walked these trials. Each follows a softmax run of the walker at a drifting pace, with eyes that look
at what matters to the task. The runs are kept in `routes.csv`, and are not drawn again: saved sessions find
the samples by their routes, which therefore must outlast any change to the walker. They were drawn with the
rewards in `TASKS` times each subject's weight, discounts of 0.68 and 0.4, a path of r 16 and γ 0.85, an
effort of 2.5 and a turning cost of 1.5.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

import modvr
from modvr.core.arrays import Floats
from modvr.core.geometry import arc_length, bearing, interpolate, length, unit
from modvr.io.study_tasks import study_instruction
from modvr.sim.rooms import random_room

SEED = 2022
RATE_HZ = 30
TRIALS_A_TASK = 3
LONGEST_S = 45
ROUTES = pd.read_csv(Path(__file__).with_name("routes.csv"), index_col="walk")

SUBJECTS = {"S1": (1.66, 0.66, 1.0), "S2": (1.58, 0.58, 1.2), "S3": (1.74, 0.72, 0.8)}
"""Head height in metres, speed in metres a second, and how much objects weigh."""
TASKS = {1: (0.4, -0.6), 2: (0.2, -58.0), 3: (14.0, -0.6), 4: (14.0, -58.0)}
"""The rewards of a target and an obstacle."""


def walk(name: str, room: modvr.Room, speed_m_s: float, rng: np.random.Generator) -> Floats:
    """A position a sample."""
    rng.integers(2**31)  # the seed that the run was drawn with
    run = ROUTES.loc[name].to_numpy()
    route = np.vstack([run, room.waypoints[-1]])
    metres = arc_length(route)
    drift = gaussian_filter1d(rng.normal(0, 0.6, LONGEST_S * RATE_HZ), RATE_HZ)
    walked = np.cumsum(speed_m_s * (1 + drift) / RATE_HZ)
    walked = np.pad(walked[walked < metres[-1]], (int(rng.uniform(1.0, 1.6) * RATE_HZ), RATE_HZ), "edge")
    return gaussian_filter1d(interpolate(walked, metres, route), RATE_HZ / 4, axis=0, mode="nearest")


def look(
    room: modvr.Room, heads: Floats, contact_times: Floats, task: int, rng: np.random.Generator
) -> Floats:
    """Gaze directions: fixations on objects that lie ahead, or on the floor where the walker will be."""
    interest = np.where(room.is_target, *np.abs(TASKS[task]) / (4, 25))
    gaze = np.empty_like(heads)
    first = 0
    while first < len(heads):
        last = min(first + int(rng.uniform(0.35, 0.9) * RATE_HZ), len(heads))
        later = heads[min(last + 3 * RATE_HZ, len(heads) - 1), :2]
        finishing = length(later - heads[first, :2]) < 0.9
        ahead = unit(heads[-1, :2] - heads[-3 * RATE_HZ, :2] if finishing else later - heads[first, :2])
        offsets = room.objects[:, :2] - heads[last - 1, :2]
        seen = (unit(offsets) @ ahead > 0.6) & (contact_times > last / RATE_HZ) & (length(offsets) > 0.6)
        weights = np.append(interest * seen * np.exp(-length(offsets)), 0.6)
        points = np.vstack([room.objects, np.append(heads[last - 1, :2] + 1.9 * ahead, 0)])
        gaze[first:last] = unit(
            points[rng.choice(len(points), p=weights / weights.sum())] - heads[first:last]
        )
        first = last
    return unit(gaze + rng.normal(0, 0.004, gaze.shape))


def make_trial(
    subject: str, task: int, number: int, rng: np.random.Generator, room: modvr.Room | None = None
) -> modvr.Trial:
    stature, speed, _ = SUBJECTS[subject]
    name = f"{'lab' if room else subject}_{number}"
    room = room or random_room(rng)
    position = walk(name, room, speed, rng)
    t = (np.arange(len(position)) / RATE_HZ).round(4)
    stride = np.pi * arc_length(position) / 0.5
    position = (position + gaussian_filter1d(rng.normal(0, 0.04, position.shape), 12, axis=0)).round(3)
    height = (stature + 0.012 * np.cos(2 * stride)).round(3)
    contact_times = room.contact_times(t, position).round(3)

    gaze = look(room, np.column_stack([position, height]), contact_times, task, rng)
    facing = unit(
        gaussian_filter1d(gaze, RATE_HZ / 3, axis=0)
    )  # the head follows the eyes, slowly and less far
    angles = np.column_stack([bearing(facing), -0.6 * np.arcsin(facing[:, 2])])
    for blink in rng.integers(RATE_HZ, len(t), len(t) // (4 * RATE_HZ)):
        gaze[blink : blink + 4] = np.nan
    rotation = Rotation.from_euler("ZY", angles).as_quat()
    track = modvr.Track(t, position, height, rotation.round(4), modvr.Gaze(t, gaze.round(4)), simulated=True)
    return modvr.Trial(subject, number, task, room, track, contact_times, instruction=study_instruction(task))


def main(folder: Path) -> None:
    for s, subject in enumerate(SUBJECTS):
        for number, task in enumerate(np.repeat(list(TASKS), TRIALS_A_TASK).tolist(), start=1):
            trial = make_trial(subject, task, number, np.random.default_rng([SEED, s, number]))
            modvr.save_trial(
                trial, folder / subject / f"{subject}_{number}_{task}.trial.json", overwrite=True
            )


def write_lab(folder: Path) -> None:
    """Two walks of one room as a Unity tracker would log them, and the room as one would type it."""
    room = random_room(rng := np.random.default_rng(SEED))
    for number in (1, 2):
        track = make_trial("S1", 4, number, rng, room).track
        assert track.gaze
        heads = track.head_at(track.t)
        facing = Rotation.from_quat(track.rotation).apply([1, 0, 0])
        table = pd.DataFrame({"clock": (1000 * track.t).round().astype(int)})
        for letter, vectors in (("p", heads), ("f", facing), ("g", track.gaze.direction)):
            table[[letter + axis for axis in "xzy"]] = vectors.round(3)
        table.to_csv(folder / f"sim_{number}_4.csv", index=False)
    things = pd.DataFrame(room.objects, columns=list("xyz"))
    things.insert(0, "kind", np.where(room.is_target, "target", "obstacle"))
    path = pd.DataFrame(room.waypoints, columns=list("xy")).assign(kind="waypoint")
    pd.concat([things, path]).round(2).to_csv(folder / "room.csv", index=False)


if __name__ == "__main__":
    if sys.argv[1:]:
        main(Path(sys.argv[1]))
    else:
        main(Path(__file__).parent / "study")
        write_lab(Path(__file__).parents[1] / "examples" / "lab")
