import runpy
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import modvr
from modvr import Module, ModvrError, Parameters
from modvr.replay.talk_format import read_talk
from tests.helpers import ROOT, TYPICAL, decode, straight_trial

LAMP = Module("lamp", -1, lambda room, places: np.hypot(*(places - [0, 0.1]).T))
WITH_LAMP = Parameters.of(**TYPICAL.values, lamp=(-12.0, 0.8))


def test_a_module_steers_the_agent_and_is_recovered_from_its_runs():
    trial = straight_trial()
    plain, lit = modvr.simulate(trial, TYPICAL), modvr.simulate(trial, WITH_LAMP, modules=[LAMP])
    assert np.hypot(plain.x, plain.y - 0.1).min() < 0.3 < np.hypot(lit.x, lit.y - 0.1).min()
    walks = [
        modvr.Trial(
            1,
            run,
            4,
            trial.room,
            modvr.Track(0.3 * np.arange(len(rows)), rows[["x", "y"]].to_numpy()),
            np.empty(0),
        )
        for run, rows in modvr.simulate(trial, WITH_LAMP, runs=150, modules=[LAMP]).groupby("run")
    ]
    (fit,) = modvr.fit(walks, modules=[LAMP])
    assert fit.parameters.values["lamp"] == pytest.approx((-12, 0.8), rel=0.2)


def test_a_saved_fit_holds_no_code_and_asks_for_the_module(samples, tmp_path):
    trials = samples.select(subject="S1", task=4)
    modvr.save_fits(fits := modvr.fit(trials, modules=[LAMP], step_m=0.4), path := tmp_path / "fit.json")
    pd.testing.assert_frame_equal(
        modvr.simulate(trials[0], fits), modvr.simulate(trials[0], path, modules=[LAMP])
    )
    with pytest.raises(ModvrError, match=r"'lamp'.*modules="):
        modvr.simulate(trials[0], path)


def test_a_module_reaches_the_processes_of_a_batch(samples, tmp_path):
    batch = modvr.render_all(samples[9], tmp_path / "{trial}.png", modules=[LAMP], size=(320, 180))
    assert len(batch.written) == 1 and not batch.failed


@pytest.mark.parametrize(
    ("distances", "options", "cause"),
    [
        (lambda room, places: places[:, 0] * np.nan, {}, "NaN"),
        (lambda room, places: 1.0, {}, "a row of distances"),
        (LAMP.distances, {"model": "bayesian"}, "cannot take modules besides its own"),
    ],
)
def test_mistakes_are_named(distances, options, cause):
    with pytest.raises(ModvrError, match=cause):
        modvr.fit(straight_trial(), modules=[Module("mine", 1, distances)], **options)


@pytest.fixture
def example(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["example"])
    return lambda name: runpy.run_path(str(ROOT / "examples" / f"{name}.py"))


@pytest.mark.slow
def test_the_example_of_walls(example):
    example("walls")
    assert pd.read_csv("walls.csv").groupby("walls").reward_wall.count().tolist() == [0, 9]
    assert len(decode("walls.mp4")[0]) == 90


@pytest.mark.slow
def test_the_example_of_the_best_and_worst_trials(example, tmp_path):
    ranked = example("best_and_worst")["ranked"]
    best, worst = (mark.scenario.trial for mark in read_talk(tmp_path / "extremes.modvr").bookmarks)
    assert [(one.subject, one.trial) for one in (best, worst)] == [
        (row["subject"], row["trial"]) for row in (ranked[0], ranked[-1])
    ]
    assert not read_talk(tmp_path / "extremes.modvr").shown.scenario.method.protocol.published  # as ranked
    assert decode("extremes.mp4")[1]["seconds"] >= 6


@pytest.mark.slow
def test_the_example_of_a_gaze_recording(example):
    example("gaze_recording")
    dwell = pd.read_csv("dwell.csv")
    assert dwell.simulated.all() and (dwell.dwell_target_s > dwell.dwell_path_s).all()
    assert len(decode("first-person.mp4")[0]) == 60


def test_its_surface_is_drawn(tmp_path):
    pictures = [
        modvr.render(
            straight_trial(),
            tmp_path / f"{name}.png",
            parameters=WITH_LAMP,
            modules=LAMP,
            layers="value",
            surface=name,
            size=(320, 180),
        ).path.read_bytes()
        for name in ("lamp", "target")
    ]
    assert pictures[0] != pictures[1]


def test_a_reward_at_its_bound_is_flagged(samples):
    """At a γ of 0.5, something 1 to 7 m ahead can explain walking towards it only with a huge reward."""
    far = Module("far", 1, lambda room, places: 4 - places[:, 0])
    trial = straight_trial()
    aside = replace(trial, track=modvr.Track(trial.track.t, trial.track.position + np.array([0, 2.0])))
    (fit,) = modvr.fit(aside, model="fixed-0.5", modules=far)
    assert all(
        ("at its bound" in (one.not_identified or "")) == (abs(one.reward) > 990) for one in fit.parameters
    )
    assert max(abs(one.reward) for one in fit.parameters) > 990
    with pytest.raises(ModvrError, match="no reward for far"):
        modvr.simulate(samples[0], TYPICAL, modules=far)


def test_a_notebook_gets_short_descriptions_and_helpful_errors(samples):
    assert (
        repr(samples.select(subject=["S1", "S3"], task=4))
        == "<Study: trials 6, subjects 2, tasks 1, simulated 6>"
    )
    assert repr(samples[0]).startswith("<Trial: Subject S1, trial 1, task 1, ")
    with pytest.raises(TypeError, match="did you mean 'modules'"):
        modvr.fit(samples, module=[LAMP])
    with pytest.raises(TypeError, match=r"modvr\.load"):
        modvr.fit("trials")
