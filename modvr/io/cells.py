"""From a column's text to numbers."""

import re
from collections.abc import Callable
from contextlib import suppress
from itertools import chain

import numpy as np

from modvr.core.arrays import Floats
from modvr.io.text import quoted

Converter = Callable[[list[str]], np.ndarray]
WORDS = dict.fromkeys(("", "na", "n/a", "#n/a", "null", "none"), "nan") | {"true": "1", "false": "0"}
PLAIN_MARKS = str.maketrans(",．−－＋", "..--+")
MOST_PARTS = 16
AROUND_PARTS = re.compile(r"[()\[\]{}<>]|[A-Za-z]+[ \t]*[=:]")
"""The brackets and names in a cell that holds several numbers."""
ACCOUNTANTS_MINUS = re.compile(r"\s*(\([0-9]+[.,][0-9]+\)|[0-9]+[.,][0-9]+-)\s*")
CLOCK = re.compile(
    r"""\s*(?:
        (?:[0-9]{1,4}[-/.]\w{1,3}[-/.][0-9]{1,4}\.?,?[\sT_]+)?  # a date
        (?:(?P<hours>[0-9]{1,2}):)? (?P<minutes>[0-9]{1,3}):(?P<seconds>[0-9]{1,2})
        (?:[.,:](?P<fraction>[0-9]+))?
    |
        (?:  # a time as in a file's name or Unreal's log, which needs a date or dashes to be no plain number
            [0-9]{4}[-_.]?[0-9]{2}[-_.]?[0-9]{2}[\sT_-] | (?=[0-9]{2}[-_][0-9]{2}[-_][0-9]{2}(?:[-_.,]|\s*$))
        )
        (?P<file_hours>[0-9]{2})[-_.]?(?P<file_minutes>[0-9]{2})[-_.]?(?P<file_seconds>[0-9]{2})
        (?:[-_.,:](?P<file_fraction>[0-9]+))?
    )
    \s*(?P<half>[AP]M)? \s*(?:Z|UTC|GMT)?
    \s*(?:(?P<zone_hours>[-+][0-9]{2}):?(?P<zone_minutes>[0-9]{2})?)?\s*""",
    re.VERBOSE | re.IGNORECASE,
)
NUMBER = re.compile(r"[-+−(\[]*[0-9.,]+([eE][-+]?[0-9]+)?[)\]]*")
PLAIN_NUMBER = re.compile(r"\s*[-+]?[0-9.,]+\s*")
HUNDREDS = re.compile(r"[-+]?[1-9][0-9]{2}(\.[0-9]{0,2})?")
GROUPED = {
    mark: re.compile(rf"[-+]?[1-9][0-9]{{0,2}}(\{mark}[0-9]{{3}})+(\{other}[0-9]+)?")
    for mark, other in (",.", ".,")
}
"""Numbers that could be written with that mark between their thousands."""


class BadCellError(Exception):
    """It tells of the first of some cells that cannot be read."""

    def __init__(self, rows: list[int], cells: list[str], cause: str) -> None:
        self.rows = rows
        self.cell = quoted(cells[rows[0]])
        self.cause = cause


class ColumnStyleError(BadCellError):
    """No one cell is at fault, so passing over some would not help."""


def is_number(cell: str) -> bool:
    return bool(NUMBER.fullmatch(cell))


def text(cells: list[str]) -> np.ndarray:
    return np.array([cell.strip() for cell in cells], dtype=object)


def numbers(cells: list[str]) -> Floats:
    """NaN for an empty cell, and 1 and 0 for true and false."""
    try:
        return np.array(cells, dtype=float)
    except ValueError:
        joined = re.sub(r"(?<=[0-9])[ '’\xa0\u202f](?=[0-9]{3}\b)", "", "\n".join(cells).casefold())
    values = np.empty(len(cells))
    bad = []
    for row, cell in enumerate(joined.translate(PLAIN_MARKS).split("\n")):
        try:
            values[row] = float(WORDS.get(cell.strip(), cell))
        except ValueError:
            bad.append(row)
    if signed := [row for row in bad if ACCOUNTANTS_MINUS.fullmatch(cells[row])]:
        cause = "is not a number; if it is negative, save the table with minus signs in front"
        raise ColumnStyleError(signed, cells, cause)
    if bad:
        raise BadCellError(bad, cells, "is not a number")
    if "." in joined and "," in joined:
        with_comma = [row for row, cell in enumerate(cells) if "," in cell]
        raise ColumnStyleError(
            with_comma, cells, "is ambiguous: the column has both points and commas as decimal marks"
        )
    return values


def exact_numbers(cells: list[str]) -> np.ndarray:
    """Whole numbers stay whole: some clocks count ticks near 6e17, which floats cannot tell apart."""
    try:
        return np.array([cell.removesuffix(".0") for cell in cells], dtype=np.int64)
    except ValueError, OverflowError:
        return numbers(cells)


def may_be_rounded(values: np.ndarray) -> bool:
    """Whether they are floats so large that they cannot hold every whole number."""
    return values.dtype.kind == "f" and bool((np.abs(values) >= 2**53).any())


def thousands_marks(columns: list[list[str]]) -> list[str]:
    """For some cells of each of a table's columns, the mark between its thousands, or "" if it has none.

    "1,200" alone could be either. It is 1200 if its column also has 800 or 1,200,000, or if the table's
    decimal mark is the point.
    """
    if not any("," in cell or cell.count(".") > 1 for column in columns for cell in column):
        return [""] * len(columns)
    numeric = [[cell.strip() for cell in column if PLAIN_NUMBER.fullmatch(cell)] for column in columns]
    decimal = [
        {
            mark
            for mark in GROUPED
            for cell in column
            if cell.count(mark) == 1 and not GROUPED[mark].fullmatch(cell)
        }
        for column in numeric
    ]
    in_table = set().union(*decimal)

    def mark_of(column: list[str], own_decimal: set[str]) -> str:
        for mark, other in (",.", ".,"):
            if mark in own_decimal or not any(map(GROUPED[mark].fullmatch, column)):
                continue
            hundreds = any(map(HUNDREDS.fullmatch, column))
            certain = any(cell.count(mark) > 1 or (mark in cell and other in cell) for cell in column)
            if mark == ",":
                likely = mark not in in_table and (hundreds or other in in_table - own_decimal)
            else:
                likely = in_table == {other} and hundreds
            if certain or likely:
                return mark
        return ""

    return [mark_of(column, own) for column, own in zip(numeric, decimal, strict=True)]


def packed(cells: list[str]) -> Floats:
    """Cells such as `(1.0, 2.0, 3.0)`, by row and part, padded with NaN."""
    insides = AROUND_PARTS.sub(" ", "\n".join(cells)).split("\n")
    parts = [_parts(inside.strip()) for inside in insides]
    counts = np.array(list(map(len, parts)))
    table = np.full((len(cells), MOST_PARTS), np.nan)
    if counts.max(initial=0) <= MOST_PARTS:
        with suppress(BadCellError):
            table[np.arange(MOST_PARTS) < counts[:, None]] = numbers(list(chain.from_iterable(parts)))
            return table
    bad = []
    for row, own in enumerate(parts):
        try:
            table[row, : len(own)] = numbers(own)
        except BadCellError, ValueError:
            bad.append(row)
    if bad:
        raise BadCellError(bad, cells, f"is not a list of up to {MOST_PARTS} numbers")
    return table


def _parts(inside: str) -> list[str]:
    if ";" in inside or "|" in inside:
        return inside.replace("|", ";").split(";")
    if inside.count(", ") == inside.count(" "):  # the usual case, which needs no pattern
        return inside.split(", " if " " in inside else ",")
    return re.split(r",?\s+", inside)


def part_names(cell: str) -> list[str]:
    """The names of the numbers in a cell such as `P=1 Y=2 R=3`, in lower case."""
    return re.findall(r"([a-z]+)\s*[=:]", cell.casefold())


def count_parts(cell: str) -> int:
    """How many numbers a cell holds. One comma alone is a decimal mark."""
    try:
        return (
            1 if re.fullmatch(r"[-+]?[0-9]*,[0-9]+", cell.strip()) else int((~np.isnan(packed([cell]))).sum())
        )
    except BadCellError:
        return 1
