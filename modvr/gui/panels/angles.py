"""The angle between the model's step and the person's, over the trial."""

import numpy as np
import pyqtgraph as pg
from PyQt6.QtCore import QSize
from PyQt6.QtWidgets import QGraphicsItem, QHBoxLayout, QVBoxLayout, QWidget

from modvr.analysis.angles import angular_differences
from modvr.core import palette
from modvr.gui.style import plain_label
from modvr.replay.session import Session
from modvr.sim.policies import KeepHeading


class AnglesPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._plot = plot = pg.PlotWidget(background=palette.PANEL, enableMenu=False)
        plot.setMouseEnabled(False, False)
        plot.hideButtons()
        plot.setDownsampling(auto=True, mode="peak")  # for hours of decisions
        plot.setMinimumHeight(100)
        for side in ("left", "bottom"):
            plot.getAxis(side).setPen(palette.RAISED)
            plot.getAxis(side).setTextPen(palette.MUTED)
        plot.getAxis("left").setTicks([[(angle, f"{angle}°") for angle in range(0, 181, 45)]])
        plot.getAxis("bottom").setStyle(maxTickLevel=0)
        plot.getAxis("bottom").tickStrings = lambda times, scale, spacing: [f"{t:g} s" for t in times]
        colours = {"Keep heading": palette.MUTED, "Model": palette.WALKERS["agent"]}
        self.curves = {
            name: plot.plot(
                pen=pg.mkPen(colour, width=1 + (name == "Model")), connect="finite", antialias=True
            )
            for name, colour in colours.items()
        }
        for curve in self.curves.values():  # so that a move of the cursor does not draw them again
            curve.curve.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
        self.means = {name: plain_label() for name in reversed(colours)}
        self._cursor = plot.addLine(x=0, pen=palette.TEXT)
        self.setToolTip(
            "At each of the person's steps, its angle to the greedy action that the model would take there.\n"
            "Keep heading is the baseline that repeats the previous step. The figures are the trial's means."
        )
        row, column = QHBoxLayout(), QVBoxLayout(self)
        for name, mean in self.means.items():
            mean.setStyleSheet(f"color: {colours[name]}")
            row.addWidget(mean)
        column.setContentsMargins(10, 2, 10, 4)
        column.addLayout(row)
        column.addWidget(plot, 1)
        session.replay_changed.connect(self._fill)
        session.clock.moved.connect(self._follow)
        self._fill()

    def sizeHint(self) -> QSize:
        return QSize(290, 150)

    def _fill(self) -> None:
        replay = self._session.replay
        for name, curve in self.curves.items():
            curve.setData([], [])
            self.means[name].setText(f"{name} –")
        highest = 90.0
        if (walk := replay.walk) and replay.policy and len(walk.deciding):
            found = (angular_differences(walk, policy) for policy in (KeepHeading(), replay.policy))
            for (name, curve), angles in zip(self.curves.items(), found, strict=True):
                every = np.full(len(walk.t), np.nan)
                every[walk.deciding] = angles
                curve.setData(walk.t, every)
                self.means[name].setText(f"{name} {angles.mean():.1f}°")
                highest = max(highest, angles.max())
        self._plot.setRange(
            xRange=(0, replay.duration_s), yRange=(-0.08 * highest, 1.12 * highest), padding=0.02
        )

    def _follow(self) -> None:
        self._cursor.setValue(self._session.clock.t)
