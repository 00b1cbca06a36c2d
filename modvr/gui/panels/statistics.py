"""Choosing a result's chart, trials and models. It shows the chart too, unless the main view does."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from PyQt6.QtGui import QAction, QHideEvent, QShowEvent
from PyQt6.QtWidgets import QCheckBox, QMenu, QPushButton, QVBoxLayout, QWidget

from modvr.gui.chart_view import ChartView
from modvr.gui.results import Results
from modvr.gui.widgets import Choice, button_for, literal, plain_label, row_of
from modvr.irl.registry import BASELINE
from modvr.replay.charts.catalogue import CHARTS
from modvr.replay.charts.question import scope_label
from modvr.replay.session import Session
from modvr.replay.view import Layout, Scope

REMARK_LINES = 5
POINTING = "Point at a bar or a point for its figures, and click it to open its trials."
SEEKING = "Click in the chart to go to that time, and turn the wheel to magnify it."


class StatisticsPanel(QWidget):
    def __init__(self, session: Session, results: Results, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session = session
        self._results = results
        self.chart = Choice({name: entry.title for name, entry in CHARTS.items()}, "Which result is shown.")
        self.scope = Choice({}, "Which trials are summed up.")
        self.by_task = QCheckBox("Split by task")
        self.by_task.setToolTip("A mean over tasks with different instructions can hide where a model fails.")
        self.models = QPushButton("Models")
        self.models.setToolTip("Models to set beside the agent's own, and beside keep heading.")
        self._menu = QMenu(self)
        self.models.setMenu(self._menu)
        self.more: dict[str, QAction] = {}
        self.view = ChartView(session)
        self.view.setMinimumHeight(REMARK_LINES * self.fontMetrics().lineSpacing())
        self.keep = self.view.save_menu("result")
        self.note = plain_label(muted=True, wrap=True)
        self.enlarge = QPushButton()

        controls = QVBoxLayout()
        controls.setContentsMargins(10, 0, 10, 4)
        controls.addWidget(self.chart)
        controls.addLayout(row_of(self.scope, self.models))
        controls.addWidget(self.by_task)
        controls.addLayout(row_of(self.enlarge, button_for(actions["compare-tasks"])))
        controls.addWidget(self.note)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addLayout(controls)
        column.addWidget(self.view)

        self.chart.chosen.connect(lambda name: self._choose(chart=name))
        self.scope.chosen.connect(lambda scope: self._choose(scope=scope))
        self.by_task.clicked.connect(lambda split: self._choose(by_task=split))
        self.enlarge.clicked.connect(session.toggle_result)
        self._menu.aboutToShow.connect(self._offer_models)
        session.replay_changed.connect(self._follow)
        session.view_changed.connect(self._follow)
        results.changed.connect(self._follow)

    def showEvent(self, event: QShowEvent | None) -> None:
        self._results.watch(True)
        self._follow()

    def hideEvent(self, event: QHideEvent | None) -> None:
        self._results.watch(False)

    def _choose(self, **changes: Any) -> None:
        before = self._session.view.result
        self._session.set_result(**changes)
        if self._session.view.result == before and not self._results.chart:
            self._results.try_again()

    def _tick(self, name: str, ticked: bool) -> None:
        others = [other for other in self._session.view.result.models if other != name]
        self._choose(models=(*others, name) if ticked else tuple(others))

    def _offer_models(self) -> None:
        """One that is ticked can always be unticked, even if its plug-in is not loaded."""
        session = self._session
        ticked = session.view.result.models
        models = {name: model for name, model in session.models.items() if model != BASELINE}
        for name in [*models, *ticked]:
            if name not in self.more:
                self.more[name] = QAction(literal(models[name].shown_title if name in models else name), self)
                self.more[name].setCheckable(True)
                self.more[name].triggered.connect(partial(self._tick, name))
                self._menu.addAction(self.more[name])
        for name, action in self.more.items():
            is_own = name == session.method.model
            usable = name in models and not (
                session.trial.room.has_goal and models[name].why_unusable(session.trial, session.method)
            )
            action.setChecked(is_own or name in ticked)
            action.setEnabled(not is_own and (usable or name in ticked))

    def _follow(self) -> None:
        if not self.isVisible():
            return
        session = self._session
        result = session.view.result
        entry = CHARTS[result.chart]
        chart = self._results.chart
        is_large = session.view.layout is Layout.RESULT
        self.chart.show_value(result.chart)
        self.scope.offer({scope: scope_label(scope, session.trial) for scope in Scope})
        self.scope.show_value(Scope.TRIAL if entry.of_one_trial else result.scope)
        self.scope.setEnabled(not entry.of_one_trial)
        self.by_task.setChecked(result.by_task or not entry.splits_by_task)
        self.by_task.setEnabled(entry.splits_by_task and result.scope in (Scope.SUBJECT, Scope.STUDY))
        self.models.setEnabled(entry.compares_models)
        self.enlarge.setText("Back to the room" if is_large else "Fill the main view")
        self.view.show_chart(chart, self._results.remark)
        self.view.setVisible(not is_large)
        self.note.setText(f"{chart.method}\n\n{SEEKING if entry.over_time else POINTING}" if chart else "")
        self.note.setVisible(is_large)
