"""Setting how fixations, saccades and blinks are told apart."""

from dataclasses import asdict

from PyQt6.QtCore import QSignalBlocker, Qt
from PyQt6.QtGui import QKeyEvent
from PyQt6.QtWidgets import QDialog, QDialogButtonBox, QDoubleSpinBox, QFormLayout, QWidget

from modvr.analysis.gaze.thresholds import DEFAULT_THRESHOLDS, RANGES, Thresholds
from modvr.gui.widgets import plain_label
from modvr.replay.session import Session

FIELDS = {
    "saccade_deg_s": ("Saccade speed", " °/s", 1),
    "noise_factor": ("Times the noise", "", 1),
    "shortest_fixation_s": ("Shortest fixation", " ms", 1000),
    "shortest_blink_s": ("Shortest blink", " ms", 1000),
    "longest_blink_s": ("Longest blink", " ms", 1000),
}
"""Each threshold's title, the unit that it is shown in, and how many of those make one of its own."""
NOTE = "A loss of gaze that is too short to be a blink is bridged. Every change shows at once."


class ThresholdsDialog(QDialog):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self._session = session
        self.setWindowTitle("Fixations, saccades and blinks")
        form = QFormLayout(self)
        self.boxes: dict[str, QDoubleSpinBox] = {}
        for name, (title, unit, scale) in FIELDS.items():
            box = QDoubleSpinBox()
            least, most = RANGES[name]
            box.setDecimals(0 if unit else 1)
            box.setRange(least * scale, most * scale)
            box.setSingleStep(5 if unit else 0.5)
            box.setSuffix(unit)
            box.setKeyboardTracking(False)
            form.addRow(title, box)
            self.boxes[name] = box
        self.boxes["saccade_deg_s"].setMinimum(0)
        self.boxes["saccade_deg_s"].setSpecialValueText("Follows the noise")
        kinds = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(kinds.RestoreDefaults | kinds.Close)
        form.addRow(plain_label(NOTE, muted=True, wrap=True))
        form.addRow(buttons)
        buttons.rejected.connect(self.reject)
        restore = buttons.button(kinds.RestoreDefaults)
        assert restore
        restore.clicked.connect(lambda: session.set_view(thresholds=DEFAULT_THRESHOLDS))
        for box in self.boxes.values():
            box.valueChanged.connect(self._apply)
        session.view_changed.connect(self._show)
        self._show()

    def keyPressEvent(self, event: QKeyEvent | None) -> None:
        """Enter ends the typing of a number, and presses no button."""
        if event and event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)

    def _show(self) -> None:
        thresholds = self._session.view.thresholds
        for name, value in asdict(thresholds).items():
            with QSignalBlocker(self.boxes[name]):
                self.boxes[name].setValue((value or 0) * FIELDS[name][2])
        self.boxes["noise_factor"].setEnabled(thresholds.saccade_deg_s is None)

    def _apply(self) -> None:
        values = {name: box.value() / FIELDS[name][2] for name, box in self.boxes.items()}
        values["longest_blink_s"] = max(values["longest_blink_s"], values["shortest_blink_s"])
        speed = values.pop("saccade_deg_s")
        self._session.set_view(thresholds=Thresholds(speed or None, **values))
        self._show()
