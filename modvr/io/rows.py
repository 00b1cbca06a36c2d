"""The lines under a table's header, sorted into rows and whatever else they are."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import compress

import numpy as np

from modvr.core.arrays import Ints
from modvr.core.errors import InputError
from modvr.core.memory import keep_freed_blocks
from modvr.io import cells
from modvr.io.blocks import Block, ParsedBlock, SplitBlock, parsed_ahead
from modvr.io.header import HEADER_WITHIN_BYTES, Header, joined_line, split_line
from modvr.io.later_headers import LaterHeaders
from modvr.io.plain_rows import count_plain_rows
from modvr.io.text import PIECE_BYTES, TextFile

LONG_TABLE_BYTES = 4 * 2**20
ROW_BYTES = 1000
SURVEYED_ROWS = 200
BRACKETED = re.compile(r'(?<!")\([^()"]*\)')
QUOTED_CELL = r'"(?<![^{0}\n]")[^"\n]*"(?![^{0}\n])'
"""A pattern, once the separator is filled in."""


@dataclass
class _Place:
    """How far a table has been gone through."""

    later_headers: LaterHeaders
    wanted: int | None
    """How many more rows; None for all."""
    line: int = 0
    """The last that has been passed."""


class Rows:
    """The lines under a header. Those that do not have a cell a column are set aside as they are met.

    With `ragged`, a row may stop early. With `may_be_cut`, a last line that does so is noted in `cut_line`.
    """

    def __init__(
        self, header: Header, most_rows: int | None, *, ragged: bool = False, may_be_cut: bool = False
    ) -> None:
        self.header = header
        self._most_rows = most_rows
        self._ragged = ragged
        self._may_be_cut = may_be_cut
        self._width = len(header.titles)
        self._file = TextFile(header.path, most_rows and HEADER_WITHIN_BYTES + most_rows * ROW_BYTES)
        self._is_long = self._file.size > LONG_TABLE_BYTES
        if self._is_long:
            keep_freed_blocks(4 * PIECE_BYTES)
        self.cut_line: int | None = None
        self.misfits: dict[int, InputError] = {}
        self.overfull: list[int] = []

    def survey(self) -> list[list[str]]:
        """By column, the cells of rows from all through the table."""
        spread = []
        if self._is_long and not self._most_rows:  # too long to be split into lines twice
            step = self._file.size // SURVEYED_ROWS + 1
            for piece in self._file.pieces():
                starts = (piece.find("\n", start) + 1 for start in range(step // 2, len(piece), step))
                spread += [piece[start : piece.find("\n", start)].rstrip("\r") for start in starts]
        else:
            filled = [line for _, lines in self._filled() for line in lines]
            spread = filled[:: len(filled) // SURVEYED_ROWS + 1]
        rows = [row for line in spread if len(row := self._fitted(self._split(line))) == self._width]
        return [[row[column] for row in rows] for column in range(self._width)]

    def blocks(
        self, numeric: Collection[int], textual: Collection[int], decimal_mark: str
    ) -> Iterator[Block]:
        """Some rows at a time. The arguments are those of a `ParsedBlock`."""
        if not self._is_long:
            return self._split_blocks()
        return parsed_ahead(
            ParsedBlock(numbers, content, self.header.separator, decimal_mark, numeric, textual)
            for numbers, content in self._rows_as_text()
        )

    def _split_blocks(self) -> Iterator[SplitBlock]:
        separator = self.header.separator
        for numbers, lines in self._filled():
            text = "\n".join(lines)
            if '"' not in text and not self._doubtful(lines, text):
                yield SplitBlock(np.array(numbers), text.replace("\n", separator).split(separator))
            elif any(rows := list(map(self._row, numbers, lines, strict=True))):
                kept = np.array(list(compress(numbers, rows)))
                yield SplitBlock(kept, [cell for row in rows for cell in row])

    def _rows_as_text(self) -> Iterator[tuple[Ints, bytes]]:
        """Some rows at a time: the numbers of their lines, and their text with a cell a column."""
        place = _Place(LaterHeaders(self.header), self._most_rows)
        for piece in self._file.pieces():
            content = piece.encode()
            takes_all = place.line >= self.header.line and place.wanted is None
            count = count_plain_rows(content, self.header.separator, self._width)
            if count and takes_all and place.later_headers.in_first_order:
                yield place.line + 1 + np.arange(count), content
                place.line += count
                continue
            numbers, lines = self._filled_in(piece, place)
            text = "\n".join(lines)
            if numbers and (doubtful := self._doubtful(lines, text)):
                numbers, text = self._mended(numbers, lines, doubtful)
            if numbers:
                yield np.array(numbers), text.encode()

    def _filled(self) -> Iterator[tuple[list[int], list[str]]]:
        """Some of the lines that are not blank at a time: their numbers, and their text."""
        place = _Place(LaterHeaders(self.header), self._most_rows)
        for piece in self._file.pieces():
            numbers, lines = self._filled_in(piece, place)
            if numbers:
                yield numbers, lines

    def _filled_in(self, piece: str, place: _Place) -> tuple[list[int], list[str]]:
        """The same for the piece that comes next, whose end becomes the place."""
        lines = piece.splitlines()
        first = max(place.line, self.header.line)
        above_header = first - place.line
        place.line += len(lines)
        del lines[:above_header]
        place.later_headers.put_in_first_order(lines)
        blank = f'{self.header.separator} \t"'
        filled = [line.lstrip(blank) for line in lines]
        numbers = list(compress(range(first + 1, place.line + 1), filled))[: place.wanted]
        lines = list(compress(lines, filled))[: place.wanted]
        is_open = numbers[-1:] == [place.line] and not piece.endswith(("\n", "\r"))
        if self._may_be_cut and is_open and self._is_cut(lines):
            self.cut_line = numbers.pop()
            lines.pop()
        place.wanted = place.wanted and place.wanted - len(numbers)
        return numbers, lines

    def _is_cut(self, lines: list[str]) -> bool:
        """Whether the last row lacks cells, or its last cell is shorter than in any row before it."""
        *earlier, last = map(self._split, lines[-SURVEYED_ROWS:])
        decimals = [
            len(re.sub(r"^[^.,]*", "", row[-1])) for row in [*earlier, last] if len(row) == self._width
        ]
        ends_early = len(last) == self._width and len(decimals) > 3 and decimals[-1] < min(decimals[:-1])
        lacks_cells = len(last) < self._width and last[0].strip()[:1] in '0123456789-+"'
        return bool(earlier) and (ends_early or lacks_cells)

    def _doubtful(self, lines: list[str], text: str) -> list[int]:
        """The indices of the lines that do not plainly have a cell a column. `text` is all the lines."""
        separator = self.header.separator
        between = self._width - 1
        if separator == " ":  # any run of white space parts its cells
            return list(range(len(lines)))
        if '"' not in text:
            return [index for index, line in enumerate(lines) if line.count(separator) != between]
        lines = re.sub(QUOTED_CELL.format(separator), "", text).split("\n")
        return [index for index, line in enumerate(lines) if line.count(separator) != between or '"' in line]

    def _mended(self, numbers: list[int], lines: list[str], doubtful: list[int]) -> tuple[list[int], str]:
        """The numbers of those lines that are rows, and their text with a cell a column."""
        separator = self.header.separator
        for index in doubtful:
            line = lines[index]
            only_trails = line[-1] == separator != " " and line.count(separator) == self._width
            if only_trails and '"' not in line:  # many logs end every cell with a separator
                lines[index] = line[:-1]
            else:
                row = self._row(numbers[index], line)
                lines[index] = joined_line(row, separator) if row else ""
        return list(compress(numbers, lines)), "\n".join(filter(None, lines))

    def _split(self, line: str) -> list[str]:
        separator = self.header.separator
        row = split_line(line, separator)
        if len(row) > self._width and "(" in line:  # a vector printed as (x, y, z), unquoted
            return split_line(BRACKETED.sub(r'"\g<0>"', line), separator)
        return row

    def _fitted(self, row: list[str]) -> list[str]:
        """Without empty cells past the last column; and with those that a ragged row leaves out."""
        if self._ragged:
            row = row + [""] * (self._width - len(row))
        return row if "".join(row[self._width :]).strip() else row[: self._width]

    def _row(self, number: int, line: str) -> list[str]:
        """Its cells; or none, if it does not fit."""
        unclosed = line.count('"') % 2
        found = self._split(line)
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
        return []
