"""The axes and units in which programs export scenes. Each is put where that program's recordings are."""

import numpy as np

from modvr.core.arrays import Floats
from modvr.core.errors import ModvrError
from modvr.io.profile import METRES

SCENE_ENDINGS = (".glb", ".gltf", ".obj")
Y_UP = ((1, 0, 0), (0, 0, -1), (0, 1, 0))
EXPORTERS = {
    "blender": ("Blender, or any standard glTF: y up", Y_UP),
    "unity": ("Unity, whose exporters mirror x", ((-1, 0, 0), (0, 0, 1), (0, 1, 0))),
    "unreal": ("Unreal, whose exporters swap y and z", ((0, 0, 1), (1, 0, 0), (0, 1, 0))),
    "openxr": ("OpenXR: x right, y up, z back", Y_UP),
    "vizard": ("Vizard, which reads standard glTF", Y_UP),
    "modvr": ("modvr's own: x right, y forward, z up", ((1, 0, 0), (0, 1, 0), (0, 0, 1))),
}
"""Each one's title, and the rows that take its file's x, y and z to modvr's."""


def to_room(axes: str, ending: str) -> Floats:
    """The matrix from a file's places to modvr's metres. `axes` is such as "unity" or "blender:cm"."""
    name, _, unit = (word.strip() for word in axes.casefold().partition(":"))
    if name not in EXPORTERS or unit not in ("", *METRES):
        raise ModvrError(
            f"a scene's axes cannot be {axes!r}; choose from {', '.join(EXPORTERS)}, with a unit after a "
            f"colon if need be ({', '.join(METRES)})"
        )
    usual = "cm" if (name, ending.casefold()) == ("unreal", ".obj") else "m"
    return METRES[unit or usual] * np.array(EXPORTERS[name][1], dtype=float)
