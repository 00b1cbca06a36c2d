from dataclasses import replace

import numpy as np
import pytest

import modvr
from modvr.irl import registry
from modvr.irl.method import Method
from modvr.irl.training import train_for
from modvr.render import captions, keys, lettering
from modvr.render.arrangement import arrange
from modvr.render.sheet import Sheet
from modvr.replay import palette
from modvr.replay.colours import palette_for
from modvr.replay.edits import Edit
from modvr.replay.replay import FITTING, Replay
from modvr.replay.scenario import Guest, Manner, Scenario
from modvr.replay.surface_scale import shown_surfaces
from modvr.replay.view import Layer, Layout, Look, SurfaceStyle, View
from tests.helpers import ROOT, replay_of, straight_trial, training


def heading(role, replay, t=9, **view):
    return captions.heading(role, replay, replay.frame_at(t), View(**view))


@pytest.fixture
def written(monkeypatch):
    """Each text that is put on a sheet: what it is after any shortening, and its size."""
    found = []
    shortened = Sheet.shortened

    def noted(sheet, text, size, room, bold):
        found.append((shortened(sheet, text, size, room, bold), size))
        return found[-1][0]

    monkeypatch.setattr(Sheet, "shortened", noted)
    return found


@pytest.fixture(scope="module")
def crowd():
    walks = modvr.load(ROOT / "sample_data" / "crowd")
    return Replay(Scenario(walks[0]).fitted(walks.trials))


def test_captions_say_what_is_recorded_derived_and_simulated(samples):
    real = replay_of(straight_trial([(0, 0)], 1), training())
    made = replay_of(samples[0], training())
    person = heading("person", real)
    assert (person.note, person.counts) == ("recorded · head and body derived", (1, 0))
    assert "No gaze was recorded" in person.detail
    assert heading("agent", real).note == "simulated" and "greedy" in heading("agent", real).detail
    assert (heading("person", made).title, heading("person", made).note) == (
        "Simulated person",
        "simulated · body derived",
    )
    assert [captions.footing(one, View()).simulated for one in (real, made)] == [False, True]
    assert (
        captions.footing(real, View()).note == "dashed ray: the model's attention, not gaze · heights assumed"
    )
    assert "cloud simulated" in captions.footing(real, View(layers=frozenset({Layer.CLOUD}))).note


def test_a_fit_that_has_seen_the_trial_says_so_in_the_short_line(samples):
    seen, unseen = (replay_of(samples[9], train_for(samples[9], among)) for among in ([], samples.trials))
    assert (heading("agent", seen).warning, heading("agent", unseen).warning) == ("not held out", "")


@pytest.mark.parametrize("size", [(1920, 1080), (1058, 745), (360, 280), (600, 1000)])
@pytest.mark.parametrize("guests", [0, 1, 2])
@pytest.mark.parametrize("large", [False, True])
def test_provenance_is_never_cut_off(written, size, guests, large):
    trial = replace(straight_trial([(0, 0)], 1, subject="a very long name " * 9), contacts_derived=True)
    edit = replace(Edit.none(trial.room).with_object_moved(0, np.ones(2)), eta=2.0)
    replay = replay_of(
        trial, train_for(trial, []), Manner(seed=1), edits=(edit,), guests=(Guest(trial),) * guests
    )
    view = View(layers=frozenset({Layer.CLOUD, Layer.DECISION}), look=Look(large=large))
    places = arrange(replay, view, size)
    for role, box in places.headings.items():
        caption = captions.heading(role, replay, replay.frame_at(5), view)
        lettering.draw_heading.__wrapped__(caption, box.size, places.heading_scale, view.palette)
    footing = captions.footing(replay, view)
    lettering.draw_footing.__wrapped__(footing, places.footing.size, places.footing_scale, view.palette)
    assert {text for text, _ in written} >= {
        "recorded · head and body derived",
        "simulated · softmax · ",
        "η 1 → 2 · edited room: 1 target moved · not held out",
        "cloud simulated · contacts derived · heights assumed",
    }


def test_default_text_takes_an_eighth_of_a_slide_and_none_is_small(written, samples):
    replay = replay_of(samples[9], training())
    places = arrange(replay, View(), (1920, 1080))
    for role, box in places.headings.items():
        lettering.draw_heading.__wrapped__(heading(role, replay), box.size, 1, palette.DARK)
    lettering.draw_footing.__wrapped__(captions.footing(replay, View()), places.footing.size, 1, palette.DARK)
    assert places.panes["person",].height >= 1080 * 7 / 8
    assert min(size for text, size in written if text) >= 23


@pytest.mark.parametrize("light", [False, True])
def test_every_name_and_note_stands_out_from_the_background(light):
    def luminance(colour):
        return float((palette.rgb(colour) / 255) ** 2.2 @ [0.2126, 0.7152, 0.0722]) + 0.05

    for colours in (Look(light).palette, Look(light, colour_blind=True).palette):
        names = [
            *colours.walkers,
            *(colours.model(one.name, one.colour) for one in registry.BUILT_IN.values()),
        ]
        for inks, least in (
            (map(colours.ink, names), 3),
            ((colours.text, colours.muted, colours.notice), 4.5),
        ):
            ratios = np.array([luminance(ink) / luminance(colours.background) for ink in inks])
            assert np.maximum(ratios, 1 / ratios).min() >= least  # WCAG's, for large and for ordinary text


def test_details_are_written_whole_when_asked_for(written, samples):
    replay = replay_of(samples[9], train_for(samples[9], samples.trials))
    for layers, shown in ((frozenset(), False), (frozenset({Layer.DETAILS}), True)):
        places = arrange(replay, View(layers=layers), (800, 600))
        caption = heading("agent", replay)
        lettering.draw_heading.__wrapped__(
            caption, places.headings["agent"].size, places.heading_scale, palette.DARK
        )
        assert (caption.detail in " ".join(text for text, _ in written)) == shown
    assert "trials 11 and 12" in caption.detail


def test_a_persons_count_is_the_same_in_every_layout():
    replay = replay_of(straight_trial([(-2.9, 0), (0, 0)], 2), training())
    for layout in Layout:
        person = heading("person", replay, layout=layout)
        assert (person.counts, person.remark) == ((1, 0), "1 early, not counted")


def test_a_stuck_agent_says_so():
    trial = straight_trial([(0, y) for y in np.arange(-3, 3.1, 0.3)])
    replay = replay_of(trial, training(modvr.Parameters.of(obstacle=(-30, 0.75), path=(5, 0.93))))
    assert [heading("agent", replay, t).status for t in (1, replay.duration_s)] == [
        "waiting",
        "stuck: stopped",
    ]


def test_a_model_has_its_name_and_colour_in_any_pane_and_owns_its_error(samples):
    trial = samples[9]
    binary = Method("binary-reward")
    first = Replay(Scenario(trial, method=binary, guests=(Guest(trial, Method()),)).fitted(samples.trials))
    second = Replay(Scenario(trial, guests=(Guest(trial, binary),)).fitted(samples.trials))
    fitting = Replay(Scenario(trial, method=binary), no_agent=FITTING)
    for replay, role in ((first, "agent"), (second, "guest 1"), (fitting, "agent")):
        caption = heading(role, replay)
        assert (caption.title, caption.colour) == ("Binary reward", binary.definition.colour)
    assert heading("guest 1", first).colour == heading("agent", second).colour == palette.WALKERS["agent"]
    badge = heading("person", first, layers=frozenset({Layer.DECISION})).badge
    angle = first.decision(first.frame_at(9), "person").angle_deg
    assert (badge.text, badge.colour) == (f"Binary reward {angle:.0f}° off", binary.definition.colour)


def test_two_agents_of_one_model_in_one_room_can_be_told_apart(samples):
    replay = replay_of(samples[9], training(), guests=(Guest(samples[9], Method(), training()),))
    colours = palette_for(replay, View())
    assert colours.walker("agent") != colours.walker("guest 1")


class TestSurfaces:
    def test_they_share_one_scale_unless_told_otherwise(self, samples):
        replay = replay_of(samples[9], training())
        frame = replay.frame_at(3)
        own = replay.surfaces(frame, "agent").scales
        shared = shown_surfaces(replay, frame, "agent", SurfaceStyle())
        assert set(shared.scales.values()) == {max(own.values())} and len(set(own.values())) > 1
        assert shown_surfaces(replay, frame, "agent", SurfaceStyle(shared_scale=False)).scales == own
        bar = keys.colour_bar(replay, frame, View(layers=frozenset({Layer.VALUE})))
        assert (bar.title, bar.reach) == ("Summed value", max(own.values()))

    def test_in_a_crowd_the_goal_is_left_out_of_the_sum_and_the_bar_says_so(self, crowd):
        frame = crowd.frame_at(3)
        apart, whole = (
            shown_surfaces(crowd, frame, "agent", SurfaceStyle(with_goal=choice)) for choice in (False, True)
        )
        assert apart.values["sum"] + apart.values["goal"] == pytest.approx(whole.values["sum"])
        assert np.abs(apart.shares("person")).max() > 5 * np.abs(whole.shares("person")).max()
        assert keys.colour_bar(crowd, frame, View()).title == "Sum without the goal"

    def test_the_bar_has_no_numbers_where_models_differ_in_scale(self, samples):
        other = training(modvr.Parameters.of(path=(70, 0.9)))
        replay = replay_of(samples[9], training(), guests=(Guest(samples[9], Method(), other),))
        bar = keys.colour_bar(replay, replay.frame_at(3), View())
        assert bar.reach is None and "its own scale" in bar.note
