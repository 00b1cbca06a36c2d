"""Where the panes and captions go in a picture of a given size."""

import math
from dataclasses import dataclass

from modvr.replay.replay import Replay
from modvr.replay.view import Camera, Layer, View

CAPTION_HEIGHT = 84
HEADING_HEIGHT = 104
LEGEND_HEIGHT = 44
FOOTING_HEIGHT = 66
CLOCK_WIDTH = 150
GAP = 10
"""For a 1920 × 1080 picture."""
LARGE = 1.3
INSET_SHARE = 0.42
STACK_BELOW_ASPECT = 0.95
ROW_ABOVE_ASPECT = 1.5
NARROWEST_HEADING = 520
LOWEST_CELL = 480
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

    def tiles(self, side: int) -> list["Box"]:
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
    """By the roles of the walkers in each. All are one size."""
    headings: dict[str, Box]
    footing: Box
    clock: Box
    caption: Box | None
    legend: Box | None
    inset: Box | None
    """Over a corner of the first pane."""


def lettering_scale(width: int, height: int) -> float:
    return min(math.sqrt(width * height) / 1440, height / 800, width / 1000)


def arrange(replay: Replay, view: View, size: tuple[int, int]) -> Arrangement:
    """Panes stand in a row, in a column in a tall picture, or two by two."""
    width, height = size
    groups = replay.panes(view.layout)
    roles = [role for group in groups for role in group]
    scale = lettering_scale(width, height) * (LARGE if view.look.large else 1)
    caption, legend, gap = (max(1, round(units * scale)) for units in (CAPTION_HEIGHT, LEGEND_HEIGHT, GAP))
    footing, clock = (
        max(1, round(units * lettering_scale(*size))) for units in (FOOTING_HEIGHT, CLOCK_WIDTH)
    )
    caption *= bool(view.caption)
    legend *= view.look.large or bool(view.layers & {Layer.LEGEND, Layer.ROUTES, Layer.CROWD})
    bottom = height - footing - legend
    shared = len(groups) < len(roles)

    across = _columns(len(roles), width / height)
    down = -(-len(roles) // across)
    cell_width = (width - gap * (across - 1)) // across
    cell_height = (bottom - caption) // down
    heading_scale = min(scale, cell_width / NARROWEST_HEADING, cell_height / LOWEST_CELL)
    heading = max(1, round(HEADING_HEIGHT * heading_scale))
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
    inset = Layer.INSET in view.layers and view.camera is not Camera.FIRST_PERSON
    return Arrangement(
        scale,
        heading_scale,
        lettering_scale(*size),
        panes,
        headings,
        footing=Box(0, height - footing, width - clock, footing),
        clock=Box(width - clock, height - footing, clock, footing),
        caption=Box(0, 0, width, caption) if caption else None,
        legend=Box(0, bottom, width, legend) if legend else None,
        inset=_corner(panes[groups[0]], gap) if inset else None,
    )


def _columns(cells: int, aspect: float) -> int:
    if cells <= 2:
        return 1 if aspect < STACK_BELOW_ASPECT else cells
    return cells if aspect > ROW_ABOVE_ASPECT * cells / 3 else 2


def _corner(pane: Box, gap: int) -> Box:
    wide = min(INSET_SHARE * math.sqrt(pane.width * pane.height), 0.6 * pane.width, 0.8 * pane.height)
    wide = max(2, round(wide))
    return Box(pane.x + pane.width - wide - 2 * gap, pane.y + gap, wide, wide * 3 // 4)
