"""Where the panes and captions go in a picture of a given size."""

import math
from dataclasses import dataclass

from modvr.replay.view import Layout
from modvr.scene.lettering import CLOCK_WIDTH, FOOTING_HEIGHT, HEADING_HEIGHT

GAP = 10
INSET_SHARE = 0.42
STACK_BELOW_ASPECT = 0.95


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


@dataclass(frozen=True)
class Arrangement:
    scale: float
    panes: dict[tuple[str, ...], Box]
    """By the roles of the walkers in each. All are one size."""
    headings: dict[str, Box]
    footing: Box
    clock: Box
    inset: Box | None = None
    """Over a corner of the first pane."""


def arrange(layout: Layout, width: int, height: int, *, inset: bool = False) -> Arrangement:
    """Two panes stand side by side, or one above the other in a tall picture."""
    scale = min(math.sqrt(width * height) / 1440, height / 800, width / 1000)
    heading, footing, clock, gap = (
        max(1, round(size * scale)) for size in (HEADING_HEIGHT, FOOTING_HEIGHT, CLOCK_WIDTH, GAP)
    )
    body, tall = height - footing, width < STACK_BELOW_ASPECT * height
    roles = (str(layout),) if layout in (Layout.PERSON, Layout.AGENT) else ("person", "agent")
    across = 1 if tall else len(roles)
    cell_width = (width - gap * (across - 1)) // across
    cell_height = heading if layout is Layout.TOGETHER else body * across // len(roles)
    headings = {
        role: Box(i % across * (width - cell_width), i // across * cell_height, cell_width, heading)
        for i, role in enumerate(roles)
    }
    if layout is Layout.TOGETHER:
        top = heading * len(roles) // across
        panes: dict[tuple[str, ...], Box] = {roles: Box(0, top, width, body - top)}
    else:
        panes = {
            (role,): Box(at.x, at.y + heading, at.width, cell_height - heading)
            for role, at in headings.items()
        }
    first = next(iter(panes.values()))
    wide = max(
        2,
        round(
            min(INSET_SHARE * math.sqrt(first.width * first.height), 0.6 * first.width, 0.8 * first.height)
        ),
    )
    corner = (
        Box(first.x + first.width - wide - 2 * gap, first.y + gap, wide, wide * 3 // 4) if inset else None
    )
    return Arrangement(
        scale,
        panes,
        headings,
        Box(0, body, width - clock, footing),
        Box(width - clock, body, clock, footing),
        corner,
    )
