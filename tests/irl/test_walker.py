from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import modvr
from modvr import ModvrError, Parameters, Room, Track
from modvr.analysis.angles import signed_differences
from modvr.irl.method import Method, policy_of
from modvr.irl.training import ROOM_SEEN, train_for
from modvr.irl.walker.coordinates import Coordinates
from modvr.irl.walker.fitting import Posterior, gait_to_suit
from modvr.sim.modules import modules_of
from modvr.sim.rooms import random_room
from modvr.sim.walk import Walk
from modvr.sim.walker.observed import observed
from modvr.sim.walker.policy import Walker
from tests.walkers import CROSSING, GAIT, TRUTH, crossing_room, walks_of

WALKER = Method("walker")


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
    assert first.reward_obstacle[0] == pytest.approx(fit.parameters["obstacle"].reward, rel=1e-9)


def test_with_one_room_it_says_that_the_room_is_not_held_out(crowd):
    assert train_for(crowd[0], crowd[:6], WALKER).detail.endswith(ROOM_SEEN)
    with pytest.raises(ModvrError, match="another room"):
        modvr.evaluate(crowd[:6], model="walker")


def test_a_prediction_uses_nothing_after_its_sample(crowd):
    policy = Walker(TRUTH, GAIT)
    walk, other = Walk.of(crowd[0]), Walk.of(spoilt(crowd[0], after=crowd[0].track.t[35]))
    known = int((walk.t <= crowd[0].track.t[35]).sum())
    steps, others = (policy.choose(one.trial.room, policy.recall(one)) for one in (walk, other))
    np.testing.assert_array_equal(steps[:known], others[:known])
    assert not np.allclose(steps[known + 2], others[known + 2])
    assert np.abs(signed_differences(walk, policy)).mean() < 15


@pytest.mark.parametrize("runs", [None, 3])
def test_a_run_uses_nothing_of_the_person_after_its_start_not_even_their_speed(crowd, runs):
    trial, fit = crowd[0], modvr.Fit(TRUTH, "walker", gait=GAIT)
    walk = Walk.of(trial)
    other = spoilt(trial, after=trial.track.t[trial.track.t > walk.t[walk.start]][0])
    assert Walk.of(other).speed_m_s < 0.7 * walk.speed_m_s
    pd.testing.assert_frame_equal(*(modvr.simulate(one, fit, runs=runs) for one in (trial, other)))


@pytest.mark.parametrize("moving", [False, True])
def test_the_gradient_is_exact(crowd, moving):
    trials = list(walks_of(crossing_room(), 2, 0, CROSSING)) if moving else crowd[::12]
    walks = [Walk.of(trial) for trial in trials]
    modules = modules_of([trial.room for trial in trials], ())
    coordinates = Coordinates(modules, gait_to_suit(walks))
    seen = [observed(walk, modules, coordinates.base) for walk in walks]
    posterior = Posterior(seen, coordinates, coordinates.centre, coordinates.spreads())
    vector = coordinates.centre + np.random.default_rng(0).normal(0, 0.2 * coordinates.spreads())
    differences = [
        (posterior.at(vector + nudge).log_posterior - posterior.at(vector - nudge).log_posterior) / 2e-3
        for nudge in 1e-3 * np.eye(len(vector))
    ]
    np.testing.assert_allclose(posterior.at(vector).gradient, differences, rtol=2e-3, atol=0.01)


def test_all_modules_and_the_gait_are_recovered_at_once():
    gait = replace(GAIT, effort=5, turning=1.2, side_m=0.06)
    rooms = [random_room(np.random.default_rng(seed)) for seed in range(12)]
    walks = [one for seed, room in enumerate(rooms) for one in walks_of(room, 12, seed, gait=gait)]
    (fit,) = modvr.fit(walks, model="walker", pooled=True, intervals=True)
    assert fit.converged
    for true, found in zip(TRUTH, fit.parameters, strict=True):
        assert 0.8 < found.reward / true.reward < 1.25
        assert found.reward_interval[0] < true.reward < found.reward_interval[1]
        assert found.discount_interval[0] < true.discount < found.discount_interval[1]
        assert not found.not_identified
    assert fit.gait.effort == pytest.approx(gait.effort, rel=0.2)
    assert fit.gait.turning == pytest.approx(gait.turning, rel=0.3)
    assert fit.gait.side_m == pytest.approx(gait.side_m, abs=0.02)
    assert fit.gait.speed_m_s == pytest.approx(gait.speed_m_s, rel=0.05)


def test_a_module_of_the_users_is_fitted_with_the_rest():
    """These walkers also shun a line that crosses every room, and the fit finds out how much."""
    line = modvr.Module("line", sign=-1, distances=lambda room, places: np.abs(places[:, 0]))
    truth = Parameters.of(**TRUTH.values, line=(-8.0, 0.8))
    rooms = [random_room(np.random.default_rng(seed)) for seed in range(6)]
    walks = [
        one for seed, room in enumerate(rooms) for one in walks_of(room, 8, seed, truth, modules=(line,))
    ]
    (fit,) = modvr.fit(walks, model="walker", modules=[line], pooled=True, intervals=True)
    low, high = fit.parameters["line"].reward_interval
    assert low < -8 < high < -2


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
    assert (means.angular_difference_deg < 0.8 * means.keep_heading_deg).all()
    assert (means.route_gap_m < means.path_gap_m).all()
    assert means.reward_obstacle[[2, 4]].max() < means.reward_obstacle[[1, 3]].min()
    shares = means.reward_target / means.reward_path
    assert shares[[3, 4]].min() > shares[[1, 2]].max()
