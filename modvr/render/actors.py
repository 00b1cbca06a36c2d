"""A PyVista actor that shows one mesh after another."""

from typing import Any

import numpy as np
import pyvista as pv
from vtkmodules.vtkCommonCore import (
    vtkCommand,
    vtkFloatArray,
    vtkIdTypeArray,
    vtkInformation,
    vtkPoints,
    vtkUnsignedCharArray,
)
from vtkmodules.vtkCommonDataModel import vtkCellArray
from vtkmodules.vtkRenderingCore import vtkPolyDataMapper
from vtkmodules.vtkRenderingOpenGL2 import vtkOpenGLActor

from modvr.render.mesh import Mesh

AMBIENT = 0.6
GLINT_SHARPNESS = 28
GL_BLEND = 0x0BE2
ARRAYS: dict[type, Any] = {
    np.float32: vtkFloatArray,
    np.uint8: vtkUnsignedCharArray,
    np.int64: vtkIdTypeArray,
}


class MeshActor:
    """It calls VTK's own setters, since PyVista's checks would cost more than drawing a frame does."""

    def __init__(self, renderer: pv.Renderer) -> None:
        self.mesh: Mesh | None = None
        self._renderer: Any = renderer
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
        renderer.AddActor(self.actor)
        mapper.AddObserver(vtkCommand.UpdateShaderEvent, self._blend_if_translucent)

    def _blend_if_translucent(self, *_: object) -> None:
        """VTK blends even what is opaque, which without a GPU makes it a third slower to fill."""
        state = self._renderer.GetRenderWindow().GetState()
        (state.vtkglDisable if self.actor.GetForceOpaque() else state.vtkglEnable)(GL_BLEND)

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
        points = vtkPoints()
        points.SetData(_array(mesh.points))
        self._data.SetPoints(points)
        if before is None or not np.array_equal(before.faces, mesh.faces):
            faces = vtkCellArray()
            faces.SetData(3, _array(mesh.faces.reshape(-1, 1), np.int64))
            self._data.SetPolys(faces)
        colours = (mesh.colours * [1, 1, 1, 255] + 0.5).clip(0, 255).astype(np.uint8)
        by_point = self._data.GetPointData()
        by_point.SetScalars(_array(colours, np.uint8))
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


def _array(values: np.ndarray | None, kind: type = np.float32) -> Any:
    if values is None:
        return None
    array = ARRAYS[kind]()
    array.SetNumberOfComponents(values.shape[1])
    array.SetNumberOfTuples(len(values))
    np.frombuffer(array, kind)[:] = values.ravel()
    return array


def _texture(mesh: Mesh) -> Any:
    if mesh.image is None:
        return None
    image = pv.ImageData(dimensions=(*mesh.image.shape[1::-1], 1))
    image.point_data["rgba"] = mesh.image.reshape(-1, 4)
    texture = pv.Texture(image)
    texture.InterpolateOn()
    return texture
