"""The window's look."""

import qtawesome
from PyQt6.QtGui import QColor, QIcon, QPalette
from PyQt6.QtWidgets import QApplication, QProxyStyle, QStyle, QStyleOption, QWidget

from modvr.replay.palette import Palette

SHEET = """
QMainWindow::separator {{ background: {background}; width: 3px; height: 3px; }}
QToolBar {{ border: none; spacing: 2px; padding: 3px 8px; background: {panel}; }}
QToolBar::separator {{ background: {raised}; width: 1px; margin: 6px 6px; }}
QToolButton {{ border: none; border-radius: 5px; padding: 5px 2px; }}
QToolButton[tone="button"] {{ background: {raised}; padding: 4px 2px; }}
QToolButton:hover {{ background: {raised}; }}
QToolButton:checked, QToolButton[tone="button"]:hover {{ background: {selected}; }}
QToolButton[tone="button"]:checked {{ background: {selected}; }}
QToolButton::menu-indicator {{ image: none; }}
QToolButton[tone="muted"] {{ color: {muted}; margin-right: 6px; padding: 3px 2px; }}
QLabel[tone="title"] {{ font-weight: bold; padding: 8px 0 4px 10px; }}
QTreeView, QListWidget {{ border: none; background: {panel}; }}
QListWidget::item {{ padding: 4px 2px; }}
QListWidget::item:selected {{ background: {selected}; color: {text}; }}
QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; }}
QScrollArea {{ border: none; }}
QTabWidget::pane {{ border: none; }}
QTabBar::tab {{ padding: 6px 9px; color: {muted}; border-bottom: 2px solid transparent; }}
QTabBar::tab:selected {{ color: {text}; border-bottom: 2px solid {accent}; }}
QCheckBox::indicator:unchecked, QTreeView::indicator:unchecked {{
    width: 12px; height: 12px; border: 1px solid {disabled}; background: {background};
}}
QSlider {{ min-height: 16px; max-height: 16px; }}
QSlider::groove {{ height: 4px; border-radius: 2px; background: {raised}; }}
QSlider::handle {{ width: 12px; margin: -4px 0; border-radius: 6px; background: {accent}; }}
QSlider::handle:disabled {{ background: {raised}; }}
QStatusBar::item {{ border: none; }}
QLabel[tone="muted"] {{ color: {muted}; }}
*[tone="notice"] {{ color: {notice}; }}
"""
ARROWS = {
    QStyle.StandardPixmap.SP_ArrowBack: "arrow-left",
    QStyle.StandardPixmap.SP_ArrowForward: "arrow-right",
    QStyle.StandardPixmap.SP_FileDialogToParent: "arrow-up",
}


class _Style(QProxyStyle):
    def standardIcon(
        self,
        standardIcon: QStyle.StandardPixmap,
        option: QStyleOption | None = None,
        widget: QWidget | None = None,
    ) -> QIcon:
        """The arrows of Qt's own file dialog are black, whatever the theme."""
        if standardIcon in ARROWS:
            return icon(ARROWS[standardIcon])
        return super().standardIcon(standardIcon, option, widget)


def apply(palette: Palette) -> None:
    app = QApplication.instance()
    sheet = SHEET.format_map(vars(palette))
    assert isinstance(app, QApplication)
    if app.styleSheet() == sheet:
        return
    role = QPalette.ColorRole
    colours = QPalette(QColor(palette.background if palette.light else palette.raised), QColor(palette.panel))
    for roles, colour in (
        ((role.Base, role.ToolTipBase), palette.background),
        ((role.Text, role.WindowText, role.ButtonText, role.HighlightedText, role.ToolTipText), palette.text),
        ((role.Highlight,), palette.selected),
        ((role.Link,), palette.accent),
        ((role.PlaceholderText,), palette.muted),
    ):
        for one in roles:
            colours.setColor(one, QColor(colour))
    for one in (role.Text, role.WindowText, role.ButtonText):
        colours.setColor(QPalette.ColorGroup.Disabled, one, QColor(palette.disabled))
    if not app.styleSheet():
        app.setStyle(_Style("Fusion"))
    app.setStyleSheet("")  # Qt takes three times as long to go straight from one sheet to another
    app.setPalette(colours)
    app.setStyleSheet(sheet)


def icon(name: str, colour: str = "") -> QIcon:
    """By default in the colour that text has now."""
    colours = QApplication.palette()
    text = QPalette.ColorRole.Text
    disabled = colours.color(QPalette.ColorGroup.Disabled, text)
    return qtawesome.icon(f"mdi6.{name}", color=colour or colours.color(text), color_disabled=disabled)
