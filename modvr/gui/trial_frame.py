"""The real frame that `modvr doctor` draws, in a child process."""

import os

import numpy as np
from PyQt6.QtGui import QImage
from PyQt6.QtWidgets import QApplication

from modvr.core.arrays import Pixels
from modvr.core.room import Room
from modvr.core.track import Track
from modvr.core.trial import Study, Trial
from modvr.gui.viewport import Viewport
from modvr.render.painter import Painter
from modvr.replay.replay import Replay
from modvr.replay.scenario import Scenario
from modvr.replay.session import Session
from modvr.replay.view import View

SIZE = (480, 360)
LEAST_PIXELS = 20


def report(in_window: bool) -> None:
    """Print how the frame was drawn, if it shows its blue target and its red obstacle."""
    objects = np.array([(0, 1, 1.5), (0, -1, 1.5)])
    room = Room(objects=objects, is_target=np.array([True, False]), waypoints=np.array([(2.0, 0.0)]))
    track = Track(np.array([0.0, 4.0]), np.array([(-2.0, 0.0), (2.0, 0.0)]), simulated=True)
    trial = Trial(None, 1, None, room, track, np.full(2, np.inf))
    if in_window:
        app = QApplication(["modvr"])
        viewport = Viewport(Session(Study([trial])))
        viewport.resize(*SIZE)
        pixels = _pixels_of(viewport.grab().toImage())
        found = f"{viewport.choice.name}, since {viewport.choice.reason}"
        app.quit()
    else:
        replay = Replay(Scenario(trial))
        pixels = Painter().paint(replay, replay.frame_at(0), View(), SIZE)
        found = "offscreen, for exports alone"
    room_itself = pixels[len(pixels) // 5 : -len(pixels) // 5].astype(
        int
    )  # the lettering has those colours too
    bluer = room_itself[..., 2] - room_itself[..., 0]
    greener = room_itself[..., 1] - room_itself[..., 2]
    if min((bluer > 100).sum(), ((bluer < -100) & (greener < 30)).sum()) >= LEAST_PIXELS:
        print(f"{found}; a frame was drawn", flush=True)
    os._exit(0)


def _pixels_of(image: QImage) -> Pixels:
    image = image.convertToFormat(QImage.Format.Format_RGBA8888)
    bits = image.constBits()
    assert bits is not None
    return np.frombuffer(bits.asstring(image.sizeInBytes()), np.uint8).reshape(image.height(), -1, 4)
