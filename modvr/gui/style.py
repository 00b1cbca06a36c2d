"""The window's look, and small widgets that share it."""

import qtawesome
from PyQt6.QtCore import Qt
from PyQt6.QtGui import QColor, QIcon, QPalette
from PyQt6.QtWidgets import QApplication, QLabel, QMessageBox, QWidget

from modvr.core.errors import describe
from modvr.core.palette import ACCENT, BACKGROUND, MUTED, NOTICE, PANEL, RAISED, TEXT

TABLE_FILES = "Tables (*.csv *.tsv *.txt);;All files (*)"
DISABLED = "#606b7d"
SELECTED = "#31588f"

SHEET = f"""
QMainWindow::separator {{ background: {BACKGROUND}; width: 3px; height: 3px; }}
QToolBar {{ border: none; spacing: 2px; padding: 3px 8px; background: {PANEL}; }}
QToolBar::separator {{ background: {RAISED}; width: 1px; margin: 6px 8px; }}
QToolButton {{ border: none; border-radius: 5px; padding: 5px 4px; }}
QToolButton:hover {{ background: {RAISED}; }}
QToolButton:checked {{ background: {SELECTED}; }}
QToolButton::menu-indicator {{ image: none; }}
QLabel[tone="title"] {{ font-weight: bold; padding: 8px 0 4px 10px; }}
QTreeView {{ border: none; background: {PANEL}; }}
QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; }}
QScrollArea {{ border: none; }}
QTabWidget::pane {{ border: none; }}
QTabBar::tab {{ padding: 6px 16px; color: {MUTED}; border-bottom: 2px solid transparent; }}
QTabBar::tab:selected {{ color: {TEXT}; border-bottom: 2px solid {ACCENT}; }}
QStatusBar::item {{ border: none; }}
QLabel[tone="muted"] {{ color: {MUTED}; }}
*[tone="notice"] {{ color: {NOTICE}; }}
"""


def apply(app: QApplication) -> None:
    role = QPalette.ColorRole
    colours = QPalette(QColor(RAISED), QColor(PANEL))
    for roles, colour in (
        ((role.Base, role.ToolTipBase), BACKGROUND),
        ((role.Text, role.WindowText, role.ButtonText, role.HighlightedText, role.ToolTipText), TEXT),
        ((role.Highlight,), SELECTED),
        ((role.Link,), ACCENT),
        ((role.PlaceholderText,), MUTED),
    ):
        for one in roles:
            colours.setColor(one, QColor(colour))
    for one in (role.Text, role.WindowText, role.ButtonText):
        colours.setColor(QPalette.ColorGroup.Disabled, one, QColor(DISABLED))
    app.setStyle("Fusion")
    app.setPalette(colours)
    app.setStyleSheet(SHEET)


def icon(name: str, colour: str = TEXT) -> QIcon:
    return qtawesome.icon(f"mdi6.{name}", color=colour, color_disabled=DISABLED)


def plain_label(text: str = "", *, muted: bool = False, wrap: bool = False) -> QLabel:
    """A label in which a user's text cannot become markup."""
    label = QLabel(text)
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setWordWrap(wrap)
    label.setProperty("tone", "muted" if muted else "")
    return label


def title_label(text: str) -> QLabel:
    label = plain_label(text)
    label.setProperty("tone", "title")
    label.setIndent(0)
    return label


def message(
    parent: QWidget | None, title: str, text: str, kind: QMessageBox.Icon = QMessageBox.Icon.Warning
) -> QMessageBox:
    """A box of plain text, for the caller to open."""
    box = QMessageBox(kind, title, text, QMessageBox.StandardButton.Ok, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return box


def complain(parent: QWidget, error: Exception) -> None:
    cause = describe(error)
    message(parent, "modvr", cause[0].upper() + cause[1:]).open()


def confirm(parent: QWidget, title: str, question: str) -> bool:
    box = message(parent, title, question, QMessageBox.Icon.Question)
    box.setStandardButtons(QMessageBox.StandardButton.Yes | QMessageBox.StandardButton.No)
    box.setDefaultButton(QMessageBox.StandardButton.No)
    return box.exec() == QMessageBox.StandardButton.Yes
