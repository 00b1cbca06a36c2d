"""Some thousands of a table's rows, from which a column is taken as text or as numbers.

A short table is split into cells by Python. A long one is worth the time that pandas takes to import. pandas
is trusted only with columns in which it finds nothing but plain numbers, so the two give the same result.
"""

import io
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
lazy import pandas as pd

from modvr.core.arrays import Ints

BLOCKS_AHEAD = 2
MISSING = ["", "NaN", "nan", "NA", "N/A", "n/a", "null", "NULL", "None"]
"""The usual spellings of those that `cells.numbers` takes for an empty cell."""


@dataclass(frozen=True, eq=False)
class SplitBlock:
    """Rows as one list of all their cells."""

    lines: Ints
    all_cells: list[str]

    def cells(self, place: int) -> list[str]:
        return self.all_cells[place :: len(self.all_cells) // len(self.lines)]

    def plain_numbers(self, place: int) -> np.ndarray | None:
        return None


@dataclass(frozen=True, eq=False)
class ParsedBlock:
    """Rows as text, each of which has a cell a column.

    Attributes:
        lines: The line of the file that each row is on.
        content: The rows, in UTF-8.
        separator: What stands between cells.
        decimal_mark: The one that the table seems to have.
        numeric: The places of the columns that should hold plain numbers.
        textual: The places of the other columns that will be asked for.
    """

    lines: Ints
    content: bytes
    separator: str
    decimal_mark: str
    numeric: Collection[int]
    textual: Collection[int]

    def cells(self, place: int) -> list[str]:
        return (self._parsed if place in self.textual else self._as_text)[place].tolist()

    def plain_numbers(self, place: int) -> np.ndarray | None:
        """The column as floats, whole numbers or truth values; or None if a cell holds anything else."""
        values = self._parsed[place].to_numpy()
        return values if values.dtype.kind in "fib" else None

    def parsed(self) -> Self:
        """With the slow part of the work done."""
        _ = self._parsed
        return self

    @cached_property
    def _parsed(self) -> pd.DataFrame:
        return self._read(
            usecols=sorted({*self.numeric, *self.textual}),
            dtype=dict.fromkeys(self.textual, object),
            na_values={place: MISSING for place in self.numeric if place not in self.textual},
            decimal=self.decimal_mark,
        )

    @cached_property
    def _as_text(self) -> pd.DataFrame:
        return self._read(usecols=sorted(self.numeric), dtype=object, na_filter=False)

    def _read(self, **options: Any) -> pd.DataFrame:
        return pd.read_csv(
            io.BytesIO(self.content),
            sep=self.separator,
            header=None,
            keep_default_na=False,
            skip_blank_lines=False,
            skipinitialspace=b'"' in self.content,  # as in `split_line`; it halves the speed
            low_memory=False,
            **options,
        )


Block = SplitBlock | ParsedBlock


def parsed_ahead(blocks: Iterable[ParsedBlock]) -> Iterator[ParsedBlock]:
    """The blocks in order. Other threads parse the next few meanwhile, as pandas lets Python go on."""
    with ThreadPoolExecutor(BLOCKS_AHEAD) as threads:
        waiting: deque[Future[ParsedBlock]] = deque()
        for block in blocks:
            waiting.append(threads.submit(block.parsed))
            if len(waiting) > BLOCKS_AHEAD:
                yield waiting.popleft().result()
        for parsing in waiting:
            yield parsing.result()
