from dataclasses import replace

import numpy as np
import pytest

import modvr
from modvr.replay.clock import LOOP_PAUSE_S, Clock
from modvr.replay.pace import Alignment
from modvr.replay.scenario import Manner
from modvr.sim.agent import Outcome
from tests.helpers import TYPICAL, replay_of, straight_trial, training


def place(replay, role, t):
    return replay.frame_at(t).walkers[role].pose.head[:2]


@pytest.mark.parametrize("manner", [Manner(), Manner(seed=4), Manner(alignment=Alignment.PROGRESS)])
def test_seeking_and_playing_give_the_same_frame(samples, manner):
    played, rewound = (replay_of(samples[9], training(), manner) for _ in range(2))
    rewound.frame_at(rewound.duration_s)
    for t in np.arange(0, played.duration_s, 0.37):
        for role, walker in played.frame_at(t).walkers.items():
            other = rewound.frame_at(t).walkers[role]
            np.testing.assert_equal(vars(walker.pose), vars(other.pose))
            np.testing.assert_equal([walker.trail, walker.present], [other.trail, other.present])
            assert (walker.window, walker.outcome) == (other.window, other.outcome)


@pytest.mark.parametrize("seed", [None, 7])
def test_the_agent_decides_only_as_the_clock_runs_and_walks_as_simulate_says(samples, seed):
    replay = replay_of(samples[9], training(), Manner(seed))
    agent = replay.walkers["agent"]
    assert len(agent.track) == 1
    replay.frame_at(8)
    assert agent.track.t[-2] < 8 <= agent.track.t[-1]
    assert replay.frame_at(replay.duration_s).walkers["agent"].outcome is not Outcome.WALKING
    routes = modvr.simulate(samples[9], TYPICAL, runs=None if seed is None else 1, seed=seed or 0)
    np.testing.assert_allclose(
        np.column_stack([agent.track.t, agent.track.position]), routes[["t", "x", "y"]]
    )


def test_the_person_passes_through_every_sample_without_a_jerk(study):
    trial = study.select(subject=31, trial=11)[0]
    replay = replay_of(trial)
    np.testing.assert_allclose(
        [place(replay, "person", t) for t in trial.track.t], trial.track.position, atol=1e-9
    )
    smooth = np.array([place(replay, "person", t) for t in np.arange(0, replay.duration_s, 1 / 30)])
    corner = np.linalg.norm(np.diff(trial.track.position, 2, axis=0), axis=1).max() / 9  # were steps straight
    assert np.linalg.norm(np.diff(smooth, 2, axis=0), axis=1).max() < 0.6 * corner


@pytest.mark.parametrize("speed", [0.45, 0.9])
def test_the_agent_sets_off_with_the_person_and_at_their_speed(speed):
    replay = replay_of(straight_trial(speed=speed, wait_s=3), training())
    start = place(replay, "agent", 0)
    assert place(replay, "agent", 3.5) == pytest.approx(start)
    for t in (5, 6, 7.7):
        assert place(replay, "agent", t) == pytest.approx(place(replay, "person", t), abs=0.03)


def test_the_agent_waits_for_a_person_who_lingers_clear_of_the_start():
    trial = straight_trial(wait_s=6)
    position = np.maximum(trial.track.position, [-2.3, 0])
    replay = replay_of(replace(trial, track=modvr.Track(trial.track.t, position)), training())
    assert place(replay, "agent", 7) == pytest.approx([-2.3, 0])
    assert place(replay, "agent", 10) == pytest.approx(place(replay, "person", 10), abs=0.03)


def test_by_progress_the_agent_waits_through_a_pause():
    trial = straight_trial()
    position = np.insert(trial.track.position, [15] * 20, trial.track.position[15], axis=0)
    trial = replace(trial, track=modvr.Track(0.3 * np.arange(len(position)), position))
    ahead = {
        choice: place(replay := replay_of(trial, training(), Manner(alignment=choice)), "agent", 10)[0]
        - place(replay, "person", 10)[0]
        for choice in Alignment
    }
    assert abs(ahead[Alignment.PROGRESS]) < 0.5 and ahead[Alignment.SPEED] > 2.5


def test_each_walker_has_its_own_objects_and_they_come_back():
    replay = replay_of(
        straight_trial([(-2.9, 0), (0, 0)], 1),
        training(modvr.Parameters.of(obstacle=(-15, 0.6), path=(7, 0.93))),
    )
    person, agent = replay.frame_at(replay.duration_s).walkers.values()
    assert (person.touched.tolist(), agent.touched.tolist()) == ([True, True], [False, False])
    assert agent.present.tolist() == [
        False,
        True,
    ]  # the first went before the agent's start, and is not counted
    assert replay.frame_at(2).walkers["person"].present.tolist() == [False, True]


def test_gaze_is_hidden_through_a_blink_and_never_invented(samples):
    track, replay = samples[0].track, replay_of(samples[0], training())
    blink = int(np.argmin(track.gaze.valid))
    times = track.t[blink - 1] + np.array([-0.01, 0, 0.01, 0.05])
    assert [replay.frame_at(t).walkers["person"].pose.gaze is None for t in times] == [
        False,
        False,
        True,
        True,
    ]
    assert replay.frame_at(2).walkers["agent"].pose.gaze is None
    assert replay_of(straight_trial()).frame_at(2).walkers["person"].pose.gaze is None


def test_value_surfaces_add_up_and_lose_what_was_collected():
    replay = replay_of(straight_trial([(-1, 0), (1, 2)], 1), training())
    before, after = (replay.surfaces(replay.frame_at(t), "person").values for t in (0, 6))
    np.testing.assert_allclose(before["sum"], before["target"] + before["obstacle"] + before["path"])
    places = replay.surfaces(replay.frame_at(0), "person").places.reshape(-1, 2)
    assert places[before["target"].argmax()] == pytest.approx([-1, 0], abs=0.22)
    assert places[before["obstacle"].argmin()] == pytest.approx([1, 2], abs=0.18)
    assert before["target"].max() == pytest.approx(3, abs=0.01) and not after["target"].any()


class TestClock:
    @pytest.fixture
    def clock(self):
        self.now = 0.0
        clock = Clock(lambda: self.now)
        clock.set_duration(10)
        clock.toggle()
        return clock

    def wait(self, clock, seconds):
        self.now += seconds
        clock.tick()
        return clock.t

    def test_it_follows_elapsed_time_at_its_speed(self, clock):
        assert self.wait(clock, 1.5) == 1.5
        clock.shift_speed(+20)
        assert self.wait(clock, 0.5) == 5.5
        clock.toggle()
        self.now += 100
        clock.shift_speed(-20)
        clock.toggle()
        assert self.wait(clock, 1) == pytest.approx(5.6)

    def test_it_loops_after_a_pause_or_stops(self, clock):
        assert [self.wait(clock, seconds) for seconds in (11, 0.1, LOOP_PAUSE_S, 1)] == [10, 10, 0, 1]
        clock.set_loop(False)
        assert (self.wait(clock, 20), self.wait(clock, 20), clock.playing) == (10, 10, False)
        clock.toggle()
        assert clock.t == 0

    def test_steps_land_on_samples(self, clock):
        clock.seek(1)
        for samples, expected in ((1, 1.2), (1, 1.5), (-1, 1.2), (-9, 0)):
            clock.step(samples)
            assert clock.t == pytest.approx(expected) and not clock.playing
