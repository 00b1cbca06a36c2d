"""Rooms that come from the data: other people, objects in columns or a second table, and maps."""

import numpy as np
import pandas as pd
import pytest

import modvr
from tests.helpers import ROOT

PROFILES = ROOT / "examples" / "profiles"
BASE = """
axes = { right = "+x", forward = "+y", up = "+z" }
length_unit = "m"
time = { column = "t", unit = "s" }
goal = "end"
head = { position = ["x", "y"] }
"""
CART = """
kinds = [{ name = "cart", sides_m = [2, 1, 1] }]
[[objects]]
kind = "cart"
position = ["cx", "cy"]
"""
T = np.arange(61) / 10


def opened(folder, profile, **tables):
    for name, table in tables.items():
        table.to_csv(folder / f"{name}.csv", index=False)
    (folder / "lab.profile.toml").write_text(profile)
    return modvr.load(folder)


def walk(start_s=0.0, y=0.0):
    return pd.DataFrame({"t": start_s + T, "x": T - 3, "y": y})


def place(trial, t):
    placed = trial.room.placement_at(np.array([t]))
    return placed.position[0][placed.exists[0]]


@pytest.fixture(scope="module")
def citr(shared):
    return modvr.load(shared / "data" / "crowds" / "citr", profile=PROFILES / "citr.profile.toml")


def test_citr_opens_as_it_is(citr):
    assert (len(citr), sum(len(trial.track) for trial in citr)) == (243, 68_477)
    assert (len({one.subject for one in citr}), len({one.task for one in citr})) == (29, 6)
    assert not citr.problems
    assert not any(np.isfinite(trial.contact_times).any() for trial in citr)
    assert all(one.room.goal_derived and not one.room.has_path for one in citr)
    assert all(one.room.of_kind("vehicle").sum() == one.task.startswith("vci") for one in citr)


def test_citr_has_the_published_baselines_and_holds_out_whole_clips(citr):
    baselines = modvr.evaluate(citr, model="keep-heading")
    assert baselines.keep_heading_deg.mean() == pytest.approx(7.6, abs=0.2)
    assert baselines.path_gap_m.mean() == pytest.approx(0.221, abs=0.005)
    assert baselines.person_closest_person_m.min() > 0.4 - 0.2  # to the surface of a body 0.4 m wide
    clips = citr.select(task="vci_front")
    table = modvr.evaluate(clips)
    first = table.subject[0]
    (others,) = modvr.fit([one for one in clips if one.subject != first], pooled=True)
    assert table[table.subject == first].reward_goal.tolist() == [others.parameters["goal"].reward] * 8
    assert table[["closest_vehicle_m", "person_closest_vehicle_m"]].notna().all().all()


def test_eth_opens_with_its_trees_and_shelter(shared):
    study = modvr.load(shared / "data" / "crowds" / "eth-hotel", profile=PROFILES / "eth.profile.toml")
    assert (len(study), sum(len(trial.track) for trial in study)) == (390, 6544)
    assert not study.problems
    room = study[0].room
    assert (room.of_kind("tree").sum(), room.of_kind("shelter").sum()) == (3, 4)
    assert sorted(one.trial for one in study)[:3] == [1, 2, 3]


def test_other_people_move_on_each_walks_own_clock(tmp_path):
    table = pd.concat([walk(100).assign(who=1), walk(102, y=1).assign(who=2)])
    first, second = opened(
        tmp_path, 'others = "person"\nlabel_columns = { trial = "who" }' + BASE, clip=table
    )
    assert (first.name, first.in_crowd) == ("Clip clip, person 1", True)
    assert not len(place(first, 1.9))
    assert place(first, 3) == pytest.approx(np.array([[-2, 1]]))
    assert place(second, 3) == pytest.approx(np.array([[2, 0]]))
    assert first.room.goal == pytest.approx([3, 0])


@pytest.mark.parametrize("where", ["columns", "second table"])
def test_objects_come_from_columns_or_a_second_table(tmp_path, where):
    cart = pd.DataFrame({"t": 50 + T, "cx": 0.0, "cy": 3 - T, "turn": 90.0})
    profile = BASE + CART + 'heading = { column = "turn", unit = "degrees", zero = "+x", towards = "-y" }\n'
    if where == "columns":
        (trial,) = opened(tmp_path, profile, p_1_1=walk(50).merge(cart))
    else:
        (trial,) = opened(
            tmp_path, profile + 'file = "{stem}-cart.csv"', **{"p_1_1": walk(50), "p_1_1-cart": cart}
        )
    assert place(trial, 1) == pytest.approx(np.array([[0, 2]]))
    assert trial.room.placement_at(np.zeros(1)).heading == pytest.approx(-np.pi / 2)
    assert trial.contact_times == pytest.approx([3 - 0.5 - 0.0765])  # its side, since it faces along y


def test_an_object_with_empty_cells_leaves_and_comes_back_and_a_still_one_has_no_track(tmp_path):
    (trial,) = opened(tmp_path, BASE + CART, p=walk().assign(cx=np.where((T > 2) & (T < 4), np.nan, T), cy=3))
    assert [len(place(trial, t)) for t in (1, 3, 5)] == [1, 0, 1]
    (trial,) = opened(tmp_path, BASE + CART, p=walk().assign(cx=1, cy=3))
    assert not trial.room.moves


def test_a_missing_table_of_objects_and_two_objects_with_no_id_are_named(tmp_path):
    with pytest.raises(modvr.InputError, match=r"its cart should be beside it in carts\.csv"):
        opened(tmp_path, BASE + CART + 'file = "carts.csv"', p=walk())
    carts = pd.concat([pd.DataFrame({"t": T, "cx": x, "cy": 3}) for x in (0, 4)])
    with pytest.raises(modvr.InputError, match="two places at once; name the column of its id"):
        opened(tmp_path, BASE + CART + 'file = "carts.csv"', carts=carts)


def test_a_room_file_adds_to_what_the_recording_has_and_an_import_keeps_it_all(tmp_path):
    (tmp_path / "room.csv").write_text("kind,x,y\ntarget,1,0\n")
    table = pd.concat([walk().assign(who=1), walk(1, y=1).assign(who=2)])
    profile = 'others = "person"\nlabel_columns = { trial = "who" }' + BASE
    study = opened(tmp_path, profile, clip=table)
    assert study[0].room.count(np.isfinite(study[0].contact_times)) == (0, 1, 0)
    modvr.convert(study, tmp_path / "imported")
    again = modvr.load(tmp_path / "imported")
    assert again[0].in_crowd and again[0].room.goal_derived and again[0].room.kinds == study[0].room.kinds
    pd.testing.assert_frame_equal(*(modvr.evaluate(one, model="keep-heading") for one in (study, again)))


def test_tasks_are_labels_that_only_their_own_data_describes(tmp_path):
    (tmp_path / "room.csv").write_text("kind,x,y\nobstacle,0,0.6\ngoal,3,0\n")
    tables = {"p_1_1": walk(), "p_2_2": walk(y=0.1)}
    plain, described = opened(
        tmp_path, 'tasks = { 2 = { title = "hurry", modules = ["goal"] } }' + BASE, **tables
    )
    assert (plain.task_name, described.task_name) == ("Task 1", "Task 2: hurry")
    rewards = [
        modvr.fit(one, model="binary-reward")[0].parameters["obstacle"].reward for one in (plain, described)
    ]
    assert rewards == [-1, 0]


def test_a_second_table_chooses_trials_by_their_labels_however_they_are_spelt(tmp_path):
    walks = pd.concat([walk(y=number / 10).assign(trial=number) for number in (1, 2)])
    carts = pd.DataFrame({"trial": 1.0, "t": T, "cx": T, "cy": 3})
    first, second = opened(tmp_path, BASE + CART + 'file = "carts.csv"', walks=walks, carts=carts)
    assert place(first, 2) == pytest.approx(np.array([[2, 3]])) and not first.findings
    assert "has no cart in carts.csv" in str(second.findings[0])


TURNING = 'heading = { column = "turn", unit = "degrees", zero = "+x", towards = "+y" }\n'


def test_an_object_whose_heading_is_missing_is_still_there(tmp_path):
    turn = np.where((T > 1) & (T < 5), np.nan, (330 + 10 * T) % 360)
    (trial,) = opened(tmp_path, BASE + CART + TURNING + "ahead_m = 1", p=walk().assign(cx=0, cy=3, turn=turn))
    assert place(trial, 3) == pytest.approx(np.array([[1, 3]]))
    (trial,) = opened(tmp_path, BASE + CART + TURNING, p=walk().assign(cx=0, cy=T, turn=np.nan))
    assert trial.room.placement_at(np.array([3.0])).heading == pytest.approx(np.pi / 2)


def test_a_second_table_is_found_in_any_letter_case_and_a_missing_column_is_named(tmp_path):
    pd.DataFrame({"t": T, "cx": T, "cy": 3}).to_csv(tmp_path / "Carts.CSV", index=False)
    (trial,) = opened(tmp_path, BASE + CART + 'file = "carts.csv"\n', p=walk())
    assert place(trial, 2) == pytest.approx(np.array([[2, 3]]))
    with pytest.raises(modvr.InputError, match="there is no column 'turn'"):
        opened(tmp_path, BASE + CART + 'file = "carts.csv"\n' + TURNING, p=walk())


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "the file is empty"),
        (bytes(range(256)), "not a text file"),
        (b"The recorder crashed", "named like a recording"),
        (walk().to_csv(index=False, header=False).encode(), "named like a recording"),
    ],
    ids=["empty", "binary", "prose", "no header"],
)
def test_a_clip_that_cannot_be_read_is_named_and_its_cart_is_no_walk(tmp_path, content, cause):
    (tmp_path / "clip2_people.csv").write_bytes(content)
    (tmp_path / "notes.txt").write_bytes(b"")
    profile = BASE + CART.replace('"cx", "cy"', '"x", "y"') + 'file_replacing = ["people", "cart"]'
    ages = pd.DataFrame({"name": ["A"], "age": [30]})
    study = opened(
        tmp_path, profile, clip1_people=walk(), clip1_cart=walk(y=3), clip2_cart=walk(y=4), ages=ages
    )
    assert [trial.path.name for trial in study] == ["clip1_people.csv"]
    (problem,) = study.problems
    assert problem.path.name == "clip2_people.csv" and cause in problem.cause
