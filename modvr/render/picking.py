"""What lies under a point of the picture."""

from dataclasses import dataclass

import numpy as np

from modvr.core.arrays import Floats
from modvr.render.projection import Projection
from modvr.render.scene import PaneScene
from modvr.render.stage import Stage


@dataclass(frozen=True, eq=False)
class Thing:
    kind: str
    """"object", "waypoint" or "start"."""
    index: int
    point: Floats
    """Its place, at the height where it was met: an object can be taken by its body or by its shadow."""


class Pane:
    """A pane as the pointer meets it. Its camera stays as it was, so a drag is not thrown by a change."""

    def __init__(self, scene: PaneScene[Stage], stage: Stage) -> None:
        self.scene = scene
        self._stage = stage
        self.box = stage.box
        self.walker = next((one for one in stage.owners if one.role == "agent"), stage.lead)
        """In a shared pane, the agent."""

    @property
    def _projection(self) -> Projection:
        return Projection.of(self._stage.shot, self.box)

    def place(self, pixel: Floats) -> Floats:
        """From -1 to 1 rightwards and upwards."""
        return (2 * (pixel - (self.box.x, self.box.y)) / self.box.size - 1) * [1, -1]

    def pixel(self, point: Floats) -> Floats:
        return self._projection.pixels(point)

    def point(self, pixel: Floats, height: float = 0.0) -> Floats | None:
        """Where the line of sight meets a level plane; None if it does not."""
        near, far = self._projection.line_of_sight(pixel)
        share = (height - near[2]) / (far[2] - near[2] or 1e-12)
        return (near + share * (far - near))[:2] if share > 0 else None

    def thing(self, pixel: Floats) -> Thing | None:
        """Ask before the scene is given another frame."""
        within = np.abs(self.place(pixel)).max() <= 1
        hit = self.scene.pick(*self._projection.line_of_sight(pixel)) if within else None
        if hit is None or (hit.kind == "object" and not self.walker.present[hit.number]):
            return None
        stage = self._stage
        places = {"object": stage.placed.centres, "waypoint": stage.room.waypoints, "start": stage.starts}
        return Thing(hit.kind, hit.number, np.append(places[hit.kind][hit.number, :2], hit.point[2]))
