"""Finding a table's header as people and programs save it: under a title, and with any usual separator."""

import csv
import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

from modvr.core.errors import InputError
from modvr.io.cells import CLOCK, is_number
from modvr.io.paths import in_any_case
from modvr.io.text import read_text

SEPARATORS = ",;\t| "
HEADER_WITHIN_LINES = 100
HEADER_WITHIN_BYTES = 2**16
BIDS_DATA = "_motion.tsv"
BIDS_NAMES = "_channels.tsv"
BIDS_SIDECAR = "_motion.json"


@dataclass(frozen=True)
class Header:
    """The names of a table's columns, and the line that its rows come after.

    A column is asked for by its name, `name#2` for the second of that name, or `name|other` for either.
    Letter case, spaces, dots, dashes and underscores do not matter.
    """

    path: Path
    line: int
    separator: str
    titles: tuple[str, ...]
    in_file: bool = True
    """False for a table whose first line is already a row."""
    rate_hz: float | None = None
    """Of its rows, where a sidecar gives that."""

    @cached_property
    def _names(self) -> list[str]:
        return [plain_name(title) for title in self.titles]

    @cached_property
    def unique_names(self) -> list[str]:
        """A name for each column that asks for that one alone. It is empty for a column with no title."""
        names = []
        for column, (title, plain) in enumerate(zip(self.titles, self._names, strict=True)):
            repeated = title and self._names.count(plain) > 1
            names.append(f"{title}#{self._names[: column + 1].count(plain)}" if repeated else title)
        return names

    def _matches(self, name: str) -> list[int]:
        for option in name.split("|"):
            stem, place = (
                match.groups() if (match := re.fullmatch(r"(.+)#([1-9][0-9]{0,3})", option)) else (option, 0)
            )
            plain = plain_name(stem)
            found = [i for i, own in enumerate(self._names) if own == plain]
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


def headers(path: Path) -> list[Header]:
    """Every way of reading a header near the top of a file, the likeliest first.

    Where rows of numbers begin with no header above them, their columns are called 1, 2 and so on.
    """
    if path.name.casefold().endswith(BIDS_DATA):
        return [_bids_header(path)]
    lines = read_text(path, HEADER_WITHIN_BYTES).splitlines()[:HEADER_WITHIN_LINES]
    found = []
    first_rows: dict[str, Header] = {}
    for number, line in enumerate(lines, start=1):
        known = "".join(first_rows)
        if known and not line.strip(f"0123456789.-{known}"):
            continue  # one more row of numbers tells nothing new
        for separator in SEPARATORS:
            titles = [cell.strip() for cell in split_line(line.lstrip("# "), separator)]
            while titles and not titles[-1]:
                titles.pop()
            if len(titles) < 2:
                continue
            numeric = sum(is_number(title) or bool(CLOCK.fullmatch(title)) for title in titles)
            if numeric < len(titles) / 2:
                found.append(Header(path, number, separator, tuple(titles)))
            elif len(titles) > 2 and separator not in first_rows:
                numbered = tuple(str(column + 1) for column in range(len(titles)))
                first_rows[separator] = Header(path, number - 1, separator, numbered, in_file=False)
    found.sort(key=lambda header: (header.separator == " ", -sum(map(bool, header.titles))))
    # A comma may be a decimal mark, and a space may follow any separator.
    bare = next((first_rows[separator] for separator in ";\t|, " if separator in first_rows), None)
    if bare is None or any(_heads(header, bare) for header in found):
        return found
    return [bare, *found]


def _heads(header: Header, rows: Header) -> bool:
    """Whether it could be the header of those rows. A row may have cells that hold several numbers."""
    enough = len(header.titles) >= (len(rows.titles) if rows.separator == " " else 2)
    return header.line <= rows.line and enough and (header.separator != " " or rows.separator == " ")


def likeliest_header(path: Path) -> Header:
    if not (found := headers(path)):
        raise InputError(path, "this is not a table: no line near its top names its columns", 1)
    return found[0]


def find_header(path: Path, required: Sequence[str]) -> Header:
    found = headers(path)
    for header in found:
        if header.has(required):
            return header
    for header in found:
        missing = [name for name in required if not header.has([name])]
        if len(missing) < len(required) / 2:
            raise InputError(path, f"there is no column {missing[0]!r}", header.line)
    raise InputError(path, f"no header names the columns {', '.join(required)}", 1)


def split_line(line: str, separator: str) -> list[str]:
    if '"' not in line:
        return line.split(None if separator == " " else separator)
    return next(csv.reader([line[: csv.field_size_limit()]], delimiter=separator, skipinitialspace=True))


def joined_line(cells: list[str], separator: str) -> str:
    """The line that `split_line` makes these cells of."""
    line = separator.join(cells)
    if '"' not in line and line.count(separator) < len(cells) and (separator != " " or all(cells)):
        return line
    return separator.join('"' + cell.replace('"', '""') + '"' for cell in cells)


@lru_cache(maxsize=4096)
def plain_name(name: str) -> str:
    return re.sub(r"[\s_.-]+", "", name.casefold())


def _bids_header(path: Path) -> Header:
    """Motion-BIDS names the columns in one file beside the table, and gives their rate in another."""
    stem = path.name[: -len(BIDS_DATA)]
    channels = in_any_case(path.with_name(stem + BIDS_NAMES))
    if not channels.exists():
        raise InputError(path, f"its columns should be named beside it in {channels.name}, which is missing")
    own = find_header(channels, ["name"])
    rows = [
        split_line(line, own.separator)
        for line in read_text(channels).splitlines()[own.line :]
        if line.strip()
    ]
    column = own.index("name")
    titles = tuple("".join(row[column : column + 1]).strip() for row in rows)
    return Header(
        path, 0, "\t", titles, rate_hz=_sidecar_rate_hz(in_any_case(path.with_name(stem + BIDS_SIDECAR)))
    )


def _sidecar_rate_hz(sidecar: Path) -> float | None:
    """None where there is no usable one, which matters only to a table with no clock of its own."""
    try:
        content = json.loads(read_text(sidecar))
        rates = [content.get(key) for key in ("SamplingFrequencyEffective", "SamplingFrequency")]
    except InputError, ValueError, AttributeError, RecursionError:
        return None
    return next((float(rate) for rate in rates if isinstance(rate, int | float) and 0 < rate < 1e6), None)
