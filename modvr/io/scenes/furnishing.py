"""A room in its scene. Parts that have a kind become its objects, and walls bound its floor."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
import shapely

from modvr.core import limits
from modvr.core.arrays import Floats, Mask
from modvr.core.errors import InputError
from modvr.core.findings import Finding, FindingKind
from modvr.core.geometry import bearing, length
from modvr.core.kinds import Kind, Shape
from modvr.core.room import Room
from modvr.core.scene import GOAL, Scene, SceneSource
from modvr.io.kind_format import KNOWN_KINDS
from modvr.io.scenes.reading import matches, opened, scene_of
from modvr.io.text import quoted

THINNEST_M = 0.02
WALL_CUT_M = 0.5
"""Walls are taken where they stand at this height, which is under most windows."""
WALL_SKIN_M = 0.01
SHOWN_ROUND_WALK_M = 4.0
BESIDE_M = 10.0
OVERHEAD_M = 2.0


def furnished(room: Room, source: SceneSource, walked: Floats) -> tuple[Room, list[Finding]]:
    """The room with its scene. Objects, a goal and walls that it has already are kept.

    Args:
        room: As its file describes it.
        source: The scene.
        walked: The head's places; shape (samples, 2). Walls that make several rooms give the one walked in.
    """
    scene = scene_of(source)
    walked = walked[np.isfinite(walked).all(axis=1)]
    room = room.with_objects_of(_objects_of(scene, room.kinds, room.names))
    if len(room.objects) > limits.OBJECTS:
        raise InputError(scene.path, f"over the limit of {limits.OBJECTS} of its parts have a kind")
    room = replace(room, scene=scene)
    if GOAL in scene.roles and not room.has_goal:
        goal = _points_of(scene, np.array(scene.roles) == GOAL)[:, :2]
        room = replace(room, waypoints=(goal.min(axis=0) + goal.max(axis=0))[None] / 2)
    doubts = list(_doubts(scene, walked))
    if scene.is_wall.any() and room.outline is None:
        floors = _floors_between_walls(scene)
        shares = [shapely.intersects_xy(floor, *walked.T).mean() for floor in floors]
        if max(shares, default=0) < 0.5:
            doubts.append(("whose walls do not stand round the walk", "they hide things, but stop no agent"))
        else:
            floor = floors[int(np.argmax(shares))]
            room = room.with_walls(_corners_of(floor))
            if floor.interiors:
                done = "they stop no agent; give them a kind that blocks"
                doubts.append(("with walls that stand free in the room", done))
    return room, [
        Finding(FindingKind.ROOM, f"has a scene, {scene.path.name}, {found}", done) for found, done in doubts
    ]


def shown_ground(room: Room, walked: Floats) -> Floats:
    """Two corners of as much of a room's scene as lies near the walk."""
    assert room.scene
    near = (walked.min(axis=0) - SHOWN_ROUND_WALK_M, walked.max(axis=0) + SHOWN_ROUND_WALK_M)
    return room.scene.surfaces.bounds[:, :2].clip(*near)


def _doubts(scene: Scene, walked: Floats) -> Iterator[tuple[str, str]]:
    if missing := opened(scene.source).missing:
        more = f", and {len(missing) - 1} more" if len(missing) > 1 else ""
        yield f"with textures that cannot be had ({missing[0]}{more})", "it is drawn without them"
    every_name = {name for lineage in scene.surfaces.parts for name in lineage}
    for pattern, _ in scene.source.parts:
        if not any(matches(pattern, name) for name in every_name):
            yield f"with no part called {quoted(pattern)}", "that entry is not used"
    low, high = scene.surfaces.bounds
    if (
        length(walked - walked.clip(low[:2], high[:2])).min() > BESIDE_M
        or high[2] < -0.1
        or low[2] > OVERHEAD_M
    ):
        yield "that lies well away from the walk", f"it is read as from {scene.source.axes}; see --room-axes"


def _points_of(scene: Scene, parts: Mask) -> Floats:
    surfaces = scene.surfaces
    return surfaces.points[np.unique(surfaces.triangles[parts[surfaces.part_of]])]


@lru_cache(maxsize=4)
def _objects_of(scene: Scene, kinds: tuple[Kind, ...], known_names: tuple[str, ...]) -> Room:
    """Each stands on the smallest rectangle round it, or for a round kind on the circle as wide as that."""
    by_name = KNOWN_KINDS | {kind.name: kind for kind in kinds}
    roles = {
        name: role
        for name, role, is_object in zip(scene.names, scene.roles, scene.is_object, strict=True)
        if is_object and name not in known_names
    }
    used = tuple(by_name[role] for role in dict.fromkeys(roles.values()))
    surfaces = scene.surfaces
    owner = scene.objects_in(tuple(roles))[surfaces.part_of]
    order = np.argsort(owner, kind="stable")
    starts = np.searchsorted(owner[order], np.arange(len(roles) + 1))
    centres = np.empty((len(roles), 3))
    extents = np.empty((len(roles), 3))
    headings = np.empty(len(roles))
    for index, role in enumerate(roles.values()):
        points = surfaces.points[np.unique(surfaces.triangles[order[starts[index] : starts[index + 1]]])]
        outline = shapely.linestrings(points[:, :2]).convex_hull.buffer(1e-4, join_style="mitre")
        corners = shapely.get_coordinates(shapely.oriented_envelope(outline))[:4]
        sides = sorted(np.diff(corners[:3], axis=0), key=lambda side: -length(side))
        low = max(float(points[:, 2].min()), 0.0)
        high = max(float(points[:, 2].max()), low)
        centres[index] = (*corners.mean(axis=0), (low + high) / 2)
        extents[index] = np.maximum([*length(np.array(sides)), high - low], THINNEST_M)
        headings[index] = bearing(sides[0]) % np.pi
        if by_name[role].shape is not Shape.BOX:
            extents[index, 1] = extents[index, 0]
    centres = centres.round(3)
    extents = extents.round(3)
    headings = headings.round(4)
    kind_of = np.array([used.index(by_name[role]) for role in roles.values()], dtype=np.int64)
    room = Room(objects=centres, names=tuple(roles), kinds=used, kind_of=kind_of, headings=headings)
    spheres = room.of_shape(Shape.SPHERE)
    sizes = np.where(spheres, extents.max(axis=1), np.nan)
    return replace(room, sizes=sizes, extents=np.where(spheres[:, None], np.nan, extents))


@lru_cache(maxsize=2)
def _floors_between_walls(scene: Scene) -> Sequence[Any]:
    """The polygons into which the walls divide the ground within them. Doorways to the outside are closed."""
    surfaces = scene.surfaces
    corners = surfaces.points[surfaces.triangles[scene.is_wall[surfaces.part_of]]]
    following = np.roll(corners, -1, axis=1)
    crosses = (corners[..., 2] < WALL_CUT_M) != (following[..., 2] < WALL_CUT_M)
    start = corners[crosses]
    along = following[crosses] - start
    cuts = (start + along * (WALL_CUT_M - start[:, 2:]) / along[:, 2:])[:, :2].reshape(-1, 2, 2)
    walls = shapely.union_all(shapely.buffer(shapely.linestrings(cuts), WALL_SKIN_M, cap_style="square"))
    floors = shapely.get_parts(walls.convex_hull.buffer(-WALL_SKIN_M / 2).difference(walls))
    return [floor for floor in floors if floor.area >= 1]


def _corners_of(floor: Any) -> Floats:
    outline = shapely.Polygon(floor.exterior)
    tolerance_m = 2 * WALL_SKIN_M
    while len((outline := outline.simplify(tolerance_m)).exterior.coords) > limits.WALLS:
        tolerance_m *= 2
    return shapely.get_coordinates(outline)[:-1].round(3)
