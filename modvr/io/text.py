"""Reading a user's text file."""

import gzip
import re
import unicodedata
import zlib
from pathlib import Path

from modvr.core import limits
from modvr.core.errors import InputError

ENCODINGS = ["utf_8", "utf_16", "cp1252"]
"""In order of trust: judged by their look alone, a few accents in UTF-8 pass for Windows-1252."""
ADDRESS = re.compile(r"\s*([a-zA-Z][a-zA-Z0-9+.-]+:|[/\\]{2})")
"""One with a scheme, such as https:, or a share on another computer. A drive's letter is neither."""


def read_bytes(path: Path, most: int | None = None) -> bytes:
    """A name that ends in .gz is unpacked. With `most`, only the whole lines within that many bytes."""
    too_large = InputError(path, f"the file is over the limit of {limits.FILE_BYTES >> 20} MB")
    try:
        if path.exists() and not path.is_file():  # a pipe or a device could be read for ever
            raise InputError(path, "this is not a plain file")
        if most and path.stat().st_size > most:
            with path.open("rb") as top:
                content = top.read(most)
            end = content.rfind(b"\n", 0, -1) + 1 or most
            return content[: end + (end % 2 and content[end] == 0)]  # in UTF-16 a line ends in two bytes
        if path.stat().st_size > limits.FILE_BYTES:
            raise too_large
        if path.suffix.casefold() != ".gz":
            return path.read_bytes()
        with gzip.open(path) as file:
            content = file.read(limits.FILE_BYTES + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(path, f"this is not a whole gzip file ({error})") from None
    except OSError as error:
        raise InputError(path, f"cannot be read ({error.strerror})") from error
    if len(content) > limits.FILE_BYTES:
        raise too_large
    return content


def read_text(path: Path, most: int | None = None) -> str:
    text = _decoded(read_bytes(path, most))
    if text is not None:
        text = text.rstrip("\0")  # a crash can leave a log padded with zeros
    if text is None or "\0" in text:
        raise InputError(path, "this is not a text file", 1)
    if not text or text.isspace():
        raise InputError(path, "the file is empty", 1)
    return text


def _decoded(content: bytes) -> str | None:
    if content.isascii() and b"\0" not in content:  # which reads the same in every encoding but UTF-16
        return content.decode("ascii")
    from charset_normalizer import from_bytes

    matches = from_bytes(content, cp_isolation=ENCODINGS, threshold=10)
    match = min(matches, key=lambda match: ENCODINGS.index(match.encoding), default=None)
    return None if match is None else unicodedata.normalize("NFC", str(match))


def quoted(text: str) -> str:
    """A piece of a file, short and printable enough for a message."""
    return repr(text if len(text) <= 30 else text[:30] + "…")
