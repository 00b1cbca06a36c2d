import av
import numpy as np
import pytest
from av.video.reformatter import ColorRange, Colorspace, Interpolation

from modvr.export.yuv import YuvPicture


@pytest.mark.parametrize("size", [(640, 360), (322, 242), (98, 74), (64, 64)])
def test_converting_only_what_changed_gives_what_converting_it_all_does(size):
    rng = np.random.default_rng(size)
    yuv = YuvPicture(size)
    picture = rng.integers(0, 256, (*size[::-1], 4), dtype=np.uint8)
    for _ in range(20):
        whole = av.VideoFrame.from_ndarray(picture, format="rgba").reformat(
            format="yuv420p",
            dst_colorspace=Colorspace.ITU709,
            dst_color_range=ColorRange.MPEG,
            interpolation=Interpolation.AREA,
        )
        # Vector instructions may round a row's last few pixels another way.
        assert np.abs(yuv.of(picture).to_ndarray().astype(int) - whole.to_ndarray()).max() <= 1
        picture = picture.copy()
        for x, y, side in rng.integers(0, (*size, 80), (rng.integers(3), 3)):
            picture[y : y + side + 1, x : x + side + 1] = rng.integers(0, 256, 4)
