import av
import numpy as np
import pytest
from av.video.reformatter import ColorRange, Colorspace, Interpolation

import modvr
from modvr.export import video_parts
from modvr.export.drawn import Drawn
from modvr.export.yuv import YuvPicture, changed_parts
from modvr.render.arrangement import Box
from tests.helpers import ROOT, slow


@pytest.mark.parametrize("size", [(640, 360), (322, 242), (98, 74), (64, 64)])
def test_converting_only_what_changed_gives_what_converting_it_all_does(size):
    rng = np.random.default_rng(size)
    yuv = YuvPicture(size)
    picture = rng.integers(0, 256, (*size[::-1], 4), dtype=np.uint8)
    changed = None
    for _ in range(20):
        whole = av.VideoFrame.from_ndarray(picture, format="rgba").reformat(
            format="yuv420p",
            dst_colorspace=Colorspace.ITU709,
            dst_color_range=ColorRange.MPEG,
            interpolation=Interpolation.AREA,
        )
        frame = yuv.with_parts(changed_parts(Drawn(picture, changed)))
        # Vector instructions may round a row's last few pixels another way.
        assert np.abs(frame.to_ndarray().astype(int) - whole.to_ndarray()).max() <= 1
        places = rng.integers(0, (*size, 80), (rng.integers(3), 3)).tolist()
        changed = [Box(x, y, side + 1, side + 1) for x, y, side in places]
        for box in changed:
            picture[box.region] = rng.integers(0, 256, 4)


@pytest.mark.parametrize("panels", [[], slow(["gaze", "decision"])])
def test_a_film_changes_only_where_it_says_that_it_does(tmp_path, monkeypatch, panels):
    """The sample talk has dissolves, glides, changes of layout and a chart."""
    partial_frames = []

    def checked(pictures, size):
        kept = np.zeros((*size[::-1], 4), dtype=np.uint8)
        for drawn in pictures:
            parts = changed_parts(drawn)
            for pixels, top, left in parts:
                kept[top:, left:][: len(pixels), : pixels.shape[1]] = pixels
            assert np.array_equal(kept, drawn.pixels)
            partial_frames.append(sum(part.pixels.size for part in parts) < kept.size)
            yield drawn

    frames = video_parts.drawn_frames
    monkeypatch.setattr(video_parts, "drawn_frames", lambda *given: checked(frames(*given), (480, 270)))
    monkeypatch.setattr(video_parts, "MOST_PARTS", 1)
    talk = ROOT / "sample_data" / "talk.modvr"
    modvr.render(talk, tmp_path / "a.mp4", film=True, size=(480, 270), fps=3, speed=4, panels=panels)
    assert np.mean(partial_frames) > 0.3
