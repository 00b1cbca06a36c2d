"""The replay of rooms with a goal and no path, with moving objects, and with users' modules and models."""

from dataclasses import replace

import numpy as np
import pytest
import shapely
from scipy.spatial.distance import pdist

from modvr import Fit, ModvrError, Parameters
from modvr.core import floor
from modvr.core.module import Module
from modvr.core.tasks import Instruction
from modvr.irl.method import policy_of
from modvr.irl.training import Training
from modvr.replay import palette, sounds
from modvr.replay.edits import Edit
from modvr.replay.pace import Alignment
from modvr.replay.scenario import Manner
from modvr.replay.values import module_colour
from modvr.replay.view import SurfaceStyle, View
from modvr.sim.agent import Agents, Outcome
from tests.helpers import replay_of, training
from tests.render.squares import BENCH, CART, COIN, L_SHAPE, PERSON, TREE, crossing, room_of, trial_in

WARY = Parameters.of(person=(-8, 0.8), goal=(100, 0.98))
HEEDLESS = Parameters.of(goal=(100, 0.98))


def peak(replay, t, name):
    surfaces = replay.surfaces(replay.frame_at(t), "agent")
    values = np.abs(surfaces.values[name])
    return surfaces.places[values == values.max()].mean(axis=0)


@pytest.mark.parametrize("manner", [Manner(), Manner(seed=3), Manner(alignment=Alignment.PROGRESS)])
@pytest.mark.parametrize("parameters", [WARY, HEEDLESS])
def test_among_movers_what_is_seen_is_what_was_simulated(manner, parameters):
    room = room_of((PERSON, crossing(0)), (CART, crossing(1.6, ends_s=9, speed=0.3)))
    replay = replay_of(trial_in(room), training(parameters), manner)
    (run,) = Agents.beside(replay.walk, policy_of(Fit(parameters)), seed=manner.seed).finish()
    drawn = [replay.frame_at(t).walkers["agent"].pose.head[:2] for t in run.t]
    np.testing.assert_allclose(drawn, run.route, atol=1e-9)
    touched_at = np.interp(run.contact_steps, np.arange(len(run.t)), run.t, right=np.inf)
    np.testing.assert_allclose(replay.agent.contacts.times, touched_at)


def test_the_agent_gives_way_only_to_someone_who_is_there_at_the_time():
    def agent(track, parameters):
        replay = replay_of(trial_in(room_of((PERSON, track))), training(parameters))
        assert replay.frame_at(replay.duration_s).walkers["agent"].outcome is Outcome.ARRIVED
        return replay.agent

    there = crossing(0, speed=0.1)
    later = crossing(0, begins_s=20, ends_s=26, speed=0.1)
    assert [np.isfinite(agent(there, one).contacts.times[0]) for one in (WARY, HEEDLESS)] == [False, True]
    np.testing.assert_equal(agent(later, WARY).track.position, agent(later, HEEDLESS).track.position)


def test_with_a_goal_and_no_path_the_agent_can_be_kept_level():
    replay = replay_of(trial_in(room_of()), training(HEEDLESS), Manner(alignment=Alignment.PROGRESS))
    person, agent = replay.frame_at(4).walkers.values()
    assert agent.pose.head[0] == pytest.approx(person.pose.head[0], abs=0.05)


def test_a_mover_is_touched_in_a_step_that_an_edit_overtakes():
    room = room_of((PERSON, crossing(0)))
    plain = replay_of(trial_in(room), training(HEEDLESS))
    plain.frame_at(6)
    (touch,) = plain.agent.contacts.times
    edit = replace(Edit.none(room), t=touch - 0.01, eta=2.0)
    edited = replay_of(plain.trial, training(HEEDLESS), edits=(edit,))
    edited.frame_at(6)
    assert np.isfinite(touch) and edited.agent.contacts.times == pytest.approx([touch])


def test_only_kinds_that_vanish_go_when_touched():
    replay = replay_of(trial_in(room_of((COIN, (-1, 0)), (BENCH, (1, 0)))), training(HEEDLESS))
    for walker in replay.frame_at(6).walkers.values():
        assert walker.touched.tolist() == [True, True] and walker.present.tolist() == [False, True]


def test_a_movers_surface_lies_where_it_is_expected_and_a_still_rooms_is_kept():
    replay = replay_of(trial_in(room_of((PERSON, crossing(0)))), training(WARY))
    assert peak(replay, 1.04, "person") == pytest.approx((0, -1), abs=0.06)  # a second ahead of it
    assert peak(replay, 4, "person") == pytest.approx((0, 2), abs=0.06)
    still = replay_of(trial_in(room_of((PERSON, (0, 2)))), training(WARY))
    assert still.surfaces(still.frame_at(1), "agent") is still.surfaces(still.frame_at(2), "agent")


def test_a_strong_goal_does_not_flatten_the_other_surfaces():
    replay = replay_of(
        trial_in(room_of((PERSON, (0, 2)))), training(Parameters.of(person=(-2, 0.8), goal=(400, 0.99)))
    )
    assert replay.surfaces(replay.frame_at(0), "agent").shares("person").min() < -1


def test_a_users_module_has_a_surface_that_follows_the_time_and_a_share_of_the_choice():
    draught = Module(
        "draught", -1, lambda room, places, state: np.hypot(places[:, 0], places[:, 1] - state.t)
    )
    fit = Fit(Parameters.of(draught=(-3, 0.8), goal=(100, 0.98)), modules=(draught,))
    replay = replay_of(trial_in(room_of()), Training(fit, "given", "Given."))
    assert replay.surface_names == ("draught", "goal", "sum")
    assert [peak(replay, t, "draught")[1] for t in (1, 3)] == pytest.approx([1, 3], abs=0.06)
    assert list(replay.decision(replay.frame_at(2), "agent").pulls) == ["draught", "goal"]


def test_the_cloud_meets_the_movers_at_the_agents_own_times():
    replay = replay_of(trial_in(room_of((PERSON, crossing(0)))), training(WARY))
    expected = Agents.beside(replay.walk, policy_of(Fit(WARY)), runs=200, seed=0).cloud()
    np.testing.assert_allclose(replay.cloud(replay.frame_at(0), "agent").routes, expected.routes)


@pytest.mark.parametrize(
    ("named", "heard"), [(None, ["fanfare", "buzzer"]), (("bench",), ["pop", "buzzer"]), ((), ["pop", "pop"])]
)
def test_sounds_follow_the_instruction_and_the_kinds_sign(named, heard):
    trial = trial_in(room_of((COIN, (-1, 0)), (BENCH, (1, 0))), instruction=Instruction(modules=named))
    assert [name for _, name in sounds.heard(replay_of(trial), View(), 0, 6)] == heard


def test_modules_have_colours_of_their_own():
    room = room_of((TREE, (0, 2))).with_walls(L_SHAPE)
    colours = [
        module_colour(name, room, palette.DARK) for name in ("tree", "goal", "path", "wall", "draught")
    ]
    assert colours[:3] == [TREE.colour, palette.GOAL, palette.PATH] and len(set(colours)) == 5


def test_a_view_may_name_any_module_but_only_by_a_plain_word():
    view = SurfaceStyle(in_room="draught")
    view.check(["draught"])
    with pytest.raises(ModvrError, match="no surface called 'draught'; choose from: goal, sum"):
        view.check(["goal"])
    with pytest.raises(ModvrError, match="one short word"):
        SurfaceStyle(alone="<b>")


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(
    "outline", [L_SHAPE, [(0, 0), (4, 0), (4, 0.3), (0, 0.3)], [(0, 0), (1.5, 0), (0, 1.5)]]
)
def test_a_random_room_keeps_its_objects_apart_and_its_path_within_any_walls(outline, seed):
    outline = floor.checked_outline(np.array(outline, dtype=float))
    recorded = replace(room_of(), kinds=(BENCH, COIN), outline=outline, waypoints=outline[:2])
    room = Edit.none(recorded).with_random_room(seed, 0).room
    places = room.objects[:, :2]
    assert (pdist(places) > 0.6).all() and floor.is_inside(places, outline).all()
    assert shapely.Polygon(outline).buffer(0.002).covers(shapely.LineString(room.waypoints))
    assert len(places) == 24 or len(outline) < 6
