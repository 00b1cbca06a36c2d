import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from modvr.core.geometry import unit
from modvr.core.ray_tree import RayTree


@given(st.integers(1, 1500), st.integers(0, 10**6))
def test_rays_meet_what_trying_every_triangle_finds(count, seed):
    rng = np.random.default_rng(seed)
    corners = rng.uniform(-1, 1, (count, 1, 3)) + rng.normal(size=(count, 3, 3)) * rng.choice(
        [0.02, 0.1, 1], (count, 1, 1), p=[0.6, 0.39, 0.01]
    )
    starts = rng.uniform(-2, 2, (8, 3))
    ways = unit(corners[rng.integers(count, size=8)].mean(axis=1) - starts)
    ways[0] = [0, 0, 1]
    t, until = rng.random(8), 2 * rng.random(count)
    met = RayTree(corners.reshape(-1, 3), np.arange(3 * count).reshape(-1, 3)).cast(starts, ways, t, until)

    sides = np.broadcast_arrays(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0], -ways[:, None])
    u, v, metres = np.linalg.solve(np.stack(sides, axis=-1), (starts[:, None] - corners[:, 0])[..., None])[
        ..., 0
    ].transpose(2, 0, 1)
    metres = np.where(
        (u >= 0) & (v >= 0) & (u + v <= 1) & (metres > 0) & (until > t[:, None]), metres, np.inf
    )
    np.testing.assert_allclose(met.distance, metres.min(axis=1))
    assert (met.triangle == np.where(np.isfinite(metres).any(axis=1), metres.argmin(axis=1), -1)).all()
