import gc
import threading

import numpy as np
import psutil
import pytest
from PyQt6.QtCore import QPoint, Qt
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QToolTip

import modvr
from modvr.gui import filling_in
from modvr.gui.dialogs.fit import FitDialog
from modvr.render import captions
from modvr.replay import palette
from modvr.replay.replay import Replay
from modvr.replay.view import Layer
from modvr.sim.agent import Agents
from tests.gui.driving import (
    LEFT,
    click_tool,
    differs,
    drag,
    on_both_hosts,
    on_screen,
    open_tab,
    pick,
    press,
    seen,
    slide,
    whole_route,
)
from tests.helpers import PATIENCE_S, coloured, slow


def room_of(window, role="agent"):
    return window.session.frame.walkers[role].room


def halves(window):
    return np.array_split(seen(window.viewport)[:-50], 2, axis=1)


def click_floor(window, x, y, pane=1):
    QTest.mouseClick(window.viewport, LEFT, pos=QPoint(*on_screen(window, (x, y, 0), pane)))


def test_a_slider_changes_the_surfaces_the_cloud_and_the_agent_from_where_it_stands(qtbot, window):
    press(window, "C", "Shift+Right", "Shift+Right")
    tuning, before = window.agent.tuning, whole_route(window)
    window.surfaces.view.setFixedSize(window.surfaces.view.size())  # the notes above it may change in height
    room, surfaces, fitted = (
        seen(window.viewport),
        seen(window.surfaces.view),
        tuning.rows["obstacle"].reward.text(),
    )
    slide(tuning.rows["obstacle"].reward_slider, 0.2, 0.1, 0)
    after = whole_route(window)
    assert (tuning.rows["obstacle"].reward.text(), tuning.rows["obstacle"].reward_note.text()) == (
        "0",
        f"fitted {fitted}",
    )
    assert differs(room, seen(window.viewport))
    qtbot.waitUntil(lambda: bool(differs(surfaces, seen(window.surfaces.view))))
    walked = np.searchsorted(before.t, 6) + 1
    np.testing.assert_array_equal(after.position[:walked], before.position[:walked])
    assert after.position[walked:].tolist() != before.position[walked:].tolist()
    press(window, "Home")
    assert tuning.rows["obstacle"].reward.text() == fitted

    assert len(window.session.history.past) == 1  # one drag
    click_tool(window, "fitted")
    np.testing.assert_array_equal(whole_route(window).position, before.position)
    assert window.session.scenario.edits == ()


def test_a_sliders_picture_comes_first_and_only_its_last_cloud_fills_in(qtbot, window, monkeypatch):
    session = window.session
    press(window, "C")
    qtbot.waitUntil(lambda: window.settled)
    session.clock.seek(3)
    fitted = session.replay.cloud(session.frame, "agent")
    finished_on = []
    cloud = Agents.cloud

    def noted(agents, progress):
        found = cloud(agents, progress)
        finished_on.append(threading.current_thread())
        return found

    monkeypatch.setattr(Agents, "cloud", noted)
    monkeypatch.setattr(filling_in, "AFTER_THE_PICTURE_S", PATIENCE_S)
    slider = window.agent.tuning.rows["obstacle"].reward_slider
    slide(slider, 0.5, 0.7)
    seen(window.viewport)
    assert session.replay.cloud(session.frame, "agent") is fitted and not session.replay.knows_duration

    monkeypatch.setattr(filling_in, "AFTER_THE_PICTURE_S", 0)
    slider.setValue(950)
    qtbot.waitUntil(lambda: window.settled)
    assert len(finished_on) == 1 and finished_on[0] is not threading.main_thread()
    exported = Replay(session.scenario)
    assert session.clock.duration_s == exported.duration_s
    np.testing.assert_array_equal(session.replay.agent.whole_route, exported.agent.whole_route)
    np.testing.assert_array_equal(
        session.replay.cloud(session.frame, "agent").routes,
        exported.cloud(exported.frame_at(3), "agent").routes,
    )


def test_the_discount_and_confidence_sliders_set_what_they_say(qtbot, window):
    press(window, "C")
    tuning, spread = window.agent.tuning, []
    for share in (0, 1):
        slide(tuning.eta, share)
        qtbot.waitUntil(lambda: window.settled)
        cloud = window.session.replay.cloud(window.session.frame, "agent")
        spread.append((tuning.eta_text.text(), cloud.routes[5].std(axis=0).sum()))
    assert [text for text, _ in spread] == ["0.1", "10"] and spread[0][1] > 3 * spread[1][1]
    slide(tuning.rows["path"].discount_slider, 0.5)
    assert window.session.replay.agent.policy_at(0).parameters["path"].discount == pytest.approx(
        0.495, abs=0.02
    )


@pytest.mark.parametrize("camera", ["1", slow("2")])
@on_both_hosts
def test_an_object_is_dragged_in_the_agents_room_and_never_in_the_persons(window, camera):
    press(window, "T", camera, "E")
    recorded, (person, agent) = window.session.trial.room, halves(window)
    objects, index = recorded.objects.copy(), int(recorded.objects[:, 1].argmax())
    there = (3.5, -3, objects[index, 2])
    drag(window.viewport, on_screen(window, objects[index]), on_screen(window, there))
    assert room_of(window).objects[index] == pytest.approx(there, abs=0.04)
    assert room_of(window, "person") is recorded and np.array_equal(recorded.objects, objects)
    assert [differs(*pair) for pair in zip((person, agent), halves(window), strict=True)] == [False, True]

    press(window, "T", "O", "K")
    session = window.session
    assert session.replay.panes(session.view.layout) == (("person",), ("agent",))
    heading = captions.heading("agent", session.replay, session.frame, session.view)
    assert heading.warning == f"edited room: 1 {recorded.kinds[recorded.kind_of[index]].name} moved"
    assert not coloured(halves(window)[1], palette.WALKERS["person"]).any()
    press(window, "Ctrl+Z")
    assert room_of(window) is recorded and len(session.replay.panes(session.view.layout)) == 1
    press(window, "Ctrl+Shift+Z")
    assert room_of(window).objects[index] == pytest.approx(there, abs=0.04)


def test_things_are_added_and_removed_and_the_start_is_moved(window):
    press(window, "2")
    open_tab(window, "Room")
    path = window.session.trial.room.waypoints
    for tool, place in (
        ("add-kind-target", (3.6, 3)),
        ("add-kind-obstacle", (-3.6, 3)),
        ("add-waypoint", path[3:5].mean(axis=0) + 0.05),
    ):
        click_tool(window, tool)
        click_floor(window, *place)
    room = room_of(window)
    assert room.count(np.ones(26, dtype=bool)) == (13, 13) and len(room.waypoints) == len(path) + 1
    assert room.objects[12, :2] == pytest.approx((3.6, 3), abs=0.03)
    assert room.waypoints[4] == pytest.approx(path[3:5].mean(axis=0) + 0.05, abs=0.03)

    click_floor(window, 0, 0, pane=0)
    assert "Only the agent's room" in window.status.text() and room_of(window) is room
    click_tool(window, "remove")
    click_floor(window, 3.6, 3)
    click_floor(window, *path[-1])
    assert (len(room_of(window).objects), len(room_of(window).waypoints)) == (25, len(path))

    click_tool(window, "move")
    start = whole_route(window).position[0] + (0.17, 0.12)
    drag(window.viewport, on_screen(window, (*start, 0)), on_screen(window, (0.17, 0.12, 0)))
    assert whole_route(window).position[0] == pytest.approx((0, 0), abs=0.04)
    click_tool(window, "recorded")
    press(window, "Esc")
    assert window.session.scenario.edits == () and Layer.WAYPOINTS not in window.session.view.layers


def test_a_random_room_comes_from_its_seed_and_is_walked(window):
    open_tab(window, "Room")
    rooms = []
    for seed in (8, 7, 8):
        window.room.seed.setValue(seed)
        click_tool(window, "random")
        rooms.append(room_of(window).objects.tolist())
    assert rooms[0] == rooms[2] != rooms[1]
    press(window, "End")
    walker = window.session.frame.walkers["agent"]
    assert walker.trail[0][0] == pytest.approx(walker.room.waypoints[0]) and walker.touched.any()


@pytest.mark.slow
def test_playing_through_edits_and_seeking_give_the_same_picture(qtbot, window):
    session = window.session

    def play_on(seconds):
        until = session.clock.t + seconds
        qtbot.waitUntil(lambda: session.clock.t >= until)

    press(window, "2", "D", "V", "E", "]", "]", "]", "]", "Space")
    index = int(session.trial.room.objects[:, 1].argmax())
    qtbot.waitUntil(lambda: session.clock.t > 3)
    QTest.mousePress(window.viewport, LEFT, pos=QPoint(*on_screen(window, session.trial.room.objects[index])))
    for x in np.linspace(-2, 2, 8):
        QTest.mouseMove(window.viewport, QPoint(*on_screen(window, (x, 0, 1.5))))
        play_on(0.25)
    QTest.mouseRelease(window.viewport, LEFT)
    slide(window.agent.tuning.rows["target"].reward_slider, 0.6)
    play_on(2)
    press(window, "Space")
    t, played, trail = session.clock.t, seen(window.viewport), session.frame.walkers["agent"].trail
    assert len(session.scenario.edits) > 2
    for key in ("End", "Home"):
        press(window, key)
        seen(window.viewport)
        session.clock.seek(t)
        assert not differs(played, seen(window.viewport))
    np.testing.assert_array_equal(Replay(session.scenario).frame_at(t).walkers["agent"].trail, trail)


def test_edits_wait_for_their_trial_and_undo_goes_back_to_it(qtbot, window, samples):
    press(window, "Ctrl+R", "N")
    qtbot.waitUntil(lambda: not window.session.awaits_fit)
    assert room_of(window) is samples[10].room
    press(window, "P")
    assert room_of(window) is not samples[9].room
    press(window, "N", "Ctrl+Z")
    assert room_of(window) is samples[9].room


@on_both_hosts
def test_hovering_over_an_object_tells_its_share_of_the_decision(window):
    press(window, "2", "Shift+Right", "Shift+Right")
    session = window.session
    decision, walker = session.replay.decision(session.frame, "agent"), session.frame.walkers["agent"]
    index = int(np.abs(decision.object_pulls * walker.present).argmax())
    QTest.mouseMove(window.windowHandle(), QPoint(1, 1))  # Qt drops a move to where the pointer already is
    QTest.mouseMove(
        window.windowHandle(),
        window.viewport.mapTo(window, QPoint(*on_screen(window, walker.room.objects[index]))),
    )
    text = QToolTip.text()
    assert walker.room.name_of(index).capitalize() in text
    assert f"{abs(decision.share(decision.object_pulls[index])):.0%} of the choice" in text


def test_a_fit_to_chosen_trials_says_what_they_were_and_can_be_cancelled(qtbot, window, samples):
    def start(model, ticked):
        click_tool(window, "fit")
        dialog = window.findChildren(FitDialog)[-1]
        pick(dialog.model, model)
        pick(dialog.choice, ticked)
        QTest.mouseClick(dialog.fit, LEFT)

    start("Bayesian IRL", "This person's other trials of every task")
    QTest.mouseClick(window.job_bars["Fitting"].cancel, LEFT)
    assert not window.fitting.chosen.busy
    start("γ fixed at 0.5", "This trial alone")
    qtbot.waitUntil(lambda: window.session.scenario.trials_chosen)
    (expected,) = modvr.fit(samples[9], model="fixed-0.5")
    assert window.session.replay.training.fit.parameters.values == expected.parameters.values
    assert (
        "Not held out" in window.agent.source.text() and window.agent.model.currentText() == "γ fixed at 0.5"
    )


@pytest.mark.slow
def test_changing_trial_two_hundred_times_keeps_nothing(qtbot, open_window, samples):
    window = open_window(samples)
    pick(window.agent.model, "Keep heading")
    press(window, "C", "D", "O")

    def change(times):
        for _ in range(times):
            QTest.keyClick(window.viewport, Qt.Key.Key_N)
            qtbot.waitUntil(lambda: not window.session.awaits_fit)
            window.viewport.repaint()
        gc.collect()
        return len(gc.get_objects()), psutil.Process().memory_info().rss / 1e6

    (objects, memory), (later_objects, later_memory) = change(36), change(6 * 36)
    assert later_objects - objects < 3000 and later_memory - memory < 25
    assert sum(isinstance(one, Replay) for one in gc.get_objects()) < 10
