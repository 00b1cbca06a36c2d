"""The value surfaces of Fig. 2 as scenes, a tile for each, with the walker and its route on them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from modvr.core.arrays import Floats, Pixels
from modvr.core.geometry import resample
from modvr.core.memo import Memo
from modvr.core.room import Room
from modvr.render import lettering
from modvr.render.arrangement import Box
from modvr.render.cameras import Shot, bearing_in_picture, framing
from modvr.render.canvas import Canvas
from modvr.render.extent import Extent, extent_of
from modvr.render.keys import common_scale
from modvr.render.layers.base import SceneLayer
from modvr.render.mesh import Mesh, capsules, lifted, merge, ribbon, rings
from modvr.render.relief import Relief
from modvr.render.scene import PaneScene
from modvr.replay.aim import Orbit
from modvr.replay.colours import palette_for
from modvr.replay.palette import SHADOW, SKIRTING, Palette, rgb
from modvr.replay.replay import Frame, Replay
from modvr.replay.surface_scale import shown_surfaces, surface_title
from modvr.replay.values import Surfaces
from modvr.replay.view import View
from modvr.replay.walkers import WalkerFrame

TITLE_HEIGHT = 40
"""In the units of `lettering`."""
HEIGHT_SHARE = 0.14
"""A surface's height at its scale, as a share of its longer side."""
ROUND_THE_WALK_M = 0.6
THINNED_BELOW_PX = 260
SURFACE_ASPECT = 1.3
THINNEST_LINE_PX = 2.4
LINE_SHARE = 0.011
"""A trail's width, as a share of the surface's longer side."""


def tiles(area: Box, scale: float, names: Sequence[str], alone: str | None) -> dict[str, Box]:
    """Each surface's box, with its title. `alone` fills the area, if it is one of them."""
    if not names:
        return {}
    if alone is not None and alone in names:
        names = [alone]

    def tile(across: int) -> tuple[int, int]:
        return area.width // across, area.height // math.ceil(len(names) / across)

    def drawn_width(across: int) -> float:
        width, height = tile(across)
        return min(width, SURFACE_ASPECT * (height - TITLE_HEIGHT * scale))

    # Four go two by two, as in Fig. 2.
    across = 2 if len(names) == 4 else max(range(1, len(names) + 1), key=drawn_width)
    width, height = tile(across)
    return {
        name: Box(area.x + i % across * width, area.y + i // across * height, width, height)
        for i, name in enumerate(names)
    }


@dataclass(frozen=True, eq=False)
class Tile:
    """What the layers of one surface are given."""

    name: str
    surfaces: Surfaces
    walker: WalkerFrame
    valleys: bool
    palette: Palette
    box: Box
    memo: Memo

    @property
    def side_m(self) -> float:
        return max(self.surfaces.room.size)

    @property
    def line_m(self) -> float:
        return self.side_m * max(LINE_SHARE, THINNEST_LINE_PX / self.box.width)

    @cached_property
    def relief(self) -> Relief:
        surfaces = self.surfaces
        stride = 2 if self.box.width < THINNED_BELOW_PX else 1
        # One module's values often stay as they were when another's change.
        values = self.memo(("values", self.name), surfaces, lambda: surfaces.shares(self.name).tobytes())
        return self.memo(
            ("relief", self.name),
            (values, surfaces.room.corners.tobytes(), self.valleys, stride),
            lambda: Relief(
                surfaces, self.name, HEIGHT_SHARE * self.side_m, valleys=self.valleys, stride=stride
            ),
        )

    def line_along(self, places: Floats, width: float, height: float, colour: Floats) -> Mesh | None:
        return ribbon(resample(places, self.side_m / 80), width * self.line_m, height, colour)


class SurfaceLayer(SceneLayer[Tile]):
    """The surface, with its contours, its edge, and the path or the goal."""

    def update(self, tile: Tile) -> None:
        relief = tile.relief
        key = (relief, tile.line_m, tile.walker.room, tile.palette)
        self.show("surface", relief.mesh)
        self.show("lines", self._memo("lines", key, lambda: relief.under(_contours_and_path(tile))))


class WalkerLayer(SceneLayer[Tile]):
    """A pin where the walker stands, and its trail."""

    def update(self, tile: Tile) -> None:
        key = (tile.walker, tile.line_m, tile.palette)
        pin, trail = tile.memo("walker", key, lambda: _pin_and_trail(tile))
        self.show("trail", tile.relief.under(trail))
        self.show("pin", tile.relief.standing(pin, tile.walker.pose.head[:2]))


def _pin_and_trail(tile: Tile) -> tuple[Mesh, Mesh | None]:
    """On a flat floor, and so the same for every tile."""
    colour = rgb(tile.palette.walker(tile.walker.role))
    place = tile.walker.pose.head[None, :2]
    radii = tile.line_m * np.array([[0.5, 1.7]])
    pin = capsules(lifted(place, 0), lifted(place, 5 * tile.line_m), radii, colour, sides=20, gloss=0.3)
    return pin, merge(tile.line_along(stretch, 1, 0.05, 0.9 * colour) for stretch in tile.walker.trail)


def _contours_and_path(tile: Tile) -> Mesh | None:
    room = tile.walker.room
    if room.has_path:
        way = tile.line_along(room.waypoints, 0.5, 0.03, rgb(SHADOW) + 70)
    else:
        way = rings(
            room.waypoints, tile.line_m * np.array([1.5, 2.5]), 0.03, rgb(tile.palette.goal), np.ones(2)
        )
    corners = tile.surfaces.room.corners
    edge = tile.line_along(np.vstack([corners, corners[:1]]), 0.4, 0.0, rgb(SKIRTING))
    return merge([tile.relief.contours(0.3 * tile.line_m, 0.0), edge, way])


class SurfaceScenes(NamedTuple):
    scenes: list[PaneScene[Tile]]
    titles: dict[Box, Pixels]


class SurfaceTiles:
    """The surfaces in one area of a picture, on a canvas that they share with other scenes."""

    def __init__(self, canvas: Canvas, name: str) -> None:
        self._canvas = canvas
        self._name = name
        self._memo = Memo()

    def composing(
        self, replay: Replay, frame: Frame, view: View, area: Box, scale: float, background: str
    ) -> Iterator[SurfaceScenes]:
        """Bring the scenes up to date in turn, giving those so far. A model with no surfaces has none."""
        style = view.surfaces
        found = SurfaceScenes([], {})
        whole = shown_surfaces(replay, frame, style.whose, style)
        yield found
        if whole is None:
            return
        extent = extent_of(replay, View(whole_floor=view.whole_floor), style.whose)
        surfaces = self._memo("cut", (whole, extent), lambda: _round_the_walk(whole, extent))
        palette = replace(palette_for(replay, view), background=background)
        orbit = (bearing_in_picture(replay, view) + style.turn_deg, style.elevation_deg)
        for number, (name, box) in enumerate(tiles(area, scale, replay.surface_names, style.alone).items()):
            title, rest = _parts(box, scale)
            reach = surfaces.scales.get(name)
            own = "" if reach in (None, common_scale(surfaces, style)) else f"±{lettering.number(reach or 0)}"
            text = surface_title(name, surfaces, style)
            if title.width and title.height:
                found.titles[title] = lettering.draw_tile_title(text, own, title.size, scale, palette)
            if rest.width and rest.height:  # very many modules in a small panel leave room only for titles
                scene = self._canvas.scene((self._name, number), [SurfaceLayer, WalkerLayer])
                tile = Tile(
                    name, surfaces, frame.walkers[style.whose], style.valleys, palette, rest, self._memo
                )
                shot = _shot(tuple(surfaces.room.corners.ravel()), orbit, rest.aspect)
                scene.update(tile, shot, rest, background)
                found.scenes.append(scene)
            yield found


def _parts(tile: Box, scale: float) -> tuple[Box, Box]:
    """The title's, and under it the surface's."""
    height = min(tile.height, round(TITLE_HEIGHT * scale))
    return replace(tile, height=height), replace(tile, y=tile.y + height, height=tile.height - height)


def _round_the_walk(surfaces: Surfaces, extent: Extent) -> Surfaces:
    """The part of the surfaces under an extent. A floor with an outline of its own keeps it."""
    if surfaces.room.outline is not None:
        return surfaces
    low = extent.points.min(axis=0) - ROUND_THE_WALK_M
    high = extent.points.max(axis=0) + ROUND_THE_WALK_M

    def within(line: Floats, axis: int) -> slice:
        first, last = np.searchsorted(line, (low[axis], high[axis])).tolist()
        return slice(max(0, min(first - 1, len(line) - 5)), max(last + 1, 5))

    part = within(surfaces.places[:, 0, 1], 1), within(surfaces.places[0, :, 0], 0)
    places = surfaces.places[part]
    width, depth = (places[-1, -1] - places[0, 0]).tolist()
    x, y = ((places[-1, -1] + places[0, 0]) / 2).tolist()
    values = {name: grid[part] for name, grid in surfaces.values.items()}
    return replace(surfaces, room=Room((width, depth), centre=(x, y)), places=places, values=values)


@lru_cache(maxsize=4)
def _shot(floor: tuple[float, ...], orbit: Orbit, aspect: float) -> Shot:
    """It leaves room for hills and valleys, and is the same for every surface."""
    edge = np.reshape(floor, (-1, 2))
    middle = (edge.min(axis=0) + edge.max(axis=0)) / 2
    reach = HEIGHT_SHARE * np.ptp(edge, axis=0).max()
    inner = middle + 0.75 * (edge - middle)
    return framing(
        Extent(lifted(edge, -0.5 * reach), lifted(edge, 0.15 * reach), lifted(inner, 0.7 * reach)),
        orbit,
        aspect,
    )
