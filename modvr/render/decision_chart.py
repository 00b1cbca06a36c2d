"""A decision as a chart: the rose from above, and each module's share of the choice."""

import math
from functools import lru_cache

import numpy as np

from modvr.core.arrays import Floats, Pixels
from modvr.core.geometry import direction
from modvr.render import rose
from modvr.render.sheet import Sheet
from modvr.replay.decision import Decision
from modvr.replay.palette import Palette, mixed
from modvr.replay.values import module_colour, module_title

ROW = 21
TEXT = 12.5
MARGIN = 6
HEADING_ROWS = 3
LEAST_MODULE_ROWS = 3
LEAST_ROSE = 70
LEAST_NAME = "Obstacle"
"""The column of names is at least as wide as this one."""


@lru_cache(maxsize=2)
def draw_decision(
    decision: Decision | None,
    model_title: str,
    size: tuple[int, int],
    scale: float,
    bearing_deg: float,
    palette: Palette,
    background: str,
) -> Pixels:
    """The room's `bearing_deg` points up the chart. With many modules it is all drawn smaller."""
    count = HEADING_ROWS + max(len(decision.pulls) if decision else 0, LEAST_MODULE_ROWS)
    scale = min(scale, size[1] / (count * ROW + LEAST_ROSE))
    sheet = Sheet(size, scale, background)
    if decision is None:
        sheet.text(MARGIN, ROW / 2, "No decision at this moment", TEXT, palette.muted)
        return sheet.pixels()
    model = palette.walker("agent")
    person = palette.walker("person")
    top = sheet.bottom - count * ROW
    _rose(sheet, decision, max(top, ROW), math.radians(bearing_deg), palette, background)
    right = sheet.right - MARGIN
    rows = iter(top + ROW * (np.arange(count) + 0.5))

    def keyed(colour: str, name: str, value: str) -> None:
        y = next(rows)
        sheet.shape(MARGIN, y, 16, 4, 2, colour)
        sheet.text(MARGIN + 24, y, name, TEXT, palette.text, until=right - sheet.width(value, TEXT) - 8)
        sheet.text_to(right, y, value, TEXT, palette.text)

    keyed(palette.ink(model), model_title, f"probability {decision.probabilities[decision.chosen]:.0%}")
    if decision.angle_deg is None:
        next(rows)
    else:
        keyed(person, "Person's step", f"model {decision.angle_deg:.0f}° off")
    heading = "Share of the choice: against, for" if decision.pulls else "This model has no modules"
    sheet.text(MARGIN, next(rows) + 2, heading, TEXT, palette.muted)
    widest = max(sheet.width(module_title(name), TEXT) for name in [LEAST_NAME, *decision.pulls])
    left = MARGIN + min(widest, 0.4 * right) + 10
    end = right - sheet.width("−100%", TEXT) - 6
    middle = (left + end) / 2
    for (name, pull), y in zip(decision.pulls.items(), rows, strict=False):
        reach = decision.share(pull) * (end - middle)
        sheet.text(MARGIN, y, module_title(name), TEXT, palette.text, until=left - 4)
        sheet.shape(left, y, end - left, 11, 2, palette.raised)
        sheet.shape(middle + min(reach, 0), y, abs(reach), 11, 0, module_colour(name, decision.room, palette))
        sheet.shape(middle - 0.5, y, 1, 15, 0, palette.muted)
        sheet.text_to(right, y, f"{decision.share(pull):+z.0%}".replace("-", "−"), TEXT, palette.text)
    return sheet.pixels()


def _rose(
    sheet: Sheet, decision: Decision, height: float, up: float, palette: Palette, background: str
) -> None:
    centre = np.array([sheet.right / 2, height / 2])
    radius = min(sheet.right, height) / 2 / 1.22
    to_sheet = radius * np.column_stack([direction(up - math.pi / 2), -direction(up)])

    def placed(points: Floats) -> Floats:
        return centre + points @ to_sheet

    for share in (0.5, 1):
        sheet.line(placed(share * direction(np.linspace(0, math.tau, 61))), 1, palette.raised)
    model = palette.walker("agent")
    pale = mixed(model, background, 0.5)
    for petal in rose.petals(decision):
        sheet.polygon(placed(petal), pale)
    sheet.polygon(placed(rose.arrow(decision.heading)), palette.ink(model))
    if decision.real is not None:
        sheet.line(placed(rose.ARC_AT * direction(rose.arc(decision))), 1.5, palette.text)
        sheet.polygon(placed(rose.arrow(decision.real)), palette.walker("person"))
