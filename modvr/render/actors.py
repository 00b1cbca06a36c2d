"""A PyVista actor that shows one mesh after another."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import pyvista as pv
from vtkmodules.util.numpy_support import numpy_to_vtk
from vtkmodules.vtkCommonCore import vtkCommand, vtkInformation, vtkPoints
from vtkmodules.vtkCommonDataModel import vtkCellArray, vtkPolyData
from vtkmodules.vtkRenderingCore import vtkPolyDataMapper
from vtkmodules.vtkRenderingOpenGL2 import vtkOpenGLActor

from modvr.core.arrays import Floats
from modvr.render.mesh import Mesh

AMBIENT = 0.6
GLINT_SHARPNESS = 28
GL_BLEND = 0x0BE2


class MeshActor:
    """It calls VTK's own setters, since PyVista's checks would cost more than drawing a frame does."""

    def __init__(self, renderer: pv.Renderer) -> None:
        self.mesh: Mesh | None = None
        self._renderer: Any = renderer
        self._data = vtkPolyData()
        self._data.SetPoints(vtkPoints())
        self._arrays: dict[str, tuple[Any, np.ndarray]] = {}
        self._finish: object = None
        self._opaque = True
        mapper = vtkPolyDataMapper()
        mapper.SetInputData(self._data)
        mapper.StaticOn()  # there is no pipeline to bring up to date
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
        (self._opengl.vtkglDisable if self._opaque else self._opengl.vtkglEnable)(GL_BLEND)

    @cached_property
    def _opengl(self) -> Any:
        return self._renderer.GetRenderWindow().GetState()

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
        if mesh is None or before is None:
            self.actor.SetVisibility(mesh is not None)
        if mesh is None:
            return
        by_point = self._data.GetPointData()
        self._send("points", mesh.points, self._data.GetPoints().SetData)
        self._send("normals", mesh.normals, by_point.SetNormals)
        self._send("image places", mesh.image_places, by_point.SetTCoords)
        if before is None or not _same(before.faces, mesh.faces):
            faces = vtkCellArray()
            faces.SetData(3, numpy_to_vtk(mesh.faces.ravel(), deep=True))
            self._data.SetPolys(faces)
        if before is None or mesh.image is not before.image:
            self.actor.SetTexture(_texture(mesh))
        if before is None or mesh.image is not before.image or not _same(before.colours, mesh.colours):
            colours = (mesh.colours * [1, 1, 1, 255] + 0.5).clip(0, 255)
            self._send("colours", colours, by_point.SetScalars, np.uint8)
            self._opaque = bool((colours if mesh.image is None else mesh.image)[..., 3].min() >= 255)
        lit = mesh.normals is not None
        if (finish := (lit, mesh.gloss, mesh.owners is None, self._opaque)) != self._finish:
            self._finish = finish
            self._surface.SetLighting(lit)
            self._surface.SetAmbient(AMBIENT if lit else 0)
            self._surface.SetSpecular(mesh.gloss)
            self.actor.SetPickable(mesh.owners is not None)
            self.actor.SetForceOpaque(self._opaque)
            self.actor.SetForceTranslucent(not self._opaque)

    def _send(
        self, name: str, values: Floats | None, attach: Callable[[Any], object], kind: type = np.float32
    ) -> None:
        """VTK shares each array's memory, so values of the same shape as the last are written over them."""
        if values is None:
            if self._arrays.pop(name, None):
                attach(None)
        elif name in self._arrays and self._arrays[name][1].shape == values.shape:
            array, memory = self._arrays[name]
            memory[:] = values
            array.Modified()
        else:
            memory = values.astype(kind, order="C")
            self._arrays[name] = (numpy_to_vtk(memory), memory)
            attach(self._arrays[name][0])


def _same(first: np.ndarray, second: np.ndarray) -> bool:
    return first is second or (first.shape == second.shape and first.tobytes() == second.tobytes())


def _texture(mesh: Mesh) -> Any:
    if mesh.image is None:
        return None
    image = pv.ImageData(dimensions=(*mesh.image.shape[1::-1], 1))
    image.point_data["rgba"] = mesh.image.reshape(-1, 4)
    texture = pv.Texture(image)
    texture.InterpolateOn()
    return texture
