"""Seeded random use of the real window, which never waits for one action's work before the next."""

import random
from contextlib import suppress
from dataclasses import replace

import numpy as np
import psutil
import pytest
from PyQt6.QtCore import QTimer
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QAbstractButton, QApplication, QComboBox, QDialog, QMessageBox, QSlider

import modvr
from modvr.background.executor import dismiss_idle
from modvr.export.job import Export, Settings
from modvr.io.download import data_folder
from modvr.irl import registry
from modvr.irl.fit import why_unusable
from modvr.irl.method import Method
from modvr.irl.training import train_for
from modvr.replay.charts.catalogue import CHARTS
from modvr.replay.replay import Replay
from modvr.replay.scenario import Guest
from modvr.replay.talk_format import read_talk, write_talk
from modvr.replay.view import Layout, Result, Scope
from tests.gui.driving import LEFT, drag, slide
from tests.helpers import ROOT, SAMPLES, STRESS
from tests.io.small_files import write_recordings
from tests.odd_studies import STUDIES

ACTIONS = 150
QUICK_MODELS = ["sparse", "keep-heading"]
NEVER = ("download", "quit", "open-samples")


def actions(window, rng, folder):
    session = window.session

    def any_of(kind):
        return rng.choice([one for one in window.findChildren(kind) if one.isVisible()] or [None])

    def point(widget):
        return rng.randrange(1, max(2, widget.width())), rng.randrange(1, max(2, widget.height()))

    def command():
        window.commands[rng.choice(sorted(window.commands.keys() - set(NEVER)))].trigger()

    def edit():
        tools = [
            "move",
            "resize",
            "remove",
            *sorted(name for name in window.commands if name.startswith("add-")),
        ]
        window.commands[rng.choice(tools)].trigger()
        for _ in range(4):
            mouse()

    def mouse():
        drag(window.viewport, point(window.viewport), point(window.viewport))

    def scrub():
        drag(timeline := window.transport.timeline, point(timeline), point(timeline))

    def trial():
        window.browser.step(rng.randrange(-9, 10))

    def tab():
        tabs = rng.choice([window.tabs, window.lists])
        tabs.setCurrentIndex(rng.randrange(tabs.count()))

    def slider():
        if found := any_of(QSlider):
            slide(found, rng.random(), rng.choice([0, 1, rng.random()]))

    def choice():
        if (box := any_of(QComboBox)) and box.isEnabled() and box.count():
            box.setCurrentIndex(index := rng.randrange(box.count()))
            box.activated.emit(index)

    def button():
        found = any_of(QAbstractButton)
        if found and not getattr(found, "menu", lambda: None)():
            QTest.mouseClick(found, LEFT)

    def guests():
        def guest():
            return Guest(
                rng.choice(session.study.trials),
                rng.choice([None, Method(rng.choice(list(registry.BUILT_IN)))]),
            )

        session.set_guests(tuple(guest() for _ in range(rng.randrange(4))))

    def export():
        if not window.exports.worker.busy and window.commands["export"].isEnabled():
            name = f"{rng.randrange(10**6)}{rng.choice(['.mp4', '.pptx', '.svg', '.png'])}"
            window.exports.add(Export(folder / name, (session.moment,), Settings((320, 180), 5)))

    def chart():
        others = tuple(rng.sample(QUICK_MODELS, rng.randrange(2)))
        result = Result(rng.choice(list(CHARTS)), rng.choice([Scope.TRIAL, Scope.SUBJECT]), others)
        session.set_view(result=result, layout=rng.choice([Layout.RESULT, session.view.layout]))

    def plugin():
        path = ROOT / "examples" / rng.choice(["own_module.py", "own_model.py"])
        session.use_plugin(registry.load_plugin(path))

    def resize():
        window.resize(rng.randrange(700, 1500), rng.randrange(450, 900))

    return {
        command: 14,
        edit: 2,
        mouse: 2,
        scrub: 3,
        trial: 3,
        tab: 3,
        slider: 3,
        choice: 4,
        button: 4,
        guests: 1,
        export: 0.6,
        chart: 1.5,
        plugin: 0.4,
        resize: 1,
    }


@pytest.fixture
def mixed(tmp_path_factory):
    """One subject's samples, a laboratory's recordings, a walk of each odd kind, and each kind of room."""
    folder = tmp_path_factory.mktemp("odd")
    modvr.convert([replace(make(1), subject=f"<b>{name}") for name, make in STUDIES.items()], folder)
    write_recordings(rooms := tmp_path_factory.mktemp("rooms"))
    return modvr.load(SAMPLES / "S1", ROOT / "examples" / "lab", folder, rooms)


def dismiss():
    if dialog := QApplication.activeModalWidget():
        dialog.reject()
    if popup := QApplication.activePopupWidget():
        popup.close()


@pytest.mark.parametrize("seed", range(STRESS))
@pytest.mark.slow
def test_random_use_leaves_no_error_nothing_stale_and_nothing_running(
    qtbot, open_window, mixed, tmp_path, monkeypatch, seed
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(registry, "loaded", registry.Plugin())
    earlier, window = children(), open_window(mixed, mixed[-1 - 5 * seed % len(mixed)])
    rng, session, answering = random.Random(seed), window.session, QTimer(window)
    window.resize(1100, 650)
    answering.timeout.connect(dismiss)
    answering.start(30)
    weights = actions(window, rng, tmp_path)
    for count, act in enumerate(rng.choices(list(weights), list(weights.values()), k=ACTIONS), start=1):
        act()
        QTest.qWait(rng.choice([1, 1, 1, 10, 60]))
        for dialog in window.findChildren(QDialog):
            dialog.reject()
        if count % 50 == 0:
            qtbot.waitUntil(lambda: not window.fitting.fitter.busy)
            assert_nothing_stale(session, tmp_path / "talk.modvr")

    session.set_guests((Guest(session.trial, Method("walker")),))
    window.exports.add(Export(tmp_path / "last.mp4", (session.moment,), Settings()))
    window.interrupt()
    assert not (log := data_folder() / "errors.log").exists(), log.read_text()
    assert not list(tmp_path.glob(".*")) and not (tmp_path / "last.mp4").exists()
    qtbot.waitUntil(lambda: children() <= earlier)


def children():
    """Those that are at work."""
    dismiss_idle()
    found = set()
    for process in psutil.Process().children():
        with suppress(psutil.Error):
            found |= {process.pid} if "modvr.background.child" in process.cmdline() else set()
    return found


def assert_nothing_stale(session, path):
    """What is on show is what a fresh fit, a fresh replay and a saved session give."""
    scenario, t = session.scenario, session.clock.t
    if not (scenario.trials_chosen or why_unusable(scenario.trial, scenario.method)):
        fresh = train_for(scenario.trial, session.study.trials, scenario.method).fit
        assert scenario.training.fit.parameters.is_close_to(fresh.parameters)
    write_talk(session.talk, path)
    saved = Replay(read_talk(path).shown.scenario).frame_at(t)
    assert saved.walkers.keys() == session.frame.walkers.keys()
    for role, walker in session.frame.walkers.items():
        np.testing.assert_allclose(walker.pose.head, saved.walkers[role].pose.head, atol=1e-6)


def test_an_unexpected_error_is_shown_once_and_logged_and_the_session_stays(qtbot, window):
    window.bookmark()
    for _ in range(2):
        window.files.opener.start(lambda _: 1 / 0, print)
        qtbot.waitUntil(lambda: window.settled)
    (box,) = window.findChildren(QMessageBox)
    log = data_folder() / "errors.log"
    assert box.text().startswith("Unexpected ZeroDivisionError") and str(log) in box.text()
    assert "1 / 0" in log.read_text() and len(window.session.bookmarks) == 1
