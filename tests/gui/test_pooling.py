"""Fits to everyone of a task, and comparing tasks, in the window."""

import subprocess
import sys
from io import StringIO

import pandas as pd
import pytest
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QApplication

import modvr
from modvr.core.trial import Study
from modvr.gui.dialogs.compare_tasks import CompareTasksDialog
from modvr.gui.dialogs.method import MethodDialog
from modvr.irl.method import Method
from tests.gui.driving import LEFT, choose_entry, click_tool, open_tab, pick, press, result_table
from tests.helpers import PATIENCE_S, SAMPLES


def test_a_pooled_agent_learns_from_everyone_else_and_so_do_the_statistics(qtbot, window, samples):
    QTest.mouseClick(window.agent.settings, LEFT)
    dialog = window.findChild(MethodDialog)
    pick(dialog.pooled, "Everyone of a task together")
    QTest.mouseClick(dialog.buttons.button(dialog.buttons.StandardButton.Ok), LEFT)
    open_tab(window, "Statistics")
    qtbot.waitUntil(lambda: window.settled)

    (others,) = modvr.fit(samples.select(task=4, subject=["S2", "S3"]), pooled=True)
    training = window.session.replay.training
    assert training.fit.parameters.values == others.parameters.values
    assert training.detail.startswith("Fitted to 6 trials of this task by 2 other people, pooled")
    bars = result_table(qtbot, window, "models")
    parameters = result_table(qtbot, window, "parameters")
    held_out = modvr.evaluate(samples[9], study=samples, pooled=True).angular_difference_deg
    assert bars["mean"].iloc[0] == pytest.approx(held_out.iloc[0])
    everyone = modvr.parameter_table(modvr.fit(samples.select(task=4), pooled=True))
    assert parameters.reward.tolist() == pytest.approx(everyone.reward.tolist())

    window.session.select(samples[10])
    qtbot.waitUntil(lambda: window.settled)
    assert window.session.replay.training is training


@pytest.mark.slow
def test_the_window_opens_pooled_from_the_command_line():
    code = """
from PyQt6.QtCore import QTimer
from modvr.cli.main import main
from modvr.gui.window import Window
show = Window.show
def watch(self):
    def tell():
        if training := self.session.replay.training:
            self.watch.stop()
            print(training.detail)
            self.interrupt()
    show(self)
    self.watch = QTimer(self, interval=50, timeout=tell)
    self.watch.start()
Window.show = watch
main()
"""
    command = [sys.executable, "-c", code, "open", SAMPLES, "--pooled"]
    told = subprocess.run(command, timeout=PATIENCE_S, capture_output=True, text=True, check=True)
    assert told.stdout.startswith("Fitted to 6 trials of this task by 2 other people, pooled")


def test_with_nobody_else_each_pooled_trial_is_still_held_out(qtbot, open_window, samples):
    window = open_window(samples.select(subject="S1", task=4), method=Method(pooled=True))
    press(window, "N")
    qtbot.waitUntil(lambda: window.settled)
    assert window.session.replay.training.source == "fitted to this person's trials 10 and 12"


def test_two_tasks_are_compared_as_on_the_command_line(qtbot, window, samples):
    open_tab(window, "Statistics")
    click_tool(window, "compare-tasks")
    dialog = window.findChild(CompareTasksDialog)
    pick(dialog.second, dialog.first.currentText())
    assert dialog.note.text() == "Choose two different tasks."
    pick(dialog.second, dialog.second.itemText(2))
    qtbot.waitUntil(lambda: dialog.rows.topLevelItemCount() > 0)
    assert "Task 4 less Task 3" in dialog.note.text() and "whole people" in dialog.note.text()

    expected = modvr.compare(samples.select(task=[3, 4]))
    obstacle = dialog.rows.topLevelItem(2)
    assert obstacle.text(0) == "Obstacle reward r"
    bold = [dialog.rows.topLevelItem(row).font(3).bold() for row in range(len(expected))]
    assert bold == (expected.difference_low * expected.difference_high > 0).tolist() and len(set(bold)) == 2
    assert float(obstacle.text(3).replace("−", "-")) == pytest.approx(expected.difference[2], abs=1e-3)
    choose_entry(dialog.keep.menu(), "Copy data")
    qtbot.waitUntil(lambda: "difference_low" in QApplication.clipboard().text())
    copied = pd.read_csv(StringIO(QApplication.clipboard().text()), sep=None, engine="python")
    assert copied.difference_low.tolist() == pytest.approx(
        expected.difference_low.tolist(), 1e-4, nan_ok=True
    )


def test_one_task_has_nothing_to_be_compared_with(open_window, samples):
    assert not open_window(Study(samples.trials[:3])).commands["compare-tasks"].isEnabled()
