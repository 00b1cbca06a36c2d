"""Contact sounds, as the clock passes each contact."""

import tempfile
import wave
from pathlib import Path
from typing import Any

import numpy as np
from PyQt6.QtCore import QObject, QUrl, pyqtSignal

from modvr.replay import sounds
from modvr.replay.session import Session


class Speaker(QObject):
    said = pyqtSignal(str)
    sounded = pyqtSignal(str)

    def __init__(self, parent: QObject, session: Session) -> None:
        super().__init__(parent)
        self._session = session
        self._effects: dict[str, Any] | None = None
        session.clock.played.connect(self._follow)

    def toggle(self) -> None:
        self._session.sounds = not self._session.sounds
        if self._session.sounds:
            self._load()

    def _follow(self, after: float) -> None:
        session = self._session
        if session.sounds:
            for _, name in sounds.heard(session.replay, session.view, after, session.frame.t):
                self.sounded.emit(name)
                if effect := self._load().get(name):
                    effect.play()

    def _load(self) -> dict[str, Any]:
        if self._effects is not None:
            return self._effects
        self._effects = {}
        try:
            from PyQt6.QtMultimedia import QMediaDevices, QSoundEffect
        except ImportError:
            self.said.emit(
                "Sounds need Qt's audio libraries. On Debian or Ubuntu: sudo apt install libpulse0 "
                "libva2 libva-drm2"
            )
            return self._effects
        if not QMediaDevices.audioOutputs():
            self.said.emit("This computer has no sound output.")
        self._folder = tempfile.TemporaryDirectory()  # QSoundEffect plays only files
        for name in sounds.SOUNDS:
            with wave.open(str(path := Path(self._folder.name, f"{name}.wav")), "wb") as file:
                file.setparams((1, 2, sounds.RATE_HZ, 0, "NONE", ""))
                file.writeframes((sounds.samples(name) * 32767).astype(np.int16).tobytes())
            self._effects[name] = QSoundEffect(self)
            self._effects[name].setSource(QUrl.fromLocalFile(str(path)))
        return self._effects
