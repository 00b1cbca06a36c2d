"""A profile: the small TOML file that says how a laboratory's table holds head and gaze."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from modvr.core.arrays import Floats
from modvr.core.errors import InputError, ModvrError
from modvr.io.documents import Document, Part, any_case
from modvr.io.output import atomic
from modvr.io.text import read_text

PROFILE_ENDING = ".profile.toml"
SECONDS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "100ns": 1e-7, "ns": 1e-9}
METRES = {"m": 1.0, "cm": 0.01, "mm": 0.001, "ft": 0.3048, "in": 0.0254}
ANGLE_NAMES = ("pitch", "roll", "yaw")
"""The turns about the right, forward and up axes."""
PART = re.compile(r"(.+)\[([0-9]|1[0-5])\]")
"""`pos[2]` is the third number in the cells of column `pos`."""

Direction = Annotated[Literal["+x", "-x", "+y", "-y", "+z", "-z"], any_case]
Names = Annotated[list[str], BeforeValidator(lambda names: [names] if isinstance(names, str) else names)]
one_or_more = BeforeValidator(lambda values: values if isinstance(values, list) else [values])
Values = Annotated[list[Annotated[float | str, Field(union_mode="left_to_right")]], one_or_more]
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


class Frame(Part):
    """The axes and the unit that a file's places are in."""

    axes: Axes
    length_unit: LengthUnit


OWN_FRAME = Frame(axes=Axes(right="+x", up="+z", forward="+y"), length_unit="m")


class Rule(Part):
    """It holds for a row in which every one of its columns compares as it says."""

    columns: Names = Field(min_length=1)
    equal: Values | None = None
    not_equal: Values | None = None
    below: Annotated[list[float], one_or_more] | None = None

    @model_validator(mode="after")
    def _one_test(self) -> Self:
        tests = [test for test in (self.equal, self.not_equal, self.below) if test is not None]
        if len(tests) != 1 or len(tests[0]) not in (1, len(self.columns)):
            raise ValueError("give one of equal, not_equal and below, with one value or one for each column")
        return self

    @property
    def limits(self) -> list[float | str]:
        return list(self.equal or self.not_equal or self.below or [])

    @property
    def on_text(self) -> bool:
        return any(isinstance(limit, str) for limit in self.limits)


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


class Time(Part):
    column: str | None = None
    """None counts the rows as frames."""
    unit: Annotated[Literal["s", "ms", "us", "100ns", "ns", "frames", "clock"], any_case]
    rate_hz: Annotated[float, Field(gt=0, le=1e6)] | None = None

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if (self.unit == "frames") != (self.rate_hz is not None):
            raise ValueError("frames need their rate, rate_hz, which no other unit has")
        if self.column is None and self.unit != "frames":
            raise ValueError("time needs its column, unless each row is a frame")
        return self

    @property
    def tick_s(self) -> float:
        return 1 / self.rate_hz if self.rate_hz else SECONDS.get(self.unit, 1.0)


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


class Profile(Document):
    FORMAT, VERSION, MARK = "modvr-profile", 2, "head"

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
    labels: re.Pattern[str] | None = None
    prefer_files: re.Pattern[str] | None = None
    caution: str | None = None
    simulated: bool = False

    @model_validator(mode="before")
    @classmethod
    def _apply_preset(cls, content: dict[str, Any]) -> dict[str, Any]:
        if content.get("preset") is None:
            return content
        preset = dict(preset_named(str(content["preset"]), ValueError))
        euler, head, eyes = preset.pop("euler", {}), content.get("head"), content.get("eyes")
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
        if self.room_axes:
            preset_named(self.room_axes, ValueError)
        for eye in self.eyes:
            eye.check("the gaze")
            if eye.frame != self.eyes[0].frame or (eye.frame == "head" and rotation is None):
                raise ValueError(
                    "both eyes need one frame, and gaze in the head's frame needs the head's rotation"
                )
        return self

    @property
    def frame(self) -> Frame:
        return Frame(axes=self.axes, length_unit=self.length_unit)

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
        return [*self.eye_columns, *_ruled(rules), *_ruled(self.gaze_skip or [])]

    @classmethod
    def parse(cls, path: Path) -> object:
        try:
            return tomllib.loads("\n".join(read_text(path).splitlines()) + "\n")
        except ValueError as error:
            raise InputError(path, f"this is not valid TOML: {error}") from None

    def write(self, path: Path) -> None:
        import tomli_w

        if not path.name.casefold().endswith(".toml"):
            raise ModvrError(f"{path}: a profile's name must end in .toml, and best in {PROFILE_ENDING}")
        content = self.model_dump(mode="json", exclude_defaults=True)
        with atomic(path) as partial:
            partial.write_text(
                tomli_w.dumps({"format": self.FORMAT, "version": self.VERSION} | content), encoding="utf-8"
            )


def spread(columns: list[str], size: int) -> list[str]:
    """One column that holds several numbers stands for its parts."""
    return [f"{columns[0]}[{part}]" for part in range(size)] if len(columns) == 1 else columns


def column_of(name: str) -> str:
    return match[1] if (match := PART.fullmatch(name)) else name


def _ruled(rules: list[Rule]) -> Iterator[str]:
    return (name for rule in rules for name in rule.columns)


@cache
def presets() -> dict[str, dict[str, Any]]:
    return tomllib.loads(files("modvr.io").joinpath("presets.toml").read_text("utf-8"))


def preset_named(name: str, error: type[Exception] = ModvrError) -> dict[str, Any]:
    if name.strip().casefold() not in presets():
        raise error(f"there is no preset called {name!r}; choose from: {', '.join(presets())}")
    return presets()[name.strip().casefold()]


def frame_of_preset(name: str) -> Frame:
    preset = preset_named(name)
    return Frame(axes=preset["axes"], length_unit=preset["length_unit"])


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
