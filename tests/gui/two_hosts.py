"""Compare the hosts' pictures at the scale factor that Qt was given: `python -m tests.gui.two_hosts 2`."""

import os
import sys

import numpy as np
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QApplication

from modvr.core.trial import Study
from modvr.gui.viewport import Viewport
from modvr.replay.session import Session
from modvr.replay.view import DEFAULT_LAYERS, Camera, Layer, Layout
from tests.gui.driving import differs, on_the_screen
from tests.helpers import straight_trial, training

SIZE = (421, 301)
VIEWS = [
    {"layout": Layout.SIDE_BY_SIDE, "layers": DEFAULT_LAYERS | {Layer.INSET, Layer.VALUE}},
    {"layout": Layout.TOGETHER, "camera": Camera.FOLLOW, "layers": DEFAULT_LAYERS | {Layer.DECISION}},
    {"layout": Layout.SURFACES},
]


def pictures(host):
    os.environ["MODVR_VIEW"] = host
    trial = straight_trial([(-1, 0.1), (1, 1), (2, -1)], targets=2)
    session = Session(Study([trial]))
    session.set_method(session.method, training())
    session.clock.set_playing(False)
    viewport = Viewport(session)
    assert viewport.choice.name == host, viewport.choice
    viewport.resize(*SIZE)
    viewport.show()
    QTest.qWaitForWindowExposed(viewport)
    frames = []
    viewport.host.drawn.connect(lambda: frames.append(session.clock.t))
    found = []
    for view in VIEWS:
        session.set_view(**view)
        for t in (3.2, 3.3, 3.4, 5):  # each frame is pieced together on the one before
            session.clock.seek(t)
            shown = len(frames)
            while len(frames) == shown:
                QApplication.processEvents()
        QApplication.processEvents()
        found.append(on_the_screen(viewport)[..., :3])
    viewport.release()
    viewport.close()
    return found


def compare(scale):
    off_screen = pictures("offscreen")
    assert differs(*off_screen[:2]) and differs(*off_screen[1:])
    for view, first, second in zip(VIEWS, off_screen, pictures("widget"), strict=True):
        assert first.shape == second.shape == (scale * SIZE[1], scale * SIZE[0], 3)
        difference = np.abs(first.astype(int) - second)
        print(view, difference.max(), (difference > 2).mean(), flush=True)
        # Rounding may move an edge past one of a pixel's four samples, and no more.
        assert difference.max() <= 64 and (difference > 2).mean() < 1e-3


if __name__ == "__main__":
    app = QApplication([])
    compare(int(sys.argv[1]))
