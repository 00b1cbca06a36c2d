"""A PyVista actor that shows one mesh after another."""

from typing import Any, cast

import numpy as np
import pyvista as pv
from vtkmodules.util.numpy_support import numpy_to_vtk
from vtkmodules.vtkCommonCore import vtkInformation
from vtkmodules.vtkRenderingCore import vtkPolyDataMapper
from vtkmodules.vtkRenderingOpenGL2 import vtkOpenGLActor

from modvr.core.arrays import Floats
from modvr.render.mesh import Mesh

AMBIENT = 0.47
GLINT_SHARPNESS = 28


class MeshActor:
    """It calls VTK's own setters, since PyVista's checks would cost more than drawing a frame does."""

    def __init__(self) -> None:
        self.mesh: Mesh | None = None
        self._data = pv.PolyData()
        mapper = vtkPolyDataMapper()
        mapper.SetInputData(self._data)
        mapper.SetColorModeToDirectScalars()
        self.actor = pv.Actor(mapper=mapper)
        self.actor.SetVisibility(False)
        self._surface = self.actor.GetProperty()
        self._surface.BackfaceCullingOn()
        self._surface.SetInterpolationToPhong()
        self._surface.SetSpecularPower(GLINT_SHARPNESS)

    def hide_what_is_behind(self) -> None:
        """Even where it is translucent, it then hides whatever is drawn behind it afterwards."""
        keys = vtkInformation()
        keys.Set(vtkOpenGLActor.GLDepthMaskOverride(), 1)
        self.actor.SetPropertyKeys(keys)

    def show(self, mesh: Mesh | None) -> None:
        """A mesh that is already on show stays on the graphics side."""
        before = self.mesh
        self.mesh = mesh = mesh if mesh and len(mesh.faces) else None
        if mesh is before:
            return
        self.actor.SetVisibility(mesh is not None)
        if mesh is None:
            return
        self._data.SetPoints(pv.vtk_points(cast(Any, mesh.points.astype(np.float32))))
        if before is None or not np.array_equal(before.faces, mesh.faces):
            self._data.SetPolys(pv.CellArray.from_regular_cells(cast(Any, mesh.faces), deep=True))
        colours = (mesh.colours * [1, 1, 1, 255] + 0.5).clip(0, 255).astype(np.uint8)
        by_point = self._data.GetPointData()
        by_point.SetScalars(numpy_to_vtk(colours, deep=True))
        by_point.SetNormals(_array(mesh.normals))
        by_point.SetTCoords(_array(mesh.image_places))
        if before is None or mesh.image is not before.image:
            self.actor.SetTexture(_texture(mesh))
        lit = mesh.normals is not None
        self._surface.SetLighting(lit)
        self._surface.SetAmbient(AMBIENT if lit else 0)
        self._surface.SetSpecular(mesh.gloss)
        self.actor.SetPickable(mesh.owners is not None)
        opaque = bool((colours if mesh.image is None else mesh.image)[..., 3].min() == 255)
        self.actor.SetForceOpaque(opaque)
        self.actor.SetForceTranslucent(not opaque)


def _array(values: Floats | None) -> Any:
    return None if values is None else numpy_to_vtk(values.astype(np.float32), deep=True)


def _texture(mesh: Mesh) -> Any:
    if mesh.image is None:
        return None
    image = pv.ImageData(dimensions=(*mesh.image.shape[1::-1], 1))
    image.point_data["rgba"] = mesh.image.reshape(-1, 4)
    texture = pv.Texture(image)
    texture.InterpolateOn()
    return texture
