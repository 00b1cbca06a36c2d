"""Agents among moving objects, blocking objects and walls."""

import runpy
from dataclasses import replace

import numpy as np
import pytest

import modvr
from modvr import Contact, Kind, ObjectTrack, Parameters, Room, Shape
from modvr.core import contact
from modvr.irl.method import PAPER
from modvr.irl.modular.fitting import fit_modular
from modvr.sim.agent import Agents
from modvr.sim.policies import Modular
from tests.helpers import ROOT

PERSON = Kind("person", Shape.PERSON)
WARY = Modular(Parameters.of(person=(-30, 0.8), goal=(400, 0.98)))


def crossing(later):
    """Someone comes down the y axis for 3 s, and then goes to `later`."""
    track = ObjectTrack(np.array([0, 3, 6.0]), np.array([[0, 4], [0, 1], later]))
    return Room(
        (12, 12),
        np.array([[0, 4, np.nan]]),
        kinds=(PERSON,),
        kind_of=np.zeros(1, int),
        tracks=(track,),
        waypoints=np.array([[4.0, 0]]),
    )


def start(room, x=-4.0):
    return modvr.States(
        np.array([[x, 0]]), np.ones((1, len(room.objects)), bool), np.zeros(1, int), np.zeros(1)
    )


def test_an_agent_knows_a_movers_present_and_never_its_future():
    rooms = [crossing([0, -2]), crossing([0, 4])]
    runs = [Agents(WARY, room, start(room), speed_m_s=1).finish()[0] for room in rooms]
    decided_by_then = int((runs[0].t <= 3).sum()) + 1
    assert np.array_equal(runs[0].route[:decided_by_then], runs[1].route[:decided_by_then])
    assert np.abs(runs[0].route[:decided_by_then, 1]).max() > 0  # it did step aside
    assert not np.array_equal(runs[0].route, runs[1].route)


def test_contact_with_a_mover_is_by_their_relative_motion():
    room = crossing([0, -2])
    standing = room.contact_times(np.array([0, 3, 6.0]), np.zeros((3, 2)))
    assert standing == pytest.approx([4 - 0.2 - PERSON.margin_m])
    assert room.contact_times(np.array([0, 2.0]), np.array([[-1, 0], [1, 0.0]])) == [np.inf]


@pytest.mark.parametrize("seed", range(5))
def test_no_agent_passes_through_a_wall_or_a_blocking_object(seed):
    rng = np.random.default_rng(seed)
    places = np.column_stack([rng.uniform(-2, 3, 6), rng.uniform(-1.5, 0.5, 6), np.full(6, np.nan)])
    screen = Kind("screen", contact=Contact.BLOCKS, sides_m=(1.2, 0.05, 2))
    room = Room(
        objects=places,
        kinds=(screen,),
        kind_of=np.zeros(6, int),
        headings=rng.uniform(0, 3, 6),
        waypoints=np.array([[4.0, 3]]),
    )
    room = room.with_walls([[-5, -2], [5, -2], [5, 4], [3, 4], [3, 1], [-5, 1]])
    heedless = Modular(Parameters.of(goal=(30, 0.98)))
    for run in Agents(heedless, room, start(room), runs=10, seed=seed).finish():
        along = np.linspace(run.route[:-1], run.route[1:], 20).reshape(-1, 2)
        assert room.contains(along).all()
        assert contact.clearances(room, np.zeros(len(along)), along).min() > 0


def test_a_module_is_given_the_state_and_the_time():
    room = replace(crossing([0, -2]), waypoints=np.array([[5.0, 0]]))
    lure = modvr.Module(
        "lure", 1, lambda room, places, state: np.abs(places[:, 1] - np.where(state.t < 4, 2, -2))
    )
    policy = Modular(Parameters.of(goal=(100, 0.98), lure=(150, 0.98)), modules=(lure,))
    (run,) = Agents(policy, room, start(room), speed_m_s=1).finish()
    assert np.interp(4, run.t, run.route[:, 1]) > 1.5
    assert run.route[:, 1].min() < -1.5


def test_the_simulated_crowds_parameters_are_recovered():
    truth = runpy.run_path(str(ROOT / "sample_data" / "generate_crowd.py"))["TRUTH"]
    study = modvr.load(ROOT / "sample_data" / "crowd")
    assert all(trial.simulated and trial.room.moves and not trial.room.has_path for trial in study)
    (fit,) = modvr.fit(study, pooled=True, intervals=True)
    for true in truth:
        found = fit.parameters[true.name]
        assert found.reward_interval[0] < true.reward < found.reward_interval[1]
        assert found.discount == pytest.approx(true.discount, abs=0.08)
        assert not found.not_identified
    for name in ("person", "goal"):
        assert fit.parameters[name].reward == pytest.approx(truth[name].reward, rel=0.15)


def test_a_kind_that_blocks_is_not_credited_with_the_steps_that_it_stops():
    """These agents hardly mind the pillars, and go round them only because they must."""
    truth = Parameters.of(pillar=(-5, 0.8), goal=(300, 0.98))
    pillars = [[x, y + x % 2 * 0.8, np.nan] for x in (-3, -1.5, 0, 1.5, 3) for y in (-2.4, -0.8, 0.8, 2.4)]
    room = Room(
        (14, 14),
        np.array(pillars),
        sizes=np.full(len(pillars), 0.5),
        kinds=(Kind("pillar", Shape.CYLINDER, contact=Contact.BLOCKS),),
        kind_of=np.zeros(len(pillars), int),
        waypoints=np.array([[5.0, 0]]),
    )
    start = modvr.States(
        np.array([[-5.0, 0]]), np.ones((1, len(pillars)), bool), np.zeros(1, int), np.zeros(1)
    )
    trials = []
    for number, run in enumerate(Agents(Modular(truth), room, start, runs=200, seed=0).finish()):
        track = modvr.Track(0.3 * np.arange(len(run.route)), run.route, simulated=True)
        trials.append(modvr.Trial(1, number, 1, room, track, room.contacts_along(track)))
    (fit,) = modvr.fit(trials)
    assert fit.parameters["pillar"].reward == pytest.approx(-5, rel=0.35)
    assert fit.parameters["pillar"].discount == pytest.approx(0.8, abs=0.06)
    assert fit.parameters["goal"].reward == pytest.approx(300, rel=0.15)

    parts = [replace(modvr.Walk.of(trial).decisions, blocked=None) for trial in trials]
    assert fit_modular(parts, PAPER).parameters["pillar"].reward < -20  # if every step counts as open
