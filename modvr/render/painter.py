"""The whole picture of a frame: its scenes and its lettering, for either host to show."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyvista as pv

from modvr.core.arrays import Floats, Pixels
from modvr.core.memo import Memo
from modvr.render import captions, keys, lettering
from modvr.render.arrangement import Arrangement, Box, arrange
from modvr.render.cameras import Glide
from modvr.render.canvas import Canvas
from modvr.render.layers.order import ROOM_LAYERS
from modvr.render.picking import Pane
from modvr.render.scene import PaneScene
from modvr.render.stage import Stage
from modvr.render.surfaces import SurfaceTiles
from modvr.replay.palette import rgb
from modvr.replay.replay import Frame, Replay
from modvr.replay.view import Camera, Layout, View

INSET_EDGE = 4


def blank(size: tuple[int, int], colour: str) -> Pixels:
    word = np.array([*rgb(colour), 255], dtype=np.uint8).view(np.uint32)
    return np.full((size[1], size[0], 1), word).view(np.uint8)


@dataclass(frozen=True, eq=False)
class Composition:
    """What a host shows: a background, the scenes in order over it, and the strips over those."""

    size: tuple[int, int]
    background: str
    scenes: list[PaneScene[Any]]
    strips: dict[Box, Pixels]
    """Opaque RGBA. One that has not changed is the same array as in the frame before."""
    panes: list[Pane] = field(default_factory=list)
    """The rooms, which the pointer can reach into."""
    details: dict[Box, str] = field(default_factory=dict)
    """What each caption leaves unsaid."""

    def pane_at(self, pixel: Floats) -> Pane:
        """The nearest one."""
        return min(self.panes, key=lambda pane: np.abs(pane.place(pixel)).max())


class Picture:
    """An array that is brought up to date with one composition after another."""

    def __init__(self, canvas: Canvas) -> None:
        self._canvas = canvas
        self._setting: object = None
        self.changed: list[Box] = []
        """The parts of the array that the latest composition changed."""

    def of(self, composition: Composition) -> Pixels:
        boxes = [*(scene.box for scene in composition.scenes), *composition.strips]
        setting = (composition.size, composition.background, boxes)
        is_new = setting != self._setting
        if is_new:
            self._setting = setting
            self._pixels = blank(composition.size, composition.background)
            self._pasted: dict[Box, Pixels] = {}
            self._canvas.forget(composition.scenes)
        drawn: list[Box] = []
        for scene in composition.scenes:
            if part := self._canvas.read(scene, self._pixels, afresh=scene.box.overlaps(drawn)):
                drawn.append(part)
        for box, strip in composition.strips.items():
            if self._pasted.get(box) is not strip or box.overlaps(drawn):
                self._pixels[box.region] = self._pasted[box] = strip
                drawn.append(box)
        self.changed = [Box(0, 0, *composition.size)] if is_new else drawn
        return self._pixels


class Painter:
    """Use it on one thread, and only after `probe` has found OpenGL: without it VTK crashes."""

    def __init__(self, plotter: pv.BasePlotter | None = None) -> None:
        """Without a plotter, it makes one off screen."""
        self.canvas = Canvas(plotter)
        self._memo = Memo()
        self.picture = Picture(self.canvas)
        self._surfaces = SurfaceTiles(self.canvas, "surface")

    def compose(
        self,
        replay: Replay,
        frame: Frame,
        view: View,
        size: tuple[int, int],
        *,
        behind: str = "",
        glide: Glide | None = None,
        handles: bool = False,
    ) -> Composition:
        """Bring the scenes up to date, and draw nothing.

        `behind` replaces the theme's background, and `handles` shows what an editing tool can take hold of.
        """
        places = arrange(replay, view, size)
        background = behind or view.palette.background
        strips, details = _lettering(replay, frame, view, places, background)
        if view.layout is Layout.SURFACES:
            (area,) = places.panes.values()
            *_, surfaces = self._surfaces.composing(replay, frame, view, area, places.scale, background)
            return Composition(size, background, surfaces.scenes, strips | surfaces.titles, details=details)

        def staged(name: object, stage: Stage) -> Pane:
            scene = self.canvas.scene(name, ROOM_LAYERS)
            scene.update(stage, stage.shot, stage.box, background)
            return Pane(scene, stage)

        panes = [
            staged(number, Stage(replay, frame, roles, view, box, self._memo, glide, handles))
            for number, (roles, box) in enumerate(places.panes.items())
        ]
        scenes = [pane.scene for pane in panes]
        if inset := places.inset:
            edges = _edges(inset, max(1, round(INSET_EDGE * places.scale)))
            strips |= self._memo(
                "edges", (edges, background), lambda: {box: blank(box.size, background) for box in edges}
            )
            inside = view.through(Camera.FIRST_PERSON)
            stage = Stage(replay, frame, next(iter(places.panes)), inside, inset, self._memo)
            scenes.append(staged("inset", stage).scene)
        return Composition(size, background, scenes, strips, panes, details)

    def pixels(self, composition: Composition) -> Pixels:
        """The latest composition as RGBA by row from the top, in an array that the next call uses again."""
        return self.picture.of(composition)

    def set_out(self, composition: Composition | None) -> None:
        """Have the plotter's own next frame show the latest composition's scenes, or black for None."""
        if composition is None:
            self.canvas.set_out([], "#000000")
        else:
            self.canvas.set_out(composition.scenes, composition.background)

    def paint(self, replay: Replay, frame: Frame, view: View, size: tuple[int, int], **how: Any) -> Pixels:
        """Compose a frame and draw it off screen."""
        return self.pixels(self.compose(replay, frame, view, size, **how))

    def close(self) -> None:
        self.canvas.close()


def _edges(box: Box, width: int) -> list[Box]:
    return [
        *(Box(box.x, y, box.width, width) for y in (box.y, box.y + box.height - width)),
        *(Box(x, box.y, width, box.height) for x in (box.x, box.x + box.width - width)),
    ]


def _lettering(
    replay: Replay, frame: Frame, view: View, places: Arrangement, background: str
) -> tuple[dict[Box, Pixels], dict[Box, str]]:
    """The strips, and the detail behind each heading and the footing."""
    palette = replace(view.palette, background=background)
    look = (places.scale, palette)
    small = (places.footing_scale, palette)
    headings = {box: captions.heading(role, replay, frame, view) for role, box in places.headings.items()}
    footing = captions.footing(replay, view)
    strips = {
        box: lettering.draw_heading(heading, box.size, places.heading_scale, palette)
        for box, heading in headings.items()
    }
    strips[places.footing] = lettering.draw_footing(footing, places.footing.size, *small)
    strips[places.clock] = lettering.draw_clock(f"{frame.t:.1f} s", places.clock.size, *small)
    if places.caption:
        strips[places.caption] = lettering.draw_caption(view.caption, places.caption.size, *look)
    if places.legend:
        strips[places.legend] = lettering.draw_legend(keys.legend(replay, view), places.legend.size, *look)
    if places.colour_bar:
        bar = keys.colour_bar(replay, frame, view)
        strips[places.colour_bar] = lettering.draw_colour_bar(bar, places.colour_bar.size, *look)
    details = {box: heading.detail for box, heading in headings.items()}
    return strips, details | {places.footing: f"{footing.title}. {footing.detail}"}
