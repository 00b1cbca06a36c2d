"""The main window: it puts the parts together, and has each trial's agent fitted."""

from collections.abc import Callable

from PyQt6.QtCore import QSize, Qt
from PyQt6.QtGui import QCloseEvent, QResizeEvent
from PyQt6.QtWidgets import (
    QDockWidget,
    QMainWindow,
    QSizePolicy,
    QStatusBar,
    QTabWidget,
    QToolBar,
    QVBoxLayout,
    QWidget,
)

from modvr.core.progress import Progress
from modvr.gui.browser import Browser
from modvr.gui.commands import Commands, declare
from modvr.gui.files import Files
from modvr.gui.jobs import JobBar, Worker
from modvr.gui.panels.agent import AgentPanel
from modvr.gui.panels.angles import AnglesPanel
from modvr.gui.panels.column import SidePanels
from modvr.gui.panels.gaze import GazePanel
from modvr.gui.panels.surfaces import SurfacesPanel
from modvr.gui.style import complain, confirm, plain_label, title_label
from modvr.gui.transport import Transport
from modvr.gui.viewport import Viewport
from modvr.irl.method import NOT_MODULAR
from modvr.irl.training import Training, train_for
from modvr.replay.session import Session
from modvr.replay.view import Camera, Layout

SIZE = QSize(1600, 900)
LINGER_S = 0.4
"""Intervals are slow, so they wait until a trial is more than passed through."""


class Window(QMainWindow):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.files, self.fitter = session, Files(self, session), Worker(self)
        self.refiner = Worker(self)
        self.commands = Commands(self, declare(self, session, self.files))
        self.viewport, self.transport = Viewport(session), Transport(session, self.commands)
        self.browser, self.agent = Browser(session), AgentPanel(session)
        self.surfaces, self.angles = SurfacesPanel(session), AnglesPanel(session)
        self.gaze = GazePanel(session)
        self.status = plain_label(muted=True)
        self.job_bars = {title: JobBar(worker, title) for title, worker in self.files.workers.items()}
        self._lay_out()

        for signal in (session.clock.changed, session.view_changed, session.replay_changed):
            signal.connect(self._refresh)
        for worker in self.files.workers.values():
            worker.busy_changed.connect(self._refresh)
        self.viewport.turned.connect(self.surfaces.turn)
        self.files.said.connect(self.status.setText)
        self.fitter.failed.connect(session.fit_failed)
        self.refiner.failed.connect(lambda error: complain(self, error))
        session.study_changed.connect(self._announce_study)
        session.fit_wanted.connect(self._fit)
        self.gaze.analysed.connect(self.transport.timeline.show_gaze)
        self._announce_study()
        self._fit()
        self.gaze.refresh()

    def _lay_out(self) -> None:
        centre = QWidget()
        column = QVBoxLayout(centre)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self.viewport, 1)
        column.addWidget(self.transport)
        self.setCentralWidget(centre)

        self._tools = tools = QToolBar("Tools")
        tools.setMovable(False)
        tools.setIconSize(QSize(18, 18))
        tools.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        for group in (["open-folder", "export"], list(Layout), [*Camera, "reset"]):
            if tools.actions():
                tools.addSeparator()
            tools.addActions(self.commands[name] for name in group)
        self.addToolBar(tools)
        self._worded_width = tools.sizeHint().width()

        self.tabs = panels = QTabWidget()
        panels.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        model = {
            "Agent": (self.agent, 0),
            "Value surfaces": (self.surfaces, 2),
            "Angular difference": (self.angles, 1),
        }
        panels.addTab(SidePanels(model), "Model")
        panels.addTab(SidePanels({"Dwell": (self.gaze, 0)}), "Gaze")
        self.docks = {"Trials": QDockWidget(self), "Side": QDockWidget(self)}
        sides = (Qt.DockWidgetArea.LeftDockWidgetArea, Qt.DockWidgetArea.RightDockWidgetArea)
        parts = zip(
            self.docks.items(), (self.browser, panels), (title_label("Trials"), QWidget()), sides, strict=True
        )
        for (title, dock), panel, heading, side in parts:
            dock.setWindowTitle(f"{title} panel")
            dock.setWidget(panel)
            dock.setFeatures(QDockWidget.DockWidgetFeature.DockWidgetClosable)
            dock.setTitleBarWidget(heading)
            self.addDockWidget(side, dock)
            self.commands.menus["&View"].addAction(dock.toggleViewAction())

        status = QStatusBar()
        self.status.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.status.setIndent(8)
        self.status.setMinimumHeight(self.job_bars["Opening"].sizeHint().height())  # so a job shifts nothing
        status.addWidget(self.status, 1)
        for bar in self.job_bars.values():
            status.addPermanentWidget(bar)
        self.setStatusBar(status)
        self.resize(SIZE)
        self.viewport.setFocus()

    @property
    def settled(self) -> bool:
        """Whether all that is worked out in the background for this trial is in."""
        return not any(worker.busy for worker in (self.fitter, self.refiner, self.gaze.worker))

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        """Where the tools' names do not fit, their icons stand alone."""
        style = Qt.ToolButtonStyle
        worded = self.width() >= self._worded_width
        self._tools.setToolButtonStyle(style.ToolButtonTextBesideIcon if worded else style.ToolButtonIconOnly)

    def _refresh(self) -> None:
        self.commands.refresh()

    def _announce_study(self) -> None:
        study = self.session.study
        self.tabs.setCurrentIndex(int(all(trial.track.gaze and not trial.room.has_path for trial in study)))
        simulated = all(trial.simulated for trial in study)
        text = f"{len(study)} {'simulated ' * simulated}trial{'s' * (len(study) > 1)} open."
        if study.problems:
            text += f" Not opened: {study.problems[0]}" + f" (and {len(study.problems) - 1} more)" * (
                len(study.problems) > 1
            )
        elif study.cautions:
            text += f" Check {study.cautions[0]}"
        elif simulated:
            text += " For real recordings, choose File > Download and open the real study."
        self.status.setText(text)

    def _fit(self) -> None:
        trial, trials, method = self.session.trial, self.session.study.trials, self.session.method
        self.setWindowTitle(f"{trial.name}{' (simulated)' * trial.simulated} – modvr")
        self.fitter.cancel()
        self.refiner.cancel()

        def fit(intervals: bool) -> Callable[[Progress], Training]:
            return lambda _: train_for(trial, trials, method, intervals=intervals)

        def show(training: Training) -> None:
            """The agent walks at once, and its intervals follow."""
            self.session.set_training(training)
            if method.model not in NOT_MODULAR:
                self.refiner.start(fit(intervals=True), self.session.add_intervals, after_s=LINGER_S)

        if self.session.awaits_fit:
            self.fitter.start(fit(intervals=False), show)

    def closeEvent(self, event: QCloseEvent | None) -> None:
        if (
            event
            and self.files.exporter.busy
            and not confirm(self, "Quit", "A video is being exported. Abandon it?")
        ):
            event.ignore()
            return
        self.session.clock.set_playing(False)
        for worker in (
            self.fitter,
            self.refiner,
            self.gaze.worker,
            self.gaze.saver,
            *self.files.workers.values(),
        ):
            worker.stop()
        self.viewport.release()
