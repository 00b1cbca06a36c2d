"""A small simulated file of each kind that tests/formats lacks, to be damaged."""

import json
from dataclasses import replace

import numpy as np
import pyvista as pv

import modvr
from modvr.replay.talk_format import read_talk, write_talk
from modvr.replay.view import Layout, Result
from sample_data.gltf_writer import Part, document_of

PROFILE = """format = "modvr-profile"
version = 2
preset = "modvr"
simulated = true
time = { column = "t", unit = "s" }
"""
HITS_PROFILE = """
[head]
position = ["x", "y", "z"]

[[eyes]]
form = "vector"
columns = ["gx", "gy", "gz"]
frame = "world"

[hits]
point = ["hx", "hy", "hz"]
object = "hit"
none = [{ columns = "hx", equal = -99 }]
"""
CROWD_PROFILE = """label_columns = { trial = "id" }
others = "person"
goal = "end"
clip_s = 30
obstacle_map = { file = "map.xml", lines = "cart", circles = "post" }
head = { position = ["x", "y"] }
tasks = { 1 = "cross" }
kinds = [
  { name = "cart", shape = "box", colour = "#c2527a", contact = "blocks", sides_m = [1.2, 0.6, 1.1] },
  { name = "post", shape = "cylinder", anticipation_s = 0.5, margin_m = 0.1 },
]

[[objects]]
kind = "cart"
file = "carts.csv"
id = "cart"
position = ["cx", "cy"]
heading = { column = "psi", unit = "radians", zero = "+x", towards = "+y" }
ahead_m = -0.1
"""
MAP = '<Trial><Line x1="-1" y1="3" x2="1" y2="3.5"/>\n<Circle x="0.5" y="-2" radius="0.2"/></Trial>\n'
HALL = """kind,name,x,y,z,size,width,depth,height,heading,t,shape,colour,contact,reward,trial
wall,,-4,-3
wall,,4,-3
wall,,4,3
wall,,-4,3
goal,,2.5,0
cart,Trolley,-1.5,-2,,,1.2,0.6,0.9,10,0,box,red,blocks,repels
cart,Trolley,1.5,-1.5,,,1.2,0.6,0.9,45,4.5
person,Ann,0.5,2.5,,,,,,,1
person,Ann,0.25,-2.5,,,,,,,5
target,Lamp,0.5,0.6,1.2,0.4,,,,,,,,,,1
"""
OBJ = """mtllib scene.mtl
o Crate
v 0.5 0 1
v 1.5 0 1
v 1.5 1.2 1.5
v 0.5 1.2 1.5
vt 0 1
vn 0 0 1
usemtl Wood
f 1/1/1 2/1/1 3/1/1 4/1/1
o Door
v 3 0 -1
v 3 0 1
v 3 2.1 0
f 5 6 7
"""
STEPS = np.arange(12)


def table(names, rows):
    return "".join(",".join(map(str, row)) + "\n" for row in [names.split(), *rows])


def walk(sideways_m=0.0):
    """Its times, and its places along x and y."""
    return np.column_stack([0.4 * STEPS, 0.4 * STEPS - 2, sideways_m + 0.1 * np.sin(STEPS)]).round(2).tolist()


def write_recordings(folder):
    """A folder each for logged hits, a hall with moving objects, a crowd and two scenes."""
    looks = [
        [*place, 1.6, 1, 0.05 * step, -0.2, *([2, 0.5, 1, "Lamp"] if step % 4 else [-99, 0, 0, ""])]
        for step, place in enumerate(walk())
    ]
    looking = {
        "a.profile.toml": PROFILE + HITS_PROFILE,
        "walk.csv": table("t x y z gx gy gz hx hy hz hit", looks),
    }
    document, buffer = document_of([Part("Crate", pv.Box((0.5, 1.5, 0.5, 1.5, 0, 2)))])
    document["buffers"][0]["uri"] = "scene.bin"

    def furnished(scene):
        placed = {"file": scene, "turn_deg": 5, "shift_m": [0.1, 0, 0], "parts": {"Cr*": "seat"}}
        return looking | {"room.json": json.dumps({"scene": placed, "goal": [2.5, 0]}, indent=1)}

    crowd = [[person, *place] for person in (1, 2, 3) for place in walk(0.8 * person)]
    carts = [[7, t, y - 1, x, 1.5] for t, x, y in walk()[::2]]
    for name, files in {
        "hits": looking,
        "hall": looking | {"room.csv": HALL},
        "crowd": {
            "a.profile.toml": PROFILE + CROWD_PROFILE,
            "clip.csv": table("id t x y", crowd),
            "carts.csv": table("cart t cx cy psi", carts),
            "map.xml": MAP,
        },
        "gltf": furnished("scene.gltf") | {"scene.gltf": json.dumps(document, indent=1)},
        "obj": furnished("scene.obj") | {"scene.obj": OBJ, "scene.mtl": "newmtl Wood\nKd 0.5 0.2 0.1\nd 1\n"},
    }.items():
        (folder / name).mkdir()
        for file, text in files.items():
            named = f"{name}_1_1.csv" if file == "walk.csv" else file  # a subject each, or they are copies
            (folder / name / named).write_text(text, "utf-8")
    (folder / "gltf" / "scene.bin").write_bytes(buffer)


def write_all(folder):
    """Into a copy of tests/formats."""
    write_recordings(folder)
    modvr.save_trial(modvr.load(folder / "hall")[0], folder / "trial-2" / "walk.trial.json")

    talk = read_talk(folder / "session-1.modvr")
    view = replace(talk.shown.view, layout=Layout.RESULT, result=Result("angles-over-time"))
    bookmarks = (talk.bookmarks[0], replace(talk.shown, view=view))
    write_talk(replace(talk, bookmarks=bookmarks), folder / "session-2.modvr")
