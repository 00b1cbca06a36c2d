"""Meshes to pixels, through one off-screen render window.

PyVista holds the data. Its `Plotter` is left out, as importing it would delay the first frame by 0.5 s.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, cast

import numpy as np
import pyvista as pv
import vtkmodules.vtkRenderingOpenGL2  # noqa: F401 - it registers the OpenGL back end
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkLogger, vtkUnsignedCharArray
from vtkmodules.vtkRenderingCore import vtkActor, vtkPolyDataMapper, vtkRenderer, vtkRenderWindow, vtkTexture

from modvr.core.arrays import Pixels
from modvr.render.arrangement import Box
from modvr.render.cameras import Shot
from modvr.render.changes import changed_box
from modvr.render.mesh import Mesh
from modvr.replay.palette import rgb

SAMPLES = 4
LARGEST_TILE = 2048
"""A larger picture is drawn in parts, which bounds the memory and suits any driver."""


class _Slot:
    """An actor, updated in place."""

    def __init__(self) -> None:
        self.actor = vtkActor()
        self._data = pv.PolyData()
        self._mesh: Mesh | None = None
        self._shown = True
        mapper = vtkPolyDataMapper()
        mapper.SetInputData(self._data)
        mapper.SetColorModeToDirectScalars()
        self.actor.SetMapper(mapper)
        self.actor.GetProperty().LightingOff()
        self.actor.GetProperty().BackfaceCullingOn()

    def show(self, mesh: Mesh | None) -> None:
        shown = mesh is not None and len(mesh.faces) > 0
        if shown != self._shown:
            self._shown = shown
            self.actor.SetVisibility(shown)
        if mesh is None or mesh is self._mesh or not shown:
            return
        before = self._mesh
        self._mesh = mesh
        colours = (mesh.colours * [1, 1, 1, 255] + 0.5).clip(0, 255).astype(np.uint8)
        self._data.SetPoints(pv.vtk_points(cast(Any, mesh.points.astype(np.float32))))
        if before is None or not np.array_equal(before.faces, mesh.faces):
            self._data.SetPolys(pv.CellArray.from_regular_cells(cast(Any, mesh.faces), deep=True))
        self._data.GetPointData().SetScalars(numpy_to_vtk(colours, deep=True))
        self._drape(mesh)
        opaque = bool((colours if mesh.image is None else mesh.image)[..., 3].min() == 255)
        self.actor.SetForceOpaque(opaque)
        self.actor.SetForceTranslucent(not opaque)

    def _drape(self, mesh: Mesh) -> None:
        texture: Any = None
        if mesh.image is not None and mesh.image_bounds is not None:
            image = pv.ImageData(dimensions=(*mesh.image.shape[1::-1], 1))
            texture = vtkTexture()
            image.point_data["rgba"] = mesh.image.reshape(-1, 4)
            texture.SetInputData(image)
            texture.InterpolateOn()
            floor = mesh.points[:, :2]
            pixels = np.array(mesh.image.shape[1::-1])
            shares = (floor - mesh.image_bounds[0]) / np.ptp(mesh.image_bounds, axis=0)
            self._data.GetPointData().SetTCoords(
                numpy_to_vtk((shares * (pixels - 1) + 0.5) / pixels, deep=True)
            )
        else:
            self._data.GetPointData().SetTCoords(None)
        self.actor.SetTexture(texture)


class Canvas:
    """Each pane has actors of its own, so what stands still stays on the graphics side between frames."""

    def __init__(self) -> None:
        # With no display VTK warns, then rightly falls back to EGL or OSMesa.
        vtkLogger.SetStderrVerbosity(vtkLogger.VERBOSITY_ERROR)
        self._window = vtkRenderWindow()
        self._renderer = vtkRenderer()
        self._window.SetOffScreenRendering(True)
        self._window.AddRenderer(self._renderer)
        self._window.SwapBuffersOff()  # pixels are read from the back buffer, which halves the cost of MSAA
        self._renderer.SetBackgroundAlpha(1)
        self._renderer.SetUseOIT(False)  # translucent meshes come in order, so blending them in turn is exact
        self._renderer.GetCullers().RemoveAllItems()  # a culler could reorder them
        self._slots: dict[object, list[_Slot]] = defaultdict(list)
        self._drawn: dict[object, tuple[object, Sequence[Mesh | None]]] = {}
        self._cast_last: list[_Slot] = []
        self.smooth = True
        self._size: tuple[int, ...] = (1, 1)
        self._pixels = vtkUnsignedCharArray()

    def draw(
        self, pane: object, meshes: Sequence[Mesh | None], shot: Shot, into: Pixels, background: str
    ) -> None:
        """Bring an RGBA array, given by row from the top, up to date.

        It must still hold this pane's last picture, unless `forget` has been called since.
        """
        whole = Box(0, 0, into.shape[1], into.shape[0])
        setting, before = self._drawn.get(pane, (None, meshes))
        part = changed_box(before, meshes, shot, whole) if setting == (shot, self.smooth) else whole
        self._drawn[pane] = (shot, self.smooth), meshes
        if part is None:
            return
        self._cast(pane, meshes)
        # The buffer only grows, since a pane and its inset would otherwise remake it twice a frame.
        sides = zip(self._size, whole.size, strict=True)
        self._size = width, height = tuple(max(old, min(new, LARGEST_TILE)) for old, new in sides)
        self._window.SetSize(width, height)
        self._window.SetMultiSamples(SAMPLES if self.smooth else 0)
        self._renderer.SetBackground(*rgb(background) / 255)
        for tile in part.tiles(LARGEST_TILE):
            self._aim(shot.cropped(tile, whole))
            self._renderer.SetViewport(0, 0, tile.width / width, tile.height / height)
            self._window.Render()
            self._window.GetRGBACharPixelData(0, 0, tile.width - 1, tile.height - 1, 0, self._pixels, 0)
            into[tile.region] = vtk_to_numpy(self._pixels).reshape(tile.height, tile.width, 4)[::-1]

    def forget(self, panes: Iterable[object] | None = None) -> None:
        """Of some panes, or of all, that their arrays hold their last pictures."""
        for pane in list(self._drawn) if panes is None else panes:
            self._drawn.pop(pane, None)
        if panes is None:
            self._size = (1, 1)

    def _cast(self, pane: object, meshes: Sequence[Mesh | None]) -> None:
        slots = self._slots[pane]
        while len(slots) < len(meshes):
            slots.append(slot := _Slot())
            self._renderer.AddActor(slot.actor)
        for slot in self._cast_last if self._cast_last is not slots else ():
            slot.show(None)
        for slot, mesh in zip(slots, meshes, strict=True):
            slot.show(mesh)
        self._cast_last = slots

    def _aim(self, shot: Shot) -> None:
        camera = self._renderer.GetActiveCamera()
        camera.SetPosition(*shot.position)
        camera.SetFocalPoint(*np.add(shot.position, shot.forward))
        camera.SetViewUp(*shot.up)
        camera.SetParallelProjection(shot.parallel)
        camera.SetParallelScale(shot.half_height)
        camera.SetViewAngle(2 * math.degrees(math.atan(shot.half_height)))
        camera.SetWindowCenter(*shot.shift)
        camera.SetClippingRange(*shot.depths)

    def close(self) -> None:
        self._window.Finalize()
