"""Saving the session, asking before work is lost, and recovering it after a crash."""

import secrets
from contextlib import suppress
from pathlib import Path

from PyQt6.QtCore import QLockFile, QObject, QTimer, pyqtSignal
from PyQt6.QtWidgets import QWidget

from modvr.core.errors import ModvrError, describe
from modvr.gui.dialogs.messages import Button, ask, ask_in_words, choose_file_to_write, complain
from modvr.gui.jobs import Worker
from modvr.io.download import data_folder
from modvr.io.output import check_output, unused_name
from modvr.replay.session import Session
from modvr.replay.talk import TALK_ENDING, Talk

AUTOSAVE_MS = 1500


def _write(talk: Talk, path: Path) -> None:
    from modvr.replay.talk_format import write_talk  # the schemas are slow to import

    write_talk(talk, path)


def _contents(path: Path) -> bytes | None:
    """None for a file that is gone, where there is nothing to lose."""
    return path.read_bytes() if path.is_file() else None


def _locked(path: Path) -> QLockFile | None:
    """None while the window that wrote the file is still running."""
    path.parent.mkdir(parents=True, exist_ok=True)
    lock = QLockFile(str(path.with_suffix(".lock")))
    lock.setStaleLockTime(0)
    return lock if lock.tryLock(0) else None


class Sessions(QObject):
    said = pyqtSignal(str)
    saved = pyqtSignal(Path)

    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window)
        self._window = window
        self._session = session
        self.autosaver = Worker(self)
        self.path: Path | None = None
        self._on_disk: bytes | None = None
        """What its file held when this window last read or wrote it."""
        self._recovery = data_folder() / "recovery" / f"{secrets.token_hex(8)}{TALK_ENDING}"
        self._lock: QLockFile | None = None
        self._due = QTimer(self)
        self._due.setSingleShot(True)
        self._due.timeout.connect(self._autosave)
        self.autosaver.failed.connect(self._warn)
        session.work_changed.connect(self._schedule)

    def save(self) -> bool:
        """Another window may have saved to the same file, and its work is never replaced unasked."""
        if self.path is None:
            return self.save_as()
        if _contents(self.path) in (self._on_disk, None):
            return self._save_to(self.path)
        question = (
            f"{self.path.name} has been changed since this window opened or saved it, perhaps by another "
            "window. Replacing it loses those changes."
        )
        answers = {Button.Save: "Save as…", Button.Yes: "Replace it", Button.Cancel: "Cancel"}
        answer = ask_in_words(self._window, "The session's file has changed", question, answers, Button.Save)
        if answer == Button.Save:
            return self._save_as(unused_name(self.path))
        return answer == Button.Yes and self._save_to(self.path)

    def save_as(self) -> bool:
        return self._save_as(self.path or Path(f"talk{TALK_ENDING}"))

    def _save_as(self, suggested: Path) -> bool:
        path = choose_file_to_write(self._window, "Save the session", suggested, {"Sessions": TALK_ENDING})
        return path is not None and self._save_to(path)

    def _save_to(self, path: Path) -> bool:
        try:
            check_output(path, overwrite=True, inputs=self._session.study.files)
            _write(self._session.talk, path)
        except (ModvrError, OSError) as error:
            complain(self._window, error)
            return False
        self.path = path
        self._on_disk = _contents(path)
        self._session.set_unsaved(False)
        self.said.emit(f"Saved {path}")
        self.saved.emit(path)
        return True

    def may_discard(self) -> bool:
        """Whether the session's work may go, having asked if any of it is not saved."""
        if not self._session.unsaved:
            return True
        question = "This session has bookmarks, edits or fits that are not saved. Save them?"
        answer = ask(
            self._window, "Unsaved work", question, Button.Save | Button.Discard | Button.Cancel, Button.Save
        )
        return answer == Button.Discard or (answer == Button.Save and self.save())

    def abandoned(self) -> Path | None:
        """The newest work that a window left behind, if the user wants it back."""
        for path in sorted(
            self._recovery.parent.glob(f"*{TALK_ENDING}"), key=lambda one: -one.stat().st_mtime
        ):
            if (lock := _locked(path)) is None:
                continue
            question = (
                "modvr stopped with work that was not saved. Recover it?\n\nWith No, it is offered again "
                "next time."
            )
            answer = ask(
                self._window, "Recover", question, Button.Yes | Button.No | Button.Discard, Button.Yes
            )
            if answer == Button.Discard:
                path.unlink()
            lock.unlock()
            return path if answer == Button.Yes else None
        return None

    def opened(self, path: Path | None) -> None:
        """A recovered session has no name yet, and its file goes on as this window's safety copy."""
        self.path = path
        self._on_disk = _contents(path) if path else None
        if path and path.parent == self._recovery.parent:
            self._recovery = path
            self._lock = _locked(path)
            self.path = None
        self._session.set_unsaved(path is not None and self.path is None)

    def close(self, *, keep_work: bool) -> None:
        self._due.stop()
        self.autosaver.stop()
        if keep_work and self._session.unsaved:
            with suppress(ModvrError, OSError):  # the window must still close
                _write(self._session.talk, self._recovery)
        else:
            self._recovery.unlink(missing_ok=True)
        if self._lock:
            self._lock.unlock()

    def _schedule(self) -> None:
        if not self._due.isActive() or not self._session.unsaved:
            self._due.start(AUTOSAVE_MS * self._session.unsaved)

    def _autosave(self) -> None:
        talk = self._session.talk if self._session.unsaved else None
        path = self._recovery

        def work(_: object) -> None:
            if talk is None:
                path.unlink(missing_ok=True)
            else:
                self._lock = self._lock or _locked(path)
                _write(talk, path)

        self.autosaver.start(work, lambda _: None)

    def _warn(self, error: Exception) -> None:
        self.said.emit(f"No safety copy could be kept, so save your work: {describe(error)}")
