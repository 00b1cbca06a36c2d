import numpy as np
import pytest

import modvr
from modvr import Parameters
from modvr.analysis.routes import route_gap
from modvr.core.protocol import PAPER_PROTOCOL, STANDARD_PROTOCOL, Protocol
from modvr.core.state import States
from modvr.sim.agent import Agents, Outcome, greedy_runs
from modvr.sim.policies import KeepHeading, Modular
from modvr.sim.values import log_policy
from modvr.sim.walk import Walk
from tests.helpers import TYPICAL, straight_trial

STEPS = Protocol().steps


def test_q_is_the_sum_of_discounted_rewards():
    room = straight_trial([(1.5, 0), (0.6, 0), (3, 3), (0.5, 2)], targets=3).room
    state = States(np.zeros((1, 2)), np.array([[True, True, False, True]]), np.array([11]), np.zeros(1))
    # Landing at (0.5, 0): a target 1 m off, one in contact, an obstacle 2 m off, waypoints 2 and 2.5 m off.
    expected = 3 * (0.77**10 + 1) - 7 * 0.68**20 + 7 * (0.93**20 + 0.93**25)
    published = Modular(TYPICAL, PAPER_PROTOCOL)
    assert published.preferences(room, state)[0, 8] == pytest.approx(expected)
    assert sum(published.surfaces(room, state, STEPS).values())[8] == pytest.approx(expected)
    # The standard waypoints are 0.6 m apart, and the goal fills the window: 1.9 m off, then 2.5 m four times.
    state.window[0] = 9
    expected += 7 * (0.93**19 - 0.93**20 + 3 * 0.93**25)
    assert Modular(TYPICAL).preferences(room, state)[0, 8] == pytest.approx(expected)


def test_the_agent_collects_targets_and_goes_round_obstacles():
    trial = straight_trial([(-1, 0.4), (1, 0)], targets=1)
    keen = Parameters.of(target=(12, 0.8), obstacle=(-15, 0.6), path=(7, 0.93))
    (run,) = Agents.beside(Walk.of(trial), Modular(keen)).finish()
    (heedless,) = Agents.beside(Walk.of(trial), Modular(Parameters.of(path=(7, 0.93)))).finish()
    assert run.outcome is heedless.outcome is Outcome.ARRIVED
    assert np.isfinite(run.contact_steps).tolist() == [True, False]
    assert np.isfinite(heedless.contact_steps).tolist() == [False, True]
    assert np.linalg.norm(np.diff(run.route, axis=0), axis=1) == pytest.approx(0.5)


def test_a_stuck_agent_stops_and_would_never_have_arrived():
    walk = Walk.of(straight_trial([(0, y) for y in np.arange(-3, 3.1, 0.3)]), PAPER_PROTOCOL)
    timid = Parameters.of(obstacle=(-30, 0.75), path=(5, 0.93))
    (run,), (persisted,) = (
        Agents.beside(walk, Modular(timid, PAPER_PROTOCOL), persist=persist).finish()
        for persist in (False, True)
    )
    assert (run.outcome, persisted.outcome) == (Outcome.STUCK, Outcome.GAVE_UP)
    assert len(run.route) < 15 and len(persisted.route) == 81


def test_an_agent_stops_at_the_wall():
    (run,) = Agents.beside(
        Walk.of(trial := straight_trial()), Modular(Parameters.of(path=(-5, 0.9)))
    ).finish()
    assert run.outcome is Outcome.LEFT_ROOM and trial.room.contains(run.route[:-1]).all()


def test_softmax_draws_actions_by_their_probability():
    walk = Walk.of(straight_trial([(-2, 0.5)], 1))
    start, gentle = walk.states[5:6], Parameters.of(target=(2, 0.8), path=(1.5, 0.9))
    agents = Agents(Modular(gentle), walk.trial.room, start, runs=20_000, seed=1)
    agents.step()
    steps = np.array([run.route[1] - run.route[0] for run in agents.runs()])
    shares = np.bincount((steps @ STEPS.T).argmax(axis=1), minlength=len(STEPS)) / len(steps)
    assert shares == pytest.approx(
        np.exp(log_policy(Modular(gentle).preferences(walk.trial.room, start)))[0], abs=0.01
    )


def test_a_seed_fixes_each_run_however_many_there_are(samples):
    few, many, other = (
        modvr.simulate(samples[9], TYPICAL, runs=n, seed=s) for n, s in ((3, 5), (40, 5), (3, 6))
    )
    assert few.equals(many[many.run < 3]) and not few.equals(other)


def test_runs_match_the_independent_implementation_given_its_parameters(study, reference):
    gaps, agreements = [], []
    for trial in study.trials[::3]:
        row, walk = reference.loc[trial.subject, trial.trial], Walk.of(trial, PAPER_PROTOCOL)
        theirs = Parameters.of(
            **{name: (row[f"r_{name}"], row[f"gamma_{name}"]) for name in ("target", "obstacle", "path")}
        )
        (run,) = Agents.beside(walk, Modular(theirs, PAPER_PROTOCOL), persist=True).finish()
        gaps.append(abs(route_gap(run.route, walk.states.position[walk.start :]) - row.route_gap_m))
        agreements.append((run.outcome is Outcome.ARRIVED) == row.arrived)
    assert np.quantile(gaps, 0.9) < 0.002 and np.mean(agreements) > 0.98


@pytest.mark.parametrize("protocol", [STANDARD_PROTOCOL, PAPER_PROTOCOL])
def test_policies_that_walk_side_by_side_each_walk_as_they_would_alone(samples, protocol):
    walk = Walk.of(samples[9], protocol)
    tastes = [
        Parameters.of(target=(r, 0.8), obstacle=(-9, g), path=(3, 0.9)) for r in (0, 6) for g in (0.5, 0.99)
    ]
    policies = [*(Modular(one, protocol) for one in tastes), KeepHeading(protocol)]
    persists = [protocol.published] * 4 + [False]
    runs = greedy_runs(walk, policies, persists)
    assert len({run.route.tobytes() for run in runs}) == 5
    for policy, persist, run in zip(policies, persists, runs, strict=True):
        (alone,) = Agents.beside(walk, policy, persist=persist).finish()
        np.testing.assert_equal(vars(run), vars(alone))
