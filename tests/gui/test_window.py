import gc
import threading
import weakref
from dataclasses import replace

import numpy as np
import pytest
from PyQt6.QtCore import QEvent, QPoint, QPointF, Qt
from PyQt6.QtGui import QWheelEvent
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QApplication, QDialog, QDialogButtonBox, QLabel

import modvr
from modvr.gui import fitting
from modvr.gui.dialogs.method import MethodDialog
from modvr.gui.window import Window
from modvr.irl.registry import BUILT_IN, model_named
from modvr.replay import palette
from modvr.replay.pace import Alignment
from modvr.replay.scenario import Manner
from modvr.replay.session import Session
from modvr.replay.view import Camera, Layer, Layout
from tests.gui.driving import (
    LEFT,
    click_item,
    click_menu,
    click_tool,
    differs,
    drag,
    open_tab,
    pick,
    press,
    seen,
    slide,
    type_into,
)
from tests.helpers import coloured, middle, straight_trial


def test_a_real_trial_is_picked_and_its_agent_fitted_to_the_persons_other_trials(
    qtbot, open_window, study, reference
):
    window = open_window(study)
    QTest.mouseClick(window.agent.settings, LEFT)
    settings = window.findChild(MethodDialog)
    pick(settings.conventions, "Published, as in the paper")
    QTest.mouseClick(settings.buttons.button(QDialogButtonBox.StandardButton.Ok), LEFT)
    trial, tree = study.select(subject=31, trial=11)[0], window.browser.tree
    click_item(tree, window.browser.items[trial].parent().parent())
    click_item(tree, window.browser.items[trial])
    qtbot.waitUntil(lambda: "trials 12, 21 and 22" in window.agent.source.text())
    assert window.windowTitle().startswith("Subject 31, trial 11")

    expected = reference.loc[31, 11]
    for name, row in window.agent.tuning.rows.items():
        assert float(row.reward.text().replace("−", "-")) == pytest.approx(expected[f"r_{name}"], abs=0.03)
        assert float(row.discount.text()) == pytest.approx(expected[f"gamma_{name}"], abs=0.003)
    open_tab(window, "Decision")
    assert np.nanmean(window.angles.curves["Model"].yData) == pytest.approx(
        expected.angular_difference_deg, abs=0.3
    )
    press(window, "End")
    left, right = np.array_split(seen(window.viewport)[100:], 2, axis=1)
    assert (
        coloured(left, palette.WALKERS["person"]).sum()
        > 500
        < coloured(right, palette.WALKERS["agent"]).sum()
    )


def test_playing_pausing_and_stepping(qtbot, window):
    clock, start = window.session.clock, seen(window.viewport)
    press(window, "]", "]", "]", "]", "]", "Space")
    assert (clock.speed, window.transport.speed.currentText()) == (8, "8×")
    qtbot.waitUntil(lambda: clock.t > 4)
    click_tool(window, "play")
    paused_at = clock.t
    qtbot.wait(100)
    assert clock.t == paused_at and differs(start, seen(window.viewport))
    press(window, "Home", "Right", "Right", "Right", "Left", "Shift+Right")
    assert clock.t == pytest.approx(3.6)
    press(window, "L", "End", "Shift+Left", "Space")
    qtbot.waitUntil(lambda: not clock.playing)
    assert clock.t == clock.duration_s and not window.commands["loop"].isChecked()


def test_scrubbing_back_brings_the_objects_back(qtbot, window):
    timeline, clock, start = window.transport.timeline, window.session.clock, seen(window.viewport)
    surface = seen(window.surfaces.view)
    drag(timeline, (round(timeline.x_of(1)), 20), (round(timeline.x_of(20)), 20))
    assert clock.t == pytest.approx(20, abs=0.1)
    assert coloured(seen(window.viewport), palette.TARGET).sum() < 0.8 * coloured(start, palette.TARGET).sum()
    qtbot.waitUntil(lambda: differs(surface, seen(window.surfaces.view)))
    drag(timeline, (round(timeline.x_of(20)), 20), (1, 20))
    assert not differs(start, seen(window.viewport))
    qtbot.waitUntil(lambda: not differs(surface, seen(window.surfaces.view)))


def test_the_timeline_marks_each_contact(open_window):
    trial = straight_trial([(-1, 0), (2, 0)], targets=1)
    timeline = open_window(modvr.Study([trial])).transport.timeline
    for colour, t in zip((palette.TARGET, palette.OBSTACLE), trial.contact_times, strict=True):
        assert middle(coloured(seen(timeline), colour))[0] == pytest.approx(timeline.x_of(t), abs=1)


def test_the_mouse_orbits_zooms_and_pans_both_panes_and_reset_undoes_it(window):
    viewport = window.viewport

    def wheel():
        place, nothing = QPointF(300, 300), (Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier)
        QApplication.sendEvent(
            viewport,
            QWheelEvent(
                place, place, QPoint(), QPoint(0, 240), *nothing, Qt.ScrollPhase.NoScrollPhase, False
            ),
        )

    pictures = [seen(viewport)]
    for move in (
        lambda: drag(viewport, (200, 300), (320, 260)),
        wheel,
        lambda: drag(viewport, (200, 300), (240, 330), Qt.MouseButton.RightButton),
    ):
        move()
        pictures.append(seen(viewport))
        halves = [np.array_split(picture, 2, axis=1) for picture in pictures[-2:]]
        assert all(differs(*pair) for pair in zip(*halves, strict=True))
    press(window, "R")
    assert not differs(pictures[0], seen(viewport))


@pytest.mark.slow
def test_every_layout_camera_and_layer_changes_the_picture(qtbot, window):
    window.session.clock.seek(6)  # the agent is under way, and attends to an object
    last = seen(window.viewport)
    for name in [
        *(layer for layer in reversed(Layer) if layer not in (Layer.ROUTES, Layer.CROWD, Layer.GHOST)),
        *(layout for layout in reversed(Layout) if layout is not Layout.RESULT),  # which hides the room
        *reversed(Camera),
    ]:
        click_menu(window, "&Layers", name) if isinstance(name, Layer) else click_tool(window, name)
        qtbot.waitUntil(lambda: window.settled)
        assert differs(last, last := seen(window.viewport)), name
    checked = {name for name in [*Layout, *Camera] if window.commands[name].isChecked()}
    assert checked == {Layout.SIDE_BY_SIDE, Camera.OVERVIEW}


def test_softmax_seed_and_pace_are_chosen_in_the_panel(window):
    def route():
        press(window, "End")
        return window.session.frame.walkers["agent"].trail[0].tolist()

    routes = [route()]
    for control in (window.agent.choice, window.agent.seed):
        QTest.keyClick(control, Qt.Key.Key_Up if control is window.agent.seed else Qt.Key.Key_Down)
        window.viewport.setFocus()
        routes.append(route())
    QTest.keyClick(window.agent.pace, Qt.Key.Key_Down)
    assert window.session.replay.manner == Manner(1, Alignment.PROGRESS)
    assert routes[0] != routes[1] != routes[2]


def test_a_fit_that_is_overtaken_never_shows(qtbot, window, monkeypatch, samples):
    go_on, fit = threading.Event(), fitting.train_for
    monkeypatch.setattr(
        fitting,
        "train_for",
        lambda *arguments, **options: go_on.wait() and fit(*arguments, **options),
    )
    shown = []
    window.session.replay_changed.connect(lambda: shown.append(window.session.replay.training))
    press(window, "N")
    qtbot.wait(50)
    agent = coloured(seen(window.viewport)[100:], palette.WALKERS["agent"])
    can_export = window.commands["export"].isEnabled()
    press(window, "N", "N", "P")
    go_on.set()
    assert agent.sum() < 10  # a sphere's edge against the goal has the agent's hue
    assert not can_export
    qtbot.waitUntil(lambda: not window.session.awaits_fit)
    assert window.session.trial is samples[11]
    assert [training.source for training in shown if training] == ["fitted to this person's trials 10 and 11"]


def test_the_window_says_what_it_used_with_no_other_trial_and_why_there_is_no_agent(open_window):
    trial = straight_trial(subject="<b>Zoë</b>")
    pathless = replace(trial, trial=2, room=modvr.Room())
    window = open_window(modvr.Study([trial, pathless]))
    assert "this trial itself" in window.agent.source.text() and "Not held out" in window.agent.source.text()
    assert window.browser.tree.topLevelItem(0).text(0) == "Subject <b>Zoë</b>"
    press(window, "N", "End")
    assert window.agent.source.text() == "No agent: its room has no path and no goal"
    assert coloured(seen(window.viewport)[100:], palette.WALKERS["person"]).any()


@pytest.mark.slow
def test_each_model_is_chosen_in_the_panel_and_walks(qtbot, window):
    routes, panel = {}, window.agent
    open_tab(window, "Decision")
    for model in BUILT_IN:
        qtbot.waitUntil(lambda: not window.session.awaits_fit)
        assert window.session.replay.training.fit.model == model
        press(window, "End")
        routes[model] = window.session.frame.walkers["agent"].trail[0].tobytes()
        assert coloured(seen(window.viewport)[100:], model_named(model).colour).sum() > 500
        assert window.angles.means["Keep heading"].text().endswith("°")
        assert ("Converged" in panel.source.text()) == (model != "keep-heading")
        QTest.keyClick(panel.model, Qt.Key.Key_Down)
    assert len(set(routes.values())) >= len(BUILT_IN) - 1  # a mild λ may leave the greedy route as it is


def test_the_panel_shows_intervals_and_what_is_not_identified(open_window, samples):
    panel = open_window(samples, samples.select(subject="S1", task=2)[0]).agent
    reward = panel.tuning.rows["path"].reward.text()
    interval = panel.tuning.rows["path"].reward_note.text()
    low, high = map(float, interval.split(" to "))
    assert low < float(reward) < high and panel.tuning.headings[1].text() == "γ per 0.1 m"
    assert panel.tuning.caveats.isVisible() and "Target γ not identified" in panel.tuning.caveats.text()


def test_the_settings_dialog_refits(qtbot, window):
    pick(window.agent.model, "Sparse")
    QTest.mouseClick(window.agent.settings, LEFT)
    dialog = window.findChild(MethodDialog)
    type_into(dialog.protocol["actions"], "8")
    type_into(dialog.sparsity, "0.25")
    QTest.keyClick(dialog.sparsity, Qt.Key.Key_Return)
    qtbot.waitUntil(lambda: "λ = 0.25" in window.agent.source.text())
    assert window.session.replay.training.fit.protocol.departures() == {"actions": 8}


def test_the_browser_works_from_the_keyboard(qtbot, window, samples):
    tree = window.browser.tree
    click_item(tree, window.browser.items[samples[11]])
    assert window.session.clock.playing
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Right, Qt.Key.Key_Down, Qt.Key.Key_Down):
        QTest.keyClick(window.windowHandle(), key)
    assert window.session.trial is samples[12]


def test_a_narrow_window_keeps_every_control(qtbot, window):
    window.resize(window.minimumSizeHint().width(), 1000)
    qtbot.waitUntil(lambda: window.width() < 1100)
    assert window.transport.timeline.width() >= 150 and window.transport.speed.isVisible()
    press(window, "F1")
    assert "Play or pause" in "".join(
        label.text() for label in window.findChild(QDialog).findChildren(QLabel)
    )
    click_tool(window, Camera.FIRST_PERSON)
    assert window.session.view.camera is Camera.FIRST_PERSON


def test_the_window_fits_a_small_laptop(window):
    assert window.minimumSizeHint().width() <= 1100 and window.minimumSizeHint().height() <= 500


def test_a_closed_window_is_freed(qtbot, samples):
    window = Window(Session(samples))
    window.show()
    qtbot.waitExposed(window)
    QTest.mouseClick(window.viewport, LEFT)
    session = weakref.ref(window.session)
    window.close()
    window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    del window
    qtbot.waitUntil(lambda: gc.collect() >= 0 and session() is None)


def test_one_click_swaps_in_the_walker_whose_panels_and_sliders_work(qtbot, window):
    session, paper = window.session, window.session.replay.training
    click_tool(window, "walker")
    qtbot.waitUntil(lambda: window.settled)
    assert window.agent.model.currentText() == "Walker" and window.agent.pace.currentText() == "Own speed"
    assert "other rooms" in window.agent.source.text()
    assert " to " in window.agent.tuning.rows["path"].reward_note.text()
    press(window, "C", "D", "Shift+Right", "Shift+Right")
    decisions = {role: session.replay.decision(session.frame, role) for role in ("person", "agent")}
    assert all(one.pulls.keys() == {"target", "obstacle", "path", "gait"} for one in decisions.values())
    before = seen(window.viewport)
    slide(window.agent.tuning.rows["obstacle"].reward_slider, 0)
    assert differs(before, seen(window.viewport))
    press(window, "Y")
    qtbot.waitUntil(lambda: window.settled)
    assert session.replay.training.fit == paper.fit


def test_floating_panels_stay_through_a_talk_and_dock_again(window):
    dock = window.docks["right"]
    press(window, "Shift+F9")
    window.presenter.toggle()
    assert dock.isFloating() and dock.isVisible() and not window.docks["left"].isVisible()
    window.presenter.toggle()
    window.commands["float"].trigger()
    assert dock.isVisible() and not dock.isFloating()
