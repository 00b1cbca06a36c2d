"""The agent's model, where its parameters came from, and how it chooses."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from PyQt6.QtCore import QSignalBlocker, Qt
from PyQt6.QtGui import QAction
from PyQt6.QtWidgets import QPushButton, QSpinBox, QVBoxLayout, QWidget

from modvr.core.parameters import Fit
from modvr.gui.method_dialog import MethodDialog
from modvr.gui.panels.tuning import Tuning
from modvr.gui.save_menu import SaveMenu, Table
from modvr.gui.widgets import Choice, button_for, plain_label, row_of
from modvr.irl.method import MODELS
from modvr.replay.pace import Alignment
from modvr.replay.scenario import Manner
from modvr.replay.session import Session

if TYPE_CHECKING:
    import pandas as pd

PACES = {Alignment.SPEED: "Person's speed", Alignment.PROGRESS: "Kept level"}


class AgentPanel(QWidget):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session, self.tuning = session, Tuning(session)
        self.model, self.settings = (
            Choice(MODELS, "The model that is fitted, and walks."),
            QPushButton("Settings…"),
        )
        self.settings.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.source = plain_label(muted=True, wrap=True)
        self.source.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.source.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        self.choice = Choice(
            {False: "Greedy", True: "Softmax"},
            "Take the best action, or draw one by its probability (Eq. 5).",
        )
        self.pace = Choice(
            PACES,
            "Walk at the person's speed (the walker at its own), or keep level with them along the path.\n"
            "The pace changes when the agent steps, never where.",
        )
        self.seed = QSpinBox()
        self.seed.setRange(0, 99_999)
        self.seed.setPrefix("seed ")
        self.seed.setKeyboardTracking(False)
        self.keep = SaveMenu(session, "parameters", self._table)

        column = QVBoxLayout(self)
        column.setContentsMargins(10, 0, 10, 0)
        column.setSpacing(4)
        column.addLayout(row_of(self.model, self.settings))
        column.addWidget(self.source)
        column.addWidget(self.tuning)
        column.addLayout(row_of(button_for(actions["fitted"]), button_for(actions["fit"])))
        column.addLayout(row_of(self.choice, self.seed, self.pace))
        self.model.chosen.connect(lambda model: session.set_method(session.method.with_model(model)))
        self.settings.clicked.connect(self._open_settings)
        for change in (self.choice.chosen, self.pace.chosen, self.seed.valueChanged):
            change.connect(self._choose)
        session.replay_changed.connect(self._follow)
        self._follow()

    def _choose(self) -> None:
        self._session.set_manner(Manner(self.seed.value() if self.choice.value else None, self.pace.value))

    def _open_settings(self) -> None:
        dialog = MethodDialog(self, self._session.method)
        dialog.chosen.connect(self._session.set_method)
        dialog.open()

    def _follow(self) -> None:
        replay, seed = self._session.replay, self._session.replay.manner.seed
        self.model.show_value(self._session.method.model)
        self.choice.show_value(seed is not None)
        self.pace.show_value(replay.manner.alignment)
        self.seed.setEnabled(seed is not None)
        with QSignalBlocker(self.seed):
            self.seed.setValue(self.seed.value() if seed is None else seed)
        fit = replay.training.fit if replay.training else Fit()
        self.pace.setItemText(0, "Own speed" if fit.gait else PACES[Alignment.SPEED])
        detail = (
            replay.training.detail if replay.training else replay.no_agent[:1].upper() + replay.no_agent[1:]
        )
        self.source.setText(
            detail
            + " Converged." * bool(fit.converged)
            + f" λ = {fit.sparsity or 0:g}." * (fit.sparsity is not None)
            + f" Walking uses its fit to routes ({fit.gait}); prediction, its fit to steps." * bool(fit.gait)
        )

    def _table(self) -> Table | None:
        agent, training = self._session.replay.agent, self._session.replay.training
        if not (agent and training and training.fit.parameters.modules):
            return None
        edit = agent.edit_at(self._session.clock.t)

        def table() -> "pd.DataFrame":
            from modvr.analysis.comparison import parameters

            fit = edit.applied_to(training.fit)
            return parameters([fit]).assign(eta=fit.protocol.eta, set_by_hand=edit.retuned)

        return table
