import itertools
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize

import modvr
from modvr.core.decisions import Decisions, ModuleDistances
from modvr.irl.method import PAPER
from modvr.irl.modular.fitting import fit_modular
from modvr.irl.modular.likelihood import Likelihood
from modvr.irl.training import train_for
from modvr.sim.policies import Modular
from modvr.sim.values import log_policy
from modvr.sim.walk import Walk
from tests.helpers import TYPICAL, straight_trial


def as_theta(parameters):
    return np.array([[one.reward for one in parameters] + [one.discount for one in parameters]])


def test_the_likelihood_uses_the_agents_q_function(samples):
    walk = Walk.of(samples[9])
    log_p = log_policy(Modular(TYPICAL).preferences(walk.trial.room, walk.states[walk.deciding]))
    expected = log_p[np.arange(len(log_p)), walk.decisions.chosen].sum()
    assert Likelihood([walk.decisions])(as_theta(TYPICAL)).value == pytest.approx([expected])


@given(st.integers(0, 10**6))
def test_the_analytic_slopes_match_finite_differences(samples, seed):
    rng = np.random.default_rng(seed)
    likelihood = Likelihood([Walk.of(samples[seed % len(samples)]).decisions])
    theta = np.concatenate([rng.uniform(-8, 8, 3), rng.uniform(0.01, 0.98, 3)])
    here, up, down = (
        likelihood(points) for points in (theta[None], theta + 1e-6 * np.eye(6), theta - 1e-6 * np.eye(6))
    )
    np.testing.assert_allclose(here.gradient[0], (up.value - down.value) / 2e-6, rtol=1e-5, atol=1e-4)
    np.testing.assert_allclose(here.hessian[0], (up.gradient - down.gradient) / 2e-6, rtol=1e-5, atol=1e-3)


def test_a_known_model_is_recovered_from_its_choices(samples):
    rng, parts = np.random.default_rng(3), []
    for walk in [Walk.of(trial) for trial in samples] * 4:
        q = Modular(TYPICAL).preferences(walk.trial.room, walk.states[walk.deciding])
        parts.append(replace(walk.decisions, chosen=(q + rng.gumbel(size=q.shape)).argmax(axis=1)))
    found = fit_modular(parts, PAPER).parameters
    for true in TYPICAL:
        assert found[true.name].reward == pytest.approx(true.reward, rel=0.12)
        assert found[true.name].discount == pytest.approx(true.discount, abs=0.03)


@pytest.mark.parametrize("task", [1, 2, 3, 4])
def test_scipy_finds_nothing_better_from_many_starts(samples, task):
    trials = samples.select(subject="S2", task=task)
    likelihood = Likelihood([Walk.of(trial).decisions for trial in trials])

    def cost(theta):
        slopes = likelihood(theta[None])
        return -slopes.value[0], -slopes.gradient[0]

    bounds = [(0, None), (None, 0), (0, None)] + [(0, 0.99)] * 3
    starts = ([1, -1, 1, *discounts, 0.9] for discounts in itertools.product((0.3, 0.7, 0.95), repeat=2))
    best = -min(minimize(cost, start, jac=True, bounds=bounds).fun for start in starts)
    (fit,) = modvr.fit(trials)
    assert fit.log_likelihood > best - 0.01
    assert -cost(as_theta(fit.parameters)[0])[0] == pytest.approx(fit.log_likelihood)


def test_a_module_without_objects_gets_no_reward():
    (fit,) = modvr.fit(straight_trial())
    assert (fit.parameters["target"].reward, fit.parameters["obstacle"].reward) == (0, 0)
    assert fit.parameters["path"].reward > 10


def test_someone_who_never_sets_off_cannot_be_fitted():
    trial = straight_trial()
    still = replace(
        trial, track=modvr.Track(trial.track.t, trial.track.position[:1].repeat(len(trial.track), axis=0))
    )
    with pytest.raises(modvr.ModvrError, match="nothing to fit"):
        modvr.fit(still)


def test_the_agent_learns_from_the_persons_other_trials_only(samples):
    trial, *others = samples.select(subject="S1", task=4)
    twin = replace(trial, trial=99)
    training = train_for(trial, [*samples, twin])
    assert training.fit.parameters == modvr.fit(others)[0].parameters
    assert "trials 11 and 12" in training.source and "Held out" in training.detail


def test_with_no_other_trial_the_agent_says_what_it_used(samples):
    trial = samples.select(subject="S1", task=4)[0]
    borrowed = train_for(trial, [trial, *samples.select(subject="S2")])
    assert borrowed.source == "fitted to 3 trials by other people"
    assert borrowed.fit.parameters == modvr.fit(samples.select(subject="S2", task=4))[0].parameters
    assert "not held out" in train_for(trial, [trial]).source


def test_simulated_trials_never_teach_a_recorded_ones_agent(samples):
    assert "this very trial" in train_for(straight_trial(subject="S1"), samples.trials).source


@pytest.mark.parametrize("objects", [[], [(0, 0.1), (1, 1)]])
def test_a_fit_that_predicts_every_decision_is_not_left_to_rounding_error(objects):
    """Another order of the same decisions rounds their sums differently, as another processor would."""
    decisions = Walk.of(straight_trial(objects, 1)).decisions
    orders = (np.random.default_rng(seed).permutation(len(decisions)) for seed in range(4))
    first, *others = (fit_modular([decisions[order]], PAPER).parameters for order in orders)
    assert "every decision is predicted" in first["path"].not_identified
    for other in others:
        assert [one.reward for one in other] == pytest.approx(
            [one.reward for one in first], rel=0.01, abs=0.01
        )
        assert other["path"].discount == pytest.approx(first["path"].discount, abs=0.005)


@given(st.integers(0, 10**6))
def test_the_likelihood_is_the_plain_sum_for_any_distances_and_blocked_actions(seed):
    rng = np.random.default_rng(seed)
    actions = rng.integers(2, 20)
    theta = np.concatenate([rng.uniform(-8, 8, 3), rng.uniform(0.01, 0.99, 3)])
    parts = []
    expected = 0
    for count in rng.integers(1, 100, 3):
        units = rng.choice([1, 1, 0.1], 3)  # whole distances, near and far, and fractional ones
        distances = [unit * rng.integers(0, 200, (count, actions, rng.integers(0, 6))) for unit in units]
        distances = [np.where(rng.random(one.shape) < 0.2, np.inf, one) for one in distances]
        chosen = rng.integers(actions, size=count)
        blocked = (rng.random((count, actions)) < 0.2) & (np.arange(actions) != chosen[:, None])
        parts.append(Decisions(chosen, tuple(ModuleDistances("any", 1, one) for one in distances), blocked))
        q = sum(theta[m] * (theta[3 + m] ** one).sum(axis=2) for m, one in enumerate(distances))
        expected += log_policy(np.where(blocked, -np.inf, q))[np.arange(count), chosen].sum()
    likelihood = Likelihood(parts)
    here = likelihood(theta[None])
    assert here.value[0] == pytest.approx(expected, abs=1e-8)
    assert likelihood(theta[None], rough=True).value[0] == pytest.approx(expected, abs=2e-3)
    up = likelihood(theta + 1e-7 * np.eye(6))
    down = likelihood(theta - 1e-7 * np.eye(6))
    np.testing.assert_allclose(here.gradient[0], (up.value - down.value) / 2e-7, rtol=1e-4, atol=1e-3)
    np.testing.assert_allclose(here.hessian[0], (up.gradient - down.gradient) / 2e-7, rtol=1e-4, atol=0.1)
    np.testing.assert_allclose(likelihood.scores(theta).sum(axis=1), here.gradient[0], atol=1e-6)
