from fractions import Fraction
from functools import partial
from pathlib import Path

import numpy as np
import psutil
import pytest
from PIL import Image

import modvr
from modvr.background.executor import in_child
from modvr.export.film import Film
from modvr.export.job import Export, Settings
from modvr.export.render import render
from modvr.irl.method import PAPER
from modvr.replay import palette
from modvr.replay.replay import Replay
from modvr.replay.scenario import Bookmark, Scenario
from modvr.replay.view import View
from tests.helpers import TYPICAL, decode, straight_trial, training, walked_to


@pytest.mark.parametrize(
    ("size", "fps", "start", "end", "frames"),
    [((1920, 1080), 30, 2, 2.5, 15), ((322, 242), 24, None, 2, 48), ((200, 360), 29.97, 1, 1.1, 3)],
)
def test_a_video_has_exactly_the_size_and_duration_asked_for(
    tmp_path, samples, size, fps, start, end, frames
):
    modvr.render(
        samples[9], path := tmp_path / "a.mp4", parameters=TYPICAL, size=size, fps=fps, start=start, end=end
    )
    pictures, facts = decode(path)
    assert (len(pictures), pictures[0].shape[1::-1]) == (frames, size)
    assert facts == {
        "codec": "h264",
        "format": "yuv420p",
        "colorspace": 1,
        "fps": Fraction(str(fps)),
        "seconds": pytest.approx(frames / fps, abs=0.001),
    }
    assert path.read_bytes().index(b"moov") < path.read_bytes().index(b"mdat")


def test_a_video_lasts_as_long_as_the_trial_and_shows_the_walk(tmp_path):
    trial = straight_trial()
    modvr.render(
        trial, tmp_path / "a.mp4", size=(640, 480), fps=4, camera="top", layout="person", layers="no-trail"
    )
    pictures, facts = decode(tmp_path / "a.mp4")
    assert facts["seconds"] == pytest.approx(trial.track.duration_s, abs=1 / 4)
    walked = [walked_to(picture, trial) for picture in pictures]
    assert walked == pytest.approx(-3 + 0.6 * np.arange(len(walked)) / 4, abs=0.1)


def test_a_video_goes_on_until_the_agent_has_finished(samples):
    replays = (
        Replay(Scenario(trial, method=PAPER).fitted(samples.trials)) for trial in samples.select(task=4)
    )
    late = next(one for one in replays if one.agent.span[1] > one.trial.track.duration_s + 1)
    *_, last = Film(Export(Path("a.mp4"), (Bookmark(late.scenario, View()),), Settings()))
    assert last.t > late.agent.span[1]


def test_a_videos_colours_are_the_stills(tmp_path, samples):
    options = {"study": samples, "size": (1280, 720), "start": 9, "camera": "top"}
    modvr.render(samples[9], tmp_path / "a.mp4", end=9.2, **options)
    modvr.render(samples[9], tmp_path / "a.PNG", **options)
    still, frame = np.asarray(Image.open(tmp_path / "a.PNG")).astype(int), decode(tmp_path / "a.mp4")[0][0]
    assert np.abs(still - frame).mean() < 3
    goal = (still == palette.rgb(palette.GOAL)).all(axis=-1)
    assert np.median(frame[goal], axis=0) == pytest.approx(palette.rgb(palette.GOAL), abs=6)


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("a.avi", {}, "must end in"),
        ("a.mp4", {"size": (641, 480)}, "try 642x480"),
        ("a.mp4", {"size": (20000, 20000)}, "from 64 to 8192"),
        ("a.mp4", {"fps": 0}, "frames a second"),
        ("a.mp4", {"start": 5, "end": 4}, "no frame"),
        ("a.mp4", {"end": 500}, "outside the replay"),
        ("a.mp4", {"start": float("nan")}, "outside the replay"),
        ("a.mp4", {"camera": "drone"}, "choose from: overview"),
        ("a.mp4", {"layers": ["fog"]}, "no layer called 'fog'"),
    ],
)
def test_an_impossible_export_is_refused(tmp_path, name, options, cause):
    with pytest.raises(modvr.ModvrError, match=cause):
        modvr.render(straight_trial(), tmp_path / name, **options)
    assert not list(tmp_path.iterdir())


def test_cancelling_a_child_leaves_the_old_file_and_no_process(tmp_path, samples):
    (path := tmp_path / "a.mp4").write_text("old")
    children = set(psutil.Process().children())

    def cancel(done, total):
        if done >= 5:
            raise modvr.CancelledError

    with pytest.raises(modvr.CancelledError):
        in_child(partial(render, Export(path, (Bookmark(Scenario(samples[9], training()), View()),))), cancel)
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"a.mp4": "old"}
    assert set(psutil.Process().children()) <= children


def test_a_childs_failure_comes_back_as_a_message(tmp_path, samples):
    job = Export(tmp_path / "a.mp4", (Bookmark(Scenario(samples[9]), View()),), Settings(end=900))
    with pytest.raises(modvr.ModvrError, match="outside the replay"):
        in_child(partial(render, job), lambda done, total: None)
