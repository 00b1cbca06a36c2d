"""The value surfaces as a side panel, in the window or in an export."""

from collections.abc import Iterator
from dataclasses import replace

from modvr.core.arrays import Pixels
from modvr.render import keys, lettering
from modvr.render.arrangement import LEGEND_HEIGHT, Box
from modvr.render.canvas import Canvas
from modvr.render.painter import Composition, Picture
from modvr.render.surfaces import SurfaceTiles
from modvr.replay.replay import Frame, Replay
from modvr.replay.view import View

LETTERING = 0.48
"""A panel's text, as a share of a slide's at the same scale."""


def tiled_area(size: tuple[int, int], scale: float) -> Box:
    """All of a panel but its colour bar."""
    return Box(0, 0, size[0], max(0, size[1] - round(LEGEND_HEIGHT * LETTERING * scale)))


class SurfacePainter:
    """It shares the room's canvas, since a second OpenGL context is slow to start."""

    def __init__(self, canvas: Canvas) -> None:
        self._tiles = SurfaceTiles(canvas, "panel")
        self._picture = Picture(canvas)

    def paint(
        self, replay: Replay, frame: Frame, view: View, size: tuple[int, int], scale: float, behind: str = ""
    ) -> Pixels:
        """The next call uses the array again."""
        *_, pixels = self.painting(replay, frame, view, size, scale, behind)
        assert pixels is not None
        return pixels

    def painting(
        self, replay: Replay, frame: Frame, view: View, size: tuple[int, int], scale: float, behind: str = ""
    ) -> Iterator[Pixels | None]:
        """The same in short steps, between which a window can answer. Only the last gives the picture."""
        background = behind or view.palette.panel
        area = tiled_area(size, scale)
        bar = keys.surfaces_bar(replay, frame, view.surfaces)
        for so_far in self._tiles.composing(replay, frame, view, area, LETTERING * scale, background):
            scenes, strips = so_far
            yield None
        foot = Box(0, area.height, size[0], size[1] - area.height)
        strips[foot] = lettering.draw_colour_bar(
            replace(bar, title="", note="") if bar.shown else bar,
            foot.size,
            LETTERING * scale,
            replace(view.palette, background=background),
        )
        yield self._picture.of(Composition(size, background, scenes, strips))
