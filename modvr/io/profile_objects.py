"""The parts of a profile that say where a recording's objects are."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from modvr.io.documents import Part, any_case
from modvr.io.paths import in_any_case
from modvr.io.profile_columns import Direction, Names, Rule, Time, column_of, spread

KindName = Annotated[str, any_case]
FileName = Annotated[str, Field(pattern=r"^[^/\\\x00]+$")]
"""Of a file beside the recording."""


class HeadingColumn(Part):
    """An angle that is 0 along one of the file's axes, and a quarter turn along another."""

    column: str
    unit: Annotated[Literal["degrees", "radians"], any_case]
    zero: Direction
    towards: Direction


class ObjectColumns(Part):
    """Objects of one kind, in the recording's own table or in another beside it."""

    kind: KindName
    position: Names = Field(min_length=1, max_length=3)
    name: str = ""
    id: str | None = None
    """The column that tells several objects apart."""
    heading: HeadingColumn | None = None
    ahead_m: Annotated[float, Field(ge=-20, le=20)] = 0.0
    """How far its centre is ahead of the point that was tracked."""
    file: FileName | None = None
    """{stem} stands for the recording's name without its ending."""
    file_replacing: tuple[FileName, FileName] | None = None
    """The file's name is the recording's, with the first of these replaced by the second."""
    optional: bool = False
    """Whether some recordings have no such file."""
    time: Time | None = None
    skip: list[Rule] | None = None
    invalid: list[Rule] = []  # noqa: RUF012 - pydantic copies defaults

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.file and self.file_replacing:
            raise ValueError("give file or file_replacing, and not both")
        if self.ahead_m and not self.heading:
            raise ValueError("ahead_m needs the heading")
        if self.heading and self.heading.zero[1] == self.heading.towards[1]:
            raise ValueError("a heading's zero and towards must be different axes")
        return self

    @property
    def numbers(self) -> list[str]:
        return [*spread(self.position, 3), *([self.heading.column] if self.heading else [])]

    @property
    def required(self) -> list[str]:
        return [*map(column_of, self.numbers), *filter(None, [self.id])]

    def path_beside(self, recording: Path) -> Path:
        if self.file_replacing:
            return in_any_case(recording.parent / recording.name.replace(*self.file_replacing))
        if self.file:
            return in_any_case(recording.parent / self.file.replace("{stem}", recording.stem))
        return recording


class ObstacleMap(Part):
    """A file in OpenTraj's XML, and the kinds that its lines and its circles are."""

    file: FileName
    lines: KindName
    circles: KindName
