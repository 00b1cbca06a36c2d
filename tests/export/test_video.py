"""What a video file tells a player about itself."""

import av
import numpy as np
import pytest

from modvr.cli.main import run
from modvr.export.drawn import Drawn
from modvr.export.job import DEFAULT_FPS, DEFAULT_SIZE
from modvr.export.playback import playback_caution
from modvr.export.video import write_video
from tests.helpers import SAMPLES


def written(folder, ending, size, fps):
    path = folder / f"video{ending}"
    write_video(path, ending, [Drawn(np.zeros((*size[::-1], 4), np.uint8))], size, fps)
    return av.open(str(path))


@pytest.mark.parametrize("ending", [".mp4", ".mov", ".webm"])
def test_a_video_is_tagged_as_srgb(tmp_path, ending):
    with written(tmp_path, ending, (64, 64), 30) as file:
        frame = next(file.decode(video=0))
        assert (frame.color_primaries, frame.color_trc, frame.colorspace) == (1, 13, 1)


@pytest.mark.parametrize(
    ("size", "fps", "plays"),
    [
        (DEFAULT_SIZE, DEFAULT_FPS, True),
        ((1920, 1080), 120, True),
        ((1920, 1080), 121, False),
        ((2560, 1440), 60, True),
        ((3840, 2160), 30, True),
        ((3840, 2160), 60, False),
        ((4112, 2304), 1, False),
    ],
)
def test_the_caution_is_given_just_where_the_encoder_goes_beyond_level_5_1(tmp_path, size, fps, plays):
    with written(tmp_path, ".mp4", size, fps) as file:
        _version, _profile, _constraints, level = file.streams.video[0].codec_context.extradata[:4]
    assert (level <= 51) == plays
    assert (playback_caution(".mp4", size, fps) == "") == plays
    assert playback_caution(".webm", size, fps) == ""


def test_the_command_gives_the_caution(tmp_path, capsys):
    trial = SAMPLES / "S1" / "S1_10_4.trial.json"
    options = ["--fps", "240", "--end", "0.005", "--layout", "person"]
    assert run(["render", str(trial), "-o", str(tmp_path / "a.mp4"), *options]) == 0
    assert "beyond H.264 level 5.1" in capsys.readouterr().err
