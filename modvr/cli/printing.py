"""Tables and progress in the terminal."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from modvr.api.notices import printable
from modvr.core.progress import Progress, silent


def say(text: str) -> None:
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"  # a stream in memory has none
    print(printable(text).encode(encoding, "replace").decode(encoding))


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield silent
        return
    from rich.console import Console
    from rich.progress import Progress as Bar

    with Bar(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(title, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def show_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Plain aligned columns, which stay whole in a narrow terminal and in a pipe."""
    cells = [["-" if cell is None else str(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        say("  ".join(cell.rjust(width) for cell, width in zip(row, widths, strict=True)).rstrip())
