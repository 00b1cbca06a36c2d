"""Writing files without ever spoiling one."""

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from modvr.core.errors import ModvrError

if TYPE_CHECKING:
    import pandas as pd

RECORDING_ENDINGS = (".data", ".trial.json", ".track.csv")


def check_output(path: Path, *, overwrite: bool, inputs: Iterable[Path | None] = ()) -> None:
    """Refuse, before any work is done, an output that would destroy something or cannot be written."""
    if path.name.casefold().endswith(RECORDING_ENDINGS):
        raise ModvrError(f"{path}: that ending is a recording's; choose another name for the result")
    if path.exists():
        if not path.is_file():
            raise ModvrError(f"{path} is not a file; give the name of a file to write")
        if any(source and source.exists() and path.samefile(source) for source in inputs):
            raise ModvrError(f"{path} is an input; choose another name for the result")
        if path.stat().st_size and not overwrite:
            raise ModvrError(f"{path} exists; choose another name, or allow it with --overwrite")
    folder = next(parent for parent in path.resolve().parents if parent.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise ModvrError(f"{path} cannot be written: {folder} is not a folder that you may write to")


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """A hidden name to write to. The file gets its real name only once it is complete."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name[:40]}.{secrets.token_hex(4)}.part")
    try:
        yield partial
        with partial.open("rb+") as file:
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise ModvrError(f"{path} could not be written: {error.strerror or error}") from error
    finally:
        partial.unlink(missing_ok=True)


def write_table(table: "pd.DataFrame", path: Path) -> None:
    """Write CSV in which a user's text cannot become a spreadsheet's formula."""
    texts = table.select_dtypes(exclude=["number", "bool"]).columns
    safe = table.assign(**{name: table[name].astype(object).map(_as_text) for name in texts})
    with atomic(path) as partial:
        safe.to_csv(partial, index=False, lineterminator="\n")


def _as_text(value: object) -> object:
    if isinstance(value, str):
        return f"'{value}" if value.startswith(("=", "+", "-", "@")) else value
    return "" if value is None else str(value)
