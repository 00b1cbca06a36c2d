"""What the mouse does to the value surfaces, whether they are in their panel or fill the main view."""

import numpy as np
from PyQt6.QtCore import QPointF

from modvr.core.arrays import Floats
from modvr.render.arrangement import Box
from modvr.render.surfaces import tiles
from modvr.replay.session import Session
from modvr.replay.view import ELEVATION_RANGE_DEG

DEGREES_A_PIXEL = 0.35


def turn_surfaces(session: Session, dragged: QPointF) -> None:
    style = session.view.surfaces
    elevation = np.clip(style.elevation_deg + dragged.y() * DEGREES_A_PIXEL, *ELEVATION_RANGE_DEG)
    turn = (style.turn_deg - dragged.x() * DEGREES_A_PIXEL) % 360
    session.set_surfaces(turn_deg=turn, elevation_deg=float(elevation))


def enlarge_surface(session: Session, area: Box, scale: float, pixel: Floats) -> None:
    """Let the surface under a pixel fill the area or, if one does already, show them all again."""
    names = session.replay.surface_names
    under = (name for name, box in tiles(area, scale, names, None).items() if box.holds(*pixel))
    session.set_surfaces(alone=None if session.view.surfaces.alone in names else next(under, None))
