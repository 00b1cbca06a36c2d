"""The ways of writing a time of day that only a whole column can tell apart."""

import re
from dataclasses import dataclass

import numpy as np

from modvr.core.arrays import Floats
from modvr.io.cells import CLOCK, BadCellError

HOUR_S = 3600
MINUTE_S = 60
HALF_DAY_S = 12 * HOUR_S
FRAME_RATES_HZ = (24, 25, 30, 48, 50, 60, 72, 90, 100, 120, 144, 240)
"""Of timecodes. Hundredths of a second are read as one too."""
STAMP = re.compile(
    r"\s*(?:19|20)[0-9]{2}[01][0-9][0-3][0-9]([0-2][0-9])([0-5][0-9])([0-5][0-9](?:[.,][0-9]+)?)\s*"
)
"""A date and a time with nothing between their digits."""


@dataclass(frozen=True)
class TimesOfDay:
    """How one column writes them."""

    parts_per_s: int | None = None
    """What the number after the seconds counts, such as frames or milliseconds. None for decimals."""
    has_hours: bool = True

    @classmethod
    def of(cls, top: list[str]) -> TimesOfDay:
        """From the column's first cells. A count shows by its colon, or by running backwards as decimals."""
        clocks = [match for cell in top if (match := CLOCK.fullmatch(cell))]
        has_hours = not clocks or any(_part(clock, "hours") for clock in clocks)
        digits = [_part(clock, "fraction") for clock in clocks if _part(clock, "fraction")]
        if not digits or max(map(len, digits)) > 3:
            return cls(None, has_hours)
        counts = np.array([int(one) for one in digits])
        wraps = (np.diff(counts) < 0).sum()
        if any(re.search(r":[0-9]+:[0-9]+:[0-9]", clock[0]) for clock in clocks):
            padded_to_three = min(map(len, digits)) == 3
            rates = [rate for rate in FRAME_RATES_HZ if rate > counts.max()]
            return cls(rates[0] if rates and wraps and not padded_to_three else 1000, has_hours)
        wraps_as_decimals = (np.diff([float(f"0.{one}") for one in digits]) < 0).sum()
        return cls(1000 if wraps < wraps_as_decimals else None, has_hours)

    def seconds(self, cells: list[str]) -> Floats:
        """Since midnight. No trial lasts a day, so a date adds nothing to that."""
        matches = [
            CLOCK.fullmatch(STAMP.sub(r"\1:\2:\3", cell) if ":" not in cell else cell) for cell in cells
        ]
        if bad := [row for row, match in enumerate(matches) if not match and cells[row].strip()]:
            raise BadCellError(bad, cells, "is not a time of day")
        return np.array([self._seconds_of(match) if match else np.nan for match in matches])

    def unwrapped(self, elapsed_s: Floats) -> Floats:
        """Seconds from some moment, carried on past midnight, past 12:59, or with no hours past 59:59."""
        if self.has_hours:
            return (elapsed_s + HALF_DAY_S / 2) % HALF_DAY_S - HALF_DAY_S / 2
        wraps = np.abs(np.diff(elapsed_s, prepend=0) + HOUR_S) < MINUTE_S
        return elapsed_s + HOUR_S * np.cumsum(wraps)

    def _seconds_of(self, clock: re.Match[str]) -> float:
        hour = int(_part(clock, "hours") or 0)
        if clock["half"]:
            hour = hour % 12 + (12 if clock["half"].upper() == "PM" else 0)
        minute = 60 * hour + int(_part(clock, "minutes"))
        if zone := clock["zone_hours"]:
            minute -= 60 * int(zone) + int(zone[0] + (clock["zone_minutes"] or "0"))
        digits = _part(clock, "fraction") or "0"
        counts = self.parts_per_s and len(digits) <= 3
        fraction = int(digits) / self.parts_per_s if self.parts_per_s and counts else float(f"0.{digits}")
        return MINUTE_S * minute + int(_part(clock, "seconds")) + fraction


def _part(clock: re.Match[str], name: str) -> str:
    return clock[name] or clock[f"file_{name}"] or ""


def is_compact(values: Floats) -> bool:
    """Whether numbers are times of day as HHMMSS, which shows when one goes from 59 s straight to 100.

    Within one minute, they may as well be read as seconds.
    """
    if len(values) < 3 or not 0 <= values.min() <= values.max() < 240_000:
        return False
    intervals = np.diff(values)
    leaps = np.abs(intervals) >= 40
    if not leaps.any() or (values % 100 >= 60).any() or (values % 10_000 >= 6000).any():
        return False
    decoded_s = np.diff(compact_seconds(values))[leaps] % (2 * HALF_DAY_S)
    return bool((decoded_s <= max(1.0, 3 * float(np.median(np.abs(intervals))))).any())


def compact_seconds(values: Floats) -> Floats:
    """Since midnight, from numbers that are HHMMSS."""
    return HOUR_S * (values // 10_000) + MINUTE_S * (values // 100 % 100) + values % 100
