"""Tables that hold several trials, people or devices."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

import numpy as np

from modvr.core import limits
from modvr.core.arrays import Floats, Ints, Mask
from modvr.core.errors import InputError
from modvr.core.geometry import dot, length
from modvr.core.series import rows_at
from modvr.io.header import Header
from modvr.io.profile import Profile
from modvr.io.profile_columns import column_of
from modvr.io.table import Table, first_cells, read_log
from modvr.io.text import quoted

USUAL_NAMES = {
    "subject": "subject|subject_id|subj|participant|participant_id|ppid",
    "trial": "trial|trial_id|trial_no|trial_nr|trial_num|trial_number|trial_index",
    "task": "task|condition",
}
"""The columns that give labels where a profile names none."""
USUAL_BLOCKS = "block|block_id|block_num|block_number|session"
LEAST_ZIGZAG_M = 0.04
LEAST_ZIGZAG_SHARE = 0.1
MOST_INTERLEAVED = 16
FEWEST_TURNS = 6
LONGER_THAN_USUAL = 5
NEARLY_ALL = 0.8
VALUES_SHOWN = 4
TAKING_TURNS = "its rows take turns between several devices or people"

Key = tuple[str, ...]


@dataclass(frozen=True)
class Splitter:
    """The columns of one table that say which trial a row is of."""

    labels: dict[str, str]
    """The column of each of subject, trial and task that has one."""
    further: tuple[str, ...] = ()

    @classmethod
    def candidates(cls, profile: Profile, header: Header) -> Splitter:
        """What the profile says, or else every column that has a usual name."""
        if profile.label_columns is not None:
            return cls(profile.label_columns.model_dump(exclude_none=True), tuple(profile.split))
        labels = {role: name for role, name in USUAL_NAMES.items() if header.has([name])}
        blocks = [USUAL_BLOCKS] if "trial" in labels and header.has([USUAL_BLOCKS]) else []
        return cls(labels, tuple(profile.split or blocks))

    def settled(self, profile: Profile, table: Table) -> Splitter:
        """Without the usual names that turn out not to tell trials apart."""
        if profile.label_columns is not None:
            return self
        labels = {role: name for role, name in self.labels.items() if any(table.texts[name])}
        further = self.further
        if "trial" not in labels and not further:  # a task that changes may only be a phase of one walk
            others = Splitter({role: name for role, name in labels.items() if role != "task"})
            if len(others.groups(table)) < len(Splitter(labels).groups(table)):
                labels = others.labels
        if not profile.split and len(Splitter(labels, further).groups(table)) == len(
            Splitter(labels).groups(table)
        ):
            further = ()
        return Splitter(labels, further)

    @property
    def columns(self) -> tuple[str, ...]:
        return (*self.labels.values(), *self.further)

    def groups(self, table: Table) -> dict[Key, Ints]:
        """The rows of each trial. Those with an empty label are of none."""
        if not self.columns:
            return {(): np.arange(len(table))}
        found = rows_by_value([table.texts[name] for name in self.columns])
        if len(found) > limits.TRIALS:
            cause = (
                f"its labels make {len(found):,} trials, over the limit of {limits.TRIALS:,} for one table"
            )
            raise InputError(table.path, f"{cause}; do their columns really tell trials apart?")
        return {key: rows for key, rows in found.items() if all(key)}

    def labels_of(self, key: Key) -> dict[str, str]:
        """A further column's value goes before the trial's own, as in 2-1 for block 2 and trial 1."""
        values = [id_text(value) for value in key]
        labels = dict(zip(self.labels, values, strict=False))
        if trial := [*values[len(self.labels) :], *filter(None, [labels.get("trial")])]:
            labels["trial"] = "-".join(trial)
        return labels


def id_text(cell: str) -> str:
    """A whole number's digits, though it was saved as 12.0 or 1.200e+01. Any other label is kept as it is."""
    if re.fullmatch(r"[0-9]+[.,]0*|[0-9][.,][0-9]*[eE]\+?0*[0-9]", cell):
        number = Decimal(cell.replace(",", "."))
        return str(int(number)) if number == int(number) else cell
    return cell


def rows_by_value(columns: list[np.ndarray]) -> dict[Key, Ints]:
    """A label seldom changes from one row to the next, so the work is on runs of rows."""
    count = len(columns[0])
    if not count:
        return {}
    changes = np.any([values[1:] != values[:-1] for values in columns], axis=0)
    firsts = np.append(0, np.flatnonzero(changes) + 1)
    numbers: dict[Key, int] = {}
    keys = zip(*(values[firsts].tolist() for values in columns), strict=True)
    number_of = np.repeat(
        [numbers.setdefault(key, len(numbers)) for key in keys], np.diff(firsts, append=count)
    )
    rows = np.argsort(number_of, kind="stable")
    ends = np.cumsum(np.bincount(number_of)).tolist()
    return {key: rows[first:end] for key, first, end in zip(numbers, [0, *ends], ends, strict=False)}


class SpareColumns:
    """The columns of a file that have few values, and so might sort its rows. They are read when needed."""

    def __init__(self, header: Header) -> None:
        self._header = header

    @cached_property
    def _names(self) -> list[str]:
        columns = zip(self._header.unique_names, first_cells(self._header), strict=True)
        return [name for name, cells in columns if name and 2 * len(set(cells)) <= len(cells)]

    @cached_property
    def _whole(self) -> Table:
        return read_log(self._header, {}, tuple(self._names)).table

    def groupings(self, table: Table) -> dict[str, dict[Key, Ints]]:
        """For each one that a part of the file does not use already, that part's rows by value."""
        used = {self._header.index(column_of(name)) for name in table.columns}
        names = [name for name in self._names if self._header.index(name) not in used]
        if not names:
            return {}
        own = self._whole[np.searchsorted(self._whole.lines, table.lines)]
        return {name: rows_by_value([own.texts[name]]) for name in names}


def require_one_body(spare: SpareColumns, table: Table, places: Floats) -> None:
    """Refuse rows that take turns between the head and a hand, or between people."""
    known = np.abs(places).max(axis=1) <= limits.WALKED_COORDINATE_M
    table = table[known]
    places = rows_at(places, np.flatnonzero(known))
    if not _zigzags(places).any() and not _leaps(places).any():
        return
    # One value that keeps coming back is a placeholder, and not another device.
    values, counts = np.unique(places, axis=0, return_counts=True)
    known = length(places - values[counts.argmax()]) > 0
    table = table[known]
    places = places[known]
    steps = np.diff(places, axis=0)
    if not (zigzags := _zigzags(places)).any():
        _require_no_batches(spare, table, places)
        return

    def straightens(groups: list[Ints]) -> bool:
        return bool(
            sum(length(np.diff(places[rows], axis=0)).sum() for rows in groups) < length(steps).sum() / 2
        )

    remedy = remedy_by_column(spare, table, straightens)
    usual_m = np.median(length(steps))
    lags = range(2, min(MOST_INTERLEAVED, len(places) // 2))
    if remedy or any(np.median(length(places[lag:] - places[:-lag])) < usual_m / 3 for lag in lags):
        remedy = remedy or "No column tells them apart, so save the head's rows on their own"
        raise InputError(table.path, f"{TAKING_TURNS}. {remedy}", int(table.lines[zigzags.argmax() + 1]))


def _require_no_batches(spare: SpareColumns, table: Table, places: Floats) -> None:
    """Refuse rows that leap where a column changes, if each of its values then goes on where it left off.

    Bodies that are logged in batches, or at different rates, take turns too seldom to zigzag.
    """
    if not (leaps := _leaps(places)).any():
        return
    leap_m = np.median(length(np.diff(places, axis=0)[leaps]))

    def explains(groups: list[Ints]) -> bool:
        changes = np.ones(len(places), dtype=bool)
        for rows in groups:
            goes_on = np.diff(rows) == 1
            changes[rows[:-1][goes_on]] = False
            resumes_m = length(np.diff(places[rows], axis=0)[~goes_on])
            if len(resumes_m) < 2 or np.median(resumes_m) >= leap_m:
                return False
        return bool(changes[:-1][leaps].mean() >= NEARLY_ALL and leaps[changes[:-1]].mean() >= NEARLY_ALL)

    if remedy := remedy_by_column(spare, table, explains):
        raise InputError(table.path, f"{TAKING_TURNS}. {remedy}", int(table.lines[leaps.argmax() + 1]))


def _leaps(places: Floats) -> Mask:
    """The steps that are far longer than usual, if there are several; otherwise none."""
    metres = length(np.diff(places, axis=0))
    leaps = metres > LEAST_ZIGZAG_M
    if leaps.sum() >= FEWEST_TURNS:
        leaps &= metres > LONGER_THAN_USUAL * np.median(metres)
    return leaps & (leaps.sum() >= FEWEST_TURNS)


def _zigzags(places: Floats) -> Mask:
    """Where the rows turn back on themselves, if they do so often; otherwise nowhere."""
    steps = np.diff(places, axis=0)
    long = length(steps) > LEAST_ZIGZAG_M
    zigzags = long[:-1] & long[1:] & (dot(steps[:-1], steps[1:]) < 0)
    return zigzags & (zigzags.sum() >= max(3, LEAST_ZIGZAG_SHARE * len(places)))


def remedy_by_column(spare: SpareColumns, table: Table, mends: Callable[[list[Ints]], bool]) -> str:
    """How to use a column whose values sort the rows into sound walks, as a sentence; "" if none does."""
    groupings = spare.groupings(table)
    for name in sorted(groupings, key=lambda name: len(groupings[name])):
        groups = groupings[name]
        if 1 < len(groups) <= len(table) / 2 and mends(list(groups.values())):
            values = [value for (value,) in groups]
            head = next((value for value in values if re.search("(?i)head|hmd|camera", value)), values[0])
            shown = ", ".join([*map(quoted, values[:VALUES_SHOWN]), *["…"][: len(values) - VALUES_SHOWN]])
            return (
                f"The column {name} has {shown}. In the profile, keep one with "
                f'skip = [{{ columns = "{name}", not_equal = "{head}" }}], '
                f'or make a trial of each with split = "{name}"'
            )
    return ""
