"""Names, numbers and lists in sentences."""

import re
import unicodedata
from collections.abc import Iterable

UNPRINTABLE = re.compile(r"\x1b\[[0-9;]*m|[\0-\x08\x0e-\x1b\x7f\ud800-\udfff\ufffe\uffff]")
"""A terminal's colour codes, and the characters that neither a font nor an XML file can hold."""


def one_line(name: str) -> str:
    """A name from a user's file, with one spelling of its spaces and accents, and only what can be shown."""
    return unicodedata.normalize("NFC", " ".join(UNPRINTABLE.sub("", name).split()))


def counted(count: int, noun: str) -> str:
    """Such as "1 trial" and "3 trials"."""
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def named(noun: str, labels: Iterable[object]) -> str:
    """Such as "trial 4" and "trials 4, 5 and 9"."""
    words = list(map(str, labels))
    return f"{noun}s {listed(words)}" if len(words) > 1 else f"{noun} {listed(words)}"


def listed(words: Iterable[str]) -> str:
    """Such as "head" and "route, head and gaze"."""
    *most, last = words
    return f"{', '.join(most)} and {last}" if most else last
