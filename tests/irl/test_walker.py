from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import modvr
from modvr import ModvrError, Parameters, Room, Track, Trial
from modvr.analysis.angles import signed_differences
from modvr.core.geometry import arc_length, bearing, length, turn_between
from modvr.core.parameters import Gait
from modvr.core.protocol import STANDARD_PROTOCOL
from modvr.core.state import States
from modvr.irl.method import Method, policy_of
from modvr.irl.training import ROOM_SEEN, train_for
from modvr.sim.agent import Agents, Outcome, starting_state
from modvr.sim.course import LANE_M, LANES, course_of
from modvr.sim.planning import Plans
from modvr.sim.rooms import random_room
from modvr.sim.terrain import Terrain
from modvr.sim.walk import Walk
from modvr.sim.walker import Walker
from tests.helpers import straight_trial

WALKER = Method("walker")
TRUTH = Parameters.of(target=(6.0, 0.65), obstacle=(-15.0, 0.4), path=(6.0, 0.85))
GAIT = Gait(effort=3, turning=0.8)


def setting_out(room):
    present, heading = np.ones((1, len(room.objects)), bool), bearing(room.waypoints[1:2] - room.waypoints[0])
    return States(room.waypoints[:1].copy(), present, np.zeros(1, int), heading)


def walks_of(room, people, seed, truth=TRUTH):
    for subject, run in enumerate(
        Agents(Walker(truth, GAIT), room, setting_out(room), runs=people, seed=seed).finish()
    ):
        t = arc_length(run.route) / 0.7
        yield Trial(
            subject, seed, 4, room, Track(t, run.route, simulated=True), room.contact_times(t, run.route)
        )


@pytest.fixture(scope="module")
def crowd():
    """Six simulated walkers in each of five rooms."""
    return [one for seed in range(5) for one in walks_of(random_room(np.random.default_rng(seed)), 6, seed)]


def spoilt(trial, after=0):
    """The same walk until a time, and then another, at half the speed."""
    late = np.maximum(trial.track.t - after, 0)
    t, position = trial.track.t + late, trial.track.position + 0.3 * np.sin(late)[:, None]
    contacts = np.where(trial.contact_times <= after, trial.contact_times, np.inf)
    return replace(trial, track=Track(t, position, simulated=True), contact_times=contacts)


def test_nothing_is_learned_from_the_trial_or_from_anyone_in_its_room(crowd):
    trial, fit = crowd[0], train_for(crowd[0], crowd, WALKER).fit
    assert fit.trials == (1, 2, 3, 4)
    changed = [spoilt(one) if one.room is trial.room else one for one in crowd]
    # Nor from the same room walked the other way, with an object already gone.
    room = trial.room
    back = Room(objects=room.objects[1:], is_target=room.is_target[1:], waypoints=room.waypoints[::-1].copy())
    assert train_for(changed[0], [*changed, *walks_of(back, 2, 9)], WALKER).fit == fit
    assert train_for(trial, [*crowd[:-1], spoilt(crowd[-1])], WALKER).fit != fit

    changed[0] = trial
    first, second = (modvr.evaluate(trial, study=study, model="walker") for study in (crowd, changed))
    pd.testing.assert_frame_equal(first, second)
    assert first.reward_obstacle[0] == fit.parameters["obstacle"].reward


def test_with_one_room_it_says_that_the_room_is_not_held_out(crowd):
    assert train_for(crowd[0], crowd[:6], WALKER).detail.endswith(ROOM_SEEN)
    with pytest.raises(ModvrError, match="another room"):
        modvr.evaluate(crowd[:6], model="walker")


def test_a_prediction_uses_nothing_after_its_sample(crowd):
    policy = Walker(TRUTH, GAIT).predicting
    walk, other = Walk.of(crowd[0]), Walk.of(spoilt(crowd[0], after=crowd[0].track.t[35]))
    known = int((walk.t <= crowd[0].track.t[35]).sum())
    steps, others = (policy.choose(one.trial.room, one.states) for one in (walk, other))
    np.testing.assert_array_equal(steps[:known], others[:known])
    assert not np.allclose(steps[known + 2], others[known + 2])
    assert np.abs(signed_differences(walk, Walker(TRUTH, GAIT))).mean() < 25


@pytest.mark.parametrize("runs", [None, 3])
def test_a_run_uses_nothing_of_the_person_after_its_start_not_even_their_speed(crowd, runs):
    trial, fit = crowd[0], modvr.Fit(TRUTH, "walker", gait=GAIT)
    walk = Walk.of(trial)
    other = spoilt(trial, after=trial.track.t[trial.track.t > walk.t[walk.start]][0])
    assert Walk.of(other).speed_m_s < 0.7 * walk.speed_m_s
    pd.testing.assert_frame_equal(*(modvr.simulate(one, fit, runs=runs) for one in (trial, other)))


@pytest.mark.parametrize(("strong", "weak"), [("target", "obstacle"), ("obstacle", "target")])
def test_rewards_and_speed_are_recovered_from_simulated_walkers(crowd, strong, weak):
    reward, discount = TRUTH.values[weak]
    truth = Parameters.of(**TRUTH.values | {weak: (reward / 30, discount)})
    walks = [
        replace(one, subject=1) for first in crowd[::6] for one in walks_of(first.room, 6, first.trial, truth)
    ]
    (fit,) = modvr.fit(walks, model="walker")
    found = fit.parameters[strong]
    assert fit.converged and fit.gait.speed_m_s == pytest.approx(0.7, rel=0.03)
    assert 1 / 3 < found.reward / truth[strong].reward < 1.5
    assert found.discount == pytest.approx(truth[strong].discount, abs=0.2)
    assert abs(fit.parameters[weak].reward) < abs(found.reward) / 3
    assert found.reward_interval[0] < found.reward < found.reward_interval[1]


@settings(max_examples=10)
@given(st.integers(0, 10_000), st.floats(0, 50), st.floats(-100, 0), st.floats(0, 50), st.floats(0, 0.99))
def test_it_arrives_in_any_room_under_any_sliders(seed, target, obstacle, path, discount):
    room = random_room(np.random.default_rng(seed))
    parameters = Parameters.of(target=(target, discount), obstacle=(obstacle, 0.4), path=(path, 0.85))
    (run,) = Agents(Walker(parameters, GAIT), room, setting_out(room)).finish()
    assert run.outcome is Outcome.ARRIVED


def test_it_goes_smoothly_to_a_target_and_round_an_obstacle():
    walk = Walk.of(straight_trial([(-1, 0.35), (1, 0.02)], targets=1))
    (run,) = Agents.beside(walk, Walker(TRUTH, GAIT)).finish()
    assert np.isfinite(run.contact_steps).tolist() == [True, False]
    headings = bearing(np.diff(run.route, axis=0))
    assert np.degrees(turn_between(headings[1:], headings[:-1])).max() < 25
    assert len(np.unique(headings.round(3))) > 16
    (run,) = Agents.beside(walk, Walker(Parameters.of(path=(6.0, 0.85)), GAIT)).finish()
    assert np.isfinite(run.contact_steps).tolist() == [False, True]


def test_runs_spread_as_widely_as_the_plan_that_was_fitted(crowd):
    room = crowd[0].room
    course = course_of(room, STANDARD_PROTOCOL)
    shares = Plans(
        course, Terrain(room, STANDARD_PROTOCOL).returns(TRUTH)[..., None], GAIT.effort, GAIT.turning
    ).shares[..., 0]
    runs = Agents(Walker(TRUTH, GAIT), room, setting_out(room), runs=200, seed=0).finish()
    crossings = np.array([course.crossings(run.route, run.windows) for run in runs])[:, 4:-4]
    planned = np.sqrt(shares @ LANES**2 - (shares @ LANES) ** 2)[4:-4]
    assert np.nanstd(crossings, axis=0).mean() == pytest.approx(planned.mean(), rel=0.15)
    assert np.abs(np.nanmean(crossings, axis=0) - (shares @ LANES)[4:-4]).mean() < LANE_M


@pytest.mark.parametrize(
    "waypoints",
    [
        [(0, 0), (0, 0)],
        [(0, 0), (0.01, 0)],
        [(-2, 0), (2, 0), (-2, 0)],
        [(-2, 0), (0, 0), (0, 0), (2, 0)],
        [(0, 0), (30, 0)],
    ],
)
def test_odd_paths_give_finite_runs_and_explanations(waypoints):
    room, policy = (
        replace(straight_trial([(1, 0.2)]).room, waypoints=np.array(waypoints, float)),
        Walker(TRUTH, GAIT),
    )
    for seed in (None, 0):
        (run,) = Agents(policy, room, setting_out(room), seed=seed).finish()
        assert np.allclose(length(np.diff(run.route, axis=0)), policy.step_m, atol=0.21)
    assert all(np.isfinite(values).all() for values in policy.action_values(room, setting_out(room)).values())


def test_a_saved_fit_walks_the_same_route(crowd, tmp_path):
    fit = train_for(crowd[0], crowd, WALKER).fit
    modvr.save_fits([fit], tmp_path / "walker.json")
    assert modvr.load_fits(tmp_path / "walker.json") == [fit]
    assert policy_of(fit).speed_m_s == fit.gait.speed_m_s


def test_on_real_walks_it_beats_the_baselines_and_follows_the_instructions(study):
    table = modvr.evaluate(
        study.select(subject=47), study=[one for one in study if one.subject >= 44], model="walker"
    )
    means = table.groupby("task").mean(numeric_only=True)
    assert table.arrived.all()
    assert table.angular_difference_deg.median() < 0.7 * table.keep_heading_deg.median()
    assert table.route_gap_m.mean() < 0.8 * table.path_gap_m.mean()
    assert table.cloud_coverage.mean() > 0.75
    assert means.reward_obstacle[[2, 4]].max() < means.reward_obstacle[[1, 3]].min()
    shares = means.reward_target / means.reward_path
    assert shares[[3, 4]].min() > shares[[1, 2]].max()


def test_its_softmax_runs_are_not_left_to_rounding_error(samples):
    for trial in samples[:6]:
        start = starting_state(Walk.of(trial))
        nudged = replace(start, position=start.position + 1e-14)
        first, second = (
            Agents(Walker(TRUTH, GAIT), trial.room, one, runs=20, seed=0).cloud() for one in (start, nudged)
        )
        np.testing.assert_allclose(first.routes, second.routes, atol=1e-6)
