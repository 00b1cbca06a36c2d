"""What makes the picture read: footprints, shading, the ghost, and what is left out."""

from contextlib import closing

import numpy as np
import pytest

from modvr.core.contact import footprints
from modvr.core.protocol import STANDARD_PROTOCOL
from modvr.render.painter import Painter
from modvr.replay import palette
from modvr.replay.aim import Focus
from modvr.replay.view import Camera, Layer, Layout, View
from tests.helpers import coloured, replay_of, straight_trial, training

SIZE = (640, 480)
PERSON, AGENT = palette.WALKERS.values()


@pytest.fixture(scope="module")
def pane():
    """The first pane of a frame, and its pixels."""

    def paint(replay, t, layout=Layout.PERSON, layers=frozenset(), handles=False, **view):
        shown = View(layout, layers=layers, **view)
        composition = painter.compose(replay, replay.frame_at(t), shown, SIZE, handles=handles)
        return composition.panes[0], painter.pixels(composition)[..., :3].copy()

    with closing(Painter()) as painter:
        yield paint


def inside(pane, mask):
    """The x and y of some pixels of a pane."""
    places = np.argwhere(mask)[:, ::-1] + 0.5
    return places[[pane.box.holds(*place) for place in places]]


@pytest.mark.parametrize("targets", [0, 1])
def test_a_footprint_ends_where_contact_begins(pane, targets):
    replay = replay_of(straight_trial([(0, 2)], targets))
    found, picture = pane(replay, 0, camera=Camera.TOP, focus=Focus(0, 2, 0.6))
    pixels = inside(found, coloured(picture, palette.TARGET if targets else palette.OBSTACLE))
    sides = np.abs(found.point(pixels.max(axis=0)) - found.point(pixels.min(axis=0)))
    (half_widths,) = footprints(replay.trial.room, STANDARD_PROTOCOL).half_widths
    assert sides == pytest.approx(2 * half_widths, abs=0.01)


def test_a_footprint_is_filled_in_only_if_its_object_was_touched(pane):
    (reach, _), *_ = footprints(straight_trial([(0, 0)]).room, STANDARD_PROTOCOL).half_widths
    replay = replay_of(straight_trial([(-1, reach - 0.02), (1, reach + 0.02)]))
    found, picture = pane(replay, 10, camera=Camera.TOP, focus=Focus(0, 0, 1.5))
    columns, rows = found.pixel(np.array([(x, 1.8 * reach, 0) for x in (-1, 1)])).astype(int).T
    touched, missed = picture[rows, columns].astype(int) @ [1, 0, -1]
    assert touched > 50 > missed


def test_close_up_a_cubes_faces_differ_and_a_sphere_is_round(pane):
    view = {"orbit": (45, 30), "focus": Focus(1.86, 3.86, 1.6)}
    cube = replay_of(straight_trial([(0, 2)]))
    found, picture = pane(cube, 0, **view)
    middles = cube.trial.room.centres[0] + cube.trial.room.half_extents[0] * np.diag([-1, -1, 1])
    columns, rows = found.pixel(middles).astype(int).T
    assert coloured(picture, palette.OBSTACLE)[rows, columns].all()
    assert np.diff(np.sort(picture[rows, columns, 0])).min() > 12

    found, picture = pane(
        replay_of(straight_trial([(0, 2)], 1)), 0, camera=Camera.TOP, focus=Focus(0, 2, 0.4)
    )
    pixels = inside(found, picture[..., 0] < 120)
    radii = np.linalg.norm(pixels - found.pixel(np.array([0, 2, 0])), axis=1)
    edge = np.ptp(found.pixel(np.array([(0, 2, 0), (0.17, 2, 0)])), axis=0).max()  # within the footprint
    radii = radii[radii < edge]
    assert len(radii) / (np.pi * radii.max() ** 2) > 0.985


def test_stalks_are_left_out_in_first_person(pane):
    replay = replay_of(straight_trial([(2, 0.5)]))
    redness = []
    for camera in (Camera.FOLLOW, Camera.FIRST_PERSON):
        found, picture = pane(replay, 4, camera=camera)
        column, row = found.pixel(np.array([2, 0.5, 0.7])).astype(int)
        redness.append((picture[row, column - 2 : column + 3].astype(int) @ [1, 0, -1]).max())
    assert redness[0] > 40 > redness[1]


def test_two_walkers_in_one_place_stay_two(pane):
    replay = replay_of(straight_trial(), training())
    t = replay.agent.span[0]
    places = [walker.pose.head[:2] for walker in replay.frame_at(t).walkers.values()]
    assert places[0] == pytest.approx(places[1], abs=0.02)
    found, picture = pane(replay, t, Layout.TOGETHER)
    warm = picture.astype(int) @ [1, 0, -1] > 90
    assert min(len(inside(found, warm)), len(inside(found, coloured(picture, AGENT)))) > 100


def test_handles_are_drawn_only_with_a_tool_in_hand(pane):
    replay = replay_of(straight_trial(), training())
    slide, editing = (pane(replay, 6, Layout.AGENT, handles=handles) for handles in (False, True))
    dotted = pane(replay, 6, Layout.AGENT, frozenset({Layer.WAYPOINTS}))
    start = slide[0].pixel(np.append(replay.agent.run.route[0], 0))
    rings = [
        (np.linalg.norm(inside(found, coloured(picture, AGENT)) - start, axis=1) < 20).sum()
        for found, picture in (slide, dotted, editing)
    ]
    assert rings[0] == rings[1] == 0 and rings[2] > 10
