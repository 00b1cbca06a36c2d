"""Seeded damage to a file of each kind gives a clear error, or something that can be used."""

import json
import random
import re
import shutil

import numpy as np
import pytest

import modvr
from modvr.analysis.scores import ScoreBook
from modvr.export.deck.notes import notes_for
from modvr.export.deck.slides import slide_of
from modvr.export.job import Export
from modvr.replay.replay import Replay
from modvr.replay.talk_format import read_talk
from tests.helpers import ROOT, STRESS, straight_trial
from tests.io.small_files import write_all

FORMATS = ROOT / "tests" / "formats"
ROUNDS = 80
LATER_ROUNDS = 20
TOKENS = [
    *("", " ", "\n", "\r", "\t", "\0", ",", ";", "#", '"', "[", "]", "{", "}", "(", "=", "-", ".", "|"),
    *(
        "0",
        "-0",
        "1",
        "-1",
        "0.5",
        "2",
        "99",
        "1e9",
        "1e308",
        "-1e308",
        "1e-320",
        "1e999",
        "9" * 30,
        "9" * 5000,
    ),
    *("nan", "NaN", "inf", "-Infinity", "null", "true", "[]", "{}", '""', "é", "²", "٣", "\\ud800", "x"),
]
ODD_NUMBERS = [
    "0",
    "0.0",
    "1",
    "-1",
    "3",
    "0.5",
    "99",
    "-99.5",
    "1e-9",
    "1e9",
    "1e308",
    "-1e308",
    "1e-320",
    "9" * 30,
]
ROOM = "kind,name,x,y,z,size,width,depth\nfloor,,0,0,,,12,8\nstart,,-2,0,,,,\nwaypoint,,0,1,,,,\ngoal,,2,0,,,,\ntarget,Lamp,0.5,0.6,1.2,0.4,,\n"  # noqa: E501
LOG = "".join(f"a,1,{i % 3},{i % 5},2,{i % 4} b,-1,{i % 3},3,{i % 2},1.5\n" for i in range(12))


def damaged(text, rng):
    for _ in range(rng.choice([1, 1, 2, 4])):
        words = [found.span() for found in re.finditer(r"[\w.-]+", text)] or [(0, 0)]
        numbers = [found.span() for found in re.finditer(r"-?\d+\.?\d*", text)] or words
        lines, place = text.splitlines(keepends=True) or [""], rng.randrange(len(text) + 1)
        match rng.randrange(8):
            case 0:
                text = text[:place]
            case 1:
                lines.insert(rng.randrange(len(lines)), rng.choice(lines))
                text = "".join(lines)
            case 2:
                del lines[rng.randrange(len(lines))]
                text = "".join(lines)
            case kind:
                start, end = (
                    (place, place + rng.randrange(3))
                    if kind == 3
                    else rng.choice(words if kind == 4 else numbers)
                )
                text = text[:start] + rng.choice(TOKENS) + text[end:]
    return text


def with_odd_numbers(text, rng):
    """The file keeps its form, so that the damage gets past the parser."""
    for _ in range(rng.choice([1, 1, 2])):
        start, end = rng.choice([found.span() for found in re.finditer(r"-?\d+\.?\d*", text)])
        text = text[:start] + rng.choice(ODD_NUMBERS) + text[end:]
    return text


def use_trials(path):
    study = modvr.load(path)
    for trial in study:
        room, track = trial.room, trial.track
        for values in (track.t, track.position, room.centres, room.waypoints, room.bounds, room.half_extents):
            assert np.isfinite(values).all()
        assert not np.isnan(trial.contact_times).any() and (np.diff(track.t) > 0).all()
        assert np.isfinite(modvr.info(trial)[["duration_s", "walked_m"]]).all(axis=None)
        placed = room.placement_at(track.t)
        assert all(np.isfinite(values).all() for values in (placed.position, placed.heading, placed.velocity))
        if track.gaze:
            assert np.isfinite(modvr.gaze(trial).summary.filter(regex="dwell.*_s$")).all(axis=None)
    for fit in modvr.fit(study) if study.logs or not modvr.left_out(study) else ():
        assert np.isfinite([fit.log_likelihood, *np.ravel(list(fit.parameters.values.values()))]).all()


def use_parameters(path):
    assert np.isfinite(
        modvr.simulate(straight_trial([(0, 0.3)]), modvr.load_fits(path)[0])[["t", "x", "y"]]
    ).all(axis=None)


def use_session(path):
    talk = read_talk(path)
    for mark in (talk.shown, *talk.bookmarks):
        frame = Replay(mark.scenario.fitted(talk.study.trials)).frame_at(mark.t)
        assert all(np.isfinite(one.pose.head).all() for one in frame.walkers.values())


def use_deck(path):
    """All that goes into a deck of a session's bookmarks, with their charts, but for the drawing."""
    use_session(path)
    talk = read_talk(path)
    job = Export(path.with_suffix(".pptx"), talk.bookmarks)
    job = job.prepared(ScoreBook(talk.study.trials), {}, lambda done, total: None)
    for index in range(len(job.scenes)):
        assert "Made with modvr" in notes_for(slide_of(job, index), talk.speed)


CASES = {
    "session/1_1_4.data": (use_trials, "session"),
    "trial/walk.trial.json": (use_trials, "trial"),
    "trial/walk.track.csv": (use_trials, "trial"),
    "laboratory/ann_2_4.csv": (use_trials, "laboratory"),
    "laboratory/lab.profile.toml": (use_trials, "laboratory"),
    "laboratory/room.json": (use_trials, "laboratory"),
    "laboratory/ann_2_4.room.csv": (use_trials, "laboratory"),
    "task.dis": (use_trials, "task.dis"),
    "parameters-1.json": (use_parameters, "parameters-1.json"),
    "walker-1.json": (use_parameters, "walker-1.json"),
    "session-1.modvr": (use_session, "session-1.modvr"),
}
LATER_CASES = {
    "hits/hits_1_1.csv": (use_trials, "hits"),
    "hits/a.profile.toml": (use_trials, "hits"),
    "hall/room.csv": (use_trials, "hall"),
    "trial-2/walk.trial.json": (use_trials, "trial-2"),
    "trial-2/walk.track.csv": (use_trials, "trial-2"),
    **{
        f"crowd/{name}": (use_trials, "crowd")
        for name in ("clip.csv", "carts.csv", "map.xml", "a.profile.toml")
    },
    "gltf/scene.gltf": (use_trials, "gltf"),
    "gltf/room.json": (use_trials, "gltf"),
    "obj/scene.obj": (use_trials, "obj"),
    "parameters-2.json": (use_parameters, "parameters-2.json"),
    "session-2.modvr": (use_deck, "session-2.modvr"),
}
"""Each round of these takes longer, so they have fewer."""


@pytest.fixture(scope="module")
def sound_files(tmp_path_factory):
    shutil.copytree(FORMATS, folder := tmp_path_factory.mktemp("sound") / "formats")
    write_all(folder)
    return folder


@pytest.mark.parametrize("name", CASES | LATER_CASES)
def test_damage_gives_a_clear_error_or_something_usable(sound_files, tmp_path, name):
    shutil.copytree(sound_files, folder := tmp_path / "formats")
    (use, opened), path = (CASES | LATER_CASES)[name], folder / name
    text = {"task.dis": LOG, "ann_2_4.room.csv": ROOM}.get(path.name) or path.read_text("utf-8")
    path.write_text(text, "utf-8")
    use(folder / opened)
    errors = set()
    for seed in range((ROUNDS if name in CASES else LATER_ROUNDS) * STRESS):
        spoil = damaged if name in CASES or seed % 2 else with_odd_numbers
        path.write_text(spoilt := spoil(text, random.Random(seed)), "utf-8")
        try:
            use(folder / opened)
            errors.add(None)
        except modvr.ModvrError as error:
            errors.add(str(error))
            assert "\n" not in str(error) and len(str(error)) < 600, str(error)[:300]
        except Exception as error:
            error.add_note(f"Seed {seed}: {json.dumps(spoilt[:1500])}")
            raise
    assert None in errors and len(errors) > (3 if name in CASES else 1)
