"""The agent's rewards, discounts and confidence, each with a slider."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from PyQt6.QtCore import QSignalBlocker, Qt
from PyQt6.QtGui import QColor, QPainter, QPaintEvent, QWheelEvent
from PyQt6.QtWidgets import QGridLayout, QLabel, QSlider, QVBoxLayout, QWidget

from modvr.core.memo import Memo
from modvr.core.parameters import Fit, ModuleParameters, ModuleText
from modvr.core.protocol import RANGES
from modvr.gui.widgets import capitalised, empty, plain_label, row_of
from modvr.irl.method import model_of
from modvr.replay.colours import palette_for
from modvr.replay.edits import Edit
from modvr.replay.session import Session
from modvr.replay.values import module_colour
from modvr.sim.modules import module_named, modules_of

NOTCHES = 1000
REWARD_CURVE = 2.5
LEAST_TOP_REWARD = 50.0
"""A reward's slider reaches this, or twice the fitted one, and is finest near 0."""
TOP_DISCOUNT = 0.99
ETA_FACTOR = 10
LONGEST_NAME_LETTERS = 12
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
        super().__init__()
        self._session = session
        self._name = name
        self._share = 0.0
        metrics = self.fontMetrics()
        widest = metrics.averageCharWidth() * LONGEST_NAME_LETTERS
        self.setText(metrics.elidedText(capitalised(name), Qt.TextElideMode.ElideRight, widest))
        self.setContentsMargins(0, 0, 0, 5)

    def set_share(self, share: float) -> None:
        self._share = share
        self.setToolTip(f"Normalised reward of {self._name}: {share:.3f}")
        self.update()

    def paintEvent(self, event: QPaintEvent | None) -> None:
        super().paintEvent(event)
        palette = palette_for(self._session.replay, self._session.view)
        colour = module_colour(self._name, self._session.trial.room, palette)
        with QPainter(self) as painter:
            painter.fillRect(0, self.height() - 4, self.width(), 4, QColor(palette.raised))
            painter.fillRect(0, self.height() - 4, round(self.width() * self._share), 4, QColor(colour))


@dataclass(frozen=True)
class ModuleRow:
    """One module's part of the table. A note is a value's interval, or what it was before it was changed."""

    name: _ShareLabel
    reward: QLabel
    reward_note: QLabel
    reward_slider: Slider
    discount: QLabel
    discount_note: QLabel
    discount_slider: Slider
    halves_in: QLabel

    def show_text(self, text: ModuleText) -> None:
        for label, words in (
            (self.reward, text.reward),
            (self.reward_note, text.reward_interval),
            (self.discount, text.discount),
            (self.discount_note, text.discount_interval),
            (self.halves_in, text.halves_in),
        ):
            label.setText(words.replace("-", "−"))


class Tuning(QWidget):
    """It shows what is in force at the clock's time, with a row for each of the fit's modules."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._memo = Memo()
        self.rows: dict[str, ModuleRow] = {}
        self.headings: list[QLabel] = []
        self.eta = Slider("η, how firmly a softmax agent chooses the better action", self._set_eta)
        self.eta_text = plain_label()
        self.eta_text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.eta_text.setMinimumWidth(self.fontMetrics().horizontalAdvance("halves in"))
        self._eta_row = QWidget()
        self._eta_row.setLayout(
            row := row_of(plain_label("Confidence η"), self.eta, self.eta_text, spacing=8)
        )
        row.setContentsMargins(0, 4, 0, 4)
        self.caveats = plain_label(wrap=True)
        self.caveats.setProperty("tone", "notice")
        self._table = QGridLayout()
        self._table.setHorizontalSpacing(8)
        self._table.setVerticalSpacing(0)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addLayout(self._table)
        column.addWidget(self._eta_row)
        column.addWidget(self.caveats)
        session.clock.moved.connect(self._follow)
        self._follow()

    def _lay_out(self, names: Sequence[str]) -> None:
        table = self._table
        middle = Qt.AlignmentFlag.AlignHCenter
        empty(table)
        self.rows = {name: self._new_row(name) for name in names}
        self.headings = [plain_label(title, muted=True) for title in HEADINGS if names]
        for column, (heading, tip) in enumerate(zip(self.headings, HEADINGS.values(), strict=False), start=1):
            table.addWidget(heading, 0, column, middle)
            table.setColumnStretch(column, int(column < 3))
            heading.setToolTip(tip)
        for index, row in enumerate(self.rows.values()):
            top = 1 + 3 * index
            table.addWidget(row.name, top, 0, 3, 1, Qt.AlignmentFlag.AlignVCenter)
            table.addWidget(row.reward, top, 1, middle)
            table.addWidget(row.reward_note, top + 1, 1, middle)
            table.addWidget(row.reward_slider, top + 2, 1)
            table.addWidget(row.discount, top, 2, middle)
            table.addWidget(row.discount_note, top + 1, 2, middle)
            table.addWidget(row.discount_slider, top + 2, 2)
            table.addWidget(row.halves_in, top, 3, middle)

    def _new_row(self, name: str) -> ModuleRow:
        small = self.font()
        small.setPointSizeF(0.85 * small.pointSizeF())

        def value() -> QLabel:
            label = plain_label()
            label.setContentsMargins(0, 4, 0, 0)
            return label

        def note() -> QLabel:
            label = plain_label(muted=True)
            label.setFont(small)
            return label

        return ModuleRow(
            name=_ShareLabel(self._session, name),
            reward=value(),
            reward_note=note(),
            reward_slider=Slider(f"the {name}'s reward r", partial(self._set_reward, name)),
            discount=value(),
            discount_note=note(),
            discount_slider=Slider(f"the {name}'s discount γ", partial(self._set_discount, name)),
            halves_in=value(),
        )

    @property
    def _fitted(self) -> Fit:
        training = self._session.replay.training
        return training.fit if training else Fit()

    def _top_reward(self, name: str) -> float:
        return max(LEAST_TOP_REWARD, 2 * abs(self._fitted.parameters[name].reward))

    def _top_discount(self, name: str) -> float:
        return max(TOP_DISCOUNT, self._fitted.parameters[name].discount)

    def _sign(self, name: str) -> float:
        fitted = self._fitted
        if reward := fitted.parameters[name].reward:
            return math.copysign(1, reward)
        return module_named(name, self._session.trial.room, fitted.modules).sign

    def _set_reward(self, name: str, share: float, gesture: object) -> None:
        reward = self._sign(name) * round(self._top_reward(name) * share**REWARD_CURVE, 3) + 0.0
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
        session = self._session
        fit = self._fitted
        if agent := session.replay.agent:
            fit = agent.edit_at(session.clock.t).applied_to(fit)
        names = self._module_names(fit)
        self._memo("rows", names, lambda: self._lay_out(names))
        self._memo("table", (fit, names), lambda: self._show(fit))

    def _module_names(self, fit: Fit) -> list[str]:
        """The rows stay while a fit is awaited, so that nothing jumps from one trial to the next."""
        session = self._session
        if not session.awaits_fit:
            return list(fit.parameters.values)
        if self.rows or not session.method.definition.tunable:
            return list(self.rows)
        return [module.name for module in modules_of([session.trial.room], session.method.modules)]

    def _show(self, fit: Fit) -> None:
        fitted = self._fitted
        tunable = self._session.replay.training is not None and model_of(fit).tunable
        if self.headings:
            self.headings[1].setText(f"γ per {fit.discount_unit}")
        for name, row in self.rows.items():
            self._show_module(name, row, fit, tunable=tunable and name in fitted.parameters.values)
        self._eta_row.setVisible(tunable or bool(self.rows))
        self.eta.show_share(
            (1 + math.log(fit.protocol.eta / fitted.protocol.eta, ETA_FACTOR)) / 2 if tunable else None
        )
        self.eta_text.setText(f"{fit.protocol.eta:.3g}" if tunable else "–")
        # These are the fit's even while parameters are set by hand, so the sliders stay under the pointer.
        caveats = ["The fit did not converge."] if fitted.converged is False else []
        caveats += [
            f"{capitalised(module.name)} {caveat}"
            for module in fitted.parameters
            if (caveat := fitted.describe(module).caveat)
        ]
        self.caveats.setText("\n".join(caveats))
        self.caveats.setVisible(bool(caveats))

    def _show_module(self, name: str, row: ModuleRow, fit: Fit, *, tunable: bool) -> None:
        fitted = self._fitted
        module = fit.parameters[name] if name in fit.parameters.values else None
        text = fit.describe(module) if module else ModuleText()
        if tunable and fit.parameters is not fitted.parameters:
            was = fitted.describe(fitted.parameters[name])
            text = text._replace(
                reward_interval="" if was.reward == text.reward else f"fitted {was.reward}",
                discount_interval="" if was.discount == text.discount else f"fitted {was.discount}",
            )
        row.show_text(text)
        row.name.set_share(fit.parameters.normalised_rewards().get(name, 0.0))
        if module and tunable:
            row.reward_slider.show_share((abs(module.reward) / self._top_reward(name)) ** (1 / REWARD_CURVE))
            row.discount_slider.show_share(module.discount / self._top_discount(name))
        else:
            row.reward_slider.show_share(None)
            row.discount_slider.show_share(None)
