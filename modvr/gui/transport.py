"""The bar under the room: play, step, scrub, loop and speed."""

from collections.abc import Mapping

from PyQt6.QtCore import QSize, Qt, QTimer
from PyQt6.QtGui import QAction, QResizeEvent
from PyQt6.QtWidgets import QComboBox, QHBoxLayout, QToolButton, QWidget

from modvr.core.memo import Memo
from modvr.gui.style import icon
from modvr.gui.timeline import Timeline
from modvr.gui.widgets import plain_label
from modvr.replay.clock import SPEEDS
from modvr.replay.session import Session

TICK_MS = 16
ROOMY_PX = 640


class Transport(QWidget):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session = session
        self._clock = session.clock
        self._play = actions["play"]
        self._memo = Memo()
        self.timeline = Timeline(session)
        self.speed = QComboBox()
        self._time = plain_label()
        row = QHBoxLayout(self)
        row.setContentsMargins(8, 3, 8, 3)
        row.setSpacing(0)
        for name in ("start", "back", "play", "forward", "loop"):
            row.addWidget(button := QToolButton())
            button.setDefaultAction(actions[name])
            button.setIconSize(QSize(22, 22))
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        row.addWidget(self.timeline)
        self._time.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._time.setFixedWidth(self.fontMetrics().horizontalAdvance("000.0 / 000.0 s") + 8)
        row.addWidget(self._time)
        self.speed.addItems(f"{speed:g}×" for speed in SPEEDS)
        self.speed.setToolTip("Playback speed ( [ and ] )")
        self.speed.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.speed.activated.connect(self._choose_speed)
        row.addWidget(self.speed)

        self.timer = QTimer(self)
        self.timer.setTimerType(Qt.TimerType.PreciseTimer)
        self.timer.timeout.connect(self._clock.tick)
        self._clock.changed.connect(self._follow)
        session.view_changed.connect(self._show_icon)
        self._clock.moved.connect(self._show_time)
        self._follow()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        self._time.setVisible(self.width() >= ROOMY_PX)  # the picture has the time too

    def _choose_speed(self, index: int) -> None:
        self._clock.set_speed(SPEEDS[index])

    def _follow(self) -> None:
        if self._clock.playing != self.timer.isActive():
            self.timer.start(TICK_MS) if self._clock.playing else self.timer.stop()
        self._show_icon()
        self.speed.setCurrentText(f"{self._clock.speed:g}×")
        self._show_time()

    def _show_icon(self) -> None:
        look = ("pause" if self._clock.playing else "play", self._session.view.palette.text)
        self._memo("icon", look, lambda: self._play.setIcon(icon(*look)))

    def _show_time(self) -> None:
        self._time.setText(f"{self._clock.t:.1f} / {self._clock.duration_s:.1f} s")
