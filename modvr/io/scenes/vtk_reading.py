"""Geometry through PyVista's readers.

They are given only files that modvr has written, which name no address and no file of the user's.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyvista as pv
from vtkmodules.vtkCommonCore import vtkLogger

from modvr.core.arrays import Floats, Ints

CREASE_DEG = 35


@dataclass(frozen=True, eq=False)
class Geometry:
    """Triangles, and what the file gives for their corners."""

    points: Floats
    triangles: Ints
    normals: Floats
    by_point: dict[str, np.ndarray]
    by_triangle: dict[str, np.ndarray]


def gltf_primitives(file: Path) -> Iterator[tuple[int, int, Geometry]]:
    """Each primitive in its place, after the index of its node and its own in that node's mesh."""

    def within(blocks: pv.MultiBlock, node: int) -> Iterator[tuple[int, int, Geometry]]:
        for index, block in enumerate(blocks):
            if isinstance(block, pv.MultiBlock):
                match = re.fullmatch(r"Node_([0-9]+)", blocks.get_block_name(index) or "")
                yield from within(block, int(match[1]) if match else node)
            elif isinstance(block, pv.PolyData):
                yield node, index, _geometry(block)

    yield from within(_read(pv.GLTFReader(file)), -1)


def obj_geometry(file: Path) -> Geometry:
    return _geometry(_read(pv.OBJReader(file)))


def _read(reader: Any) -> Any:
    """It is a ValueError if VTK complains, since it then goes on with whatever it has."""
    vtkLogger.SetStderrVerbosity(vtkLogger.VERBOSITY_OFF)
    try:
        with pv.VtkErrorCatcher(send_to_logging=False) as catcher:
            data = reader.read()
    except RuntimeError as error:
        raise ValueError("its geometry cannot be read") from error
    if catcher.error_events:
        raise ValueError("its geometry cannot be read")
    return data


def _geometry(shape: pv.PolyData) -> Geometry:
    if not np.isfinite(shape.points).all():
        raise ValueError("some of its points are not numbers")
    for cells in (shape.GetPolys(), shape.GetStrips()):
        corners = pv.convert_array(cells.GetConnectivityArray())
        if len(corners) and not 0 <= corners.min() <= corners.max() < shape.n_points:
            raise ValueError("a face has a corner that is not among its points")
    shape = shape.triangulate()
    if not shape.n_cells:
        return Geometry(np.empty((0, 3)), np.empty((0, 3), dtype=np.int64), np.empty((0, 3)), {}, {})
    if shape.point_data.active_normals is None:
        shape = shape.compute_normals(cell_normals=False, split_vertices=True, feature_angle=CREASE_DEG)
    return Geometry(
        np.array(shape.points),
        np.array(shape.regular_faces),
        np.array(shape.point_data.active_normals),
        {name: np.array(values) for name, values in shape.point_data.items()},
        {name: np.array(values) for name, values in shape.cell_data.items()},
    )
