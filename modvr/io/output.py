"""Writing files without ever spoiling one."""

import glob
import os
import re
import secrets
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path

lazy import pandas as pd

from modvr.core.errors import ModvrError
from modvr.io.decision_log import LOG_ENDINGS

RECORDING_ENDINGS = (".data", ".trial.json", ".track.csv", ".gaze.csv", ".mat")
TABLE_ENDINGS = (".csv", ".tsv", ".txt")
ABANDONED_S = 600
OVERWRITE = "--overwrite (in Python, overwrite=True)"


def check_output(path: Path, *, overwrite: bool, inputs: Iterable[Path] = ()) -> None:
    """Refuse, before any work is done, an output that would destroy something or cannot be written."""
    if path.name.casefold().endswith(RECORDING_ENDINGS + LOG_ENDINGS):
        raise ModvrError(f"{path}: that ending is a recording's; choose another name for the result")
    if path.exists():
        if not path.is_file():
            raise ModvrError(f"{path} is not a file; give the name of a file to write")
        if any(source.exists() and path.samefile(source) for source in inputs):
            raise ModvrError(f"{path} is an input; choose another name for the result")
        if path.stat().st_size and not overwrite:
            raise ModvrError(f"{path} exists; choose another name, or allow it with {OVERWRITE}")
    _check_writable(path)


def check_output_folder(folder: Path, *, overwrite: bool) -> None:
    if folder.exists() and not folder.is_dir():
        raise ModvrError(f"{folder} is not a folder; give the name of a folder to write")
    if not overwrite and any(folder.glob("[!.]*")):
        raise ModvrError(
            f"{folder} is not empty; choose another, or allow replacing results with {OVERWRITE}"
        )
    _check_writable(folder / "report.html")


def _check_writable(path: Path) -> None:
    folder = next(parent for parent in path.resolve().parents if parent.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise ModvrError(f"{path} cannot be written: {folder} is not a folder that you may write to")


def file_name(label: object) -> str:
    """A user's label as part of a name that any system accepts, and that stays in its folder."""
    name = re.sub(r"[^\w-]+", "-", "unknown" if label is None else str(label))[:150]
    is_device_on_windows = re.fullmatch(r"(?i)con|prn|aux|nul|(com|lpt)\d", name)
    return f"{name}-" if is_device_on_windows else name


def unused_name(path: Path) -> Path:
    """`NAME (2).ENDING`, or with the first higher number that nothing has yet."""
    ending = next(
        (end for end in RECORDING_ENDINGS if path.name.endswith(end)), "" if path.is_dir() else path.suffix
    )
    names = (path.with_name(f"{path.name.removesuffix(ending)} ({number}){ending}") for number in count(2))
    return next(name for name in names if not name.exists())


def remove_leftovers(path: Path) -> None:
    """Hidden parts of this file or folder that a killed process left behind."""
    pattern = f".{glob.escape(path.name[:40])}.????????.part"
    for part in [*path.parent.glob(pattern), *path.glob(pattern)]:
        with suppress(OSError):
            if time.time() - part.stat().st_mtime > ABANDONED_S:
                shutil.rmtree(part) if part.is_dir() else part.unlink()


def _hidden_part(path: Path, folder: Path) -> Path:
    return folder / f".{path.name[:40]}.{secrets.token_hex(4)}.part"


def _kept_aside(finished: Path, path: Path, error: OSError) -> ModvrError:
    """Give a finished result another name, since its own cannot be had, and say where it is."""
    for other in (unused_name(path), unused_name(finished.with_name(path.name)), finished):
        with suppress(OSError):
            finished.rename(other)
            break
    return ModvrError(
        f"{error.filename2 or error.filename or path} could not be replaced ({error.strerror or error}); "
        f"is it open in another program? Nothing was changed, and the finished result is in {other}"
    )


@contextmanager
def _writing(path: Path, partial: Path) -> Iterator[None]:
    """If the writing does not finish, its hidden part goes."""
    try:
        yield
    except BaseException as error:
        with suppress(OSError):
            shutil.rmtree(partial) if partial.is_dir() else partial.unlink()
        if isinstance(error, OSError):
            raise ModvrError(f"{path} could not be written: {error.strerror or error}") from error
        raise


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """A hidden name to write to. The file gets its real name only once it is complete."""
    path = path.resolve()
    partial = _hidden_part(path, path.parent)
    with _writing(path, partial):
        path.parent.mkdir(parents=True, exist_ok=True)
        yield partial
        with partial.open("rb+") as file:
            os.fsync(file.fileno())
    try:
        partial.replace(path)
    except OSError as error:  # Windows refuses while a player or a spreadsheet has the old file open
        raise _kept_aside(partial, path, error) from error


@contextmanager
def scratch_folder(path: Path) -> Iterator[Path]:
    """A hidden folder for the pieces of a result. It is beside the result, since that disk must have room."""
    path = path.resolve()
    folder = _hidden_part(path, path.parent)
    try:
        folder.mkdir()
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def atomic_folder(folder: Path, outdated: Iterable[str]) -> Iterator[Path]:
    """A hidden folder to write in, whose files move into `folder` only once all are complete: all or none.

    Files there with `outdated` names go too, so that no earlier result passes for a new one.
    """
    folder = folder.resolve()
    partial = _hidden_part(folder, folder if folder.exists() else folder.parent)
    with _writing(folder, partial):
        partial.mkdir(parents=True)
        yield partial
    try:
        if folder.exists():
            _move_in(partial, folder, outdated)
        else:
            partial.rename(folder)
    except OSError as error:
        raise _kept_aside(partial, folder, error) from error


def _move_in(partial: Path, folder: Path, outdated: Iterable[str]) -> None:
    """If one file cannot be replaced, the others are put back, and `partial` is whole again."""
    new = sorted(file.name for file in partial.iterdir())
    backups = _hidden_part(folder, folder)
    with ExitStack() as undo:
        backups.mkdir()
        undo.callback(shutil.rmtree, backups, ignore_errors=True)
        for name in [*new, *sorted(set(outdated) - set(new))]:
            if (folder / name).is_file():
                shutil.copy2(folder / name, backups / name)  # a copy, so that a kill leaves none missing
            if name in new:
                (partial / name).replace(folder / name)
            else:
                (folder / name).unlink(missing_ok=True)
            if (backups / name).exists():
                undo.callback((backups / name).replace, folder / name)
            if name in new:
                undo.callback((folder / name).replace, partial / name)
        undo.pop_all()
    for leftover in (backups, partial):
        shutil.rmtree(leftover, ignore_errors=True)


def write_table(table: pd.DataFrame, path: Path) -> None:
    with atomic(path) as partial:
        _defused(table).to_csv(partial, index=False, lineterminator="\n")


def table_text(table: pd.DataFrame) -> str:
    """To paste into a spreadsheet."""
    return _defused(table).to_csv(sep="\t", index=False, lineterminator="\n")


def _defused(table: pd.DataFrame) -> pd.DataFrame:
    """In which a user's text cannot become a spreadsheet's formula."""
    texts = table.select_dtypes(exclude=["number", "bool"]).columns
    return table.assign(
        **{
            name: table[name].astype(object).astype("category").map(_as_text, na_action="ignore")
            for name in texts
        }
    )


def _as_text(value: object) -> object:
    if isinstance(value, str):
        return f"'{value}" if value.startswith(("=", "+", "-", "@")) else value
    return str(value)
