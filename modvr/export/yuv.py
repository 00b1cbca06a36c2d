"""Turning pictures into a video's brightness and colour planes. Only what has changed is converted again."""

from collections import defaultdict
from itertools import pairwise, starmap

import av
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, Interpolation, VideoReformatter

from modvr.core.arrays import Mask, Pixels
from modvr.core.series import runs_of

BAND_ROWS = 72
BLOCK_COLUMNS = 96
"""Both are even, since each sample of colour is the mean of two by two pixels."""


class YuvPicture:
    """One frame in BT.709's 4:2:0, which is brought up to date with one picture after another."""

    def __init__(self, size: tuple[int, int]) -> None:
        self._frame = av.VideoFrame(*size, "yuv420p")
        self._frame.colorspace = Colorspace.ITU709
        self._frame.color_range = ColorRange.MPEG
        self._planes = _planes(self._frame)
        self._converters: dict[object, VideoReformatter] = defaultdict(VideoReformatter)
        """One for each shape, since a change of shape would set it up again."""
        self._bands = list(starmap(slice, pairwise(_edges(size[1], BAND_ROWS))))
        self._edges = _edges(size[0], BLOCK_COLUMNS)
        self._before: Pixels | None = None

    def of(self, picture: Pixels) -> av.VideoFrame:
        """The picture is RGBA, and must be left as it is until the next call has returned."""
        for rows in self._bands:
            for first, last in runs_of(self._changed_blocks(picture, rows)):
                left = self._edges[first]
                self._convert(picture[rows, left : self._edges[last + 1]], rows.start, left)
        self._before = picture
        return self._frame

    def _changed_blocks(self, picture: Pixels, rows: slice) -> Mask:
        starts = self._edges[:-1]
        if self._before is None:
            return np.ones(len(starts), dtype=bool)
        now, before = (one[rows].view(np.uint32)[..., 0] for one in (picture, self._before))
        return np.logical_or.reduceat((now != before).any(axis=0), starts)

    def _convert(self, part: Pixels, top: int, left: int) -> None:
        converted = self._converters[part.shape].reformat(
            av.VideoFrame.from_numpy_buffer(part, format="rgba"),
            format="yuv420p",
            dst_colorspace=Colorspace.ITU709,
            dst_color_range=ColorRange.MPEG,
            interpolation=Interpolation.AREA,
            threads=1,
        )
        for whole, new, step in zip(self._planes, _planes(converted), (1, 2, 2), strict=True):
            whole[top // step :, left // step :][: len(new), : new.shape[1]] = new


def _edges(pixels: int, step: int) -> list[int]:
    """The last part takes what is left over, since the converter treats a sliver differently."""
    return [*range(0, max(1, pixels - step + 1), step), pixels]


def _planes(frame: av.VideoFrame) -> list[Pixels]:
    """They share the frame's memory."""
    return [
        np.frombuffer(plane, dtype=np.uint8).reshape(plane.height, plane.line_size)[:, : plane.width]
        for plane in frame.planes
    ]
