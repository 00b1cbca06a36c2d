"""What reading and cleaning found in a recording, where, and what was done about it."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

PLACES_NAMED = 3


class FindingKind(StrEnum):
    LOST = "lost tracking"
    DROPOUT = "dropout"
    PLACEHOLDER = "placeholder"
    FROZEN = "frozen tracking"
    SPIKE = "spike"
    TELEPORT = "teleport"
    JITTER = "jitter"
    SPEED = "speed"
    HEAD_DIRECTION = "head direction"
    GAZE_PLACEHOLDER = "gaze placeholder"
    GAZE_DIRECTION = "gaze direction"
    CLOCK = "clock"
    ROWS = "rows"
    PATH = "path"
    ROOM = "room"
    OBJECTS = "objects"


@dataclass(frozen=True)
class Finding:
    """One kind of fault in one trial. As text it reads "<found> <where>; <done>"."""

    kind: FindingKind
    found: str
    done: str
    spans_s: tuple[tuple[float, float], ...] = ()
    """The start and end of each occurrence, in seconds from the trial's first sample."""
    lines: tuple[int, ...] = ()
    """Or the lines of the file that it is on."""

    def __str__(self) -> str:
        if self.spans_s:
            where = f" at {_some_of([_span_text(*span) for span in self.spans_s])}"
        elif len(self.lines) == 1:
            where = f" on line {self.lines[0]}"
        elif self.lines:
            where = f" on lines {_some_of([str(line) for line in self.lines])}"
        else:
            where = ""
        return f"{self.found}{where}; {self.done}"


def _span_text(start: float, end: float) -> str:
    if f"{start:.1f}" == f"{end:.1f}":
        return f"{start:.1f} s"
    return f"{start:.1f} to {end:.1f} s"


def _some_of(places: Sequence[str]) -> str:
    if len(places) > PLACES_NAMED + 1:
        return f"{', '.join(places[:PLACES_NAMED])} and {len(places) - PLACES_NAMED:,} more"
    if len(places) > 1:
        return f"{', '.join(places[:-1])} and {places[-1]}"
    return places[0]
