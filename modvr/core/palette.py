"""The colours of the room, the captions and the window."""

from functools import cache

import numpy as np

from modvr.core.arrays import Floats
from modvr.core.geometry import interpolate

BACKGROUND = "#151a23"
PANEL = "#1d2430"
RAISED = "#2b3545"
TEXT = "#f1f4f8"
MUTED = "#a3aec0"
ACCENT = "#5b9dff"
NOTICE = "#f7d774"

FLOOR = "#f3f0e9"
GRID = "#d9d5cb"
WALL = "#cdd5e0"
WALL_TOP = "#f8fafc"
SKIRTING = "#7f8b9d"
SHADOW = "#2a3040"
PATH = "#9a9da3"
GOAL = "#3dbb4f"
TARGET = "#2673f2"
OBSTACLE = "#e8362f"
CLOUD = "#7fbf2a"
GAZE = "#c737e0"
LIT = "#ffd60a"
SEEN = (TARGET, OBSTACLE, "#c3c7ce", "#6f6650", RAISED)
"""For gaze on a target, an obstacle, the path or something else, and for none."""
WALKERS = {"person": "#ff9f1c", "agent": "#12b5a5"}
MODULES = {"target": TARGET, "obstacle": OBSTACLE, "path": PATH}

_VALUE_SCALE = {-1.0: "#b5232b", -0.4: "#f0907a", 0.0: FLOOR, 0.3: "#b5d9e6", 0.65: "#6aa9d8", 1.0: "#33569f"}


@cache
def rgb(colour: str) -> Floats:
    """Red, green and blue from 0 to 255."""
    return np.array(list(bytes.fromhex(colour[1:])), dtype=float)


def value_colours(shares: Floats) -> Floats:
    """Red where a value repels (-1), the floor's colour at 0, and blue where it attracts (+1)."""
    return interpolate(
        shares, np.array(list(_VALUE_SCALE)), np.array([rgb(c) for c in _VALUE_SCALE.values()])
    )
