import signal
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

import modvr
from modvr.core.geometry import unit
from modvr.irl.method import Method
from modvr.render import captions
from modvr.render.arrangement import arrange
from modvr.render.painter import Painter
from modvr.render.surfaces import tiles
from modvr.replay import palette
from modvr.replay.aim import Focus
from modvr.replay.replay import Replay
from modvr.replay.scenario import Scenario
from modvr.replay.view import Camera, Layer, Layout, SurfaceStyle, View
from tests.helpers import coloured, middle, replay_of, straight_trial, training

SIZE = (800, 600)
AS_A_PLAN = {"whole_floor": True, "orbit": (90, 45)}
"""With x to the right and the walls in view, for `on_floor` to measure against."""
PERSON, AGENT = palette.WALKERS.values()


@pytest.fixture(scope="module")
def painter():
    with closing(Painter()) as painter:
        yield painter


@pytest.fixture
def panes(painter):
    def paint(replay, t, size=SIZE, **view):
        if view.get("camera") is Camera.TOP:
            view = AS_A_PLAN | view
        picture = painter.paint(replay, replay.frame_at(t), View(**view), size)
        return [picture[box.region].copy() for box in arrange(replay, View(**view), size).panes.values()]

    return paint


@pytest.fixture
def lopsided():
    """The walker meets a target on the path; another is on the left, and an obstacle on the right."""
    return replay_of(straight_trial([(-1, 0), (2, 1.5), (2, -2.5)], targets=2))


def on_floor(pane, mask):
    """Where some pixels of a top view are in the room, measured against the walls."""
    rows, columns = np.nonzero(pane[..., :3].min(axis=-1) > 150)
    x, y = middle(mask)
    shares = (x - columns.min()) / (np.ptp(columns) + 1) - 0.5, 0.5 - (y - rows.min()) / (np.ptp(rows) + 1)
    return np.array(shares) * (8.534 + 0.18, 7.315 + 0.18)


def test_everything_is_where_the_data_says(panes, lopsided):
    (pane,) = panes(lopsided, 6, camera=Camera.TOP, layers=frozenset())
    for colour, place in ((PERSON, (0.6, 0)), (palette.OBSTACLE, (2, -2.5)), (palette.GOAL, (3, 0))):
        assert on_floor(pane, coloured(pane, colour)) == pytest.approx(place, abs=0.07)
    left_half = np.arange(len(pane))[:, None] < 0.45 * len(pane)
    assert on_floor(pane, coloured(pane, palette.TARGET) & left_half) == pytest.approx((2, 1.5), abs=0.07)


@pytest.mark.parametrize("camera", [Camera.FOLLOW, Camera.FIRST_PERSON])
def test_nothing_is_mirrored_from_the_walkers_side(panes, lopsided, camera):
    (pane,) = panes(lopsided, 4.5, (1000, 500), camera=camera)
    target, goal, obstacle = (
        middle(coloured(pane, c))[0] for c in (palette.TARGET, palette.GOAL, palette.OBSTACLE)
    )
    assert target < goal < obstacle and goal == pytest.approx(500, abs=15)
    assert coloured(pane, PERSON).any() == (camera is Camera.FOLLOW)


@pytest.mark.parametrize("camera", [Camera.OVERVIEW, Camera.TOP])
@pytest.mark.parametrize("size", [(1280, 720), (640, 640), (500, 900), (1500, 400), (1067, 745)])
@pytest.mark.parametrize("layout", [Layout.SIDE_BY_SIDE, Layout.TOGETHER])
def test_the_whole_floor_fills_its_pane_and_is_never_cropped(panes, samples, camera, size, layout):
    replay = replay_of(samples[9], training())
    for pane in panes(replay, 5, size, camera=camera, layout=layout, whole_floor=True):
        room = np.abs(pane[..., :3] - palette.rgb(palette.DARK.background)).max(axis=-1) > 20
        spans = [room.any(axis=axis) for axis in (0, 1)]
        assert not any(span[0] or span[-1] for span in spans)
        assert max(span.mean() for span in spans) > 0.9  # the rest is a margin, and room for a head


def test_an_object_bursts_on_contact_and_returns_on_going_back(panes):
    replay = replay_of(straight_trial([(-1, 0)], targets=1))
    touch = replay.trial.contact_times[0]
    before, during, after, again = (
        panes(replay, touch + dt, layers=frozenset())[0] for dt in (-2, 0.3, 3, -2)
    )
    above = np.arange(len(before))[:, None] < middle(coloured(before, palette.TARGET))[1] + 30
    spread = [np.argwhere(coloured(pane, palette.TARGET) & above)[:, 1].std() for pane in (before, during)]
    assert spread[1] > 2 * spread[0]
    assert not (coloured(after, palette.TARGET) & above).any()
    assert (before != again).mean() < 1e-3


def test_side_by_side_each_pane_has_its_own_walker_and_together_has_both(panes, samples):
    replay = replay_of(samples[9], training())
    shown = [[coloured(pane, colour).sum() > 40 for colour in (PERSON, AGENT)] for pane in panes(replay, 12)]
    assert shown == [[True, False], [False, True]]
    (both,) = panes(replay, 12, layout=Layout.TOGETHER)
    assert coloured(both, PERSON).sum() > 40 and coloured(both, AGENT).sum() > 40


def test_there_is_a_gaze_ray_only_where_there_is_gaze(panes, samples):
    seeing, blind = samples[9], replace(samples[9], track=replace(samples[9].track, gaze=None))
    assert [coloured(panes(replay_of(trial), 9)[0], palette.GAZE).any() for trial in (seeing, blind)] == [
        True,
        False,
    ]


def test_the_value_layer_lies_the_right_way_round(panes):
    trial = straight_trial([(2, -1.5)])
    given = (training(modvr.Parameters.of(obstacle=(reward, 0.85))) for reward in (0, -5))
    plain, valued = (
        panes(
            replay_of(trial, one), 0, camera=Camera.TOP, layout=Layout.PERSON, layers=frozenset({Layer.VALUE})
        )[0]
        for one in given
    )
    reddened = plain[..., 2].astype(int) - valued[..., 2] > 90
    assert on_floor(plain, reddened) == pytest.approx((2, -1.5), abs=0.1)


@pytest.mark.parametrize(
    "view",
    [
        View(),
        View(Layout.TOGETHER, layers=frozenset(Layer)),
        View(camera=Camera.TOP, focus=Focus(1, -0.5, 2)),
        View(Layout.SURFACES),
        View(orbit=(200, 15), zoom=3.0),
        View(camera=Camera.FIRST_PERSON),
    ],
)
@pytest.mark.slow
def test_redrawing_only_what_moved_gives_the_full_picture(painter, samples, view):
    replay = replay_of(samples[9], training())
    for times in (np.arange(0, 9, 0.23), [20, 3, 3, 14.2]):
        for t in times:
            pieced = painter.paint(replay, replay.frame_at(t), view, SIZE).astype(int)
        painter.paint(replay, replay.frame_at(0), view, (100, 100))  # a new size starts afresh
        difference = np.abs(pieced - painter.paint(replay, replay.frame_at(t), view, SIZE))
        # Rounding may move an edge past one of a pixel's four samples, and no more.
        assert difference.max() <= 64 and (difference > 2).mean() < 5e-4


@pytest.mark.parametrize("camera", list(Camera))
def test_a_single_sample_with_no_room_can_be_drawn(panes, camera):
    track = modvr.Track(np.zeros(1), np.zeros((1, 2)))
    (pane,) = panes(
        replay_of(modvr.Trial(None, "$x$ <b>", None, modvr.Room(), track, np.empty(0))), 0, camera=camera
    )
    assert (pane[..., :3].min(axis=-1) > 150).mean() > 0.4


def test_a_walk_far_from_the_origin_fills_its_floor(panes, tmp_path):
    (tmp_path / "a.trial.json").write_text('{"format": "modvr-trial"}')
    (tmp_path / "a.track.csv").write_text("t,x,y\n0,13,20\n2,15,21\n")
    for camera in (Camera.TOP, Camera.OVERVIEW):
        (pane,) = panes(replay_of(modvr.load(tmp_path)[0]), 1, camera=camera, layers=frozenset())
        assert middle(coloured(pane, PERSON)) == pytest.approx(np.divide(pane.shape[1::-1], 2), abs=80)


@pytest.mark.parametrize("name", ["binary-reward", "bayesian"])
def test_figure_route_and_cloud_have_their_models_colour(panes, samples, name):
    method = Method(name)
    replay = Replay(Scenario(samples[9], method=method).fitted(samples.trials[9:12]))
    drawn = [
        panes(replay, 12, layout=Layout.AGENT, layers=frozenset(layers))[0]
        for layers in ([], [Layer.TRAIL], [Layer.CLOUD])
    ]
    figure, with_route, with_cloud = (coloured(pane, method.definition.colour).sum() for pane in drawn)
    assert 40 < figure < min(with_route, with_cloud)
    assert not any(coloured(pane, AGENT).any() for pane in drawn)


def test_the_surfaces_fill_the_picture_on_one_scale_over_their_colour_bar(painter):
    parameters = modvr.Parameters.of(target=(1, 0.85), obstacle=(-12, 0.85), path=(1, 0.9))
    replay = replay_of(straight_trial([(1, 1.5), (1, -1.5)], targets=1), training(parameters))

    def strong(**style):
        """How many pixels of the target's tile, the obstacle's and the bar are deep blue, and deep red."""
        view = View(Layout.SURFACES, surfaces=SurfaceStyle(**style))
        places = arrange(replay, view, SIZE)
        boxes = tiles(*places.panes.values(), places.scale, replay.surface_names, None)
        picture = painter.paint(replay, replay.frame_at(1), view, SIZE)
        parts = (picture[box.region] for box in (boxes["target"], boxes["obstacle"], places.colour_bar))
        return [[coloured(part, end).sum() > 20 for end in ("#33569f", "#b5232b")] for part in parts]

    assert strong() == [[False, False], [False, True], [True, True]]
    assert strong(shared_scale=False) == [[True, False], [False, True], [True, True]]


def test_ctrl_c_in_the_middle_of_drawing_is_an_ordinary_interrupt(painter, lopsided):
    composition = painter.compose(lopsided, lopsided.frame_at(1), View(), (320, 240))
    renderer = composition.scenes[0].renderer
    observer = renderer.AddObserver("StartEvent", lambda *_: signal.raise_signal(signal.SIGINT))
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            painter.pixels(composition)
    finally:
        signal.signal(signal.SIGINT, handler)
        renderer.RemoveObserver(observer)


class TestGaze:
    @pytest.fixture
    def replay(self):
        """The head faces along the path; the eyes hold a named target on its left, and blink at 3 s."""
        trial = straight_trial([(2, 1.5), (2, -2.5)], targets=1)
        t = np.arange(0, 6, 0.02)
        heads = trial.track.head_at(t)
        directions = np.where((t < 3)[:, None], unit(trial.room.centres[0] - heads), np.nan)
        track = modvr.Track(
            t, heads[:, :2], heads[:, 2], np.tile([0, 0, 0, 1.0], (len(t), 1)), modvr.Gaze(t, directions)
        )
        return replay_of(replace(trial, track=track, room=replace(trial.room, names=("Lamp", ""))))

    def test_the_ray_lights_its_object_and_both_go_in_a_blink(self, panes, replay):
        (open_eyes,), (blink,) = (panes(replay, t, camera=Camera.TOP) for t in (2, 3.5))
        assert on_floor(open_eyes, coloured(open_eyes, palette.LIT)) == pytest.approx((2, 1.5), abs=0.07)
        assert on_floor(open_eyes, coloured(open_eyes, palette.GAZE)) == pytest.approx((0.3, 0.85), abs=0.35)
        assert not (coloured(blink, palette.LIT) | coloured(blink, palette.GAZE)).any()
        assert [captions.heading("person", replay, replay.frame_at(t), View()).status for t in (2, 3.5)] == [
            "Lamp",
            "",
        ]

    @pytest.mark.parametrize(
        "view", [{"camera": Camera.FIRST_PERSON}, {"layers": frozenset({Layer.GAZE, Layer.INSET})}]
    )
    def test_the_white_cross_is_on_the_object_from_inside_the_head(self, painter, replay, view):
        places = arrange(replay, View(**view), (1400, 900))
        box = places.inset or places.panes["person",]
        seeing, blink = (
            painter.paint(replay, replay.frame_at(t), View(**view), (1400, 900))[box.region].copy()
            for t in (2.9, 3.1)
        )
        cross = middle(seeing[..., :3].min(axis=-1) == 255)
        assert (
            cross == pytest.approx(middle(coloured(seeing, palette.LIT)), abs=4)
            and cross[0] < 0.4 * box.width
        )
        assert blink[..., :3].min(axis=-1).max() < 255

    @pytest.mark.parametrize("layer", [Layer.HEAT_MAP, Layer.SCAN_PATH])
    def test_the_heat_map_and_scan_path_mark_where_the_eyes_were(self, panes, replay, layer):
        (plain,), (marked,) = (
            panes(replay, 5, camera=Camera.TOP, layers=frozenset(layers)) for layers in ([], [layer])
        )
        assert on_floor(plain, np.abs(plain.astype(int) - marked).max(axis=-1) > 20) == pytest.approx(
            (1.85, 1.45), abs=0.15
        )
