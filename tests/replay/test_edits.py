from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import modvr
from modvr.analysis.angles import angular_differences
from modvr.core.kinds import OBSTACLE, STUDY_KINDS
from modvr.replay.edits import Edit
from modvr.replay.replay import Replay
from modvr.replay.scenario import Manner, others_in_room
from modvr.sim.agent import Outcome
from tests.helpers import TYPICAL, replay_of, straight_trial, training

PATH_ONLY = modvr.Parameters.of(path=(7, 0.93))
TRIAL = straight_trial([(-1, 0.3), (2, 0.1), (0.5, -0.2)], targets=2)
places = st.tuples(st.floats(-6, 6), st.floats(-6, 6)).map(np.array)
changes = st.one_of(
    st.builds(lambda i, p: lambda e: e.with_object_moved(i, p), st.integers(0, 2), places),
    st.builds(
        lambda k, p: lambda e: e.with_object(1 + max(9, *e.ids), p, k), st.sampled_from(STUDY_KINDS), places
    ),
    st.builds(lambda i: lambda e: e.without_object(i), st.integers(0, 1)),
    st.builds(lambda i, p: lambda e: e.with_waypoint_moved(i, p), st.integers(0, 6), places),
    st.builds(lambda p: lambda e: e.with_waypoint(p), places),
    st.builds(lambda i: lambda e: e.without_waypoint(i), st.integers(0, 6)),
    st.builds(
        lambda r: lambda e: replace(e, parameters=modvr.Parameters.of(obstacle=(r, 0.8), path=(5, 0.9))),
        st.floats(-50, 0),
    ),
)


@given(st.lists(st.tuples(st.floats(0, 9), changes), min_size=2, max_size=4), st.none() | st.integers(0, 9))
@settings(max_examples=10)
def test_a_run_that_borrows_its_steps_before_a_change_is_the_run_that_decides_them_all(steps, seed):
    replay = replay_of(TRIAL, training(), Manner(seed))
    for t, change in steps:
        earlier = [edit for edit in replay.scenario.edits if edit.t < t]
        replay.frame_at(t)
        edit = replace(change(replay.agent.edit_at(t)), t=t)
        replay = Replay(replace(replay.scenario, edits=(*earlier, edit)), like=replay)
    borrowed, own = (one.agent.whole_run.result() for one in (replay, Replay(replay.scenario)))
    for part in ("times", "route", "headings", "windows", "outcomes", "contacts"):
        np.testing.assert_array_equal(getattr(borrowed, part), getattr(own, part))


@given(
    st.lists(st.tuples(st.floats(0.01, 5), changes), min_size=1, max_size=5), st.none() | st.integers(0, 9)
)
@pytest.mark.slow
def test_an_edit_changes_nothing_before_it_and_the_order_of_asking_changes_nothing(steps, seed):
    edits = [Edit.none(TRIAL.room)]
    for wait, change in steps:
        edits.append(replace(change(edits[-1]), t=edits[-1].t + wait))
    played, rewound, shorter = (
        replay_of(TRIAL, training(), Manner(seed), edits=tuple(log)) for log in (edits, edits, edits[:-1])
    )
    assert rewound.frame_at(rewound.duration_s).walkers["agent"].outcome is not Outcome.WALKING
    for t in np.linspace(0, played.duration_s, 12):
        first, *others = (
            one.frame_at(t).walkers["agent"]
            for one in [played, rewound, *[shorter] * int(t < edits[-1].t - 1)]
        )
        for other in others:
            np.testing.assert_allclose(first.pose.head, other.pose.head, atol=1e-9)
            assert first.present.tolist() == other.present.tolist()
        a, b = (one.decision(one.frame_at(t), "agent") for one in (played, rewound))
        assert (a and a.probabilities.tolist()) == (b and b.probabilities.tolist())


def test_an_object_is_touched_only_where_it_is_at_the_time():
    trial = straight_trial([(0, 0)], targets=1)
    plain = replay_of(trial, training(PATH_ONLY))
    plain.frame_at(99)
    (touch,), _ = plain.agent.contacts
    just_before = replace(Edit.none(trial.room), t=touch - 0.05)
    here = plain.frame_at(touch).walkers["agent"].pose.head[:2]
    edit = just_before.with_object_moved(0, np.array([0, 3.0])).with_object(5, here, OBSTACLE)
    edited = replay_of(trial, training(PATH_ONLY), edits=(edit,))
    edited.frame_at(99)
    assert edited.agent.contacts[0].tolist() == [np.inf, edit.t]


def test_a_stuck_agent_walks_on_once_its_way_is_cleared():
    trial = straight_trial([(0, y) for y in np.arange(-3, 3.1, 0.3)])
    fearful = training(modvr.Parameters.of(obstacle=(-30, 0.75), path=(5, 0.93)))
    replay = replay_of(trial, fearful, edits=(replace(Edit.none(trial.room), t=30, parameters=PATH_ONLY),))
    outcomes = [replay.frame_at(t).walkers["agent"].outcome for t in (29, 31, replay.duration_s)]
    assert outcomes == [Outcome.STUCK, Outcome.WALKING, Outcome.ARRIVED]


def test_decisions_are_the_ones_that_are_scored_and_walked(samples):
    replay = replay_of(samples[9], training(), Manner(seed=3))
    walk, agent = replay.walk, replay.agent
    shown = [replay.decision(replay.frame_at(t), "person").angle_deg for t in walk.t[walk.deciding]]
    assert shown == pytest.approx(angular_differences(walk, agent.policy_at(0)))
    track = agent.track
    for t, step in zip(track.t, np.diff(track.position, axis=0), strict=False):
        decision = replay.decision(replay.frame_at(t + 0.1), "agent")
        assert (
            decision.bearings[decision.chosen] == pytest.approx(np.arctan2(*step[::-1]), abs=1e-6)
            or abs(step[1]) < 1e-9
        )
        assert decision.object_pulls.sum() == pytest.approx(
            decision.pulls["target"] + decision.pulls["obstacle"]
        )
        assert sum(abs(decision.share(pull)) for pull in decision.pulls.values()) == pytest.approx(1)


def test_the_cloud_is_simulates_runs_and_the_persons_stays_in_their_room(samples):
    trial = samples[9]
    replay = replay_of(trial, training(), edits=(Edit.none(trial.room).with_random_room(1, 50),))
    theirs, its = (replay.cloud(replay.frame_at(0), role) for role in ("person", "agent"))
    ends = modvr.simulate(trial, TYPICAL, runs=200).groupby("run")[["x", "y"]].last()
    np.testing.assert_array_equal(theirs.routes[-1], ends)
    assert theirs.room is trial.room and its.room is not trial.room


def test_the_study_has_its_32_rooms(study):
    assert len({frozenset([trial, *others_in_room(trial, study.trials)]) for trial in study}) == 32
