"""Further panes, and everyone else who walked the room."""

from collections.abc import Iterable, Mapping
from functools import partial

from PyQt6.QtGui import QAction
from PyQt6.QtWidgets import QMenu, QPushButton, QToolButton, QVBoxLayout, QWidget

from modvr.core.trial import Trial
from modvr.gui.grouping import entry, grouped
from modvr.gui.widgets import button_for, literal, plain_label, row_of
from modvr.irl.fit import why_unusable
from modvr.replay.replay import MOST_PANES
from modvr.replay.scenario import MOST_GUESTS, Guest
from modvr.replay.session import Session
from modvr.replay.view import Layer


class ComparePanel(QWidget):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session = session
        self.others = plain_label(muted=True, wrap=True)
        self.add = QPushButton("Add a pane")
        self.menu = QMenu(self)
        self.add.setMenu(self.menu)
        self.add.setToolTip(
            "Up to four panes of people and models, on one clock.\nThe Person and Agent layouts "
            "leave room for three."
        )
        self.rows = [(plain_label(wrap=True), QToolButton()) for _ in range(MOST_GUESTS)]
        column = QVBoxLayout(self)
        column.setContentsMargins(10, 2, 10, 8)
        column.addWidget(self.others)
        self._overlays = [button_for(actions[layer]) for layer in (Layer.ROUTES, Layer.CROWD)]
        column.addLayout(row_of(*self._overlays))
        column.addWidget(self.add)
        for index, (label, remove) in enumerate(self.rows):
            remove.setText("Remove")
            remove.clicked.connect(partial(self._remove, index))
            column.addLayout(row_of(label, remove))
        self.menu.aboutToShow.connect(self._offer)
        session.replay_changed.connect(self._follow)
        session.view_changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        replay = self._session.replay
        guests = replay.scenario.guests
        count = len(replay.scenario.others)
        shown = sum(map(len, replay.panes(self._session.view.layout)))
        if replay.trial.in_crowd:
            self.others.setText("The other people of this clip are in the room, as moving objects.")
        elif count == 1:
            self.others.setText("1 other open trial is of this room.")
        else:
            self.others.setText(f"{count or 'No'} other open trials are of this room.")
        for button in self._overlays:
            button.setVisible(not replay.trial.in_crowd)
        self.add.setEnabled(len(guests) < MOST_GUESTS and shown < MOST_PANES)
        for index, (label, remove) in enumerate(self.rows):
            for widget in (label, remove):
                widget.setVisible(index < len(guests))
            for guest in guests[index : index + 1]:
                model = f"{guest.method.definition.shown_title}, beside " if guest.method else ""
                label.setText(model + guest.trial.name)

    def _offer(self) -> None:
        session = self._session
        self.menu.clear()
        for old in self.menu.findChildren(QMenu):
            old.deleteLater()
        models = self._submenu(self.menu, "A model, fitted to this person")
        for model in session.models.values():
            method = session.method.with_model(model)
            if not why_unusable(session.trial, method):
                models.addAction(
                    literal(model.shown_title), partial(self._invite, Guest(session.trial, method))
                )
        if not session.trial.in_crowd:
            self._list(self._submenu(self.menu, "Someone who walked this room"), session.scenario.others)
        anyone = self._submenu(self.menu, "Anyone")
        for outer, within in grouped(session.study).items():
            branch = self._submenu(anyone, outer)
            branch.aboutToShow.connect(partial(self._list_groups, branch, within))
        for menu in (action.menu() for action in self.menu.actions()):
            if menu:
                menu.setEnabled(not menu.isEmpty())

    @staticmethod
    def _submenu(parent: QMenu, title: str) -> QMenu:
        parent.addMenu(menu := QMenu(literal(title), parent))
        return menu

    def _list_groups(self, menu: QMenu, groups: Mapping[str, list[Trial]]) -> None:
        """A menu is filled when it is first opened, since a study may have thousands of trials."""
        if not menu.isEmpty():
            return
        for heading, trials in groups.items():
            branch = self._submenu(menu, heading)
            for trial in trials:
                branch.addAction(literal(entry(trial)), partial(self._invite, Guest(trial)))

    def _list(self, menu: QMenu, trials: Iterable[Trial]) -> None:
        for trial in trials:
            text = trial.name if trial.task is None else f"{trial.name}, task {trial.task}"
            menu.addAction(literal(text), partial(self._invite, Guest(trial)))

    def _invite(self, guest: Guest) -> None:
        self._session.set_guests((*self._session.scenario.guests, guest))

    def _remove(self, index: int) -> None:
        guests = self._session.scenario.guests
        self._session.set_guests(guests[:index] + guests[index + 1 :])
