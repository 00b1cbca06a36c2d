"""Where gaze rested over a whole trial: on the floor, on a scene's surfaces, or at a log's hit points."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from modvr.analysis.gaze.analysis import GazeAnalysis
from modvr.core.arrays import Floats, Ints, Mask
from modvr.core.geometry import length, unit
from modvr.core.scene import Surfaces
from modvr.core.track import LoggedHits
from modvr.render.captions import dotted_hits
from modvr.render.heat import colours_of, floor_heat, heat_of, in_fixations
from modvr.render.layers.base import RoomLayer
from modvr.render.layers.gaze import analysis_on
from modvr.render.layers.ground import floor_image
from modvr.render.layers.scenery import settled
from modvr.render.mesh import Mesh, balls
from modvr.render.relief import image_of_floor
from modvr.render.room import Level
from modvr.render.stage import Stage
from modvr.replay.palette import LOGGED_HIT, rgb
from modvr.replay.view import Layer

CELL_M = 0.04
MOST_CELLS = 3000
BLUR_CELLS = 1.8
REACH_BLURS = 2.5
MOST_TRIANGLES = 60_000
GOLDEN_SHARE = 0.618
"""Steps of this size round a scale keep neighbours in a list far apart on it."""
LIFT_M = 0.006


class HeatMapLayer(RoomLayer):
    switch = Layer.HEAT_MAP

    def update(self, stage: Stage) -> None:
        if not (analysis := analysis_on(stage)):
            return
        room = stage.trial.room
        gaze = stage.trial.track.gaze
        if room.scene or (gaze and gaze.hits):
            self.show("hits", on_what_was_hit(analysis))
        else:
            self.lay("floor", analysis, lambda: _on_floor(analysis))


class LoggedHitsLayer(RoomLayer):
    """A dot wherever a log says that gaze met something, which is all that is known of its scene."""

    def update(self, stage: Stage) -> None:
        if stage.is_person and (hits := dotted_hits(stage.trial, stage.view.layers)):
            self.keep("dots", hits, lambda: _dots(hits))


class Cubes(NamedTuple):
    """Space in cubes, of which no more than `MOST_CELLS` hold a point."""

    first_point: Ints
    cube_of: Ints
    side_m: float


def _cubes_of(points: Floats, side_m: float = CELL_M) -> Cubes:
    codes = np.floor(points / side_m).astype(np.int64) @ np.array([1, 2**20, 2**40])
    _, first, cube_of = np.unique(codes, return_index=True, return_inverse=True)
    return Cubes(first, cube_of, side_m) if len(first) <= MOST_CELLS else _cubes_of(points, 1.5 * side_m)


@dataclass(frozen=True, eq=False)
class Spots:
    """Hit points gathered in small cubes: each one's mean point and gaze direction, and its seconds."""

    points: Floats
    ways: Floats
    seconds: Floats
    cell_m: float

    @classmethod
    def of(cls, analysis: GazeAnalysis, counted: Mask) -> Spots:
        rows = np.flatnonzero(counted)
        points = analysis.looks.point[rows]
        first, cell, cell_m = _cubes_of(points)
        counts = np.bincount(cell, minlength=len(first))

        def mean(values: Floats) -> Floats:
            return np.column_stack([np.bincount(cell, column, len(first)) / counts for column in values.T])

        seconds = np.bincount(cell, analysis.seconds[rows], len(first))
        return cls(mean(points), mean(analysis.directions[rows]), seconds, cell_m)

    def heat_at(self, places: Floats) -> Floats:
        """The seconds spent near each place, from 0 to 1 for the most."""
        from scipy.spatial import KDTree  # it is slow to import

        blur_m = BLUR_CELLS * self.cell_m
        pairs = KDTree(places).sparse_distance_matrix(
            KDTree(self.points), REACH_BLURS * blur_m, output_type="ndarray"
        )
        weights = np.exp(-((pairs["v"] / blur_m) ** 2) / 2) - np.exp(-(REACH_BLURS**2) / 2)
        heat = np.bincount(pairs["i"], weights * self.seconds[pairs["j"]], len(places))
        return heat_of(heat)


def _opacity(heat: Floats) -> Floats:
    return (2.6 * heat).clip(max=0.8)


def _on_floor(analysis: GazeAnalysis) -> Mesh | None:
    heat = floor_heat(analysis)
    if not heat.any():
        return None
    return floor_image(
        analysis.trial.room, image_of_floor(colours_of(heat), _opacity(heat)), Level.HEAT.height
    )


@lru_cache(maxsize=4)
def on_what_was_hit(analysis: GazeAnalysis) -> Mesh | None:
    """Of a trial with a scene or logged hits. The window has it made ahead, in the background."""
    gaze = analysis.trial.track.gaze
    if scene := analysis.trial.room.scene:
        return _on_surfaces(analysis, scene.surfaces)
    return _on_points(analysis) if gaze and gaze.hits else None


def _on_points(analysis: GazeAnalysis) -> Mesh | None:
    spots = Spots.of(analysis, in_fixations(analysis))
    if not len(spots.points):
        return None
    heat = spots.heat_at(spots.points)
    return balls(spots.points, spots.cell_m * (0.4 + 0.8 * heat), colours_of(heat)[:, None], sides=6)


def _dots(hits: LoggedHits) -> Mesh:
    """Those on one object share a tone."""
    known = hits[np.flatnonzero(np.isfinite(hits.points).all(axis=1))]
    cubes = _cubes_of(known.points)
    shown = known[cubes.first_point]
    tones = 0.6 + 0.6 * (GOLDEN_SHARE * shown.name_of % 1)
    colours = rgb(LOGGED_HIT) * tones[:, None, None]
    return balls(shown.points, np.full(len(tones), 0.4 * min(cubes.side_m, 2 * CELL_M)), colours, sides=4)


def _on_surfaces(analysis: GazeAnalysis, surfaces: Surfaces) -> Mesh | None:
    """A skin over the triangles that lie near the hits, cut fine enough to carry the colours."""
    from scipy.spatial import KDTree

    spots = Spots.of(analysis, in_fixations(analysis) & (analysis.looks.part >= 0))
    if not len(spots.points):
        return None
    nearby = KDTree(spots.points)
    reach_m = REACH_BLURS * BLUR_CELLS * spots.cell_m
    was_hit = np.isin(surfaces.part_of, np.unique(analysis.looks.part))
    corners = surfaces.points[surfaces.triangles[was_hit]]
    fine = []
    while len(corners):
        sides = length(np.roll(corners, -1, axis=1) - corners)
        longest = sides.max(axis=1)
        near = nearby.query(corners.mean(axis=1))[0] < reach_m + 0.67 * longest
        divide = near & (longest > 2 * spots.cell_m) & (near.sum() < MOST_TRIANGLES)
        fine.append(corners[near & ~divide])
        order = (sides[divide].argmax(axis=1)[:, None] + np.arange(3)) % 3
        start, end, apex = np.take_along_axis(corners[divide], order[..., None], axis=1).swapaxes(0, 1)
        middle = (start + end) / 2
        corners = np.vstack([np.stack([start, middle, apex], axis=1), np.stack([middle, end, apex], axis=1)])
    corners = np.vstack(fine)

    # Each is turned to face the eyes, and lifted towards them.
    ways = spots.ways[nearby.query(corners.mean(axis=1))[1]]
    normals = unit(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))
    away = (normals * ways).sum(axis=1) > 0
    corners[away] = corners[away, ::-1]
    normals[away] *= -1
    heat = spots.heat_at(corners.reshape(-1, 3))
    points = settled(corners.reshape(-1, 3)) + LIFT_M * normals.repeat(3, axis=0)
    return Mesh(
        points, np.arange(len(points)).reshape(-1, 3), np.column_stack([colours_of(heat), _opacity(heat)])
    )
