"""The whole picture of a frame. The window and the exports show exactly these pixels."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from modvr.core.arrays import Pixels
from modvr.core.memo import Memo
from modvr.render import captions, lettering
from modvr.render.arrangement import Arrangement, Box, arrange
from modvr.render.cameras import Glide
from modvr.render.canvas import Canvas
from modvr.render.stage import Stage
from modvr.replay.palette import rgb
from modvr.replay.replay import Frame, Replay
from modvr.replay.view import Camera, View

INSET_EDGE = 4


def blank(size: tuple[int, int], colour: str) -> Pixels:
    word = np.array([*rgb(colour), 255], dtype=np.uint8).view(np.uint32)
    return np.full((size[1], size[0], 1), word).view(np.uint8)


class Painter:
    """Use it on one thread, and only after `probe` has found OpenGL: without it VTK crashes."""

    def __init__(self) -> None:
        self.canvas = Canvas()
        self._memos: dict[object, Memo] = defaultdict(Memo)
        self._shared = Memo()
        self._setting: object = None

    def paint(
        self,
        replay: Replay,
        frame: Frame,
        view: View,
        size: tuple[int, int],
        *,
        smooth: bool = True,
        behind: str = "",
        glide: Glide | None = None,
    ) -> Pixels:
        """RGBA by row from the top, which the next call uses again.

        `behind` replaces the theme's background.
        """
        places = arrange(replay, view, size)
        background = behind or view.palette.background
        if (places, background) != self._setting:
            self._setting = (places, background)
            self._picture = blank(size, background)
            self._inset = blank(places.inset.size if places.inset else (1, 1), background)
            self._lettered: dict[Box, Pixels] = {}
            self.canvas.forget()
        self.canvas.smooth = smooth

        def draw(
            name: object, roles: tuple[str, ...], view: View, into: Pixels, glide: Glide | None = None
        ) -> None:
            stage = Stage(replay, frame, roles, view, self._memos[name], self._shared)
            self.canvas.draw(name, *stage.compose(into.shape[1] / into.shape[0], glide), into, background)

        for pane, (roles, box) in enumerate(places.panes.items()):
            draw(pane, roles, view, self._picture[box.region], glide)
        if inset := places.inset:
            inside = view.through(Camera.FIRST_PERSON)
            draw("inset", next(iter(places.panes)), inside, self._inset)
            edge = max(1, round(INSET_EDGE * places.scale))
            framed = self._picture[inset.region]
            framed[:] = blank(inset.size, background)
            framed[edge:-edge, edge:-edge] = self._inset[edge:-edge, edge:-edge]
        self._letter(replay, frame, view, places, background)
        return self._picture

    def _letter(self, replay: Replay, frame: Frame, view: View, places: Arrangement, background: str) -> None:
        palette = replace(view.palette, background=background)
        look = (places.scale, palette)
        small = (places.footing_scale, palette)
        strips = {
            box: lettering.draw_heading(
                captions.heading(role, replay, frame, view), box.size, places.heading_scale, palette
            )
            for role, box in places.headings.items()
        }
        strips[places.footing] = lettering.draw_footing(
            captions.footing(replay, frame, view), places.footing.size, *small
        )
        strips[places.clock] = lettering.draw_clock(f"{frame.t:.1f} s", places.clock.size, *small)
        if places.caption:
            strips[places.caption] = lettering.draw_caption(view.caption, places.caption.size, *look)
        if places.legend:
            strips[places.legend] = lettering.draw_legend(
                captions.legend(replay, view), places.legend.size, *look
            )
        for box, strip in strips.items():
            if self._lettered.get(box) is not strip:
                self._picture[box.region] = self._lettered[box] = strip

    def close(self) -> None:
        self.canvas.close()
