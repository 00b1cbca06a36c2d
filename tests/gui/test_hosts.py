"""The two hosts of the room's picture: which one is chosen, and that they show the same."""

import os
import subprocess
import sys

import pytest
from PyQt6 import sip
from PyQt6.QtCore import QEvent
from PyQt6.QtWidgets import QApplication

from modvr.background.checks import Check
from modvr.core.errors import ModvrError
from modvr.gui import probe, widget_host
from modvr.gui.hosts import OffScreenHost
from modvr.gui.viewport import Viewport
from modvr.gui.window import Window
from modvr.replay import palette
from modvr.replay.session import Session
from tests.gui.driving import on_the_screen, seen
from tests.helpers import ROOT, coloured, slow


@pytest.mark.parametrize("scale", [slow(1), 2])
def test_both_hosts_give_the_same_picture(scale):
    """Qt reads its scale factor once, so this takes a process of its own."""
    done = subprocess.run(
        [sys.executable, "-m", "tests.gui.two_hosts", str(scale)],
        cwd=ROOT,
        env=os.environ | {"QT_SCALE_FACTOR": str(scale)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("renderer", "asked", "chosen"),
    [
        ("llvmpipe (LLVM 15.0.6, 256 bits); 4.5 (Core Profile) Mesa", "", "offscreen"),
        ("D3D12 (Microsoft Basic Render Driver)", "", "offscreen"),
        ("Apple M2; 4.1 Metal", "", "widget"),
        ("Mesa Intel(R) Xe Graphics (TGL GT2); 4.6 (Core Profile) Mesa", "", "widget"),
        ("Apple M2; 4.1 Metal", "offscreen", "offscreen"),
        ("llvmpipe", " Widget", "widget"),
    ],
)
def test_the_widget_is_for_hardware_unless_another_is_asked_for(monkeypatch, renderer, asked, chosen):
    monkeypatch.setattr(probe, "check_opengl", lambda: Check("OpenGL", True, renderer))
    monkeypatch.setenv("MODVR_VIEW", asked)
    assert probe.choose_host().name == chosen


def test_an_unknown_host_is_refused(monkeypatch):
    monkeypatch.setenv("MODVR_VIEW", "vulkan")
    with pytest.raises(ModvrError, match="MODVR_VIEW must be widget or offscreen, not 'vulkan'"):
        probe.choose_host()


@pytest.mark.parametrize("fault", ["no context", "an error"])
def test_a_widget_that_does_not_start_gives_way_to_the_off_screen_host(qapp, monkeypatch, samples, fault):
    def refuse(*_):
        raise RuntimeError("the driver refused")

    monkeypatch.setenv("MODVR_VIEW", "widget")
    if fault == "no context":
        monkeypatch.setattr(widget_host.QOpenGLContext, "create", lambda _: False)
    else:
        monkeypatch.setattr(widget_host, "Painter", refuse)
    viewport = Viewport(Session(samples, samples[9]))
    assert isinstance(viewport.host, OffScreenHost)
    assert viewport.choice.name == "offscreen" and "the widget did not start" in viewport.choice.reason
    assert coloured(seen(viewport), palette.TARGET).sum() > 50
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert not any(isinstance(widget, widget_host.WidgetHost) for widget in QApplication.topLevelWidgets())
    viewport.release()
    sip.delete(viewport)


def test_the_surfaces_are_drawn_in_a_window_that_opens_on_a_result(qtbot, monkeypatch, samples):
    """The panel draws with the room's OpenGL, which Qt starts only when the room is shown."""
    monkeypatch.setenv("MODVR_VIEW", "widget")
    session = Session(samples, samples[9])
    session.toggle_result()
    window = Window(session)
    window.show()
    qtbot.waitUntil(lambda: window.settled)
    assert coloured(seen(window.surfaces.view), palette.WALKERS["agent"]).sum() > 20
    session.toggle_result()
    qtbot.waitUntil(lambda: coloured(on_the_screen(window.viewport), palette.GOAL).sum() > 500)
    window.interrupt()
    sip.delete(window)


def test_doctor_draws_in_the_widget_and_says_so(monkeypatch):
    monkeypatch.setenv("MODVR_VIEW", "widget")
    check = probe.start_frame_probe(in_window=True).result()
    assert (check.ok, check.detail) == (True, "widget, since MODVR_VIEW asks for it; a frame was drawn")
