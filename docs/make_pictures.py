"""Draw the manual's pictures from the real study, on a display: `python docs/make_pictures.py STUDY`."""

import sys
from pathlib import Path

from PyQt6.QtWidgets import QApplication

import modvr
from modvr.gui import style
from modvr.gui.window import Window
from modvr.replay.session import Session

PICTURES = Path(__file__).parent / "pictures"
SUBJECT, TRIAL, TIME_S = 47, 32, 16.0
"""A trial whose route gap is near the median of task 4."""


def main(folder: str) -> None:
    study = modvr.load(folder)
    trial = study.select(subject=SUBJECT, trial=TRIAL)[0]
    together = {"layout": "together", "size": (1280, 720), "start": TIME_S}
    modvr.render(trial, PICTURES / "together.png", study=study, overwrite=True, **together)

    app = QApplication([])
    style.apply(app)
    window = Window(Session(study, trial))
    window.show()
    while not window.settled:
        app.processEvents()
    window.session.clock.seek(TIME_S)
    app.processEvents()
    window.grab().save(str(PICTURES / "window.png"))
    window.close()


if __name__ == "__main__":
    main(sys.argv[1])
