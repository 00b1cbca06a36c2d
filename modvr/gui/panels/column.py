"""Side panels in one column, which scrolls where the window is too low for them."""

from collections.abc import Mapping

from PyQt6.QtCore import QEvent, QObject, QSize, Qt
from PyQt6.QtWidgets import QScrollArea, QSizePolicy, QVBoxLayout, QWidget

from modvr.gui.widgets import row_of, title_label

SCROLL_BAR_PX = 16


class SidePanels(QScrollArea):
    def __init__(self, panels: Mapping[str, tuple[QWidget, int]]) -> None:
        """Each panel, with its share of the spare height, by its title.

        Its `keep` button goes beside that.
        """
        super().__init__()
        column = QVBoxLayout(content := QWidget())
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        for title, (panel, stretch) in panels.items():
            if title:
                column.addLayout(row_of(title_label(title), *filter(None, [getattr(panel, "keep", None)])))
            column.addWidget(panel, stretch)
            if stretch:  # such a panel makes do with its least height before the column scrolls
                panel.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
                panel.setMinimumHeight(panel.minimumSizeHint().height())
        if not any(stretch for _, stretch in panels.values()):
            column.addStretch()
        self.setWidget(content)
        self.setWidgetResizable(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMinimumWidth(content.minimumSizeHint().width() + SCROLL_BAR_PX)

    def eventFilter(self, watched: QObject | None, event: QEvent | None) -> bool:
        """The column widens for a panel that has outgrown it, as with a module's long name."""
        content = self.widget()
        if content and watched is content and event and event.type() == QEvent.Type.LayoutRequest:
            self.setMinimumWidth(max(self.minimumWidth(), content.minimumSizeHint().width() + SCROLL_BAR_PX))
        return super().eventFilter(watched, event)

    def sizeHint(self) -> QSize:
        return QSize(max(self.minimumWidth(), self.fontMetrics().averageCharWidth() * 48), 600)
