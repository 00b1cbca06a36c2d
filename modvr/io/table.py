"""The rows of a table, read into columns."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from modvr.core.arrays import Ints, Mask
from modvr.core.errors import InputError
from modvr.io import cells
from modvr.io.cells import BadCellError, ColumnStyleError, Converter
from modvr.io.header import HEADER_WITHIN_BYTES, Header, split_line
from modvr.io.later_headers import in_first_order
from modvr.io.text import read_text

ROWS_AT_ONCE = 1000
ROW_BYTES = 1000
SURVEYED_ROWS = 200
BRACKETED = re.compile(r'(?<!")\([^()"]*\)')
MOST_OVERFULL = 0.02
"""If a greater share of the rows have too many numbers, that is no accident, and the table is misread."""


class NoRowsError(InputError):
    """A table has only its header."""


@dataclass(frozen=True, eq=False)
class Table:
    path: Path
    columns: dict[str, np.ndarray]
    lines: Ints
    """The line of the file that each row is on."""
    texts: dict[str, np.ndarray] = field(default_factory=dict)
    """The columns that were read as text."""
    unreadable: dict[str, Mask] = field(default_factory=dict)
    """In a log, the rows at which a column could not be read, and holds NaN."""

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, rows: Mask | Ints) -> Table:
        columns, texts, unreadable = (
            {name: values[rows] for name, values in part.items()}
            for part in (self.columns, self.texts, self.unreadable)
        )
        return Table(self.path, columns, self.lines[rows], texts, unreadable)

    def require(self, fine: Mask, cause: str) -> None:
        """Refuse the file at the first row that is not fine."""
        if not fine.all():
            raise InputError(self.path, cause, int(self.lines[fine.argmin()]))


@dataclass(frozen=True, eq=False)
class Log:
    """A table that a program wrote as it ran, and so may hold lines that are not rows."""

    table: Table
    other_lines: list[int]
    """Those with the wrong number of cells, such as events and a footer."""
    cut_line: int | None
    """The last line, if it stops part of the way through."""
    complaints: dict[str, InputError]
    """For each column, what is wrong with its first unreadable cell."""


def read_table(
    header: Header, converters: Mapping[str, Converter], texts: tuple[str, ...] = (), *, ragged: bool = False
) -> Table:
    """The named columns, each through its converter. With `ragged`, a row may stop early."""
    rows = _Rows(header, None, ragged=ragged)
    table, complaints = _converted(rows, converters, texts)
    if errors := [*rows.misfits.values(), *complaints.values()]:
        raise min(errors, key=lambda error: error.line or 0)
    return table


def read_log(
    header: Header,
    converters: Mapping[str, Converter],
    texts: tuple[str, ...] = (),
    most_rows: int | None = None,
) -> Log:
    """Like `read_table`, but lines and cells that do not fit are reported, and are not errors."""
    rows = _Rows(header, most_rows, ragged=False)
    cut_line = rows.take_cut_line()
    table, complaints = _converted(rows, converters, texts)
    if len(rows.misfits) > len(table):
        raise next(iter(rows.misfits.values()))
    if len(rows.overfull) > MOST_OVERFULL * len(table):
        raise rows.misfits[rows.overfull[0]]
    return Log(table, list(rows.misfits), cut_line, complaints)


def first_cells(header: Header) -> list[list[str]]:
    """By column, the cells of some rows at the top."""
    return _Rows(header, SURVEYED_ROWS, ragged=False).survey()


def column_choices(header: Header) -> list[str]:
    """Every name that can be asked for, with `name[0]` and so on where a cell holds several numbers."""
    names = []
    for name, column in zip(header.unique_names, first_cells(header), strict=True):
        parts = max(map(cells.count_parts, column[:3]), default=1)
        if name:
            names += [f"{name}[{part}]" for part in range(parts)] if parts > 1 else [name]
    return names


class _Rows:
    """The lines under a header. Those that do not have a cell a column are set aside as they are met."""

    def __init__(self, header: Header, most_rows: int | None, *, ragged: bool) -> None:
        self.header = header
        self._ragged = ragged
        self._width = len(header.titles)
        text = read_text(header.path, most_rows and HEADER_WITHIN_BYTES + most_rows * ROW_BYTES)
        self._plain = header.separator != " " and '"' not in text
        self._lines = in_first_order(header, text.splitlines())
        self._last_is_open = not text.endswith(("\n", "\r"))
        blank = f'{header.separator} \t"'
        numbered = enumerate(self._lines, start=1)
        self._filled = [number for number, line in numbered if number > header.line and line.strip(blank)][
            :most_rows
        ]
        self.misfits: dict[int, InputError] = {}
        self.overfull: list[int] = []

    def take_cut_line(self) -> int | None:
        """Set aside a last row that lacks cells, or whose last cell is shorter than in any row before it."""
        if len(self._filled) < 2 or self._filled[-1] != len(self._lines) or not self._last_is_open:
            return None
        *earlier, last = (self._split(number) for number in self._filled[-SURVEYED_ROWS:])
        decimals = [
            len(re.sub(r"^[^.,]*", "", row[-1])) for row in [*earlier, last] if len(row) == self._width
        ]
        ends_early = len(last) == self._width and len(decimals) > 3 and decimals[-1] < min(decimals[:-1])
        if ends_early or (len(last) < self._width and last[0].strip()[:1] in '0123456789-+"'):
            return self._filled.pop()
        return None

    def survey(self) -> list[list[str]]:
        """By column, the cells of rows from all through the table."""
        spread = self._filled[:: len(self._filled) // SURVEYED_ROWS + 1]
        rows = [row for number in spread if len(row := self._fitted(self._split(number))) == self._width]
        return [[row[column] for row in rows] for column in range(self._width)]

    def blocks(self) -> Iterator[tuple[list[int], list[str]]]:
        """Some rows at a time: their lines, and all their cells in one list."""
        separator = self.header.separator
        for first in range(0, len(self._filled), ROWS_AT_ONCE):
            numbers = self._filled[first : first + ROWS_AT_ONCE]
            block = [self._lines[number - 1] for number in numbers]
            if self._plain and all(line.count(separator) == self._width - 1 for line in block):
                yield numbers, separator.join(block).split(separator)
            elif rows := {number: row for number in numbers if (row := self._row(number))}:
                yield list(rows), [cell for row in rows.values() for cell in row]

    def _split(self, number: int) -> list[str]:
        line = self._lines[number - 1]
        separator = self.header.separator
        if "(" in line and line.count(separator) >= self._width:  # a vector printed as (x, y, z), unquoted
            line = BRACKETED.sub(r'"\g<0>"', line)
        return split_line(line, separator)

    def _fitted(self, row: list[str]) -> list[str]:
        """Without empty cells past the last column; and with those that a ragged row leaves out."""
        if self._ragged:
            row = row + [""] * (self._width - len(row))
        return row if "".join(row[self._width :]).strip() else row[: self._width]

    def _row(self, number: int) -> list[str] | None:
        unclosed = self._lines[number - 1].count('"') % 2
        found = self._split(number)
        row = found if unclosed else self._fitted(found)
        if len(row) == self._width:
            return row
        if unclosed:
            hint = "a cell may not have a line break in it"
        elif len(row) < self._width:
            hint = "is it cut off?"
        else:
            hint = "are commas also its decimal marks?"
            self.overfull += [number] if all(cells.is_number(cell.strip()) for cell in row[-2:]) else []
        cause = f"the row has {len(found)} values for {self._width} columns; {hint}"
        self.misfits[number] = InputError(self.header.path, cause, number)
        return None


class _Column:
    """One column's values, a block at a time. A cell that cannot be read counts as empty, and is noted."""

    def __init__(self, header: Header, name: str, convert: Converter, marks: list[str]) -> None:
        self._header = header
        self._convert = convert
        self._place = header.index(name)
        self._thousands_mark = marks[self._place] if convert in (cells.numbers, cells.exact_numbers) else ""
        self.blocks: list[np.ndarray] = []
        self.bad_lines: list[int] = []
        self.complaint: InputError | None = None

    def add(self, lines: list[int], block: list[str]) -> None:
        own = block[self._place :: len(self._header.titles)]
        if self._thousands_mark:
            own = [cell.replace(self._thousands_mark, "") for cell in own]
        self.blocks.append(self._values(lines, own))

    def _values(self, lines: list[int], own: list[str]) -> np.ndarray:
        try:
            return self._convert(own)
        except BadCellError as error:
            cause = f"{error.cell} in column {self._header.titles[self._place]} {error.cause}"
            complaint = InputError(self._header.path, cause, lines[error.rows[0]])
            if isinstance(error, ColumnStyleError):
                raise complaint from None
            self.complaint = self.complaint or complaint
            for row in error.rows:
                self.bad_lines.append(lines[row])
                own[row] = ""
        return self._values(lines, own)


def _converted(
    rows: _Rows, converters: Mapping[str, Converter], texts: tuple[str, ...]
) -> tuple[Table, dict[str, InputError]]:
    header = rows.header
    marks = cells.thousands_marks(rows.survey())
    numeric = {name: _Column(header, name, convert, marks) for name, convert in converters.items()}
    textual = {name: _Column(header, name, cells.text, marks) for name in texts}
    lines: list[int] = []
    for numbers, block in rows.blocks():
        lines += numbers
        for column in [*numeric.values(), *textual.values()]:
            column.add(numbers, block)
    if not lines:
        no_rows = NoRowsError(header.path, "there are no rows under the header", header.line)
        raise next(iter(rows.misfits.values()), no_rows)
    table = Table(
        header.path,
        {name: np.concatenate(column.blocks) for name, column in numeric.items()},
        np.array(lines),
        {name: np.concatenate(column.blocks) for name, column in textual.items()},
        {name: np.isin(lines, column.bad_lines) for name, column in numeric.items() if column.bad_lines},
    )
    return table, {name: column.complaint for name, column in numeric.items() if column.complaint}
