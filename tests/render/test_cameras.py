import numpy as np
import pytest

import modvr
from benchmarks.framing import framing_of, framings, project
from modvr.irl.fit import why_unusable
from modvr.irl.method import Method
from modvr.render.arrangement import arrange
from modvr.render.cameras import focus_of, panned, shot_for, zoomed
from modvr.replay.aim import Focus, at_height
from modvr.replay.edits import Edit
from modvr.replay.replay import Replay
from modvr.replay.scenario import Guest
from modvr.replay.talk_format import read_talk, write_talk
from modvr.replay.view import Camera, Layout, Look, View
from tests.helpers import ROOT, replay_of, straight_trial, training

FIXED = [Camera.OVERVIEW, Camera.TOP]
ASPECTS = [0.4, 0.82, 1.0, 16 / 9, 3.5]


@pytest.fixture(scope="module")
def replay(samples):
    return replay_of(samples[9], training())


def seen(replay, view, aspect, points):
    """Where points are in the picture, in halves of its shorter side."""
    shot = shot_for(replay, view, replay.frame_at(0).walkers["person"], aspect)
    return project(shot, np.array(points, dtype=float), aspect) * [aspect, 1] / min(aspect, 1)


def test_the_studys_walks_fill_the_frame_and_none_is_cut_off(study):
    """`benchmarks/framing.py` measures all 448."""
    found = list(framings(study.trials[::14], study))
    assert len(found) == 32 and max(one.reach for one in found) <= 1
    assert np.median([one.bodies_span for one in found]) >= 0.4
    assert np.quantile([one.span for one in found], 0.05) >= 0.4


@pytest.mark.parametrize(("folder", "name"), [("citr", "citr"), ("eth-hotel", "eth")])
def test_a_walk_in_a_crowd_is_whole_and_its_walker_large(shared, folder, name):
    profile = ROOT / "examples" / "profiles" / f"{name}.profile.toml"
    crowd = modvr.load(shared / "data" / "crowds" / folder, profile=profile)
    given = training(modvr.Parameters.of(person=(-3, 0.8), goal=(700, 0.99)))
    trials = [trial for trial in crowd.trials[::12] if not why_unusable(trial, Method())]
    found = [framing_of(replay_of(trial, given), View()) for trial in trials]
    assert len(found) > 15 and max(one.reach for one in found) <= 1
    assert np.median([one.figure for one in found]) > 0.1


@pytest.mark.parametrize("camera", FIXED)
@pytest.mark.parametrize("size", [(1280, 720), (640, 640), (500, 900), (1500, 400)])
@pytest.mark.parametrize("layout", [Layout.SIDE_BY_SIDE, Layout.TOGETHER])
def test_a_walk_is_whole_and_near_the_edges_at_any_size(replay, camera, size, layout):
    assert 0.85 < framing_of(replay, View(layout, camera), size).reach <= 1


def test_an_agent_that_strays_is_kept_in_every_pane():
    trial = straight_trial([(0, 0.2)], 1)
    strayed = replay_of(trial, training(), edits=(Edit.none(trial.room).with_start(np.array([-3.8, 3.2])),))
    assert framing_of(strayed, View()).reach <= 1
    person, agent = (focus_of(strayed, View(), role, 1.0) for role in ("person", "agent"))
    assert person == agent != focus_of(replay_of(trial, training()), View(), "agent", 1.0)


def test_no_edit_moves_the_camera_while_the_whole_floor_is_framed(replay):
    room = replay.trial.room
    edited = replay_of(
        replay.trial, training(), edits=(Edit.none(room).with_object_moved(0, room.bounds[1]),)
    )
    view = View(whole_floor=True)
    assert focus_of(edited, view, "agent", 1.0) == focus_of(replay, view, "agent", 1.0)
    assert np.abs(seen(replay, view, 1.0, at_height(room.corners, 0))).max() <= 1


@pytest.mark.parametrize("camera", FIXED)
def test_a_moved_camera_shows_the_same_place_the_same_way_up_at_any_aspect(replay, camera):
    view = zoomed(replay, View(camera=camera), "person", 0.82, 3, np.array([1.5, -1.0]))
    points = [(1.5, -1, 0), (1.9, -0.8, 1.5), (1.0, -1.2, 0.5)]
    in_the_window = seen(replay, view, 0.82, points)
    assert np.abs(in_the_window[0]).max() < 1
    for aspect in ASPECTS:
        assert seen(replay, view, aspect, points) == pytest.approx(in_the_window, abs=1e-6)


@pytest.mark.parametrize("camera", FIXED)
def test_zooming_and_panning_keep_the_floor_under_the_pointer(replay, camera):
    home = View(camera=camera)
    place, other = np.array([1.5, -1.0]), np.array([0.5, 0.3])
    before = seen(replay, home, 1.3, at_height(np.array([place, other]), 0))
    closer = seen(replay, zoomed(replay, home, "person", 1.3, 2, place), 1.3, [(*place, 0), (*other, 0)])
    assert closer[0] == pytest.approx(before[0], abs=1e-6)
    assert np.hypot(*np.diff(closer, axis=0)[0]) == pytest.approx(
        2 * np.hypot(*np.diff(before, axis=0)[0]), rel=0.1
    )
    dragged = panned(replay, home, "person", 1.3, other - place)
    assert seen(replay, dragged, 1.3, [(*place, 0)])[0] == pytest.approx(before[1], abs=1e-6)


@pytest.mark.parametrize("camera", FIXED)
def test_the_room_lies_one_way_whatever_the_panes_and_the_pictures_shape(replay, camera):
    trial = replay.trial
    ways = set()
    for guests in range(3):
        among = replay_of(trial, training(), guests=(Guest(trial, Method(), training()),) * guests)
        for size in [(1058, 745), (1920, 1080), (1024, 768), (600, 1000)]:
            for view in (
                View(Layout.PERSON, camera),
                View(camera=camera, caption="A", look=Look(large=True)),
            ):
                box = next(iter(arrange(among, view, size).panes.values()))
                shot = shot_for(among, view, among.frame_at(0).walkers["person"], box.aspect)
                ways.add((shot.forward, shot.up))
    assert len(ways) == 1


@pytest.mark.parametrize(("guests", "rows"), [(0, 1), (1, 1), (2, 2)])
def test_panes_stand_the_same_way_in_the_window_and_on_a_slide(replay, guests, rows):
    among = replay_of(replay.trial, training(), guests=(Guest(replay.trial),) * guests)
    for size in [(900, 745), (1058, 745), (1024, 768), (1920, 1080), (2560, 1080)]:
        assert len({box.y for box in arrange(among, View(), size).panes.values()}) == rows


# What was in the middle of each bookmark's pane in the window that wrote the file, half-way to its right edge
# and half-way to its top: x and y, at a height of 0.8 m. Before them is the pane's aspect.
SHOWN_BY_VERSION_1 = [
    (0.822, [-0.61, -1.03], [-0.61, -1.72], [0.39, -1.06]),
    (1.653, [-1.01, -0.37], [0.25, -0.37], [-1.05, 0.84]),
    (0.822, [0.95, -1.17], [0.95, -1.94], [1.89, -1.17]),
    (1.653, [1.93, 0.78], [3.21, 0.78], [1.93, 1.55]),
    (1.826, [0.9, 0.34], [0.38, 1.75], [-0.81, -0.23]),
]


def test_cameras_of_version_1_show_what_they_showed(tmp_path):
    talk = read_talk(ROOT / "tests" / "formats" / "session-1-cameras.modvr")
    *moved, turned, following = talk.bookmarks
    for mark, (aspect, *places) in zip(moved, SHOWN_BY_VERSION_1, strict=True):
        found = seen(Replay(mark.scenario), mark.view, aspect, at_height(np.array(places), 0.8))
        expected = np.array([(0, 0), (0.5 * aspect, 0), (0, 0.5)]) / min(aspect, 1)
        assert found == pytest.approx(expected, abs=0.06)
    assert (turned.view.orbit, turned.view.focus) == ((30, 40), None)
    assert (following.view.zoom, following.view.focus) == (1.5, None)

    write_talk(talk, tmp_path / "new.modvr")
    assert '"centre"' not in (tmp_path / "new.modvr").read_text(encoding="utf-8")
    again = read_talk(tmp_path / "new.modvr")
    assert [mark.view for mark in again.bookmarks] == [mark.view for mark in talk.bookmarks]


@pytest.mark.parametrize("focus", [(0, 0, 0), (0, 0, 1e9), (1e9, 0, 1), (0, np.nan, 1)])
def test_an_impossible_focus_is_refused(focus):
    with pytest.raises(modvr.ModvrError, match="the camera's"):
        Focus(*focus)
