"""OBJ, with its MTL. VTK reads the geometry but no names, so it is given each run of faces as a group."""

import re
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from modvr.core import limits
from modvr.core.errors import InputError, ModvrError
from modvr.core.scene import Surfaces
from modvr.io.scenes.pieces import (
    PLAIN,
    Piece,
    Textures,
    check_size,
    contents_of,
    distinct,
    joined,
    named_file,
)
from modvr.io.scenes.vtk_reading import obj_geometry

HEADING = re.compile(rb"\n[ \t]*(o|g|usemtl|mtllib)(?:[ \t]+([^\n]*))?(?=\n)")
FACE = re.compile(rb"\n[ \t]*f[ \t]")
LINE_OR_POINT = re.compile(rb"\n[ \t]*[lp][ \t][^\n]*")
MAP_OPTIONS = re.compile(r"(?:-[a-z]+(?:\s+(?:[-+]?[0-9.]+|on|off)(?=\s))+\s+)*")


@dataclass
class Material:
    colour: tuple[float, ...] = PLAIN
    """Linear, with its opacity."""
    image: str | None = None


def read_obj(path: Path, work_folder: Path, textures: Textures) -> Surfaces:
    data = b"\n" + contents_of(path).removeprefix(b"\xef\xbb\xbf").replace(b"\r", b"\n") + b"\n"
    if b"\0" in data or not FACE.search(data):
        raise InputError(path, "this is not an OBJ file in plain text, or it holds no faces")
    sections = [b"g", b"", *HEADING.split(LINE_OR_POINT.sub(b"", data))]
    check_size(path, len(FACE.findall(data)), 0)

    current = {"o": "", "g": "", "usemtl": ""}
    runs = []
    materials: dict[str, Material] = {}
    plain = work_folder / "scene.obj"
    with plain.open("wb") as file:
        for key, value, body in zip(sections[::3], sections[1::3], sections[2::3], strict=True):
            if key == b"mtllib":
                materials |= _materials(path, _text(value or b""), textures)
            else:
                current |= {"g": ""} if key == b"o" else {}
                current[key.decode()] = _text(value or b"")
            if FACE.search(body):
                runs.append(dict(current))
                file.write(b"\ng run")
            file.write(body)
    if len(runs) > 4 * limits.PARTS:
        check_size(path, 0, len(runs))
    geometry = obj_geometry(plain)

    # Blender names objects, and may divide each into groups by material. Unity and Unreal name groups.
    by_objects = len({run["o"] for run in runs}) > 1 or not any(run["g"] for run in runs)
    run_names = [run["o" if by_objects else "g"] or path.stem for run in runs]
    part_of = {name: index for index, name in enumerate(dict.fromkeys(run_names))}
    groups = geometry.by_triangle.get("GroupIds", np.empty(0)).astype(np.int64)
    groups -= groups.min(initial=len(runs))
    places = geometry.by_point.get("TCoords", np.zeros((len(geometry.points), 2)))
    pieces = []
    for index, (name, run) in enumerate(zip(run_names, runs, strict=True)):
        own = geometry.triangles[slice(*np.searchsorted(groups, [index, index + 1]))]
        used, corners = np.unique(own, return_inverse=True)
        material = materials.get(run["usemtl"], Material())
        texture = (
            textures.index(material.image, partial(named_file, path, material.image))
            if material.image
            else -1
        )
        colour = np.array(material.colour if texture < 0 else (1, 1, 1, material.colour[3]))
        pieces.append(
            Piece(
                part_of[name],
                geometry.points[used],
                corners.reshape(-1, 3),
                geometry.normals[used],
                colour,
                texture,
                places[used],
            )
        )
    return joined(path, pieces, [(name,) for name in distinct(list(part_of))], textures)


def _text(data: bytes) -> str:
    try:
        return data.decode().strip()
    except UnicodeDecodeError:
        return data.decode("cp1252", errors="replace").strip()


def _materials(scene: Path, name: str, textures: Textures) -> dict[str, Material]:
    """A scene whose materials cannot be had is plain grey."""
    materials: dict[str, Material] = {}
    material = Material()
    try:
        for line in _text(named_file(scene, name)).removeprefix("\ufeff").splitlines():
            key, value = [*line.split(maxsplit=1), "", ""][:2]
            if key == "newmtl":
                material = materials[value.strip()] = Material()
            elif key == "Kd":
                red, green, blue = (abs(float(number)) for number in value.split())
                material.colour = (red, green, blue, material.colour[3])
            elif key == "d":
                material.colour = (*material.colour[:3], float(value))
            elif key == "map_Kd":
                material.image = MAP_OPTIONS.sub("", value, count=1).strip()
    except ModvrError as error:
        textures.missing.append(str(error))
    except ValueError:
        textures.missing.append("its file of materials is damaged")
    return materials
