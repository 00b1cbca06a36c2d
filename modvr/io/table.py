"""Tables as people and programs save them: any usual separator, letter case or decimal mark."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from modvr.core.arrays import Ints, Mask
from modvr.core.errors import InputError
from modvr.io.cells import BadCellError, Converter, count_parts, is_number
from modvr.io.text import read_text

SEPARATORS = ",;\t| "
HEADER_WITHIN_LINES, HEADER_WITHIN_BYTES = 100, 2**16
ROWS_AT_ONCE, ROW_BYTES = 1000, 1000
BRACKETED = re.compile(r'(?<!")\([^()"]*\)')
BIDS_DATA, BIDS_NAMES = "_motion.tsv", "_channels.tsv"


@dataclass(frozen=True, eq=False)
class Table:
    path: Path
    columns: dict[str, np.ndarray]
    lines: Ints
    """The line of the file that each row is on."""

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, rows: Mask | Ints) -> "Table":
        return Table(
            self.path, {name: values[rows] for name, values in self.columns.items()}, self.lines[rows]
        )

    def require(self, fine: Mask, cause: str) -> None:
        """Refuse the file at the first row that is not fine."""
        if not fine.all():
            raise InputError(self.path, cause, int(self.lines[fine.argmin()]))


@dataclass(frozen=True)
class Header:
    """A line that may name a table's columns.

    A column is asked for by its name, `name#2` for the second of that name, or `name|other` for either.
    Letter case, spaces, dots, dashes and underscores do not matter.
    """

    path: Path
    line: int
    separator: str
    titles: tuple[str, ...]

    @cached_property
    def _names(self) -> list[str]:
        return [_plain(title) for title in self.titles]

    def _matches(self, name: str) -> list[int]:
        for option in name.split("|"):
            stem, place = (
                match.groups() if (match := re.fullmatch(r"(.+)#([1-9][0-9]{0,3})", option)) else (option, 0)
            )
            found = [i for i, own in enumerate(self._names) if own == _plain(stem)]
            if found := found[int(place) - 1 : int(place)] if place else found:
                return found
        return []

    def has(self, names: Iterable[str]) -> bool:
        return all(map(self._matches, names))

    def index(self, name: str) -> int:
        first, *others = self._matches(name) or [-1]
        if first < 0 or others:
            twice = f"two columns are called {name!r}; a profile can choose one as '{name}#1' or '{name}#2'"
            raise InputError(self.path, twice if others else f"there is no column {name!r}", self.line)
        return first

    def choices(self) -> list[str]:
        """Every name that can be asked for, with `name[0]` and so on where a cell holds several numbers."""
        names, first_row = [], next(self._blocks(1), (0, [""] * len(self.titles)))[1]
        for i, (title, cell) in enumerate(zip(self.titles, first_row, strict=False)):
            same = [j for j, name in enumerate(self._names) if name == self._names[i]]
            name, parts = title + f"#{same.index(i) + 1}" * (len(same) > 1), count_parts(cell)
            names += [f"{name}[{part}]" for part in range(parts)] if parts > 1 else [name] * bool(title)
        return names

    def read(
        self, converters: Mapping[str, Converter], most_rows: int | None = None, *, ragged: bool = False
    ) -> Table:
        """The named columns, each through its converter. With `ragged`, a row may stop early."""
        places, width = {name: self.index(name) for name in converters}, len(self.titles)
        blocks: list[list[np.ndarray]] = []
        lines = []
        for numbers, cells in self._blocks(most_rows, ragged):
            lines.append(np.array(numbers))
            blocks.append([])
            for name, place in places.items():
                try:
                    blocks[-1].append(converters[name](cells[place::width]))
                except BadCellError as error:
                    cause = f"{error.cell} in column {self.titles[place]} {error.cause}"
                    raise InputError(self.path, cause, numbers[error.row]) from None
        if not blocks:
            raise InputError(self.path, "there are no rows under the header", self.line)
        columns = {
            name: np.concatenate(parts) for name, parts in zip(places, zip(*blocks, strict=True), strict=True)
        }
        return Table(self.path, columns, np.concatenate(lines))

    def _blocks(self, most_rows: int | None, ragged: bool = False) -> Iterator[tuple[list[int], list[str]]]:
        """Some rows at a time: their lines, and all their cells in one list."""
        text, separator = (
            read_text(self.path, most_rows and HEADER_WITHIN_BYTES + most_rows * ROW_BYTES),
            self.separator,
        )
        lines, blank = text.splitlines(), f'{separator} \t"'
        plain = separator != " " and '"' not in text
        del text
        filled = [
            number for number, line in enumerate(lines, start=1) if number > self.line and line.strip(blank)
        ][:most_rows]
        for first in range(0, len(filled), ROWS_AT_ONCE):
            numbers = filled[first : first + ROWS_AT_ONCE]
            block = [lines[number - 1] for number in numbers]
            if plain and all(line.count(separator) == len(self.titles) - 1 for line in block):
                yield numbers, separator.join(block).split(separator)
            else:
                yield (
                    numbers,
                    [cell for number in numbers for cell in self._cells(lines[number - 1], number, ragged)],
                )

    def _cells(self, line: str, number: int, ragged: bool) -> list[str]:
        width = len(self.titles)
        if "(" in line and line.count(self.separator) >= width:  # a vector printed as (x, y, z), unquoted
            line = BRACKETED.sub(r'"\g<0>"', line)
        cells = _split(line, self.separator)
        cells += [""] * (width - len(cells)) * (ragged and line.count('"') % 2 == 0)
        if len(cells) < width or "".join(cells[width:]).strip():
            hint = "is it cut off?" if len(cells) < width else "are commas also its decimal marks?"
            hint = "a cell may not have a line break in it" if line.count('"') % 2 else hint
            raise InputError(
                self.path, f"the row has {len(cells)} values for {width} columns; {hint}", number
            )
        return cells[:width]


def headers(path: Path) -> list[Header]:
    """Every way of reading a header near the top of a file, the likeliest first."""
    if path.name.casefold().endswith(BIDS_DATA):
        sidecar = path.with_name(path.name[: -len(BIDS_DATA)] + BIDS_NAMES)
        if not sidecar.exists():
            raise InputError(
                path, f"its columns should be named beside it in {sidecar.name}, which is missing"
            )
        return [
            Header(
                path, 0, "\t", tuple(find_header(sidecar, ["name"]).read({"name": np.array}).columns["name"])
            )
        ]
    found = []
    for number, line in enumerate(
        read_text(path, HEADER_WITHIN_BYTES).splitlines()[:HEADER_WITHIN_LINES], start=1
    ):
        for separator in SEPARATORS:
            titles = [cell.strip() for cell in _split(line.lstrip("# "), separator)]
            while titles and not titles[-1]:
                titles.pop()
            if len(titles) > 1 and sum(map(is_number, titles)) < len(titles) / 2:
                found.append(Header(path, number, separator, tuple(titles)))
    return sorted(found, key=lambda header: (header.separator == " ", -sum(map(bool, header.titles))))


def likeliest_header(path: Path) -> Header:
    if not (found := headers(path)):
        raise InputError(path, "this is not a table: no line near its top names its columns", 1)
    return found[0]


def find_header(path: Path, required: Sequence[str]) -> Header:
    for header in headers(path):
        if header.has(required):
            return header
    raise InputError(path, f"no header names the columns {', '.join(required)}", 1)


def _split(line: str, separator: str) -> list[str]:
    if '"' not in line:
        return line.split(None if separator == " " else separator)
    return next(csv.reader([line[: csv.field_size_limit()]], delimiter=separator, skipinitialspace=True))


def _plain(name: str) -> str:
    return re.sub(r"[\s_.-]+", "", name.casefold())
