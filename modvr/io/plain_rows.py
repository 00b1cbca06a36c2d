"""Telling at a glance that a piece of a long table is all rows, so that it need not be split into lines."""

import numpy as np

from modvr.io.later_headers import NUMBER_STARTS

LINE_FEED = ord("\n")
CARRIAGE_RETURN = ord("\r")
FIRST_PRINTABLE = ord(" ")
STARTS_A_NUMBER = np.isin(np.arange(128), [ord(letter) for letter in NUMBER_STARTS])


def count_plain_rows(content: bytes, separator: str, width: int) -> int:
    """How many lines there are, if each starts with a number and has `width` unquoted cells; or else 0."""
    if separator == " " or not content.endswith(b"\n") or b'"' in content or not content.isascii():
        return 0
    letters = np.frombuffer(content, dtype=np.uint8)
    is_separator = letters == ord(separator)
    ends = np.flatnonzero((letters < FIRST_PRINTABLE) & ~is_separator)
    is_half_an_end = letters[ends] == CARRIAGE_RETURN
    if (letters[ends + is_half_an_end] != LINE_FEED).any():
        return 0
    starts = np.append(0, ends[~is_half_an_end][:-1] + 1)
    separators = np.add.reduceat(is_separator, starts, dtype=np.uint16)
    return len(starts) if STARTS_A_NUMBER[letters[starts]].all() and (separators == width - 1).all() else 0
