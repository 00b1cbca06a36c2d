"""Telling, from one launch to the next, whether some data is exactly what it was."""

from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from enum import Enum
from hashlib import blake2b

import numpy as np

DIGEST_BYTES = 20


def digest_of(value: object) -> bytes:
    """Of numbers, text, arrays, tuples, lists and dataclasses of them. Any change to one changes it."""
    return blake2b(b"\0".join(_parts(value)), digest_size=DIGEST_BYTES).digest()


def _parts(value: object) -> Iterator[bytes]:
    if isinstance(value, np.ndarray):
        yield f"{value.dtype.str}{value.shape}".encode()
        yield value.tobytes()
    elif isinstance(value, bytes):
        yield f"{len(value)} bytes".encode()
        yield value
    elif value is None or isinstance(value, str | int | float | np.generic | Enum):
        yield repr(value).encode()
    elif isinstance(value, tuple | list):
        yield f"{len(value)} items".encode()
        for item in value:
            yield from _parts(item)
    elif is_dataclass(value):
        yield type(value).__name__.encode()
        for field in fields(value):
            if field.init and field.metadata.get("digested", True):
                yield from _parts(getattr(value, field.name))
    else:
        raise TypeError(f"a {type(value).__name__} has no digest")
