"""File > Import recording: describe an unknown table, watch it come right, and keep the description."""

from pathlib import Path

from PyQt6.QtCore import Qt, QTimer, pyqtSignal
from PyQt6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QHBoxLayout,
    QPushButton,
    QScrollArea,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)

from modvr.analysis.gaze.quality import eye_head_angle_deg
from modvr.core.errors import InputError, ModvrError, describe
from modvr.core.trial import Study, Trial
from modvr.gui.dialogs.messages import TABLE_FILES, choose_file_to_write
from modvr.gui.dialogs.profile_form import ProfileForm
from modvr.gui.jobs import Worker
from modvr.gui.transport import TICK_MS
from modvr.gui.viewport import Viewport
from modvr.gui.widgets import plain_label
from modvr.io.header import Header, likeliest_header
from modvr.io.profile import PROFILE_ENDING
from modvr.io.recording import Recording
from modvr.io.settling import Cleaned, cleaned_trials
from modvr.replay.session import Session
from modvr.replay.view import DEFAULT_LAYERS, Layer, Layout

PREVIEW_ROWS = 3000
FINDINGS_SHOWN = 3
PLAUSIBLE_EYE_DEG = 45
SETTLE_MS = 120


class ImportDialog(QDialog):
    chosen = pyqtSignal(Recording)

    def __init__(self, parent: QWidget, path: Path) -> None:
        head = likeliest_header(path)
        super().__init__(parent)
        self._head = head
        self._gaze = head
        self.session: Session | None = None
        self.viewport: Viewport | None = None
        self.setWindowTitle(f"Import {path.name}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(1240, 720)
        self.form = ProfileForm()
        self.verdict = plain_label(wrap=True)
        self._stage = QStackedWidget()
        self._stage.addWidget(
            waiting := plain_label("The walk plays here once everything is chosen.", muted=True)
        )
        waiting.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.verdict.setMinimumHeight(3 * self.fontMetrics().lineSpacing())
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.save = QPushButton("Save profile…")
        self.open_button = QPushButton("Open")
        self.save.setToolTip("Saved beside the recordings, it opens them with no more questions.")
        buttons.addButton(self.save, QDialogButtonBox.ButtonRole.ActionRole)
        buttons.addButton(self.open_button, QDialogButtonBox.ButtonRole.AcceptRole)
        self._lay_out(buttons)

        self._reader = Worker(self)
        self._reader.failed.connect(self._refuse)
        self._settle = QTimer(self)
        self._ticker = QTimer(self)
        self._settle.setSingleShot(True)
        self._settle.timeout.connect(self._preview)
        self.form.changed.connect(self._unsettled)
        self.form.gaze_file.clicked.connect(self._choose_gaze_file)
        self.save.clicked.connect(self._save)
        buttons.accepted.connect(self._finish)
        buttons.rejected.connect(self.reject)
        self.finished.connect(self._release)
        self.form.offer(head, head)

    def _lay_out(self, buttons: QDialogButtonBox) -> None:
        left = QVBoxLayout(content := QWidget())
        right = QVBoxLayout()
        row = QHBoxLayout(self)
        scroller = QScrollArea()
        left.addWidget(self.form)
        left.addStretch()
        scroller.setWidget(content)
        scroller.setWidgetResizable(True)
        scroller.setFixedWidth(self.fontMetrics().averageCharWidth() * 96)
        right.addWidget(self._stage, 1)
        right.addWidget(self.verdict)
        right.addWidget(buttons)
        row.addWidget(scroller)
        row.addLayout(right, 1)

    def _recording(self) -> Recording:
        profile = self.form.profile()
        return Recording(profile, self._head, self._gaze if profile.eyes else None)

    def _unsettled(self) -> None:
        self._allow(False)
        self._reader.cancel()
        self._settle.start(SETTLE_MS)

    def _allow(self, allowed: bool) -> None:
        for button in (self.save, self.open_button):
            button.setEnabled(allowed)

    def _preview(self) -> None:
        try:
            recording = self._recording()
        except ModvrError as error:
            self._refuse(error)
            return
        self._reader.start(lambda _: cleaned_trials(recording, most_rows=PREVIEW_ROWS), self._play)

    def _refuse(self, error: Exception) -> None:
        self._complain(error)
        self._stage.setCurrentIndex(0)

    def _play(self, found: list[Cleaned | InputError]) -> None:
        if not isinstance(found[0], Cleaned):
            self._refuse(found[0])
            return
        trial = found[0].trial
        if trial.in_crowd:  # its first person may be leaving as the recording starts
            people = (one.trial for one in found if isinstance(one, Cleaned))
            trial = max(people, key=lambda person: person.track.walked_m)
        if self.session is None:
            self.session = Session(Study([trial]))
            self.session.set_view(
                layout=Layout.PERSON,
                layers=DEFAULT_LAYERS | ({Layer.INSET} if trial.track.rotation is not None else set()),
            )
            self.viewport = Viewport(self.session)
            self._stage.addWidget(self.viewport)
            self._ticker.timeout.connect(self.session.clock.tick)
            self._ticker.start(2 * TICK_MS)
        self.session.open(Study([trial]))
        self.session.clock.set_playing(True)
        self._stage.setCurrentIndex(1)
        self.verdict.setText(_facts(trial, len(found)))
        self._allow(True)

    def _complain(self, error: Exception) -> None:
        text = describe(error).removeprefix(str(self._head.path)).lstrip(",: ")
        self.verdict.setText(text[0].upper() + text[1:])

    def _choose_gaze_file(self) -> None:
        if name := QFileDialog.getOpenFileName(
            self, "The gaze's table", str(self._head.path.parent), TABLE_FILES
        )[0]:
            try:
                self.use_gaze(likeliest_header(Path(name)))
            except ModvrError as error:
                self._complain(error)

    def use_gaze(self, header: Header) -> None:
        self.form.offer(self._head, header)
        self._gaze = header
        self.form.gaze_file.setText(f"Gaze is in {header.path.name.replace('&', '&&')}…")

    def _save(self) -> None:
        suggested = self._head.path.parent / f"recordings{PROFILE_ENDING}"
        if path := choose_file_to_write(self, "Save the profile", suggested, {"Profiles": PROFILE_ENDING}):
            try:
                self.form.profile().write(path)
                self.verdict.setText(f"Saved {path}")
            except ModvrError as error:
                self._complain(error)

    def _finish(self) -> None:
        self.chosen.emit(self._recording())
        self.accept()

    def _release(self) -> None:
        self._ticker.stop()
        self._settle.stop()
        self._reader.stop(wait=False)
        if self.viewport:
            self.viewport.release()


def _facts(trial: Trial, trials: int) -> str:
    """Figures by which a wrong unit or axis shows itself, and what cleaning found."""
    track = trial.track
    facts = [f"{len(track):,} samples over {track.duration_s:.1f} s", f"{track.walked_m:.1f} m walked"]
    facts.append("no heights" if track.height is None else f"head {track.height.mean():.2f} m high")
    if track.gaze:
        facts.append(f"{track.gaze.valid.mean():.0%} of gaze valid")
    if (angle := eye_head_angle_deg(track)) is not None:
        facts.append(f"eyes usually {angle:.0f}° from the head's direction")
    room = trial.room
    for index, kind in enumerate(room.kinds):
        if count := int((room.kind_of == index).sum()):
            facts.append(f"{count} {kind.name if count == 1 else kind.plural}")
    which = f"the longest of {trials} walks" if trial.in_crowd else f"the first of {trials} trials"
    title = "Preview" if trials == 1 else f"Preview of {which} in the top rows"
    sentences = [
        f"{title}: {', '.join(facts)}.",
        *(f"It {finding}." for finding in trial.findings[:FINDINGS_SHOWN]),
    ]
    if (angle or 0) > PLAUSIBLE_EYE_DEG:
        sentences.append("Eyes seldom turn so far: check the gaze's frame and columns.")
    return " ".join(sentences)
