import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import modvr
from modvr.io.load import Reading, sample_folder
from modvr.io.origin import Origin
from modvr.io.profile import Profile
from modvr.io.room_table import read_room
from modvr.irl.method import PAPER, Method
from modvr.replay.edits import Edit
from modvr.replay.replay import Replay
from modvr.replay.talk import MissingPluginError, Talk, sample_talk
from modvr.replay.talk_format import read_talk, write_talk
from tests.helpers import ROOT, assert_same_trial, data_lines, write_data

FORMATS = ROOT / "tests" / "formats"


def test_the_sample_talk_is_written_back_as_it_was_read(tmp_path):
    talk = read_talk(sample_talk())
    write_talk(talk, tmp_path / "a.modvr")
    assert (tmp_path / "a.modvr").read_text(encoding="utf-8") == sample_talk().read_text(encoding="utf-8")
    assert len(talk.bookmarks) == 8 and not talk.study.cautions


def test_version_1_opens_whole():
    talk = read_talk(FORMATS / "session-1.modvr")
    scenario, (mark,) = talk.shown.scenario, talk.bookmarks
    (edit,) = scenario.edits
    assert (edit.t, edit.eta, edit.start, edit.parameters.values) == (1.5, 2, (0.5, 0.25), {"path": (4, 0.9)})
    assert (edit.ids, edit.room.objects[:, :2].tolist()) == ((7,), [[1, 1]])
    assert (scenario.manner.seed, scenario.training.fit.parameters["path"].reward) == (3, 6)
    assert (mark.view.caption, mark.t, mark.film_s, mark.view.orbit) == ("Zoë's turn", 2, 4, (30, 40))
    assert scenario.method.protocol.published and scenario.training.fit.protocol.published
    assert mark.scenario.method.protocol.published
    assert Replay(scenario).frame_at(2).walkers["agent"].room is edit.room


def test_a_session_finds_data_that_moved_with_it_or_stayed_and_else_says_so(tmp_path):
    write_data(tmp_path / "a" / "data" / "1_1_1.data")
    write_talk(
        Talk.of(Origin((tmp_path / "a" / "data",)), PAPER), path := tmp_path / "a" / "talks" / "t.modvr"
    )
    assert read_talk(shutil.copy(path, tmp_path / "t.modvr")).study[0].trial == 1
    (tmp_path / "a").rename(tmp_path / "b")
    assert read_talk(tmp_path / "b" / "talks" / "t.modvr").study[0].trial == 1
    with pytest.raises(modvr.InputError, match="its data is not at"):
        read_talk(tmp_path / "t.modvr")
    (tmp_path / "b" / "data" / "1_1_1.data").rename(tmp_path / "b" / "data" / "9_9_9.data")
    assert read_talk(tmp_path / "t.modvr", [tmp_path / "b"]).shown.scenario.trial.subject == 9

    changed = read_talk(tmp_path / "t.modvr", [write_data(tmp_path / "c" / "1_1_1.data", data_lines(y=0.1))])
    assert "has changed since" in str(changed.study.cautions[0])
    with pytest.raises(modvr.InputError, match="has no such walks"):
        read_talk(tmp_path / "t.modvr", [write_data(tmp_path / "d" / "2_1_1.data", data_lines(y=0.1))])


@pytest.mark.parametrize("paired", [False, True])
def test_an_unsaved_profile_and_an_attached_room_are_kept(tmp_path, paired):
    folder = FORMATS / "laboratory"
    table, room = (
        shutil.copy(folder / "ann_2_4.csv", tmp_path / "ann_2_4.csv"),
        read_room(folder / "room.json"),
    )
    origin = Origin((table,), Reading(profile=Profile.read(folder / "lab.profile.toml")), paired)
    talk = Talk.of(origin.with_room(origin.load()[0], room), PAPER)
    write_talk(talk, tmp_path / "a.modvr")
    assert_same_trial(read_talk(tmp_path / "a.modvr").study[0], talk.study[0])
    assert len(talk.study[0].room.objects)


def with_scenario(talk, scenario):
    return replace(talk, shown=replace(talk.shown, scenario=scenario))


def final_route(scenario):
    replay = Replay(scenario)
    replay.frame_at(replay.duration_s)
    return replay.agent.track.position.tolist()


def test_a_crowd_reopens_with_its_profile_and_its_edited_movers(shared, tmp_path):
    profile = Profile.read(ROOT / "examples" / "profiles" / "citr.profile.toml")
    talk = Talk.of(Origin((shared / "data" / "crowds" / "citr",), Reading(profile=profile)), PAPER)
    trial = next(one for one in talk.study if one.room.of_kind("vehicle").any())
    room = trial.room
    edit = (
        Edit.none(room)
        .without_object(0)
        .with_object_moved(1, room.objects[1, :2] + 0.5)
        .with_object_resized(2, 1.5)
        .with_object(99, np.array(room.centre), room.kinds[0])
        .with_waypoint_moved(0, room.goal - 1)
    )
    scenario = replace(talk.shown.scenario, trial=trial, edits=(edit,)).fitted(talk.study.trials)
    write_talk(with_scenario(talk, scenario), path := tmp_path / "crowd.modvr")
    read = read_talk(path).shown.scenario
    (kept,) = read.edits
    times = np.linspace(0, 8, 9)
    assert (read.trial.name, kept.ids, kept.room.kinds) == (trial.name, edit.ids, room.kinds)
    np.testing.assert_array_equal(
        kept.room.placement_at(times).position, edit.room.placement_at(times).position
    )
    np.testing.assert_array_equal(kept.room.half_extents, edit.room.half_extents)
    assert final_route(read) == final_route(scenario)
    assert path.stat().st_size < 20_000  # no track is copied


def test_a_scripts_module_is_stored_by_name_and_must_be_given_again(tmp_path):
    method = Method(modules=(modvr.Module("lamp", -1, lambda room, places: np.hypot(*places.T)),))
    talk = Talk.of(Origin((sample_folder() / "S1",)), method)
    scenario = talk.shown.scenario.fitted(talk.study.trials)
    write_talk(with_scenario(talk, scenario), path := tmp_path / "lamp.modvr")
    with pytest.raises(MissingPluginError, match="needs the module 'lamp', from a script"):
        read_talk(path)
    read = read_talk(path, method=method).shown.scenario
    assert read.method == method and final_route(read) == final_route(scenario)


def leaves(content, way=()):
    parts = (
        content.items()
        if isinstance(content, dict)
        else enumerate(content)
        if isinstance(content, list)
        else ()
    )
    for key, value in parts:
        yield (*way, key)
        yield from leaves(value, (*way, key))


ORIGINAL = (FORMATS / "session-1.modvr").read_text(encoding="utf-8")


@pytest.mark.parametrize("value", [None, -1, 0, 1e300, "x", [], {}, True])
def test_any_spoilt_value_gives_a_clear_error_or_a_session_that_plays(tmp_path, value):
    shutil.copytree(FORMATS / "session", tmp_path / "session")
    for *way, last in leaves(json.loads(ORIGINAL)):
        content = part = json.loads(ORIGINAL)
        for key in way:
            part = part[key]
        part[last] = value
        (path := tmp_path / "a.modvr").write_text(json.dumps(content))
        try:
            talk = read_talk(path)
        except modvr.InputError:
            continue
        replay = Replay(talk.shown.scenario.fitted(talk.study.trials))
        assert all(np.isfinite(one.pose.head).all() for one in replay.frame_at(3).walkers.values())


@given(st.text(max_size=200))
def test_any_caption_comes_back_as_typed(tmp_path_factory, caption):
    talk, path = read_talk(FORMATS / "session-1.modvr"), tmp_path_factory.mktemp("talk") / "a.modvr"
    write_talk(replace(talk, shown=replace(talk.shown, view=replace(talk.shown.view, caption=caption))), path)
    assert read_talk(path).shown.view.caption == caption
