"""Further panes, and everyone else who walked the room."""

from collections.abc import Iterable, Mapping
from functools import partial
from itertools import groupby

from PyQt6.QtGui import QAction
from PyQt6.QtWidgets import QMenu, QPushButton, QToolButton, QVBoxLayout, QWidget

from modvr.core.trial import Trial, subject_name
from modvr.gui.widgets import button_for, literal, plain_label, row_of
from modvr.irl.fit import why_unusable
from modvr.irl.method import MODELS
from modvr.replay.replay import MOST_PANES
from modvr.replay.scenario import MOST_GUESTS, Guest
from modvr.replay.session import Session
from modvr.replay.view import Layer


class ComparePanel(QWidget):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session, self.others = session, plain_label(muted=True, wrap=True)
        self.add, self.menu = QPushButton("Add a pane"), QMenu(self)
        self.add.setMenu(self.menu)
        self.add.setToolTip(
            "Up to four panes of people and models, on one clock.\nThe Person and Agent layouts "
            "leave room for three."
        )
        self.rows = [(plain_label(wrap=True), QToolButton()) for _ in range(MOST_GUESTS)]
        column = QVBoxLayout(self)
        column.setContentsMargins(10, 2, 10, 8)
        column.addWidget(self.others)
        column.addLayout(row_of(*(button_for(actions[layer]) for layer in (Layer.ROUTES, Layer.CROWD))))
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
        replay, guests = self._session.replay, self._session.scenario.guests
        count, shown = len(replay.crowd.trials), sum(map(len, replay.panes(self._session.view.layout)))
        self.others.setText(
            f"{count or 'No'} other open trial{'s are' if count != 1 else ' is'} of this room."
        )
        self.add.setEnabled(len(guests) < MOST_GUESTS and shown < MOST_PANES)
        for index, (label, remove) in enumerate(self.rows):
            for widget in (label, remove):
                widget.setVisible(index < len(guests))
            for guest in guests[index : index + 1]:
                label.setText(
                    (f"{MODELS[guest.method.model]}, beside " if guest.method else "") + guest.trial.name
                )

    def _offer(self) -> None:
        session = self._session
        self.menu.clear()
        for old in self.menu.findChildren(QMenu):
            old.deleteLater()
        models = self._submenu(self.menu, "A model, fitted to this person")
        for name, title in MODELS.items():
            if not why_unusable(session.trial, method := session.method.with_model(name)):
                models.addAction(title, partial(self._invite, Guest(session.trial, method)))
        self._list(self._submenu(self.menu, "Someone who walked this room"), session.scenario.others)
        anyone = self._submenu(self.menu, "Anyone")
        for subject, trials in groupby(session.study, lambda trial: trial.subject):
            branch, listed = self._submenu(anyone, subject_name(subject)), list(trials)
            branch.aboutToShow.connect(partial(self._list, branch, listed))
        for menu in (action.menu() for action in self.menu.actions()):
            if menu:
                menu.setEnabled(not menu.isEmpty())

    @staticmethod
    def _submenu(parent: QMenu, title: str) -> QMenu:
        parent.addMenu(menu := QMenu(literal(title), parent))
        return menu

    def _list(self, menu: QMenu, trials: Iterable[Trial]) -> None:
        menu.clear()
        for trial in trials:
            task = f", task {trial.task}" * (trial.task is not None)
            menu.addAction(literal(trial.name + task), partial(self._invite, Guest(trial)))

    def _invite(self, guest: Guest) -> None:
        self._session.set_guests((*self._session.scenario.guests, guest))

    def _remove(self, index: int) -> None:
        guests = self._session.scenario.guests
        self._session.set_guests(guests[:index] + guests[index + 1 :])
