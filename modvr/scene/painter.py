"""The whole picture of a frame. The window and the exports show exactly these pixels."""

from collections import defaultdict

import numpy as np

from modvr.core import palette
from modvr.core.arrays import Pixels
from modvr.replay.replay import Frame, Replay
from modvr.replay.session import FITTING
from modvr.replay.view import Camera, Layer, Layout, View
from modvr.scene import captions, lettering
from modvr.scene.arrangement import Arrangement, arrange
from modvr.scene.canvas import Canvas
from modvr.scene.stage import Stage


def arrangement_for(replay: Replay, view: View, size: tuple[int, int]) -> Arrangement:
    """A trial that can have no agent takes the whole picture."""
    alone = replay.training is None and replay.no_agent != FITTING
    return arrange(
        Layout.PERSON if alone else view.layout,
        *size,
        inset=Layer.INSET in view.layers and view.camera is not Camera.FIRST_PERSON,
    )


class Painter:
    """Use it on one thread, and only after `probe` has found OpenGL: without it VTK crashes."""

    def __init__(self) -> None:
        self._canvas = Canvas()
        self._replay: Replay | None = None
        self._arrangement: Arrangement | None = None

    def paint(
        self, replay: Replay, frame: Frame, view: View, size: tuple[int, int], *, smooth: bool = True
    ) -> Pixels:
        """RGBA by row from the top. The array is used again by the next call."""
        if replay is not self._replay:
            self._replay = replay
            self._stages: dict[tuple[str, ...], Stage] = defaultdict(lambda: Stage(replay))
        places = arrangement_for(replay, view, size)
        if places != self._arrangement:
            self._arrangement = places
            self._canvas.forget()
            self._picture = np.full(
                (size[1], size[0], 4), [*palette.rgb(palette.BACKGROUND), 255], dtype=np.uint8
            )
            self._inset = self._picture[places.inset.region].copy() if places.inset else self._picture
        picture = self._picture

        for pane, (roles, box) in enumerate(places.panes.items()):
            meshes, shot = self._stages[roles].compose(frame, roles, view, box.aspect)
            self._canvas.draw(pane, meshes, shot, picture[box.region], smooth=smooth)

        if inset := places.inset:
            first = next(iter(places.panes))
            inside = View(camera=Camera.FIRST_PERSON, layers=view.layers, tolerance_deg=view.tolerance_deg)
            meshes, shot = self._stages["inset", *first].compose(frame, first, inside, inset.aspect)
            self._canvas.draw(len(places.panes), meshes, shot, self._inset, smooth=smooth)
            picture[inset.region], edge = (
                [*palette.rgb(palette.BACKGROUND), 255],
                max(1, round(4 * places.scale)),
            )
            picture[inset.region][edge:-edge, edge:-edge] = self._inset[edge:-edge, edge:-edge]

        for role, box in places.headings.items():
            picture[box.region] = lettering.draw_heading(
                captions.heading(role, replay, frame, compared=len(places.headings) > 1, view=view),
                box.size,
                places.scale,
            )
        footing = captions.footing(replay, view)
        picture[places.footing.region] = lettering.draw_footing(footing, places.footing.size, places.scale)
        picture[places.clock.region] = lettering.draw_clock(
            f"{frame.t:.1f} s", places.clock.size, places.scale
        )
        return picture

    def close(self) -> None:
        self._canvas.close()
