"""How a replay is looked at."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from typing import Literal

from modvr.analysis.gaze.looking import TOLERANCE_DEG, checked_tolerance
from modvr.analysis.gaze.thresholds import DEFAULT_THRESHOLDS, Thresholds
from modvr.core import limits
from modvr.core.errors import ModvrError
from modvr.core.kinds import check_name
from modvr.replay.aim import Focus, Orbit
from modvr.replay.palette import DARK, LIGHT, Palette, colour_blind_safe
from modvr.replay.values import SUM


class Layout(StrEnum):
    SIDE_BY_SIDE = "side-by-side"
    TOGETHER = "together"
    PERSON = "person"
    AGENT = "agent"
    SURFACES = "surfaces"
    RESULT = "result"


class Scope(StrEnum):
    """Which trials a result sums up, with the one on show."""

    TRIAL = "trial"
    SUBJECT = "subject"
    TASK = "task"
    STUDY = "study"


class Camera(StrEnum):
    OVERVIEW = "overview"
    TOP = "top"
    FOLLOW = "follow"
    FIRST_PERSON = "first-person"

    @property
    def is_fixed(self) -> bool:
        """Whether it keeps its place in the room, and does not go with a walker."""
        return self in (Camera.OVERVIEW, Camera.TOP)


class Layer(StrEnum):
    TRAIL = "trail"
    GHOST = "ghost"
    GAZE = "gaze"
    ATTENTION = "attention"
    SCAN_PATH = "scan-path"
    HEAT_MAP = "heat-map"
    INSET = "inset"
    WAYPOINTS = "waypoints"
    VALUE = "value"
    RELIEF = "relief"
    CLOUD = "cloud"
    DECISION = "decision"
    ROUTES = "routes"
    CROWD = "crowd"
    LEGEND = "legend"
    DETAILS = "details"


DEFAULT_LAYERS = frozenset({Layer.TRAIL, Layer.GHOST, Layer.GAZE, Layer.ATTENTION})
ZOOM_RANGE = (0.6, 8.0)
ELEVATION_RANGE_DEG = (8.0, 88.0)


def _within(what: str, value: float, ends: tuple[float, float]) -> None:
    if not ends[0] <= value <= ends[1]:
        raise ModvrError(f"{what} must be from {ends[0]:g} to {ends[1]:g}, not {value:g}")


@dataclass(frozen=True)
class Look:
    """What holds through a whole talk, whichever bookmark is on show."""

    light: bool = False
    colour_blind: bool = False
    large: bool = False
    """Large titles and counts, and the legend, for the back of a room."""

    @cached_property
    def palette(self) -> Palette:
        theme = LIGHT if self.light else DARK
        return colour_blind_safe(theme) if self.colour_blind else theme


@dataclass(frozen=True)
class SurfaceStyle:
    """How the value surfaces and the decision are shown."""

    whose: Literal["agent", "person"] = "agent"
    """Whose objects and waypoints the surfaces are for."""
    deciding: Literal["agent", "person"] = "person"
    """Whose decision is laid open."""
    in_room: str = SUM
    """The surface that is laid into the room: any module's, or the sum. One that the model lacks is flat."""
    valleys: bool = True
    """Whether reward is drawn downwards, as in the paper."""
    turn_deg: float = 18.0
    """From the room's own bearing in the picture."""
    elevation_deg: float = 34.0
    alone: str | None = None
    """A surface that fills the panel."""
    shared_scale: bool = True
    """Whether all the surfaces are on one scale, so that their heights can be compared."""
    with_goal: bool = False
    """Whether the sum includes a goal. Its slope across the whole floor hides what the other modules do."""

    def __post_init__(self) -> None:
        _within("the surfaces' elevation", self.elevation_deg, ELEVATION_RANGE_DEG)
        for name in (self.in_room, self.alone or SUM):
            check_name(name, "surface", ("gait",))

    def check(self, modules: Iterable[str]) -> None:
        """Refuse a surface that is neither the sum nor one of the modules with these names."""
        names = [*modules, SUM]
        if unknown := {self.in_room, self.alone or SUM} - {*names}:
            raise ModvrError(f"there is no surface called {unknown.pop()!r}; choose from: {', '.join(names)}")


@dataclass(frozen=True)
class Result:
    """The chart that the Statistics tab shows, and that fills the picture in the result layout."""

    chart: str = "models"
    """Its name in `charts/catalogue.py`."""
    scope: Scope = Scope.TRIAL
    models: tuple[str, ...] = ()
    """By name, to set beside the agent's own."""
    by_task: bool = True


@dataclass(frozen=True)
class View:
    """One view serves every pane, which is what links their cameras."""

    layout: Layout = Layout.SIDE_BY_SIDE
    camera: Camera = Camera.OVERVIEW
    layers: frozenset[Layer] = DEFAULT_LAYERS
    orbit: Orbit | None = None
    """Of a fixed camera; None for the room's usual one."""
    focus: Focus | None = None
    """Of a fixed camera that was moved; None frames the walk."""
    zoom: float = 1.0
    """It magnifies the camera's own picture, and so has no effect together with a focus."""
    whole_floor: bool = False
    """Whether the fixed cameras frame the whole floor, and not just the walk."""
    tolerance_deg: float = TOLERANCE_DEG
    """By which gaze may miss what it is on."""
    thresholds: Thresholds = DEFAULT_THRESHOLDS
    """Of fixations, saccades and blinks."""
    surfaces: SurfaceStyle = SurfaceStyle()
    result: Result = Result()
    stretch_s: tuple[float, float] | None = None
    """The part of the trial that a result over time is magnified to."""
    caption: str = ""
    turntable: bool = False
    """Whether the overview stands back far enough to go all the way round at one distance."""
    look: Look = Look()

    def __post_init__(self) -> None:
        checked_tolerance(self.tolerance_deg)
        _within("the zoom", self.zoom, ZOOM_RANGE)
        _within("a caption's length", len(self.caption), (0, limits.CAPTION_LETTERS))
        if self.stretch_s and not 0 <= self.stretch_s[0] < self.stretch_s[1] <= 2 * limits.DURATION_S:
            raise ModvrError("a stretch is two times in seconds, of which the first is the earlier")
        if self.orbit:
            _within("the camera's elevation", self.orbit[1], ELEVATION_RANGE_DEG)

    @property
    def palette(self) -> Palette:
        return self.look.palette

    @property
    def uses_the_model(self) -> bool:
        """Whether it shows something of the agent's model, even in a person's pane."""
        modelled = {Layer.VALUE, Layer.RELIEF, Layer.CLOUD, Layer.DECISION}
        return self.layout is Layout.SURFACES or bool(self.layers & modelled)

    def through(self, camera: Camera) -> View:
        """With another camera, as it is before any orbit or zoom."""
        return replace(self, camera=camera, orbit=None, focus=None, zoom=View.zoom)


def choose[Option: StrEnum](kind: type[Option], name: str) -> Option:
    try:
        return kind(name.strip().casefold().replace("_", "-").replace(" ", "-"))
    except ValueError:
        raise ModvrError(
            f"there is no {kind.__name__.lower()} called {name!r}; choose from: {', '.join(kind)}"
        ) from None


def layers_with(changes: Iterable[str], shown: frozenset[Layer] = DEFAULT_LAYERS) -> frozenset[Layer]:
    """The layers shown, with each one named added and each `no-NAME` taken away."""
    layers = set(shown)
    for change in filter(None, (change.strip().casefold() for change in changes)):
        layer = choose(Layer, change.removeprefix("no-"))
        (layers.discard if change.startswith("no-") else layers.add)(layer)
    return frozenset(layers)
