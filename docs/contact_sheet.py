"""Draw the room in every layout, camera and layer on one sheet.

    python docs/contact_sheet.py docs/pictures/views.jpg [FOLDER]

Each view is drawn at 1920 × 1080, as for a slide, and then reduced. It needs no display.
"""

import argparse
import math
from dataclasses import replace
from pathlib import Path

from PIL import Image

import modvr
from modvr.render.painter import Painter
from modvr.render.sheet import Sheet
from modvr.replay.replay import Replay
from modvr.replay.scenario import Scenario, others_in_room
from modvr.replay.view import DEFAULT_LAYERS, Camera, Layer, Layout, Look, View

SLIDE = (1920, 1080)
REDUCTION = 4
COLUMNS = 4
LABEL_HEIGHT = 30
GAP = 8
PAPER = "#59626f"
SHARE_WALKED = 0.55


def views() -> dict[str, View]:
    """By the options of `modvr render` that give them."""
    found = {f"--layout {layout}": View(layout) for layout in Layout if layout is not Layout.RESULT}
    for camera in Camera:
        if camera is not View.camera:
            found[f"--camera {camera}"] = View(camera=camera)
    for layer in Layer:
        if layer not in DEFAULT_LAYERS:
            found[f"--layers {layer}"] = View(layers=DEFAULT_LAYERS | {layer})
    found["--whole-floor"] = View(whole_floor=True)
    found["--light"] = View(look=Look(light=True))
    found["--colour-blind"] = View(look=Look(colour_blind=True))
    found["--large --caption"] = View(look=Look(large=True), caption="A caption for the back of a hall")
    return found


def contact_sheet(replay: Replay, *, light: bool, slides: Path | None) -> Image.Image:
    """Each view at the same moment of the walk. `slides` is a folder in which to keep them at full size."""
    width = SLIDE[0] // REDUCTION
    height = SLIDE[1] // REDUCTION + LABEL_HEIGHT
    shown = views()
    rows = math.ceil(len(shown) / COLUMNS)
    sheet = Image.new("RGB", (COLUMNS * (width + GAP) + GAP, rows * (height + GAP) + GAP), PAPER)
    frame = replay.frame_at(SHARE_WALKED * replay.trial.track.duration_s)
    painter = Painter()
    for number, (name, view) in enumerate(shown.items()):
        themed = replace(view, look=replace(view.look, light=light or view.look.light))
        slide = Image.fromarray(painter.paint(replay, frame, themed, SLIDE)).convert("RGB")
        if slides:
            slide.save(slides / f"{name.replace('--', '').replace(' ', '-')}.png")
        label = Sheet((width, LABEL_HEIGHT), 1, PAPER)
        label.text(2, LABEL_HEIGHT / 2, name, 18, "#ffffff")
        x = GAP + number % COLUMNS * (width + GAP)
        y = GAP + number // COLUMNS * (height + GAP)
        sheet.paste(Image.fromarray(label.pixels()), (x, y))
        sheet.paste(slide.reduce(REDUCTION), (x, y + LABEL_HEIGHT))
    painter.close()
    return sheet


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sheet", type=Path, help="the picture to write")
    parser.add_argument("folder", nargs="*", help="trials; by default the simulated samples")
    parser.add_argument("--profile", help="how to read them")
    parser.add_argument("--index", type=int, default=9, help="which of the trials, counted from 0")
    parser.add_argument("--light", action="store_true", help="use the light theme throughout")
    parser.add_argument("--slides", type=Path, help="a folder in which to keep each view at full size")
    given = parser.parse_args()
    study = modvr.load(*given.folder, profile=given.profile)
    trial = study[given.index]
    scenario = Scenario(trial, others=others_in_room(trial, study.trials)).fitted(study.trials)
    if given.slides:
        given.slides.mkdir(parents=True, exist_ok=True)
    sheet = contact_sheet(Replay(scenario), light=given.light, slides=given.slides)
    sheet.save(given.sheet, quality=78, subsampling=0, optimize=True)


if __name__ == "__main__":
    main()
