"""The agent's rewards, discounts and confidence, each with a slider."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PyQt6.QtCore import QSignalBlocker, Qt
from PyQt6.QtGui import QColor, QPainter, QPaintEvent, QWheelEvent
from PyQt6.QtWidgets import QGridLayout, QLabel, QSlider, QWidget

from modvr.core.memo import Memo
from modvr.core.parameters import Fit, ModuleParameters
from modvr.core.protocol import RANGES
from modvr.gui.widgets import plain_label
from modvr.irl.method import NOT_MODULAR
from modvr.replay.edits import Edit
from modvr.replay.session import Session
from modvr.sim.modules import MODULES

NOTCHES = 1000
LEAST_TOP_REWARD, REWARD_CURVE = 50.0, 2.5
"""A reward's slider reaches this, or twice the fitted one, and is finest near 0."""
TOP_DISCOUNT, ETA_FACTOR = 0.99, 10
HEADINGS = {
    "reward r": "Signed, and not normalised. Under it is its 95% interval.",
    "γ per 0.1 m": "The discount: what is left of an object's value after that distance. Under it is its 95% "
    "interval.",
    "halves in": "The distance over which an object's value halves.",
}


class Slider(QSlider):
    """From 0 to 1. The wheel is left to scroll the panel."""

    def __init__(self, name: str, change: Callable[[float, object], None]) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._gesture: object = None
        self.setRange(0, NOTCHES)
        self.setSingleStep(10)
        self.setPageStep(50)
        self.setAccessibleName(name)
        self.setToolTip(f"Drag to change {name}.")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.sliderPressed.connect(lambda: setattr(self, "_gesture", object()))
        self.valueChanged.connect(
            lambda notch: change(notch / NOTCHES, self._gesture if self.isSliderDown() else None)
        )

    def show_share(self, share: float | None) -> None:
        self.setEnabled(share is not None)
        if not self.isSliderDown():
            with QSignalBlocker(self):
                self.setValue(round(NOTCHES * (share or 0)))

    def wheelEvent(self, event: QWheelEvent | None) -> None:
        if event:
            event.ignore()


class _ShareLabel(QLabel):
    """A module's name, underlined in proportion to its share of the rewards."""

    def __init__(self, session: Session, name: str) -> None:
        super().__init__(name.title())
        self._session, self._name, self._share = session, name, 0.0
        self.setContentsMargins(0, 0, 0, 5)

    def set_share(self, share: float) -> None:
        self._share = share
        self.setToolTip(f"Normalised reward: {share:.3f}")
        self.update()

    def paintEvent(self, event: QPaintEvent | None) -> None:
        super().paintEvent(event)
        palette = self._session.view.palette
        with QPainter(self) as painter:
            painter.fillRect(0, self.height() - 4, self.width(), 4, QColor(palette.raised))
            painter.fillRect(
                0, self.height() - 4, round(self.width() * self._share), 4, QColor(palette.module(self._name))
            )


class Tuning(QWidget):
    """It shows what is in force at the clock's time."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._memo = session, Memo()
        self._shares = {name: _ShareLabel(session, name) for name in MODULES}
        self.headings = [plain_label(title, muted=True) for title in HEADINGS]
        # In the order of `Fit.describe`: r, its interval, γ, its interval, and the halving distance.
        self.cells = {name: [plain_label(muted=bool(i % 2)) for i in range(5)] for name in MODULES}
        self.rewards = {
            name: Slider(f"the {name}'s reward r", partial(self._set_reward, name)) for name in MODULES
        }
        self.discounts = {
            name: Slider(f"the {name}'s discount γ", partial(self._set_discount, name)) for name in MODULES
        }
        self.eta, self.eta_text = (
            Slider("η, how firmly a softmax agent chooses the better action", self._set_eta),
            plain_label(),
        )
        self.caveats = plain_label(wrap=True)
        self.caveats.setProperty("tone", "notice")
        self._lay_out()
        session.clock.moved.connect(self._follow)
        self._follow()

    def _lay_out(self) -> None:
        table, middle, small = QGridLayout(self), Qt.AlignmentFlag.AlignHCenter, self.font()
        small.setPointSizeF(0.85 * small.pointSizeF())
        table.setContentsMargins(0, 0, 0, 0)
        table.setHorizontalSpacing(8)
        table.setVerticalSpacing(0)
        for column, (heading, tip) in enumerate(zip(self.headings, HEADINGS.values(), strict=True), start=1):
            table.addWidget(heading, 0, column, middle)
            table.setColumnStretch(column, int(column < 3))
            heading.setToolTip(tip)
        for index, (name, cells) in enumerate(self.cells.items()):
            row = 2 + 4 * index
            table.setRowMinimumHeight(row - 1, 4)
            table.addWidget(self._shares[name], row, 0, 3, 1, Qt.AlignmentFlag.AlignVCenter)
            for i, cell in enumerate(cells):
                table.addWidget(cell, row + i % 2, 1 + i // 2, middle)
                cell.setFont(small if i % 2 else self.font())
            table.addWidget(self.rewards[name], row + 2, 1)
            table.addWidget(self.discounts[name], row + 2, 2)
        row = table.rowCount()
        table.setRowMinimumHeight(row, self.fontMetrics().height() + 8)
        table.addWidget(plain_label("η"), row, 0)
        table.addWidget(self.eta, row, 1, 1, 2)
        table.addWidget(self.eta_text, row, 3, middle)
        table.addWidget(self.caveats, row + 1, 0, 1, 4)

    @property
    def _fitted(self) -> Fit:
        training = self._session.replay.training
        return training.fit if training else Fit()

    def _top_reward(self, name: str) -> float:
        return max(LEAST_TOP_REWARD, 2 * abs(self._fitted.parameters[name].reward))

    def _top_discount(self, name: str) -> float:
        return max(TOP_DISCOUNT, self._fitted.parameters[name].discount)

    def _set_reward(self, name: str, share: float, gesture: object) -> None:
        reward = MODULES[name].sign * round(self._top_reward(name) * share**REWARD_CURVE, 3) + 0.0
        self._retune(name, gesture, lambda old: ModuleParameters(name, reward, old.discount))

    def _set_discount(self, name: str, share: float, gesture: object) -> None:
        self._retune(
            name, gesture, lambda old: ModuleParameters(name, old.reward, share * self._top_discount(name))
        )

    def _retune(
        self, name: str, gesture: object, change: Callable[[ModuleParameters], ModuleParameters]
    ) -> None:
        def edited(edit: Edit) -> Edit:
            old = edit.applied_to(self._fitted).parameters
            modules = (
                change(one) if one.name == name else ModuleParameters(one.name, one.reward, one.discount)
                for one in old
            )
            return replace(edit, parameters=replace(old, modules=tuple(modules)))

        self._session.edit(edited, gesture)

    def _set_eta(self, share: float, gesture: object) -> None:
        eta = float(f"{self._fitted.protocol.eta * ETA_FACTOR ** (2 * share - 1):.3g}")
        self._session.edit(
            lambda edit: replace(edit, eta=min(max(eta, RANGES["eta"][0]), RANGES["eta"][1])), gesture
        )

    def _follow(self) -> None:
        agent, fit = self._session.replay.agent, self._fitted
        fit = agent.edit_at(self._session.clock.t).applied_to(fit) if agent else fit
        self._memo("table", fit, lambda: self._show(fit))

    def _show(self, fit: Fit) -> None:
        shares, caveats = (
            fit.parameters.normalised_rewards(),
            ["The fit did not converge."] * (fit.converged is False),
        )
        modular, fitted = bool(shares) and fit.model not in NOT_MODULAR, self._fitted
        self.headings[1].setText(f"γ per {fit.discount_unit}")
        for name, cells in self.cells.items():
            module = fit.parameters[name] if name in shares else None
            *texts, caveat = fit.describe(module) if module else ("–", "", "–", "", "–", "")
            if module and modular and fit.parameters is not fitted.parameters:
                was = fitted.describe(fitted.parameters[name])
                texts[1::2] = (f"fitted {was[i]}" * (was[i] != texts[i]) for i in (0, 2))
            caveats += [f"{name.title()} {caveat}"] * bool(caveat)
            self._shares[name].set_share(shares.get(name, 0.0))
            for cell, text in zip(cells, texts, strict=True):
                cell.setText(text.replace("-", "−"))
            reward = discount = None
            if module and modular and name in fitted.parameters.values:
                reward = (abs(module.reward) / self._top_reward(name)) ** (1 / REWARD_CURVE)
                discount = module.discount / self._top_discount(name)
            self.rewards[name].show_share(reward)
            self.discounts[name].show_share(discount)
        self.eta.show_share(
            (1 + math.log(fit.protocol.eta / fitted.protocol.eta, ETA_FACTOR)) / 2 if modular else None
        )
        self.eta_text.setText(f"{fit.protocol.eta:.3g}" if modular else "–")
        # Kept while the parameters are set by hand, so that the sliders stay under the pointer.
        if fit.parameters is fitted.parameters:
            self.caveats.setText("\n".join(caveats))
            self.caveats.setVisible(bool(caveats))
