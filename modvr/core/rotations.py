"""Rotations by the million: quaternions (x, y, z, w), matrices and Euler angles, a row a sample.

These give what SciPy's `Rotation` does. That takes a second for an hour's Euler angles.
Each result is laid out one component after another, so that sums over a row's few numbers are quick.
"""

import numpy as np

from modvr.core.arrays import Floats


def matrices_of(quaternions: Floats) -> Floats:
    """The matrix of each quaternion, which need not have length 1."""
    x, y, z, w = np.ascontiguousarray(quaternions.T)
    scale = 2 / (x * x + y * y + z * z + w * w)
    matrices = np.empty((3, 3, len(quaternions)))
    for axis, (own, second, third) in enumerate([(x, y, z), (y, z, x), (z, x, y)]):
        following = (axis + 1) % 3
        matrices[axis, axis] = 1 - scale * (second * second + third * third)
        along = own * second
        about = third * w
        matrices[axis, following] = scale * (along - about)
        matrices[following, axis] = scale * (along + about)
    return matrices.transpose(2, 0, 1)


def quaternions_of(x_axes: Floats, y_axes: Floats, z_axes: Floats) -> Floats:
    """The unit quaternion that turns the axes into each set of three, which are at right angles."""
    xx, yx, zx = x_axes.T
    xy, yy, zy = y_axes.T
    xz, yz, zz = z_axes.T
    trace = xx + yy + zz
    # Each row of this table is the quaternion times one of its parts. The largest part loses least precision.
    table = np.array(
        [
            [1 - trace + 2 * xx, xy + yx, xz + zx, zy - yz],
            [xy + yx, 1 - trace + 2 * yy, yz + zy, xz - zx],
            [xz + zx, yz + zy, 1 - trace + 2 * zz, yx - xy],
            [zy - yz, xz - zx, yx - xy, 1 + trace],
        ]
    )
    largest = np.column_stack([xx, yy, zz, trace]).argmax(axis=1)
    parts = np.take_along_axis(table, largest[None, None], axis=0)[0]
    return (parts / np.sqrt((parts * parts).sum(axis=0))).T


def quaternions_of_euler(order: str, radians: Floats) -> Floats:
    """As in SciPy, an order in capitals is about the turning axes, and one in lower case about fixed ones."""
    turns = list(zip(order.lower(), radians.T, strict=True))
    parts = np.zeros((4, len(radians)))
    parts[3] = 1
    for name, angles in turns if order.isupper() else turns[::-1]:
        axis = "xyz".index(name)
        cos = np.cos(angles / 2)
        sin = np.sin(angles / 2)
        for first, second in ((axis, 3), ((axis + 1) % 3, (axis + 2) % 3)):
            turned = cos * parts[first] + sin * parts[second]
            parts[second] = cos * parts[second] - sin * parts[first]
            parts[first] = turned
    return parts.T
