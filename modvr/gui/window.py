"""The main window: it puts the parts together."""

from functools import partial
from pathlib import Path

from PyQt6.QtCore import QByteArray, QSize, Qt
from PyQt6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QResizeEvent
from PyQt6.QtWidgets import (
    QApplication,
    QDockWidget,
    QMainWindow,
    QMenu,
    QSizePolicy,
    QStackedWidget,
    QStatusBar,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from modvr.core.memo import Memo
from modvr.gui import style
from modvr.gui.browser import Browser
from modvr.gui.chart_view import ResultView
from modvr.gui.commands import Commands
from modvr.gui.dialogs.messages import confirm
from modvr.gui.editor import Editor, Tool
from modvr.gui.exports import Exports
from modvr.gui.files import Files
from modvr.gui.filling_in import FillingIn
from modvr.gui.fitting import Fitting
from modvr.gui.grouping import marked
from modvr.gui.jobs import JobBar, Worker
from modvr.gui.menus.bar import declare
from modvr.gui.menus.edit import adding
from modvr.gui.notices import about_findings, about_study
from modvr.gui.panels.agent import AgentPanel
from modvr.gui.panels.angles import AnglesPanel
from modvr.gui.panels.column import SidePanels
from modvr.gui.panels.compare import ComparePanel
from modvr.gui.panels.decision import DecisionPanel
from modvr.gui.panels.gaze import GazePanel
from modvr.gui.panels.room import RoomPanel
from modvr.gui.panels.statistics import StatisticsPanel
from modvr.gui.panels.surfaces import SurfacesPanel
from modvr.gui.panels.talk import TalkPanel
from modvr.gui.preferences import Preferences
from modvr.gui.presenter import Presenter
from modvr.gui.results import Results
from modvr.gui.sessions import Sessions
from modvr.gui.speaker import Speaker
from modvr.gui.tool_bar import ToolBar
from modvr.gui.transport import Transport
from modvr.gui.turns import in_turns
from modvr.gui.viewport import Viewport
from modvr.gui.widgets import literal, plain_label
from modvr.replay.charts.catalogue import stands_still
from modvr.replay.session import Session
from modvr.replay.view import Layout

SIZE = QSize(1600, 900)
FRAME_SIZE = QSize(16, 48)
"""Left for the title bar and the borders, whose size is not known until the window is shown."""


class Window(QMainWindow):
    def __init__(self, session: Session, path: Path | None = None) -> None:
        """`path` is the file that the session came from, whose look then overrules the remembered one."""
        super().__init__()
        self.session = session
        self.preferences = Preferences()
        self._memo = Memo()
        self._interrupted = False
        self._findings_said = ""
        if path is None:
            session.set_look(
                light=self.preferences.flag("light"), colour_blind=self.preferences.flag("colour_blind")
            )
            session.sounds = self.preferences.flag("sounds")
        style.apply(session.view.palette)
        self.sessions = Sessions(self, session)
        self.exports = Exports(self, session, self.preferences)
        self.files = Files(self, session, self.sessions)
        self.fitting = Fitting(self, session)
        self.filling_in = FillingIn(self, session)
        self.results = Results(self, session)
        self.editor = Editor(self, session)
        self.presenter = Presenter(self, session)
        self.speaker = Speaker(self, session)
        self.commands = commands = Commands(self, declare(self))

        self.viewport = Viewport(session, self.editor)
        self.result_view = ResultView(session)
        self.transport = Transport(session, commands)
        self.browser = Browser(session)
        self.talk = TalkPanel(session, self.presenter, commands)
        self.agent = AgentPanel(session, commands)
        self.surfaces = SurfacesPanel(session, self.viewport)
        self.decision = DecisionPanel(session)
        self.angles = AnglesPanel(session)
        self.room = RoomPanel(self.editor, commands)
        self.compare = ComparePanel(session, commands)
        self.statistics = StatisticsPanel(session, self.results, commands)
        self.gaze = GazePanel(session)
        self.status = plain_label(muted=True)
        self.recent = QMenu("Open recent", self)
        workers = {
            "Opening": self.files.opener,
            "Opening the rest": self.files.completer,
            "Downloading": self.files.downloader,
            "Fitting": self.fitting.chosen,
            "Scoring": self.browser.ranking.worker,
            "Working out the result": self.results.worker,
            "Preparing the talk's results": self.results.preparer,
            "Exporting": self.exports.worker,
        }
        self.job_bars = {title: JobBar(worker, title) for title, worker in workers.items()}
        self._lay_out()
        self._recall_layout()
        self._connect()
        self.sessions.opened(path)
        self._announce_study()
        self._announce_findings()
        self._refresh()
        self.gaze.refresh()
        self.results.follow()
        self.results.prepare_bookmarks()

    def _connect(self) -> None:
        session = self.session
        for signal in (
            session.clock.changed,
            session.view_changed,
            session.replay_changed,
            session.work_changed,
        ):
            signal.connect(self._refresh)
        busy = (
            worker.busy_changed
            for worker in (self.files.downloader, self.exports.worker, self.fitting.fitter)
        )
        for change in (*busy, self.editor.changed, self.presenter.changed):
            change.connect(self._refresh)
        for part in (self.files, self.sessions, self.exports, self.editor, self.speaker):
            part.said.connect(self.status.setText)
        for used in (self.files.opened, self.sessions.saved):
            used.connect(self.preferences.note_recent)
        self.exports.begun.connect(self.job_bars["Exporting"].title.setText)
        self.gaze.compared.connect(self.transport.timeline.show_agreement)
        self.gaze.analysed.connect(self.transport.timeline.show_gaze)
        self.results.changed.connect(
            lambda: self.result_view.show_chart(self.results.chart, self.results.remark)
        )
        session.trials_opened.connect(self._show_list)
        self.recent.aboutToShow.connect(self._list_recent)
        session.study_changed.connect(self._announce_study)
        session.study_changed.connect(self._widen_list)
        session.trial_changed.connect(self._announce_findings)
        self.setAcceptDrops(True)

    def _lay_out(self) -> None:
        column = QVBoxLayout(room := QWidget())
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        self._main_view = QStackedWidget()
        self._main_view.addWidget(self.viewport)
        self._main_view.addWidget(self.result_view)
        column.addWidget(self._main_view, 1)
        column.addWidget(self.transport)
        self.setCentralWidget(room)
        self.commands.menus["&File"].insertMenu(self.commands["import"], self.recent)
        self.commands.recolour()

        self._tools = tools = ToolBar(self.commands)
        self.addToolBar(tools)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)

        self.docks: dict[str, QDockWidget] = {}
        self.lists = self._dock(
            "left", Qt.DockWidgetArea.LeftDockWidgetArea, {"Trials": self.browser, "Talk": self.talk}
        )
        self.tabs = self._dock(
            "right",
            Qt.DockWidgetArea.RightDockWidgetArea,
            {
                "Model": SidePanels({"Agent": (self.agent, 0), "Value surfaces": (self.surfaces, 1)}),
                "Decision": SidePanels(
                    {"The decision": (self.decision, 2), "Angular difference": (self.angles, 1)}
                ),
                "Room": SidePanels({"Edit the agent's room": (self.room, 0), "Compare": (self.compare, 0)}),
                "Statistics": SidePanels({"Result": (self.statistics, 0)}),
                "Gaze": SidePanels({"Dwell": (self.gaze, 0)}),
            },
        )

        self.resizeDocks([self.docks["left"]], [self.browser.sizeHint().width()], Qt.Orientation.Horizontal)

        status = QStatusBar()
        bar = self.menuBar()
        self.status.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.status.setIndent(8)
        self.status.setMinimumHeight(self.job_bars["Opening"].sizeHint().height())  # so a job shifts nothing
        status.addWidget(self.status, 1)
        for job_bar in self.job_bars.values():
            status.addPermanentWidget(job_bar)
        self.setStatusBar(status)
        assert bar
        self.presenter.furniture = [bar, tools, status, self.transport, *self.docks.values()]
        self.viewport.setFocus()

    def _dock(self, name: str, side: Qt.DockWidgetArea, pages: dict[str, QWidget]) -> QTabWidget:
        self.docks[name] = dock = QDockWidget(self)
        dock.setObjectName(name)
        dock.setWidget(tabs := QTabWidget())
        features = QDockWidget.DockWidgetFeature
        no_title = QWidget(dock)
        dock.setFeatures(features.DockWidgetClosable | features.DockWidgetFloatable)
        dock.setWindowTitle(", ".join(pages))
        dock.setTitleBarWidget(no_title)
        dock.topLevelChanged.connect(lambda floating: dock.setTitleBarWidget(None if floating else no_title))
        tabs.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        tabs.setUsesScrollButtons(False)
        for title, page in pages.items():
            tabs.addTab(page, title)
        self.addDockWidget(side, dock)
        return tabs

    def _widen_list(self) -> None:
        """For a study whose headings are longer than the last one's."""
        dock = self.docks["left"]
        width = max(dock.width(), self.browser.sizeHint().width())
        self.resizeDocks([dock], [width], Qt.Orientation.Horizontal)

    def _recall_layout(self) -> None:
        if not self.restoreGeometry(self.preferences.value("geometry", QByteArray())):
            screen = self.screen()
            self.resize(SIZE.boundedTo(screen.availableSize() - FRAME_SIZE) if screen else SIZE)
        self.restoreState(self.preferences.value("layout", QByteArray()))
        self.tabs.setCurrentIndex(self.preferences.value("tab", 0, type=int))

    def _remember(self) -> None:
        look = self.session.view.look
        for name, value in {
            "geometry": self.saveGeometry(),
            "layout": self.saveState(),
            "tab": self.tabs.currentIndex(),
            "light": look.light,
            "colour_blind": look.colour_blind,
            "sounds": self.session.sounds,
        }.items():
            self.preferences.setValue(name, value)
        self.preferences.sync()

    @property
    def settled(self) -> bool:
        """Whether all that is worked out in the background is in."""
        is_drawn = self.updatesEnabled() and not self.surfaces.view.is_behind
        return is_drawn and not any(worker.busy for worker in self.findChildren(Worker))

    def bookmark(self) -> None:
        """Ready for its caption to be typed."""
        self.presenter.add()
        self.lists.setCurrentWidget(self.talk)
        if self.talk.isVisible():
            self.talk.caption.setFocus()
            self.talk.caption.selectAll()

    def toggle_result(self) -> None:
        """A result comes with the tab in which it is chosen."""
        self.session.toggle_result()
        if self.session.view.layout is Layout.RESULT:
            self.tabs.setCurrentIndex(
                next(i for i in range(self.tabs.count()) if self.tabs.tabText(i) == "Statistics")
            )

    def _show_list(self) -> None:
        self.lists.setCurrentWidget(self.browser)

    def float_panels(self) -> None:
        """With a title bar, and on another screen if there is one; or back again."""
        dock = self.docks["right"]
        size = self.docks["right"].size()
        if dock.isFloating():
            dock.setFloating(False)
        else:
            dock.setTitleBarWidget(None)
            dock.setFloating(True)
            screens = sorted(QApplication.screens(), key=lambda screen: screen is self.screen())
            free = screens[0].availableGeometry()
            dock.resize(size.boundedTo(free.size()))
            dock.move(free.right() - dock.width(), free.top())
        dock.show()

    def escape(self) -> None:
        if self.editor.tool:
            self.editor.use(None)
        elif self.presenter.presenting:
            self.presenter.toggle()
        self.viewport.setFocus()

    def interrupt(self) -> None:
        """Close without a question. Unsaved work is offered again at the next launch."""
        self._interrupted = True
        self.close()

    def _list_recent(self) -> None:
        self.recent.clear()
        for path in self.preferences.recent:
            self.recent.addAction(literal(str(path)), partial(self.files.open, [path]))
        if self.recent.isEmpty() and (nothing := self.recent.addAction("Nothing yet")):
            nothing.setEnabled(False)

    def _refresh(self) -> None:
        session = self.session
        room = session.trial.room
        self._memo("theme", session.view.palette, self._restyle)
        self._memo("additions", (room.kinds, room.has_path, session.view.palette), self._offer_additions)
        self.commands.refresh()
        if self.viewport.blanked != self.presenter.blanked:
            self.viewport.blanked = self.presenter.blanked
            self.viewport.redraw()
            self.result_view.blanked = self.presenter.blanked
            self.result_view.update()
        shows_result = session.view.layout is Layout.RESULT
        self._main_view.setCurrentWidget(self.result_view if shows_result else self.viewport)
        self.transport.setEnabled(not stands_still(session.view))
        title = marked(session.trial.name, session.trial)
        if self.sessions.path:
            title += f" – {self.sessions.path.name}"
        if session.unsaved:
            title += " •"
        self.setWindowTitle(f"{title} – modvr")

    def _offer_additions(self) -> None:
        commands = adding(self)
        self.commands.insert(commands, "&Edit", before=Tool.WAYPOINT)
        names = [command.name for command in commands]
        if self.session.trial.room.has_path:
            names.append(Tool.WAYPOINT)
        self.room.offer_additions([self.commands[name] for name in names])

    def _restyle(self) -> None:
        """In three turns, and shown at once: the controls, the room's scene, and then the drawing of both."""
        self.setUpdatesEnabled(not self.isVisible())
        style.apply(self.session.view.palette)
        self.commands.recolour()
        if not self.updatesEnabled():
            in_turns(self, self.viewport.prepare, self._show_restyled)

    def _show_restyled(self) -> None:
        self.setUpdatesEnabled(True)
        self.repaint()  # Qt drops an update that fell due meanwhile, and then waits for it for ever

    def _announce_study(self) -> None:
        study = self.session.study
        if all(trial.track.gaze and not trial.room.has_goal for trial in study):
            self.tabs.setCurrentIndex(self.tabs.count() - 1)
        self.status.setText(about_study(study))
        self.lists.setCurrentWidget(self.talk if self.session.bookmarks else self.browser)

    def _announce_findings(self) -> None:
        """What cleaning found in the trial on show. It is taken down again for a sound one."""
        text = about_findings(self.session.trial)
        if text and not self.session.study.problems:
            self.status.setText(text)
        elif self.status.text() == self._findings_said:
            self.status.clear()
        self._findings_said = text

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        self._tools.fit_into(self.width())

    def dragEnterEvent(self, event: QDragEnterEvent | None) -> None:
        if event and _dropped(event):
            event.setDropAction(Qt.DropAction.CopyAction)  # a move would have the file manager delete it
            event.accept()

    def dropEvent(self, event: QDropEvent | None) -> None:
        if event and (paths := _dropped(event)):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()
            self.files.open(paths)

    def closeEvent(self, event: QCloseEvent | None) -> None:
        if event and not self._interrupted and not self._may_close():
            event.ignore()
            return
        keep_work = self._interrupted
        self._interrupted = True
        if self.presenter.presenting:
            self.presenter.toggle()
        self._remember()
        self.session.clock.set_playing(False)
        self.exports.cancel_all()
        self.sessions.close(keep_work=keep_work)
        for worker in self.findChildren(Worker):  # all are told first, so that they clean up together
            worker.cancel()
        for worker in self.findChildren(Worker):
            worker.stop()
        self.surfaces.setUpdatesEnabled(False)
        self.viewport.release()

    def _may_close(self) -> bool:
        abandon = not self.exports.worker.busy or confirm(self, "Quit", "An export is under way. Abandon it?")
        return abandon and self.sessions.may_discard()


def _dropped(event: QDropEvent) -> list[Path]:
    content = event.mimeData()
    return [Path(url.toLocalFile()) for url in content.urls() if url.isLocalFile()] if content else []
