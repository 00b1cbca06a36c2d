"""Numeric columns from a table as people save it: any usual separator, letter case or decimal mark."""

import csv
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from modvr.core.arrays import Floats, Mask
from modvr.core.errors import InputError
from modvr.io.text import quoted, read_text

SEPARATORS = ",;\t| "
MISSING = {"", "na", "n/a", "#n/a", "null", "none"}
HEADER_WITHIN_LINES = 100


@dataclass(frozen=True, eq=False)
class Table:
    path: Path
    columns: dict[str, Floats]
    """NaN where a cell is empty."""
    lines: Sequence[int]
    """The line of the file that each row is on."""
    header_line: int

    def __getitem__(self, rows: Mask) -> "Table":
        columns = {name: values[rows] for name, values in self.columns.items()}
        return Table(self.path, columns, np.array(self.lines)[rows].tolist(), self.header_line)

    def require(self, fine: Mask, cause: str) -> None:
        """Refuse the file at the first row that is not fine."""
        if not fine.all():
            raise InputError(self.path, cause, self.lines[int(fine.argmin())])


def read_table(path: Path, required: Sequence[str], optional: Collection[str]) -> Table:
    """The named columns. Lines above the header, empty rows and other columns are passed over."""
    text = read_text(path).splitlines()
    header_line, separator, header = _find_header(path, text, required, optional)
    wanted = [name for name in header if name in required or name in optional]
    if repeated := [name for name in wanted if wanted.count(name) > 1]:
        raise InputError(path, f"two columns are called {repeated[0]!r}", header_line)

    rows, lines = [], []
    reader = csv.reader(text[header_line:], delimiter=separator, skipinitialspace=True)
    try:
        for row in reader:
            if not "".join(row).strip():
                continue
            if len(row) < len(header) or "".join(row[len(header) :]).strip():
                hint = "is it cut off?" if len(row) < len(header) else "are commas also its decimal marks?"
                raise csv.Error(f"the row has {len(row)} values for {len(header)} columns; {hint}")
            rows.append(row)
            lines.append(header_line + reader.line_num)
    except csv.Error as error:
        raise InputError(path, str(error), header_line + reader.line_num) from None
    if not rows:
        raise InputError(path, "there are no rows under the header", header_line)
    cells = list(zip(*rows, strict=False))
    columns = {name: _numbers(path, name, cells[header.index(name)], lines) for name in wanted}
    return Table(path, columns, lines, header_line)


def _find_header(
    path: Path, text: list[str], required: Sequence[str], optional: Collection[str]
) -> tuple[int, str, list[str]]:
    known = {_plain(name): name for name in (*required, *optional)}
    for number, line in enumerate(text[:HEADER_WITHIN_LINES], start=1):
        for separator in SEPARATORS:
            cells = next(
                csv.reader([line[: csv.field_size_limit()]], delimiter=separator, skipinitialspace=True)
            )
            names = [known.get(plain := _plain(cell), plain) for cell in cells]
            while names and not names[-1]:
                names.pop()
            if set(required) <= set(names):
                return number, separator, names
    raise InputError(path, f"no header names the columns {', '.join(required)}", 1)


def _plain(name: str) -> str:
    return re.sub(r"[\s_.-]+", "", name.casefold())


def _numbers(path: Path, name: str, cells: Sequence[str], lines: Sequence[int]) -> Floats:
    try:
        return np.array(cells, dtype=float)
    except ValueError:
        pass  # some cells are empty, or spelled another way
    has_point = any("." in cell for cell in cells)
    values = np.empty(len(cells))
    for i, cell in enumerate(cells):
        if has_point and "," in cell:
            cause = f"{quoted(cell)} is ambiguous: column {name} has both points and commas as decimal marks"
            raise InputError(path, cause, lines[i])
        try:
            spelled = cell.strip().casefold().replace(",", ".").replace("−", "-")
            values[i] = np.nan if spelled in MISSING else float(spelled)
        except ValueError:
            raise InputError(path, f"{quoted(cell)} in column {name} is not a number", lines[i]) from None
    return values
