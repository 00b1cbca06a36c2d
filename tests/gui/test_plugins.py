"""Users' modules and models, through the real window."""

import time

import numpy as np
import pytest
from PyQt6.QtCore import QPoint
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QDialogButtonBox, QMessageBox

from modvr import Module
from modvr.core.parameters import Fit
from modvr.gui.dialogs.method import MethodDialog
from modvr.io.download import data_folder
from modvr.irl import registry
from modvr.irl.method import Method
from modvr.irl.model import Model
from modvr.sim.policies import KeepHeading
from tests.gui.driving import (
    LEFT,
    choose_entry,
    click_menu,
    name_file,
    open_tab,
    pick,
    result_table,
    slide,
    when_asked,
    whole_route,
)
from tests.helpers import ROOT

MODULE_FILE = ROOT / "examples" / "own_module.py"
MODEL_FILE = ROOT / "examples" / "own_model.py"


@pytest.fixture(autouse=True)
def no_plugins(monkeypatch):
    monkeypatch.setattr(registry, "loaded", registry.Plugin())


def load(qtbot, window, path):
    name_file(path)
    click_menu(window, "&File", "plugin")
    qtbot.waitUntil(lambda: window.settled)


def tick_module(window, name):
    QTest.mouseClick(window.agent.settings, LEFT)
    dialog = window.findChildren(MethodDialog)[-1]
    tick = dialog.modules[name]
    QTest.mouseClick(tick, LEFT, pos=QPoint(6, tick.height() // 2))
    QTest.mouseClick(dialog.buttons.button(QDialogButtonBox.StandardButton.Ok), LEFT)


def test_the_example_plugins_are_fitted_walked_tuned_scored_and_saved(qtbot, window, tmp_path):
    session = window.session
    load(qtbot, window, MODULE_FILE)
    (name,) = registry.loaded.modules
    assert list(window.agent.tuning.rows) == ["target", "obstacle", "path", name]
    fitted_route = whole_route(window).position.tolist()
    slide(window.agent.tuning.rows[name].reward_slider, 0.1)
    tuned_route = whole_route(window).position.tolist()
    assert tuned_route != fitted_route
    window.bookmark()

    load(qtbot, window, MODEL_FILE)
    (model,) = registry.loaded.models.values()
    assert model.shown_title in window.status.text()
    pick(window.agent.model, model.shown_title)
    qtbot.waitUntil(lambda: window.settled)
    assert session.replay.training.fit.model == model.name and len(whole_route(window)) > 5
    open_tab(window, "Statistics")
    assert model.name in result_table(qtbot, window, "models").model.tolist()

    name_file(path := tmp_path / "own.modvr")
    click_menu(window, "&File", "save")
    saved = path.read_bytes()
    registry.loaded.models.clear()
    registry.loaded.modules.clear()
    questions = []
    files = [MODEL_FILE, MODULE_FILE]

    def give_plugin(box):
        questions.append(box.text())
        (file,) = [file for file in files if file.name in box.text()]
        name_file(file, then=give_plugin if len(questions) < len(files) else None)
        QTest.mouseClick(box.button(QMessageBox.StandardButton.Yes), LEFT)

    before = session.study
    when_asked(give_plugin)
    window.files.open([path])
    qtbot.waitUntil(lambda: session.study is not before and window.settled)
    assert len(questions) == 2 and path.read_bytes() == saved
    assert session.method.model == model.name
    window.presenter.show(0)
    assert whole_route(window).position.tolist() == tuned_route
    assert not (data_folder() / "errors.log").exists()


class Straight(Model):
    name = "straight"
    title = "<b>Straight & on"
    fitted_apart = True

    def fit(self, walks, method, *, intervals, group):
        return Fit(numbers={"walks": len(walks)})

    def policy(self, fit):
        return KeepHeading(fit.protocol)


def test_a_scripts_code_stays_on_offer_and_reaches_other_processes(qtbot, open_window, samples):
    lamp = Module("lamp", -1, lambda room, places: np.hypot(*places.T))
    window = open_window(samples, samples[9], Method(modules=(lamp,)).with_model(Straight()))
    assert "walks 2" in window.agent.source.text() and not window.agent.tuning.rows

    pick(window.agent.model, "Full model")
    tick_module(window, "wall")
    qtbot.waitUntil(lambda: not window.session.awaits_fit)
    assert set(window.agent.tuning.rows) == {"target", "obstacle", "path", "lamp", "wall"}
    tick_module(window, "lamp")
    assert [module.name for module in window.session.method.modules] == ["wall"]
    open_tab(window, "Room")
    window.compare.menu.aboutToShow.emit()
    choose_entry(window.compare.menu, "A model, fitted to this person", "<b>Straight && on")
    qtbot.waitUntil(lambda: not window.fitting.fitter.busy)
    assert window.session.scenario.guests[0].training.fit.numbers == {"walks": 2}


@pytest.mark.parametrize("fails_with", [lambda places: True, lambda places: len(places) == 16])
def test_a_module_that_raises_in_the_fit_or_the_walk_is_named(open_window, samples, fails_with):
    def distances(room, places):
        return {}["lamp post"] if fails_with(places) else np.hypot(*places.T)

    window = open_window(samples, samples[9], Method(modules=(Module("lamp", -1, distances),)))
    assert window.agent.source.text() == "No agent: the module lamp failed: KeyError: 'lamp post'"
    assert window.session.replay.agent is None and not (data_folder() / "errors.log").exists()


def test_quitting_does_not_wait_for_a_fit_that_would_never_end(qtbot, window, tmp_path):
    def distances(room, places):
        (tmp_path / "fitting").touch()
        while True:
            time.sleep(0.01)

    window.session.set_method(Method(modules=(Module("lamp", -1, distances),)))
    qtbot.waitUntil((tmp_path / "fitting").exists)
    assert window.fitting.fitter.busy
    window.interrupt()
    assert window.settled and not window.isVisible()
