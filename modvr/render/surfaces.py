"""The value surfaces of Fig. 2 in 3D, with the walker and its route on them."""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from modvr.core.arrays import Pixels
from modvr.core.geometry import resample
from modvr.core.memo import Memo
from modvr.core.room import Room
from modvr.render.arrangement import Box
from modvr.render.cameras import Shot, framing
from modvr.render.canvas import Canvas
from modvr.render.mesh import Mesh, capsules, lifted, merge, ribbon, rings
from modvr.render.painter import blank
from modvr.render.relief import Relief
from modvr.render.room import corners
from modvr.render.sheet import Sheet
from modvr.replay.palette import SHADOW, Palette, rgb
from modvr.replay.replay import Frame, Replay
from modvr.replay.values import Surfaces, module_title
from modvr.replay.view import SurfaceView, View
from modvr.replay.walkers import WalkerFrame

TITLE = 20
FOOT = 20
TEXT = 12.5
"""Heights, for a scale of 1."""
HEIGHT_SHARE = 0.13
"""A surface's height at its scale, as a share of the floor's longer side."""
THINNED_BELOW_PX = 260
SURFACE_ASPECT = 1.5


def tiles(size: tuple[int, int], scale: float, names: Sequence[str], alone: str | None) -> dict[str, Box]:
    """Each surface's box, with its title. `alone` fills the panel, if it is one of them."""
    if not names:
        return {}
    if alone is not None and alone in names:
        names = [alone]
    tall = size[1] - round(FOOT * scale)

    def tile(across: int) -> tuple[int, int]:
        return size[0] // across, tall // math.ceil(len(names) / across)

    def drawn_width(across: int) -> float:
        width, height = tile(across)
        return min(width, SURFACE_ASPECT * (height - TITLE * scale))

    # Up to four go two by two, as in Fig. 2.
    across = min(len(names), 2) if len(names) <= 4 else max(range(2, len(names)), key=drawn_width)
    width, height = tile(across)
    return {
        name: Box(i % across * width, i // across * height, width, height) for i, name in enumerate(names)
    }


class SurfacePainter:
    """It shares the room's canvas, since a second OpenGL context is slow to start."""

    def __init__(self, canvas: Canvas) -> None:
        self._canvas = canvas
        self._memos: dict[str, Memo] = defaultdict(Memo)
        self._setting: object = None

    def paint(
        self,
        replay: Replay,
        frame: Frame,
        view: View,
        size: tuple[int, int],
        scale: float,
        *,
        bearing_deg: float,
        behind: str = "",
    ) -> Pixels:
        """`bearing_deg` is the room's in the main picture. The next call uses the array again."""
        palette = view.palette
        how = view.surfaces
        surfaces = replay.surfaces(frame, how.whose)
        background = behind or palette.panel
        scales = tuple(surfaces.scales.items()) if surfaces else None
        note = (
            f"Reward is a {'valley' if how.valleys else 'hill'}: blue attracts, red repels"
            if surfaces
            else "This model has no value surfaces"
            if replay.training
            else ""
        )
        setting = (size, scale, how.alone, scales, note, palette, background)
        boxes = tiles(size, scale, replay.surface_names if surfaces else (), how.alone)
        if setting != self._setting:
            self._setting = setting
            self._picture = blank(size, background)
            self._canvas.forget([("surface", name) for name in boxes])
            self._letter(boxes, dict(scales or ()), note, scale, palette, background)
        for name, box in boxes.items():
            assert surfaces
            into = self._picture[box.region][round(TITLE * scale) :]
            if not into.size:  # so many modules in so small a panel leave room only for their titles
                continue
            floor = replay.trial.room
            shot = _shot(floor, bearing_deg + how.turn_deg, how.elevation_deg, into.shape[1] / into.shape[0])
            meshes = self._meshes(name, surfaces, frame.walkers[how.whose], how, palette, box.width / scale)
            self._canvas.draw(("surface", name), meshes, shot, into, background)
        return self._picture

    def _letter(
        self,
        boxes: dict[str, Box],
        scales: dict[str, float],
        note: str,
        scale: float,
        palette: Palette,
        background: str,
    ) -> None:
        for name, box in boxes.items():
            sheet = Sheet((box.width, round(TITLE * scale)), scale, background)
            end = sheet.text(6, TITLE / 2, module_title(name), TEXT, palette.text, until=sheet.right)
            reach = f"±{scales[name]:.3g}" if name in scales else "none"
            sheet.text(end + 8, TITLE / 2, reach, TEXT, palette.muted, until=sheet.right)
            self._picture[box.region][: round(TITLE * scale)] = sheet.pixels()[: box.height]
        sheet = Sheet((self._picture.shape[1], round(FOOT * scale)), scale, background)
        sheet.text(6, FOOT / 2, note, TEXT, palette.muted, until=sheet.right)
        self._picture[-round(FOOT * scale) :] = sheet.pixels()

    def _meshes(
        self,
        name: str,
        surfaces: Surfaces,
        walker: WalkerFrame,
        how: SurfaceView,
        palette: Palette,
        width: float,
    ) -> list[Mesh | None]:
        memo = self._memos[name]
        side = max(surfaces.room.size)
        stride = 1 + (width < THINNED_BELOW_PX)
        relief = memo(
            "relief",
            (surfaces.shares(name).tobytes(), surfaces.room.corners.tobytes(), how.valleys, stride),
            lambda: Relief(surfaces, name, HEIGHT_SHARE * side, valleys=how.valleys, stride=stride),
        )
        line = 2.6 * side / width
        colour = rgb(palette.walker(walker.role))
        spacing = side / 100

        def path() -> Mesh | None:
            waypoints = walker.room.waypoints
            if walker.room.has_path:
                return relief.under(ribbon(resample(waypoints, spacing), 0.5 * line, 0.04, rgb(SHADOW) + 70))
            return relief.under(
                rings(waypoints, line * np.array([1, 2]), 0.04, rgb(palette.goal), np.ones(2))
            )

        place = walker.pose.head[:2]
        foot = lifted(place[None], 0.0)
        pin = capsules(
            foot,
            foot + np.array([0, 0, 4.5 * line]),
            np.array([[0.5, 1.7]]) * line,
            colour,
            sides=12,
            gloss=0.3,
        )
        trail = merge(
            ribbon(resample(stretch, spacing), line, 0.08, colour * 0.9) for stretch in walker.trail
        )
        return [
            relief.mesh,
            memo("path", (relief, walker.room, line, palette), path),
            merge([relief.under(trail), relief.standing(pin, place)]),
        ]


@lru_cache(maxsize=4)
def _shot(room: Room, bearing_deg: float, elevation_deg: float, aspect: float) -> Shot:
    reach = HEIGHT_SHARE * max(room.size)
    inner = corners(room, -0.16 * min(room.size))
    outline = np.vstack([lifted(corners(room), 0), lifted(inner, reach), lifted(inner, -reach)])
    return framing(outline, bearing_deg, elevation_deg, aspect)
