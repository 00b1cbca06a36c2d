"""A large study is shown as soon as its first trials are read."""

import subprocess
import sys
from dataclasses import replace

import pytest

import modvr
from modvr.io.load import FIRST_FILES, MANY_FILES, sample_folder
from modvr.io.origin import Origin
from modvr.replay.scenario import Bookmark
from tests.helpers import PATIENCE_S


@pytest.fixture(scope="module")
def folder(samples, tmp_path_factory):
    """One person's walks of one task. Each is a little off the others, or it would be a copy."""
    folder = tmp_path_factory.mktemp("large")
    trial = samples[9]
    for number in range(MANY_FILES):
        track = replace(trial.track, position=trial.track.position + 0.002 * number)
        modvr.save_trial(replace(trial, trial=number, track=track), folder / f"{number}.trial.json")
    return folder


def test_a_small_study_is_read_whole():
    assert Origin((sample_folder(),)).load_first() is None


@pytest.mark.slow
def test_work_on_the_first_trials_stays_and_the_agent_is_fitted_to_them_all(qtbot, open_window, folder):
    first = Origin((folder,)).load_first()
    assert [trial.trial for trial in first] == list(range(FIRST_FILES))
    window = open_window(first, first[3])
    session = window.session
    session.origin = Origin((folder,))
    session.set_bookmarks((Bookmark(session.scenario, session.view),))
    window.files.read_the_rest()
    qtbot.waitUntil(lambda: window.settled)
    assert len(window.browser.items) == MANY_FILES
    assert session.trial is first[3] is session.study[3] is session.bookmarks[0].scenario.trial
    assert len(session.replay.training.fit.trials) == MANY_FILES - 1
    assert session.unsaved


@pytest.mark.slow
def test_the_first_frame_waits_neither_for_the_rest_nor_for_numba(folder, tmp_path):
    code = """
import signal, sys
from modvr.cli.main import main
from modvr.gui.viewport import Viewport
shown = Viewport._shown
seen = []
def watch(self):
    session = self.window().session
    seen.append((len(session.study), "numba" in sys.modules))
    if seen[-1][0] > seen[0][0] and session.replay.training:
        print(*seen[0], len(session.study), flush=True)
        signal.raise_signal(signal.SIGINT)
    return shown(self)
Viewport._shown = watch
import modvr.gui.fitting
modvr.gui.fitting.FIRST_FRAME_S = 600
main()
"""
    command = [sys.executable, "-c", code, folder]
    done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_S, cwd=tmp_path)
    assert done.stdout.split()[:3] == [str(FIRST_FILES), "False", str(MANY_FILES)]
