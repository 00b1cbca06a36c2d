"""The import form's crowds, goals and objects."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PyQt6.QtCore import QPoint
from PyQt6.QtTest import QTest

from modvr.core.kinds import Contact, Shape
from modvr.gui.dialogs.object_form import namings
from tests.gui.driving import LEFT, name_file, pick, type_into
from tests.gui.importing import finish, importing

T = np.arange(0, 8, 0.1).round(1)


def tick(box):
    QTest.mouseClick(box, LEFT, pos=QPoint(6, box.height() // 2))


def describe_head(form, preset, *position):
    pick(form.preset, next(text for text in map(form.preset.itemText, range(5)) if text.startswith(preset)))
    pick(form.time.column, "t")
    pick(form.time.unit, "s")
    for choice, column in zip(form.position.choices, position, strict=False):
        pick(choice, column)
    pick(form.rotation_form, "None")
    pick(form.gaze_form, "None")


def test_a_crowd_with_a_second_table_of_vehicles_and_a_map(qtbot, window, tmp_path):
    (folder := tmp_path / "hurry").mkdir()
    people = [pd.DataFrame({"t": T, "id": n, "x": T - 4, "y": n + 0.2 * np.sin(T + n)}) for n in (1, 2, 3)]
    pd.concat(people).to_csv(folder / "clip1_ped.csv", index=False)
    cart = pd.DataFrame({"ms": 1000 * T, "x": 6.0, "y": T, "psi": 90})
    cart.to_csv(folder / "clip1_veh.csv", index=False)
    (folder / "map.xml").write_text('<map><Circle x="0" y="5" radius="0.3"/></map>')
    dialog, form = importing(qtbot, window, folder / "clip1_ped.csv")
    describe_head(form, "modvr", "x", "y", "None")
    tick(form.room.goal)
    tick(form.room.crowd)
    qtbot.waitUntil(lambda: "tells the crowd's people apart" in dialog.verdict.text())
    pick(form.labels.choices[1], "id")
    tick(form.room.folder_is_task)
    pick(form.room.map, "map.xml")
    QTest.mouseClick(form.room.add, LEFT)
    (objects,) = form.room.objects
    type_into(objects.kind.word.lineEdit(), "Cart")
    pick(objects.kind.contact, "Blocks the way")
    objects.kind.length.setValue(2.2)
    type_into(objects.kind.colour, "Teal")
    name_file(folder / "clip1_veh.csv")
    QTest.mouseClick(objects.table, LEFT)
    for choice, text in (
        (objects.time.column, "ms"),
        (objects.time.unit, "ms"),
        (objects.position.choices[0], "x"),
        (objects.position.choices[2], "None"),
        (objects.heading, "psi"),
        (objects.heading_unit, "degrees"),
        (objects.zero, "+x"),
        (objects.towards, "+y"),
    ):
        pick(choice, text)
    qtbot.waitUntil(dialog.open_button.isEnabled)
    assert dialog.verdict.text().startswith("Preview of the longest of 3 walks")
    assert "2 people, 1 cart, 1 post" in dialog.verdict.text()

    study = finish(qtbot, window, dialog, folder)
    assert [(one.subject, one.trial, one.task) for one in study] == [
        ("clip1_ped", n, "hurry") for n in (1, 2, 3)
    ]
    room = study[0].room
    kind = room.kinds[1]
    assert study[0].in_crowd and room.goal_derived and kind.colour == "#008080"
    assert (kind.name, kind.shape, kind.contact, kind.sides_m[0]) == ("cart", Shape.BOX, Contact.BLOCKS, 2.2)
    assert room.tracks[0].position[40] == pytest.approx([6, 4]) and room.tracks[0].t[40] == pytest.approx(4)
    assert room.tracks[0].bearings == pytest.approx(np.pi / 2)
    qtbot.waitUntil(lambda: window.settled)
    assert window.agent.pace.currentText() == "Person's speed" and not window.agent.pace.isEnabled()


def test_objects_in_the_heads_own_columns_in_unitys_frame(qtbot, window, tmp_path):
    head = {"hx": 0.3 * np.sin(T), "hy": 1.7 + 0.01 * np.sin(9 * T), "hz": T}
    pd.DataFrame({"t": T, **head, "bx": T - 4, "by": 1.2, "bz": 3.0}).to_csv(tmp_path / "a.csv", index=False)
    dialog, form = importing(qtbot, window, tmp_path / "a.csv")
    describe_head(form, "Unity", "hx")
    for _ in range(2):
        QTest.mouseClick(form.room.add, LEFT)
    ball, spare = form.room.objects
    pick(ball.kind.word, "target")
    pick(ball.position.choices[0], "bx")
    qtbot.waitUntil(lambda: dialog.verdict.text() == "Choose or type the objects' kind")
    QTest.mouseClick(spare.remove, LEFT)
    (trial,) = finish(qtbot, window, dialog, tmp_path)
    assert trial.room.objects.tolist() == [pytest.approx([-4, 3, 1.2])]
    assert trial.room.tracks[0].position[-1] == pytest.approx([3.9, 3])


def test_logged_hits_and_a_tasks_title(qtbot, window, tmp_path):
    head = {"t": T, "task": 2, "x": T / 2, "y": 0.2 * np.sin(T), "z": 1.7 + 0.01 * np.sin(9 * T)}
    gaze = {"gx": 1.0, "gy": 0.1 * np.sin(5 * T), "gz": -0.1}
    hits = {"hx": np.where(T < 6, 5, -99), "hy": 0.5, "hz": 1.2, "seen": np.where(T < 3, "Door", "Lamp")}
    pd.DataFrame(head | gaze | hits).to_csv(tmp_path / "a.csv", index=False)
    dialog, form = importing(qtbot, window, tmp_path / "a.csv")
    describe_head(form, "modvr", "x")
    pick(form.gaze_form, "Direction vector")
    pick(form.gaze_frame, "in the world")
    pick(form.eyes[0].choices[0], "gx")
    pick(form.hits.object, "seen")
    tick(form.hits.has_point)
    pick(form.hits.point.choices[0], "hx")
    pick(form.hits.nothing.column, "hx")
    pick(form.hits.nothing.limit, "-99")
    QTest.mouseClick(form.tasks.add, LEFT)
    ((label, title),) = form.tasks.rows
    type_into(title, "hurry")
    qtbot.waitUntil(lambda: dialog.verdict.text() == "Type the label of the task “hurry”")
    type_into(label, "2")
    (trial,) = finish(qtbot, window, dialog, tmp_path)
    logged = trial.track.gaze.hits
    assert trial.task_name == "Task 2: hurry" and logged.names == ("Door", "Lamp")
    assert logged.name_of[[0, 40, 70]].tolist() == [0, 1, -1] and logged.points[0].tolist() == [5, 0.5, 1.2]


@pytest.mark.parametrize(
    ("recording", "table", "rule"),
    [
        ("ann_1.csv", "ann_1.balls.csv", {"file": "{stem}.balls.csv"}),
        ("a_01_ped_f.csv", "a_01_veh_f.csv", {"file_replacing": ["_ped", "_veh"]}),
        ("walks.csv", "people.csv", {"file": "people.csv"}),
        ("ann_1.csv", "all_balls.csv", {"file": "all_balls.csv"}),
    ],
)
def test_other_recordings_find_their_objects_by_the_likeliest_rule(recording, table, rule):
    assert next(iter(namings(Path(recording), Path(table)).values())) == rule


def test_a_crowd_opens_on_its_first_walk_that_has_an_agent(qtbot, window, tmp_path):
    leaving = pd.DataFrame({"t": T[:3], "id": 1, "x": T[:3], "y": 0.0})
    walking = pd.DataFrame({"t": T, "id": 2, "x": T, "y": 1 + 0.2 * np.sin(T)})
    pd.concat([leaving, walking]).to_csv(tmp_path / "clip.csv", index=False)
    (tmp_path / "a.profile.toml").write_text(
        'preset = "modvr"\ntime = { column = "t", unit = "s" }\nhead = { position = ["x", "y"] }\n'
        'goal = "end"\nothers = "person"\nlabel_columns = { trial = "id" }'
    )
    window.files.open([tmp_path])
    qtbot.waitUntil(lambda: window.session.trial.in_crowd and window.settled)
    assert [trial.trial for trial in window.session.study] == [1, 2]
    assert window.session.trial.trial == 2 and window.session.replay.agent
