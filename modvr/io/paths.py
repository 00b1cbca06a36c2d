"""Finding a file that another one names."""

from functools import lru_cache
from pathlib import Path


def in_any_case(path: Path) -> Path:
    """The file of that name in any letter case, so that a folder made on Windows or macOS opens on Linux too.

    If there is none, it is the path as it was given.
    """
    if path.exists() or not path.parent.is_dir():
        return path
    names = _names_in(path.parent.absolute(), path.parent.stat().st_mtime_ns)
    return path.parent / names.get(path.name.casefold(), path.name)


@lru_cache(maxsize=1)
def _names_in(folder: Path, changed_ns: int) -> dict[str, str]:
    """By their lower case. It is kept until the folder changes, since thousands of trials may share one."""
    return {file.name.casefold(): file.name for file in sorted(folder.iterdir(), reverse=True)}
