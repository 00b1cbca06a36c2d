"""A room from above, drawn as vectors. Places are in the room's metres, and widths of lines in points."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.lines import Line2D
from matplotlib.patches import Circle, Patch, Polygon

from modvr.core import contact
from modvr.core.arrays import Floats, Mask
from modvr.core.geometry import direction, length, smooth
from modvr.core.kinds import Shape
from modvr.core.protocol import Protocol
from modvr.core.room import GOAL_RADIUS_M, RECTANGLE, Room
from modvr.core.track import Track
from modvr.plots.page import KeyEntry
from modvr.plots.style import INK
from modvr.replay.aim import camera_axes
from modvr.replay.palette import GHOST, SKIRTING, Palette, mixed
from modvr.replay.values import module_title

PATH_COLOUR = "#cfd1d5"
WHITE = "#ffffff"
DASHES = (0, (2.6, 1.7))
TRACK_POINTS = 200
FIELD, PATH, CLOUD, OBJECTS, ROUTES, MARKERS = range(6)
"""What lies over what."""
KEY_ORDER = (ROUTES, CLOUD, MARKERS, OBJECTS, PATH)


class _Noted(NamedTuple):
    mark: Artist
    level: int


class _Place(NamedTuple):
    middle: Floats
    heading: float


Key = dict[str, _Noted]


class Plan:
    """It draws on some axes, and notes in `key` what each kind of mark stands for."""

    def __init__(self, axes: Axes, bearing_deg: float, palette: Palette, key: Key) -> None:
        """That bearing runs up the page."""
        self.axes = axes
        self.palette = palette
        self._key = key
        self._turn = camera_axes(bearing_deg, 90)[:2, :2].T

    def on_page(self, places: Floats) -> Floats:
        return places[..., :2] @ self._turn

    def note(self, title: str, mark: Artist, level: int = ROUTES) -> None:
        """Marks with no title are left out of the key."""
        if title:
            self._key.setdefault(title, _Noted(mark, level))

    def lines(self, title: str, lines: Iterable[Floats], colour: str, width: float, **style: Any) -> None:
        style = {"zorder": ROUTES, "capstyle": "round", "joinstyle": "round", **style}
        drawn = LineCollection([self.on_page(line) for line in lines], colors=colour, lw=width, **style)
        self.axes.add_collection(drawn, autolim=False)
        self.note(
            title,
            Line2D([], [], color=colour, lw=max(width, 1), ls=style.get("linestyle", "-")),
            style["zorder"],
        )

    def route(self, title: str, stretches: Sequence[Floats], colour: str, width: float) -> None:
        """With a white edge, so that it can be followed over objects and clouds."""
        self.lines("", stretches, WHITE, width + 0.8, alpha=0.75, zorder=ROUTES - 0.1)
        self.lines(title, stretches, colour, width)

    def dashes(self, title: str, lines: Iterable[Floats], colour: str = GHOST, width: float = 0.9) -> None:
        self.lines(title, lines, colour, width, linestyle=DASHES, capstyle="butt")

    def cloud(self, title: str, routes: Iterable[Floats], colour: str) -> None:
        self.lines("", routes, colour, 1.0, alpha=0.06, zorder=CLOUD)
        self.note(title, Patch(color=mixed(colour, WHITE, 0.5)), CLOUD)

    def dots(
        self, title: str, places: Floats, colour: str, size: float, marker: str = "o", edge: str = WHITE
    ) -> None:
        style: dict[str, Any] = {
            "ls": "",
            "marker": marker,
            "ms": size,
            "mfc": colour,
            "mec": edge,
            "mew": 0.6,
        }
        if len(places):
            self.axes.plot(*self.on_page(places).T, zorder=MARKERS, **style)
            self.note(title, Line2D([], [], **style), MARKERS)

    def starts(self, places: Floats) -> None:
        self.dots("Start", places, WHITE, 4.6, "D", INK)

    def shapes(self, title: str, outlines: Floats, colour: str, opacity: float = 1.0) -> None:
        """`outlines` has shape (shapes, points, 2)."""
        filled = PolyCollection(
            list(self.on_page(outlines)), fc=colour, ec=INK, lw=0.25, alpha=opacity, zorder=ROUTES
        )
        self.axes.add_collection(filled, autolim=False)
        self.note(title, Patch(fc=colour, ec=INK, lw=0.25, alpha=opacity))

    def arrow(self, start: Floats, end: Floats) -> None:
        style = {"arrowstyle": "-|>", "color": GHOST, "lw": 0.7, "shrinkA": 0, "shrinkB": 0}
        tip, tail = (tuple(self.on_page(place)) for place in (end, start))
        self.axes.annotate("", tip, tail, arrowprops=style, zorder=MARKERS)

    def field(self, places: Floats, values: Floats, levels: Floats, colours: Floats) -> None:
        """Bands between levels, on a grid of shape (rows, columns, 2). Colours are RGB from 0 to 255."""
        x, y = np.moveaxis(self.on_page(places), -1, 0)
        self.axes.contourf(x, y, values.clip(max=levels[-1]), levels, colors=colours / 255, zorder=FIELD)

    def floor(self, room: Room) -> None:
        """Its walls, path and goal."""
        goal = self.palette.goal
        if not room.fitted:
            self.lines("", [np.vstack([room.corners, room.corners[:1]])], SKIRTING, 1.2, zorder=PATH)
        if room.has_path:
            self.lines("Path", [smooth(room.waypoints, 0.05)], PATH_COLOUR, 3.2, zorder=PATH)
        if room.has_goal:
            fill = "none" if room.goal_derived else mixed(goal, WHITE, 0.55)
            middle = tuple(self.on_page(room.goal))
            self.axes.add_patch(Circle(middle, GOAL_RADIUS_M, fc=fill, ec=goal, lw=0.8, zorder=PATH))
            self.note("End of the walk" if room.goal_derived else "Goal", _symbol("o", fill, goal), PATH)

    def objects(self, room: Room, protocol: Protocol, times: Floats, touched: Mask) -> None:
        """Each at its own time, inside the outline within which it is touched. One that was is filled."""
        footprints = contact.footprints(room, protocol)
        is_round = ~room.of_shape(Shape.BOX)
        for row, place in _places(room, times, np.ones_like(touched)):
            kind = room.kinds[room.kind_of[row]]
            colour = self.palette.shown(kind.colour)
            fill = colour if touched[row] else WHITE
            around = self._shape(place, footprints.half_widths[row], footprints.is_round[row])
            around.set(fc=(colour, 0.16 if touched[row] else 0), ec=(colour, 0.6), lw=0.3, zorder=OBJECTS)
            body = self._shape(place, room.half_extents[row, :2], is_round[row])
            body.set(fc=fill, ec=colour, lw=0.7, zorder=OBJECTS + (0.6 if touched[row] else 0.5))
            title = "Other person" if kind.name == "person" else module_title(kind.name)
            if touched[row]:
                title += " collected" if kind.sign > 0 else " hit"
            self.note(title, _symbol("o" if is_round[row] else "s", fill, colour), OBJECTS)

    def former_objects(self, room: Room, times: Floats, chosen: Mask) -> None:
        style: dict[str, Any] = {"fc": "none", "ec": GHOST, "ls": DASHES, "lw": 0.6}
        is_round = ~room.of_shape(Shape.BOX)
        for row, place in _places(room, times, chosen):
            self._shape(place, room.half_extents[row, :2], is_round[row]).set(zorder=ROUTES, **style)
            self.note("Where an object was", Patch(**style), OBJECTS)

    def tracks(self, room: Room, until_s: float) -> None:
        """Of the objects that move."""
        placed = room.placement_at(np.linspace(0, until_s, TRACK_POINTS))
        for row in np.flatnonzero(room.moving):
            colour = self.palette.shown(room.kinds[room.kind_of[row]].colour)
            self.lines(
                "", [placed.position[placed.exists[:, row], row]], colour, 0.5, alpha=0.6, zorder=CLOUD
            )

    def _shape(self, place: _Place, halves: Floats, is_round: bool) -> Patch:
        if is_round:
            return self.axes.add_patch(Circle(tuple(self.on_page(place.middle)), halves[0]))
        sides = direction(place.heading + np.array([0, np.pi / 2]))
        return self.axes.add_patch(Polygon(self.on_page(place.middle + (2 * RECTANGLE * halves) @ sides)))


def key_entries(key: Key) -> list[KeyEntry]:
    """Routes come first, then clouds, the objects by name, and the floor."""

    def place(title: str) -> tuple[int, str]:
        level = key[title].level
        return KEY_ORDER.index(level), title if level == OBJECTS else ""

    return [KeyEntry(key[title].mark, title) for title in sorted(key, key=place)]


def _places(room: Room, times: Floats, chosen: Mask) -> Iterator[tuple[int, _Place]]:
    """Of those objects that are in the room at their own times."""
    for row in np.flatnonzero(chosen).tolist():
        placed = room.placement_at(times[row : row + 1])
        if placed.exists[0, row]:
            yield row, _Place(placed.position[0, row], placed.heading[0, row])


def closest_times(room: Room, track: Track) -> Floats:
    """When to draw each object in a picture of a whole walk: as it comes closest to the walker."""
    times = np.linspace(track.t[0], track.t[-1], TRACK_POINTS)
    placed = room.placement_at(times)
    away = length(placed.position - track.head_at(times)[:, None, :2])
    return times[np.where(placed.exists, away, np.inf).argmin(axis=0)]


def _symbol(marker: str, fill: str, edge: str) -> Line2D:
    return Line2D([], [], ls="", marker=marker, ms=6, mfc=fill, mec=edge, mew=0.6)
