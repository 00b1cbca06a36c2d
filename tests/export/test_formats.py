import os
import signal
import subprocess
import sys
import time

import av
import numpy as np
import pandas as pd
import psutil
import pytest
from PIL import Image

import modvr
from modvr.export.film import GLIDE_S, Film
from modvr.render import canvas
from modvr.replay import palette, sounds
from modvr.replay.talk import sample_talk
from tests.helpers import (
    PATIENCE_S,
    SAMPLES,
    TYPICAL,
    assert_all_end,
    coloured,
    decode,
    headless,
    middle,
    run_modvr,
    slow,
    straight_trial,
    walked_to,
)

SMALL = {"size": (480, 270), "parameters": TYPICAL}


def still(path):
    return np.asarray(Image.open(path)).astype(int)


@pytest.mark.parametrize(
    ("name", "codec", "error"), [("a.webm", "vp9", 4), ("a.gif", "gif", 2), slow("a.mov", "h264", 4)]
)
def test_each_video_format_shows_the_stills(tmp_path, samples, name, codec, error):
    options = SMALL | {"start": 6, "end": 8, "fps": 15}
    modvr.render(samples[9], tmp_path / name, **options)
    modvr.render(samples[9], tmp_path / "frames" / "{frame}.png", **options)
    stills = sorted((tmp_path / "frames").iterdir())
    with av.open(str(tmp_path / name)) as file:
        assert (file.streams.video[0].codec_context.name, file.duration / 1e6) == (
            codec,
            pytest.approx(2, abs=0.07),
        )
        frames = [frame.to_ndarray(format="rgb24") for frame in file.decode(video=0)]
    assert len(frames) == len(stills) == 30 and stills[-1].name == "000029.png"
    assert max(np.abs(frame - still(path)).mean() for frame, path in zip(frames, stills, strict=True)) < error


def test_a_sequence_replaces_an_earlier_one_only_with_consent_and_then_wholly(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    options = {"size": (128, 72), "fps": 2}
    modvr.render(straight_trial(), tmp_path / "a[1]-{frame}.png", end=3, **options)
    with pytest.raises(modvr.ModvrError, match="exists"):
        modvr.render(straight_trial(), tmp_path / "a[1]-{frame}.png", end=1, **options)
    modvr.render(straight_trial(), tmp_path / "a[1]-{frame}.png", end=1, overwrite=True, **options)
    assert sorted(file.name for file in tmp_path.iterdir()) == [
        "a[1]-000000.png",
        "a[1]-000001.png",
        "notes.txt",
    ]


def test_slow_motion_a_hold_the_frame_times_and_the_sounds_keep_one_time(tmp_path):
    trial = straight_trial([(-1, 0)], targets=1)
    options = {"start": 2, "end": 4, "speed": 0.5, "hold": 1, "fps": 10, "layout": "person", "camera": "top"}
    modvr.render(
        trial,
        path := tmp_path / "a.mp4",
        size=(640, 480),
        sounds=True,
        frame_times=True,
        layers="no-trail",
        **options,
    )
    frames, times = decode(path)[0], pd.read_csv(tmp_path / "a.frames.csv")
    assert times.trial_s.tolist() == pytest.approx(np.minimum(2 + np.arange(50) / 20, 4))
    walked = [walked_to(frame, trial) for frame in frames]
    assert walked == pytest.approx((-3 + 0.6 * times.trial_s).tolist(), abs=0.1)
    with av.open(str(path)) as file:
        wave = np.hstack([frame.to_ndarray()[0] for frame in file.decode(audio=0)])
    assert np.argmax(np.abs(wave) > 0.05) / sounds.RATE_HZ == pytest.approx(
        2 * (trial.contact_times[0] - 2), abs=0.03
    )
    assert len(wave) / sounds.RATE_HZ == pytest.approx(5, abs=0.05)


def test_a_turntable_goes_once_round_with_the_room_in_view(tmp_path):
    options = {"start": 5, "end": 5, "hold": 2, "fps": 4, "layout": "person", "turntable": True}
    modvr.render(straight_trial(), tmp_path / "a.mp4", size=(640, 360), whole_floor=True, **options)
    rooms = [frame[40:-25] for frame in decode(tmp_path / "a.mp4")[0]]
    sides = [np.sign(round((middle(coloured(room, palette.GOAL))[0] - 320) / 20)) for room in rooms]
    assert sides == [0, 1, 1, 1, 0, -1, -1, -1]
    assert max(room[:, [0, -1]].max() for room in rooms) < 60


@pytest.mark.slow
def test_a_film_joins_the_bookmarks_with_camera_moves_that_never_jump(tmp_path):
    job = modvr.render(
        sample_talk(), tmp_path / "a.mp4", film=True, size=(320, 180), fps=10, speed=8, frame_times=True
    )
    frames, film, times = decode(tmp_path / "a.mp4")[0], Film(job), pd.read_csv(tmp_path / "a.frames.csv")
    assert len(frames) == len(times) == film.frames
    ends = np.cumsum([scene.lead_in + scene.frames for scene in film.scenes])
    modvr.render(sample_talk(), tmp_path / "b.png", bookmark=4, size=(320, 180))
    assert np.abs(frames[ends[3] - 1] - still(tmp_path / "b.png")).mean() < 5
    glide = np.array(frames[ends[2] + 4 : ends[2] + round(10 * GLIDE_S) + 2], dtype=int)
    steps = np.abs(np.diff(glide, axis=0)).mean(axis=(1, 2, 3))
    assert steps.max() < 0.5 * np.abs(glide[0] - glide[-1]).mean() and steps[-2] < 0.5 * steps.max()


def test_side_panels_are_composed_beside_the_same_room(tmp_path, samples):
    options = {"parameters": TYPICAL, "start": 8}
    modvr.render(
        samples[9], tmp_path / "a.png", size=(1280, 720), panels="surfaces, decision,angles", **options
    )
    modvr.render(samples[9], tmp_path / "b.png", size=(960, 720), **options)
    modvr.render(samples[9], tmp_path / "c.png", size=(960, 720), panels=["gaze"], **options)
    composed = still(tmp_path / "a.png")
    assert (composed[:, :960] != still(tmp_path / "b.png")).mean() < 1e-3
    assert all(
        coloured(part, palette.WALKERS["agent"]).any() for part in np.array_split(composed[:, 960:], 3)
    )
    assert coloured(still(tmp_path / "c.png")[-20:], palette.TARGET).sum() > 1000


def test_a_transparent_still_over_the_background_is_the_opaque_one_also_in_tiles(
    tmp_path, samples, monkeypatch
):
    options = {"parameters": TYPICAL, "size": (900, 500), "panels": ["surfaces", "angles"], "layers": "cloud"}
    modvr.render(samples[9], tmp_path / "a.png", **options)
    monkeypatch.setattr(canvas, "LARGEST_TILE", 150)
    modvr.render(samples[9], tmp_path / "b.png", transparent=True, **options)
    clear = Image.open(tmp_path / "b.png")
    assert clear.getpixel((2, 2))[3] == 0 and clear.getpixel((170, 280))[3] == 255
    laid = Image.alpha_composite(Image.new("RGBA", clear.size, palette.DARK.background), clear).convert("RGB")
    assert (np.abs(np.asarray(laid) - still(tmp_path / "a.png")) > 4).mean() < 1e-3


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("a.gif", {"sounds": True}, "can hold sounds"),
        ("a.gif", {"fps": 60}, "at most 50"),
        ("a.mp4", {"transparent": True}, "transparent"),
        ("a.png", {"hold": 1}, "need a video"),
        ("{frame}.mp4", {}, "numbers stills"),
        ("a.mp4", {"turntable": True, "camera": "top"}, "overview camera"),
        ("a.mp4", {"speed": 0}, "the speed"),
        ("a.mp4", {"film": True}, "give a .modvr"),
        ("a.mp4", {"panels": ["news"]}, "no panel called"),
        ("a.mp4", {"surface": "walls"}, "no surface called"),
    ],
)
def test_what_cannot_be_made_is_refused(tmp_path, name, options, cause):
    with pytest.raises(modvr.ModvrError, match=cause):
        modvr.render(straight_trial(), tmp_path / name, **options)
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_a_batch_reports_a_failure_does_the_rest_and_skips_them_next_time(tmp_path):
    for number, speed in enumerate((0.6, 0.7, 3.0), start=1):
        modvr.save_trial(
            straight_trial(speed=speed, subject="../Zoë", trial=number),
            tmp_path / "in" / f"{number}.trial.json",
        )
    command = ["render", tmp_path / "in", "--task", 4, "--size", "160x90", "--start", 7, "--end", 8]
    done = run_modvr(*command, "-o", tmp_path / "out" / "{subject}" / "{trial}.mp4", env=headless())
    assert (
        done.returncode == 1
        and "trial 3: the start, 7 s, is outside" in done.stderr
        and "Wrote 2" in done.stdout
    )
    files = sorted((tmp_path / "out").rglob("*.*"))
    assert [file.relative_to(tmp_path / "out").as_posix() for file in files] == ["-Zoë/1.mp4", "-Zoë/2.mp4"]
    study = modvr.load(tmp_path / "in")
    modvr.render(study[1], tmp_path / "api.mp4", study=study, size=(160, 90), start=7, end=8)
    np.testing.assert_array_equal(decode(files[1])[0], decode(tmp_path / "api.mp4")[0])

    again = modvr.render_all(study, tmp_path / "out" / "{subject}" / "{trial}.mp4", size=(160, 90), end=1)
    assert (again.skipped, [path.name for path in again.written], again.failed) == (files, ["3.mp4"], {})
    with pytest.raises(modvr.ModvrError, match="3 trials would be written to"):
        modvr.render_all(study, tmp_path / "{task}.mp4")


@pytest.mark.skipif(os.name == "nt", reason="it sends POSIX signals")
@pytest.mark.parametrize("how", ["SIGINT", "SIGKILL"])
def test_a_batch_that_is_stopped_leaves_no_file_and_no_process(tmp_path, how):
    parent = psutil.Popen(
        [sys.executable, "-m", "modvr", "render", SAMPLES, "-o", tmp_path], stderr=subprocess.PIPE
    )
    while not any(tmp_path.iterdir()):
        assert parent.poll() is None
        time.sleep(0.05)
    children = parent.children(recursive=True)
    parent.send_signal(getattr(signal, how))
    assert b"Traceback" not in parent.communicate(timeout=PATIENCE_S)[1]
    assert_all_end(children)
    assert children and not list(tmp_path.iterdir())


@pytest.mark.skipif(os.name == "nt", reason="it sets a POSIX limit")
@pytest.mark.parametrize("name", ["a.mp4", slow("a.gif"), slow("a.png")])
def test_running_out_of_space_is_an_error_that_keeps_the_old_file(tmp_path, name):
    import resource

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (8000, 8000))

    (path := tmp_path / name).write_text("old")
    options = ["--size", "640x360", "--end", 2, "--overwrite"]
    done = run_modvr(
        "render",
        SAMPLES / "S1",
        "-o",
        path,
        *options,
        preexec_fn=small_disk,
        env=headless(MESA_SHADER_CACHE_DISABLE="true"),
    )
    assert done.returncode == 1 and "could not be written" in done.stderr.splitlines()[-1]
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {name: "old"}
