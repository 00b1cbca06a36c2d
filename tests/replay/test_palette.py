from itertools import combinations

import numpy as np
import pytest

from modvr.replay import palette

# Machado, Oliveira and Fernandes's (2009) matrices for full dichromacy, on linear RGB.
VISION = {
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritanopia": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
TO_XYZ = np.array([[0.434, 0.376, 0.190], [0.213, 0.715, 0.072], [0.018, 0.109, 0.873]])


def least_difference(colours, vision):
    """In CIELAB, between any two things in the room."""
    things = [
        colours.target,
        colours.obstacle,
        colours.goal,
        *colours.walkers[:2],
        palette.PATH,
        palette.FLOOR,
    ]
    linear = (np.array([palette.rgb(colour) for colour in things]) / 255) ** 2.2
    x, y, z = np.cbrt(TO_XYZ @ (np.array(vision) @ linear.T).clip(0, 1))
    return min(
        np.linalg.norm(a - b)
        for a, b in combinations(np.column_stack([116 * y, 500 * (x - y), 200 * (y - z)]), 2)
    )


@pytest.mark.parametrize("vision", VISION.values(), ids=VISION)
def test_the_safe_palette_stays_distinct_where_the_usual_one_does_not(vision):
    assert (
        least_difference(palette.colour_blind_safe(palette.DARK), vision)
        > 20
        > least_difference(palette.DARK, vision)
    )
