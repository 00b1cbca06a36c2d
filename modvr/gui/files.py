"""Opening data and sessions, each in the background."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PyQt6.QtCore import QObject, pyqtSignal
from PyQt6.QtWidgets import QFileDialog, QInputDialog, QWidget

from modvr.background.executor import in_child
from modvr.core.errors import MissingDataError, ModvrError, UnknownTableError, describe
from modvr.core.progress import Progress
from modvr.core.trial import Study, Trial
from modvr.gui.dialogs.messages import TABLE_FILES, complain, confirm
from modvr.gui.jobs import Worker
from modvr.gui.sessions import Sessions
from modvr.io.download import CREDIT, checksums, download_study, study_folder
from modvr.io.load import Reading, sample_folder
from modvr.io.origin import Origin
from modvr.irl.registry import Plugin, load_plugin
from modvr.replay.session import Session
from modvr.replay.talk import TALK_ENDING, MissingPluginError, Talk, first_walk, sample_talk, split_talk
lazy from modvr.io.recording import Recording
lazy from modvr.io.room_file import RoomFile


class Files(QObject):
    opened = pyqtSignal(Path)
    said = pyqtSignal(str)

    def __init__(self, window: QWidget, session: Session, sessions: Sessions) -> None:
        super().__init__(window)
        self._window = window
        self._session = session
        self._sessions = sessions
        self._last_asked: Sequence[Path] = ()
        self.opener = Worker(self)
        self.downloader = Worker(self)
        self.completer = Worker(self)
        for worker in (self.opener, self.downloader, self.completer):
            worker.failed.connect(self.deal_with)

    def read_the_rest(self) -> None:
        """Of a study whose first trials are open. A child process reads it, so that playback goes on."""
        self.completer.start(partial(in_child, self._session.origin.load), self._session.complete)

    def choose_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self._window, "Open a folder of trials"):
            self.open([Path(folder)])

    def choose_files(self) -> None:
        kinds = (
            f"Sessions, trials and recordings (*{TALK_ENDING} *.data *.trial.json *.mat *.csv *.tsv "
            "*.txt);;All files (*)"
        )
        if names := QFileDialog.getOpenFileNames(self._window, "Open a session or trials", filter=kinds)[0]:
            self.open([Path(name) for name in names])

    def open_samples(self) -> None:
        self.open([sample_folder()])

    def open_sample_scene(self) -> None:
        self.open([sample_folder().with_name("scene")])

    def open_sample_talk(self) -> None:
        self.open([sample_talk()])

    def open(self, paths: Sequence[Path]) -> None:
        """Data, or a session with, if need be, where its data is now."""
        self._last_asked = paths
        try:
            session_file, data = split_talk(paths)
        except ModvrError as error:
            complain(self._window, error)
            return
        if session_file is None:
            self._open_data(Origin(tuple(data)))
            return

        def work(progress: Progress) -> Talk:
            from modvr.replay.talk_format import read_talk

            return read_talk(session_file, data, progress, self._session.first_method)

        self.opener.start(
            work,
            lambda talk: self._replace(lambda: self._session.restore(talk), session_file, [session_file]),
        )

    def _open_data(self, origin: Origin) -> None:
        recent = () if origin.paired else origin.paths

        def show(study: Study) -> None:
            self._session.open(study, origin, first_walk(study, self._session.method))

        self.opener.start(origin.load, lambda study: self._replace(lambda: show(study), None, recent))

    def _replace(self, show: Callable[[], None], session_file: Path | None, paths: Sequence[Path]) -> None:
        if not self._sessions.may_discard():
            return
        self.completer.cancel()
        show()
        self._sessions.opened(session_file)
        if session_file is None:
            self._session.clock.set_playing(True)
        if len(paths) == 1 and not self._session.unsaved:
            self.opened.emit(paths[0])

    def choose_recording(self) -> None:
        if name := QFileDialog.getOpenFileName(
            self._window, "Import a recording: the head's table", filter=TABLE_FILES
        )[0]:
            self.describe_table(Path(name))

    def describe_table(self, path: Path) -> None:
        # Imported here, so that the window's first frame does not wait for SciPy and the schemas.
        from modvr.gui.dialogs.import_recording import ImportDialog

        try:
            dialog = ImportDialog(self._window, path)
        except ModvrError as error:
            complain(self._window, error)
            return
        self._session.clock.set_playing(False)
        dialog.chosen.connect(self._open_described)
        dialog.open()

    def _open_described(self, recording: Recording) -> None:
        paths = (recording.head.path, (recording.gaze or recording.head).path)
        self._open_data(Origin(paths, Reading(profile=recording.profile), paired=True))

    def attach_room(self) -> None:
        """To the trial on show, in place of the room it has. No file is changed."""
        from modvr.io.profile import presets
        from modvr.io.room_table import read_room
        from modvr.io.scenes.axes import EXPORTERS, SCENE_ENDINGS

        name = QFileDialog.getOpenFileName(
            self._window,
            "Attach a room or a scene",
            filter="Rooms and scenes (*.json *.csv *.tsv *.txt *.glb *.gltf *.obj)",
        )[0]
        axes = None
        titles = {preset["title"]: key for key, preset in reversed(presets().items())}
        question = "The table's axes and unit:"
        if name.casefold().endswith(SCENE_ENDINGS):
            titles = {title: key for key, (title, _) in EXPORTERS.items()}
            question = "The scene was exported from:"
        if name and not name.casefold().endswith(".json"):
            title, agreed = QInputDialog.getItem(
                self._window, "Attach a room", question, titles, editable=False
            )
            if not agreed:
                return
            axes = titles[title]
        if name:
            self._attach(
                [self._session.trial],
                lambda trial: read_room(Path(name), axes).for_walks([trial.track], None),
            )

    def _attach(self, trials: Sequence[Trial], room_for: Callable[[Trial], RoomFile]) -> None:
        def work(_: Progress) -> list[tuple[Trial, RoomFile]]:
            rooms = map(room_for, trials)
            return [(room.attach(trial), room) for trial, room in zip(trials, rooms, strict=True)]

        def show(attached: list[tuple[Trial, RoomFile]]) -> None:
            for old, (new, room) in zip(trials, attached, strict=True):
                self._session.swap(old, new, self._session.origin.with_room(old, room))

        self.opener.start(work, show)

    def name_parts(self) -> None:
        """Give kinds to the parts of the scene on show, in every trial that has it."""
        from modvr.gui.dialogs.scene_parts import ScenePartsDialog
        from modvr.io.scenes.assigning import with_parts

        shown = self._session.trial
        scene = shown.room.scene
        assert scene
        others = [one for one in self._session.study if one.room.scene and one.room.scene.path == scene.path]
        trials = sorted(others, key=lambda one: one is shown)  # its agent is fitted last, to the new rooms
        dialog = ScenePartsDialog(self._window, shown)
        dialog.chosen.connect(lambda parts: self._attach(trials, partial(with_parts, parts=parts)))
        dialog.open()

    def choose_plugin(self) -> None:
        self._load_plugin(self._use_plugin)

    def _load_plugin(self, then: Callable[[Plugin], None]) -> None:
        title = "Load a plug-in, which runs its code"
        if name := QFileDialog.getOpenFileName(self._window, title, filter="Python files (*.py)")[0]:
            self.opener.start(lambda _: load_plugin(Path(name)), then)

    def _use_plugin(self, plugin: Plugin) -> None:
        self._session.use_plugin(plugin)
        news = [f"The module {name} is added to the fit." for name in plugin.modules]
        news += [f"The model “{model.shown_title}” can now be chosen." for model in plugin.models.values()]
        self.said.emit(" ".join(news))

    def _ask_for_plugin(self, error: MissingPluginError) -> None:
        paths = self._last_asked if error.path in self._last_asked else [error.path]
        question = f"{describe(error)}.\n\nChoose the plug-in's file now? Its code will be run."
        if confirm(self._window, "Open the session", question):
            self._load_plugin(lambda _: self.open(paths))

    def download(self) -> None:
        folder = study_folder()
        missing = sum(not (folder / name).exists() for name in checksums())
        question = f"Fetch {missing} of the study's trials (28 MB in all) into {folder}?\n\n{CREDIT}"
        if not missing or confirm(self._window, "Download the study", question):
            self.downloader.start(
                lambda progress: download_study(progress=progress), lambda where: self.open([where])
            )

    def deal_with(self, error: Exception) -> None:
        """Some failures to open are questions for the user."""
        if isinstance(error, UnknownTableError):
            self.describe_table(error.path)
        elif isinstance(error, MissingPluginError):
            self._ask_for_plugin(error)
        elif not isinstance(error, MissingDataError):
            complain(self._window, error)
        elif confirm(
            self._window, "Open the session", f"{describe(error)}.\n\nChoose the data's folder now?"
        ) and (folder := QFileDialog.getExistingDirectory(self._window, "The session's data")):
            self.open([error.path, Path(folder)])
