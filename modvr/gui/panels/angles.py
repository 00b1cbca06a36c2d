"""The angle between the model's step and the person's, over the trial."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from PyQt6.QtCore import QSize, Qt
from PyQt6.QtGui import QShowEvent
from PyQt6.QtWidgets import QGraphicsItem, QVBoxLayout, QWidget
lazy import pandas as pd
lazy import pyqtgraph as pg

from modvr.analysis.angles import SERIES, AngleSeries, angle_series
from modvr.core.memo import Memo
from modvr.gui.chart_view import saved_figure
from modvr.gui.save_menu import Drawing, SaveMenu, Table
from modvr.gui.widgets import plain_label, row_of
from modvr.replay.charts.angles import angles_over_time
from modvr.replay.colours import palette_for
from modvr.replay.session import Session


class AnglesPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._memo = Memo()
        self.means = {name: plain_label() for name in SERIES}
        self.keep = SaveMenu(session, "angular-difference", self._table, figure=self._figure)
        self.setToolTip(
            "At each of the person's steps, its angle to the greedy action that the model would take there.\n"
            "Keep heading is the baseline that repeats the previous step. The figures are the "
            "trial's means.\nClick to go to that time."
        )
        column = QVBoxLayout(self)
        column.setContentsMargins(10, 2, 10, 4)
        column.addLayout(row_of(*self.means.values()))
        self._column = column
        session.view_changed.connect(self._follow)
        session.clock.moved.connect(self._follow)

    @cached_property
    def plot(self) -> pg.PlotWidget:
        """It is made when it is first seen, so that the room need not wait for pyqtgraph to be imported."""
        plot = pg.PlotWidget(enableMenu=False)
        plot.setMouseEnabled(False, False)
        plot.hideButtons()
        plot.setDownsampling(auto=True, mode="peak")  # for hours of decisions
        plot.setMinimumHeight(100)
        plot.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        plot.getAxis("left").setTicks([[(angle, f"{angle}°") for angle in range(0, 181, 45)]])
        plot.getAxis("bottom").setStyle(maxTickLevel=0)
        plot.getAxis("bottom").tickStrings = lambda times, scale, spacing: [f"{t:g} s" for t in times]
        self.curves = {name: plot.plot(connect="finite", antialias=True) for name in reversed(SERIES)}
        for curve in self.curves.values():  # so that a move of the cursor does not draw them again
            curve.curve.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
        self._cursor = plot.addLine(x=0)
        plot.scene().sigMouseClicked.connect(self._seek)
        self._column.addWidget(plot, 1)
        return plot

    def sizeHint(self) -> QSize:
        return QSize(290, 190)

    def showEvent(self, event: QShowEvent | None) -> None:
        self._follow()

    @property
    def series(self) -> AngleSeries | None:
        """Of the model as it is tuned at the clock's time."""
        walk = self._session.replay.walk
        agent = self._session.replay.agent
        if not (walk and agent):
            return None
        policy = agent.policy_at(self._session.clock.t)
        return self._memo("series", (walk, policy), lambda: angle_series(walk, policy))

    def _follow(self) -> None:
        if self.isVisible():
            session = self._session
            palette = palette_for(session.replay, session.view)
            self._memo("plot", (self.series, session.replay.duration_s, palette), self._fill)
            self._cursor.setValue(session.clock.t)

    def _fill(self) -> None:
        series = self.series
        palette = palette_for(self._session.replay, self._session.view)
        self.plot.setBackground(palette.panel)
        self._cursor.setPen(palette.text)
        for side in ("left", "bottom"):
            self.plot.getAxis(side).setPen(palette.raised)
            self.plot.getAxis(side).setTextPen(palette.muted)
        for name, colour, width in zip(
            SERIES, (palette.ink(palette.walker("agent")), palette.muted), (2, 1), strict=True
        ):
            mean = series.mean(name) if series else np.nan
            scored = (series.t, series.angles[name]) if series and np.isfinite(mean) else ([], [])
            self.curves[name].setData(*scored, pen=pg.mkPen(colour, width=width))
            self.means[name].setText(f"{name} {mean:.1f}°" if np.isfinite(mean) else f"{name} –")
            self.means[name].setStyleSheet(f"color: {colour}")
        highest = series.highest if series else 90
        self.plot.setRange(
            xRange=(0, self._session.replay.duration_s),
            yRange=(-0.08 * highest, 1.12 * highest),
            padding=0.02,
        )

    def _seek(self, click: Any) -> None:
        self._session.clock.seek(self.plot.getViewBox().mapSceneToView(click.scenePos()).x())

    def _table(self) -> Table | None:
        series = self.series
        simulated = self._session.trial.simulated

        def table() -> pd.DataFrame:

            assert series
            columns = {
                f"{name.lower().replace(' ', '_')}_deg": angles for name, angles in series.angles.items()
            }
            return pd.DataFrame({"t": series.t.round(6), **columns, "simulated": simulated}).dropna()

        return table if series else None

    def _figure(self) -> Drawing | None:
        series = self.series
        trial = self._session.trial
        model = self._session.replay.cast["agent"].model
        if not (series and model):
            return None
        chart = angles_over_time(series, model, trial.track.duration_s)
        chart = replace(chart, title="Angular difference", about=trial.name, simulated=trial.simulated)
        return saved_figure(chart, self._session.view)
