"""Drawing scenes, in a plotter's own frame or into arrays. Only what has changed is drawn again."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pyvista as pv
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkLogger, vtkUnsignedCharArray

from modvr.background.interrupts import stops_held_back
from modvr.core.arrays import Pixels
from modvr.render.arrangement import Box
from modvr.render.layers.base import SceneLayer
from modvr.render.scene import PaneScene
from modvr.replay.palette import rgb

SAMPLES = 4
LARGEST_TILE = 2048
"""A larger picture is drawn in parts, which bounds the memory and suits any driver."""


class Canvas:
    """The scenes on one plotter. Use it on one thread, and only once `probe` has found OpenGL."""

    def __init__(self, plotter: pv.BasePlotter | None = None) -> None:
        """A widget's plotter may be lent, since two OpenGL contexts on one thread can spoil each other."""
        self._lent = plotter is not None
        # With no display VTK warns, then rightly falls back to EGL or OSMesa.
        vtkLogger.SetStderrVerbosity(vtkLogger.VERBOSITY_ERROR)
        self._plotter = plotter or pv.Plotter(
            off_screen=True, notebook=False, window_size=[1, 1], lighting="none"
        )
        self._window: Any = self._plotter.render_window
        self._scenes: dict[object, PaneScene[Any]] = {}
        self._up_to_date: dict[object, object] = {}
        self._pixels = vtkUnsignedCharArray()
        self._in_frame: object = None
        self.smooth = True

    def scene[Given](self, name: object, layers: Iterable[type[SceneLayer[Given]]]) -> PaneScene[Given]:
        """Each keeps actors of its own, so that what stands still is not sent to the GPU again."""
        if name not in self._scenes:
            self._scenes[name] = PaneScene(self._plotter, layers)
            self._window.AddRenderer(self._scenes[name].renderer)
        return self._scenes[name]

    def set_out(self, scenes: Sequence[PaneScene[Any]], background: str) -> None:
        """Have the plotter's next frame show scenes in their boxes. It keeps what has not changed."""
        width, height = self._window.GetSize()
        setting = (width, height, self.smooth, background, [(scene, scene.box) for scene in scenes])
        afresh = setting != self._in_frame
        self._in_frame = setting
        behind = self._plotter.renderer
        behind.SetBackground(*rgb(background) / 255)
        renderers = [behind] if afresh else []
        drawn: list[Box] = []
        for scene in scenes:
            self._up_to_date.pop(scene, None)  # an array would miss the changes that are taken here
            if part := scene.take_changes(afresh=afresh or scene.box.overlaps(drawn)):
                scene.look_at(part)
                corners = np.array(
                    [part.x, height - part.y - part.height, part.x + part.width, height - part.y]
                )
                scene.renderer.SetViewport(*corners / (width, height, width, height))
                renderers.append(scene.renderer)
                drawn.append(part)
        self._draw_only(renderers)

    def forget_frame(self) -> None:
        """That the plotter's own frame holds what was last set out."""
        self._in_frame = None

    def _draw_only(self, renderers: Sequence[pv.Renderer]) -> None:
        """Have the plotter's next frame draw just these, in this order."""
        self._window.SetMultiSamples(SAMPLES if self.smooth else 0)
        in_order = self._window.GetRenderers()
        for renderer in in_order:
            renderer.SetDraw(renderer in renderers)
        for renderer in renderers:
            in_order.RemoveItem(renderer)
            in_order.AddItem(renderer)

    def read(self, scene: PaneScene[Any], picture: Pixels, *, afresh: bool = False) -> Box | None:
        """Bring a scene's box of an RGBA picture up to date, and return the part that was drawn.

        Unless it is drawn `afresh`, the box must still hold what the last call left there.
        """
        setting = (scene.box, self.smooth)
        part = scene.take_changes(afresh=afresh or self._up_to_date.get(scene) != setting)
        self._up_to_date[scene] = setting
        if part is None:
            return None
        self.forget_frame()
        window = self._window
        if not self._lent:  # it only grows, or a pane and its inset would remake it twice a frame
            sides = zip(window.GetSize(), scene.box.size, strict=True)
            window.SetSize(*(max(old, min(new, LARGEST_TILE)) for old, new in sides))
        width, height = window.GetSize()
        self._draw_only([scene.renderer])
        window.SwapBuffersOff()  # nothing is shown, and reading the back buffer halves the cost of MSAA
        fits = part.width <= width and part.height <= height
        for tile in [part] if fits else part.tiles(min(width, height)):
            scene.look_at(tile)
            scene.renderer.SetViewport(0, 0, tile.width / width, tile.height / height)
            with stops_held_back():  # VTK ends the program if an observer is interrupted
                window.Render()
            window.GetRGBACharPixelData(0, 0, tile.width - 1, tile.height - 1, 0, self._pixels, 0)
            picture[tile.region] = vtk_to_numpy(self._pixels).reshape(tile.height, tile.width, 4)[::-1]
        window.SwapBuffersOn()
        return part

    def forget(self, scenes: Iterable[PaneScene[Any]]) -> None:
        """That the boxes of these scenes hold their last pictures."""
        for scene in scenes:
            self._up_to_date.pop(scene, None)
        if not self._lent:
            self._window.SetSize(1, 1)

    def close(self) -> None:
        self._plotter.close()
        for scene in self._scenes.values():
            scene.close()
