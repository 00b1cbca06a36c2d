"""Rooms in JSON."""

from collections.abc import Iterable
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, model_validator

from modvr.core import limits
from modvr.core.arrays import Floats
from modvr.core.errors import ModvrError
from modvr.core.kinds import OBSTACLE, STUDY_KINDS, TARGET, Contact, Kind, Shape
from modvr.core.movement import ObjectTrack
from modvr.core.room import STUDY_FLOOR_M, Room
from modvr.core.scene import GOAL, WALL
from modvr.core.trial import Label, Trial, label, task_label
from modvr.core.words import one_line
from modvr.io.documents import Document, Part, any_case
from modvr.io.kind_format import Extent, KindPart, kinds_from
from modvr.io.scene_format import ScenePart

SIDES = ("width", "depth", "height")
LABELS = ("subject", "trial", "task")
Metres = Annotated[float, Field(ge=-limits.COORDINATE_M, le=limits.COORDINATE_M)]
Point = tuple[Metres, Metres]
Side = Annotated[float, Field(ge=1, le=3 * limits.COORDINATE_M)]
Seconds = Annotated[float, Field(ge=-10 * limits.DURATION_S, le=10 * limits.DURATION_S)]


class TrackPart(Part):
    """An object's samples, in seconds from the trial's start. It is there from the first to the last."""

    t: list[Seconds] = Field(min_length=1)
    x: list[Metres]
    y: list[Metres]
    heading_deg: list[float] | None = None

    @model_validator(mode="after")
    def _matched(self) -> Self:
        if {len(self.x), len(self.y), len(self.heading_deg or self.t)} != {len(self.t)}:
            raise ValueError("a track needs as many of x, y and heading_deg as of t")
        if (np.diff(self.t) <= 0).any():
            raise ValueError("a track's times must increase")
        return self

    @classmethod
    def of(cls, track: ObjectTrack, start: Floats) -> Self:
        x, y = (track.position + (start - track.position[0])).T.tolist()
        headings: dict[str, Any] = {}
        if track.heading is not None:
            headings["heading_deg"] = np.degrees(track.heading).tolist()
        return cls(t=track.t.tolist(), x=x, y=y, **headings)

    def track(self) -> ObjectTrack:
        heading = np.radians(self.heading_deg) if self.heading_deg else None
        return ObjectTrack(np.array(self.t), np.column_stack([self.x, self.y]), heading)


class ObjectPart(Part):
    """A side that is not given is its size, or else its kind's."""

    kind: Annotated[str | None, any_case] = None
    """Of one in the list `objects`."""
    x: Metres
    y: Metres
    z: Annotated[float, Field(ge=0, le=limits.COORDINATE_M)] | None = None
    size: Extent | None = None
    """A diameter, or a cube's edge."""
    width: Extent | None = None
    depth: Extent | None = None
    height: Extent | None = None
    heading_deg: float | None = None
    """From +x towards +y."""
    name: str | None = None
    track: TrackPart | None = None

    @model_validator(mode="before")
    @classmethod
    def _starts_on_its_track(cls, content: Any) -> Any:
        if isinstance(content, dict) and isinstance(track := content.get("track"), dict):
            return {
                axis: track[axis][0] for axis in "xy" if isinstance(track.get(axis), list) and track[axis]
            } | content
        return content


class Furnishing(Part):
    """What is on a floor, and the floor."""

    size: tuple[Side, Side] = STUDY_FLOOR_M
    centre: Point = (0.0, 0.0)
    fitted: bool = False
    walls: list[Point] = Field(default=[], max_length=limits.WALLS)
    """The corners of a floor of any outline, which then needs no size."""
    targets: list[ObjectPart] = Field(default=[], max_length=limits.OBJECTS)
    obstacles: list[ObjectPart] = Field(default=[], max_length=limits.OBJECTS)
    objects: list[ObjectPart] = Field(default=[], max_length=2 * limits.OBJECTS)
    start: Point | None = None
    waypoints: list[Point] = Field(default=[], max_length=limits.WAYPOINTS)
    goal: Point | None = None
    """It comes after the waypoints. Without it, the last of them is the goal."""
    goal_derived: bool = False


class TrialFurnishing(Furnishing):
    """What only the trials with these labels have."""

    subject: Label = None
    trial: Label = None
    task: Label = None

    def is_for(self, trial: Trial) -> bool:
        wanted = (label(self.subject), label(self.trial), task_label(self.task))
        return all(one in (None, getattr(trial, name)) for name, one in zip(LABELS, wanted, strict=True))


class RoomPart(Furnishing):
    kinds: list[KindPart] | None = Field(default=None, max_length=limits.KINDS)
    """Without it, the room has the study's two."""
    per_trial: list[TrialFurnishing] = Field(default=[], max_length=limits.TRIALS)
    scene: ScenePart | None = None
    """It is not read by `room`, but when the room is given to a walk."""

    @model_validator(mode="after")
    def _sound(self) -> Self:
        try:
            kinds = self.room().kinds
            for one in self.per_trial:
                self.furnished_with([one]).room(kinds)
        except ModvrError as error:
            raise ValueError(str(error)) from None
        return self

    @classmethod
    def of(cls, room: Room, *, with_scene: bool = False) -> Self:
        """A room like the study's has its targets first, and then its obstacles."""
        content: dict[str, Any] = {"size": room.size}
        if room.kinds == STUDY_KINDS:
            content["targets"] = _object_parts(room, np.flatnonzero(room.is_target))
            content["obstacles"] = _object_parts(room, np.flatnonzero(~room.is_target))
        else:
            content["kinds"] = [KindPart.of(kind) for kind in room.kinds]
            content["objects"] = _object_parts(room, range(len(room.objects)))
        content["waypoints"] = room.waypoints.tolist()
        rare: dict[str, Any] = {
            "centre": any(room.centre) and room.centre,
            "fitted": room.fitted,
            "walls": room.outline is not None and room.outline.tolist(),
            "goal_derived": room.goal_derived,
            "scene": with_scene and room.scene and ScenePart.of(room.scene.source),
        }
        return cls(**content | {key: value for key, value in rare.items() if value})

    @property
    def has_floor(self) -> bool:
        return "size" in self.model_fields_set or bool(self.walls)

    def furnished_with(self, additions: Iterable[TrialFurnishing]) -> Self:
        """Objects and waypoints are added to those that every trial has. All else takes their place."""
        changes: dict[str, Any] = {}
        for addition in additions:
            for key in addition.model_fields_set.difference(LABELS):
                value = getattr(addition, key)
                adds = key in ("targets", "obstacles", "objects", "waypoints")
                changes[key] = changes.get(key, getattr(self, key)) + value if adds else value
        return self.model_copy(update=changes)

    def room(self, kinds: tuple[Kind, ...] | None = None) -> Room:
        """`kinds` are its own, if they have been worked out already."""
        parts = [*self.targets, *self.obstacles, *self.objects]
        kind_names = [TARGET.name for _ in self.targets] + [OBSTACLE.name for _ in self.obstacles]
        kind_names += [one.kind or "" for one in self.objects]
        kinds = self._kinds() if kinds is None else kinds
        number_of = {kind.name: number for number, kind in enumerate(kinds)}
        for name, part in zip(kind_names, parts, strict=True):
            if name not in number_of or part.kind not in (None, name):
                raise ModvrError(
                    f"an object's kind is {part.kind!r}, and must be its list's or one of the kinds"
                )
            _check_sides(part, kinds[number_of[name]])
        keys = ("x", "y", "z", "size", *SIDES, "heading_deg")
        values = np.array([[getattr(one, key) for key in keys] for one in parts], dtype=float).reshape(-1, 8)
        extents = values[:, 4:7].copy()
        tracks = tuple(one.track.track() if one.track else None for one in parts)
        route = [point for point in (self.start, *self.waypoints, self.goal) if point]
        room = Room(
            self.size,
            values[:, :3].copy(),
            waypoints=np.array(route).reshape(-1, 2),
            centre=self.centre,
            sizes=values[:, 3].copy(),
            names=tuple(one_line(one.name or "") for one in parts),
            fitted=self.fitted,
            extents=None if np.isnan(extents).all() else extents,
            kinds=kinds,
            kind_of=np.array([number_of[name] for name in kind_names], dtype=np.int64),
            headings=None if np.isnan(values[:, 7]).all() else np.radians(np.nan_to_num(values[:, 7])),
            tracks=tracks if any(tracks) else (),
            goal_derived=self.goal_derived,
        )
        return room.with_walls(np.array(self.walls)) if self.walls else room

    def _kinds(self) -> tuple[Kind, ...]:
        """The study's two need not be declared. Every trial has the same, so that one fit serves them all."""
        if self.kinds is None and self.scene is None:
            return STUDY_KINDS
        parts = list(self.kinds or [])
        of_parts = [
            name for name in (self.scene.parts.values() if self.scene else ()) if name not in (WALL, GOAL)
        ]
        for name in dict.fromkeys(of_parts):
            if name not in (TARGET.name, OBSTACLE.name, *(part.name for part in parts)):
                parts.append(KindPart(name=name, contact=Contact.BLOCKS))  # as furniture does
        if len(parts) > limits.KINDS:
            raise ModvrError(f"a room has at most {limits.KINDS} kinds")
        declared = kinds_from(parts)
        by_name = {kind.name: kind for kind in (*STUDY_KINDS, *declared)}
        if declared and len(by_name) == len(STUDY_KINDS):
            return tuple(by_name.values())
        used: set[str | None] = set(of_parts)
        for part in (self, *self.per_trial):
            used |= {one.kind for one in part.objects}
            used |= {
                kind.name for kind, listed in ((TARGET, part.targets), (OBSTACLE, part.obstacles)) if listed
            }
        used -= {kind.name for kind in declared}
        return (*(kind for kind in STUDY_KINDS if kind.name in used), *declared)


class RoomDocument(RoomPart, Document):
    FORMAT = "modvr-room"
    VERSION = 2
    MARK = None


def _check_sides(part: ObjectPart, kind: Kind) -> None:
    if kind.shape is Shape.SPHERE and (part.width or part.depth or part.height):
        raise ModvrError(f"a {kind.name} is a sphere, with one size and no width, depth or height")
    if kind.shape is not Shape.BOX and part.width != part.depth:
        raise ModvrError(f"a {kind.name} is round, with one size and not a width and a depth that differ")


def _object_parts(room: Room, rows: Iterable[int]) -> list[ObjectPart]:
    parts = []
    for row in rows:
        fields: dict[str, Any] = dict(zip("xyz", room.objects[row].tolist(), strict=True))
        if room.kinds != STUDY_KINDS:
            fields["kind"] = room.kinds[room.kind_of[row]].name
        if room.sizes is not None:
            fields["size"] = float(room.sizes[row])
        if room.extents is not None:
            fields |= zip(SIDES, room.extents[row].tolist(), strict=True)
        if room.headings is not None and room.headings[row]:
            fields["heading_deg"] = float(np.degrees(room.headings[row]))
        if room.names:
            fields["name"] = room.names[row]
        if room.tracks and (track := room.tracks[row]):
            fields["track"] = TrackPart.of(track, room.objects[row, :2])
        parts.append(ObjectPart(**given_values(fields)))
    return parts


def given_values(values: dict[str, Any]) -> dict[str, Any]:
    """Without empty text and NaN."""
    return {key: value for key, value in values.items() if value != "" and value == value}
