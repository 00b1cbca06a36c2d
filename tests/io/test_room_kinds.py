"""Room files with kinds of one's own, walls, moving objects, and a room a trial."""

import numpy as np
import pytest

import modvr
from modvr.io.profile import frame_of_preset
from modvr.io.room_format import RoomDocument
from modvr.io.room_table import RoomTable, read_room
from tests.io.test_recorded_rooms import BASE, opened, place, walk

HALL = """kind,name,x,y,t,heading,width,depth,shape,colour,contact,reward
wall,,-4,-2
wall,,4,-2
wall,,4,3
wall,,-4,1
Bench,,0,-1,,30,2,0.5,box,Brown,Blocks
coin,,1,0,,,,,sphere,#ffcc00,vanishes,attracts
person,Ann,2,2,0
person,Ann,2,-1,3
target,,-1,0,4
goal,,3,0
"""


def in_room(folder, room, **tables):
    (folder / "room.csv").write_text(room)
    return opened(folder, BASE.replace('goal = "end"', ""), **tables or {"p": walk()})


def test_a_new_kind_takes_no_code(tmp_path):
    (trial,) = in_room(tmp_path, HALL)
    kinds = {kind.name: kind for kind in trial.room.kinds}
    assert (kinds["bench"].colour, kinds["bench"].contact) == ("#a52a2a", modvr.Contact.BLOCKS)
    assert not trial.findings
    facts = modvr.info(trial).iloc[0]
    assert (facts.coins_collected, facts.benches_hit, facts.targets_collected) == (1, 0, 0)
    assert [len(place(trial, t)) for t in (1, 3.5, 5)] == [3, 2, 3]
    assert trial.room.contains(np.array([[3, 2], [-3, 2]])).tolist() == [True, False]
    (fit,) = modvr.fit(trial)
    assert list(fit.parameters.values) == ["bench", "coin", "person", "target", "goal", "wall"]


def test_a_room_is_the_same_after_it_is_saved(tmp_path):
    (trial,) = in_room(tmp_path, HALL)
    RoomDocument.of(trial.room).write(tmp_path / "saved.json")
    again = read_room(tmp_path / "saved.json").part.room()
    assert again.kinds == trial.room.kinds
    assert np.array_equal(again.outline, trial.room.outline)
    times = np.linspace(0, 6, 13)
    for name in ("position", "heading", "velocity", "exists", "travelled_m"):
        values = getattr(trial.room.placement_at(times), name)
        assert getattr(again.placement_at(times), name) == pytest.approx(values)


def test_a_heading_turns_the_way_that_its_axes_do(tmp_path):
    (tmp_path / "room.csv").write_text("kind,x,y,z,heading\nobstacle,1,1,1,30\n")
    table = RoomTable(tmp_path / "room.csv")
    headings = [
        table.in_frame(frame_of_preset(axes)).part.obstacles[0].heading_deg for axes in ("openxr", "unity")
    ]
    assert headings == [30, -30]


def test_each_trial_has_its_own_rows_and_those_with_no_label(tmp_path):
    room = "trial,kind,x,y\n,waypoint,0,0\n,goal,3,0\n1,start,-3,0\n1,target,1,0\n2.0,obstacle,2,0\n"
    tables = {f"p_{number}_1": walk(y=number / 100) for number in (1, 2, 3)}
    first, second, third = in_room(tmp_path, room, **tables)
    assert [one.room.count(np.isfinite(one.contact_times)) for one in (first, second, third)] == [
        (1, 0),
        (0, 1),
        (0, 0),
    ]
    assert first.room.waypoints[:, 0].tolist() == [-3, 0, 3]
    assert "none for Subject p, trial 3" in str(third.findings[0])


def test_rows_that_were_pasted_twice_count_once_and_an_undescribed_kind_is_named(tmp_path):
    (trial,) = in_room(tmp_path, "kind,x,y\ntarget,1,0\ntarget,1,0\nchair,0,1\n")
    assert trial.room.count(np.isfinite(trial.contact_times)) == (1, 0)
    said = " ".join(map(str, trial.findings))
    assert "given again on line 3" in said and "'chair', which is not described" in said


@pytest.mark.parametrize(
    ("room", "cause"),
    [
        ("kind,x,y,shape\nbench,0,1,box\nbench,1,1,sphere", "line 3: every bench must have one shape"),
        ("kind,x,y,shape\nbench,0,1,cone", "line 2: at shape"),
        ("kind,x,y,t\nperson,0,1,0\nperson,2,1,0", "give each object a name of its own"),
        ("kind,x,y,t\ngoal,0,1,2", "only objects can move"),
        ("kind,x,y\nwall,-4,-2\nwall,4,2\nwall,4,-2\nwall,-4,2", "must not cross"),
        ("kind,x,y,shape\nsum,0,1,box", "a kind's name must be"),
    ],
)
def test_a_bad_room_is_explained(tmp_path, room, cause):
    with pytest.raises(modvr.InputError, match=cause):
        in_room(tmp_path, room)


def test_colours_change_nothing_but_the_picture(tmp_path):
    (trial,) = in_room(
        tmp_path, "kind,x,y,color\ntarget,0,1,nice\ntarget,1,1,green\ntarget,2,1,red\nstart,-3,0\ngoal,3,0"
    )
    assert [kind.colour for kind in trial.room.kinds] == ["#008000", "#e8362f"]
    assert "on lines 2 and 4; it is not used" in str(trial.findings[0])
    assert not modvr.left_out(trial, model="walker")


def test_with_no_z_a_height_is_a_standing_objects_own_and_a_floating_ones_centre(tmp_path):
    (trial,) = in_room(tmp_path, "kind,x,y,height,shape\ntarget,0,1,1.2\npillar,1,1,3,cylinder")
    assert trial.room.centres[:, 2].tolist() == [1.2, 1.5]
    assert trial.room.half_extents[:, 2].tolist() == [0.152, 1.5]


def test_walks_with_a_path_and_without_never_learn_from_each_other(tmp_path):
    room = "trial,kind,x,y,shape\n,goal,3,0\n1,start,-3,0\n2,bench,0,1,box\n"
    study = in_room(tmp_path, room, **{f"p_{number}_1": walk(y=number / 100) for number in (1, 2, 3)})
    table = modvr.evaluate(study)
    assert table.trial.tolist() == [2, 3] and table.arrived.all()
    assert table.reward_bench.isna().tolist() == [True, False]
    assert "bench: not identified: it has no objects" in table.not_identified[0]
    assert list(modvr.left_out(study, held_out=True)) == [study[0]]
    assert list(modvr.left_out(study, parameters=modvr.fit(study[0]))) == list(study[1:])
