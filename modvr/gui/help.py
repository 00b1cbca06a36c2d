"""The Help menu."""

import html
from importlib.metadata import version

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QAction, QKeySequence
from PyQt6.QtWidgets import QDialog, QHBoxLayout, QLabel, QMessageBox, QWidget

from modvr.core.palette import MUTED
from modvr.gui.style import message
from modvr.io.download import CREDIT

SYMBOLS = {
    "Blue sphere, red cube": "A target and an obstacle, each above its shadow",
    "Outline on the floor": "Where an object was touched",
    "Pale object": "Together: only one walker has touched it",
    "Half disc": "Together: who touched the object",
    "Dark ray, magenta ray": "Where the head points; gaze",
    "White cross, yellow glow": "Gaze seen from inside; the object it is on",
    "Floor lines": "1 m apart",
    "“Early, not counted”": "Touched before the agent's start",
    "Drag": "Orbit; with Shift or the right button, pan",
    "Scroll, double click": "Zoom; reset the camera",
}


def show_guide(window: QWidget) -> None:
    native = QKeySequence.SequenceFormat.NativeText
    keys = [
        (a.shortcut().toString(native), a.text())
        for a in window.findChildren(QAction)
        if not a.shortcut().isEmpty()
    ]
    dialog = QDialog(window)
    dialog.setWindowTitle("Keys and symbols")
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    row = QHBoxLayout(dialog)
    for pairs in (keys[: len(keys) // 2], keys[len(keys) // 2 :], SYMBOLS.items()):
        cells = (
            f"<tr><td style='color: {MUTED}'>{html.escape(a)}</td><td>{html.escape(b)}</td></tr>"
            for a, b in pairs
        )
        row.addWidget(
            QLabel(f"<table cellspacing='7'>{''.join(cells)}</table>"), alignment=Qt.AlignmentFlag.AlignTop
        )
    dialog.show()


def show_about(window: QWidget) -> None:
    text = (
        f"modvr {version('modvr')}\n\nModel: Zhang, Zhang, Tong, Cui, Rothkopf, Ballard and Hayhoe (2018), "
        f"Modeling sensory-motor decisions in natural behavior\n\nReal trials: {CREDIT}"
    )
    message(window, "About modvr", text, QMessageBox.Icon.Information).open()
