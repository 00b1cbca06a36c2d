"""From a scene's file to its surfaces in modvr's frame."""

import struct
import tempfile
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import lru_cache, partial
from pathlib import Path

import numpy as np

from modvr.background.executor import in_child
from modvr.core import limits
from modvr.core.digest import digest_of
from modvr.core.errors import InputError, ModvrError
from modvr.core.geometry import unit
from modvr.core.progress import Progress, silent
from modvr.core.scene import Scene, SceneSource, Surfaces
from modvr.io.scenes.axes import SCENE_ENDINGS, to_room

SMALLEST_M = 0.05
DAMAGE = (KeyError, IndexError, TypeError, AttributeError, OverflowError, RecursionError, struct.error)
"""What a document that lacks a key, or has the wrong thing under one, raises as it is read."""


@dataclass(frozen=True, eq=False)
class Opened:
    surfaces: Surfaces
    stamp: bytes
    missing: tuple[str, ...]
    """Why some textures could not be had."""


def opened(source: SceneSource) -> Opened:
    """A file that has not changed is read once, for all its trials."""
    path = Path(source.file)
    if path.suffix.casefold() not in SCENE_ENDINGS:
        raise InputError(path, f"a scene's name must end in one of {', '.join(SCENE_ENDINGS)}")
    if not path.is_file():
        raise InputError(path, "there is no such scene")
    status = path.stat()
    return _opened(replace(source, parts=()), (status.st_mtime_ns, status.st_size))


@lru_cache(maxsize=2)
def _opened(source: SceneSource, _version: tuple[int, int]) -> Opened:
    """In a child, so that a file that crashes VTK is only refused, and the window does not wait on VTK."""
    to_room(source.axes, "")
    try:
        return in_child(partial(read_here, source), silent)
    except InputError:
        raise
    except ModvrError:
        raise InputError(Path(source.file), "the file is damaged: its geometry cannot be read") from None


def read_here(source: SceneSource, _: Progress = silent) -> Opened:
    from modvr.io.scenes.gltf import read_gltf
    from modvr.io.scenes.obj import read_obj
    from modvr.io.scenes.pieces import Textures

    path = Path(source.file)
    read = read_obj if path.suffix.casefold() == ".obj" else read_gltf
    textures = Textures()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        try:
            surfaces = read(path, Path(folder), textures)
        except ValueError as error:
            raise InputError(path, f"the file is damaged: {error}") from None
        except DAMAGE:
            raise InputError(
                path, "the file is damaged: it refers to something that it does not hold"
            ) from None
    surfaces = _placed(surfaces, source)
    reach_m = np.abs(surfaces.bounds).max()
    if not (reach_m <= limits.SCENE_M and np.ptp(surfaces.bounds, axis=0).max() >= SMALLEST_M):
        cause = f"it reaches {reach_m:.3g} m from the origin; is its unit right? (see --room-axes)"
        raise InputError(path, cause)
    surfaces.tree, surfaces.windings, surfaces.has_floor  # noqa: B018 - they are worked out here, to be kept
    return Opened(surfaces, digest_of([surfaces.points, surfaces.triangles]), tuple(textures.missing))


def _placed(surfaces: Surfaces, source: SceneSource) -> Surfaces:
    cos = np.cos(np.radians(source.turn_deg))
    sin = np.sin(np.radians(source.turn_deg))
    matrix = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]]) @ to_room(
        source.axes, Path(source.file).suffix
    )
    normals = unit(surfaces.normals @ matrix.T).astype(np.float32)
    return replace(surfaces, points=surfaces.points @ matrix.T + source.shift_m, normals=normals)


def matches(pattern: str, name: str) -> bool:
    """In any letter case. A * stands for any letters, and everything else for itself."""
    return fnmatchcase(name.casefold(), pattern.casefold().replace("[", "[[]").replace("?", "[?]"))


def scene_of(source: SceneSource) -> Scene:
    """The first pattern that matches a part, or a group that it lies in, says what that part is."""
    return _scene_of(source, opened(source))


@lru_cache(maxsize=2)
def _scene_of(source: SceneSource, found: Opened) -> Scene:
    def named(lineage: tuple[str, ...]) -> tuple[str, str]:
        fitting = (
            (name, role) for pattern, role in source.parts for name in lineage if matches(pattern, name)
        )
        return next(fitting, (lineage[-1], ""))

    names, roles = zip(*map(named, found.surfaces.parts), strict=True)
    return Scene(source, names, roles, found.stamp, found.surfaces)
