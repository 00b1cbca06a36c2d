"""From the rows of a room's table, in one set of axes, to the room."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ValidationError

from modvr.core import limits
from modvr.core.errors import InputError, ModvrError
from modvr.core.kinds import OBSTACLE, TARGET, Kind, Shape
from modvr.io.documents import complaint
from modvr.io.kind_format import KNOWN_KINDS, KindPart, hexadecimal
from modvr.io.room_format import SIDES, Furnishing, ObjectPart, RoomPart, given_values
from modvr.io.text import quoted

PLACES = {
    "waypoint": "waypoints",
    "path": "waypoints",
    "wall": "walls",
    "start": "start",
    "goal": "goal",
    "floor": "floor",
}
"""The words for rows that are not objects, and the key of the room that each fills."""
SUMMARIES = ("total", "totals", "subtotal", "grand_total", "mean", "average")
"""What a spreadsheet calls a row that it works out from the others."""
STUDY_LISTS = {TARGET.name: "targets", OBSTACLE.name: "obstacles"}
MOST_POINTS = {"waypoints": limits.WAYPOINTS, "walls": limits.WALLS}
MOST_OBJECTS = 4 * limits.OBJECTS
"""Of targets, obstacles and others together."""
BAD_FLOOR = f"a floor needs a width and a depth from 1 to {3 * limits.COORDINATE_M} m, near the origin"


@dataclass(frozen=True)
class RoomRow:
    """One row, in metres and modvr's axes. A number that is not given is NaN."""

    line: int
    kind: str
    typed_kind: str
    name: str
    x: float
    y: float
    z: float
    t: float
    heading_deg: float
    sizes: dict[str, float]
    description: dict[str, str]
    """Of its kind: shape, colour, contact and reward."""
    labels: tuple[tuple[str, str], ...]


@dataclass
class RoomBuilder:
    path: Path
    hint: str
    """What to ask when a number is out of range."""
    has_z: bool
    """Without a column for the up axis, `height` is the centre's for whatever floats or is a sphere."""
    unused_sizes: list[int] = field(default_factory=list)
    """The lines with a size that nothing takes."""
    unused_colours: list[int] = field(default_factory=list)
    """The lines with a colour that is unknown, or is not that of their kind's earlier rows."""
    repeats: list[int] = field(default_factory=list)
    """The lines with an object that an earlier line has."""

    def part(self, rows: list[RoomRow]) -> RoomPart:
        kind_parts = self._kind_parts([row for row in rows if row.kind not in PLACES])
        kinds = {}
        for name, (line, part) in kind_parts.items():
            with self._blaming(line):
                kinds[name] = part.kind(TARGET.colour)
        by_labels: dict[tuple[tuple[str, str], ...], list[RoomRow]] = defaultdict(list)
        for row in rows:
            by_labels[row.labels].append(self._with_height_settled(row, kinds.get(row.kind)))
        content = self._furnishing(by_labels.pop((), []), kinds)
        if len(by_labels) > limits.TRIALS:
            raise InputError(self.path, f"it has rows for more than the limit of {limits.TRIALS:,} trials")
        if by_labels:
            content["per_trial"] = [
                dict(labels) | self._furnishing(own, kinds) for labels, own in by_labels.items()
            ]
        if any(kind != KNOWN_KINDS.get(name) or name not in STUDY_LISTS for name, kind in kinds.items()):
            content["kinds"] = [part for _, part in kind_parts.values()]
        try:
            return RoomPart(**content)
        except ValidationError as error:
            raise InputError(self.path, complaint(error)) from None

    def _with_height_settled(self, row: RoomRow, kind: Kind | None) -> RoomRow:
        stands = kind is not None and not kind.floats and kind.shape is not Shape.SPHERE
        if self.has_z or stands:
            return row
        sizes = dict(row.sizes)
        return replace(row, z=sizes.pop("height", np.nan), sizes=sizes)

    def _kind_parts(self, rows: list[RoomRow]) -> dict[str, tuple[int, KindPart]]:
        """Each kind with its first line. Any one of its rows may describe it."""
        parts: dict[str, tuple[int, KindPart]] = {}
        for row in rows:
            first_line, known = parts.get(row.kind, (row.line, None))
            if known and not row.description:
                continue
            if not known and len(parts) > limits.KINDS:
                raise InputError(self.path, f"a room has at most {limits.KINDS} kinds", row.line)
            with self._blaming(row.line, hinted=False):
                earlier = known.model_dump(exclude_unset=True) if known else {}
                description = self._with_usable_colour(row, earlier.get("colour"))
                described = KindPart.model_validate({"name": row.kind, **description})
                for key, value in described.model_dump(exclude_unset=True).items():
                    if earlier.setdefault(key, value) != value:
                        raise ValueError(f"every {row.kind} must have one {key}; make this row another kind")
            parts[row.kind] = (first_line, KindPart(**earlier))
        typed = {row.kind: row.typed_kind for row in rows}
        words = [*STUDY_LISTS, *PLACES]
        for name, (line, part) in parts.items():
            if name in SUMMARIES and not part.is_described:
                raise InputError(self.path, f"the row {quoted(typed[name])} is no object; remove it", line)
            if not name or (not part.is_described and get_close_matches(name, words, cutoff=0.75)):
                cause = (
                    f"{quoted(typed[name])} is not a kind of thing; the kinds are {', '.join(words)}, "
                    "and any of your own that has a shape"
                )
                raise InputError(self.path, cause, line)
        return parts

    def _with_usable_colour(self, row: RoomRow, kinds_colour: str | None) -> dict[str, str]:
        """A colour changes no result, so one that cannot be used is named and is no error."""
        description = dict(row.description)
        if "colour" in description:
            with suppress(ValueError):
                colour = hexadecimal(description["colour"])
                if kinds_colour in (None, colour):
                    return description
            del description["colour"]
            self.unused_colours.append(row.line)
        return description

    def _furnishing(self, rows: list[RoomRow], kinds: dict[str, Kind]) -> dict[str, Any]:
        content: dict[str, Any] = {}
        objects: dict[object, list[RoomRow]] = defaultdict(list)
        for row in rows:
            if row.kind not in PLACES:
                objects[row.line if np.isnan(row.t) else (row.kind, row.name)].append(row)
                continue
            with self._blaming(row.line):
                self._add_place(content, row)
        if len(objects) > MOST_OBJECTS:
            cause = f"it has {len(objects):,} objects for one trial, and the limit is {MOST_OBJECTS:,}"
            raise InputError(self.path, cause)
        seen = set()
        for own in objects.values():
            with self._blaming(own[0].line):
                part = _object(own, kinds[own[0].kind])
            if (identity := (own[0].kind, part.model_dump_json())) in seen:
                self.repeats.append(own[0].line)
            else:
                seen.add(identity)
                content.setdefault(STUDY_LISTS.get(own[0].kind, "objects"), []).append(part)
        return content

    def _add_place(self, content: dict[str, Any], row: RoomRow) -> None:
        key = PLACES[row.kind]
        if key in ("start", "goal", "floor") and ("size" if key == "floor" else key) in content:
            raise ValueError(f"the {key} is given twice")
        if row.t and not np.isnan(row.t):
            raise ValueError(f"only objects can move, so a {row.kind} cannot have a time")
        sizes = dict(row.sizes)
        if key == "floor":
            size = (sizes.pop("width", np.nan), sizes.pop("depth", np.nan))
            try:
                floor = Furnishing(size=size, centre=np.nan_to_num([row.x, row.y]).tolist())
            except ValidationError:
                raise ValueError(BAD_FLOOR) from None
            content |= floor.model_dump(include={"size", "centre"})
        else:
            if key == "walls" and any(sizes.values()):
                raise ValueError("a wall row is a corner of the floor; make a wall with a size a kind of box")
            place = ObjectPart(**given_values({"x": row.x, "y": row.y}))
            point = (place.x, place.y)
            if key not in MOST_POINTS:
                content[key] = point
            elif len(content.setdefault(key, [])) < MOST_POINTS[key]:
                content[key].append(point)
            else:
                raise ValueError(f"a room has at most {MOST_POINTS[key]:,} {key}")
        if any(sizes.values()):
            self.unused_sizes.append(row.line)

    @contextmanager
    def _blaming(self, line: int, *, hinted: bool = True) -> Iterator[None]:
        try:
            yield
        except ValidationError as error:
            out_of_range = hinted and error.errors()[0]["type"] != "missing"
            raise InputError(
                self.path, complaint(error) + (self.hint if out_of_range else ""), line
            ) from None
        except (ValueError, ModvrError) as error:
            raise InputError(self.path, str(error), line) from None


def _object(rows: list[RoomRow], kind: Kind) -> ObjectPart:
    """One row is an object that keeps still, and several with times are one that moves."""
    rows = sorted(rows, key=lambda row: row.t)
    first = rows[0]
    fields = given_values({key: getattr(first, key) for key in ("x", "y", "z", "name", "heading_deg")})
    if kind.name not in STUDY_LISTS:
        fields["kind"] = kind.name
    sizes = dict(first.sizes)
    if any(row.sizes and row.sizes != sizes for row in rows):
        raise ValueError("an object that moves keeps the size that its first row gives")
    own_sides = {Shape.BOX: SIDES, Shape.SPHERE: ()}.get(kind.shape, ("height",))
    fields |= {side: sizes.pop(side) for side in own_sides if side in sizes}
    diameters = {2 * value if key == "radius" else value for key, value in sizes.items()}
    if len(diameters) > 1:
        is_box = kind.shape is Shape.BOX
        shape = "a size is twice the radius" if is_box else f"a {kind.name} is a {kind.shape}, with one size"
        raise ValueError(f"the row gives sizes that differ, but {shape}")
    if diameters:
        fields["size"] = diameters.pop()
    if len(rows) > 1 or first.t > 0:
        fields["track"] = _track(rows)
    return ObjectPart.model_validate(fields)


def _track(rows: list[RoomRow]) -> dict[str, list[float]]:
    """An object with one row appears at its time, and stays."""
    times = [row.t for row in rows]
    if len(set(times)) < len(times):
        raise ValueError(f"two rows of a {rows[0].kind} have one time; give each object a name of its own")
    if len(rows) == 1:
        rows = [rows[0], rows[0]]
        times.append(times[0] + limits.DURATION_S)
    track = {"t": times, "x": [row.x for row in rows], "y": [row.y for row in rows]}
    if turned := [row for row in rows if not np.isnan(row.heading_deg)]:
        headings = np.unwrap([row.heading_deg for row in turned], period=360)
        track["heading_deg"] = np.interp(times, [row.t for row in turned], headings).tolist()
    return track
