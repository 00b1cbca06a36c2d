"""Long drawing is spread over several turns of the window, and comes out the same."""

import threading

import numpy as np
from PyQt6.QtGui import QColor

from modvr.gui import turns
from modvr.gui.panels import surfaces
from modvr.gui.widgets import lettering_scale
from tests.gui.driving import differs, on_both_hosts, on_the_screen, seen
from tests.helpers import PATIENCE_S


def test_surfaces_that_change_while_they_are_drawn_end_as_if_drawn_at_once(qtbot, monkeypatch, window):
    monkeypatch.setattr(surfaces, "TURN_S", 0)
    view, session = window.surfaces.view, window.session
    turns_taken = []

    def change_meanwhile():
        turns_taken.append(None)
        if len(turns_taken) == 3:
            session.clock.seek(12)
            session.set_surfaces(valleys=False)

    view._next_turn.timeout.connect(change_meanwhile)
    session.set_surfaces(whose="person")
    qtbot.waitUntil(lambda: window.settled)
    assert len(turns_taken) > 8
    shown = seen(view)
    assert not differs(shown, view.pixels(shown.shape[1::-1], lettering_scale(view)))


@on_both_hosts
def test_a_change_of_theme_recolours_the_list_and_leaves_it_folded(qtbot, window):
    tree = window.browser.tree
    tree.collapseAll()
    parts = (tree, window.viewport, window.surfaces.view)
    dark = {part: np.median(seen(part)[-8:, :, :3]) for part in parts}
    window.commands["light"].trigger()
    qtbot.waitUntil(lambda: window.settled)
    for part, before in dark.items():
        qtbot.waitUntil(lambda: np.median(on_the_screen(part)[-8:, :, :3]) > before + 100)  # noqa: B023
    assert not any(tree.topLevelItem(row).isExpanded() for row in range(tree.topLevelItemCount()))
    leaf = window.browser.items[window.session.trial]
    muted = QColor(window.session.view.palette.muted)
    assert leaf.foreground(1).color() == leaf.parent().foreground(0).color() == muted


def test_background_work_waits_for_a_late_picture_only(monkeypatch):
    waited = []
    monkeypatch.setattr(threading.Event, "wait", lambda self, seconds: waited.append(self))
    turns.give_way()
    with turns.with_right_of_way():
        monkeypatch.setattr(turns, "LONG_TURN_S", PATIENCE_S)
        turns.give_way()
        assert not waited
        monkeypatch.setattr(turns, "LONG_TURN_S", -1)
        turns.give_way()
        (ended,) = waited
        assert not ended.is_set()
    assert ended.is_set()
