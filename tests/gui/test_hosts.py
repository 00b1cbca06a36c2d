"""The two hosts of the room's picture: which one is chosen, and that they show the same."""

import os
import subprocess
import sys

import pytest
from PyQt6 import sip
from PyQt6.QtCore import QEvent
from PyQt6.QtGui import QImage
from PyQt6.QtWidgets import QApplication

from modvr.background.checks import Check
from modvr.core.errors import ModvrError
from modvr.gui import probe, widget_host
from modvr.gui.hosts import OffScreenHost
from modvr.gui.viewport import Viewport
from modvr.replay import palette
from modvr.replay.session import Session
from tests.gui.driving import seen
from tests.helpers import ROOT, coloured


@pytest.mark.parametrize("scale", [1, 2])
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
    def grab(self):
        if fault == "an error":
            raise RuntimeError("the driver refused")
        return QImage()

    monkeypatch.setenv("MODVR_VIEW", "widget")
    monkeypatch.setattr(widget_host._Interactor, "grabFramebuffer", grab)
    viewport = Viewport(Session(samples, samples[9]))
    assert isinstance(viewport.host, OffScreenHost)
    assert viewport.choice.name == "offscreen" and "the widget did not start" in viewport.choice.reason
    assert coloured(seen(viewport), palette.TARGET).sum() > 50
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert not any(isinstance(widget, widget_host.WidgetHost) for widget in QApplication.topLevelWidgets())
    viewport.release()
    sip.delete(viewport)


def test_doctor_draws_in_the_widget_and_says_so(monkeypatch):
    monkeypatch.setenv("MODVR_VIEW", "widget")
    check = probe.start_frame_probe(in_window=True).result()
    assert (check.ok, check.detail) == (True, "widget, since MODVR_VIEW asks for it; a frame was drawn")
