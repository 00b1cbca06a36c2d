"""A typed room is read in the right axes, and none of its columns is ignored in silence."""

import numpy as np
import pytest

import modvr
from modvr.api.data import reading_of
from modvr.core.protocol import STANDARD_PROTOCOL
from modvr.io.origin import Origin
from modvr.irl.method import PAPER
from modvr.replay.talk import Talk
from modvr.replay.talk_format import read_talk, write_talk
from modvr.sim.modules import module_named
from modvr.sim.walk import Walk
from tests.laboratory import PROFILE, loaded, room, said, walk, written

ENGINES = {
    "unity": lambda table: table.assign(y=table.z, z=table.y),
    "openxr": lambda table: table.assign(y=table.z, z=-table.y),
    "unreal": lambda table: table.assign(x=100 * table.y, y=100 * table.x, z=100 * table.z),
}


@pytest.mark.parametrize("preset", ENGINES)
@pytest.mark.parametrize("axes", ["the recording's", "modvr's"])
@pytest.mark.parametrize("with_path", [True, False])
def test_a_room_beside_a_recording_may_be_in_its_axes_or_in_modvrs(tmp_path, preset, axes, with_path):
    things = room(None if with_path else []).assign(z=1.5, y=lambda rows: rows.y + 3)
    table = ENGINES[preset](walk().assign(y=lambda rows: rows.y + 3))
    typed = ENGINES[preset](things) if axes == "the recording's" else things
    study = loaded(tmp_path, table, typed, PROFILE.replace("modvr", preset))
    assert modvr.info(study).targets_collected[0] == 5
    np.testing.assert_allclose(study[0].room.objects, things.query("kind != 'waypoint'")[["x", "y", "z"]])
    assert ("recording's axes" in said(study)) == (axes == "the recording's")


def test_where_both_would_do_that_is_said_and_the_profile_decides(tmp_path):
    table, things = "t,x,y,z\n0,0,1.6,1\n1,0.1,1.6,1\n", "kind,x,y,z\ntarget,1,2,1.2\n"
    profile = PROFILE.replace("modvr", "unity")
    study = loaded(tmp_path, table, things, profile)
    assert "room_axes" in said(study) and study[0].room.objects.tolist() == [[1, 2, 1.2]]
    study = loaded(tmp_path, table, things, 'room_axes = "unity"\n' + profile)
    assert not study.cautions and study[0].room.objects.tolist() == [[1, 1.2, 2]]


def test_a_session_keeps_a_given_room_in_the_axes_that_it_was_read_in(tmp_path):
    written(tmp_path, ENGINES["unity"](walk()), False, PROFILE.replace("modvr", "unity"))
    ENGINES["unity"](room().assign(z=1.5)).to_csv(things := tmp_path / "things.txt", index=False)
    write_talk(Talk.of(Origin((tmp_path,), reading_of(None, things, None)), PAPER), tmp_path / "a.modvr")
    things.unlink()
    assert modvr.info(read_talk(tmp_path / "a.modvr").study).targets_collected[0] == 5


def test_a_long_obstacle_is_touched_seen_and_avoided_along_its_whole_length(tmp_path):
    things = room(obstacles=[]).to_csv(index=False, lineterminator="\n")
    things = things.replace("y\n", "y,z,width,depth,height\n", 1)
    (trial,) = loaded(tmp_path, walk(), things + "obstacle,0,1.3,1,4,0.6,2\n")
    (trial,) = modvr.load(*modvr.convert(trial, tmp_path / "out"))
    assert trial.room.half_extents[-1].tolist() == [2, 0.3, 1]
    x, y, _ = trial.track.head_at(trial.contact_times[-1:])[0]
    assert (x, y > 0.92) == (pytest.approx(-2.0765), True) or y == pytest.approx(0.9235)
    places = np.array([[[1.8, 0.5], [0, 0.5], [0, 0.96]]])
    metres = module_named("obstacle", trial.room).metres(
        trial.room, Walk.of(trial).states[:1], places, STANDARD_PROTOCOL
    )
    assert metres.ravel() == pytest.approx([0.614, 0.614, 0])  # as from a cube's centre, 0.5 m from its face


@pytest.mark.parametrize("column", ["frame", "Trial order", "block", "rotation", "vx"])
def test_a_column_that_would_change_the_room_is_refused(tmp_path, column):
    with pytest.raises(modvr.InputError, match=f"the column '{column}' cannot be used"):
        loaded(tmp_path, walk(), room().assign(**{column: lambda rows: rows.index % 2}))


def test_words_and_sizes_that_change_nothing_are_named_once(tmp_path):
    things = room().assign(material="wood", number=lambda rows: rows.index + 1, size=0.3, empty="")
    text = said(loaded(tmp_path, [walk(1), walk(2)], things))
    assert [
        text.count(words)
        for words in ("'material'; it is not used", "'number'", "a size that its path", "empty")
    ] == [1, 1, 1, 0]


def test_a_target_cannot_be_oblong(tmp_path):
    with pytest.raises(modvr.InputError, match=r"line 2: .*a target is a sphere"):
        loaded(tmp_path, walk(), "kind,x,y,width,depth\ntarget,0,0,1,2\n")


def test_a_floor_given_by_its_corner_is_told_its_centre(tmp_path):
    shifted = walk().assign(x=lambda rows: rows.x + 4.5, y=lambda rows: rows.y + 3)
    with pytest.raises(modvr.InputError, match=r"give its centre; if 0, 0 is its corner, write 4\.5, 3"):
        loaded(tmp_path, shifted, "kind,x,y,width,depth\nfloor,0,0,9,6\n")
