"""The agent's model, its rewards and discounts, where they came from, and how it chooses."""

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QColor, QFontMetrics, QPainter, QPaintEvent
from PyQt6.QtWidgets import (
    QComboBox,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QPushButton,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from modvr.core import palette
from modvr.core.parameters import Fit
from modvr.gui.method_dialog import MethodDialog
from modvr.gui.style import plain_label
from modvr.irl.method import MODELS
from modvr.replay.pace import Alignment
from modvr.replay.replay import Manner
from modvr.replay.session import Session
from modvr.sim.modules import MODULES

TIPS = (
    "Signed, and not normalised. Under it is its 95% interval.",
    "The discount: what is left of an object's value after that distance. Under it is its 95% interval.",
    "The distance over which an object's value halves.",
)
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
        self.model, self.settings = QComboBox(), QPushButton("Settings…")
        for name, title in MODELS.items():
            self.model.addItem(title, name)
        self.model.activated.connect(self._choose_model)
        self.settings.clicked.connect(self._open_settings)
        self.source, self.caveats = plain_label(muted=True, wrap=True), plain_label(wrap=True)
        self.source.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.source.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        self.caveats.setProperty("tone", "notice")
        self._shares = {name: _ShareLabel(name) for name in MODULES}
        self.headings = [plain_label(title, muted=True) for title in ("reward r", "γ per 0.1 m", "halves in")]
        # In the order of `Fit.describe`: r, its interval, γ, its interval, and the halving distance.
        self.cells = {name: [plain_label(muted=bool(i % 2)) for i in range(5)] for name in MODULES}
        self.choice, self.seed, self.pace = QComboBox(), QSpinBox(), QComboBox()
        for control in (self.model, self.settings, self.choice, self.pace):
            control.setFocusPolicy(Qt.FocusPolicy.TabFocus)

        row, column = QHBoxLayout(), QVBoxLayout(self)
        row.addWidget(self.model, 1)
        row.addWidget(self.settings)
        column.setContentsMargins(10, 2, 10, 4)
        column.addLayout(row)
        column.addWidget(self.source)
        column.addLayout(self._table())
        column.addWidget(self.caveats)
        column.addLayout(self._controls())
        session.replay_changed.connect(self._follow)
        session.intervals_added.connect(self._follow)
        self._follow()

    def _table(self) -> QGridLayout:
        table, right = QGridLayout(), Qt.AlignmentFlag.AlignRight
        table.setColumnStretch(0, 1)
        table.setHorizontalSpacing(8)
        table.setVerticalSpacing(0)
        for column, (heading, tip) in enumerate(zip(self.headings, TIPS, strict=True), start=1):
            table.addWidget(heading, 0, column, right)
            heading.setToolTip(tip)
        small = self.font()
        small.setPointSizeF(0.85 * small.pointSizeF())
        table.setColumnMinimumWidth(1, QFontMetrics(small).horizontalAdvance("−1000.0 to −00.0"))
        for row, (name, cells) in enumerate(self.cells.items()):
            table.setRowMinimumHeight(1 + 3 * row, 3)
            table.addWidget(self._shares[name], 2 + 3 * row, 0, 2, 1, Qt.AlignmentFlag.AlignTop)
            for i, cell in enumerate(cells):
                table.addWidget(cell, 2 + 3 * row + i % 2, 1 + i // 2, right)
                cell.setFont(small if i % 2 else self.font())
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
        self._session.set_manner(Manner(seed, list(PACES)[self.pace.currentIndex()]))

    def _choose_model(self) -> None:
        self._session.set_method(self._session.method.with_model(self.model.currentData()))

    def _open_settings(self) -> None:
        dialog = MethodDialog(self, self._session.method)
        dialog.chosen.connect(self._session.set_method)
        dialog.open()

    def _follow(self) -> None:
        replay = self._session.replay
        self.model.setCurrentIndex(self.model.findData(self._session.method.model))
        self.seed.setEnabled(replay.manner.seed is not None)
        fit = replay.training.fit if replay.training else Fit()
        detail = (
            replay.training.detail if replay.training else replay.no_agent[:1].upper() + replay.no_agent[1:]
        )
        self.source.setText(
            detail
            + " Converged." * bool(fit.converged)
            + f" λ = {fit.sparsity or 0:g}." * (fit.sparsity is not None)
        )
        self.headings[1].setText(f"γ per {fit.discount_unit}")
        shares, caveats = (
            fit.parameters.normalised_rewards(),
            ["The fit did not converge."] * (fit.converged is False),
        )
        for name, cells in self.cells.items():
            *texts, caveat = (
                fit.describe(fit.parameters[name]) if name in shares else ("–", "", "–", "", "–", "")
            )
            caveats += [f"{name.title()} {caveat}"] * bool(caveat)
            self._shares[name].set_share(shares.get(name, 0.0))
            for cell, text in zip(cells, texts, strict=True):
                cell.setText(text.replace("-", "−"))
        self.caveats.setText("\n".join(caveats))
        self.caveats.setVisible(bool(caveats))
