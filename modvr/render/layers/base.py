"""What every layer is: something that keeps its own actors in a pane."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable

import pyvista as pv

from modvr.core.memo import Memo
from modvr.render.actors import MeshActor
from modvr.render.mesh import Mesh
from modvr.render.stage import Stage
from modvr.replay.view import Layer


class SceneLayer[Given](ABC):
    """`update` calls `show` for each actor that is to be seen in a frame. The others are hidden."""

    holds = "object"
    """What the owners of its meshes are, if they have any."""

    def __init__(self, renderer: pv.Renderer) -> None:
        self.renderer = renderer
        self.actors: dict[Hashable, MeshActor] = {}
        self._memo = Memo()

    @abstractmethod
    def update(self, given: Given, /) -> None: ...

    def refresh(self, given: Given) -> None:
        self._given = given
        self._shown: set[Hashable] = set()
        if self.is_on(given):
            self.update(given)
        if len(self._shown) < len(self.actors):
            for name in self.actors.keys() - self._shown:
                self.actors[name].show(None)

    def is_on(self, given: Given, /) -> bool:
        return True

    def actor(self, name: Hashable) -> MeshActor:
        if name not in self.actors:
            self.actors[name] = MeshActor(self.renderer)
        return self.actors[name]

    def show(self, name: Hashable, mesh: Mesh | None) -> None:
        self._shown.add(name)
        self.actor(name).show(mesh)


class RoomLayer(SceneLayer[Stage]):
    switch: Layer | None = None
    """The layer of a `View` that turns it on. Without one it is always on."""

    def is_on(self, stage: Stage) -> bool:
        return self.switch is None or self.switch in stage.view.layers

    def keep(self, name: Hashable, key: object, build: Callable[[], Mesh | None]) -> None:
        """Show a mesh that is built again only when its key, the room or the palette changes."""
        self.show(name, self._memo(name, (self._given.room, self._given.palette, key), build))

    def lay(self, name: Hashable, key: object, build: Callable[[], Mesh | None]) -> None:
        """Keep a mesh that is built on the flat floor, and lay it on the ground whatever its shape."""
        stage = self._given
        key = (stage.room, stage.palette, key)
        self.keep(name, (key, stage.relief), lambda: stage.laid(self._memo((name, "flat"), key, build)))
