"""Pictures of rooms other than the study's."""

from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

import modvr
from modvr import Fit, Parameters
from modvr.core.geometry import unit
from modvr.core.kinds import Kind
from modvr.core.tasks import Instruction
from modvr.irl.training import Training
from modvr.render import captions, keys
from modvr.render.decision_chart import draw_decision
from modvr.render.layers.objects import bodies, kind_colours
from modvr.render.lettering import draw_heading
from modvr.render.painter import Painter
from modvr.render.placed import Placed
from modvr.render.stage import Detail
from modvr.render.surface_panel import LETTERING, SurfacePainter, tiled_area
from modvr.render.surfaces import tiles
from modvr.replay import palette
from modvr.replay.pace import Alignment
from modvr.replay.scenario import Manner
from modvr.replay.view import Camera, Layer, Layout, SurfaceStyle, View
from tests.helpers import ROOT, coloured, middle, replay_of, training
from tests.render.squares import BENCH, CART, COIN, L_SHAPE, PERSON, TREE, crossing, room_of, trial_in

SIZE = (640, 560)
TOP = View(Layout.PERSON, Camera.TOP, frozenset(), orbit=(90, 45), whole_floor=True)
TO_THE_GOAL = Parameters.of(goal=(100, 0.98))


@pytest.fixture(scope="module")
def painter():
    with closing(Painter()) as painter:
        yield painter


class Picture:
    """A frame's only pane, and where things are in it."""

    def __init__(self, painter, replay, t, view=TOP):
        composition = painter.compose(replay, replay.frame_at(t), view, SIZE)
        self.pane = composition.pane_at(np.divide(SIZE, 2))
        self.pixels = np.zeros((*SIZE[::-1], 4), dtype=np.uint8)
        region = self.pane.box.region
        self.pixels[region] = painter.pixels(composition)[region]

    def place_of(self, colour):
        return self.pane.point(middle(coloured(self.pixels, colour)))

    def sides_of(self, colour):
        rows_and_columns = np.argwhere(coloured(self.pixels, colour))
        ends = rows_and_columns.min(axis=0), rows_and_columns.max(axis=0)
        return np.abs(np.subtract(*(self.pane.point(end[::-1]) for end in ends)))

    def has(self, colour):
        return coloured(self.pixels, colour).any()

    def at(self, *point):
        x, y = self.pane.pixel(np.array(point, dtype=float)).astype(int)
        return self.pixels[y, x, :3]


def test_every_shape_has_its_kinds_colour_place_and_size(painter):
    things = {CART: (-2, 2), TREE: (2, 2), PERSON: (2, -2), COIN: (-2, -2)}
    room = room_of(*things.items(), headings=np.array([np.pi / 2, 0, 0, 0]))
    picture = Picture(painter, replay_of(trial_in(room)), 0)
    for kind, place in things.items():
        assert picture.place_of(kind.colour) == pytest.approx(place, abs=0.07)
    assert picture.sides_of(CART.colour) == pytest.approx((1, 2), abs=0.06)
    assert picture.sides_of(TREE.colour) == pytest.approx((0.4, 0.4), abs=0.06)


def test_a_mover_appears_turns_the_way_it_goes_and_leaves_with_its_shadow(painter):
    replay = replay_of(trial_in(room_of((CART, crossing(3, begins_s=1, ends_s=5)))))
    before, during, after = (Picture(painter, replay, t) for t in (0.9, 4.5, 5.1))
    assert during.place_of(CART.colour) == pytest.approx((3, 1.5), abs=0.07)
    assert during.sides_of(CART.colour) == pytest.approx((1, 2), abs=0.06)
    assert not before.has(CART.colour) and not after.has(CART.colour)
    assert (during.at(2.45, 1.5, 0) < after.at(2.45, 1.5, 0) - 10).all()


def test_another_persons_legs_swing_only_while_they_walk():
    def spread_of_feet(speed, t):
        room = room_of((PERSON, crossing(0, speed=speed)))
        points = bodies(
            Placed.at(room, t), np.ones(1, dtype=bool), kind_colours(room, palette.DARK), Detail.FAR
        ).points
        assert points[:, 2].max() == pytest.approx(1.75, abs=0.02)
        return np.ptp(points[points[:, 2] < 0.3, 1])

    assert spread_of_feet(1.0, 1.25) > 0.6 > 0.3 > spread_of_feet(0.0, 1.25)


def test_what_stays_is_still_there_after_it_is_touched(painter):
    picture = Picture(painter, replay_of(trial_in(room_of((BENCH, (0, 0)), (COIN, (-1.5, 0))))), 5)
    assert coloured(picture.at(0, 0, 0.8)[None], BENCH.colour)
    assert not coloured(picture.at(-1.5, 0, 1.52)[None], COIN.colour)


@pytest.mark.parametrize("view", [View(), View(Layout.TOGETHER, layers=frozenset(Layer))])
def test_redrawing_only_what_moved_leaves_nothing_behind_a_mover(painter, view):
    things = (PERSON, crossing(0)), (CART, crossing(2, ends_s=2)), (COIN, crossing(-1, ends_s=4))
    replay = replay_of(trial_in(room_of(*things)), training(TO_THE_GOAL))
    for t in np.arange(0.2, 4.5, 0.45):
        pieced = painter.paint(replay, replay.frame_at(t), view, SIZE).astype(int)
    painter.paint(replay, replay.frame_at(0), view, (100, 100))  # a new size starts afresh
    difference = np.abs(pieced - painter.paint(replay, replay.frame_at(t), view, SIZE))
    assert difference.max() <= 64 and (difference > 2).mean() < 5e-4


def test_the_glow_follows_a_person_who_is_looked_at(painter):
    trial = trial_in(room_of((PERSON, crossing(3.8, speed=0.5))))
    t = np.arange(0, 6, 0.05)
    heads = trial.track.head_at(t)
    spots = np.column_stack([np.full(len(t), 3.8), 0.5 * (t - 3), np.ones(len(t))])
    track = modvr.Track(t, heads[:, :2], heads[:, 2], gaze=modvr.Gaze(t, unit(spots - heads)))
    replay = replay_of(replace(trial, track=track))
    for when in (1, 5):
        picture = Picture(painter, replay, when, replace(TOP, layers=frozenset({Layer.GAZE})))
        assert picture.place_of(palette.LIT) == pytest.approx((3.8, 0.5 * (when - 3)), abs=0.1)


def test_the_pointer_finds_a_mover_where_it_is_by_any_part_of_it(painter):
    replay = replay_of(trial_in(room_of((TREE, (-2, 2)), (CART, crossing(2, ends_s=4)))))

    def under(t, *point):
        pane = Picture(painter, replay, t, View()).pane
        thing = pane.thing(pane.pixel(np.array(point, dtype=float)))
        return thing and (thing.index, *thing.point[:2].round(3))

    assert under(3, 2.4, 1.9, 1.8) == (1, 2, 1) and under(3, -2, 2, 1.95) == (0, -2, 2)
    assert under(3, 2, -2.9, 0) is None and under(5, 2, 2, 0.9) is None
    frame = replay.frame_at(3)
    assert captions.contribution(replay, frame, frame.walkers["person"], 1) == ["Cart 0, 2.24 m away"]


@pytest.mark.parametrize("layers", [(), (Layer.VALUE,), (Layer.RELIEF,)])
def test_a_floor_ends_at_its_outline(painter, layers):
    replay = replay_of(trial_in(room_of().with_walls(L_SHAPE)), training(TO_THE_GOAL))
    picture = Picture(painter, replay, 0, replace(TOP, layers=frozenset(layers)))
    background = palette.rgb(palette.DARK.background)
    assert (picture.at(3, 3, 0) == background).all() and picture.at(-2.5, 2.5, 0).min() > 120


def test_a_wall_stands_along_each_side_of_an_outline(painter):
    replay = replay_of(trial_in(room_of((TREE, (3, 3))).with_walls(L_SHAPE)))
    assert not Picture(painter, replay, 3, View(camera=Camera.FIRST_PERSON, zoom=0.6)).has(TREE.colour)


@pytest.mark.parametrize("camera", list(Camera))
def test_a_fitted_floor_is_open_ground_with_no_walls(painter, camera):
    view = View(camera=camera, whole_floor=True)
    walled, fitted = (
        Picture(painter, replay_of(trial_in(room_of(fitted=fitted))), 5.5, view) for fitted in (False, True)
    )
    ground = 0.96 * palette.rgb(palette.FLOOR)
    beyond = (6.5, 0.5, 0) if camera is Camera.FIRST_PERSON else (4.4, 0.5, 0)
    assert fitted.at(*beyond) == pytest.approx(ground, abs=2)
    assert walled.at(*beyond) != pytest.approx(ground, abs=2)


def test_on_wide_open_ground_the_cameras_frame_the_walk(painter):
    room = room_of((CART, crossing(15, speed=6)), size=(40, 40), fitted=True)
    replay = replay_of(trial_in(room))
    for camera in (Camera.OVERVIEW, Camera.TOP):
        pane = Picture(painter, replay, 0, View(camera=camera)).pane
        ends = np.array([(x, 0, z) for x in (-3, 3) for z in (0, 1.8)])
        shown = pane.place(pane.pixel(ends))
        assert np.abs(shown).max() < 1 and np.ptp(shown, axis=0).max() > 0.9


def test_a_goal_that_is_the_end_of_the_walk_is_hollow_and_labelled_so(painter):
    for derived, label in ((False, "Goal"), (True, "End of the walk")):
        replay = replay_of(trial_in(room_of((PERSON, (0, 2)), (TREE, (0, -2)), goal_derived=derived)))
        picture = Picture(painter, replay, 0)
        assert picture.place_of(palette.GOAL) == pytest.approx((3, 0), abs=0.05)
        assert coloured(picture.at(3, 0, 0)[None], palette.GOAL) != derived
        assert [key.text for key in keys.legend(replay, TOP)] == ["Other people", "Tree", label, "Person"]
        assert ("goal derived" in captions.footing(replay, TOP).note) == derived


def test_captions_count_each_kind_and_take_the_tasks_title_from_the_data():
    trial = trial_in(room_of((COIN, (-1, 0)), (TREE, (0, 2)), (PERSON, crossing(0))))
    replay = replay_of(trial)
    assert captions.heading("person", replay, replay.frame_at(6), TOP).counts == (1, 0, 1)
    assert captions.footing(replay, TOP).title.endswith("Task 1")
    titled = replay_of(replace(trial, instruction=Instruction("hurry"), in_crowd=True))
    assert captions.footing(titled, TOP).title == "Clip 1, person 1 · Task 1: hurry"


def test_an_agent_among_movers_does_not_claim_to_be_kept_level():
    for where, kept in (((0, 2), True), (crossing(0), False)):
        trial = trial_in(room_of((PERSON, where)))
        replay = replay_of(trial, training(TO_THE_GOAL), Manner(alignment=Alignment.PROGRESS))
        assert (
            "person's timing" in captions.heading("agent", replay, replay.frame_at(0), View()).detail
        ) == kept


def test_many_kinds_leave_room_for_the_title_and_show_those_that_were_touched():
    kinds = (*(Kind(f"long_name_of_kind_{i}") for i in range(19)), CART)
    heading = captions.Heading("Person", palette.WALKERS["person"], kinds=kinds, counts=(0,) * 19 + (3,))
    strip = draw_heading(heading, (955, 104), 1, palette.DARK)
    assert coloured(strip, CART.colour).any() and coloured(strip, palette.WALKERS["person"]).sum() > 900


def test_a_model_without_surfaces_says_so(painter):
    replay = replay_of(trial_in(room_of()), Training(Fit(model="keep-heading"), "given", "Given."))
    view = View(layers=frozenset(Layer), surfaces=SurfaceStyle(in_room="goal"))
    frame = replay.frame_at(2)
    painter.paint(replay, frame, view, SIZE)
    panel = SurfacePainter(painter.canvas).paint(replay, frame, view, (300, 280), 1)
    assert keys.colour_bar(replay, frame, view).title == "This model has no value surfaces"
    assert captions.heading("agent", replay, frame, view).title == "Keep heading"
    assert np.ptp(panel[:250, :, 0]) == 0 < np.ptp(panel[250:, :, 0])


def test_the_panels_have_a_place_for_each_of_many_modules(painter):
    kinds = [Kind(f"kind_{i}", colour=CART.colour if i == 11 else BENCH.colour) for i in range(12)]
    room = room_of(*((kind, (-1.5, 0.6) if kind is kinds[-1] else (3, 3)) for kind in kinds))
    replay = replay_of(trial_in(room), training(Parameters.of(**{kind.name: (-1, 0.8) for kind in kinds})))
    frame = replay.frame_at(1.2)
    panel = SurfacePainter(painter.canvas).paint(replay, frame, View(), (400, 400), 1)
    boxes = tiles(tiled_area((400, 400), 1), LETTERING, replay.surface_names, None)
    assert len(boxes) == 13 and all((panel[box.region][20:, :, 0] > 200).any() for box in boxes.values())
    chart = draw_decision(
        replay.decision(frame, "person"), "Model", (290, 250), 1, 0, palette.DARK, "#000000"
    )
    assert coloured(chart[-25:], CART.colour).any()


def test_a_real_crowd_is_drawn_round_the_person_and_the_agent(painter, shared):
    clip = shared / "data/crowds/citr/vci_lat_bi/bidirection_normal_driving_01_traj_ped_filtered.csv"
    trial = modvr.load(clip, profile=ROOT / "examples/profiles/citr.profile.toml").select(trial=3)[0]
    picture = Picture(painter, replay_of(trial, training(TO_THE_GOAL)), 6, View(Layout.TOGETHER))
    vehicle = trial.room.kinds[-1]
    assert all(picture.has(colour) for colour in (*palette.WALKERS.values(), palette.GOAL, vehicle.colour))
