from dataclasses import replace

import numpy as np
import pytest

import modvr
from modvr.analysis.gaze.analysis import analyse_gaze
from modvr.core.geometry import bearing, turn_between
from modvr.render.captions import footing
from modvr.replay.attention import Agreement, agreement
from modvr.replay.view import Layout, View, layers_with
from tests.analysis.test_gaze import watching
from tests.helpers import replay_of, straight_trial, training

PLACES = [(0.5, 1.0), (0.5, -0.8)]


def replay_heeding(kind, trial=None):
    trial = trial or straight_trial(PLACES, targets=1)
    return replay_of(
        trial,
        training(modvr.Parameters.of(**{kind: (2 if kind == "target" else -2, 0.85), "path": (7, 0.93)})),
    )


def test_the_head_turns_to_the_object_that_sways_the_step_and_smoothly():
    replay = replay_heeding("target")
    frames = [replay.frame_at(t).walkers["agent"] for t in np.arange(0, replay.duration_s, 1 / 30)]
    assert {frame.attended for frame in frames} == {-1, 0}
    attending = [frame.pose for frame in frames if frame.attended == 0]
    off = [
        turn_between(bearing(pose.head_axes[:, 0]), bearing(PLACES[0] - pose.head[:2])) for pose in attending
    ]
    body_off = [
        turn_between(np.array(pose.heading), bearing(PLACES[0] - pose.head[:2])) for pose in attending
    ]
    assert np.degrees(np.median(off)) < 10 < 20 < np.degrees(np.median(body_off))
    facing = np.array([bearing(frame.pose.head_axes[:, 0]) for frame in frames])
    assert np.degrees(turn_between(facing[1:], facing[:-1])).max() < 20


def test_seeking_gives_the_same_head_as_playing():
    played, sought = replay_heeding("target"), replay_heeding("target")
    last = [played.frame_at(t).walkers["agent"] for t in np.linspace(0, 4, 50)][-1]
    assert sought.frame_at(4).walkers["agent"].pose.head_axes == pytest.approx(last.pose.head_axes)


@pytest.mark.parametrize(("spot", "expected"), [(0, Agreement.SAME), (1, Agreement.APART)])
def test_the_strip_says_whether_the_person_fixates_that_object(spot, expected):
    trial = watching(straight_trial(PLACES, targets=1), lambda t: (*PLACES[spot], 1.52))
    found = agreement(analyse_gaze(trial), replay_heeding("target", trial).attention(), trial.track.t)
    assert set(found) == {Agreement.NEITHER, expected}


def test_the_ray_is_labelled_wherever_it_is_shown():
    replay = replay_heeding("target")
    views = [View(), View(layout=Layout.PERSON), View(layers=layers_with(["no-attention"]))]
    assert ["attention, not gaze" in footing(replay, view).note for view in views] == [True, False, False]
    baseline = replace(replay.training, fit=modvr.fit(replay.trial, model="keep-heading")[0])
    assert replay_of(replay.trial, baseline).attention() is None
