"""How a replay is looked at."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import TypeVar

from modvr.analysis.looking import TOLERANCE_DEG
from modvr.core.errors import ModvrError


class Layout(StrEnum):
    SIDE_BY_SIDE = "side-by-side"
    TOGETHER = "together"
    PERSON = "person"
    AGENT = "agent"


class Camera(StrEnum):
    OVERVIEW = "overview"
    TOP = "top"
    FOLLOW = "follow"
    FIRST_PERSON = "first-person"


class Layer(StrEnum):
    TRAIL = "trail"
    GAZE = "gaze"
    SCAN_PATH = "scan-path"
    HEAT_MAP = "heat-map"
    INSET = "inset"
    WAYPOINTS = "waypoints"
    VALUE = "value"
    CLOUD = "cloud"


DEFAULT_LAYERS = frozenset({Layer.TRAIL, Layer.GAZE})
ZOOM_RANGE = (0.6, 8.0)
ELEVATION_RANGE_DEG = (8.0, 88.0)


@dataclass(frozen=True)
class View:
    """One view serves every pane, which is what links their cameras."""

    layout: Layout = Layout.SIDE_BY_SIDE
    camera: Camera = Camera.OVERVIEW
    layers: frozenset[Layer] = DEFAULT_LAYERS
    orbit: tuple[float, float] | None = None
    """The overview's bearing and elevation in degrees; None for whichever best fills the pane."""
    zoom: float = 1.0
    centre: tuple[float, float] = (0.0, 0.0)
    """The point of the unzoomed picture that is in the middle, from -1 to 1 rightwards and upwards."""
    tolerance_deg: float = TOLERANCE_DEG
    """By which gaze may miss what it is on."""


Choice = TypeVar("Choice", bound=StrEnum)


def choose(kind: type[Choice], name: str) -> Choice:
    try:
        return kind(name.strip().casefold().replace("_", "-").replace(" ", "-"))
    except ValueError:
        raise ModvrError(
            f"there is no {kind.__name__.lower()} called {name!r}; choose from: {', '.join(kind)}"
        ) from None


def layers_with(changes: Iterable[str]) -> frozenset[Layer]:
    """The default layers, with each one named added and each `no-NAME` taken away."""
    layers = set(DEFAULT_LAYERS)
    for change in filter(None, (change.strip().casefold() for change in changes)):
        layer = choose(Layer, change.removeprefix("no-"))
        (layers.discard if change.startswith("no-") else layers.add)(layer)
    return frozenset(layers)
