"""The steering dynamics and the social force."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import modvr
from modvr import Fit, ModvrError, Room, States, Track, Trial
from modvr.core import contact
from modvr.core.geometry import bearing, length, project
from modvr.core.movement import ObjectTrack
from modvr.irl.method import policy_of
from modvr.sim.agent import Agents, Outcome
from modvr.sim.dynamics.motion import walk_on
from modvr.sim.dynamics.policy import starts_of
from modvr.sim.dynamics.surroundings import surroundings
from modvr.sim.rooms import random_room
from tests.helpers import TYPICAL, straight_trial
from tests.render.squares import CART, COIN, L_SHAPE, PERSON, TREE, crossing, room_of

RIVALS = ["steering", "social-force"]
NO_SWAY = {"sway_1": 0, "sway_2": 0, "sway_3": 0}
# Each is far from where a fit starts, so a fit that did nothing would fail.
ALONG_PATHS = {
    "speed_m_s": 0.7,
    "look_ahead_m": 0.8,
    "keep_right_m": 0.12,
    "sway_2": -0.1,
    "sway_3": -0.1,
    "target_attraction": 6,
    "target_range_m": 0.33,
    "target_focus": 4,
    "turn_noise_rad": 0.02,
    "speed_noise_m_s": 0.01,
}
TRUTHS = {
    "steering": ALONG_PATHS
    | {"stiffness": 11, "obstacle_repulsion": 25, "obstacle_range_m": 0.5, "obstacle_width_rad": 0.5},
    "social-force": ALONG_PATHS
    | {
        "turn_relaxation_s": 0.45,
        "obstacle_repulsion": 1.5,
        "obstacle_range_m": 0.2,
        "obstacle_horizon_s": 0.9,
    },
}
REPULSIONS = {"steering": 20, "social-force": 2}


def policy(model, **numbers):
    return policy_of(Fit(model=model, numbers={"speed_m_s": 1.0} | NO_SWAY | numbers))


def wary_of(model, *sources):
    return policy(model, **{f"{source}_repulsion": REPULSIONS[model] for source in sources})


def walking(room, place=(-3, 0), heading=0.0, speed=1.0):
    stride = 0.3 * speed * np.array([np.cos(heading), np.sin(heading)])
    present = np.ones((1, len(room.objects)), bool)
    return States(
        np.array([place], float),
        present,
        np.array([int(room.has_path)]),
        np.array([heading]),
        np.tile(stride, (1, 4, 1)),
    )


def run_of(policy, room, **start):
    (run,) = Agents(policy, room, walking(room, **start)).finish()
    return run


def at_start_of(room):
    return walking(room, room.waypoints[0], float(bearing(room.waypoints[1] - room.waypoints[0])), 0.5)


def trials_by(policy, rooms, starting):
    for number, room in enumerate(rooms):
        (run,) = Agents(policy, room, starting(room), seed=number).finish()
        yield Trial(1, number, 1, room, Track(run.t, run.route), room.contact_times(run.t, run.route))


@pytest.mark.parametrize("model", RIVALS)
def test_it_recovers_known_numbers_from_its_own_runs(model):
    rng = np.random.default_rng(1)
    truth = TRUTHS[model]
    rooms = [random_room(rng) for _ in range(24)]
    trials = list(trials_by(policy_of(Fit(model=model, numbers=truth)), rooms, at_start_of))
    (fit,) = modvr.fit(trials, model=model)
    assert fit.converged
    for name, value in truth.items():
        if name.startswith("sway"):
            assert fit.numbers[name] == pytest.approx(value, abs=0.05), name
        else:  # a strength trades against its range, and so is told less well than the rest
            within = 1.5 if name.endswith(("attraction", "repulsion")) else 1.25
            assert 1 / within < fit.numbers[name] / value < within, name


@pytest.mark.parametrize(
    ("model", "truth"),
    [
        ("steering", {"person_repulsion": 25, "person_range_m": 1.8, "anticipation": 1.1, "braking": 0.2}),
        ("social-force", {"person_repulsion": 1.4, "person_range_m": 0.5, "person_horizon_s": 2.5}),
    ],
)
def test_it_recovers_them_among_moving_people_too(model, truth):
    rng = np.random.default_rng(2)

    def passer_by():
        return PERSON, crossing(rng.uniform(-2, 2), ends_s=rng.uniform(4, 10), speed=rng.choice([-0.8, 0.8]))

    rooms = [room_of(*(passer_by() for _ in range(3)), size=(20, 20)) for _ in range(40)]
    quiet = policy(model, **truth, turn_noise_rad=0.01, speed_noise_m_s=0.01)
    (fit,) = modvr.fit(list(trials_by(quiet, rooms, lambda room: walking(room, (-5, 0)))), model=model)
    assert {name: fit.numbers[name] for name in truth} == pytest.approx(truth, rel=0.25)
    assert not {"look_ahead_m", "keep_right_m", "wall_repulsion"} & fit.numbers.keys()


def test_the_steering_step_is_the_equations():
    room = room_of((TREE, (-1, -0.5)))
    numbers = {
        "damping": 3.25,
        "stiffness": 7.5,
        "tree_repulsion": 30,
        "tree_range_m": 1.25,
        "tree_width_rad": 0.15,
    }
    (step,) = policy("steering", **numbers).choose(room, walking(room, heading=0.1))
    angle = 0.1 + np.arctan(0.25)
    to_goal = -7.5 * 0.1 * (np.exp(-0.4 * 6) + 0.4)
    from_tree = 30 * angle / 0.15 * np.exp(-angle / 0.15 - (np.hypot(2, 0.5) - 0.2) / 1.25) * np.cos(angle)
    turn_rate = (to_goal + from_tree) * (1 - np.exp(-3.25 * 0.3)) / 3.25
    assert bearing(step) == pytest.approx(0.1 + 0.3 * turn_rate)
    assert length(step) == pytest.approx(0.3)


def test_the_social_force_step_is_the_equations():
    room = room_of((TREE, (-1, -0.5)))
    numbers = {
        "softening_m": 0.1,
        "rear_weight": 1,
        "tree_repulsion": 2,
        "tree_range_m": 0.4,
        "tree_horizon_s": 3,
    }
    (step,) = policy("social-force", **numbers).choose(room, walking(room))
    until_s = 2 / 1.01
    miss = np.array([until_s - 2, 0.5])
    softened = np.hypot(length(miss), 0.1)
    force = 2 * np.exp(-(softened - 0.2) / 0.4 - until_s / 3) * miss / softened
    np.testing.assert_allclose(step, 0.3 * (np.array([1, 0]) + 0.3 * force))


@pytest.mark.parametrize("model", RIVALS)
def test_the_runs_that_are_fitted_are_the_runs_that_agents_walk(model):
    walker = policy_of(Fit(model=model, numbers=TRUTHS[model]))
    gaps = []
    for room in map(random_room, map(np.random.default_rng, range(7))):
        start = at_start_of(room)
        (run,) = Agents(walker, room, start).finish()
        around = surroundings(room, walker.sources, walker.protocol, start.t)
        (steps,) = walk_on(walker.law, walker.coefficients, around, starts_of(start), 2 * len(run.t))
        gaps.append(project(start.position + steps.cumsum(axis=0), run.route)[0].mean())
    assert np.median(gaps) < 0.02


@pytest.mark.parametrize("model", RIVALS)
def test_it_gives_way_to_someone_on_a_collision_course_by_their_present_motion_alone(model):
    def route(track, walker=None):
        run = run_of(walker or wary_of(model, "person"), room := room_of((PERSON, track)))
        assert run.outcome is Outcome.ARRIVED
        return run.route, contact.clearances(room, run.t, run.route).min()

    colliding = crossing(0, ends_s=6.2)
    assert route(colliding, policy(model))[1] == 0
    wary, clearance = route(colliding)
    assert clearance > 0.1
    turning_back = ObjectTrack(colliding.t, colliding.position[np.minimum(np.arange(21), 8)])
    known = int(colliding.t[8] / 0.3) + 2
    np.testing.assert_allclose(route(turning_back)[0][:known], wary[:known])
    assert not np.allclose(route(turning_back)[0][known + 3], wary[known + 3])


@pytest.mark.parametrize("model", RIVALS)
def test_it_collects_what_attracts_it_and_passes_over_kinds_that_its_fit_does_not_name(model):
    room = room_of((COIN, (0, 0.6)))
    assert np.isfinite(run_of(policy(model, coin_attraction=20, coin_range_m=1), room).contact_steps).all()
    assert np.abs(run_of(wary_of(model, "tree"), room).route[:, 1]).max() < 1e-9


@pytest.mark.parametrize("model", RIVALS)
@pytest.mark.parametrize("heeds", [(), ("cart", "wall")])
def test_it_gets_round_a_corner_and_past_a_cart(model, heeds):
    room = room_of((CART, (-1.2, 1.2))).with_walls(L_SHAPE)
    for place, heading in (((0, 3.5), -1.0), ((-3.5, 2.2), 0.0)):
        run = run_of(wary_of(model, *heeds), room, place=place, heading=heading)
        assert run.outcome is Outcome.ARRIVED and room.contains(run.route).all()
        assert contact.clearances(room, run.t, run.route).min() > 0


@pytest.mark.parametrize("model", RIVALS)
@pytest.mark.parametrize(
    "path",
    [
        [(-3, 0), (3, 0), (-3, 0.05)],
        [(-3, 0), (2, 0), (2, 2), (0, 2), (0, -2)],
        [(-3, 0), (2, 0), (2, 2.5), (-3, 2.5), (-3, 0.1)],
    ],
)
def test_it_follows_a_path_that_returns_crosses_or_closes(model, path):
    room = Room(waypoints=np.array(path, float))
    run = run_of(policy(model, speed_m_s=0.6, look_ahead_m=0.8), room, speed=0.6)
    assert run.outcome is Outcome.ARRIVED
    assert project(room.waypoints, run.route)[0].max() < 0.6


@pytest.mark.parametrize("model", RIVALS)
def test_drawn_steps_scatter_as_the_decision_chart_says(model):
    walker = policy(model, turn_noise_rad=0.2, speed_noise_m_s=0.05)
    room = room_of()
    states = walking(room)[np.zeros(20_000, int)]
    steps = walker.choose(room, states, np.random.default_rng(0).random((len(states), 2)))
    chances = np.exp(walker.preferences(room, states[:1])[0])
    sectors = np.rint(np.degrees(bearing(steps)) / 5).astype(int) % 72
    np.testing.assert_allclose(
        np.bincount(sectors, minlength=72) / len(states), chances / chances.sum(), atol=0.01
    )
    assert np.abs(length(steps) / 0.3 - 1).mean() == pytest.approx(0.05 * np.log(4), rel=0.05)


@pytest.mark.parametrize("model", RIVALS)
def test_a_held_out_fit_knows_nothing_of_the_trials_room(samples, model):
    trials = samples.select(task=4).trials
    tested = trials[0]

    def mirrored(trial):
        return replace(trial, track=Track(trial.track.t, trial.track.position + np.array([0.2, 0.1])))

    again = replace(mirrored(tested), subject="another")
    alone, beside = (modvr.evaluate(tested, study=study, model=model) for study in (trials, [*trials, again]))
    assert alone.equals(beside)
    other = modvr.evaluate(tested, study=[*trials[:-1], mirrored(trials[-1])], model=model)
    assert other.keep_right_m[0] != alone.keep_right_m[0]


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (TYPICAL, "has no rewards or discounts"),
        (Fit(model="steering", numbers={"stifness": 3}), "has no 'stifness'"),
        (Fit(model="steering", numbers={"damping": 0}), "damping must be from 0.5 to 30, not 0"),
        (Fit(model="steering", numbers={"target_attraction": np.nan}), "target_attraction must be from"),
    ],
)
def test_numbers_that_are_not_its_own_are_refused(given, cause):
    with pytest.raises(ModvrError, match=cause):
        modvr.simulate(straight_trial(), given, model="steering")


def test_listing_the_models_does_not_import_numba():
    code = "import sys, modvr.irl.registry; sys.exit('numba' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
