"""Between the room and a pane's pixels, through VTK's camera."""

import math
from functools import lru_cache

import numpy as np
from vtkmodules.vtkRenderingCore import vtkCamera

from modvr.core.arrays import Floats
from modvr.render.arrangement import Box
from modvr.render.cameras import Shot

MARGIN_PX = 2


def aim(camera: vtkCamera, shot: Shot, whole: Box, part: Box | None = None) -> None:
    """Give a camera a shot of a whole pane, or of just the part of it that is to be drawn."""
    part = part or whole
    across = (2 * (part.x - whole.x) + part.width - whole.width) / part.width
    down = (2 * (part.y - whole.y) + part.height - whole.height) / part.height
    half_height = shot.half_height * part.height / whole.height
    camera.SetPosition(*shot.position)
    camera.SetFocalPoint(*np.add(shot.position, shot.forward))
    camera.SetViewUp(*shot.up)
    camera.SetParallelProjection(shot.parallel)
    camera.SetParallelScale(half_height)
    camera.SetViewAngle(2 * math.degrees(math.atan(half_height)))
    camera.SetWindowCenter(across, -down)
    camera.SetClippingRange(*shot.depths)


class Projection:
    """Pixels are counted from the top left of the picture that the pane's `box` is in."""

    def __init__(self, shot: Shot, box: Box) -> None:
        self._box = box
        camera = vtkCamera()
        aim(camera, shot, box)
        self._matrix = np.reshape(
            camera.GetCompositeProjectionTransformMatrix(box.aspect, 0, 1).GetData(), (4, 4)
        )
        self._middle = np.array([box.x, box.y]) + np.divide(box.size, 2)
        self._half = np.divide(box.size, [2, -2])

    @staticmethod
    @lru_cache(maxsize=16)
    def of(shot: Shot, box: Box) -> Projection:
        return Projection(shot, box)

    def pixels(self, points: Floats) -> Floats:
        """Where points of the room are seen; NaN for those that are nearer than the camera can see."""
        seen = points @ self._matrix[:, :3].T + self._matrix[:, 3]
        return self._middle + self._half * seen[..., :2] / np.where(seen[..., 2:3] < 0, np.nan, seen[..., 3:])

    def box_round(self, points: Floats) -> Box | None:
        """The part of the pane in which some points are seen; all of it if one is behind the camera."""
        x, y, depth, distance = self._matrix[:, :3] @ points.T + self._matrix[:, 3:]
        if depth.min() < 0:
            return self._box
        box = self._box
        x /= distance
        y /= -distance
        left, right = _span(x, box.width)
        top, bottom = _span(y, box.height)
        return (
            Box(box.x + left, box.y + top, right - left, bottom - top)
            if right > left and bottom > top
            else None
        )

    def line_of_sight(self, pixel: Floats) -> Floats:
        """The nearest and the farthest point of the room that could be seen at a pixel."""
        x, y = (pixel - self._middle) / self._half
        ends = np.linalg.solve(self._matrix, np.array([(x, y, 0, 1), (x, y, 1, 1)]).T).T
        return ends[:, :3] / ends[:, 3:]


def _span(places: Floats, pixels: int) -> tuple[int, int]:
    """The first pixel, and the one past the last, round some places that run from -1 to 1 across a pane."""
    first = int((float(places.min()) + 1) / 2 * pixels) - MARGIN_PX
    end = int((float(places.max()) + 1) / 2 * pixels) + MARGIN_PX + 1
    return max(first, 0), min(end, pixels)
