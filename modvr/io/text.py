"""Reading a user's text file."""

from pathlib import Path

from charset_normalizer import from_bytes

from modvr.core import limits
from modvr.core.errors import InputError

ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > limits.FILE_BYTES:
            raise InputError(path, f"the file is over the limit of {limits.FILE_BYTES >> 20} MB")
        return path.read_bytes()
    except OSError as error:
        raise InputError(path, f"cannot be read ({error.strerror})") from error


def read_text(path: Path) -> str:
    match = from_bytes(read_bytes(path), cp_isolation=ENCODINGS, threshold=1).best()
    if match is None:
        raise InputError(path, "this is not a text file", 1)
    text = str(match)
    if not text.strip():
        raise InputError(path, "the file is empty", 1)
    return text


def quoted(text: str) -> str:
    """A piece of a file, short and printable enough for a message."""
    return repr(text if len(text) <= 30 else text[:30] + "…")
