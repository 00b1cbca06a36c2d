import os
from functools import partial
from itertools import count

import pytest
from PyQt6.QtCore import QEvent, Qt
from PyQt6.QtWidgets import QApplication

from modvr.gui.probe import choose_host
from modvr.gui.window import Window
from modvr.irl.method import PAPER
from modvr.replay.clock import Clock
from modvr.replay.session import Session
from tests.helpers import PATIENCE_S

# The tests count pixels, and many Windows desktops are scaled to 125% or more.
os.environ["QT_ENABLE_HIGHDPI_SCALING"] = "0"


@pytest.fixture(autouse=True)
def patience(qtbot, monkeypatch):
    """Other tests share the cores."""
    monkeypatch.setattr(qtbot, "waitUntil", partial(qtbot.waitUntil, timeout=1000 * PATIENCE_S))


@pytest.fixture(autouse=True)
def steady_clock(monkeypatch):
    """Every tick is 25 ms, however long the machine took over it."""
    ticks = count(0, 0.025)
    monkeypatch.setattr(Clock.__init__, "__defaults__", (lambda: next(ticks),))


@pytest.fixture
def host(request, monkeypatch):
    """A test marked `on_both_hosts` runs on each. The others take the one that modvr would."""
    if hasattr(request, "param"):
        monkeypatch.setenv("MODVR_VIEW", request.param)
    return choose_host().name


@pytest.fixture
def open_window(qtbot, qapp, host):
    """Opens the real window, and waits until it has the keyboard and its agent."""
    windows = []

    def open_on(study, first=None, method=PAPER):
        windows.append(window := Window(Session(study, first, method)))
        assert window.viewport.choice.name == host
        window.show()
        window.activateWindow()
        qtbot.waitUntil(lambda: window.isActiveWindow() and window.settled)
        qtbot.wait(20)  # for the layout to follow
        qtbot.waitUntil(lambda: window.settled)
        return window

    QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeMenuBar)  # macOS's cannot be clicked
    yield open_on
    for window in windows:
        window.interrupt()
        window.deleteLater()
    QApplication.clipboard().clear()
    # A widget that is left at exit would talk to the X server after it has gone.
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    QApplication.processEvents()


@pytest.fixture
def window(open_window, samples):
    return open_window(samples, samples[9])
