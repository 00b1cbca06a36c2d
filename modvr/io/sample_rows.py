"""The rows of a laboratory's table that are samples. Every other line is either skipped by rule, or named."""

from dataclasses import dataclass, replace

import numpy as np

from modvr.core.arrays import Floats, Mask
from modvr.core.errors import InputError
from modvr.core.findings import Finding, FindingKind
from modvr.io import cells
from modvr.io.header import Header
from modvr.io.profile_columns import PART, Rule, column_of, spread
from modvr.io.table import Table, read_log
from modvr.io.timing import TimeColumn


@dataclass(frozen=True, eq=False)
class SampleRows:
    table: Table
    findings: list[Finding]


def read_samples(
    header: Header,
    clock: TimeColumn,
    needed: list[str],
    *,
    optional: list[str],
    rules: list[Rule],
    skip: list[Rule],
    labels: tuple[str, ...],
    most_rows: int | None,
) -> SampleRows:
    """A row is a sample if its time and its `needed` columns can be read. An `optional` one may fail alone.

    The columns of `rules` and `skip` are read too, and those of `labels` as text.
    """
    every_rule = [*rules, *skip]
    numeric = [
        *needed,
        *optional,
        *(name for rule in every_rule if not rule.on_text for name in rule.columns),
    ]
    texts = (*labels, *(name for rule in every_rule if rule.on_text for name in rule.columns))
    converters = {
        column_of(name): cells.packed if PART.fullmatch(name) else cells.numbers for name in numeric
    }
    log = read_log(header, converters | clock.converters, tuple(dict.fromkeys(texts)), most_rows)
    table = _unpacked(log.table, numeric)
    table = table[~rules_hold(table, skip)]
    if not len(table):
        raise InputError(header.path, f"the profile's skip rules leave no row{_values_of(log.table, skip)}")
    for name, bad in table.unreadable.items():
        if name in (*clock.converters, *map(column_of, needed + optional)) and _mostly(bad, table, name):
            raise log.complaints[name]

    ticks = clock.ticks(table)
    timed = np.isfinite(ticks)
    if 2 * timed.sum() < len(table):
        table.require(timed, "the time is missing")
    shares_time = np.append(False, ticks[1:] == ticks[:-1]) | np.append(ticks[1:] == ticks[:-1], False)
    empty = np.all([np.isnan(table.columns[name]) for name in needed + optional], axis=0)
    is_sample = timed & ~_unreadable(table, needed) & ~(empty & shares_time)
    if not is_sample.any():
        raise InputError(header.path, "no row is a sample; are its columns right?", int(table.lines[0]))

    others = sorted([*log.other_lines, *table.lines[~is_sample].tolist()])
    table = table[is_sample]
    damaged = table.lines[_unreadable(table, numeric)].tolist()
    named = (
        ("has text that is not a sample, such as units, an event or a footer,", "it is passed over", others),
        ("has cells that are not numbers", "they count as empty", damaged),
        ("has a last row that is cut off", "it is left out", [log.cut_line] if log.cut_line else []),
    )
    findings = [
        Finding(FindingKind.ROWS, found, done, lines=tuple(lines)) for found, done, lines in named if lines
    ]
    return SampleRows(table, findings)


def values_of(table: Table, names: list[str], size: int) -> Floats:
    """A row of `size` numbers a sample, from as many columns or from one that holds them all."""
    # Laid out a column after another, they are quick to sum and compare along their short rows.
    return np.array([table.columns[name] for name in spread(names, size)], dtype=float).T


def rules_hold(table: Table, rules: list[Rule]) -> Mask:
    """Where any of the rules holds."""
    result = np.zeros(len(table), dtype=bool)
    for rule in rules:
        limits = rule.limits * len(rule.columns) if len(rule.limits) == 1 else rule.limits
        result |= np.all(
            [_compares(table, rule, *pair) for pair in zip(rule.columns, limits, strict=True)], axis=0
        )
    return result


def _compares(table: Table, rule: Rule, column: str, limit: float | str) -> Mask:
    if rule.below is not None:
        return ~(table.columns[column] >= limit)  # a confidence that is missing is no confidence
    if rule.on_text:
        wanted = (limit if isinstance(limit, str) else f"{limit:g}").strip().casefold()
        equal = np.array([text.casefold() == wanted for text in table.texts[column]], dtype=bool)
    else:
        equal = table.columns[column] == limit
    return equal if rule.equal is not None else ~equal


def _unpacked(table: Table, names: list[str]) -> Table:
    """With a column of its own for each part that is asked for, such as `pos[2]`."""
    parts = {
        name: table.columns[match[1]][:, int(match[2])].copy()
        for name in names
        if (match := PART.fullmatch(name))
    }
    return replace(
        table, columns={name: values for name, values in table.columns.items() if values.ndim == 1} | parts
    )


def _unreadable(table: Table, names: list[str]) -> Mask:
    none = np.zeros(len(table), dtype=bool)
    return np.any([none, *(table.unreadable.get(column_of(name), none) for name in names)], axis=0)


def _mostly(bad: Mask, table: Table, name: str) -> bool:
    """Whether a column has more unreadable cells than numbers, and so is the wrong column."""
    own = next(values for key, values in table.columns.items() if column_of(key) == name)
    return bool(bad.sum() > np.isfinite(own).sum())


def _values_of(table: Table, rules: list[Rule]) -> str:
    """For a message: what the column of a rule on text does hold."""
    for rule in rules:
        if rule.on_text:
            values = list(dict.fromkeys(table.texts[rule.columns[0]]))[:6]
            return f"; the column {rule.columns[0]} has {', '.join(map(repr, values))}"
    return ""
