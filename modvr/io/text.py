"""Reading a user's text file."""

import gzip
import io
import re
import unicodedata
import zlib
from collections.abc import Iterator
from pathlib import Path

from modvr.core import limits
from modvr.core.errors import InputError

ENCODINGS = ["utf_8", "utf_16", "cp1252"]
"""In order of trust: judged by their look alone, a few accents in UTF-8 pass for Windows-1252."""
PIECE_BYTES = 4 * 2**20
NOT_TEXT = "this is not a text file"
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


class TextFile:
    """A file's text, which can be gone through in pieces, so that a long one is never held twice over."""

    def __init__(self, path: Path, most: int | None = None) -> None:
        self._path = path
        self._content = read_bytes(path, most)
        self._encoding = _encoding_of(self._content)
        self.size = len(self._content)

    def pieces(self) -> Iterator[str]:
        """Each has whole lines, and they are of about one length."""
        if self._encoding is None:
            raise InputError(self._path, NOT_TEXT, 1)
        file = io.TextIOWrapper(io.BytesIO(self._content), self._encoding, newline="\n")
        letters = self.size // (self.size // PIECE_BYTES + 1)
        is_empty = True
        while piece := file.read(letters) + file.readline():
            piece = piece.rstrip("\0")  # a crash can leave a log padded with zeros
            if "\0" in piece:
                raise InputError(self._path, NOT_TEXT, 1)
            is_empty = is_empty and (not piece or piece.isspace())
            yield unicodedata.normalize("NFC", piece)
        if is_empty:
            raise InputError(self._path, "the file is empty", 1)


def read_text(path: Path, most: int | None = None) -> str:
    return "".join(TextFile(path, most).pieces())


def _encoding_of(content: bytes) -> str | None:
    if content.isascii() and b"\0" not in content:  # which reads the same in every encoding but UTF-16
        return "ascii"
    from charset_normalizer import from_bytes

    matches = from_bytes(content, cp_isolation=ENCODINGS, threshold=10)
    match = min(matches, key=lambda match: ENCODINGS.index(match.encoding), default=None)
    return None if match is None else {"utf_8": "utf_8_sig"}.get(match.encoding, match.encoding)


def quoted(text: str) -> str:
    """A piece of a file, short and printable enough for a message."""
    return repr(text if len(text) <= 30 else text[:30] + "…")
