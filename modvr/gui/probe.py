"""Whether a window can open. Qt aborts the whole process where one cannot."""

import os
import sys

from modvr.background.checks import Probe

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
