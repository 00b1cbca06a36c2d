"""The colours of the room, the captions and the window."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from modvr.core import kinds
from modvr.core.arrays import Floats
from modvr.core.geometry import interpolate

FLOOR = "#f3f0e9"
WALL = "#cdd5e0"
WALL_TOP = "#f8fafc"
SKIRTING = "#7f8b9d"
SHADOW = "#2a3040"
PATH = "#9a9da3"
GHOST = "#4d5566"
GOAL = "#3dbb4f"
TARGET = kinds.TARGET.colour
OBSTACLE = kinds.OBSTACLE.colour
AGREE = "#3fbf7f"
DISAGREE = "#737b8c"
GAZE = "#c737e0"
LOGGED_HIT = "#a583b0"
LIT = "#ffd60a"
BADGE = "#f7d774"
WALKERS = {"person": "#ff9f1c", "agent": "#12b5a5"}
"""The agent's is that of the paper's model. Any other model brings its own."""
ROLES = (*WALKERS, "guest 1", "guest 2", "guest 3")

_VALUE_SCALE = {-1.0: "#b5232b", -0.4: "#f0907a", 0.0: FLOOR, 0.3: "#b5d9e6", 0.65: "#6aa9d8", 1.0: "#33569f"}
_DARKEST_INK = 125
_LIGHTEST_INK = 115
"""The luma, out of 255, within which a colour can be read on the dark background and on the light one."""


@dataclass(frozen=True)
class Palette:
    """The colours that a user can change."""

    light: bool = False
    background: str = "#151a23"
    panel: str = "#1d2430"
    raised: str = "#2b3545"
    selected: str = "#31588f"
    text: str = "#f1f4f8"
    muted: str = "#a3aec0"
    disabled: str = "#606b7d"
    accent: str = "#5b9dff"
    notice: str = BADGE
    wall_top: str = WALL_TOP

    target: str = TARGET
    obstacle: str = OBSTACLE
    goal: str = GOAL
    walkers: tuple[str, ...] = (*WALKERS.values(), "#f064a6", "#e3c522", "#b5651d")
    """In the order of `ROLES`. `palette_for` gives each agent the colour of its model."""
    models: tuple[tuple[str, str], ...] = ()
    """Models by name, each with a stand-in for its own colour."""
    tasks: tuple[str, ...] = ("#4a5261", "#c2527a", "#5fb4ea", "#7a4fd0")
    """Of other people, by their task."""

    def walker(self, role: str) -> str:
        return self.walkers[ROLES.index(role)]

    def model(self, name: str, colour: str) -> str:
        """What a model of this name and colour is drawn in, in the room and in every panel and chart."""
        return dict(self.models).get(name, colour)

    def shown(self, colour: str) -> str:
        """A kind's or a module's colour. The study's own have stand-ins for colour-blind viewers."""
        return {TARGET: self.target, OBSTACLE: self.obstacle, GOAL: self.goal}.get(colour, colour)

    def gaze_colours(self, classes: Sequence[str], of_room: Sequence[kinds.Kind]) -> tuple[str, ...]:
        """For gaze on each class: a kind of object, a wall, the rest of a scene, the path, other or none."""
        colours = {kind.name: self.shown(kind.colour) for kind in of_room}
        colours |= {"wall": "#b9a98c", "scene": "#3f9f9a", "other": "#6f6650", "missing": self.raised}
        colours["path"] = PATH if self.light else "#c3c7ce"
        return tuple(colours[name] for name in classes)

    @property
    def agreement_colours(self) -> tuple[str, str, str]:
        """For gaze and an agent's attention: on no object, on different ones, and on the same."""
        return self.raised, DISAGREE, AGREE

    def ink(self, colour: str) -> str:
        """The colour, made dark or light enough to be read on the background."""
        values = rgb(colour)
        luma = float(values @ [0.299, 0.587, 0.114])
        if self.light:
            values = values * min(1, _LIGHTEST_INK / luma)
        elif luma < _DARKEST_INK:
            values = values + (255 - values) * (_DARKEST_INK - luma) / (255 - luma)
        return _written(values)


DARK = Palette()
LIGHT = Palette(
    light=True,
    background="#ffffff",
    panel="#f0f2f6",
    raised="#d9dee7",
    selected="#bcd5fb",
    text="#1a202b",
    muted="#556072",
    disabled="#a2aab8",
    accent="#1f66d6",
    notice="#8a5a00",
    wall_top="#a9b3c3",
)


def colour_blind_safe(palette: Palette) -> Palette:
    """Its colours differ in lightness and from blue to yellow, and never by red against green alone."""
    return replace(
        palette,
        target="#0b57d0",
        obstacle="#b83a00",
        goal="#00553f",
        walkers=("#ffb000", "#35c4ff", "#f5e960", "#8c5a14", "#ffd9a0"),
        models=(
            ("paper", "#35c4ff"),
            ("walker", "#3b1a70"),
            ("keep-heading", "#20242c"),
            ("steering", "#8d7bff"),
            ("social-force", "#c2649b"),
        ),
        tasks=("#20242c", "#c98a5a", "#a9c8ff", "#5e3cb8"),
    )


@cache
def rgb(colour: str) -> Floats:
    """Red, green and blue from 0 to 255."""
    return np.array(list(bytes.fromhex(colour[1:])), dtype=float)


def mixed(first: str, second: str, share: float) -> str:
    """The colour that is a share of the way from the first to the second."""
    return _written((1 - share) * rgb(first) + share * rgb(second))


def _written(values: Floats) -> str:
    return "#" + values.round().astype(np.uint8).tobytes().hex()


def value_colours(shares: Floats) -> Floats:
    """Red where a value repels (-1), the floor's colour at 0, and blue where it attracts (+1)."""
    return interpolate(
        shares, np.array(list(_VALUE_SCALE)), np.array([rgb(c) for c in _VALUE_SCALE.values()])
    )
