"""From a table's column of time to seconds that strictly increase."""

from dataclasses import dataclass, replace

import numpy as np

from modvr.core.arrays import Floats, Ints, Mask
from modvr.core.errors import InputError
from modvr.core.findings import Finding, FindingKind
from modvr.core.series import runs_of_equal
from modvr.core.track import Disorder
from modvr.io import cells
from modvr.io.header import Header
from modvr.io.profile_columns import Time
from modvr.io.splitting import SpareColumns, remedy_by_column
from modvr.io.stray_times import stray_times
from modvr.io.table import Table, first_cells
from modvr.io.times_of_day import STAMP, TimesOfDay, compact_seconds, is_compact

RESTART_S = 1.0
"""A clock that goes back by more than this began again, where by less its rows were only shuffled."""
INTERVALS_S = (1e-4, 5.0)
COARSE_SHARE = 0.2
"""A clock is coarse if this share of its ticks have samples that differ."""


@dataclass(frozen=True)
class TimeColumn:
    """How one table tells the time."""

    column: str | None
    """None where its rows are counted."""
    tick_s: float
    unit: str
    of_day: TimesOfDay | None = None
    compact: bool = False
    """Whether its numbers are times of day, written as HHMMSS."""

    @classmethod
    def of(cls, time: Time, header: Header) -> TimeColumn:
        if time.column is None:
            return cls(None, time.tick_s, time.unit)
        if header.rate_hz and not header.has([time.column]):
            return cls(None, 1 / header.rate_hz, "frames")
        top = first_cells(header)[header.index(time.column)]
        clocks = sum(bool(cells.CLOCK.fullmatch(cell)) for cell in top)
        stamps = sum(bool(STAMP.fullmatch(cell)) for cell in top) if time.unit == "s" else 0
        if time.unit == "clock" or 2 * (clocks + stamps) > len(top):
            return cls(time.column, 1.0, "clock", TimesOfDay.of(top))
        return cls(time.column, time.tick_s, time.unit)

    def reads_as_compact(self, table: Table) -> bool:
        return self.unit in ("s", "ms") and is_compact(self.ticks(table) * self.tick_s)

    def as_compact(self) -> TimeColumn:
        return replace(self, compact=self.unit in ("s", "ms"))

    @property
    def converters(self) -> dict[str, cells.Converter]:
        if self.column is None:
            return {}
        return {self.column: self.of_day.seconds if self.of_day else cells.exact_numbers}

    def ticks(self, table: Table) -> np.ndarray:
        return np.arange(len(table)) if self.column is None else table.columns[self.column]

    def seconds(self, table: Table, origin: float) -> Floats:
        """From `origin`, which is in ticks: as a whole number it loses none of them."""
        if self.compact:
            of_day_s = compact_seconds(np.append(origin, self.ticks(table)) * self.tick_s)
            return TimesOfDay().unwrapped(of_day_s[1:] - of_day_s[0])
        elapsed = (self.ticks(table) - origin) * self.tick_s
        return self.of_day.unwrapped(elapsed) if self.of_day else elapsed

    def without_strays(self, table: Table) -> tuple[Table, list[Finding]]:
        """The table without the few rows whose time is far from that of the rows round them."""
        stray = stray_times(self.seconds(table, self.ticks(table)[0].item())) if len(table) else None
        if stray is None or not stray.any():
            return table, []
        found = "has rows whose time is far from that of the rows round them"
        return table[~stray], [_finding(found, "they are left out", table, np.flatnonzero(stray))]


@dataclass(frozen=True, eq=False)
class Timed:
    """Rows in order of time."""

    table: Table
    t: Floats
    disorder: Disorder
    findings: list[Finding]


def in_order(header: Header, table: Table, t: Floats, clock: TimeColumn) -> Timed:
    """Only a row that repeats another is dropped. Samples that share a time are spread over its tick."""
    t = np.where(np.abs(t) < 1e-12, 0, t)  # no speed could be worked out over a shorter time
    if (restarted := _restarted(t)).any():
        remedy = remedy_by_column(
            SpareColumns(header), table, lambda groups: not any(_restarted(t[rows]).any() for rows in groups)
        )
        cause = f"the time goes back by over {RESTART_S:g} s, so this is not one recording"
        table.require(~restarted, f"{cause}. {remedy}" if remedy else cause)
    findings = []
    early = np.flatnonzero(np.diff(t) < 0) + 1
    if len(early):
        findings.append(_finding("has rows out of order", "they are sorted by time", table, early))
        order = np.argsort(t, kind="stable")
        table = table[order]
        t = t[order]

    repeats = np.empty(0, dtype=np.int64)
    if (shared := np.diff(t) == 0).any():
        values = np.nan_to_num(np.column_stack(list(table.columns.values())), nan=np.inf)
        differs = shared & (values[1:] != values[:-1]).any(axis=1)
        if len(np.unique(t[1:][differs])) < COARSE_SHARE * len(np.unique(t)):
            repeats = np.flatnonzero(shared & ~differs) + 1
        if len(repeats):
            findings.append(
                _finding("has rows that repeat the one before", "they are left out", table, repeats)
            )
            kept = np.delete(np.arange(len(t)), repeats)
            table = table[kept]
            t = t[kept]
        if len(crowded := np.flatnonzero(np.diff(t) == 0) + 1):
            found = "has a clock so coarse that samples share a time"
            done = f"all {len(t):,} samples are kept, spread evenly over each tick"
            findings.append(_finding(found, done, table, crowded))
            t = _spread(table, t)

    if len(t) > 1 and not INTERVALS_S[0] <= (usual := np.median(np.diff(t))) <= INTERVALS_S[1]:
        cause = (
            f"its samples are usually {usual:.3g} s apart; is the time really in {clock.unit}? "
            'A count of frames takes unit = "frames" and rate_hz'
        )
        raise InputError(table.path, cause, int(table.lines[0]))
    return Timed(table, t, Disorder(len(repeats), len(early)), findings)


def _restarted(t: Floats) -> Mask:
    return np.maximum.accumulate(t) - t > RESTART_S


def _spread(table: Table, t: Floats) -> Floats:
    ticks = runs_of_equal(t[:, None])
    if len(ticks) == 1:
        table.require(np.arange(len(t)) == 0, "the time never changes; is this the right column?")
    times = t[ticks[:, 0]]
    counts = np.ptp(ticks, axis=1) + 1
    usual_tick_s = np.median(np.diff(times))
    tick_s = np.minimum(np.diff(times, append=np.inf), usual_tick_s)
    # The recording begins and ends part of the way through a tick, so those two hold fewer samples.
    places = counts.astype(float)
    places[[0, -1]] = np.maximum(counts[[0, -1]], np.median(counts))
    within = np.arange(len(t)) - ticks[:, 0].repeat(counts)
    first_offset = np.where(np.arange(len(t)) < counts[0], places[0] - counts[0], 0)
    return t + (within + first_offset) * (tick_s / places).repeat(counts)


def _finding(found: str, done: str, table: Table, rows: Ints) -> Finding:
    return Finding(FindingKind.CLOCK, found, done, lines=tuple(table.lines[rows].tolist()))
