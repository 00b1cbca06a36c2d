"""Results kept on disk, under a digest of all that they were worked out from, modvr's own code included.

Nothing here can fail a piece of work: what cannot be read is worked out again, and what cannot be written
is not kept.
"""

import os
import pickle
import sys
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from modvr.core.digest import DIGEST_BYTES, digest_of
from modvr.core.errors import ModvrError
from modvr.io.output import atomic

MOST_BYTES = 200 * 2**20
"""Beyond this, the results that have gone unused for longest are removed."""
BLOCK_BYTES = 4096
"""A small file takes this much of the disk."""
ENDING = ".result"
LIBRARIES = ("numpy", "scipy", "numba", "pandas", "shapely")
SOURCE = Path(__file__).parents[1]


def cache_folder() -> Path:
    if own := os.environ.get("MODVR_DATA_DIR"):
        return Path(own) / "cache"
    return user_cache_path("modvr", appauthor=False) / "results"


def _source_digest() -> bytes:
    """A version number would miss what is edited in a checkout."""
    files = sorted(SOURCE.rglob("*.py"))
    return digest_of([file.read_bytes() for file in files])


_SOURCE_AT_START = _source_digest()


@cache
def _surroundings() -> tuple[str, ...]:
    return sys.version, version("modvr"), *map(version, LIBRARIES)


def _file(key: bytes) -> Path:
    return cache_folder() / (digest_of((key, _SOURCE_AT_START, _surroundings())).hex() + ENDING)


def recall(key: bytes) -> Any:
    """What was kept under a key by this very code, or None."""
    file = _file(key)
    try:
        content = file.read_bytes()
    except OSError:
        return None
    pickled = content[DIGEST_BYTES:]
    if content[:DIGEST_BYTES] != _seal(file, pickled):
        return None
    with suppress(OSError):
        os.utime(file)
    return pickle.loads(pickled)


def keep(results: Mapping[bytes, object]) -> None:
    """Keep each result under its key.

    Once the source has been edited nothing is kept, since a child process may have run either version.
    """
    with suppress(OSError, ModvrError):
        if not results or _source_digest() != _SOURCE_AT_START:
            return
        for key, result in results.items():
            file = _file(key)
            pickled = pickle.dumps(result)
            with atomic(file) as partial:
                partial.write_bytes(_seal(file, pickled) + pickled)
        _trim()


def _seal(file: Path, pickled: bytes) -> bytes:
    """By which a file that was damaged, or renamed, is known."""
    return digest_of((file.name, pickled))


def _trim() -> None:
    files = {file: file.stat() for file in cache_folder().glob(f"*{ENDING}")}
    total = 0
    for file in sorted(files, key=lambda file: files[file].st_mtime_ns, reverse=True):
        total += max(files[file].st_size, BLOCK_BYTES)
        if total > MOST_BYTES:
            file.unlink(missing_ok=True)
