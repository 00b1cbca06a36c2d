import itertools
from dataclasses import replace

import numpy as np
import pytest

import modvr
from modvr.core.decisions import Decisions, ModuleDistances
from modvr.core.geometry import bearing
from modvr.core.protocol import Protocol
from modvr.irl.bayesian.fitting import NAMES, SIGNS, GridLikelihood
from modvr.irl.method import PAPER, Method
from modvr.irl.modular import optimise
from modvr.irl.modular.fitting import best_sparsity, fit_modular
from modvr.irl.modular.likelihood import Likelihood
from modvr.irl.modular.objective import Objective
from modvr.irl.registry import BUILT_IN
from modvr.irl.splits import groups
from modvr.sim import grid_mdp
from modvr.sim.policies import Modular
from modvr.sim.values import draw_actions, log_policy, module_values
from modvr.sim.walk import Walk
from tests.helpers import TYPICAL, straight_trial


@pytest.fixture(scope="module")
def trials(samples):
    return samples.select(subject="S1", task=4)


def drawn_from(truth, trials, rng, repeats=1):
    parts = []
    for walk in map(Walk.of, trials):
        preferences = Modular(truth).preferences(walk.trial.room, walk.states[walk.deciding])
        part = replace(walk.decisions, chosen=draw_actions(preferences, rng.random(len(preferences))))
        parts.append(part[np.arange(len(part)).repeat(repeats)])
    return parts


@pytest.mark.parametrize("model", BUILT_IN)
def test_every_model_is_fitted_saved_evaluated_and_walks(trials, tmp_path, model):
    modvr.save_fits(fits := modvr.fit(trials, model=model, intervals=True), tmp_path / "p.json")
    assert modvr.load_fits(tmp_path / "p.json") == fits
    assert fits[0].converged is (None if model == "keep-heading" else True)
    table = modvr.evaluate(trials, model=model)
    assert (table.model == model).all() and table.angular_difference_deg.between(2, 70).all()
    routes = modvr.simulate(trials[0], tmp_path / "p.json")
    assert np.hypot(*routes[["x", "y"]].diff().dropna().to_numpy().T).sum() > 2


def test_the_variants_hold_what_they_fix(samples):
    avoiding = samples.select(subject="S1", task=2)
    (binary,), (fixed,), (full,) = (
        modvr.fit(avoiding, model=model, intervals=True) for model in ("binary-reward", "fixed-0.5", "paper")
    )
    assert [module.reward for module in binary.parameters] == [0, -1, 1]
    assert [(module.discount, module.discount_interval) for module in fixed.parameters] == [(0.5, None)] * 3
    assert full.log_likelihood > max(binary.log_likelihood, fixed.log_likelihood)
    undescribed = [replace(trial, instruction=modvr.Instruction()) for trial in avoiding]
    assert [module.reward for module in modvr.fit(undescribed, model="binary-reward")[0].parameters] == [
        1,
        -1,
        1,
    ]


def test_keep_heading_walks_straight_on():
    routes = modvr.simulate(straight_trial(), modvr.Fit(model="keep-heading"))
    assert (routes.y.abs() < 1e-9).all() and routes.outcome[0] == "arrived"


def test_the_sparse_fit_is_the_optimum_of_equation_10(trials):
    (plain,), (sparse,), (bare,) = (modvr.fit(trials, model="sparse", sparsity=size) for size in (0, 2, 1e4))
    assert plain.parameters == modvr.fit(trials)[0].parameters and not any(m.reward for m in bare.parameters)
    theta = np.array([[m.reward for m in sparse.parameters] + [m.discount for m in sparse.parameters]])
    slopes = Likelihood([Walk.of(trial).decisions for trial in trials])(theta)
    assert slopes.gradient[0, :3] == pytest.approx([2, -2, 2], abs=0.02)
    assert slopes.value[0] == pytest.approx(sparse.log_likelihood)


def test_cross_validation_penalises_only_where_that_predicts_better():
    chosen_sizes = []
    for rng in map(np.random.default_rng, range(5)):
        distances = rng.integers(0, 6, (8, 150, 4, 2)).astype(float)
        modules = tuple(ModuleDistances(str(i), 1, one) for i, one in enumerate(distances))
        choices = (
            rng.integers(4, size=150),
            draw_actions((8 * 0.6**distances).sum(axis=(0, 3)), rng.random(150)),
        )
        chosen_sizes.append([best_sparsity([Decisions(one, modules)], Method("sparse")) for one in choices])
    noise, signal = np.median(chosen_sizes, axis=0)
    assert noise >= 4 and signal <= 0.5


def test_the_papers_grid_search_finds_nothing_better(study):
    for group in groups(study)[3::11]:
        (fast,), (grid,) = (modvr.fit(group[:3], **options) for options in ({}, {"grid": 0.11}))
        assert grid.log_likelihood - 0.01 <= fast.log_likelihood < grid.log_likelihood + 0.04 * grid.decisions
        assert all(round(module.discount / 0.11, 6) % 1 == 0 for module in grid.parameters)


def test_eta_only_rescales_the_rewards(trials):
    (one,), (four,) = modvr.fit(trials), modvr.fit(trials, eta=4)
    assert [4 * module.reward for module in four.parameters] == pytest.approx(
        [module.reward for module in one.parameters]
    )
    assert modvr.simulate(trials[0], one, runs=3).equals(modvr.simulate(trials[0], four, runs=3))


def test_the_protocols_settings_reach_the_fit_its_file_and_its_agent(trials, tmp_path):
    settings = {"step_m": 0.3, "actions": 6, "look_ahead": 2, "exclusion_m": 1.2}
    decisions = Walk.of(trials[0], Protocol(**settings)).decisions
    assert decisions.modules[2].distances.shape[1:] == (6, 2) and len(decisions) < len(
        Walk.of(trials[0]).decisions
    )
    modvr.save_fits(modvr.fit(trials, **settings), tmp_path / "p.json")
    steps = modvr.simulate(trials[0], tmp_path / "p.json")[["x", "y"]].diff().dropna().to_numpy()
    assert np.hypot(*steps.T) == pytest.approx(0.3) and np.sin(3 * bearing(steps)) == pytest.approx(
        0, abs=1e-9
    )


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"actions": 1}, "from 2 to 360"),
        ({"look_ahead": 2.5}, "whole number"),
        ({"step_m": float("nan")}, "step_m must be"),
        ({"sparsity": 1}, "the model paper has no λ"),
        ({"model": "bayesian", "grid": 0.1}, "bayesian has no grid"),
        ({"model": "bayesian", "eta": 2}, "bayesian has no eta"),
        ({"model": "fixed-0.5", "max_discount": 0.9}, "no bound on γ"),
        ({"grid": 0.001}, "over the limit"),
    ],
)
def test_impossible_settings_are_refused(trials, options, cause):
    with pytest.raises(modvr.ModvrError, match=cause):
        modvr.fit(trials, **options)


def test_distances_need_not_be_whole_or_small():
    rng, truth = np.random.default_rng(1), modvr.Parameters.of(near=(6, 0.4), far=(-5, 0.98))
    distances = [rng.uniform(0, 4, (3000, 5, 2)), rng.integers(0, 300, (3000, 5, 1)).astype(float)]
    chosen = draw_actions(sum(module_values(truth, distances)), rng.random(3000))
    modules = (ModuleDistances("near", 1, distances[0]), ModuleDistances("far", -1, distances[1]))
    found = fit_modular([Decisions(chosen, modules)], PAPER).parameters
    for true in truth:
        assert (found[true.name].reward, found[true.name].discount) == pytest.approx(
            (true.reward, true.discount), rel=0.1
        )


class TestUncertainty:
    @pytest.mark.slow
    def test_intervals_cover_the_truth_as_often_as_they_claim(self, samples):
        rng, held = np.random.default_rng(0), []
        for group in groups(samples) * 6:
            found = fit_modular(drawn_from(TYPICAL, group, rng), PAPER, intervals=True).parameters
            for true in TYPICAL:
                for name in ("reward", "discount"):
                    low, high = getattr(found[true.name], f"{name}_interval")
                    held.append(low <= getattr(true, name) <= high)
        assert 0.91 < np.mean(held) < 0.985

    @pytest.mark.parametrize(
        "labels",
        [
            {"subject": 32, "task": 2},
            {"subject": 27, "task": 1},
            {"subject": 31, "trial": 5},
            {"subject": 31, "trial": 6},
        ],
    )
    def test_no_other_hill_is_plausible_just_beyond_an_end(self, study, labels):
        trials = study.select(**labels)
        (fit,), likelihood = (
            modvr.fit(trials, intervals=True),
            Likelihood([Walk.of(trial).decisions for trial in trials]),
        )
        low, high = np.array([0, -1000, 0, 0, 0, 0.0]), np.array([1000, 0, 1000, 0.99, 0.99, 0.99])
        starts = np.array(
            [[1, -1, 4, *discounts] for discounts in itertools.product(*[(0.1, 0.5, 0.8, 0.99)] * 3)]
        )
        ends = [
            getattr(module, f"{name}_interval")
            for name in ("reward", "discount")
            for module in fit.parameters
        ]
        for i, end in ((i, end) for i, pair in enumerate(ends) for end in pair if low[i] < end < high[i]):
            held = np.arange(6) == i
            best = optimise.maximise(
                Objective(likelihood, low, high, np.zeros(6)), np.where(held, end, starts), held=held
            )
            assert 2 * (fit.log_likelihood - best.value.max()) > 3.5, (i, end)

    @pytest.mark.parametrize("model", ["paper", "bayesian"])
    def test_a_module_with_no_objects_is_not_identified(self, model):
        target = modvr.fit(straight_trial(), model=model)[0].parameters["target"]
        assert target.reward == 0 and "no objects" in target.not_identified

    def test_repeating_decisions_does_not_narrow_them_as_new_ones_would(self, samples):
        def width(trials, repeats):
            parts = drawn_from(TYPICAL, trials, np.random.default_rng(0), repeats)
            return np.ptp(fit_modular(parts, PAPER, intervals=True).parameters["path"].discount_interval)

        once, repeated, more = width(samples[:9], 1), width(samples[:9], 4), width(samples, 1)
        assert repeated > 0.75 * once and more < 0.65 * once

    def test_what_the_data_cannot_tell_is_said(self, samples):
        truth = modvr.Parameters.of(target=(0, 0.5), obstacle=(-7, 0.68), path=(25, 0.999))
        found = fit_modular(
            drawn_from(truth, samples, np.random.default_rng(2)), PAPER, intervals=True
        ).parameters
        assert "r may be 0" in found["target"].not_identified and found["target"].discount_interval == (
            0,
            0.99,
        )
        assert "γ at its bound" in found["path"].not_identified
        assert found["obstacle"].not_identified is None

    def test_a_value_on_its_bound_is_flagged_without_intervals_too(self, samples):
        truth = modvr.Parameters.of(target=(-3, 0.7), obstacle=(-7, 0.68), path=(7, 0.95))
        choices = drawn_from(truth, samples, np.random.default_rng(2))
        found = fit_modular(choices, replace(PAPER, max_discount=0.9)).parameters
        assert found["target"].reward == 0 and "r may be 0" in found["target"].not_identified
        assert "γ at its bound" in found["path"].not_identified and found["path"].discount_interval is None
        assert found["obstacle"].not_identified is None

    def test_a_fit_that_is_cut_short_says_so(self, trials, monkeypatch):
        monkeypatch.setattr(optimise, "MOST_ITERATIONS", 1)
        assert modvr.fit(trials)[0].converged is False

    def test_gamma_is_given_with_its_unit_and_halving_distance(self):
        fit = modvr.Fit(modvr.Parameters.of(path=(7, 0.5**0.1)))
        assert (fit.discount_unit, fit.describe(fit.parameters["path"])[4]) == ("0.1 m", "1.00 m")


class TestBayesian:
    WEIGHTS = np.array([0.02, 0.03, 0.07])

    def test_the_local_solution_is_that_of_the_whole_grid(self, trials):
        walk = Walk.of(trials[0])
        room, cells = (
            walk.trial.room,
            np.stack(np.meshgrid(np.arange(-16, 16), np.arange(-12, 12), indexing="ij"), axis=-1),
        )
        for sample in (4, 30, 60):
            state = walk.states[sample : sample + 1]
            reward = np.zeros((32, 24))
            for name, weight in zip(NAMES, self.WEIGHTS * SIGNS, strict=True):
                metres = grid_mdp.module_named(name, room).metres(
                    room,
                    state,
                    protocol=walk.protocol,
                    places=0.2 * (cells.reshape(1, -1, 2) + 0.5),
                )
                reward += weight * np.exp(-metres / grid_mdp.CLOSENESS_M).sum(axis=-1).reshape(32, 24)
            value = np.zeros_like(reward)
            for _ in range(60):
                padded = np.pad(value, 1, constant_values=-np.inf)
                value = reward + 0.5 * np.max(
                    [padded[1 + x : 33 + x, 1 + y : 25 + y] for x, y in grid_mdp.MOVES], axis=0
                )
            around = np.floor(state.position / 0.2).astype(int) + np.array([16, 12]) + grid_mdp.MOVES
            local = grid_mdp.solve(room, state, walk.protocol, NAMES, (self.WEIGHTS * SIGNS)[:, None])[
                0, :, 0
            ]
            assert log_policy(80 * local) == pytest.approx(log_policy(80 * value[tuple(around.T)]), abs=0.01)

    def test_interpolating_between_solved_mdps_gives_the_solved_likelihood(self, trials):
        walk = Walk.of(trials[0])
        for sizes in (self.WEIGHTS, self.WEIGHTS[::-1], np.array([0.001, 0.0013, 0.09])):
            weights = modvr.Parameters.of(
                **{name: (w, 0.5) for name, w in zip(NAMES, sizes * SIGNS, strict=True)}
            )
            log_p = log_policy(
                grid_mdp.GridPolicy(weights).preferences(walk.trial.room, walk.states[walk.deciding])
            )
            solved = log_p[np.arange(len(log_p)), walk.chosen_among(bearing(grid_mdp.MOVES))].sum()
            assert GridLikelihood([walk])(sizes) == pytest.approx(solved, rel=0.003)

    def test_the_chain_finds_the_posterior_that_quadrature_finds(self, trials):
        likelihood = GridLikelihood([Walk.of(trial) for trial in trials])
        axes = [np.linspace(0.001, 0.14, 24)] * 3
        points = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 3)
        mean = np.exp(log_policy(np.array([likelihood(point) for point in points]))) @ points * SIGNS
        (fit,), (again,), (other,) = (modvr.fit(trials, model="bayesian", seed=seed) for seed in (0, 0, 1))
        assert [module.reward for module in fit.parameters] == pytest.approx(mean, abs=0.0015)
        assert fit == again != other
