"""From each form of rotation or direction to vectors in the file's own axes. NaN marks an invalid row."""

import numpy as np

from modvr.core.arrays import Floats
from modvr.core.geometry import UNIT_WITHIN, cross, length, unit
from modvr.core.rotations import matrices_of, quaternions_of, quaternions_of_euler
from modvr.core.series import row_sums
from modvr.io.profile import Axes, Orientation

ROTATIONS = ("quaternion", "euler", "matrix")


def signed(form: Orientation, values: Floats) -> Floats:
    values = np.where(np.abs(values) < 1e12, values, np.nan) * (form.signs or 1)
    return (
        np.radians(values)
        if form.unit == "degrees" and form.form in ("euler", "yaw-pitch", "tangents")
        else values
    )


def pose_matrices(form: Orientation, values: Floats) -> Floats:
    side = round(form.size**0.5)
    matrices = values.reshape(-1, side, side)
    return matrices if form.order == "rows" else matrices.mT


def is_mirrored(form: Orientation, values: Floats) -> bool:
    """Whether they are matrices with a determinant of -1, which no rotation has."""
    if form.form != "matrix":
        return False
    determinants = np.linalg.det(np.nan_to_num(pose_matrices(form, signed(form, values))[:, :3, :3]))
    return bool((determinants < -0.5).sum() > (determinants > 0.5).sum())


def turned(form: Orientation, values: Floats, vectors: Floats) -> Floats:
    """Where each rotation takes the vectors, by row, vector and axis.

    The arithmetic is the same in left- and right-handed axes, so no mirroring is needed here.
    """
    values = signed(form, values)
    if form.form == "matrix":
        matrices = pose_matrices(form, values)[:, :3, :3]
        good = np.abs(matrices @ matrices.mT - np.eye(3)).max(axis=(1, 2)) < 2 * UNIT_WITHIN
    elif form.form == "euler":
        order = str(form.order)
        good = ~np.isnan(row_sums(values))
        angles = values[:, ["xyz".index(axis) for axis in order.lower()]]
        matrices = matrices_of(quaternions_of_euler(order, angles))
    else:
        if form.order == "xyz":
            values = np.column_stack([values, np.sqrt((1 - length(values) ** 2).clip(min=0))])
        good = np.abs(length(values) - 1) < UNIT_WITHIN
        values = np.where(good[:, None], values, 0.5)
        matrices = matrices_of(np.roll(values, -1, axis=1) if form.order == "wxyz" else values)
    by_axis = np.tensordot(vectors, matrices.T, axes=1)
    by_axis[..., ~good] = np.nan
    return by_axis.transpose(2, 0, 1)


def pointing(form: Orientation, values: Floats, axes: Axes) -> Floats:
    """The unit direction of each row. Yaw is to the right and pitch upwards, unless `signs` turns them."""
    right, forward, up = axes.matrix
    if form.form in ROTATIONS:
        return turned(form, values, forward[None])[:, 0]
    values = signed(form, values)
    if form.form == "tangents":
        values = np.tan(values) @ np.array([right, up]) + forward
    elif form.form == "yaw-pitch":
        yaw, pitch = values.T[..., None]
        values = np.cos(pitch) * (np.sin(yaw) * right + np.cos(yaw) * forward) + np.sin(pitch) * up
    return np.where(length(values)[:, None] > 0, unit(values), np.nan)


def quaternions(forward: Floats, up: Floats) -> Floats:
    """modvr's head rotations, from forward and roughly up in its axes. NaN stays NaN."""
    forward = unit(forward)
    left = unit(cross(up + np.array([1e-9, 2e-9, 0]), forward))  # nudged, in case they are parallel
    return quaternions_of(forward, left, cross(forward, left))
