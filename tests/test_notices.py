"""A script is told which of its data went unused, in the words that a command uses."""

import logging
from dataclasses import replace

import pytest

import modvr
from modvr.cli.main import run
from tests.helpers import data_lines, straight_trial, write_data


@pytest.fixture
def folder(tmp_path):
    """Two trials of one task, a lone trial of another, and a file that does not open."""
    for number, name in enumerate(["7_1_3", "7_2_3", "7_3_4"]):
        write_data(tmp_path / f"{name}.data", data_lines(y=0.1 * number))
    write_data(tmp_path / "7_4_3.data", data_lines(3) * 2)
    return tmp_path


def test_a_script_and_a_command_report_the_same_once(folder, capsys):
    modvr.evaluate(modvr.load(folder))
    skipped, left_out = capsys.readouterr().err.splitlines()
    assert skipped.startswith(f"modvr: skipped {folder / '7_4_3.data'}, line 4")
    assert left_out.startswith(f"modvr: left out {folder / '7_3_4.data'}: there is no other trial")
    assert run(["evaluate", str(folder)]) == 0
    assert capsys.readouterr().err.splitlines() == [skipped, left_out]


@pytest.mark.parametrize(("function", "reason"), [("fit", "its room has no path"), ("gaze", "no gaze")])
def test_a_trial_that_a_script_made_is_named_and_cannot_steer_the_terminal(samples, capsys, function, reason):
    made = straight_trial(subject="a\x1b[2J")
    goalless = replace(made, room=replace(made.room, waypoints=made.room.waypoints[:0]))
    getattr(modvr, function)([samples[0], goalless])
    assert capsys.readouterr().err.startswith(f"modvr: left out Subject a?[2J, trial 1: {reason}")


def test_the_reports_can_be_silenced(folder, capsys, caplog):
    with caplog.at_level(logging.ERROR, logger="modvr"):
        assert len(modvr.load(folder).problems) == 1
    assert capsys.readouterr().err == ""
