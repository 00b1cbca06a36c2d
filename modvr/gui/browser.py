"""The open trials, under their headings or in order of a score."""

from collections.abc import Iterable
from typing import Any

from PyQt6.QtCore import QEvent, QSignalBlocker, QSize, Qt
from PyQt6.QtGui import QColor, QKeyEvent
from PyQt6.QtWidgets import QHeaderView, QPushButton, QTreeWidget, QTreeWidgetItem, QVBoxLayout, QWidget

from modvr.core.trial import Trial
from modvr.gui.dialogs.messages import message
from modvr.gui.grouping import entry, grouped, headings, marked
from modvr.gui.ranking import Ranking
from modvr.gui.thumbnails import Thumbnails
from modvr.gui.widgets import plain_label, plain_tip
from modvr.replay.session import Session

PROBLEMS_SHOWN = 6
WIDEST_LETTERS = 44
"""The list is as wide as its headings, up to so many letters."""
ROLE = Qt.ItemDataRole
ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)


class _Tree(QTreeWidget):
    def event(self, event: QEvent | None) -> bool:
        """On a subject or task the arrows fold and unfold it. On a trial they are left to step the clock."""
        item = self.currentItem()
        on_branch = item is not None and item.childCount() > 0
        if on_branch and isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            event.setAccepted(event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right))
            return True
        if (
            isinstance(event, QKeyEvent)
            and event.type() == QEvent.Type.KeyPress
            and item
            and event.key() in ENTER
        ):
            item.setExpanded(not item.isExpanded())
            return True
        return super().event(event)


class _Muted(QTreeWidgetItem):
    """A heading. Its colour is looked up when it is drawn, so a change of theme need not make it again."""

    def __init__(self, parent: QTreeWidget | QTreeWidgetItem, texts: list[str], session: Session) -> None:
        super().__init__(parent, texts)
        self._session = session

    def data(self, column: int, role: int) -> Any:
        if role == ROLE.ForegroundRole:
            return QColor(self._session.view.palette.muted)
        return super().data(column, role)


class _Leaf(QTreeWidgetItem):
    """A trial's row. All but its text is worked out when it is asked for, since there may be thousands."""

    def __init__(
        self, parent: QTreeWidget | QTreeWidgetItem, texts: list[str], session: Session, trial: Trial
    ) -> None:
        super().__init__(parent, texts)
        self._session = session
        self._trial = trial

    def data(self, column: int, role: int) -> Any:
        trial = self._trial
        match column, role:
            case 0, ROLE.UserRole:
                return trial
            case 0, ROLE.ToolTipRole:
                lines = [f"{trial.name} · {trial.task_name}", str(trial.path or "")]
                return plain_tip("\n".join([*lines, *(f"It {finding}." for finding in trial.findings)]))
            case 0, ROLE.ForegroundRole if trial.findings:
                return QColor(self._session.view.palette.notice)
            case 1, ROLE.ForegroundRole:
                return QColor(self._session.view.palette.muted)
            case 1, ROLE.TextAlignmentRole:
                return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        return super().data(column, role)


class Browser(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.tree = _Tree()
        self.problems = QPushButton()
        self.ranking = Ranking(session)
        self.items: dict[Trial, QTreeWidgetItem] = {}
        self._opened: dict[Trial, str] | None = None
        """The trials of a chart's bar or point, while those alone are listed."""
        self.opened_title = plain_label(wrap=True)
        self.list_all = QPushButton("List all trials")
        self._thumbnails = Thumbnails(self.tree, session)
        self.tree.setColumnCount(2)
        self.tree.setItemDelegateForColumn(0, self._thumbnails)
        self.tree.setMinimumWidth(
            self.fontMetrics().horizontalAdvance("Trial 00 000 s") + 70 + self._thumbnails.side
        )
        self.tree.setHeaderHidden(True)
        self.tree.setIndentation(13)
        self.tree.setTextElideMode(Qt.TextElideMode.ElideMiddle)  # names of clips differ at their ends
        self.tree.setUniformRowHeights(True)
        self.tree.setExpandsOnDoubleClick(False)
        if header := self.tree.header():
            header.setStretchLastSection(False)
            header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
            header.resizeSection(1, self.fontMetrics().horizontalAdvance("−000.00") + 8)
        self.problems.setProperty("tone", "notice")
        column = QVBoxLayout(self)
        column.setContentsMargins(4, 2, 0, 4)
        column.addWidget(self.ranking)
        column.addWidget(self.opened_title)
        column.addWidget(self.list_all)
        column.addWidget(self.tree)
        column.addWidget(self.problems)

        self.tree.currentItemChanged.connect(self._choose)
        self.tree.itemClicked.connect(self._unfold)
        self.problems.clicked.connect(self._explain)
        self.ranking.changed.connect(self._fill)
        self.list_all.clicked.connect(lambda: self._list_only("", None))
        session.trials_opened.connect(self._list_only)
        session.study_changed.connect(self._reset)
        session.trial_changed.connect(self._follow)
        self._fill()

    def sizeHint(self) -> QSize:
        texts = {text for trial in self._session.study for text in headings(trial)}
        widths = [self.fontMetrics().horizontalAdvance(text[:WIDEST_LETTERS]) for text in texts]
        usual = self.fontMetrics().horizontalAdvance("Subject S10 (simulated)") + 74
        return QSize(max(usual, max(widths) + 40), 400)

    def step(self, places: int) -> None:
        """To another trial, in the order in which they are listed."""
        if listed := list(self.items):
            trial = self._session.trial
            self._session.select(
                listed[(listed.index(trial) + places) % len(listed) if trial in self.items else 0]
            )

    def _reset(self) -> None:
        self.ranking.reset()
        self._list_only("", None)

    def _list_only(self, title: str, trials: dict[Trial, str] | None) -> None:
        self._opened = trials
        self.opened_title.setText(title)
        self._fill()

    def _fill(self) -> None:
        study = self._session.study
        ranked = list(self._opened.items()) if self._opened else self.ranking.ranked()
        self.ranking.setVisible(not self._opened)
        self.opened_title.setVisible(bool(self._opened))
        self.list_all.setVisible(bool(self._opened))
        with QSignalBlocker(self.tree):
            self.tree.clear()
        self.items = {}
        self.tree.setRootIsDecorated(ranked is None)
        if ranked is None:
            self._group(filter(self.ranking.admits, study))
        for trial, value in ranked or ():
            self._leaf(self.tree, trial, marked(f"{trial.subject}, {trial.trial_name}", trial), value)
        if first := self.tree.topLevelItem(0):
            first.setSizeHint(0, QSize(0, self._thumbnails.side))  # and so every row's
        counts = {"not opened": len(study.problems), "to check": len(study.cautions)}
        self.problems.setText(", ".join(f"{count} {what}" for what, count in counts.items() if count) + "…")
        self.problems.setVisible(any(counts.values()))
        self._follow(scroll=ranked is None)

    def _group(self, trials: Iterable[Trial]) -> None:
        for outer, within in grouped(trials).items():
            branch = _as_heading(QTreeWidgetItem(self.tree, [outer]))
            for inner, listed in within.items():
                twig = _as_heading(_Muted(branch, [inner], self._session))
                twig.setExpanded(not listed[0].in_crowd)  # a crowd's clips are many, and each has many people
                for trial in listed:
                    self._leaf(twig, trial, entry(trial), f"{trial.track.duration_s:.0f} s")

    def _leaf(self, parent: QTreeWidget | QTreeWidgetItem, trial: Trial, name: str, value: str) -> None:
        self.items[trial] = _Leaf(parent, [name, value], self._session, trial)

    def _choose(self, item: QTreeWidgetItem | None) -> None:
        trial = item and item.data(0, ROLE.UserRole)
        if isinstance(trial, Trial) and trial is not self._session.trial:
            self._session.select(trial)
            self._session.clock.set_playing(True)

    def _unfold(self, item: QTreeWidgetItem) -> None:
        item.setExpanded(not item.isExpanded())

    def _follow(self, *, scroll: bool = True) -> None:
        """A list that has just been sorted stays at its top, where the best or the worst is."""
        item = self.items.get(self._session.trial)
        self.tree.setCurrentItem(item)
        self.tree.scrollToItem(item) if scroll else self.tree.scrollToTop()

    def _explain(self) -> None:
        study = self._session.study
        problems = [f"Not opened: {one}" for one in study.problems] + [
            f"Check {one}" for one in study.cautions
        ]
        box = message(self, "Problems with files", "\n\n".join(problems[:PROBLEMS_SHOWN]))
        if len(problems) > PROBLEMS_SHOWN:
            box.setDetailedText("\n".join(problems))
        box.open()


def _as_heading(item: QTreeWidgetItem) -> QTreeWidgetItem:
    item.setFirstColumnSpanned(True)
    item.setToolTip(0, plain_tip(item.text(0)))
    return item
