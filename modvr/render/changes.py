"""Which part of a pane can differ between two frames of a camera that has not moved.

It is found from the meshes alone, so no layer needs to know that only that part is drawn again.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from modvr.core.arrays import Floats, Mask
from modvr.render.arrangement import Box
from modvr.render.cameras import Shot
from modvr.render.mesh import Mesh
from modvr.render.projection import Projection

MARGIN_PX = 2
_WEIGHTS = np.random.default_rng(0).integers(2**63, size=10, dtype=np.uint64) * 2 + 1


def changed_box(changes: Iterable[tuple[Mesh | None, Mesh | None]], shot: Shot, pane: Box) -> Box | None:
    """Given each mesh as it was and as it is. None if the two pictures are the same."""
    parts = [part for old, new in changes if old is not new for part in _unshared(old, new)]
    points = np.concatenate([np.empty((0, 3)), *parts])
    if not len(points):
        return None
    x, y = Projection(shot, pane).pixels(points).T
    if np.isnan(x).any():
        return pane  # what reaches behind the camera has no place in the picture to measure
    corner = np.array([pane.x, pane.y])
    ends = [np.floor([x.min(), y.min()]) - MARGIN_PX, np.ceil([x.max(), y.max()]) + MARGIN_PX]
    (left, top), (right, bottom) = np.clip(ends, corner, corner + pane.size).astype(int).tolist()
    return Box(left, top, right - left, bottom - top) if right > left and bottom > top else None


def _unshared(old: Mesh | None, new: Mesh | None) -> list[Floats]:
    """The corners of the triangles that are in only one of the meshes."""
    if old is None or new is None or old.image is not new.image:
        return [mesh.points for mesh in (old, new) if mesh]
    if old.points.shape == new.points.shape and np.array_equal(old.faces, new.faces):
        moved = (old.points != new.points) @ np.ones(3, dtype=bool) | (old.colours != new.colours) @ np.ones(
            4, dtype=bool
        )
        if moved.mean() > 0.5:  # such as a walking figure, whose triangles are not worth telling apart
            return [old.points, new.points]
        if not moved.any():
            return []
    first = _signatures(old)
    second = _signatures(new)
    return [_corners(old, ~_among(first, second)), _corners(new, ~_among(second, first))]


def _corners(mesh: Mesh, faces: Mask) -> Floats:
    used = np.zeros(len(mesh.points), dtype=bool)
    used[mesh.faces.compress(faces, axis=0)] = True
    return mesh.points.compress(used, axis=0)


def _among(values: NDArray[np.uint64], others: NDArray[np.uint64]) -> Mask:
    ordered = np.sort(np.append(others, np.uint64(0)))  # several times faster than np.isin here
    return ordered.take(np.searchsorted(ordered, values), mode="clip") == values


def _signatures(mesh: Mesh) -> NDArray[np.uint64]:
    """A hash of each triangle's corners and colours."""
    bits = np.hstack([mesh.points, mesh.colours], dtype=np.float32).view(np.uint32).astype(np.uint64)
    return (bits @ _WEIGHTS[:7])[mesh.faces] @ _WEIGHTS[7:]
