"""A finished result outlives a file that cannot be replaced, as on Windows while it is open."""

import os
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import pytest

import modvr
from modvr.io.output import atomic_folder
from tests.helpers import TYPICAL


@pytest.fixture
def hold_open(monkeypatch):
    """On Windows the file is really held open. Other systems allow that, so there the refusal is staged."""

    def refusing(real, locked, *paths, **more):
        if locked in map(Path, paths):
            raise PermissionError(13, "Access is denied", str(locked))
        return real(*paths, **more)

    def hold(locked):
        if os.name == "nt":
            held.enter_context(locked.open())
            return
        for name in ("replace", "rename", "unlink"):
            monkeypatch.setattr(os, name, partial(refusing, getattr(os, name), locked))

    with ExitStack() as held:
        yield hold


def contents(folder):
    return {file.name: file.read_text() for file in folder.iterdir()}


def test_a_file_is_kept_under_another_name(tmp_path, hold_open):
    (path := tmp_path / "fits.json").write_text("earlier")
    hold_open(path)
    for number in (2, 3):
        with pytest.raises(modvr.ModvrError, match=rf"open in another program.*fits \({number}\)\.json"):
            modvr.save_fits(modvr.Fit(TYPICAL), path, overwrite=True)
    assert (
        sorted(contents(tmp_path)) == ["fits (2).json", "fits (3).json", "fits.json"]
        and path.read_text() == "earlier"
    )
    assert modvr.load_fits(tmp_path / "fits (2).json")[0].parameters == TYPICAL


@pytest.mark.parametrize("locked", ["a.csv", "c.csv", "gone.csv"])
def test_a_folder_is_left_as_it_was_and_the_whole_result_is_kept_beside_it(tmp_path, hold_open, locked):
    (folder := tmp_path / "results").mkdir()
    for name in ("a.csv", "c.csv", "gone.csv", "notes.txt"):
        (folder / name).write_text("earlier")
    before = contents(folder)
    hold_open(folder / locked)
    with (
        pytest.raises(modvr.ModvrError, match=rf"{locked} could not be replaced.*results \(2\)"),
        atomic_folder(folder, outdated=["gone.csv"]) as draft,
    ):
        for name in ("a.csv", "b.csv", "c.csv"):
            (draft / name).write_text("new")
    assert contents(folder) == before
    assert contents(tmp_path / "results (2)") == dict.fromkeys(("a.csv", "b.csv", "c.csv"), "new")
