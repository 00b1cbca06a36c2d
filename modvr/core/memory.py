"""Keeping a long recording's work from being slow or wasteful under glibc. Elsewhere this changes nothing."""

import ctypes
import sys
from contextlib import suppress

import numpy as np

MANY_SAMPLES = 100_000


def keep_freed_blocks(up_to_bytes: int) -> None:
    """Once a block of some size has been freed, glibc keeps smaller ones for reuse.

    Until then it gives each one back to the system, and getting it again is a third of the work of reading.
    """
    np.empty(up_to_bytes, dtype=np.uint8)


def release_after(samples: int) -> None:
    """After work on many samples, give back the hundreds of megabytes that lie free between kept arrays."""
    if sys.platform == "linux" and samples >= MANY_SAMPLES:
        with suppress(AttributeError):  # musl has no such function
            ctypes.CDLL(None).malloc_trim(0)
