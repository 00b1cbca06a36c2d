"""Draw the manual's pictures from the real study, on a display: `python docs/make_pictures.py STUDY`."""

import os
import sys
import tempfile
from pathlib import Path

from PIL import Image
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QApplication

import modvr
from modvr.core.progress import silent
from modvr.export.render import preview_of
from modvr.gui.window import Window
from modvr.replay.scenario import others_in_room
from modvr.replay.session import Session
from modvr.replay.view import Scope

PICTURES = Path(__file__).parent / "pictures"
SUBJECT = 47
TRIAL = 32
TIME_S = 16.0
TURN_S = 11.0
"""A trial whose route gap is near the median of task 4."""


def main(folder: str) -> None:
    study = modvr.load(folder)
    trial = study.select(subject=SUBJECT, trial=TRIAL)[0]
    together = {"layout": "together", "size": (1280, 720), "start": TIME_S}
    modvr.render(trial, PICTURES / "together.png", study=study, overwrite=True, **together)
    animation = {"size": (960, 540), "fps": 15, "speed": 2, "hold": 1}
    modvr.render(trial, PICTURES / "walk.gif", study=study, overwrite=True, **animation)

    alike = [one for one in others_in_room(trial, study.trials) if one.task == trial.task][:2]
    with tempfile.TemporaryDirectory() as scratch:
        grid = {"layout": "agent", "layers": "cloud"}
        figure = modvr.render([*alike, trial], Path(scratch) / "figure.svg", study=study, **grid)
    Image.fromarray(preview_of(figure, silent).pixels).convert("RGB").save(
        PICTURES / "figure.png", optimize=True
    )

    app = QApplication([])
    window = Window(session := Session(study, trial))
    window.show()

    def press(*names: str) -> None:
        for name in names:
            window.commands[name].trigger()

    def picture(name: str, t: float) -> None:
        for _ in range(3):  # one piece of work may start another
            session.clock.seek(t)
            QTest.qWait(300)
            while not window.settled:
                QTest.qWait(50)
        window.grab().save(str(path := PICTURES / f"{name}.png"))
        Image.open(path).convert("RGB").save(path, optimize=True)

    picture("window", TIME_S)

    press("decision", "value", "top")
    window.tabs.setCurrentIndex(1)
    picture("decision", TURN_S)

    press("decision", "value", "overview", "cloud", "start", "move")
    window.tabs.setCurrentIndex(0)
    window.agent.tuning.rows["obstacle"].reward_slider.setValue(0)
    picture("editing", TIME_S)

    press("undo", "escape", "cloud", "result")
    window.tabs.setCurrentIndex(3)
    for choice, value in (
        (window.statistics.scope, Scope.STUDY),
        (window.browser.ranking.measure, "Route gap"),
    ):
        choice.show_value(value)
        choice.chosen.emit(value)
    picture("statistics", 22)

    press("overview", "relief", "light", "present")
    session.set_view(caption="To the model, obstacles are hills and the path is a valley")
    picture("presenting", TURN_S)
    window.interrupt()
    app.processEvents()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["MODVR_DATA_DIR"]:  # so that the layout is the default
        main(sys.argv[1])
