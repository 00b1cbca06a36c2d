"""A floor of any outline. Its corners go anticlockwise, and a wall runs from each to the next."""

import numpy as np

from modvr.core.arrays import Floats, Ints, Mask
from modvr.core.errors import ModvrError
from modvr.core.geometry import length, unit

MOST_MITRE = 3.0
DETOUR_M = 10.0


def checked_outline(corners: Floats) -> Floats:
    """The corners anticlockwise, and without repeats."""
    import shapely  # it is slow to import, and most rooms are rectangles

    corners = corners[length(corners - np.roll(corners, 1, axis=0)) > 0]
    if len(corners) < 3 or not (polygon := shapely.Polygon(corners)).is_valid or polygon.area < 1:
        raise ModvrError("walls need three or more corners in order, round 1 m² or more, and must not cross")
    return corners if polygon.exterior.is_ccw else corners[::-1]


def is_inside(places: Floats, outline: Floats) -> Mask:
    import shapely

    return shapely.intersects_xy(shapely.Polygon(outline), places[..., 0], places[..., 1])


def nearest_inside(place: Floats, outline: Floats, margin_m: float) -> Floats:
    """The nearest place that is a margin clear of every wall, or on too narrow a floor just within them."""
    import shapely

    whole = shapely.Polygon(outline)
    clear = whole.buffer(-margin_m)
    way = shapely.shortest_line(whole if clear.is_empty else clear, shapely.Point(place))
    return shapely.get_coordinates(way)[0]


def shortest_way(ends: Floats, outline: Floats, margin_m: float) -> Floats:
    """A line between two places that stays on the floor, and turns a margin away from its corners."""
    import shapely
    from scipy.sparse.csgraph import dijkstra

    points = np.vstack([ends, offset(outline, -margin_m), outline])
    pairs = np.stack(np.broadcast_arrays(points[:, None], points), axis=2)
    on_floor = shapely.covers(shapely.Polygon(outline), shapely.linestrings(pairs))
    # A way by the very corner is taken only where the floor is too narrow for the margin.
    at_corner = np.arange(len(points)) >= len(points) - len(outline)
    metres = length(points[:, None] - points) + DETOUR_M * at_corner
    _, onward = dijkstra(metres * on_floor, indices=1, return_predecessors=True)
    way = [0]
    while onward[way[-1]] >= 0:
        way.append(onward[way[-1]])
    return points[way] if len(way) > 1 else ends


def triangles(outline: Floats) -> Ints:
    """The floor in anticlockwise triangles, as indices of its corners."""
    import shapely

    parts = shapely.orient_polygons(shapely.constrained_delaunay_triangles(shapely.Polygon(outline)))
    corners = shapely.get_coordinates(parts).reshape(-1, 4, 2)[:, :3]
    return length(corners[:, :, None] - outline).argmin(axis=2)


def outward_normals(outline: Floats) -> Floats:
    """Of each wall."""
    return unit(np.roll(outline, -1, axis=0) - outline)[:, ::-1] * [1, -1]


def offset(outline: Floats, outwards_m: float) -> Floats:
    """The corners with every wall moved outwards."""
    after = outward_normals(outline)
    before = np.roll(after, 1, axis=0)
    agreement = np.maximum(1 + (before * after).sum(axis=1), 2 / MOST_MITRE**2)
    return outline + outwards_m * (before + after) / agreement[:, None]


def metres_to_walls(places: Floats, outline: Floats) -> Floats:
    """From each place to each wall, which take the place of x and y along the last axis."""
    walls = np.roll(outline, -1, axis=0) - outline
    offsets = places[..., None, :] - outline
    shares = ((offsets * walls).sum(axis=-1) / length(walls) ** 2).clip(0, 1)
    return length(offsets - shares[..., None] * walls)


def meets_walls(starts: Floats, steps: Floats, outline: Floats) -> Floats:
    """How many times each step is long the way from its start to the wall that it leaves by; inf for none."""
    walls = np.roll(outline, -1, axis=0) - outline
    offsets = outline - starts[:, None]
    across = steps[:, :1] * walls[:, 1] - steps[:, 1:] * walls[:, 0]
    leaving = across > 1e-12
    across = np.where(leaving, across, 1)
    along_step = (offsets[..., 0] * walls[:, 1] - offsets[..., 1] * walls[:, 0]) / across
    along_wall = (offsets[..., 0] * steps[:, 1:] - offsets[..., 1] * steps[:, :1]) / across
    meets = leaving & (along_step >= 0) & (np.abs(along_wall - 0.5) <= 0.5 + 1e-9)
    return np.where(meets, along_step, np.inf).min(axis=1)
