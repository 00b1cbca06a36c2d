"""The trajectory cloud of Fig. 4, on the floor."""

from functools import lru_cache

import numpy as np

from modvr.core.geometry import length
from modvr.render.mesh import Mesh
from modvr.render.room import FloorLayer, floor_image
from modvr.replay.palette import rgb
from modvr.sim.agent import Cloud

PIXELS = 420
"""Along the floor's longer side."""
POINTS_A_PIXEL = 2


@lru_cache(maxsize=4)
def cloud(runs: Cloud, colour: str) -> Mesh:
    """Many routes as one picture, darker where more of them pass."""
    room = runs.room
    routes = runs.routes.astype(np.float32)
    cell = max(room.size) / PIXELS
    columns, rows = np.rint(np.divide(room.size, cell)).astype(int)
    steps = np.diff(routes, axis=0)
    taken = steps.any(axis=-1)
    starts = (routes[:-1][taken] - room.bounds[0].astype(np.float32)) / cell
    steps = steps[taken] / cell
    lengths = length(steps)
    points = max(1, round(POINTS_A_PIXEL * float(lengths.max(initial=0))))
    along = (np.arange(points, dtype=np.float32) + 0.5) / points
    # What leaves the room falls in a margin, which is then cut off.
    x, y = (
        (starts[:, i, None] + steps[:, i, None] * along + 2).clip(0, n + 3).astype(np.int32)
        for i, n in enumerate((columns, rows))
    )
    counts = np.bincount(
        (y * (columns + 4) + x).ravel(), np.repeat(lengths / points, points), (rows + 4) * (columns + 4)
    )
    passes = counts.reshape(rows + 4, columns + 4)[1:-1, 1:-1].astype(np.float32)
    down = passes[:-2] + passes[1:-1] + passes[2:]
    blurred = (down[:, :-2] + down[:, 1:-1] + down[:, 2:]) / 9
    return floor_image(
        room, rgb(colour), 0.66 * (1 - np.exp(-48 * blurred / routes.shape[1])), FloorLayer.CLOUD.height
    )
