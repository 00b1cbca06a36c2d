"""Rooms unlike the study's, through the real window."""

import numpy as np
import pytest
from PyQt6.QtCore import QPoint
from PyQt6.QtTest import QTest

from modvr.core.kinds import Contact, Kind, Shape
from modvr.core.movement import ObjectTrack
from modvr.core.room import Room
from modvr.core.tasks import Instruction
from modvr.core.track import Track
from modvr.core.trial import Study, Trial
from modvr.gui.dialogs.fit import FitDialog
from modvr.io.download import data_folder
from tests.gui.driving import (
    LEFT,
    click_tool,
    drag,
    on_screen,
    open_tab,
    pick,
    press,
    result_table,
    seen,
    slide,
)

BENCH = Kind("bench", Shape.BOX, contact=Contact.BLOCKS)
DOG = Kind("dog", Shape.CYLINDER, "#c2527a", sides_m=(0.5, 0.5, 0.5))
L_SHAPE = [(-5, -3), (5, -3), (5, 1), (2, 1), (2, 4), (-5, 4)]


def yard_walk(clip, person):
    """Across an L-shaped yard, past a bench and a dog that trots along y."""
    t = np.arange(0, 8.1, 0.1)
    dog = ObjectTrack(t, np.column_stack([np.zeros(len(t)), 0.4 * t - 2]))
    room = Room(
        objects=np.array([[-2, 2, np.nan], [0, -2, np.nan]]),
        kinds=(BENCH, DOG),
        kind_of=np.array([0, 1]),
        tracks=(None, dog),
        waypoints=np.array([[4.0, -1]]),
        goal_derived=True,
    ).with_walls(L_SHAPE)
    position = np.column_stack([t - 4, -1 - (0.2 * clip + 0.3 * person) * np.sin(np.pi * t / 8)])
    return Trial(
        f"day {clip}",
        person,
        "cross",
        room,
        Track(t, position),
        room.contact_times(t, position),
        instruction=Instruction("cross the yard"),
        in_crowd=True,
    )


@pytest.fixture
def yard(open_window):
    return open_window(Study([yard_walk(clip, person) for clip in (1, 2) for person in (1, 2)]))


def agents_room(window):
    return window.session.frame.walkers["agent"].room


def drag_floor(window, start, end):
    drag(window.viewport, on_screen(window, (*start, 0)), on_screen(window, (*end, 0)))


def click_floor(window, x, y):
    QTest.mouseClick(window.viewport, LEFT, pos=QPoint(*on_screen(window, (x, y, 0))))


def test_its_kinds_movers_and_goal_are_edited_within_its_walls(yard):
    recorded = yard.session.trial.room
    press(yard, "2")
    open_tab(yard, "Room")
    assert not yard.commands["add-waypoint"].isEnabled() and "add-kind-target" not in yard.commands
    click_tool(yard, "add-kind-bench")
    click_floor(yard, -4, 3)
    click_floor(yard, 4, 3)  # beyond the walls
    press(yard, "Shift+D")
    click_floor(yard, 1, 3)
    assert agents_room(yard).count(np.ones(4, dtype=bool)) == (2, 2)

    click_tool(yard, "resize")
    x, y = on_screen(yard, (-4, 3, 0))
    drag(yard.viewport, (x, y), (x + 80, y))
    assert 2 * agents_room(yard).half_extents[1] == pytest.approx((1, 1, 0.8))

    click_tool(yard, "move")
    drag_floor(yard, (-2, 2), (3, 3.5))
    assert agents_room(yard).objects[0, :2] == pytest.approx((1.8, 3.5), abs=0.1)
    drag_floor(yard, (4, -1), (4, 0))
    assert agents_room(yard).goal == pytest.approx((4, 0), abs=0.05) and not agents_room(yard).goal_derived

    yard.session.clock.seek(2.5)
    drag_floor(yard, (0, -1), (1, -1))
    times = np.array([0, 2.5, 8])
    shifts = (
        agents_room(yard).placement_at(times).position[:, 2] - recorded.placement_at(times).position[:, 1]
    )
    assert shifts == pytest.approx(np.tile((1, 0), (3, 1)), abs=0.1)

    click_tool(yard, "remove")
    click_floor(yard, 4, 0)
    assert "cannot do without it" in yard.status.text()
    click_floor(yard, 1, -1)
    assert not agents_room(yard).moves and len(agents_room(yard).objects) == 3

    click_tool(yard, "random")
    room = agents_room(yard)
    assert room.kinds == recorded.kinds and not room.has_path and room.contains(room.objects[:, :2]).all()


def test_its_fit_and_panels_are_built_from_its_modules_and_labels(qtbot, yard):
    tuning = yard.agent.tuning
    assert list(tuning.rows) == ["bench", "dog", "goal", "wall"]
    assert "1 other clip" in yard.agent.source.text() and yard.commands["walker"].isEnabled()
    slide(tuning.rows["dog"].reward_slider, 1)
    assert yard.session.replay.agent.policy_at(0).parameters["dog"].reward <= -50

    leaf = yard.browser.items[yard.session.trial]
    names = [item.text(0) for item in (leaf.parent().parent(), leaf.parent(), leaf)]
    assert names == ["Task cross: cross the yard", "Clip day 1", "Person 1"]

    click_tool(yard, "fit")
    dialog = yard.findChild(FitDialog)
    assert {trial.subject for trial in dialog.trials} == {"day 2"}
    pick(dialog.choice, "The other people in this clip")
    assert dialog.verdict.text() == "1 ticked. The trial on show is held out, but not its clip."
    dialog.reject()

    for tab in ("Decision", "Gaze", "Statistics"):
        open_tab(yard, tab)
        seen(yard)
    pick(yard.statistics.scope, "This clip")
    pick(yard.browser.ranking.measure, "Closest dog")
    qtbot.waitUntil(lambda: yard.settled)
    assert {"closest_bench_m", "closest_dog_m"} <= set(result_table(qtbot, yard, "models").measure)
    assert result_table(qtbot, yard, "parameters").module.tolist() == list(tuning.rows)
    assert len(yard.browser.ranking.ranked()) == 4 and not (data_folder() / "errors.log").exists()


@pytest.mark.parametrize(("clips", "shared"), [((1, 2), True), ((1,), False)])
def test_a_clips_people_share_one_fit_unless_it_is_fitted_to_them(qtbot, open_window, clips, shared):
    window = open_window(Study([yard_walk(clip, person) for clip in clips for person in (1, 2)]))
    first = window.session.replay.training
    press(window, "N")
    qtbot.waitUntil(lambda: window.settled)
    assert (window.session.replay.training is first) == shared
    assert window.session.replay.training.fit.trials == ((1, 2) if shared else (1,))
