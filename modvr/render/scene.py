"""One pane of a PyVista plotter: its renderer, its lights and its layers. It knows nothing of its host."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pyvista as pv
from vtkmodules.vtkRenderingCore import vtkCellPicker

from modvr.core.arrays import Floats
from modvr.render.actors import MeshActor
from modvr.render.arrangement import Box
from modvr.render.cameras import Shot
from modvr.render.layers.base import SceneLayer
from modvr.render.mesh import Mesh, difference
from modvr.render.projection import Projection, aim
from modvr.replay.palette import rgb

LIGHTS = {(-0.25, -0.62, 0.74): 0.42, (0.3, 0.86, 0.4): 0.23}
"""The way to each light, and its strength. They are fixed in the room, so every face of a cube differs."""


class Hit(NamedTuple):
    """What a line of sight meets first, of the things that can be picked."""

    kind: str
    number: int
    point: Floats


class PaneScene[Given]:
    """Translucent layers are blended in the order given, so they go from the floor up."""

    shot: Shot
    box: Box
    """Its place in the picture."""

    def __init__(self, plotter: pv.BasePlotter, layers: Iterable[type[SceneLayer[Given]]]) -> None:
        self.renderer = pv.Renderer(plotter, border=False)
        self.renderer.SetBackgroundAlpha(1)
        self.renderer.SetUseOIT(False)
        self.renderer.GetCullers().RemoveAllItems()  # a culler could reorder the actors
        for way, strength in LIGHTS.items():
            self.renderer.add_light(pv.Light(position=way, intensity=strength))
        self._layers = [layer(self.renderer) for layer in layers]
        self._actors: list[MeshActor] = []
        self._drawn: dict[MeshActor, Mesh | None] = {}
        self._drawn_as: object = None

    def update(self, given: Given, shot: Shot, box: Box, background: str) -> None:
        """Bring the actors up to date. Nothing is drawn."""
        self.shot = shot
        self.box = box
        self.renderer.SetBackground(*rgb(background) / 255)
        for layer in self._layers:
            layer.refresh(given)
        actors = [actor for layer in self._layers for actor in layer.actors.values()]
        if len(actors) != len(self._actors):  # a new actor goes among its layer's, and not at the end
            self._actors = actors
            in_order = self.renderer.GetViewProps()
            for one in actors:
                in_order.RemoveItem(one.actor)
                in_order.AddItem(one.actor)

    def look_at(self, part: Box) -> None:
        """Aim the camera so that the renderer's viewport shows this part of the picture."""
        aim(self.renderer.GetActiveCamera(), self.shot, self.box, part)
        # All panes share their shaders, to which VTK sends a pane's lights again only if they have changed.
        self.renderer.GetActiveCamera().Modified()

    def take_changes(self, *, afresh: bool) -> Box | None:
        """The part of the picture that has changed since the last call, if any has.

        While the camera keeps still, that is the box round the triangles that have come or gone.
        """
        before = self._drawn
        self._drawn = {actor: actor.mesh for actor in self._actors}
        setting = (self.shot, self.renderer.GetBackground())
        is_new = setting != self._drawn_as
        self._drawn_as = setting
        if afresh or is_new:
            return self.box
        changed = [
            points
            for actor in self._actors
            if actor.mesh is not before.get(actor)
            for points in difference(before.get(actor), actor.mesh)
        ]
        return Projection.of(self.shot, self.box).box_round(np.concatenate(changed)) if changed else None

    def close(self) -> None:
        """Python cannot collect what VTK's observers hold, which is the scene and through it the plotter."""
        for one in self._actors:
            one.actor.GetMapper().RemoveAllObservers()
        self.renderer.close()

    def pick(self, start: Floats, end: Floats) -> Hit | None:
        picker = vtkCellPicker()
        picker.SetTolerance(0)
        self.look_at(self.box)
        picker.Pick3DPoint(start.tolist(), end.tolist(), self.renderer)
        for layer in self._layers:
            for one in layer.actors.values():
                if one.actor is picker.GetActor() and one.mesh and one.mesh.owners is not None:
                    number = int(one.mesh.owners[picker.GetPointId()])
                    return Hit(layer.holds, number, np.array(picker.GetPickPosition()))
        return None
