"""Messages and questions. What they say is always plain text."""

from collections.abc import Mapping
from functools import reduce
from operator import or_
from pathlib import Path

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import (
    QFileDialog,
    QMessageBox,
    QWidget,
)

from modvr.core.errors import describe, is_foreseen
from modvr.gui.faults import log_fault

TABLE_FILES = "Tables (*.csv *.tsv *.txt);;All files (*)"
Button = QMessageBox.StandardButton


def message(
    parent: QWidget | None, title: str, text: str, kind: QMessageBox.Icon = QMessageBox.Icon.Warning
) -> QMessageBox:
    """A box of plain text, for the caller to open."""
    box = QMessageBox(kind, title, text, QMessageBox.StandardButton.Ok, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return box


def complain(parent: QWidget, error: BaseException) -> None:
    cause = describe(error)
    text = cause[0].upper() + cause[1:]
    if not is_foreseen(error):
        text += "\n\nThe session is still open."
    # An error in painting comes again and again.
    if not any(box.text().startswith(text) for box in parent.findChildren(QMessageBox)):
        log = None if is_foreseen(error) else log_fault(error)
        message(parent, "modvr", f"{text} The details are in {log}" if log else text).open()


def ask(parent: QWidget, title: str, question: str, answers: Button, default: Button) -> Button:
    box = message(parent, title, question, QMessageBox.Icon.Question)
    box.setStandardButtons(answers)
    box.setDefaultButton(default)
    return Button(box.exec())


def ask_in_words(
    parent: QWidget, title: str, question: str, answers: Mapping[Button, str], default: Button
) -> Button:
    """With buttons that say what they do."""
    box = message(parent, title, question, QMessageBox.Icon.Question)
    box.setStandardButtons(reduce(or_, answers))
    box.setDefaultButton(default)
    for answer, text in answers.items():
        if button := box.button(answer):
            button.setText(text)
    return Button(box.exec())


def confirm(parent: QWidget, title: str, question: str) -> bool:
    return ask(parent, title, question, Button.Yes | Button.No, Button.No) == Button.Yes


def choose_file_to_write(
    parent: QWidget, title: str, suggested: Path, kinds: Mapping[str, str]
) -> Path | None:
    """With one of the endings in `kinds`, and with consent if it exists."""
    filters = {f"{name} (*{ending})": ending for name, ending in kinds.items()}
    asked_below = QFileDialog.Option.DontConfirmOverwrite
    name, kind = QFileDialog.getSaveFileName(
        parent, title, str(suggested), ";;".join(filters), options=asked_below
    )
    if not name:
        return None
    has_ending = name.casefold().endswith(tuple(kinds.values()))
    path = Path(name if has_ending else name + filters.get(kind, suggested.suffix))
    return path if not path.exists() or confirm(parent, title, f"{path} exists. Replace it?") else None
