"""The Help menu."""

import html
from collections.abc import Mapping
from importlib.metadata import version

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QKeySequence
from PyQt6.QtWidgets import QDialog, QHBoxLayout, QLabel, QMenu, QMessageBox, QWidget

from modvr.gui.dialogs.messages import message
from modvr.io.download import CREDIT

COLUMNS = (("File", "Edit", "Talk", "While presenting"), ("Playback", "View"), ("Layers", "The picture"))
SYMBOLS = {
    "Blue sphere, red cube": "The study's target and obstacle, above their shadows",
    "Outline on the floor": "An object's footprint, filled in once it is touched",
    "Pale object": "In one room: only one of the two has touched it",
    "Dot in a footprint": "In one room: the colour of who touched the object",
    "Dark ray, magenta ray": "Where the head points; gaze",
    "White cross, yellow glow": "Gaze seen from inside; the object it is on",
    "Rose and arrows": "Action probabilities; the choice and the real step",
    "Floor lines": "1 m apart",
    "“Early, not counted”": "Touched before the agent's start",
    "Drag": "Orbit; with Shift or the right button, pan",
    "Scroll, double click": "Zoom; reset the camera",
}


def show_guide(window: QWidget, menus: Mapping[str, QMenu]) -> None:
    native = QKeySequence.SequenceFormat.NativeText
    sections = {
        title.replace("&", "") or "While presenting": {
            " or ".join(
                keys.toString(native) for keys in action.shortcuts()[: 1 if title else 2]
            ): action.text().rstrip("…")
            for action in menu.actions()
            if action.shortcuts()
        }
        for title, menu in menus.items()
    } | {"The picture": SYMBOLS}
    dialog = QDialog(window)
    dialog.setWindowTitle("Keys and symbols")
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    row = QHBoxLayout(dialog)
    muted = dialog.palette().placeholderText().color().name()
    for titles in COLUMNS:
        cells = []
        for title in titles:
            cells.append(f"<tr><td colspan='2' style='padding-top: 8px'><b>{title}</b></td></tr>")
            cells += [
                "<tr><td style='color: "
                f"{muted}'>{html.escape(keys)}&nbsp;</td><td>{html.escape(text)}</td></tr>"
                for keys, text in sections[title].items()
            ]
        row.addWidget(
            QLabel(f"<table cellspacing='3'>{''.join(cells)}</table>"), alignment=Qt.AlignmentFlag.AlignTop
        )
    dialog.show()


def show_about(window: QWidget) -> None:
    text = (
        f"modvr {version('modvr')}\n\nModel: Zhang, Zhang, Tong, Cui, Rothkopf, Ballard and Hayhoe (2018), "
        f"Modeling sensory-motor decisions in natural behavior\n\nReal trials: {CREDIT}"
    )
    message(window, "About modvr", text, QMessageBox.Icon.Information).open()
