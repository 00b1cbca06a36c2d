"""From a column's text to numbers."""

import re
from collections.abc import Callable

import numpy as np

from modvr.core.arrays import Floats
from modvr.io.text import quoted

Converter = Callable[[list[str]], np.ndarray]
WORDS = dict.fromkeys(("", "na", "n/a", "#n/a", "null", "none"), "nan") | {"true": "1", "false": "0"}
MOST_PARTS = 16


class BadCellError(Exception):
    def __init__(self, row: int, cell: str, cause: str) -> None:
        self.row, self.cell, self.cause = row, quoted(cell), cause


def is_number(cell: str) -> bool:
    return bool(re.fullmatch(r"[-+−(\[]*[0-9.,]+([eE][-+]?[0-9]+)?[)\]]*", cell))


def numbers(cells: list[str]) -> Floats:
    """NaN for an empty cell, and 1 and 0 for true and false."""
    try:
        return np.array(cells, dtype=float)
    except ValueError:
        joined = "\n".join(cells).casefold()
    if "." in joined and "," in joined:
        row = next(i for i, cell in enumerate(cells) if "," in cell)
        raise BadCellError(
            row, cells[row], "is ambiguous: the column has both points and commas as decimal marks"
        )
    spelled = [
        WORDS.get(text := cell.strip(), text)
        for cell in joined.replace(",", ".").replace("−", "-").split("\n")
    ]
    values = np.empty(len(cells))
    for row, text in enumerate(spelled):
        try:
            values[row] = float(text)
        except ValueError:
            raise BadCellError(row, cells[row], "is not a number") from None
    return values


def exact_numbers(cells: list[str]) -> np.ndarray:
    """Whole numbers stay whole: some clocks count ticks near 6e17, which floats cannot tell apart."""
    try:
        return np.array([cell.removesuffix(".0") for cell in cells], dtype=np.int64)
    except (ValueError, OverflowError):
        return numbers(cells)


def packed(cells: list[str]) -> Floats:
    """Cells such as `(1.0, 2.0, 3.0)`, by row and part, padded with NaN."""
    table = np.full((len(cells), MOST_PARTS), np.nan)
    for row, cell in enumerate(cells):
        inside = re.sub(r"[()\[\]{}<>]|[A-Za-z]+\s*[=:]", " ", cell).strip()
        parts = re.split(
            r"\s*[;|]\s*" if re.search(r"[;|]", inside) else r",?\s+" if " " in inside else ",", inside
        )
        try:
            table[row, : len(parts)] = numbers(parts)
        except (BadCellError, ValueError):
            raise BadCellError(row, cell, f"is not a list of up to {MOST_PARTS} numbers") from None
    return table


def count_parts(cell: str) -> int:
    """How many numbers a cell holds. One comma alone is a decimal mark."""
    try:
        return (
            1 if re.fullmatch(r"[-+]?[0-9]*,[0-9]+", cell.strip()) else int((~np.isnan(packed([cell]))).sum())
        )
    except BadCellError:
        return 1
