"""Rooms, crowds, scenes and logged hits, as people and their programs really save them."""

import json
import re
import unicodedata

import pytest

import modvr
from modvr.io.header import headers
from tests.helpers import assert_same_trial
from tests.io.small_files import write_recordings
from tests.laboratory import said


@pytest.fixture
def folder(tmp_path):
    write_recordings(tmp_path)
    return tmp_path


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), "utf-8")


def test_a_cell_that_cannot_be_read_in_a_table_of_objects_is_named(folder):
    assert "carts.csv" not in said(modvr.load(folder / "crowd"))
    edit(folder / "crowd" / "carts.csv", "7,0.0,-1.0,", "7,0.0,#REF!,")
    told = said(modvr.load(folder / "crowd"))
    assert "has its cart in carts.csv, which has cells that are not numbers on line 2" in told


def test_an_object_at_infinity_is_not_there(folder):
    edit(folder / "crowd" / "carts.csv", "7,0.0,-1.0,", "7,0.0,inf,")
    assert modvr.load(folder / "crowd")[0].room.tracks[0].t[0] == pytest.approx(0.8)


def test_a_row_of_totals_is_no_object(folder):
    edit(folder / "hall" / "room.csv", "target,", "Total,,1.5,-2\ntarget,")
    with pytest.raises(modvr.ModvrError, match="line 11: the row 'Total' is no object"):
        modvr.load(folder / "hall")


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("room.csv", "-1.5,", "－１．５,"),
        ("room.csv", "Trolley", "\x1b[32mTrolley\x1b[0m"),
        ("a.profile.toml", "preset = ", "preset\xa0=\xa0"),
    ],
)
def test_what_looks_the_same_reads_the_same(folder, file, old, new):
    (clean,) = modvr.load(folder / "hall")
    edit(folder / "hall" / file, old, new)
    (trial,) = modvr.load(folder / "hall")
    assert_same_trial(trial, clean)
    assert trial.room.names == clean.room.names


def test_a_heads_table_that_is_no_text_is_named_as_the_cause(folder):
    edit(folder / "hits" / "hits_1_1.csv", "Lamp", "Lamp\0")
    with pytest.raises(modvr.ModvrError, match=r"hits_1_1\.csv, line 1: this is not a text file"):
        modvr.load(folder / "hits")


def test_the_names_of_bids_channels_are_found_in_any_letter_case(tmp_path):
    (tmp_path / "a_channels.TSV").write_text("name\tunits\nx\tm\ny\tm\n")
    assert headers(tmp_path / "a_motion.tsv")[0].titles == ("x", "y")


def test_an_objs_materials_are_found_in_any_letter_case(folder):
    (folder / "obj" / "scene.mtl").rename(folder / "obj" / "Scene.MTL")
    red, green, blue, _ = modvr.load(folder / "obj")[0].room.scene.surfaces.colours[0]
    assert red > green > blue


def test_a_gltf_may_have_accents_apart_and_indices_with_points(folder):
    edit(folder / "gltf" / "room.json", "Cr*", "Étagère")
    scene = folder / "gltf" / "scene.gltf"
    edit(scene, '"Crate"', json.dumps(unicodedata.normalize("NFD", "Étagère")))
    scene.write_text(re.sub(r'(": [0-9]+)(?=[,\n])', r"\1.0", scene.read_text()))
    assert modvr.load(folder / "gltf")[0].room.names == ("Étagère",)


def test_a_part_whose_place_is_not_all_there_is_refused(folder):
    document = json.loads((scene := folder / "gltf" / "scene.gltf").read_text())
    document["nodes"][0]["translation"] = [None, 0, 0]
    scene.write_text(json.dumps(document))
    with pytest.raises(modvr.ModvrError, match="the translation of 'Crate' is not 3 numbers"):
        modvr.load(folder / "gltf")
