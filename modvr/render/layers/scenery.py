"""The scene that was really there. It is painted in its tones and not lit, which is quicker with no GPU."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from modvr.core.arrays import Floats, Ints, Mask
from modvr.core.geometry import length, unit
from modvr.core.room import Room
from modvr.core.scene import FLOOR_WITHIN_M, Scene
from modvr.render.layers.base import RoomLayer
from modvr.render.mesh import Mesh, lifted, turned
from modvr.render.stage import Stage

TONES = np.array([0.74, 0.87, 1.0])
"""Of a face that is square to each axis, whichever side of it is seen."""
TALL_M = 1.45
OVERHEAD_M = 2.0
CUT_M = 0.3
WHOLE_SCENE_CUT_M = 1.0
"""Tall parts in the camera's way are cut down to the first; a scene that is all one part, to the second."""
WATCHED_PLACES = 24
WATCHED_HEIGHTS_M = (0.6, 1.6)
FAR_M = 100.0
DEEPEST_CUT = 4


class Drawn(NamedTuple):
    mesh: Mesh
    is_solid: bool
    """Whether it is closed and only seen from outside. Anything else is drawn from both sides."""


class SceneryLayer(RoomLayer):
    def update(self, stage: Stage) -> None:
        scene = stage.trial.room.scene
        if scene is None:
            return
        tall = _tall_parts(scene)
        cut = tall & self._in_the_way(stage, scene)
        bare = stage.relief is not None  # a relief takes the floor's place
        low = ~tall & ~scene.is_object
        self._show_all("low", (scene, bare), lambda: _meshes(scene, low, without_floor=bare))
        self._show_all("tall", (scene, cut.tobytes()), lambda: _meshes(scene, tall & ~cut, cut=cut))
        present = stage.present.any(axis=0)
        key = (stage.room, present.tobytes())
        self._show_all("objects", key, lambda: _objects(stage.trial.room, stage.room, present))

    def _show_all(self, group: str, key: object, build: Callable[[], Iterator[Drawn]]) -> None:
        for number, (mesh, is_solid) in enumerate(self._memo(group, key, lambda: list(build()))):
            actor = self.actor((group, number))
            if actor.mesh is not mesh:
                actor.show(mesh)
                actor.actor.GetProperty().SetBackfaceCulling(is_solid)
                if texture := actor.actor.GetTexture():
                    texture.SetRepeat(True)
                    texture.MipmapOn()
                    texture.SetMaximumAnisotropicFiltering(1)  # with no GPU, more doubles the cost of a frame
            self.show((group, number), mesh)

    def _in_the_way(self, stage: Stage, scene: Scene) -> Mask:
        """The parts that hide the walk from a fixed camera, or the walker from one that follows."""
        if stage.inside:
            return np.zeros(len(scene.names), dtype=bool)
        shot = stage.shot
        if not stage.view.camera.is_fixed:
            return _between(scene, stage.lead.pose.head[None], np.array(shot.position))

        def hiding_the_walk() -> Mask:
            walked = stage.trial.track.position
            places = walked[np.linspace(0, len(walked) - 1, WATCHED_PLACES).astype(int)]
            watched = np.vstack([lifted(places, height) for height in WATCHED_HEIGHTS_M])
            overhead = scene.surfaces.part_bounds[:, 0, 2] > OVERHEAD_M
            camera = watched - FAR_M * np.array(shot.forward) if shot.parallel else np.array(shot.position)
            return overhead | _between(scene, watched, camera)

        return self._memo("in the way", (stage.trial, shot), hiding_the_walk)


@lru_cache(maxsize=2)
def _tall_parts(scene: Scene) -> Mask:
    return (scene.surfaces.part_bounds[:, 1, 2] > TALL_M) & ~scene.is_object


def _between(scene: Scene, places: Floats, camera: Floats) -> Mask:
    """The parts that lie between any of the places and the camera."""
    surfaces = scene.surfaces
    found = np.zeros(len(scene.names), dtype=bool)
    for _ in range(DEEPEST_CUT):
        ways = unit(camera - places)
        met = surfaces.tree.cast(places, ways, np.zeros(len(places)))
        hidden = met.distance < length(camera - places)
        if not hidden.any():
            break
        found[surfaces.part_of[met.triangle[hidden]]] = True
        camera = np.broadcast_to(camera, places.shape)[hidden]
        places = places[hidden] + (met.distance[hidden, None] + 1e-3) * ways[hidden]
    return found


def settled(points: Floats) -> Floats:
    """The points as they are drawn. Those of the floor go just under it, so that a rug hides no trail."""
    heights = points[:, 2]
    sunk = np.where(np.abs(heights) < FLOOR_WITHIN_M, 0.3 * (heights - FLOOR_WITHIN_M), heights)
    return lifted(points[:, :2], sunk)


def _meshes(
    scene: Scene,
    whole: Mask,
    *,
    cut: Mask | None = None,
    without_floor: bool = False,
    owners: Ints | None = None,
) -> Iterator[Drawn]:
    """Of some parts: a mesh for each texture, and then for glass. `owners` has a number for each part."""
    surfaces = scene.surfaces
    cut = np.zeros_like(whole) if cut is None else cut
    cut_m = CUT_M if len(whole) > 1 else WHOLE_SCENE_CUT_M
    rows = np.flatnonzero((whole | cut)[surfaces.part_of])
    heights = surfaces.points[surfaces.triangles[rows], 2]
    gone = cut[surfaces.part_of[rows]] & (heights.min(axis=1) > cut_m)
    rows = rows[~gone & ~(without_floor & (heights.max(axis=1) < FLOOR_WITHIN_M))]
    is_glass = surfaces.colours[surfaces.triangles[rows, 0], 3] < 255
    windings = np.where(_tall_parts(scene), 0, surfaces.windings)[surfaces.part_of]
    finishes = surfaces.texture_of[rows] + (2 * is_glass + (windings[rows] == 0)) * (
        len(surfaces.textures) + 1
    )
    for finish in np.unique(finishes):
        own = rows[finishes == finish]
        corners = np.where(windings[own, None] < 0, surfaces.triangles[own, ::-1], surfaces.triangles[own])
        part_at = np.full(len(surfaces.points), -1)
        part_at[corners] = surfaces.part_of[own, None]
        used = part_at >= 0
        part_at = part_at[used]
        points = settled(surfaces.points[used])
        points[cut[part_at], 2] = points[cut[part_at], 2].clip(max=cut_m)
        tones = surfaces.normals[used] ** 2 @ TONES
        colours = surfaces.colours[used] * np.column_stack(
            [tones, tones, tones, np.full(len(tones), 1 / 255)]
        )
        mesh = Mesh(
            points, (used.cumsum() - 1)[corners], colours, owners=None if owners is None else owners[part_at]
        )
        if (texture := surfaces.texture_of[own[0]]) >= 0:
            mesh = replace(mesh, image=surfaces.textures[texture], image_places=surfaces.texture_places[used])
        yield Drawn(mesh, is_solid=bool(windings[own[0]]))


def _objects(recorded: Room, room: Room, present: Mask) -> Iterator[Drawn]:
    """The parts that are objects, each as the editor has moved and resized it, unless it is gone."""
    assert recorded.scene
    owners = recorded.scene.objects_in(room.names)
    was = np.zeros(len(room.objects), dtype=np.int64)
    was[owners[owners >= 0]] = recorded.scene.objects_in(recorded.names)[owners >= 0]
    for mesh, is_solid in _meshes(recorded.scene, np.append(present, False)[owners], owners=owners):
        if room is recorded:
            yield Drawn(mesh, is_solid)
            continue
        now = np.asarray(mesh.owners)
        before = was[now]
        headings = recorded.placement_at(np.zeros(1)).heading[0, before]
        own = turned((mesh.points - recorded.centres[before])[:, None], -headings)
        own *= (room.half_extents[now] / recorded.half_extents[before])[:, None]
        yield Drawn(replace(mesh, points=room.centres[now] + turned(own, headings)[:, 0]), is_solid)
