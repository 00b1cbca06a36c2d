"""A long video is made in parts, which are joined without a seam."""

from dataclasses import replace

import av
import numpy as np
import pytest

import modvr
from modvr.export import video_parts
from modvr.export.drawn import Drawn
from modvr.export.film import Film
from modvr.export.job import Export, Settings
from modvr.export.render import render
from modvr.export.video import join_videos, write_video
from modvr.replay.scenario import Bookmark, Scenario
from modvr.replay.view import Camera, View
from tests.helpers import TYPICAL, decode, training


@pytest.mark.parametrize("ending", [".mp4", ".mov", ".webm"])
@pytest.mark.parametrize("fps", [30, 29.97])
def test_joined_parts_play_in_order_and_on_time_with_their_sounds(tmp_path, ending, fps):
    greys = list(range(20, 230, 7))
    parts = [tmp_path / f"{first}{ending}" for first in (0, 10, 20)]
    for part, some in zip(parts, np.split(np.uint8(greys), 3), strict=True):
        write_video(part, ending, [Drawn(np.full((64, 64, 4), grey)) for grey in some], (64, 64), fps)
    join_videos(whole := tmp_path / f"whole{ending}", ending, parts, fps, [(0.5, "pop")])
    with av.open(str(whole)) as file:
        frames = list(file.decode(video=0))
    assert [frame.to_ndarray(format="rgb24").mean() for frame in frames] == pytest.approx(greys, abs=3)
    since_first = [frame.time - frames[0].time for frame in frames]
    assert since_first == pytest.approx(np.arange(30) / fps, abs=0.0011)
    assert {(one.color_primaries, one.color_trc, one.colorspace) for one in frames} == {(1, 13, 1)}
    with av.open(str(whole)) as file:
        heard = [frame.time for frame in file.decode(audio=0) if np.abs(frame.to_ndarray()).max() > 0.02]
    assert heard[0] == pytest.approx(0.5, abs=0.04)


@pytest.fixture
def job(samples, tmp_path):
    """Two scenes, with a dissolve at the middle."""
    scenario = Scenario(samples[9], training(TYPICAL))
    scenes = [
        Bookmark(scenario, View().through(camera), t, playing=True, film_s=1.5)
        for camera, t in ((Camera.TOP, 3), (Camera.TOP, 9))
    ]
    return Export(tmp_path / "parts.mp4", tuple(scenes), Settings(size=(480, 270), fps=10, film=True))


def test_a_video_in_parts_is_the_same_as_one_made_whole(monkeypatch, tmp_path, job):
    monkeypatch.setattr(video_parts, "LEAST_FRAMES_A_PART", 10)
    assert video_parts.parts_of(Film(job), 2) == [range(18), range(18, 30)]
    done = []
    render(job, lambda frames, total: done.append(frames / total), cores=2)
    render(replace(job, path=tmp_path / "whole.mp4"), lambda *_: None, cores=1)
    assert done == sorted(done) and done[-1] == 1
    assert sorted(file.name for file in tmp_path.iterdir()) == ["parts.mp4", "whole.mp4"]
    (in_parts, facts), (whole, same_facts) = (decode(tmp_path / name) for name in ("parts.mp4", "whole.mp4"))
    assert facts == same_facts
    apart = np.abs(np.array(in_parts, dtype=int) - whole).mean(axis=(1, 2, 3))
    assert apart.max() < 1


def test_a_users_agent_is_walked_in_one_process_only(monkeypatch, job):
    monkeypatch.setattr(video_parts, "LEAST_FRAMES_A_PART", 10)
    monkeypatch.setattr(video_parts, "share_out", None)
    module = modvr.Module("mine", sign=-1, distances=lambda *_: None)
    scenario = job.scenes[0].scenario
    own = replace(scenario, method=replace(scenario.method, modules=(module,)))
    render(replace(job, scenes=(replace(job.scenes[0], scenario=own, film_s=3),)), lambda *_: None, cores=2)
    assert len(decode(job.path)[0]) == 30
