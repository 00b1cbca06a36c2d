"""The rows of a table, read into columns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from modvr.core.arrays import Ints, Mask
from modvr.core.errors import InputError
from modvr.io import cells
from modvr.io.blocks import Block
from modvr.io.cells import BadCellError, ColumnStyleError, Converter
from modvr.io.header import Header
from modvr.io.rows import SURVEYED_ROWS, Rows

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
        if len(rows) == len(self) and (rows if rows.dtype == bool else rows == np.arange(len(rows))).all():
            return self  # a long table is slow to copy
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
    rows = Rows(header, None, ragged=ragged)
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
    rows = Rows(header, most_rows, may_be_cut=True)
    table, complaints = _converted(rows, converters, texts)
    if len(rows.misfits) > len(table):
        raise next(iter(rows.misfits.values()))
    if len(rows.overfull) > MOST_OVERFULL * len(table):
        raise rows.misfits[rows.overfull[0]]
    return Log(table, list(rows.misfits), rows.cut_line, complaints)


def first_cells(header: Header) -> list[list[str]]:
    """By column, the cells of some rows at the top."""
    return Rows(header, SURVEYED_ROWS).survey()


def column_choices(header: Header) -> list[str]:
    """Every name that can be asked for, with `name[0]` and so on where a cell holds several numbers."""
    names = []
    for name, column in zip(header.unique_names, first_cells(header), strict=True):
        parts = max(map(cells.count_parts, column[:3]), default=1)
        if name:
            names += [f"{name}[{part}]" for part in range(parts)] if parts > 1 else [name]
    return names


class _Column:
    """One column's values, a block at a time. A cell that cannot be read counts as empty, and is noted."""

    def __init__(self, header: Header, name: str, convert: Converter, marks: list[str]) -> None:
        self._header = header
        self._convert = convert
        self.place = header.index(name)
        is_numeric = convert in (cells.numbers, cells.exact_numbers)
        self._thousands_mark = marks[self.place] if is_numeric else ""
        self.is_plain = is_numeric and not self._thousands_mark
        self._blocks: list[np.ndarray] = []
        self.bad_lines: list[int] = []
        self.complaint: InputError | None = None

    def add(self, block: Block) -> None:
        plain = block.plain_numbers(self.place) if self.is_plain else None
        if plain is not None and self._convert is cells.numbers:
            values = plain.astype(float)
        elif plain is not None and plain.dtype.kind != "b" and not cells.may_be_rounded(plain):
            values = plain.copy()
        else:
            own = block.cells(self.place)
            if self._thousands_mark:
                own = [cell.replace(self._thousands_mark, "") for cell in own]
            values = self._values(block.lines, own)
        self._blocks.append(values)

    def joined(self) -> np.ndarray:
        """All its values. The blocks are let go, so that a long table is not held twice."""
        values = np.concatenate(self._blocks)
        self._blocks.clear()
        return values

    def _values(self, lines: Ints, own: list[str]) -> np.ndarray:
        try:
            return self._convert(own)
        except BadCellError as error:
            cause = f"{error.cell} in column {self._header.titles[self.place]} {error.cause}"
            complaint = InputError(self._header.path, cause, int(lines[error.rows[0]]))
            if isinstance(error, ColumnStyleError):
                raise complaint from None
            self.complaint = self.complaint or complaint
            for row in error.rows:
                self.bad_lines.append(int(lines[row]))
                own[row] = ""
        return self._values(lines, own)


def _converted(
    rows: Rows, converters: Mapping[str, Converter], texts: tuple[str, ...]
) -> tuple[Table, dict[str, InputError]]:
    header = rows.header
    survey = rows.survey()
    marks = cells.thousands_marks(survey)
    numeric = {name: _Column(header, name, convert, marks) for name, convert in converters.items()}
    textual = {name: _Column(header, name, cells.text, marks) for name in texts}
    numbers = []
    columns = [*numeric.values(), *textual.values()]
    plain = {column.place for column in columns if column.is_plain}
    others = {column.place for column in columns if not column.is_plain}
    has_commas = any(
        cells.is_number(cell.strip()) for place in plain for cell in survey[place] if "," in cell
    )
    for block in rows.blocks(plain, others, "," if has_commas else "."):
        numbers.append(block.lines)
        for column in columns:
            column.add(block)
    if not numbers:
        no_rows = NoRowsError(header.path, "there are no rows under the header", header.line)
        raise next(iter(rows.misfits.values()), no_rows)
    lines = np.concatenate(numbers)
    table = Table(
        header.path,
        {name: column.joined() for name, column in numeric.items()},
        lines,
        {name: column.joined() for name, column in textual.items()},
        {name: np.isin(lines, column.bad_lines) for name, column in numeric.items() if column.bad_lines},
    )
    return table, {name: column.complaint for name, column in numeric.items() if column.complaint}
