"""The parts of a profile that name columns and test them, whichever table those are in."""

import re
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from modvr.io.documents import Part, any_case

SECONDS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "100ns": 1e-7, "ns": 1e-9}
PART = re.compile(r"(.+)\[([0-9]|1[0-5])\]")
"""`pos[2]` is the third number in the cells of column `pos`."""

Direction = Annotated[Literal["+x", "-x", "+y", "-y", "+z", "-z"], any_case]
Names = Annotated[list[str], BeforeValidator(lambda names: [names] if isinstance(names, str) else names)]
one_or_more = BeforeValidator(lambda values: values if isinstance(values, list) else [values])
Values = Annotated[list[Annotated[float | str, Field(union_mode="left_to_right")]], one_or_more]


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


def spread(columns: list[str], size: int) -> list[str]:
    """One column that holds several numbers stands for its parts."""
    return [f"{columns[0]}[{part}]" for part in range(size)] if len(columns) == 1 else columns


def column_of(name: str) -> str:
    return match[1] if (match := PART.fullmatch(name)) else name
