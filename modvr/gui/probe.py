"""Whether a window can open, and which host is to draw its room. Qt aborts where no window can open."""

import os
import sys
from typing import NamedTuple

from modvr.background.checks import Probe
from modvr.core.errors import ModvrError
from modvr.render.probe import check_opengl, is_software

_CODE = """
from PyQt6.QtGui import QGuiApplication
app = QGuiApplication([])
size = app.primaryScreen().size()
print(f"{app.platformName()}, {size.width()} x {size.height()}")
"""
QT_PACKAGES = (
    "libegl1 libgl1 libglib2.0-0 libfontconfig1 libdbus-1-3 libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 "
    "libxcb-keysyms1 libxcb-shape0 libxcb-xkb1"
)


def start_display_probe() -> Probe:
    if sys.platform != "linux":
        trouble = "Qt cannot open a window. Run modvr in a desktop login, or reinstall PyQt6"
    elif os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"):
        trouble = (
            "Qt cannot open a window. Check that the display is running and that Qt's libraries are "
            f"installed; on Debian or Ubuntu: sudo apt install {QT_PACKAGES}"
        )
    else:
        trouble = (
            "there is no display to open a window on. Run modvr on a desktop or through `ssh -X`; "
            "`modvr render` and the other commands need none"
        )
    return Probe("Display", _CODE, trouble)


class HostChoice(NamedTuple):
    name: str
    reason: str


def asked_host() -> str:
    """The host that MODVR_VIEW names, or "" if it is not set."""
    name = os.environ.get("MODVR_VIEW", "").strip().casefold()
    if name not in ("", "widget", "offscreen"):
        raise ModvrError(f"MODVR_VIEW must be widget or offscreen, not {name!r}")
    return name


def choose_host() -> HostChoice:
    """The widget spares a GPU the reading back of each frame. Without a GPU it is the slower of the two."""
    if name := asked_host():
        return HostChoice(name, "MODVR_VIEW asks for it")
    if is_software(check_opengl().detail):
        return HostChoice("offscreen", "OpenGL is in software")
    return HostChoice("widget", "OpenGL is in hardware")


def start_frame_probe(*, in_window: bool) -> Probe:
    """It draws a frame of a small walk as the window would, or else as an export would."""
    found_here = f"import sys; sys.path[:] = {sys.path!a}"
    code = f"{found_here}; from modvr.gui.trial_frame import report; report({in_window})"
    remedy = "Set MODVR_VIEW=offscreen, or update" if in_window else "Update"
    return Probe("View", code, f"the room was not drawn correctly. {remedy} the graphics driver")
