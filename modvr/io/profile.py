"""A profile: the small TOML file that says how a laboratory's table holds head and gaze."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from modvr.core import limits
from modvr.core.arrays import Floats
from modvr.core.errors import InputError, ModvrError
from modvr.core.kinds import Kind
from modvr.core.tasks import Instruction
from modvr.core.trial import Label, task_label
from modvr.io.documents import Document, Part, any_case
from modvr.io.kind_format import KNOWN_KINDS, KindPart, kinds_from
from modvr.io.output import atomic
from modvr.io.profile_columns import Direction, Names, Rule, Time, spread
from modvr.io.profile_objects import KindName, ObjectColumns, ObstacleMap
from modvr.io.text import read_text

PROFILE_ENDING = ".profile.toml"
METRES = {"m": 1.0, "cm": 0.01, "mm": 0.001, "ft": 0.3048, "in": 0.0254}
ANGLE_NAMES = ("pitch", "roll", "yaw")
"""The turns about the right, forward and up axes."""
Angle = Annotated[Literal["pitch", "yaw", "roll", "x", "y", "z"], any_case]
LengthUnit = Annotated[Literal["m", "cm", "mm", "ft", "in"], any_case]


class Axes(Part):
    """Where the file's axes point. Its handedness follows from them."""

    right: Direction
    up: Direction
    forward: Direction

    @model_validator(mode="after")
    def _distinct(self) -> Self:
        if len({self.right[1], self.up[1], self.forward[1]}) < 3:
            raise ValueError("right, up and forward must be three different axes")
        return self

    @property
    def names(self) -> tuple[str, str, str]:
        """The letters of the axes that point right, forward and up."""
        return self.right[1], self.forward[1], self.up[1]

    @property
    def matrix(self) -> Floats:
        """To modvr's axes. Its rows are right, forward and up."""
        return np.array(
            [
                int(f"{sign}1") * np.eye(3)["xyz".index(axis)]
                for sign, axis in map(tuple, (self.right, self.forward, self.up))
            ]
        )

    def in_room(self, direction: str) -> Floats:
        """One of the file's directions, such as "-z", in modvr's axes."""
        return int(f"{direction[0]}1") * self.matrix[:, "xyz".index(direction[1])]


class FrameOfReference(Part):
    """The axes and the unit that a file's places are in."""

    axes: Axes
    length_unit: LengthUnit


OWN_FRAME = FrameOfReference(axes=Axes(right="+x", up="+z", forward="+y"), length_unit="m")


class Orientation(Part):
    form: Annotated[
        Literal["quaternion", "euler", "matrix", "vector", "point", "yaw-pitch", "tangents"], any_case
    ]
    columns: Names = Field(min_length=1)
    order: str | None = None
    unit: Annotated[Literal["degrees", "radians"], any_case] | None = None
    signs: list[Literal[1, -1]] | None = None
    listed: tuple[Angle, Angle, Angle] | None = None
    """The order in which Euler angles are written, if that is not about x, y and z."""

    @property
    def size(self) -> int:
        sizes = {
            "quaternion": len(self.order or ""),
            "matrix": 9 if len(self.columns) == 9 else 16,
            "yaw-pitch": 2,
            "tangents": 2,
        }
        return sizes.get(self.form, 3)

    def check(self, where: str) -> None:
        """Nothing is guessed, so whatever the form leaves open must have been said."""
        orders = {
            "quaternion": (r"xyzw|wxyz|xyz", "xyzw, wxyz, or xyz where w is left out"),
            "euler": (
                r"(?!.*(.).*\1)([xyz]{3}|[XYZ]{3})",
                "such as zxy for fixed axes, or ZXY for turning ones",
            ),
            "matrix": (r"rows|columns", "rows or columns"),
        }
        if self.form in orders and not re.fullmatch(orders[self.form][0], self.order or ""):
            raise ValueError(f"{where} needs its order: {orders[self.form][1]}")
        if self.form in ("euler", "yaw-pitch", "tangents") and self.unit is None:
            raise ValueError(f"{where} needs its unit: degrees or radians")
        if self.listed and (self.form != "euler" or set(self.listed) not in ({*ANGLE_NAMES}, {*"xyz"})):
            raise ValueError(
                f"in {where}, listed is for Euler angles, and names yaw, pitch and roll once each"
            )
        if len(self.columns) not in (1, self.size) or len(self.signs or [0] * self.size) != self.size:
            raise ValueError(
                f"{where} takes {self.size} columns (or one that holds them all), and as many signs"
            )


class LabelColumns(Part):
    subject: str | None = None
    trial: str | None = None
    task: str | None = None


class Head(Part):
    position: Names = []  # noqa: RUF012 - pydantic copies defaults
    rotation: Orientation | None = None
    forward: tuple[float, float, float] | None = None
    """Where the face looks in the tracked body's own axes, if not along the profile's forward."""
    up: tuple[float, float, float] | None = None
    invalid: list[Rule] = []  # noqa: RUF012


class EyeColumns(Orientation):
    frame: Annotated[Literal["head", "world"], any_case]
    axes: Axes | None = None
    invalid: list[Rule] = []  # noqa: RUF012


class HitColumns(Part):
    """The columns of the gaze's table in which an engine logged what the eyes' ray met."""

    point: Names = []  # noqa: RUF012
    object: str | None = None
    none: list[Rule] = []  # noqa: RUF012
    """For the rows at which it met nothing."""
    optional: bool = False

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if len(self.point) not in (0, 1, 3) or not (self.point or self.object):
            raise ValueError(
                "hits need an object's column, a point's 3 (or one that holds them all), or both"
            )
        return self

    @property
    def numbers(self) -> list[str]:
        return spread(self.point, 3)

    @property
    def texts(self) -> list[str]:
        return [self.object] if self.object else []

    @property
    def columns(self) -> list[str]:
        return [*self.numbers, *self.texts, *_ruled(self.none)]


class Profile(Document):
    FORMAT = "modvr-profile"
    VERSION = 2
    MARK = "head"

    name: str = "own profile"
    preset: str | None = None
    axes: Axes
    length_unit: LengthUnit
    heights_from_floor: bool = True
    time: Time
    gaze_time: Time | None = None
    column_names: list[str] | None = None
    """For tables with no header."""
    skip: list[Rule] = []  # noqa: RUF012
    gaze_skip: list[Rule] | None = None
    """For the rows of gaze, where they are not the head's."""
    label_columns: LabelColumns | None = None
    """None takes the columns that have the usual names."""
    split: Names = []  # noqa: RUF012
    """Further columns whose values tell trials apart."""
    room_axes: str | None = None
    head: Head
    eyes: list[EyeColumns] = Field(default=[], max_length=2)
    eyes_optional: bool = False
    hits: HitColumns | None = None
    labels: re.Pattern[str] | None = None
    prefer_files: re.Pattern[str] | None = None
    caution: str | None = None
    simulated: bool = False
    tasks: dict[str, Instruction | str] = Field(default={})
    """Each task's title, or its whole description, by its label."""
    kinds: list[KindPart] = Field(default=[], max_length=limits.KINDS)
    objects: list[ObjectColumns] = Field(default=[], max_length=limits.OBJECTS)
    obstacle_map: ObstacleMap | None = None
    goal: Annotated[Literal["end"] | None, any_case] = None
    """With "end", a walk's goal is its last position."""
    others: KindName | None = None
    """The kind that the table's other walks are, as moving objects. A trial is then a person in a crowd."""
    clip_s: Annotated[float, Field(ge=1)] | None = None
    """A long recording of a crowd is held out in clips of this length."""

    @model_validator(mode="before")
    @classmethod
    def _apply_preset(cls, content: dict[str, Any]) -> dict[str, Any]:
        if content.get("preset") is None:
            return content
        preset = dict(preset_named(str(content["preset"]), ValueError))
        euler = preset.pop("euler", {})
        head = content.get("head")
        eyes = content.get("eyes")
        for part in [
            head.get("rotation") if isinstance(head, dict) else None,
            *(eyes if isinstance(eyes, list) else []),
        ]:
            if isinstance(part, dict) and str(part.get("form")).casefold() == "euler":
                one_cell = not isinstance(columns := part.get("columns"), list) or len(columns) == 1
                listed = {"listed": preset["one_cell"]} if one_cell and "one_cell" in preset else {}
                part.update(euler | listed | part)
        return {name: preset[name] for name in ("axes", "length_unit")} | content

    @model_validator(mode="after")
    def _complete(self) -> Self:
        rotation = self.head.rotation
        if rotation:
            rotation.check("the head's rotation")
            if rotation.form == "point":
                raise ValueError("a point is a form of gaze, not of the head's rotation")
        if len(self.head.position) not in (1, 2, 3) and not (
            not self.head.position and rotation and rotation.size == 16
        ):
            raise ValueError(
                "the head's position takes 3 columns, 2 with no height, or one that holds them all"
            )
        if self.hits and not self.eyes:
            raise ValueError('hits need eyes; a log with hit points alone has gaze of the form "point"')
        if self.room_axes:
            preset_named(self.room_axes, ValueError)
        for eye in self.eyes:
            eye.check("the gaze")
            if eye.frame != self.eyes[0].frame or (eye.frame == "head" and rotation is None):
                raise ValueError(
                    "both eyes need one frame, and gaze in the head's frame needs the head's rotation"
                )
        return self

    @model_validator(mode="after")
    def _room_is_sound(self) -> Self:
        if self.clip_s and not self.others:
            raise ValueError("clip_s is for a crowd, which needs the key others")
        if self.others and not (self.label_columns and self.label_columns.trial):
            raise ValueError("a crowd needs the column that tells its people apart, as label_columns.trial")
        for heading in filter(None, (columns.heading for columns in self.objects)):
            if self.axes.up[1] in (heading.zero[1], heading.towards[1]):
                raise ValueError("a heading's zero and towards must lie along the floor")
        try:
            self.room_kinds  # noqa: B018 - it is worked out for its checks
        except ModvrError as error:
            raise ValueError(str(error)) from None
        return self

    @property
    def makes_room(self) -> bool:
        return bool(self.kinds or self.objects or self.obstacle_map or self.goal or self.others)

    @property
    def room_kinds(self) -> tuple[Kind, ...]:
        """Those that it describes, after any known ones that it only uses."""
        mapped = [self.obstacle_map.lines, self.obstacle_map.circles] if self.obstacle_map else []
        used = [*filter(None, [self.others]), *(columns.kind for columns in self.objects), *mapped]
        undescribed = [name for name in dict.fromkeys(used) if all(kind.name != name for kind in self.kinds)]
        if unknown := [name for name in undescribed if name not in KNOWN_KINDS]:
            raise ModvrError(f"the kind {unknown[0]!r} needs an entry in kinds")
        return (*(KNOWN_KINDS[name] for name in undescribed), *kinds_from(self.kinds))

    def instruction_for(self, task: Label) -> Instruction:
        described = {task_label(name): words for name, words in self.tasks.items()}.get(task, "")
        return Instruction(described) if isinstance(described, str) else described

    @property
    def frame(self) -> FrameOfReference:
        return FrameOfReference(axes=self.axes, length_unit=self.length_unit)

    @property
    def pose_columns(self) -> list[str]:
        rotation = self.head.rotation
        return [
            *spread(self.head.position, 3),
            *(spread(rotation.columns, rotation.size) if rotation else []),
        ]

    @property
    def eye_columns(self) -> list[str]:
        return [name for eye in self.eyes for name in spread(eye.columns, eye.size)]

    @property
    def head_columns(self) -> list[str]:
        """All that the head's table must have, but for its time."""
        labels = self.label_columns.model_dump(exclude_none=True).values() if self.label_columns else ()
        return [*self.pose_columns, *_ruled(self.head.invalid), *_ruled(self.skip), *labels, *self.split]

    @property
    def gaze_columns(self) -> list[str]:
        """All that the gaze's table must have, but for its time."""
        rules = [rule for eye in self.eyes for rule in eye.invalid]
        hits = self.hits.columns if self.hits and not self.hits.optional else []
        return [*self.eye_columns, *hits, *_ruled(rules), *_ruled(self.gaze_skip or [])]

    @classmethod
    def parse(cls, path: Path) -> object:
        try:
            # Text that is copied from a web page may have no-break spaces, which look like any others.
            return tomllib.loads("\n".join(read_text(path).replace("\xa0", " ").splitlines()) + "\n")
        except ValueError as error:
            raise InputError(path, f"this is not valid TOML: {error}") from None

    def write(self, path: Path, folder: Path | None = None) -> None:
        import tomli_w

        if not path.name.casefold().endswith(".toml"):
            raise ModvrError(f"{path}: a profile's name must end in .toml, and best in {PROFILE_ENDING}")
        content = self.model_dump(mode="json", exclude_defaults=True, exclude_none=True)
        with atomic(path) as partial:
            partial.write_text(
                tomli_w.dumps({"format": self.FORMAT, "version": self.VERSION} | content), encoding="utf-8"
            )


def _ruled(rules: list[Rule]) -> Iterator[str]:
    return (name for rule in rules for name in rule.columns)


@cache
def presets() -> dict[str, dict[str, Any]]:
    return tomllib.loads(files("modvr.io").joinpath("presets.toml").read_text("utf-8"))


def preset_named(name: str, error: type[Exception] = ModvrError) -> dict[str, Any]:
    if name.strip().casefold() not in presets():
        raise error(f"there is no preset called {name!r}; choose from: {', '.join(presets())}")
    return presets()[name.strip().casefold()]


def frame_of_preset(name: str) -> FrameOfReference:
    preset = preset_named(name)
    return FrameOfReference(axes=preset["axes"], length_unit=preset["length_unit"])


@cache
def built_in() -> dict[str, Profile]:
    folder = Path(__file__).with_name("profiles")
    return {
        file.name.removesuffix(PROFILE_ENDING): Profile.read(file)
        for file in sorted(folder.glob(f"*{PROFILE_ENDING}"))
    }


def profile_from(source: Path) -> Profile:
    """A built-in one by name, or a file."""
    if source.expanduser().is_file():
        return Profile.read(source.expanduser())
    if str(source).casefold() not in built_in():
        raise ModvrError(f"{source} is neither a profile's file nor one of: {', '.join(built_in())}")
    return built_in()[str(source).casefold()]
