"""A simulated walk with a bobbing, turning head, whose eyes go from spot to spot at known times."""

import numpy as np
from scipy.spatial.transform import Rotation

import modvr
from modvr.core.geometry import degrees_between, unit


def walking(seed, rate_hz=120, noise_deg=0.2, lost=0.0, seconds=60, speed=1.2):
    """The trial, with gaze in the head's frame, and the number of its fixations."""
    rng = np.random.default_rng(seed)
    t = np.arange(0, seconds, 1 / rate_hz)
    heads = np.column_stack(
        [speed * t, 0.03 * np.sin(2 * np.pi * 0.9 * t), 1.65 + 0.025 * np.sin(2 * np.pi * 1.8 * t)]
    )
    yaw = 25 * np.sin(2 * np.pi * 0.3 * t) + 2 * np.sin(2 * np.pi * 0.9 * t)
    turned = Rotation.from_euler("ZY", np.column_stack([yaw, 2 * np.cos(2 * np.pi * 1.8 * t)]), degrees=True)

    directions = np.tile([1.0, 0, 0], (len(t), 1))
    fixations = 0
    row = 0
    while t[-1] - t[row] > 0.2:
        later = t[row:] - t[row]
        before = directions[row].copy()
        way = unit(np.array([1, rng.uniform(-0.7, 0.7), rng.uniform(-0.5, 0.1)]))
        amplitude = degrees_between(before, way)
        if amplitude < 3:
            continue
        flight_s = 0.021 + 0.0022 * amplitude  # the main sequence
        spot = heads[row] + rng.uniform(1.5, 6) * way
        share = (1 - np.cos(np.pi * (later / flight_s).clip(max=1)))[:, None] / 2
        directions[row:] = unit((1 - share) * before + share * unit(spot - heads[row:]))
        fixations += 1
        row = min(row + round((flight_s + rng.uniform(0.15, 0.7)) * rate_hz), len(t) - 1)

    eyes = unit(turned.inv().apply(directions) + rng.normal(0, np.radians(noise_deg), directions.shape))
    eyes[rng.random(len(t)) < lost] = np.nan
    gaze = modvr.Gaze(t, eyes, in_head=True)
    track = modvr.Track(t, heads[:, :2], heads[:, 2], turned.as_quat(), gaze, simulated=True)
    return modvr.Trial(1, 1, None, modvr.Room(size=(400, 400), fitted=True), track, np.empty(0)), fixations
