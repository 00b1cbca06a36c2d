"""Write the furnished sample and its simulated walks: `python -m sample_data.generate_scene [FOLDER]`.

Nobody walked here. A bobbing head follows each drawn route, and its eyes go from one thing to another.
"""

import json
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyvista as pv
from PIL import Image, ImageDraw
from scipy.interpolate import CubicSpline
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

import modvr
from modvr.core.arrays import Floats
from modvr.core.geometry import arc_length, bearing, degrees_between, interpolate, length, unit
from sample_data.gltf_writer import Part, document_of, write_glb

SEED = 17
RATE_HZ = 90
SPEED_M_S = 0.6
Colour = tuple[float, float, float]
Bounds = tuple[float, float, float, float, float, float]
"""The least and greatest x, then y, then z."""


@dataclass(frozen=True)
class Solid:
    """Boxes, a ball or an upright cylinder, each filling its bounds. A test casts exact rays at these."""

    name: str
    form: str
    bounds: tuple[Bounds, ...]
    colour: Colour = (1, 1, 1)
    picture: str | None = None


def table(x: float, y: float, width: float, depth: float, top: float) -> tuple[Bounds, ...]:
    xs = (x - width / 2, x + width / 2)
    ys = (y - depth / 2, y + depth / 2)
    legs = [
        (a, a + 0.06, b, b + 0.06, 0, top - 0.05)
        for a in (xs[0] + 0.03, xs[1] - 0.09)
        for b in (ys[0] + 0.03, ys[1] - 0.09)
    ]
    return ((*xs, *ys, top - 0.05, top), *legs)


def chair(x: float, y: float, back: float) -> tuple[Bounds, ...]:
    return (
        *table(x, y, 0.44, 0.44, 0.46),
        (x - 0.22, x + 0.22, y + back - 0.025, y + back + 0.025, 0.46, 0.92),
    )


def round_thing(x: float, y: float, radius: float, low: float, high: float) -> tuple[Bounds, ...]:
    return ((x - radius, x + radius, y - radius, y + radius, low, high),)


PLASTER = (0.8, 0.76, 0.68)
OAK = (0.42, 0.22, 0.08)
SOLIDS = (
    Solid("Floor", "box", ((-4, 4, -3, 3, -0.1, 0),), picture="boards"),
    Solid("Ceiling", "box", ((-4, 4, -3, 3, 2.7, 2.8),), (0.85, 0.85, 0.83)),
    Solid("Wall north", "box", ((-4.1, 4.1, 3, 3.1, 0, 2.7),), PLASTER),
    Solid("Wall south", "box", ((-4.1, 4.1, -3.1, -3, 0, 2.7),), PLASTER),
    Solid("Wall east", "box", ((4, 4.1, -3, 3, 0, 2.7),), (0.45, 0.58, 0.6)),
    Solid("Wall west", "box", ((-4.1, -4, -3, 3, 0, 2.7),), PLASTER),
    Solid("Door", "box", ((3.95, 4, 0.9, 1.85, 0, 2.05),), OAK),
    Solid("Painting", "box", ((-1.1, 0.5, 2.96, 3, 1.2, 2.1),), picture="hills"),
    Solid("Clock", "box", ((3.95, 4, -1.1, -0.6, 1.7, 2.2),), picture="clock"),
    Solid("Rug", "box", ((-1.9, 1.3, 0.3, 2.0, 0, 0.01),), picture="rug"),
    Solid(
        "Sofa",
        "box",
        (
            (-1.4, 0.8, 2.1, 2.95, 0, 0.44),
            (-1.4, 0.8, 2.7, 2.95, 0.44, 0.88),
            (-1.6, -1.4, 2.1, 2.95, 0, 0.64),
            (0.8, 1.0, 2.1, 2.95, 0, 0.64),
        ),
        (0.06, 0.2, 0.3),
    ),
    Solid("Coffee table", "box", table(-0.3, 1.25, 1.1, 0.55, 0.42), OAK),
    Solid("Dining table", "box", table(1.7, -1.6, 1.6, 0.9, 0.75), OAK),
    Solid("Chair 1", "box", chair(1.3, -2.35, -0.2), (0.5, 0.1, 0.06)),
    Solid("Chair 2", "box", chair(2.1, -2.35, -0.2), (0.5, 0.1, 0.06)),
    Solid("Chair 3", "box", chair(0.3, -0.6, -0.2), (0.5, 0.1, 0.06)),
    Solid("Bookcase", "box", ((1.7, 3.2, 2.62, 3, 0, 1.9),), picture="books"),
    Solid("Pouffe", "cylinder", round_thing(-1.9, -0.2, 0.3, 0, 0.42), (0.75, 0.45, 0.06)),
    Solid("Plant pot", "cylinder", round_thing(-3.3, 2.3, 0.22, 0, 0.6), (0.5, 0.17, 0.08)),
    Solid("Plant", "ball", round_thing(-3.3, 2.3, 0.42, 0.55, 1.39), (0.06, 0.28, 0.07)),
    Solid("Vase", "cylinder", round_thing(1.7, -1.6, 0.09, 0.75, 1.1), (0.1, 0.3, 0.7)),
    Solid("Ball", "ball", round_thing(2.2, 0.2, 0.17, 0, 0.34), (0.85, 0.2, 0.04)),
)
KINDS = {
    "Wall *": "wall",
    "Sofa": "seat",
    "Chair *": "seat",
    "Pouffe": "seat",
    "* table": "table",
    "Ball": "toy",
}
ROUTES = (
    ((-3.3, -2.0), (-2.0, -1.1), (-0.8, -0.3), (0.3, 0.3), (1.6, 0.9), (3.3, 1.35)),
    ((-3.3, -0.6), (-2.4, 0.5), (-1.2, 0.4), (0.3, 0.2), (1.7, 0.8), (3.3, 1.35)),
    ((-2.6, -2.4), (-0.8, -1.6), (0.5, -1.25), (1.0, -0.6), (1.6, 0.7), (3.3, 1.35)),
)


def picture_of(name: str) -> Image.Image:
    rng = np.random.default_rng(SEED)
    image = Image.new(
        "RGB", (256, 256), {"rug": "#b9533f", "hills": "#a9d3ea", "clock": "#30343c"}.get(name, "#5b3a1e")
    )
    draw = ImageDraw.Draw(image)
    if name == "boards":
        for row in range(0, 256, 8):
            for start in range(-int(rng.integers(64)), 256, 64):
                tone = np.array([214, 184, 142]) * rng.uniform(0.92, 1.04)
                draw.rectangle((start, row, start + 63, row + 7), tuple(tone.astype(int).tolist()))
    elif name == "books":
        for row in range(8, 248, 49):
            for start in range(10, 240, 10):
                colour = tuple(rng.integers(60, 210, 3).tolist())
                draw.rectangle((start, row + int(rng.integers(14)), start + 8, row + 42), colour)
    elif name == "rug":
        for inset, colour in ((14, "#ecd9b4"), (26, "#b9533f"), (70, "#2f5566"), (96, "#ecd9b4")):
            draw.rectangle((inset, inset, 255 - inset, 255 - inset), colour)
    elif name == "hills":
        draw.ellipse((180, 30, 214, 90), "#ffd75e")
        draw.ellipse((-60, 130, 170, 400), "#4f8a55")
        draw.ellipse((90, 165, 330, 400), "#79a84f")
        draw.rectangle((0, 0, 255, 255), outline="#3a2a1c", width=7)
    else:
        draw.ellipse((14, 14, 242, 242), "white")
        draw.line([(128, 44), (128, 128), (186, 128)], "black", 10)
    return image


def part_of(solid: Solid) -> Part:
    shapes = []
    for bounds in solid.bounds:
        low, high = np.reshape(bounds, (3, 2)).T
        centre = (low + high) / 2
        if solid.form == "box":
            shape = pv.Cube(bounds=bounds, clean=False)
            # A picture is laid over the two longest sides, with the upward one as its height.
            shares = (shape.points - low) / (high - low)
            shape.active_texture_coordinates = np.delete(shares, np.argmin(high - low), axis=1)
        elif solid.form == "ball":
            shape = pv.Sphere(
                radius=(high - low)[0] / 2, center=centre, theta_resolution=40, phi_resolution=24
            )
        else:
            width, _, height = high - low
            shape = pv.Cylinder(
                center=centre, direction=(0, 0, 1), radius=width / 2, height=height, resolution=40
            )
        shapes.append(shape)
    whole = pv.merge(shapes, merge_points=False) if len(shapes) > 1 else shapes[0]
    return Part(solid.name, whole, solid.colour, picture_of(solid.picture) if solid.picture else None)


def heads_along(route: Floats) -> Floats:
    """A place a sample: standing, walking and standing again."""
    curve = CubicSpline(arc_length(route), route)(np.linspace(0, arc_length(route)[-1], 300))
    metres = arc_length(curve)
    walked = np.pad(np.arange(0, metres[-1], SPEED_M_S / RATE_HZ), (3 * RATE_HZ, RATE_HZ), "edge")
    walked = gaussian_filter1d(walked, RATE_HZ / 3, mode="nearest")
    return np.column_stack(
        [interpolate(walked, metres, curve), 1.64 + 0.018 * np.cos(2 * np.pi * walked / 0.5)]
    )


def gaze_from(heads: Floats, rng: np.random.Generator) -> Floats:
    """Fixations on things that lie ahead or on the floor, joined by saccades of a lifelike length."""
    spots = np.array([np.reshape(solid.bounds[0], (3, 2)).mean(axis=1) for solid in SOLIDS[6:]])
    ahead = unit(ROUTES[0][-1] + np.array([2.0, 0]) - heads[:, :2])
    gaze = np.tile(unit(np.append(ahead[0], -0.3)), (len(heads), 1))
    row = 0
    while row < len(heads):
        offsets = spots[:, :2] - heads[row, :2]
        weights = (unit(offsets) @ ahead[row] > 0.35) * (length(offsets) > 1.1) / length(offsets)
        choices = np.vstack([spots, np.append(heads[row, :2] + 2.2 * ahead[row], 0)])
        weights = np.append(weights, 0.4)
        spot = choices[rng.choice(len(choices), p=weights / weights.sum())] + rng.normal(0, 0.07, 3)
        onto = unit(spot - heads[row:])
        flight_s = 0.021 + 0.0022 * degrees_between(gaze[row], onto[0])
        share = (1 - np.cos(np.pi * (np.arange(len(onto)) / RATE_HZ / flight_s).clip(max=1)))[:, None] / 2
        gaze[row:] = unit((1 - share) * gaze[row] + share * onto)
        row += round((flight_s + rng.uniform(0.25, 0.7)) * RATE_HZ)
    return gaze


def trial_along(number: int) -> modvr.Trial:
    rng = np.random.default_rng([SEED, number])
    heads = heads_along(np.array(ROUTES[number - 1])).round(4)
    t = (np.arange(len(heads)) / RATE_HZ).round(4)
    gaze = gaze_from(heads, rng)
    facing = unit(
        gaussian_filter1d(gaze, RATE_HZ / 3, axis=0)
    )  # the head follows the eyes, slowly and less far
    rotation = Rotation.from_euler("ZY", np.column_stack([bearing(facing), -0.6 * np.arcsin(facing[:, 2])]))
    gaze = unit(gaze + rng.normal(0, np.radians(0.15), gaze.shape)).round(4)
    for blink in rng.integers(RATE_HZ, len(t), len(t) // (4 * RATE_HZ)):
        gaze[blink : blink + 13] = np.nan
    track = modvr.Track(
        t, heads[:, :2], heads[:, 2], rotation.as_quat().round(4), modvr.Gaze(t, gaze), simulated=True
    )
    instruction = modvr.Instruction("Cross the room to the door")
    return modvr.Trial("S1", number, 1, modvr.Room(fitted=True), track, np.empty(0), instruction=instruction)


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    write_glb(folder / "living-room.glb", *document_of([part_of(solid) for solid in SOLIDS]))
    room = {
        "format": "modvr-room",
        "version": 2,
        "scene": {"file": "living-room.glb", "axes": "blender", "parts": KINDS},
        "goal": ROUTES[0][-1],
    }
    (room_file := folder / "living-room.json").write_text(json.dumps(room, indent=2) + "\n", encoding="utf-8")
    for number in range(1, len(ROUTES) + 1):
        name = f"S1_{number}_1.trial.json"
        with tempfile.TemporaryDirectory() as bare:
            modvr.save_trial(trial_along(number), Path(bare, name))
            modvr.save_trial(modvr.load(bare, room=room_file)[0], folder / name, overwrite=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent / "scene")
