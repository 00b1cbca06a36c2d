"""Turning pictures into a video's brightness and colour planes. Only what has changed is converted again."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import av
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, Interpolation, VideoReformatter

from modvr.core.arrays import Pixels
from modvr.core.series import runs_of
from modvr.export.drawn import Drawn

BAND_ROWS = 72
BLOCK_COLUMNS = 96
"""Both are even, since each sample of colour is the mean of two by two pixels."""


class Part(NamedTuple):
    """A copy of a piece of a picture, with its place."""

    pixels: Pixels
    top: int
    left: int


def changed_parts(drawn: Drawn) -> list[Part]:
    """They are whole blocks, so that they come in few shapes."""
    tops = _edges(drawn.pixels.shape[0], BAND_ROWS)
    lefts = _edges(drawn.pixels.shape[1], BLOCK_COLUMNS)
    changed = np.full((len(tops) - 1, len(lefts) - 1), drawn.changed is None)
    for box in drawn.changed or ():
        changed[_spanned(tops, box.y, box.height), _spanned(lefts, box.x, box.width)] = True
    return [
        Part(drawn.pixels[top:bottom, lefts[first] : lefts[last + 1]].copy(), top, lefts[first])
        for (top, bottom), blocks in zip(pairwise(tops), changed, strict=True)
        if blocks.any()
        for first, last in runs_of(blocks).tolist()
    ]


class YuvPicture:
    """One frame in BT.709's 4:2:0, which is brought up to date with one picture after another."""

    def __init__(self, size: tuple[int, int]) -> None:
        self._frame = av.VideoFrame(*size, "yuv420p")
        self._frame.colorspace = Colorspace.ITU709
        self._frame.color_range = ColorRange.MPEG
        self._planes = _planes(self._frame)
        self._converters: dict[object, VideoReformatter] = defaultdict(VideoReformatter)
        """One for each shape, since a change of shape would set it up again."""

    def with_parts(self, parts: Iterable[Part]) -> av.VideoFrame:
        for pixels, top, left in parts:
            converted = self._converters[pixels.shape].reformat(
                av.VideoFrame.from_numpy_buffer(pixels, format="rgba"),
                format="yuv420p",
                dst_colorspace=Colorspace.ITU709,
                dst_color_range=ColorRange.MPEG,
                interpolation=Interpolation.AREA,
                threads=1,
            )
            for whole, new, step in zip(self._planes, _planes(converted), (1, 2, 2), strict=True):
                whole[top // step :, left // step :][: len(new), : new.shape[1]] = new
        return self._frame


def _spanned(edges: list[int], start: int, length: int) -> slice:
    """The blocks between these edges that some pixels lie in."""
    return slice(bisect_right(edges, start) - 1, bisect_left(edges, start + length))


def _edges(pixels: int, step: int) -> list[int]:
    """The last part takes what is left over, since the converter treats a sliver differently."""
    return [*range(0, max(1, pixels - step + 1), step), pixels]


def _planes(frame: av.VideoFrame) -> list[Pixels]:
    """They share the frame's memory."""
    return [
        np.frombuffer(plane, dtype=np.uint8).reshape(plane.height, plane.line_size)[:, : plane.width]
        for plane in frame.planes
    ]
