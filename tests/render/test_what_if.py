"""After a change: the ghost of the fitted run, where things were, and the words for it."""

from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from modvr import Parameters
from modvr.core.kinds import TARGET
from modvr.render import captions
from modvr.render.painter import Painter
from modvr.replay import palette
from modvr.replay.edits import Edit
from modvr.replay.view import Camera, Layer, Layout, View
from modvr.replay.what_if import what_changed
from tests.helpers import TYPICAL, replay_of, straight_trial, training

TRIAL = straight_trial([(1.5, 1.2), (0, 0.1), (-1, -1.5)], 1)
UNCHANGED = Edit.none(TRIAL.room)
ABOVE = View(Layout.AGENT, Camera.TOP, whole_floor=True)


def tuned(**modules):
    return replace(UNCHANGED, parameters=Parameters.of(**TYPICAL.values | modules))


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (UNCHANGED, ""),
        (tuned(obstacle=(0, 0.68)), "obstacle r −7 → 0"),
        (tuned(target=(3.004, 0.9)), "target r 3 → 3.004, target γ 0.77 → 0.90"),
        (replace(UNCHANGED, eta=2.5), "η 1 → 2.5"),
        (UNCHANGED.with_object_moved(1, np.ones(2)), "edited room: 1 obstacle moved"),
        (UNCHANGED.with_object_resized(0, 1), "edited room: 1 target resized"),
        (UNCHANGED.without_object(1).without_object(2), "edited room: 2 obstacles removed"),
        (UNCHANGED.with_object(9, np.ones(2), TARGET), "edited room: 1 target added"),
        (UNCHANGED.without_waypoint(3).with_start(np.ones(2)), "edited room: path changed, start moved"),
        (UNCHANGED.with_random_room(1, 4), "edited room: another layout"),
    ],
)
def test_each_kind_of_change_is_put_in_words(edit, words):
    assert what_changed(edit, TRIAL.room, training().fit) == words


def test_a_caption_counts_the_changes_that_it_has_no_room_for_and_its_detail_has_them_all():
    edit = tuned(target=(1, 0.5), obstacle=(0, 0.68)).without_object(0)
    replay = replay_of(TRIAL, training(), edits=(edit,))
    heading = captions.heading("agent", replay, replay.frame_at(3), View())
    assert heading.warning == "target r 3 → 1 and 2 more · edited room"
    assert "obstacle r −7 → 0 · edited room: 1 target removed" in heading.detail


def test_the_ghost_is_the_fitted_run_from_the_change_on_and_never_in_another_room():
    replay = replay_of(TRIAL, training(), edits=(replace(tuned(obstacle=(0, 0.68)), t=2.0),))
    fitted = replay_of(TRIAL, training()).agent.whole_route
    assert replay.ghost_at(1.9) is None
    np.testing.assert_array_equal(replay.ghost_at(2).whole_route, fitted)
    assert replay.agent.whole_route.tolist() != fitted.tolist()
    assert replay_of(TRIAL, training(), edits=(UNCHANGED.with_random_room(1, 4),)).ghost_at(5) is None


def test_the_picture_has_the_ghosts_trail_and_a_moved_objects_former_place():
    replay = replay_of(TRIAL, training(), edits=(UNCHANGED.with_object_moved(1, np.array([0, 2.5])),))
    frame = replay.frame_at(replay.duration_s)
    with closing(Painter()) as painter:
        plain = painter.paint(
            replay, frame, replace(ABOVE, layers=frozenset({Layer.TRAIL})), (900, 800)
        ).copy()
        composition = painter.compose(replay, frame, ABOVE, (900, 800))
        haunted = painter.pixels(composition)[..., :3].astype(int)

        def near(picture, place):
            x, y = composition.panes[0].pixel(np.append(place, 0)).round().astype(int)
            return picture[y - 8 : y + 9, x - 8 : x + 9, :3].reshape(-1, 3)

        route = replay.ghost_at(0).whole_route
        swerve = route[np.abs(route[:, 1]).argmax()]
        gray = [
            (np.abs(near(one, swerve) - palette.rgb(palette.GHOST)) < 30).all(axis=1).any()
            for one in (plain, haunted)
        ]
        assert gray == [False, True]
        redness = [np.median(near(one, [0, 0.1]) @ [1, -1, 0]) for one in (plain, haunted)]
        assert redness[1] > redness[0] + 20
