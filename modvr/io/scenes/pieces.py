"""What the readers of both formats share: files that a scene names, textures, and joining pieces into one."""

import io
from base64 import b64decode
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

import numpy as np
from PIL import Image

from modvr.core import limits
from modvr.core.arrays import Floats, Ints, Pixels
from modvr.core.errors import InputError, ModvrError
from modvr.core.scene import Surfaces
from modvr.core.words import one_line
from modvr.io.paths import in_any_case
from modvr.io.text import ADDRESS, quoted

LARGEST_TEXTURE_PX = 1024
SMALL_TEXTURE_PX = 256
LARGE_TEXTURES = 32
"""Those after so many are kept small."""
NAME_LETTERS = 100
PLAIN = (0.6, 0.6, 0.6, 1.0)
"""The linear colour of what has no material."""


@dataclass(frozen=True, eq=False)
class Piece:
    """Triangles of one part, with one material. The arrays but `triangles` have a row a point."""

    part: int
    points: Floats
    triangles: Ints
    normals: Floats
    colours: Floats
    """Linear red, green, blue and opacity from 0 to 1, in a row a point or one for all."""
    texture: int
    texture_places: Floats


def named_file(scene: Path, name: str) -> bytes:
    """The contents of a file that a scene names, or carries as a data address. Nothing is ever fetched."""
    if name.startswith("data:"):
        return b64decode(name.partition(",")[2])
    if ADDRESS.match(name) or ADDRESS.match(unquote(name)):
        raise ModvrError(f"{quoted(name)} is a web or network address, and modvr fetches nothing")
    # An exporter may have written a path on its own computer, or on Windows, of a file that is now beside it.
    written = [Path(form.replace("\\", "/")) for form in (unquote(name), name)]
    for path in (in_any_case(scene.parent / form) for one in written for form in (one, one.name)):
        if path.is_file():
            return contents_of(path)
    raise ModvrError(f"{quoted(name)} is not beside it")


def contents_of(path: Path) -> bytes:
    if path.stat().st_size > limits.SCENE_BYTES:
        raise InputError(path, f"it is over the limit of {limits.SCENE_BYTES // 2**20} MB for a scene")
    return path.read_bytes()


def check_size(path: Path, triangles: int, parts: int) -> None:
    for count, limit, what in ((triangles, limits.TRIANGLES, "triangles"), (parts, limits.PARTS, "parts")):
        if count > limit:
            raise InputError(
                path, f"it has {count:,} {what}, and the limit is {limit:,}; export it more simply"
            )


class Textures:
    """Each image is decoded once. One that cannot be had is left out, and `missing` says why."""

    def __init__(self) -> None:
        self.images: list[Pixels] = []
        self.missing: list[str] = []
        self._index_of: dict[Hashable, int] = {}

    def index(self, key: Hashable, read: Callable[[], bytes]) -> int:
        if key not in self._index_of:
            self._index_of[key] = -1
            try:
                self.images.append(self._decoded(read()))
                self._index_of[key] = len(self.images) - 1
            except ModvrError as error:
                self.missing.append(str(error))
            except OSError, ValueError, SyntaxError, Image.DecompressionBombError:
                self.missing.append(f"the image {quoted(str(key))} cannot be decoded")
        return self._index_of[key]

    def _decoded(self, data: bytes) -> Pixels:
        if len(self.images) >= limits.TEXTURES:
            raise ModvrError(f"there are over {limits.TEXTURES} textures")
        side = LARGEST_TEXTURE_PX if len(self.images) < LARGE_TEXTURES else SMALL_TEXTURE_PX
        with Image.open(io.BytesIO(data)) as image:
            if max(image.size) > limits.PICTURE_SIDE_PX[1]:
                raise ModvrError(f"an image is over {limits.PICTURE_SIDE_PX[1]} pixels on a side")
            opaque = image.convert("RGB")
        opaque.thumbnail((side, side))
        return np.array(opaque.convert("RGBA"))[::-1].copy()


def distinct(names: Sequence[str]) -> list[str]:
    """Each on one line, with a number after any that has come before."""
    plain = [one_line(name)[:NAME_LETTERS] for name in names]
    taken = set(plain)
    seen: Counter[str] = Counter()
    result = []
    for name in plain:
        seen[name] += 1
        while seen[name] > 1 and f"{name} ({seen[name]})" in taken:
            seen[name] += 1
        result.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return result


def joined(path: Path, pieces: list[Piece], parts: list[tuple[str, ...]], textures: Textures) -> Surfaces:
    """Parts with no triangles are left out."""
    pieces = [piece for piece in pieces if len(piece.triangles)]
    if not pieces:
        raise InputError(path, "it holds no triangles")
    counts = [len(piece.triangles) for piece in pieces]
    starts = np.cumsum([0] + [len(piece.points) for piece in pieces[:-1]])
    used, part_of = np.unique([piece.part for piece in pieces], return_inverse=True)
    check_size(path, sum(counts), len(used))
    colours = np.vstack([np.broadcast_to(piece.colours, (len(piece.points), 4)) for piece in pieces])
    colours = np.nan_to_num(colours).clip(0, 1) ** (1 / np.array([2.2, 2.2, 2.2, 1]))
    return Surfaces(
        points=np.vstack([piece.points for piece in pieces], dtype=float),
        triangles=np.vstack([piece.triangles + start for piece, start in zip(pieces, starts, strict=True)]),
        part_of=part_of.repeat(counts),
        parts=tuple(parts[part] for part in used),
        normals=np.nan_to_num(np.vstack([piece.normals for piece in pieces], dtype=np.float32)),
        colours=np.rint(255 * colours).astype(np.uint8),
        texture_of=np.repeat([piece.texture for piece in pieces], counts),
        texture_places=np.nan_to_num(np.vstack([piece.texture_places for piece in pieces], dtype=np.float32)),
        textures=tuple(textures.images),
    )
