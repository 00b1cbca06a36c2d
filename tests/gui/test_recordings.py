"""Laboratories' own logs in the window: what cleaning found, and the import form."""

import numpy as np
import pandas as pd
import pytest
from PyQt6.QtCore import QEvent, Qt
from PyQt6.QtGui import QHelpEvent
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QApplication, QMessageBox, QToolTip

from modvr.replay import palette
from tests.gui.driving import LEFT, click_item, pick, seen
from tests.gui.importing import finish, importing
from tests.helpers import coloured
from tests.laboratory import loaded, walk


def test_faults_are_named_marked_on_the_timeline_and_leave_a_gap_in_the_trail(qtbot, open_window, tmp_path):
    table = walk()
    table.loc[90, "y"] += 3
    table.loc[table.t.between(9, 13), ["x", "y"]] = np.nan
    study = loaded(tmp_path, [table, walk(2)])
    window = open_window(study)
    timeline = window.transport.timeline
    assert "Found in this recording: spike, lost tracking" in window.status.text()
    QTest.mouseClick(window.browser.problems, LEFT)
    box = window.findChild(QMessageBox)
    assert "at 3.0 s; those samples are left out" in box.text() and "tracking at 9.0 to 13.0 s" in box.text()
    box.accept()

    marks = np.flatnonzero(coloured(seen(timeline), palette.BADGE).any(axis=0))
    assert (marks.min(), marks.max()) == pytest.approx((timeline.x_of(3), timeline.x_of(13)), abs=4)
    place = timeline.fault_marks()[1][0].center().toPoint()
    QApplication.sendEvent(timeline, QHelpEvent(QEvent.Type.ToolTip, place, timeline.mapToGlobal(place)))
    assert "nothing is derived from that time" in QToolTip.text()
    QToolTip.hideText()
    window.session.clock.seek(16)
    assert len(window.session.frame.walkers["person"].trail) == 2

    click_item(window.browser.tree, window.browser.items[study[1]])
    assert not timeline.fault_marks() and not window.status.text()


def test_the_form_takes_people_and_devices_in_a_table_with_frames_and_no_header_or_height(
    qtbot, window, tmp_path
):
    rows = [
        pd.DataFrame({"frame": table.index, "who": who, "device": device, "x": table.x + side, "y": table.y})
        for who, table in (("ann", walk(1, 25)), ("bob", walk(2, 25)))
        for device, side in (("hand", 0.4), ("head", 0))
    ]
    pd.concat(rows).sort_values("frame", kind="stable").to_csv(
        tmp_path / "log.csv", index=False, header=False
    )
    dialog, form = importing(qtbot, window, tmp_path / "log.csv")
    pick(form.preset, "modvr: x right, y forward, z up; metres")
    pick(form.time.column, "1")
    pick(form.time.unit, "frames")
    form.time.rate.setValue(25)
    for choice, column in zip(form.position.choices, ("4", "5", "None"), strict=False):
        pick(choice, column)
    for choice, text in (
        (form.rotation_form, "None"),
        (form.gaze_form, "None"),
        (form.labels.choices[0], "2"),
    ):
        pick(choice, text)
    qtbot.waitUntil(lambda: "take turns between several devices" in dialog.verdict.text())
    pick(form.keep.column, "3")
    QTest.keyClicks(form.keep.limit.lineEdit(), "head")
    qtbot.waitUntil(lambda: "first of 2 trials" in dialog.verdict.text())
    study = finish(qtbot, window, dialog, tmp_path)
    assert [trial.subject for trial in study] == ["ann", "bob"] and study[0].track.height is None
    np.testing.assert_allclose(
        study[1].track.head_at(walk(2, 25).t.to_numpy())[:, :2], walk(2, 25)[["x", "y"]], atol=1e-6
    )


def test_the_form_takes_two_eyes_angles_in_one_cell_and_the_way_that_the_face_points(qtbot, window, tmp_path):
    t = np.arange(300) / 50
    table = pd.DataFrame({"t": t, "x": 0, "y": 1.6, "z": t / 2, "euler": "[180, 0, 0]"})
    table = table.assign(lyaw=10 + np.sin(t), ryaw=20 + np.sin(t), pitch=0, rok=t < 3)
    table.to_csv(tmp_path / "log.csv", index=False, sep=";")
    dialog, form = importing(qtbot, window, tmp_path / "log.csv")
    choices = [
        (form.preset, "Vizard: x right, y up, z forward; metres"),
        (form.time.column, "t"),
        (form.time.unit, "s"),
    ]
    choices += [
        (form.position.choices[0], "x"),
        (form.rotation_form, "Euler angles, degrees"),
        (form.rotation.choices[0], "euler"),
    ]
    for choice, text in [*choices, (form.gaze_form, "None")]:
        pick(choice, text)
    qtbot.waitUntil(lambda: "has the face point 180°" in dialog.verdict.text())
    choices = [
        (form.face, "along its own -z"),
        (form.gaze_form, "Yaw and pitch, degrees"),
        (form.gaze_frame, "relative to the head"),
    ]
    for choice, text in choices:
        pick(choice, text)
    QTest.keyClick(form.two_eyes, Qt.Key.Key_Space)
    for eye, yaw in zip(form.eyes, ("lyaw", "ryaw"), strict=True):
        pick(eye.choices[0], yaw)
        pick(eye.choices[1], "pitch")
    pick(form.eyes_invalid[1].column, "rok")
    QTest.keyClicks(form.eyes_invalid[1].limit.lineEdit(), "False")
    (trial,) = finish(qtbot, window, dialog, tmp_path)
    right, forward, _ = trial.track.gaze_at(t).T
    np.testing.assert_allclose(
        np.degrees(np.arctan2(right, forward)), np.where(t < 3, 15, 10) + np.sin(t), atol=1e-6
    )
    assert not trial.findings
