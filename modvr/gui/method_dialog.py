"""The settings of a fit, beyond its model."""

from dataclasses import replace

from PyQt6.QtCore import Qt, pyqtSignal
from PyQt6.QtWidgets import QDialog, QDialogButtonBox, QDoubleSpinBox, QFormLayout, QWidget

from modvr.core.protocol import PAPER_PROTOCOL, RANGES, Conventions, Protocol
from modvr.gui.widgets import Choice
from modvr.irl.method import OWN_FITTING, UNUSED, Method

PROTOCOL = {
    "step_m": ("Step length", " m", 3, 0.05),
    "actions": ("Directions", "", 0, 1),
    "eta": ("Confidence η", "", 3, 0.1),
    "look_ahead": ("Waypoints in view", "", 0, 1),
    "exclusion_m": ("Left out round the path's ends", " m", 2, 0.1),
}
"""Each setting's title, unit, decimals and step."""
CONVENTIONS = {Conventions.STANDARD: "Standard", Conventions.PUBLISHED: "Published, as in the paper"}
CONVENTIONS_TIP = (
    "Standard: standing is no decision, a path is a curve, and people and agents have one contact rule.\n"
    "Published: the authors' conventions exactly, which suit only data like the study's."
)
SPARSITY_STEP, GRID_STEP = 0.05, 0.05


class MethodDialog(QDialog):
    chosen = pyqtSignal(Method)

    def __init__(self, parent: QWidget, method: Method) -> None:
        super().__init__(parent)
        self._method, self._form = method, QFormLayout(self)
        self.setWindowTitle("Model settings")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.conventions = Choice(CONVENTIONS, CONVENTIONS_TIP)
        self._form.addRow("Protocol", self.conventions)
        self.protocol = {name: self._box(*look, RANGES[name]) for name, look in PROTOCOL.items()}
        self.max_discount = self._box("Upper bound on γ", "", 4, 0.01, (0.01, 0.9999))
        # The lowest value of each of these two stands for "none given".
        self.grid = self._box("Search γ on a grid of spacing", "", 3, GRID_STEP, (0, 1))
        self.grid.setSpecialValueText("No: several starts")
        self.sparsity = self._box("Sparse model's λ", "", 2, SPARSITY_STEP, (-SPARSITY_STEP, 1e6))
        self.sparsity.setSpecialValueText("By cross-validation")
        self.sparsity.setEnabled(method.model == "sparse")
        self.grid.setEnabled(method.model not in OWN_FITTING)
        self.max_discount.setEnabled(self.grid.isEnabled() and method.fixed_discount is None)
        for name in UNUSED.get(method.model, ()):
            self.protocol[name].setEnabled(False)

        kinds = QDialogButtonBox.StandardButton
        self.buttons = QDialogButtonBox(kinds.Ok | kinds.Cancel)
        self.buttons.accepted.connect(self._finish)
        self.buttons.rejected.connect(self.reject)
        if reset := self.buttons.addButton("The paper's", QDialogButtonBox.ButtonRole.ResetRole):
            reset.clicked.connect(lambda: self._show(Method(method.model, PAPER_PROTOCOL)))
        if reset := self.buttons.addButton("Defaults", QDialogButtonBox.ButtonRole.ResetRole):
            reset.clicked.connect(lambda: self._show(Method(method.model)))
        self._form.addRow(self.buttons)
        self._show(method)

    def _box(
        self, title: str, unit: str, decimals: int, step: float, limits: tuple[float, float]
    ) -> QDoubleSpinBox:
        self._form.addRow(title, box := QDoubleSpinBox())
        box.setSuffix(unit)
        box.setDecimals(decimals)
        box.setSingleStep(step)
        box.setRange(*limits)
        return box

    def _show(self, method: Method) -> None:
        self.conventions.show_value(method.protocol.conventions)
        for name, box in self.protocol.items():
            box.setValue(getattr(method.protocol, name))
        self.max_discount.setValue(method.max_discount)
        self.grid.setValue(method.grid or 0)
        self.sparsity.setValue(self.sparsity.minimum() if method.sparsity is None else method.sparsity)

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
                max_discount=self.max_discount.value(),
                grid=self.grid.value() or None,
                sparsity=sparsity,
            )
        )
        self.accept()
