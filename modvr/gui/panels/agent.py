"""The agent's model, where its parameters came from, and how it chooses."""

from collections.abc import Mapping

from PyQt6.QtCore import QSignalBlocker, Qt
from PyQt6.QtGui import QAction
from PyQt6.QtWidgets import QPushButton, QSpinBox, QVBoxLayout, QWidget
lazy import pandas as pd

from modvr.gui.dialogs.method import MethodDialog
from modvr.gui.panels.fitted_values import FittedValues
from modvr.gui.panels.tuning import Tuning
from modvr.gui.save_menu import SaveMenu, Table
from modvr.gui.widgets import Choice, button_for, capitalised, plain_label, row_of
from modvr.irl.method import model_of
from modvr.irl.training import Training
from modvr.replay.pace import Alignment
from modvr.replay.scenario import Manner
from modvr.replay.session import Session

PACES = {Alignment.SPEED: "Person's speed", Alignment.PROGRESS: "Person's timing"}
PACE_TIP = (
    "Walk at the person's speed (or the model's own, if it has one), or reach each point of the way when "
    "they did.\nThe pace changes when the agent steps, never where."
)
FIXED_PACE_TIP = "Here the agent's choices depend on the time, so it cannot take the person's timing."


class AgentPanel(QWidget):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session = session
        self.tuning = Tuning(session)
        self.values = FittedValues()
        self.model = Choice({}, "The model that is fitted, and walks.")
        self.settings = QPushButton("Settings…")
        self.settings.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.source = plain_label(muted=True, wrap=True)
        self.source.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.source.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        self.choice = Choice(
            {False: "Greedy", True: "Softmax"},
            "Take the best action, or draw one by its probability (Eq. 5).",
        )
        self.pace = Choice(PACES, PACE_TIP)
        self.pace.setMinimumWidth(self.pace.sizeHint().width())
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
        column.addWidget(self.values)
        column.addLayout(row_of(button_for(actions["fitted"]), button_for(actions["fit"])))
        column.addLayout(row_of(self.choice, self.seed, self.pace))
        self.model.chosen.connect(self._choose_model)
        self.settings.clicked.connect(self._open_settings)
        for change in (self.choice.chosen, self.pace.chosen, self.seed.valueChanged):
            change.connect(self._choose)
        session.replay_changed.connect(self._follow)
        self._follow()

    def _choose_model(self, name: str) -> None:
        session = self._session
        session.set_method(session.method.with_model(session.models[name]))

    def _choose(self) -> None:
        seed = self.seed.value() if self.choice.value else None
        alignment = self.pace.value if self.pace.isEnabled() else self._session.replay.manner.alignment
        self._session.set_manner(Manner(seed, alignment))

    def _open_settings(self) -> None:
        session = self._session
        dialog = MethodDialog(self, session.method, session.trial, session.optional_modules)
        dialog.chosen.connect(session.set_method)
        dialog.open()

    def _follow(self) -> None:
        replay = self._session.replay
        seed = replay.manner.seed
        self.model.offer({name: model.shown_title for name, model in self._session.models.items()})
        self.model.show_value(self._session.method.model)
        self.choice.show_value(seed is not None)
        room = replay.trial.room
        timed = replay.agent.fitted_policy.changes_with_time(room) if replay.agent else room.moves
        self.pace.setEnabled(not timed)
        self.pace.setToolTip(FIXED_PACE_TIP if timed else PACE_TIP)
        self.pace.show_value(Alignment.SPEED if timed else replay.manner.alignment)
        self.seed.setEnabled(seed is not None)
        with QSignalBlocker(self.seed):
            self.seed.setValue(self.seed.value() if seed is None else seed)
        own_speed = replay.agent and replay.agent.policy_at(0).has_own_speed
        self.pace.setItemText(0, "Own speed" if own_speed else PACES[Alignment.SPEED])
        self.source.setText(_account(replay.training) if replay.training else capitalised(replay.no_agent))
        fit = replay.training.fit if replay.training else None
        self.values.show_values(model_of(fit).tabulate(fit) if fit else {})

    def _table(self) -> Table | None:
        agent = self._session.replay.agent
        training = self._session.replay.training
        if not (agent and training and (training.fit.parameters.modules or training.fit.numbers)):
            return None
        edit = agent.edit_at(self._session.clock.t)

        def table() -> pd.DataFrame:

            from modvr.analysis.comparison import parameters

            fit = edit.applied_to(training.fit)
            labels = {
                "subject": fit.subject,
                "task": fit.task,
                "model": fit.model,
                "simulated": fit.simulated,
            }
            rows = parameters([fit]) if fit.parameters.modules else pd.DataFrame([labels])
            return rows.assign(**(fit.numbers | {"eta": fit.protocol.eta, "set_by_hand": edit.retuned}))

        return table


def _account(training: Training) -> str:
    """Where a fit came from, and what it found besides its modules."""
    fit = training.fit
    model = model_of(fit)
    sentences = [training.detail]
    if fit.converged:
        sentences.append("Converged.")
    if fit.sparsity is not None:
        sentences.append(f"λ = {fit.sparsity:g}.")
    if found := model.describe(fit):
        sentences.append(f"Fitted values: {found}.")
    if model.note:
        sentences.append(model.note)
    return " ".join(sentences)
