"""Agents whose steps each take the same time, so that they can slow down and stand."""

from dataclasses import replace

import numpy as np
import pytest

from modvr import Fit, Parameters
from modvr.core.geometry import direction, length
from modvr.irl.keep_heading import KeepHeadingModel
from modvr.irl.training import Training
from modvr.replay.edits import Edit
from modvr.replay.pace import Alignment
from modvr.replay.scenario import Manner
from modvr.sim.agent import Agents, Outcome, starting_state
from modvr.sim.policies import KeepHeading
from modvr.sim.walk import Walk
from tests.helpers import replay_of, straight_trial

LENGTHS_M = [0.05, 0.1, 0.2, 0.3]


class Halting(KeepHeading):
    """It speeds up, stands for one step after its longest, and begins again."""

    step_s = 0.3

    def choose(self, room, states, draws=None):
        lengths = np.append(LENGTHS_M, 0)[np.searchsorted(LENGTHS_M, length(states.strides[:, 0]) + 1e-6)]
        return lengths[:, None] * direction(states.heading)


class Wavering(KeepHeading):
    step_s = 0.3
    draws_per_step = 2

    def choose(self, room, states, draws=None):
        return np.zeros((len(states), 2)) if draws is None else 0.01 * (draws - 0.5)


def halting_replay(monkeypatch, manner=None, **more):
    monkeypatch.setattr(KeepHeadingModel, "policy", lambda self, fit: Halting())
    fit = Fit(Parameters(()), model=KeepHeadingModel.name)
    return replay_of(straight_trial([(0, 2)]), Training(fit, "given", "Given."), manner, **more)


def test_each_step_takes_the_same_time_and_follows_from_the_strides():
    walk = Walk.of(straight_trial())
    agents = Agents.beside(walk, Halting())
    np.testing.assert_allclose(agents.states.strides[0, :, 0], 0.18)
    (run,) = agents.finish()
    steps = np.diff(run.route, axis=0)
    assert run.outcome is Outcome.ARRIVED
    np.testing.assert_allclose(np.diff(run.t), 0.3)
    np.testing.assert_allclose(steps[:6, 0], [0.2, 0.3, 0, 0.05, 0.1, 0.2])
    np.testing.assert_allclose(agents.states.strides[0], steps[:-5:-1], atol=1e-12)
    np.testing.assert_allclose(walk.states.strides[walk.start, :, 0], 0.18)


def test_a_step_of_no_length_keeps_the_heading():
    walk = Walk.of(straight_trial())
    start = replace(starting_state(walk), heading=np.array([0.4]))
    (run,) = Agents(Halting(), walk.trial.room, start).finish()
    onwards = run.route[-1] - run.route[0]
    assert np.arctan2(onwards[1], onwards[0]) == pytest.approx(0.4)


def test_it_sets_off_when_a_person_who_waited_does():
    trial = straight_trial(wait_s=3)
    trial = replace(trial, track=replace(trial.track, position=np.add(trial.track.position, [0.7, 0])))
    (run,) = Agents.beside(Walk.of(trial), Halting()).finish()
    assert run.t[0] == pytest.approx(3)
    assert length(run.route[1] - run.route[0]) == pytest.approx(LENGTHS_M[0])


def test_it_gives_up_after_a_time_and_is_stuck_once_it_stands_for_good():
    walk = Walk.of(straight_trial())
    runs = Agents.beside(walk, Wavering(), runs=3, seed=1).finish()
    assert {run.outcome for run in runs} == {Outcome.GAVE_UP}
    assert runs[0].t[-1] - runs[0].t[0] == pytest.approx(40 / 0.6, abs=0.3)
    np.testing.assert_equal(Agents.beside(walk, Wavering(), seed=1).finish()[0].route, runs[0].route)
    assert Agents.beside(walk, Wavering()).finish()[0].outcome is Outcome.STUCK


def test_the_replay_shows_it_at_its_own_speed_even_across_an_edit(monkeypatch):
    plain = halting_replay(monkeypatch)
    (run,) = Agents.beside(plain.walk, Halting()).finish()
    moved = replace(Edit.none(plain.trial.room), t=run.t[4] + 0.1).with_object_moved(0, np.array([1.0, 2]))
    edited = replay_of(plain.trial, plain.training, edits=(moved,))
    for replay in (plain, edited):
        drawn = [replay.frame_at(t).walkers["agent"].pose.head[:2] for t in run.t]
        np.testing.assert_allclose(drawn, run.route, atol=1e-9)


def test_kept_level_a_step_of_no_length_still_takes_time(monkeypatch):
    replay = halting_replay(monkeypatch, Manner(alignment=Alignment.PROGRESS))
    assert replay.frame_at(replay.duration_s).walkers["agent"].arrived
    assert np.diff(replay.agent.run.times).min() > 0.1
