import base64
import json
import shutil
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pandas as pd
import pytest
import pyvista as pv
from PIL import Image

import modvr
from modvr.core import limits
from modvr.core.geometry import unit
from modvr.core.scene import SceneSource
from modvr.io.scenes.reading import read_here
from sample_data import generate_scene
from sample_data.gltf_writer import Part, document_of, write_glb
from tests.helpers import ROOT, run_modvr, straight_trial

SCENE = ROOT / "sample_data" / "scene"
EYES = np.array([0, 0, 1.6])
CRATE = (1.5, 2.5, 0.5, 1.5, 1.0, 2.0)
"""Ahead and to the left, so that any mirrored or swapped axis moves it."""
RED_OVER_BLUE = Image.fromarray(np.array([[[255, 0, 0]], [[0, 0, 255]]], dtype=np.uint8))


def box(name, bounds, **more):
    return Part(name, pv.Box(bounds), **more)


def crate_and_poster():
    poster = pv.Plane(center=(3, 0, 1.5), i_resolution=1, j_resolution=1).rotate_x(90, point=(3, 0, 1.5))
    return document_of([box("Crate", CRATE), Part("Poster é", poster, picture=RED_OVER_BLUE)])


def surfaces_of(path, axes="blender"):
    return read_here(SceneSource(str(path), axes)).surfaces


def looking_at(folder, *spots):
    """A trial in a folder, whose eyes spend half a second on each spot in turn."""
    t = np.arange(30 * len(spots)) / 60
    noise = np.random.default_rng(0).normal(0, 1e-4, (len(t), 3))
    gaze = modvr.Gaze(t, unit(np.repeat(spots, 30, axis=0) - EYES + noise))
    track = modvr.Track(t, np.zeros((len(t), 2)) + noise[:, :2], np.full(len(t), EYES[2]), gaze=gaze)
    modvr.save_trial(
        modvr.Trial(1, 1, 1, modvr.Room(fitted=True), track, np.empty(0)), folder / "a.trial.json"
    )
    return folder / "a.trial.json"


def exact_distances(solid, starts, ways):
    """To a solid's true boxes, ball or cylinder, and not to its triangles."""
    nearest = np.full(len(ways), np.inf)
    ways = np.where(ways == 0, 1e-12, ways)
    for bounds in solid.bounds:
        low, high = np.reshape(bounds, (3, 2)).T
        enters, leaves = np.sort([(low - starts) / ways, (high - starts) / ways], axis=0)
        enters, leaves = enters.max(axis=1), leaves.min(axis=1)
        if solid.form != "box":
            axes = slice(3 if solid.form == "ball" else 2)
            offset, way = (starts - (low + high) / 2)[:, axes], ways[:, axes]
            a, b = (way**2).sum(axis=1), (offset * way).sum(axis=1)
            square = b**2 - a * ((offset**2).sum(axis=1) - (high - low)[0] ** 2 / 4)
            root = np.sqrt(np.where(square < 0, np.nan, square))
            enters, leaves = np.maximum(enters, (-b - root) / a), np.minimum(leaves, (-b + root) / a)
        nearest = np.where((enters <= leaves) & (enters > 0), np.minimum(nearest, enters), nearest)
    return nearest


@pytest.fixture(scope="module")
def furnished():
    return modvr.load(SCENE)


def test_the_samples_hits_agree_with_exact_geometry(furnished):
    samples = modvr.gaze(furnished, model="keep-heading").samples.query("valid")
    starts, ways = (samples.filter(like=name).to_numpy() for name in ("origin_", "direction_"))
    distances = np.array([exact_distances(solid, starts, ways) for solid in generate_scene.SOLIDS])
    names = np.array([solid.name for solid in generate_scene.SOLIDS])[distances.argmin(axis=0)]
    agree = (samples.object == names) & (np.abs(samples.distance_m - distances.min(axis=0)) < 0.01)
    assert agree.mean() >= 0.99 and len(set(names)) > 15 and samples.simulated.all()


def test_the_sample_is_what_its_script_writes(tmp_path, furnished):
    generate_scene.main(tmp_path)
    for made, kept in zip(modvr.load(tmp_path), furnished, strict=True):
        np.testing.assert_allclose(made.track.gaze.direction, kept.track.gaze.direction, atol=2e-4)
        np.testing.assert_allclose(
            made.room.scene.surfaces.points, kept.room.scene.surfaces.points, atol=1e-5
        )
        assert made.room.names == kept.room.names and made.room.scene.path.parent == tmp_path


def test_parts_with_kinds_are_a_fits_objects_and_walls(furnished):
    room = furnished[0].room
    sofa = room.names.index("Sofa")
    assert room.centres[sofa] == pytest.approx([-0.3, 2.525, 0.44]) and room.blocks.all()
    assert 2 * room.half_extents[sofa] == pytest.approx([2.6, 0.85, 0.88])
    assert np.abs(room.outline) == pytest.approx(np.tile([4, 3], (4, 1)), abs=0.02)
    (fit,) = modvr.fit(furnished)
    assert set(fit.parameters.values) == {"seat", "table", "toy", "goal", "wall"}


def test_dwell_first_look_and_looks_by_object_and_kind(tmp_path):
    crate, poster, nothing = (1.5, 1, 1.5), (3, 0.001, 1.5), (-1, 0, 2)
    write_glb(
        tmp_path / "s.glb", *document_of([box("Crate", CRATE), box("Poster", (3, 3.1, -0.5, 0.5, 1, 2))])
    )
    trial = looking_at(tmp_path, nothing, crate, (1.5, 1.3, 1.2), poster, crate)
    tables = modvr.gaze(modvr.load(trial, room=tmp_path / "s.glb"))
    objects = tables.objects.set_index("object")
    assert objects.loc["Crate", ["samples", "looks", "fixations"]].tolist() == [90, 2, 3]
    assert objects.dwell_s.tolist() == pytest.approx([1.5, 0.5], abs=0.02)
    assert objects.first_look_s.tolist() == pytest.approx([0.5, 1.5], abs=0.04)
    kinds = tables.kinds.set_index("kind")
    assert kinds.looks.to_dict() == {"scene": 1, "path": 0, "other": 1, "missing": 0}
    assert tables.samples.distance_m[:30].isna().all()  # no wall is invented behind the walker


@pytest.mark.parametrize(
    ("axes", "as_exported"),
    [
        ("blender", lambda x, y, z: (x, z, -y)),
        ("unity", lambda x, y, z: (-x, z, y)),
        ("unreal", lambda x, y, z: (100 * y, 100 * z, 100 * x)),
        ("modvr:mm", lambda x, y, z: (1000 * x, 1000 * y, 1000 * z)),
    ],
)
def test_an_obj_is_put_where_its_programs_recordings_are(tmp_path, axes, as_exported):
    shape = pv.Box(CRATE)
    points = np.column_stack(as_exported(*shape.points.T))
    lines = [
        *(f"v {x} {y} {z}" for x, y, z in points),
        "g Crate",
        *(f"f {a} {b} {c} {d}" for a, b, c, d in shape.regular_faces + 1),
    ]
    (tmp_path / "s.obj").write_text("\n".join(lines))
    assert surfaces_of(tmp_path / "s.obj", axes).bounds.T.ravel() == pytest.approx(CRATE)


OBJ = """# as Blender writes it
mtllib my things.mtl
o Plain
v 0 0 0
v 1 0 0
v 1 1 0
v 0 1 0
usemtl green
f 1 2 3
o Café table
vt 0 0
vt 1 0
vt 1 1
vt 0 1
g Café table_wood
usemtl wood
s 0
f 1/1 2/2 3/3 4/4
g Café table_green
usemtl green
f -1 -2 -3
l 1 2
"""


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("cp1252", "\r")])
def test_an_obj_has_its_names_colours_and_textures(tmp_path, encoding, newline):
    (tmp_path / "s.obj").write_text(OBJ, encoding, newline=newline)
    materials = "newmtl green\nKd 0 1 0\nnewmtl wood\nmap_Kd -s 1 1 1 C:\\Users\\ann\\oak wood.png\n"
    (tmp_path / "my things.mtl").write_text(materials, encoding, newline=newline)
    RED_OVER_BLUE.save(tmp_path / "oak wood.png")
    surfaces = surfaces_of(tmp_path / "s.obj")
    assert surfaces.parts == (("Plain",), ("Café table",))
    assert (surfaces.part_of.tolist(), surfaces.texture_of.tolist()) == ([0, 1, 1, 1], [-1, 0, 0, -1])
    assert surfaces.colours[surfaces.triangles[3, 0]].tolist() == [0, 255, 0, 255]
    corners = surfaces.triangles[1:3].ravel()
    assert surfaces.texture_places[corners] == pytest.approx(surfaces.points[corners][:, [0, 2]])


@pytest.mark.parametrize("form", ["glb", "beside", "within"])
def test_each_form_of_gltf_has_its_names_and_an_upright_texture(tmp_path, form):
    document, buffer = crate_and_poster()
    path = tmp_path / ("s.GLB" if form == "glb" else "s.gltf")
    if form == "glb":
        write_glb(path, document, buffer)
    else:
        (tmp_path / "my data.bin").write_bytes(buffer)
        within = "data:application/octet-stream;base64," + base64.b64encode(buffer).decode()
        document["buffers"][0]["uri"] = "my%20data.bin" if form == "beside" else within
        path.write_text(json.dumps(document), "utf-8-sig")
    surfaces = surfaces_of(path)
    assert surfaces.parts == (("Crate",), ("Poster é",))
    assert surfaces.part_bounds[0].T.ravel() == pytest.approx(CRATE)
    corners = surfaces.triangles[surfaces.texture_of == 0].ravel()
    top = corners[surfaces.points[corners, 2].argmax()]
    assert surfaces.textures[0][round(surfaces.texture_places[top, 1]), 0].tolist() == [255, 0, 0, 255]


def test_groups_move_their_parts_and_can_be_one_object(tmp_path):
    document, buffer = document_of([box("Leg", (0, 0.2, 0, 0.2, 0, 1)), box("Top", (0, 1, 0, 0.5, 1, 1.1))])
    quarter_turn = [0, 0.5**0.5, 0, 0.5**0.5]
    document["nodes"] += [
        {"name": "Desk", "children": [0, 1], "translation": [2, 0, 0], "rotation": quarter_turn},
        {"name": "Leg", "mesh": 0, "translation": [-2, 0.5, 0]},
    ]
    document["scenes"][0]["nodes"] = [2, 3]
    write_glb(tmp_path / "s.glb", document, buffer)
    scene = {"file": "s.glb", "axes": "blender", "parts": {"DESK": "desk", "lamp*": "lamp"}}
    (tmp_path / "r.json").write_text(json.dumps({"scene": scene}))
    study = modvr.load(looking_at(tmp_path, (1.75, 0.5, 1.1), (-2, 0, 0.5)), room=tmp_path / "r.json")
    room = study[0].room
    assert (room.names, room.centres.tolist()) == (("Desk",), [[1.75, 0.5, 0.55]])
    assert room.headings == pytest.approx([np.pi / 2], abs=1e-3)
    assert modvr.gaze(study).fixations.object.tolist() == ["Desk", "Leg (2)"]
    assert "no part called 'lamp*'" in str(study.cautions[0])


def test_a_part_that_is_collected_hides_nothing_afterwards(tmp_path):
    parts = [box("Coin", (-0.1, 0.1, -0.1, 0.1, 1.5, 1.8)), box("Back", (4, 4.1, -2, 2, 0, 3))]
    write_glb(tmp_path / "s.glb", *document_of(parts))
    (tmp_path / "r.json").write_text(
        json.dumps({"scene": {"file": "s.glb", "axes": "blender", "parts": {"Coin": "target"}}})
    )
    walk = straight_trial()
    t = walk.track.t
    gaze = modvr.Gaze(t, unit(np.array([1, 0, 0]) + np.random.default_rng(0).normal(0, 0.001, (len(t), 3))))
    modvr.save_trial(replace(walk, track=replace(walk.track, gaze=gaze)), tmp_path / "a.trial.json")
    (trial,) = modvr.load(tmp_path / "a.trial.json", room=tmp_path / "r.json")
    samples = modvr.gaze(trial).samples
    assert samples.object.tolist() == np.where(t < trial.contact_times[0], "Coin", "Back").tolist()
    assert samples.looked_at.unique().tolist() == ["target", "scene"]


def test_a_scene_follows_its_recordings_engine_unless_told(tmp_path):
    write_glb(tmp_path / "s.glb", *crate_and_poster())
    told, followed = (
        modvr.load(ROOT / "examples" / "lab", room=tmp_path / "s.glb", room_axes=axes)
        for axes in ("openxr", None)
    )
    assert told[0].room.scene.surfaces.part_bounds[0].T.ravel() == pytest.approx(CRATE)
    assert followed[0].room.scene.surfaces.part_bounds[0].T.ravel() == pytest.approx(
        [-2.5, -1.5, -1.5, -0.5, 1, 2]
    )
    assert "as Unity exports it" in str(followed.cautions[0])


def spoil(document, *where_and_value):
    *keys, last, value = where_and_value
    for key in keys:
        document = document[key]
    document[last] = value


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (("accessors", 0, "count", 5000), "past the end"),
        (("accessors", 0, "count", 3), "damaged"),
        (("accessors", 1, "count", 30 * limits.TRIANGLES), "triangles, and the limit is"),
        (("bufferViews", 0, "byteOffset", 10**9), "past the end"),
        (("buffers", 0, "byteLength", 10**9), "cut off"),
        (("buffers", 0, "uri", "gone.bin"), "'gone.bin' is not beside it"),
        (("nodes", 0, "children", [0]), "do not form a tree"),
        (("nodes", 0, "mesh", 99), "does not hold"),
        (("nodes", 0, "scale", [1e4] * 3), "is its unit right"),
        (("scenes", 0, "nodes", []), "no triangles"),
        (("meshes", None), "damaged"),
        (("asset", "version", "1.0"), "version 2"),
        (("extensionsRequired", ["KHR_draco_mesh_compression"]), "without compression"),
    ],
)
def test_a_damaged_or_oversized_gltf_is_refused(tmp_path, change, cause):
    document, buffer = crate_and_poster()
    spoil(document, *change)
    write_glb(tmp_path / "s.glb", document, buffer)
    with pytest.raises(modvr.InputError, match=cause):
        modvr.load(looking_at(tmp_path, (1, 0, 0)), room=tmp_path / "s.glb")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("s.glb", (SCENE / "living-room.glb").read_bytes()[:50_000], "cut off"),
        ("s.glb", b"", "not a glTF file"),
        ("s.gltf", b"<html>", "not a glTF file"),
        ("s.obj", b"\x64\x86\0\0", "not an OBJ file"),
        ("s.obj", b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 9", "damaged"),
        ("s.obj", b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2", "damaged"),
        ("s.obj", b"v 0 0 0\nv 1 0 nan\nv 0 1 0\nf 1 2 3", "damaged"),
    ],
    ids=range(7),
)
def test_a_file_that_is_no_whole_scene_is_refused(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(modvr.InputError, match=cause):
        modvr.load(looking_at(tmp_path, (1, 0, 0)), room=tmp_path / name)


def test_a_scene_that_names_a_web_address_fetches_nothing(tmp_path):
    asked = []

    class Listener(BaseHTTPRequestHandler):
        def handle(self):
            asked.append(self.client_address)

    trial = looking_at(tmp_path, (1, 0, 0))
    with HTTPServer(("127.0.0.1", 0), Listener) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/thing"
        document, buffer = crate_and_poster()
        write_glb(tmp_path / "image.glb", document | {"images": [{"uri": address}]}, buffer)
        write_glb(tmp_path / "data.glb", document | {"buffers": [{"uri": address, "byteLength": 1}]}, buffer)
        (tmp_path / "s.obj").write_text(OBJ.replace("my things.mtl", address), "utf-8")
        (tmp_path / "r.json").write_text(json.dumps({"scene": {"file": address + ".glb", "axes": "unity"}}))
        try:
            for name in ("image.glb", "s.obj"):
                assert "fetches nothing" in str(modvr.load(trial, room=tmp_path / name).cautions[0])
            for name in ("data.glb", "r.json"):
                with pytest.raises(modvr.InputError, match="fetches nothing"):
                    modvr.load(trial, room=tmp_path / name)
        finally:
            server.shutdown()
    assert not asked


def test_trials_find_their_scene_after_their_folder_moves_and_say_if_it_is_gone(tmp_path):
    shutil.copytree(SCENE, tmp_path / "moved")
    (trial,) = modvr.load(tmp_path / "moved" / "S1_1_1.trial.json")
    assert (
        trial.room.scene.path == tmp_path / "moved" / "living-room.glb"
        and trial.room.scene.path in trial.files
    )
    trial.room.scene.path.unlink()
    with pytest.raises(modvr.InputError, match=r"living-room\.glb: there is no such scene"):
        modvr.load(tmp_path / "moved")


def test_the_uxf_recordings_dwell_is_a_direct_count_of_its_log(shared, tmp_path):
    folder = shared / "data" / "gaze" / "uxf-vive-kitchen"
    log = pd.read_csv(folder / "Eye_gaze_T002.csv")
    log["seconds"] = log.time.diff().shift(-1)
    (trial,) = modvr.load(folder)
    modvr.save_trial(trial, tmp_path / "a.trial.json")
    for one in (trial, modvr.load(tmp_path)[0]):
        tables = modvr.gaze(one)
        objects = tables.objects.set_index("object")
        assert objects.samples.to_dict() == log.gaze_object.value_counts().to_dict()
        assert objects.dwell_s.to_dict() == pytest.approx(log.groupby("gaze_object").seconds.sum().to_dict())
        logged = log[["gaze_x", "gaze_z", "gaze_y"]].replace(-99999, np.nan)
        np.testing.assert_allclose(tables.samples.filter(like="hit_"), logged, atol=1e-7)


def test_the_command_takes_a_scene_and_thresholds_and_writes_each_table(tmp_path):
    tables = [
        word for name in ("events", "objects", "summary") for word in (f"--{name}", tmp_path / f"{name}.csv")
    ]
    scene = ["--room", SCENE / "living-room.glb", "--room-axes", "Blender"]
    said = run_modvr("gaze", SCENE / "S1_1_1.trial.json", *scene, "--saccade-speed", "60", *tables).stdout
    assert "Clock" in said and "fixed" in said
    assert pd.read_csv(tmp_path / "summary.csv").saccade_deg_s[0] == 60
    assert set(pd.read_csv(tmp_path / "objects.csv").object) == {
        solid.name for solid in generate_scene.SOLIDS
    }
    assert {"fixation", "saccade", "blink"} <= set(pd.read_csv(tmp_path / "events.csv").event)
