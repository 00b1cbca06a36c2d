"""Input past a limit is refused before the work that the limit is there to bound."""

import json

import pytest

import modvr
from modvr.core import limits
from modvr.io import recorded_objects, recorded_room, recording, room_rows
from tests.io.small_files import table, walk, write_recordings


@pytest.fixture
def folder(tmp_path):
    write_recordings(tmp_path)
    return tmp_path


def forbid(monkeypatch, module, name):
    monkeypatch.setattr(module, name, lambda *_: pytest.fail(f"{name} was called before the refusal"))


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([["box", n % 7, n / 1000, ""] for n in range(4 * limits.OBJECTS + 1)], "4,001 objects for one"),
        ([[f"kind{n}", 1, 1, ""] for n in range(5000)], "line 23: a room has at most 20 kinds"),
        ([["wall", n, 1, ""] for n in range(-99, 99)] * 9, "line 202: a room has at most 200 walls"),
        ([["waypoint", 1, 1, ""]] * 5000, "at most 2,000 waypoints"),
        ([["target", 1, 1, n] for n in range(200)], "more than the limit of 100 trials"),
        ([["target", 1, 1, ""]] * 6001, "more rows than a room's limit of 6,000"),
    ],
    ids=range(6),
)
def test_a_rooms_table(folder, monkeypatch, rows, cause):
    monkeypatch.setattr(limits, "TRIALS", 100)
    monkeypatch.setattr(limits, "ROOM_ROWS", 6000)
    forbid(monkeypatch, room_rows, "_object")
    (folder / "hall" / "room.csv").write_text(table("kind x y trial", rows))
    with pytest.raises(modvr.ModvrError, match=cause):
        modvr.load(folder / "hall")


def test_a_label_that_changes_in_every_row(folder, monkeypatch):
    forbid(monkeypatch, recording, "checked_track")
    rows = [[n, n, 0, 0] for n in range(limits.TRIALS + 1)]
    (folder / "crowd" / "clip.csv").write_text(table("id t x y", rows))
    with pytest.raises(modvr.ModvrError, match="make 20,001 trials, over the limit of 20,000"):
        modvr.load(folder / "crowd")


@pytest.mark.parametrize(("limit", "cause"), [("OBJECTS", "a walk meets more"), ("MEETINGS", "times in all")])
def test_a_crowd(folder, monkeypatch, limit, cause):
    monkeypatch.setattr(limits, limit, 8)
    forbid(monkeypatch, recorded_room, "placed_in")
    rows = [[person, *place] for person in range(10) for place in walk(person)]
    (folder / "crowd" / "clip.csv").write_text(table("id t x y", rows))
    with pytest.raises(modvr.ModvrError, match=cause):
        modvr.load(folder / "crowd")


def test_a_table_of_objects(folder, monkeypatch):
    made = []
    monkeypatch.setattr(limits, "OBJECTS", 10)
    monkeypatch.setattr(recorded_objects, "RecordedObject", lambda *parts: made.append(parts))
    (folder / "crowd" / "carts.csv").write_text(
        table("cart t cx cy psi", [[n, 1, 0, 0, 0] for n in range(999)])
    )
    monkeypatch.setattr(recording, "mapped_things", lambda *_: [])
    with pytest.raises(modvr.ModvrError, match="a walk meets more than the limit"):
        modvr.load(folder / "crowd")
    assert len(made) == 3 * 11  # for each of its three walks


def test_the_names_in_a_logs_hits(folder, monkeypatch):
    monkeypatch.setattr(limits, "PARTS", 0)
    with pytest.raises(modvr.ModvrError, match="the column hit has over 0 names"):
        modvr.load(folder / "hits")


def test_the_modules_of_a_fit(tmp_path):
    modules = [{"name": f"m{n}", "reward": 1, "discount": 0.5} for n in range(2 * limits.MODULES + 1)]
    (tmp_path / "fit.json").write_text(json.dumps({"fits": [{"modules": modules}]}))
    with pytest.raises(modvr.ModvrError, match="at most 100 items"):
        modvr.load_fits(tmp_path / "fit.json")
