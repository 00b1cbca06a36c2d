"""The surfaces and gaze panels, and the timeline, in a room with other kinds than the study's."""

from dataclasses import replace

import numpy as np
from PyQt6.QtCore import QPoint
from PyQt6.QtTest import QTest

from modvr import Gaze, Track
from modvr.core.geometry import unit
from modvr.core.trial import Study
from modvr.replay.view import Layer
from tests.gui.driving import LEFT, open_tab, pick, seen
from tests.helpers import coloured
from tests.render.squares import BENCH, PERSON, TREE, crossing, room_of, trial_in


def test_the_panels_follow_the_rooms_kinds(qtbot, open_window):
    trial = trial_in(room_of((PERSON, crossing(2)), (TREE, (3.5, 2)), (BENCH, (-1, 0))))
    t = np.arange(0, 6, 0.02)
    heads = trial.track.head_at(t)
    track = Track(t, heads[:, :2], heads[:, 2], gaze=Gaze(t, unit([3.5, 2, 1] - heads)))
    window = open_window(Study([replace(trial, track=track)]))
    session = window.session
    session.clock.set_playing(False)

    pick(window.surfaces.in_room, "Tree as map")
    assert session.view.surfaces.in_room == "tree" and Layer.VALUE in session.view.layers
    QTest.mouseDClick(window.surfaces.view, LEFT, pos=QPoint(10, 30))
    assert session.view.surfaces.alone == "person"

    open_tab(window, "Gaze")
    dwell = window.gaze.dwell
    qtbot.waitUntil(lambda: bool(dwell.seconds))
    assert list(dwell.seconds) == ["person", "tree", "bench", "path", "other", "missing"]
    assert dwell.seconds["tree"] > 5 and coloured(seen(dwell), TREE.colour).any()
    transport = seen(window.transport)
    assert coloured(transport, TREE.colour).any() and coloured(transport, BENCH.colour).any()
