"""The settings of a fit, beyond its model."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from PyQt6.QtCore import Qt, pyqtSignal
from PyQt6.QtWidgets import (
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFormLayout,
    QVBoxLayout,
    QWidget,
)

from modvr.core.module import Module
from modvr.core.protocol import PAPER_PROTOCOL, RANGES, Conventions, Protocol
from modvr.core.room import Room
from modvr.core.trial import Trial
from modvr.gui.widgets import Choice, capitalised, literal, plain_label
from modvr.irl.method import Method
from modvr.sim.modules import PATH, modules_of


class Field(NamedTuple):
    """How a setting's number is shown."""

    title: str
    decimals: int
    step: float
    unit: str = ""


PROTOCOL = {
    "step_m": Field("Step length", 3, 0.05, " m"),
    "actions": Field("Directions", 0, 1),
    "eta": Field("Confidence η", 3, 0.1),
    "look_ahead": Field("Waypoints in view", 0, 1),
    "exclusion_m": Field("Left out round start and goal", 2, 0.1, " m"),
}
CONVENTIONS = {Conventions.STANDARD: "Standard", Conventions.PUBLISHED: "Published, as in the paper"}
CONVENTIONS_TIP = (
    "Standard: standing is no decision, a path is a curve, and people and agents have one contact rule.\n"
    "Published: the authors' conventions exactly, which suit only data like the study's."
)
POOLING = {False: "Each person on their own", True: "Everyone of a task together"}
POOLING_TIP = (
    "Together (pooled), the agent is fitted to everyone else who did the task, and this person is held out.\n"
    "People in a crowd are always fitted together, with whole clips held out."
)
SPARSITY_STEP = 0.05
GRID_STEP = 0.05


class MethodDialog(QDialog):
    chosen = pyqtSignal(Method)

    def __init__(self, parent: QWidget, method: Method, trial: Trial, optional: Mapping[str, Module]) -> None:
        """`optional` are the modules that can be added to those that the trial's room has of itself."""
        super().__init__(parent)
        self._method = method
        self._optional = optional
        self._form = QFormLayout(self)
        self.setWindowTitle(f"Settings: {method.definition.shown_title}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.pooled = Choice(POOLING, POOLING_TIP)
        self.pooled.setEnabled(not trial.in_crowd)
        self._form.addRow("Fit", self.pooled)
        self.conventions = Choice(CONVENTIONS, CONVENTIONS_TIP)
        self._form.addRow("Protocol", self.conventions)
        self.protocol = {name: self._box(name, field, RANGES[name]) for name, field in PROTOCOL.items()}
        self.max_discount = self._box("max_discount", Field("Upper bound on γ", 4, 0.01), (0.01, 0.9999))
        # The lowest value of each of these two stands for "none given".
        self.grid = self._box("grid", Field("Search γ on a grid of spacing", 3, GRID_STEP), (0, 1))
        self.grid.setSpecialValueText("No: several starts")
        self.sparsity = self._box("sparsity", Field("Sparsity λ", 2, SPARSITY_STEP), (-SPARSITY_STEP, 1e6))
        self.sparsity.setSpecialValueText("By cross-validation")
        self.modules: dict[str, QCheckBox] = {}
        self._offer_modules(trial.room)

        kinds = QDialogButtonBox.StandardButton
        self.buttons = QDialogButtonBox(kinds.Ok | kinds.Cancel)
        self.buttons.accepted.connect(self._finish)
        self.buttons.rejected.connect(self.reject)
        if reset := self.buttons.addButton("The paper's", QDialogButtonBox.ButtonRole.ResetRole):
            reset.clicked.connect(lambda: self._show(Method(protocol=PAPER_PROTOCOL)))
        if reset := self.buttons.addButton("Defaults", QDialogButtonBox.ButtonRole.ResetRole):
            reset.clicked.connect(lambda: self._show(Method()))
        self._form.addRow(self.buttons)
        self._show(method)

    def hide_pooling(self) -> None:
        """For a fit whose trials the user chooses."""
        self._form.setRowVisible(self.pooled, False)

    def _box(self, setting: str, field: Field, limits: tuple[float, float]) -> QDoubleSpinBox:
        self._form.addRow(field.title, box := QDoubleSpinBox())
        box.setSuffix(field.unit)
        box.setDecimals(field.decimals)
        box.setSingleStep(field.step)
        box.setRange(*limits)
        box.setEnabled(setting in self._method.definition.settings)
        return box

    def _offer_modules(self, room: Room) -> None:
        own = modules_of([room])
        column = QVBoxLayout(listed := QWidget())
        column.setContentsMargins(0, 3, 0, 6)
        column.setSpacing(3)
        names = ", ".join(module.name for module in own) or "none"
        column.addWidget(plain_label(f"The room's own: {names}", muted=True, wrap=True))
        for name, module in self._optional.items():
            no_use = module in own or (module == PATH and not room.has_path)
            if module in self._method.modules or not no_use:
                effect = "attracts" if module.sign > 0 else "repels"
                origin = f", from {module.source}" if module.source else ""
                self.modules[name] = QCheckBox(literal(f"{capitalised(name)} ({effect}{origin})"))
                column.addWidget(self.modules[name])
        listed.setEnabled("modules" in self._method.definition.settings)
        self._form.addRow("Modules", listed)

    def _show(self, method: Method) -> None:
        self.pooled.show_value(method.pooled or not self.pooled.isEnabled())
        self.conventions.show_value(method.protocol.conventions)
        for name, box in self.protocol.items():
            box.setValue(getattr(method.protocol, name))
        self.max_discount.setValue(method.max_discount)
        self.grid.setValue(method.grid or 0)
        self.sparsity.setValue(self.sparsity.minimum() if method.sparsity is None else method.sparsity)
        added = [module.name for module in method.modules]
        for name, tick in self.modules.items():
            tick.setChecked(name in added)

    def _finish(self) -> None:
        protocol = Protocol(
            **{name: type(getattr(Protocol, name))(box.value()) for name, box in self.protocol.items()},
            conventions=self.conventions.value,
        )
        sparsity = self.sparsity.value() if self.sparsity.value() >= 0 else None
        self.chosen.emit(
            replace(
                self._method,
                protocol=protocol,
                pooled=self.pooled.value if self.pooled.isEnabled() else self._method.pooled,
                max_discount=self.max_discount.value(),
                grid=self.grid.value() or None,
                sparsity=sparsity,
                modules=tuple(
                    self._optional[name] for name, tick in self.modules.items() if tick.isChecked()
                ),
            )
        )
        self.accept()
