"""Where the side panels go in an exported frame."""

from dataclasses import dataclass

from modvr.export.job import Panel, Settings
from modvr.render.arrangement import Box, lettering_scale

WEIGHTS = {Panel.SURFACES: 1.0, Panel.DECISION: 1.05, Panel.ANGLES: 0.62}
"""Each panel's height, for a width of 1."""
COLUMN_SHARE = 0.25
ROW_SHARE = 0.3
GAZE_HEIGHT = 70
EDGES = 0.07
PANEL_WIDTH = 300
"""At which a panel has the size of lettering that it has in the window."""


@dataclass(frozen=True)
class Parts:
    room: Box
    panels: dict[Panel, Box]
    scale: float


def lay_out(settings: Settings) -> Parts:
    """A column beside the room, or a row under it in a frame that is not wide; the gaze strip goes last."""
    width, height = settings.size
    panels = {}
    if Panel.GAZE in settings.panels:
        strip = round(GAZE_HEIGHT * lettering_scale(width, height))
        height -= strip
        panels[Panel.GAZE] = Box(0, height, width, strip)
    chosen = [panel for panel in WEIGHTS if panel in settings.panels]
    scale = 1.5 * lettering_scale(*settings.size)
    if chosen and width > 1.2 * height:
        side = round(COLUMN_SHARE * width)
        total = EDGES + sum(WEIGHTS[panel] for panel in chosen)
        width = width - side
        unit = min(1.15 * side, height / total)
        y = int(height - unit * (total - EDGES)) // 2
        for panel in chosen:
            panels[panel] = Box(width, y, side, int(unit * WEIGHTS[panel]))
            y += panels[panel].height
        scale = min(side, 1.1 * unit) / PANEL_WIDTH
    elif chosen:
        low = round(ROW_SHARE * height)
        side = width // len(chosen)
        height = height - low
        edge = round(EDGES * low / 2)
        panels |= {
            panel: Box(edge + i * (side - edge), height, side - edge, low - edge)
            for i, panel in enumerate(chosen)
        }
        scale = min(side, 1.1 * low) / PANEL_WIDTH
    return Parts(Box(0, 0, width, height), panels, scale)
