"""A frame of an export, once it has been drawn."""

from collections.abc import Sequence
from typing import NamedTuple

from modvr.core.arrays import Pixels
from modvr.render.arrangement import Box


class Drawn(NamedTuple):
    pixels: Pixels
    """RGBA, in an array that the next frame may use again."""
    changed: Sequence[Box] | None = None
    """Outside these boxes it is the same as the frame before. None if it may differ anywhere."""
