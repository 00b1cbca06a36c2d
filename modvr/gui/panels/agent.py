"""The agent's rewards and discounts, where they came from, and how it chooses."""

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QColor, QPainter, QPaintEvent
from PyQt6.QtWidgets import QComboBox, QGridLayout, QLabel, QSpinBox, QVBoxLayout, QWidget

from modvr.core import palette
from modvr.gui.style import plain_label
from modvr.replay.pace import Alignment
from modvr.replay.replay import Policy
from modvr.replay.session import Session
from modvr.sim.modules import MODULES
from modvr.sim.values import UNIT_M

COLUMNS = {
    "reward r": "Signed, and not normalised.",
    "γ per 0.1 m": "The discount: what is left of an object's value after each 0.1 m.",
    "halves in": "The distance over which an object's value halves.",
}
PACES = {Alignment.SPEED: "At the person's speed", Alignment.PROGRESS: "Level along the path"}


class _ShareLabel(QLabel):
    """A module's name, underlined in proportion to its share of the rewards."""

    def __init__(self, name: str) -> None:
        super().__init__(name.title())
        self._colour, self._share = QColor(palette.MODULES.get(name, palette.ACCENT)), 0.0
        self.setContentsMargins(0, 0, 0, 5)

    def set_share(self, share: float) -> None:
        self._share = share
        self.setToolTip(f"Normalised reward: {share:.3f}")
        self.update()

    def paintEvent(self, event: QPaintEvent | None) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            painter.fillRect(0, self.height() - 4, self.width(), 4, QColor(palette.RAISED))
            painter.fillRect(0, self.height() - 4, round(self.width() * self._share), 4, self._colour)


class AgentPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.source = plain_label(muted=True, wrap=True)
        self.source.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.source.setMinimumHeight(3 * self.fontMetrics().lineSpacing())
        self._shares = {name: _ShareLabel(name) for name in MODULES}
        self.cells = {name: [plain_label() for _ in COLUMNS] for name in MODULES}
        self.choice, self.seed, self.pace = QComboBox(), QSpinBox(), QComboBox()
        column = QVBoxLayout(self)
        column.setContentsMargins(10, 2, 10, 8)
        column.addWidget(self.source)
        column.addLayout(self._table())
        column.addLayout(self._controls())
        session.replay_changed.connect(self._follow)
        self._follow()

    def _table(self) -> QGridLayout:
        table = QGridLayout()
        table.setColumnStretch(0, 1)
        table.setHorizontalSpacing(12)
        table.setVerticalSpacing(4)
        right = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignTop
        for column, (title, tip) in enumerate(COLUMNS.items(), start=1):
            table.addWidget(heading := plain_label(title, muted=True), 0, column, right)
            heading.setToolTip(tip)
        for row, (name, cells) in enumerate(self.cells.items(), start=1):
            table.addWidget(self._shares[name], row, 0)
            for column, cell in enumerate(cells, start=1):
                table.addWidget(cell, row, column, right)
        return table

    def _controls(self) -> QGridLayout:
        self.choice.addItems(["Greedy", "Softmax"])
        self.choice.setToolTip("Take the best action, or draw one by its probability (Eq. 5).")
        self.seed.setRange(0, 999_999)
        self.seed.setPrefix("seed ")
        self.seed.setKeyboardTracking(False)
        self.pace.addItems(PACES.values())
        self.pace.setToolTip("The pace changes when the agent steps, never where.")
        for box in (self.choice, self.pace):
            box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            box.currentIndexChanged.connect(self._choose)
        self.seed.valueChanged.connect(self._choose)
        controls = QGridLayout()
        controls.setContentsMargins(0, 4, 0, 0)
        controls.setColumnStretch(1, 1)
        controls.addWidget(plain_label("Chooses", muted=True), 0, 0)
        controls.addWidget(self.choice, 0, 1)
        controls.addWidget(self.seed, 0, 2)
        controls.addWidget(plain_label("Walks", muted=True), 1, 0)
        controls.addWidget(self.pace, 1, 1, 1, 2)
        return controls

    def _choose(self) -> None:
        seed = self.seed.value() if self.choice.currentIndex() else None
        self._session.set_policy(Policy(seed, list(PACES)[self.pace.currentIndex()]))

    def _follow(self) -> None:
        replay = self._session.replay
        self.seed.setEnabled(replay.policy.seed is not None)
        training = replay.training
        self.source.setText(training.detail if training else replay.no_agent.capitalize())
        shares = training.parameters.normalised_rewards() if training else {}
        for name, cells in self.cells.items():
            texts = ["–"] * len(cells)
            if training and name in shares:
                module = training.parameters[name]
                texts[0] = f"{module.reward:+.2f}".replace("-", "−")
                if module.reward:  # with no reward, γ has no effect and so no estimate
                    texts[1:] = f"{module.discount:.3f}", f"{module.halving_distance * UNIT_M:.2f} m"
            self._shares[name].set_share(shares.get(name, 0.0))
            for cell, text in zip(cells, texts, strict=True):
                cell.setText(text)
