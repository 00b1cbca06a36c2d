"""Where the panes and captions go in a picture of a given size."""

import math
from dataclasses import dataclass
from functools import lru_cache

from modvr.replay.replay import Replay
from modvr.replay.view import Camera, Layer, Layout, View

CAPTION_HEIGHT = 72
HEADING_HEIGHT = 84
DETAIL_HEIGHT = 60
LEGEND_HEIGHT = 44
FOOTING_HEIGHT = 48
CLOCK_WIDTH = 140
GAP = 10
"""For a 1920 × 1080 picture."""
LARGE = 1.25
INSET_SHARE = 0.42
STACK_BELOW_ASPECT = 0.95
FOUR_IN_A_ROW_ASPECT = 2.6
"""Between the two, which takes in every window and slide, a number of panes always stands the same way."""
NARROWEST_HEADING = 620
LOWEST_CELL = 460
"""Headings are made smaller for a pane that is narrower or lower than this."""


@dataclass(frozen=True)
class Box:
    """Pixels, from the top left."""

    x: int
    y: int
    width: int
    height: int

    @property
    def size(self) -> tuple[int, int]:
        return self.width, self.height

    @property
    def aspect(self) -> float:
        return self.width / self.height

    @property
    def region(self) -> tuple[slice, slice]:
        return slice(self.y, self.y + self.height), slice(self.x, self.x + self.width)

    def holds(self, x: float, y: float) -> bool:
        return 0 <= x - self.x < self.width and 0 <= y - self.y < self.height

    def overlaps(self, others: list[Box]) -> bool:
        return any(
            -self.width < self.x - other.x < other.width and -self.height < self.y - other.y < other.height
            for other in others
        )

    def tiles(self, side: int) -> list[Box]:
        return [
            Box(self.x + x, self.y + y, min(side, self.width - x), min(side, self.height - y))
            for y in range(0, self.height, side)
            for x in range(0, self.width, side)
        ]


@dataclass(frozen=True)
class Arrangement:
    scale: float
    heading_scale: float
    footing_scale: float
    panes: dict[tuple[str, ...], Box]
    """By the roles of the walkers in each. All are one size. The surfaces share one."""
    headings: dict[str, Box]
    footing: Box
    clock: Box
    caption: Box | None
    legend: Box | None
    colour_bar: Box | None
    inset: Box | None
    """Over a corner of the first pane."""


def lettering_scale(width: int, height: int) -> float:
    return min(math.sqrt(width * height) / 1440, height / 800, width / 1000)


@lru_cache(maxsize=2)
def arrange(replay: Replay, view: View, size: tuple[int, int]) -> Arrangement:
    """Panes stand in a row, in a column in a tall picture, or two by two."""
    width, height = size
    of_surfaces = view.layout is Layout.SURFACES
    groups: tuple[tuple[str, ...], ...] = (
        ((view.surfaces.whose,),) if of_surfaces else replay.panes(view.layout)
    )
    roles = [role for group in groups for role in group]
    footing_scale = lettering_scale(width, height)
    scale = footing_scale * (LARGE if view.look.large else 1)
    detail = DETAIL_HEIGHT if Layer.DETAILS in view.layers else 0
    keyed = not of_surfaces and (view.look.large or view.layers & {Layer.LEGEND, Layer.ROUTES, Layer.CROWD})
    valued = of_surfaces or view.layers & {Layer.VALUE, Layer.RELIEF}
    gap = _pixels(GAP, scale)
    caption = _pixels(CAPTION_HEIGHT, scale) if view.caption else 0
    legend = _pixels(LEGEND_HEIGHT, scale) if keyed else 0
    colour_bar = _pixels(LEGEND_HEIGHT, scale) if valued else 0
    footing = _pixels(FOOTING_HEIGHT + detail, footing_scale)
    clock = _pixels(CLOCK_WIDTH, footing_scale)
    bottom = height - footing - legend - colour_bar
    shared = len(groups) < len(roles)

    across = _columns(len(roles), width / height)
    down = -(-len(roles) // across)
    cell_width = (width - gap * (across - 1)) // across
    cell_height = (bottom - caption) // down
    heading_scale = min(scale, cell_width / NARROWEST_HEADING, cell_height / (LOWEST_CELL + detail))
    heading = _pixels(HEADING_HEIGHT + detail, heading_scale)
    headings = {
        role: Box(
            i % across * (cell_width + gap),
            caption + i // across * (heading if shared else cell_height),
            cell_width,
            heading,
        )
        for i, role in enumerate(roles)
    }
    top = caption + heading * down
    panes: dict[tuple[str, ...], Box] = (
        {groups[0]: Box(0, top, width, bottom - top)}
        if shared
        else {
            (role,): Box(at.x, at.y + heading, at.width, cell_height - heading)
            for role, at in headings.items()
        }
    )
    inset = Layer.INSET in view.layers and view.camera is not Camera.FIRST_PERSON and not of_surfaces
    return Arrangement(
        scale,
        heading_scale,
        footing_scale,
        panes,
        headings,
        footing=Box(0, height - footing, width - clock, footing),
        clock=Box(width - clock, height - footing, clock, footing),
        caption=Box(0, 0, width, caption) if caption else None,
        legend=Box(0, bottom + colour_bar, width, legend) if legend else None,
        colour_bar=Box(0, bottom, width, colour_bar) if colour_bar else None,
        inset=_corner(panes[groups[0]], gap) if inset else None,
    )


def _pixels(units: float, scale: float) -> int:
    return max(1, round(units * scale))


def _columns(cells: int, aspect: float) -> int:
    if cells == 4:
        return 4 if aspect > FOUR_IN_A_ROW_ASPECT else 2
    return 1 if aspect < STACK_BELOW_ASPECT else cells


def _corner(pane: Box, gap: int) -> Box:
    wide = min(INSET_SHARE * math.sqrt(pane.width * pane.height), 0.6 * pane.width, 0.8 * pane.height)
    wide = max(2, round(wide))
    return Box(pane.x + pane.width - wide - 2 * gap, pane.y + gap, wide, wide * 3 // 4)
