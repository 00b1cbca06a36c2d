"""What Windows' shells leave to the program. Each holds on every system."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import modvr
from modvr.cli.main import run
from tests.helpers import data_lines, write_data


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for index, name in enumerate(("1_1_4.data", "1_2_4.data", "2_10_4.data")):
        write_data(tmp_path / "study [2024]" / name, data_lines(y=index / 10))
    return tmp_path / "study [2024]"


@pytest.mark.parametrize(("pattern", "trials"), [("*.data", 3), ("1_?_4.data", 2), ("2_10_4.data", 1)])
def test_wildcards_are_filled_in(folder, capsys, pattern, trials):
    assert run(["info", str(folder / pattern), "--json"]) == 0
    assert len(json.loads(capsys.readouterr().out)["trials"]) == trials


def test_a_wildcard_that_matches_nothing_is_named(folder, capsys):
    assert run(["info", str(folder / "*.csv")]) == 1
    assert "*.csv" in capsys.readouterr().err


def test_the_window_takes_wildcards_but_an_options_value_is_left_alone(folder, monkeypatch):
    shown = []
    monkeypatch.setattr(modvr, "show", lambda *paths, **options: shown.append((paths, options["model"])))
    assert run(["stud*", "--model", "*"]) == 0
    assert shown == [((Path(folder.name),), "*")]


def test_redirected_output_is_utf_8():
    code = "from modvr.cli.printing import say; say('\\N{GREEK SMALL LETTER GAMMA}')"
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == "γ".encode()
