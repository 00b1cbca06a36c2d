"""Writing named, coloured and textured parts as glTF. PyVista's own exporter does not keep their names."""

import io
import json
import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyvista as pv
from PIL import Image

FLOAT = 5126
UNSIGNED_INT = 5125
Z_UP_TO_Y_UP = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])


@dataclass(frozen=True)
class Part:
    """Its shape is in modvr's axes. Its colour is linear, as glTF has it, and multiplies its picture."""

    name: str
    shape: pv.PolyData
    colour: tuple[float, float, float] = (1.0, 1.0, 1.0)
    picture: Image.Image | None = None


def document_of(parts: list[Part]) -> tuple[dict[str, Any], bytes]:
    """A glTF document and its one buffer. As in an engine's export, each node carries its part's place."""
    lists = ("nodes", "meshes", "materials", "textures", "images", "accessors", "bufferViews")
    document: dict[str, Any] = {name: [] for name in lists}
    buffer = io.BytesIO()

    def add(name: str, entry: dict[str, Any]) -> int:
        document[name].append(entry)
        return len(document[name]) - 1

    def view_of(data: bytes) -> int:
        view = add("bufferViews", {"buffer": 0, "byteOffset": buffer.tell(), "byteLength": len(data)})
        buffer.write(data + bytes(-len(data) % 4))
        return view

    def accessor_of(values: np.ndarray, **more: Any) -> int:
        whole = values.dtype.kind == "i"
        entry = {
            "bufferView": view_of(values.astype("<u4" if whole else "<f4").tobytes()),
            "componentType": UNSIGNED_INT if whole else FLOAT,
            "count": len(values),
            "type": "SCALAR" if whole else f"VEC{values.shape[1]}",
        }
        return add("accessors", entry | more)

    for part in parts:
        shape = part.shape.triangulate()
        centre = Z_UP_TO_Y_UP @ shape.center
        points = (shape.points @ Z_UP_TO_Y_UP.T - centre).astype(np.float32)
        bounds = {"min": points.min(axis=0).tolist(), "max": points.max(axis=0).tolist()}
        attributes = {"POSITION": accessor_of(points, **bounds)}
        surface: dict[str, Any] = {"baseColorFactor": [*part.colour, 1], "metallicFactor": 0}
        if part.picture:
            png = io.BytesIO()
            part.picture.save(png, "PNG")
            image = add("images", {"bufferView": view_of(png.getvalue()), "mimeType": "image/png"})
            surface["baseColorTexture"] = {"index": add("textures", {"source": image})}
            attributes["TEXCOORD_0"] = accessor_of([0, 1] + shape.active_texture_coordinates * [1, -1])
        primitive = {
            "attributes": attributes,
            "indices": accessor_of(shape.regular_faces.ravel()),
            "material": add("materials", {"pbrMetallicRoughness": surface}),
        }
        mesh = add("meshes", {"primitives": [primitive]})
        add("nodes", {"name": part.name, "mesh": mesh, "translation": centre.tolist()})
    document = {name: entries for name, entries in document.items() if entries}
    scenes = [{"nodes": list(range(len(parts)))}]
    whole = {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": scenes,
        "buffers": [{"byteLength": buffer.tell()}],
    }
    return whole | document, buffer.getvalue()


def write_glb(path: Path, document: dict[str, Any], buffer: bytes) -> None:
    text = json.dumps(document, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    chunks = (
        struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(buffer), b"BIN\0") + buffer
    )
    path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)
