"""glTF and GLB. The document is checked here, and gives the names and materials; VTK reads the geometry."""

import json
import struct
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from modvr.core import limits
from modvr.core.arrays import Floats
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
from modvr.io.scenes.vtk_reading import Geometry, gltf_primitives
from modvr.io.text import quoted

Entry = dict[str, Any]
PACKINGS = (
    "KHR_draco_mesh_compression",
    "KHR_mesh_quantization",
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "KHR_meshopt_compression",
)
COMPONENT_BYTES = {5120: 1, 5121: 1, 5122: 2, 5123: 2, 5125: 4, 5126: 4}
COMPONENTS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT2": 4, "MAT3": 9, "MAT4": 16}
ATTRIBUTES = ("POSITION", "NORMAL", "TEXCOORD_0", "TEXCOORD_1", "COLOR_0")
TRIANGLES, STRIP, FAN = 4, 5, 6
TRANSFORM_SIZES = {"matrix": 16, "translation": 3, "rotation": 4, "scale": 3}
DEEPEST = 100


def read_gltf(path: Path, work_folder: Path, textures: Textures) -> Surfaces:
    document, own_buffer = _parsed(path, contents_of(path))
    if packing := next((name for name in document.get("extensionsRequired", []) if name in PACKINGS), None):
        raise InputError(path, f"its meshes are packed with {packing}; export it without compression")
    roots = document["scenes"][document.get("scene", 0)].get("nodes", []) if document.get("scenes") else []
    lineages = _lineages(document, roots)
    check_size(path, *_counts(document, list(lineages)))
    buffers = _buffers(path, document, own_buffer)
    _check_accessors(document, buffers)
    _check_transforms(document)

    for index, data in enumerate(buffers):
        (work_folder / f"{index}.bin").write_bytes(data)
    plain = work_folder / "scene.gltf"
    plain.write_text(json.dumps(_geometry_alone(document, roots, buffers)), encoding="ascii")
    pieces = []
    for node, index, geometry in gltf_primitives(plain):
        primitive = _primitives(document, node)[index]
        material = document["materials"][primitive["material"]] if "material" in primitive else {}
        use = material.get("pbrMetallicRoughness", {}).get("baseColorTexture")
        places = _texture_places(use, geometry) if use else None
        texture = -1
        if places is not None:
            entry = document["textures"][use["index"]]
            image = entry.get("extensions", {}).get("EXT_texture_webp", entry).get("source")
            texture = textures.index(image, partial(_image, path, document, buffers, image))
        if places is None:
            places = np.zeros((len(geometry.points), 2))
        colours = _colours(material, geometry)
        pieces.append(
            Piece(node, geometry.points, geometry.triangles, geometry.normals, colours, texture, places)
        )
    return joined(path, pieces, _names(document, lineages), textures)


def _parsed(path: Path, data: bytes) -> tuple[Entry, bytes]:
    """The document, and the buffer that a GLB file carries."""
    buffer = b""
    if data.startswith(b"glTF"):
        _, length, text_length = struct.unpack_from("<III", data.ljust(16, b"\xff"), 4)
        if length > len(data):
            raise InputError(path, f"the file is cut off, after {len(data):,} bytes")
        buffer = data[28 + text_length : length]
        data = data[20 : 20 + text_length]
    try:
        document = json.loads(data.rstrip(b"\0") if buffer else data, parse_float=_number)
    except ValueError:
        raise InputError(path, "this is not a glTF file, or it is damaged or cut off") from None
    if not isinstance(document, dict) or not str(document.get("asset", {}).get("version")).startswith("2"):
        raise InputError(path, "this is not a glTF file of version 2")
    return document, buffer


def _number(text: str) -> float:
    """glTF lets an index or a count be written as 3.0."""
    value = float(text)
    return int(value) if value.is_integer() and abs(value) < 2**31 else value


def _check_transforms(document: Entry) -> None:
    """VTK would put a node whose numbers are not all there at the origin."""
    for node in document.get("nodes", []):
        for key, size in TRANSFORM_SIZES.items():
            values = node.get(key, [0] * size)
            if len(values) != size or not all(
                type(one) in (int, float) and abs(one) < 1e30 for one in values
            ):
                raise ValueError(
                    f"the {key} of {quoted(str(node.get('name', 'a part')))} is not {size} numbers"
                )


def _lineages(document: Entry, roots: list[int]) -> dict[int, tuple[int, ...]]:
    """Each node of the scene, with the nodes from its root down to itself."""
    lineages: dict[int, tuple[int, ...]] = {}
    waiting = [(root,) for root in roots]
    while waiting:
        lineage: tuple[int, ...] = waiting.pop()
        if lineage[-1] in lineages or lineage[-1] < 0 or len(lineage) > DEEPEST:
            raise ValueError("its nodes do not form a tree")
        lineages[lineage[-1]] = lineage
        waiting += [(*lineage, child) for child in document["nodes"][lineage[-1]].get("children", [])]  # type: ignore[misc]
    return lineages


def _primitives(document: Entry, node: int) -> list[Entry]:
    mesh = document["nodes"][node].get("mesh")
    return [] if mesh is None else _surfaces_of(document["meshes"][mesh])


def _surfaces_of(mesh: Entry) -> list[Entry]:
    """Not its lines and points."""
    return [one for one in mesh["primitives"] if one.get("mode", TRIANGLES) in (TRIANGLES, STRIP, FAN)]


def _counts(document: Entry, nodes: list[int]) -> tuple[int, int]:
    """Of triangles and of parts. A mesh counts each time that it is used, and so do spare points."""
    triangles = 0
    for node in nodes:
        for one in _primitives(document, node):
            points = document["accessors"][one["attributes"]["POSITION"]]["count"]
            corners = document["accessors"][one["indices"]]["count"] if "indices" in one else points
            own = corners // 3 if one.get("mode", TRIANGLES) == TRIANGLES else corners - 2
            triangles += max(own, points // 3)
    return triangles, sum("mesh" in document["nodes"][node] for node in nodes)


def _buffers(path: Path, document: Entry, own_buffer: bytes) -> list[bytes]:
    buffers: list[bytes] = []
    for entry in document.get("buffers", []):
        try:
            buffers.append(named_file(path, entry["uri"]) if "uri" in entry else own_buffer)
        except ModvrError as error:
            raise InputError(path, f"its geometry cannot be had: {error}") from None
        if len(buffers[-1]) < entry["byteLength"]:
            raise InputError(path, f"its geometry in {quoted(entry.get('uri', path.name))} is cut off")
        if sum(map(len, buffers)) > limits.SCENE_BYTES:
            raise InputError(path, f"it is over the limit of {limits.SCENE_BYTES // 2**20} MB for a scene")
    return buffers


def _view(document: Entry, buffers: list[bytes], index: int) -> memoryview:
    view = document["bufferViews"][index]
    start = view.get("byteOffset", 0)
    data = memoryview(buffers[view["buffer"]])[start : start + view["byteLength"]]
    if start < 0 or len(data) != view["byteLength"]:
        raise ValueError("it points past the end of its data")
    return data


def _check_accessors(document: Entry, buffers: list[bytes]) -> None:
    for accessor in document.get("accessors", []):
        if not 0 <= accessor["count"] <= 3 * limits.TRIANGLES:
            raise ValueError("it has a list of points of an impossible length")
        if "bufferView" in accessor:
            size = COMPONENT_BYTES[accessor["componentType"]] * COMPONENTS[accessor["type"]]
            stride = document["bufferViews"][accessor["bufferView"]].get("byteStride", size)
            end = accessor.get("byteOffset", 0) + (accessor["count"] - 1) * stride + size
            if end > len(_view(document, buffers, accessor["bufferView"])):
                raise ValueError("it points past the end of its data")


def _geometry_alone(document: Entry, roots: list[int], buffers: list[bytes]) -> Entry:
    """With no image, animation, skin or extension, and with its buffers beside it."""

    def only(entry: Entry, keys: tuple[str, ...]) -> Entry:
        return {key: entry[key] for key in keys if key in entry}

    meshes = [
        [
            only(one, ("indices", "mode")) | {"attributes": only(one["attributes"], ATTRIBUTES)}
            for one in _surfaces_of(mesh)
        ]
        for mesh in document.get("meshes", [])
    ]
    kept = ("children", "mesh", *TRANSFORM_SIZES)
    return only(document, ("accessors", "bufferViews")) | {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": roots}],
        "nodes": [only(node, kept) for node in document.get("nodes", [])],
        "meshes": [{"primitives": primitives} for primitives in meshes],
        "buffers": [{"uri": f"{index}.bin", "byteLength": len(data)} for index, data in enumerate(buffers)],
    }


def _names(document: Entry, lineages: dict[int, tuple[int, ...]]) -> list[tuple[str, ...]]:
    """For each node. One with no name takes its mesh's, or else that of the group that it is in."""
    given = []
    for index, node in enumerate(document["nodes"]):
        groups = (document["nodes"][one].get("name") for one in reversed(lineages.get(index, ())))
        mesh = document["meshes"][node["mesh"]].get("name") if "mesh" in node else None
        given.append(str(node.get("name") or mesh or next(filter(None, groups), f"part {index}")))
    names = distinct(given)
    return [tuple(names[one] for one in lineages.get(index, ())) for index in range(len(names))]


def _colours(material: Entry, geometry: Geometry) -> Floats:
    surface = material.get("pbrMetallicRoughness", {})
    colours = np.array(surface.get("baseColorFactor", (1,) * 4 if material else PLAIN), dtype=float)
    if (own := geometry.by_point.get("COLOR_0")) is not None:
        full = np.iinfo(own.dtype).max if own.dtype.kind in "iu" else 1
        colours = colours * np.column_stack([own[:, :3] / full, np.ones(len(own))])
    if material.get("alphaMode") != "BLEND":
        colours[..., 3] = 1
    return colours


def _texture_places(use: Entry, geometry: Geometry) -> Floats | None:
    """With any tiling, which is KHR_texture_transform. glTF counts rows from the top."""
    places = geometry.by_point.get(f"TEXCOORD_{use.get('texCoord', 0)}")
    if places is None:
        return None
    transform = use.get("extensions", {}).get("KHR_texture_transform", {})
    turn = transform.get("rotation", 0)
    rotation = np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]])
    places = (places * transform.get("scale", 1)) @ rotation + transform.get("offset", 0)
    return places * [1, -1] + [0, 1]


def _image(path: Path, document: Entry, buffers: list[bytes], index: int | None) -> bytes:
    if index is None:
        raise ModvrError("an image is in a packed form, such as KTX")
    image = document["images"][index]
    return (
        named_file(path, image["uri"])
        if "uri" in image
        else bytes(_view(document, buffers, image["bufferView"]))
    )
