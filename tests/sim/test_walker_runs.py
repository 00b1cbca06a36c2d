"""How the walker walks, in rooms of every sort."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modvr import Contact, Kind, Parameters, Room, Shape
from modvr.analysis.closest import closest_of_run
from modvr.core.geometry import bearing, length, turn_between
from modvr.sim.agent import Agents, Outcome, starting_state
from modvr.sim.rooms import random_room
from modvr.sim.walk import Walk
from modvr.sim.walker.policy import Walker
from tests.helpers import straight_trial
from tests.walkers import CROSSING, GAIT, TRUTH, crossing_room, setting_out, walks_of


def typical(parameters, room, gait=GAIT, origin=(-4.0, 0.0)):
    (run,) = Agents(Walker(parameters, gait), room, setting_out(room, origin)).finish()
    return run


@settings(max_examples=10)
@given(st.integers(0, 10_000), st.floats(0, 50), st.floats(-100, 0), st.floats(0, 50), st.floats(0, 0.99))
def test_it_arrives_in_any_room_under_any_sliders(seed, target, obstacle, path, discount):
    room = random_room(np.random.default_rng(seed))
    parameters = Parameters.of(target=(target, discount), obstacle=(obstacle, 0.4), path=(path, 0.85))
    assert typical(parameters, room).outcome is Outcome.ARRIVED


def test_it_goes_smoothly_to_a_target_and_round_an_obstacle():
    walk = Walk.of(straight_trial([(-1, 0.35), (1, 0.02)], targets=1))
    (run,) = Agents.beside(walk, Walker(TRUTH, GAIT)).finish()
    assert np.isfinite(run.contact_steps).tolist() == [True, False]
    headings = bearing(np.diff(run.route, axis=0))
    assert np.degrees(turn_between(headings[1:], headings[:-1])).max() < 25
    assert len(np.unique(headings.round(3))) > 16
    (run,) = Agents.beside(walk, Walker(Parameters.of(path=(6.0, 0.85)), GAIT)).finish()
    assert np.isfinite(run.contact_steps).tolist() == [False, True]


def test_it_keeps_to_its_side_of_the_path():
    room = straight_trial().room
    route = typical(Parameters.of(path=(20.0, 0.8)), room, replace(GAIT, side_m=0.15)).route
    assert route[len(route) // 2, 1] == pytest.approx(-0.15, abs=0.04)


def test_it_takes_as_wide_a_berth_as_its_gait_allows():
    room = straight_trial([(0, 2.0)], targets=1).room
    eager = Parameters.of(target=(60.0, 0.9))
    assert np.isinf(typical(eager, room).contact_steps).all()
    assert np.isfinite(typical(eager, room, replace(GAIT, berth_m=3.0)).contact_steps).all()


def test_with_no_path_it_goes_round_a_corner_and_a_pillar():
    pillar = Kind("pillar", Shape.CYLINDER, contact=Contact.BLOCKS)
    outline = np.array([[-4, -1], [2, -1], [2, 5], [0, 5], [0, 1], [-4, 1.0]])
    room = Room(
        (12, 12),
        np.array([[-1.5, 0.25, np.nan]]),
        kinds=(pillar,),
        kind_of=np.zeros(1, int),
        waypoints=np.array([[1.0, 4]]),
        outline=outline,
    )
    policy = Walker(Parameters.of(pillar=(-10, 0.6), goal=(3, 0.97)), GAIT)
    for seed, runs in ((None, 1), (0, 20)):
        for run in Agents(policy, room, setting_out(room, (-3.5, 0)), runs=runs, seed=seed).finish():
            assert run.outcome is Outcome.ARRIVED and room.contains(run.route).all()


def test_it_keeps_clear_of_a_mover_whose_future_it_does_not_know():
    room = crossing_room()
    wary = typical(CROSSING, room)
    assert closest_of_run(room, typical(Parameters.of(goal=(3.0, 0.97)), room))[0] < 0.3
    assert closest_of_run(room, wary)[0] > 0.6
    other = typical(CROSSING, crossing_room(later=(0, 4)))
    decided_by_then = int((wary.t <= 4).sum())
    np.testing.assert_array_equal(wary.route[:decided_by_then], other.route[:decided_by_then])
    assert wary.route.shape != other.route.shape or not np.allclose(wary.route, other.route)


def test_it_changes_pace_for_a_mover():
    speeds = length(np.diff(typical(CROSSING, crossing_room()).route, axis=0))[10:-3] / 0.3
    assert np.abs(speeds - GAIT.speed_m_s).max() > 0.15


def test_its_runs_and_its_predictions_are_one_model():
    """A run, read back as a person's walk, leaves the beliefs that the agent had as it walked."""
    room = random_room(np.random.default_rng(3))
    policy = Walker(TRUTH, GAIT, replace(Walker.protocol, exclusion_m=0))
    agents = Agents(policy, room, setting_out(room), seed=1)
    expected = []
    while agents.walking:
        expected.append(policy.choose(room, agents.states)[0])
        agents.step()
    (trial,) = walks_of(room, 1, 1)
    predicted = policy.choose(room, policy.recall(Walk.of(trial, policy.protocol)))
    np.testing.assert_allclose(predicted[20:40], expected[20:40], atol=1e-3)


@pytest.mark.parametrize(
    "waypoints",
    [
        [(0, 0), (0, 0)],
        [(0, 0), (0.01, 0)],
        [(-2, 0), (2, 0), (-2, 0)],
        [(-2, 0), (2, 0), (2, 0.5), (-2, 0.5)],
        [(-2, 0), (0, 0), (0, 0), (2, 0)],
        [(0, 0), (30, 0)],
    ],
)
def test_it_arrives_along_odd_paths_and_can_explain_itself(waypoints):
    room = replace(straight_trial([(1, 0.2)]).room, waypoints=np.array(waypoints, float), size=(70, 70))
    policy = Walker(TRUTH, GAIT)
    for seed, runs in ((None, 1), (0, 100)):
        for run in Agents(policy, room, setting_out(room), runs=runs, seed=seed).finish():
            assert run.outcome is Outcome.ARRIVED
            assert length(np.diff(run.route, axis=0)).max() < 3 * policy.step_m
    assert all(np.isfinite(values).all() for values in policy.action_values(room, setting_out(room)).values())


def test_its_softmax_runs_are_not_left_to_rounding_error(samples):
    for trial in samples[:6]:
        start = starting_state(Walk.of(trial))
        nudged = replace(start, position=start.position + 1e-14)
        first, second = (
            Agents(Walker(TRUTH, GAIT), trial.room, one, runs=20, seed=0).cloud() for one in (start, nudged)
        )
        np.testing.assert_allclose(first.routes, second.routes, atol=1e-6)
