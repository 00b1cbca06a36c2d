"""The furnished sample in the real window: its scene, its charts, and giving kinds to its parts."""

import numpy as np
import pandas as pd
import pytest
from PyQt6.QtCore import QPoint, QPointF, Qt
from PyQt6.QtGui import QWheelEvent
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QApplication, QDialogButtonBox

import modvr
from modvr.analysis.gaze.analysis import analyse_gaze
from modvr.analysis.gaze.angles import angles_of
from modvr.gui.chart_view import ResultView
from modvr.gui.dialogs.scene_parts import ScenePartsDialog
from modvr.replay import palette
from modvr.replay.talk_format import read_talk
from tests.gui.driving import (
    LEFT,
    click_menu,
    differs,
    drag,
    name_file,
    on_screen,
    open_tab,
    pick,
    press,
    seen,
    type_into,
)
from tests.helpers import coloured, decode
from tests.simulated_gaze import walking


@pytest.fixture
def furnished(qtbot, window):
    click_menu(window, "&File", "open-scene")
    qtbot.waitUntil(lambda: window.session.trial.room.scene is not None and window.settled)
    window.session.clock.set_playing(False)
    window.session.clock.seek(6)
    open_tab(window, "Gaze")
    return window


def shown(qtbot, window, title):
    pick(window.gaze.shown, title)
    view = window.findChild(ResultView)
    qtbot.waitUntil(lambda: view.chart is not None and view.chart.title == title and view.picture is not None)
    return view


def test_a_chart_of_the_eyes_seeks_magnifies_and_goes_into_a_video(qtbot, furnished, tmp_path):
    session = furnished.session
    view = shown(qtbot, furnished, "Eye and head movements")
    axis = view.picture.time_axes[0]
    place = QPoint(round(axis.x_at(10)), round(axis.top + 10))
    QTest.mouseClick(view, LEFT, pos=place)
    assert session.clock.t == pytest.approx(10, abs=0.05)
    at, plain = QPointF(place), (Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier)
    QApplication.sendEvent(
        view, QWheelEvent(at, at, QPoint(), QPoint(0, 480), *plain, Qt.ScrollPhase.NoScrollPhase, False)
    )
    qtbot.waitUntil(lambda: view.picture.time_axes[0].start_s > 7)
    assert view.picture.time_at(place.x(), place.y()) == pytest.approx(10, abs=0.1)

    name_file(tmp_path / "eyes.modvr")
    click_menu(furnished, "&File", "save-as")
    qtbot.waitUntil((tmp_path / "eyes.modvr").exists)
    modvr.render(
        tmp_path / "eyes.modvr", tmp_path / "eyes.mp4", size=(640, 360), start=9, end=11, fps=2, hold=0
    )
    frames = decode(tmp_path / "eyes.mp4")[0]
    cursors = [frame[70:90, 60:].min(axis=2).mean(axis=0).argmax() for frame in frames]
    start, end = session.view.stretch_s
    assert cursors[2] - cursors[0] == pytest.approx(590 / (end - start), rel=0.1)


def test_each_chart_has_the_figures_of_the_tables(qtbot, furnished):
    tables = modvr.gaze(furnished.session.trial, model="keep-heading")
    for title, expected in (("Dwell by object", tables.objects), ("Dwell by kind", tables.kinds)):
        chart = shown(qtbot, furnished, title).chart
        pd.testing.assert_frame_equal(pd.DataFrame(chart.table), expected)
        assert chart.plots[0].marks[0].value == expected.dwell_s.max() and chart.simulated
    density = shown(qtbot, furnished, "The eye in the head").chart.plots[0].density
    assert density.amounts.sum() == pytest.approx(tables.kinds.dwell_s[:-1].sum(), rel=0.01)
    assert "not a prediction of gaze" in shown(qtbot, furnished, "Gaze and the model's attention").chart.note


def test_the_eyes_angle_is_what_the_head_leaves_of_gaze():
    trial, _ = walking(0, noise_deg=0, seconds=5)
    angles = angles_of(analyse_gaze(trial))
    assert angles.head[:, 0].max() == pytest.approx(25 - 2)  # the two sways of its yaw
    assert np.abs(angles.head + angles.eye - angles.gaze).max() < 2
    eye = trial.track.gaze.direction
    assert angles.eye[:, 1] == pytest.approx(np.degrees(np.arcsin(eye[:, 2])))


def test_the_scene_is_drawn_with_its_textures_and_takes_heat_and_kinds(qtbot, furnished, tmp_path):
    session = furnished.session
    before = seen(furnished.viewport)
    assert coloured(before, "#b9533f").sum() > 300  # the rug, under a ceiling that is cut away
    press(furnished, "M")
    qtbot.waitUntil(lambda: furnished.settled)
    assert differs(before, seen(furnished.viewport))

    click_menu(furnished, "&File", "parts")
    dialog = furnished.findChild(ScenePartsDialog)
    QTest.keyClicks(dialog.search, "plant")
    type_into(dialog.kind.lineEdit(), "greenery")
    QTest.mouseClick(dialog.give, LEFT)
    name_file(tmp_path / "room.json")
    QTest.mouseClick(dialog.save, LEFT)
    QTest.mouseClick(dialog.buttons.button(QDialogButtonBox.StandardButton.Ok), LEFT)
    qtbot.waitUntil(lambda: "greenery" in session.replay.surface_names)
    saved = modvr.load(session.trial.path, room=tmp_path / "room.json")[0]
    for trial in [*session.study, saved]:
        room = trial.room
        assert np.array(room.names)[room.of_kind("greenery")].tolist() == ["Plant pot", "Plant"]
        assert (len(room.objects), len(room.outline), room.goal.tolist()) == (10, 4, [3.3, 1.35])


def test_the_timeline_shows_when_gaze_and_attention_agree(qtbot, window):
    qtbot.waitUntil(lambda: window.settled)
    timeline = seen(window.transport.timeline)
    assert coloured(timeline, palette.AGREE).any() and coloured(timeline, palette.DISAGREE).any()


def test_furniture_that_is_dragged_moves_in_the_agents_scene_and_a_session_keeps_it(
    qtbot, furnished, tmp_path
):
    session = furnished.session
    press(furnished, "E")
    seen(furnished.viewport)
    drag(furnished.viewport, on_screen(furnished, (2.2, 0.2, 0.34)), on_screen(furnished, (-2.5, 1.2, 0.34)))
    qtbot.waitUntil(lambda: furnished.settled)
    room = session.frame.walkers["agent"].room
    assert room.objects[room.names.index("Ball"), :2] == pytest.approx([-2.5, 1.2], abs=0.15)
    for pane, is_there in ((0, False), (1, True)):
        x, y = on_screen(furnished, (-2.5, 1.2, 0.25), pane)
        red, _, blue = seen(furnished.viewport)[y, x, :3].astype(int)
        assert (red > 2.5 * blue) == is_there

    name_file(tmp_path / "talk.modvr")
    click_menu(furnished, "&File", "save-as")
    qtbot.waitUntil((tmp_path / "talk.modvr").exists)
    edited = read_talk(tmp_path / "talk.modvr").shown.scenario.edits[-1].room
    assert edited.in_scene.all()
    assert edited.objects[[edited.names.index(name) for name in room.names]] == pytest.approx(room.objects)
