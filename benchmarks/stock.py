"""The baseline scene: stock PyVista, with an actor an object and default settings.

`stock.py LAUNCHED STUDY` plays the first trial in a window and prints its figures;
`stock.py LAUNCHED STUDY VIDEO END` writes its first END seconds with `open_movie`.
LAUNCHED is the time of the launch.
"""

import json
import sys
import time
from collections.abc import Callable

import numpy as np
import psutil
import pyvista as pv

import modvr
from modvr.core.geometry import interpolate

PLAY_S = 5


def build(plotter: pv.BasePlotter, trial: modvr.Trial) -> Callable[[float], None]:
    """Two panes of the room. The function returned moves them to a time."""
    room = trial.room
    track = trial.track
    panes = []
    for pane in range(2):
        plotter.subplot(0, pane)
        plotter.add_mesh(pv.Plane(i_size=room.size[0], j_size=room.size[1]), color="linen")
        path = np.column_stack([room.waypoints, np.full(len(room.waypoints), 0.01)])
        plotter.add_mesh(pv.Spline(path, 200).tube(radius=0.05), color="gray")
        plotter.add_mesh(pv.Disc(center=path[-1], inner=0, outer=0.3, c_res=40), color="green")
        objects = [
            plotter.add_mesh(pv.Sphere(radius=0.152, center=centre), color="blue")
            if is_target
            else plotter.add_mesh(
                pv.Cube(center=centre, x_length=0.23, y_length=0.23, z_length=0.23), color="red"
            )
            for centre, is_target in zip(room.centres, room.is_target, strict=True)
        ]
        walker = pv.Cylinder(center=(0, 0, 0.8), direction=(0, 0, 1), radius=0.18, height=1.6)
        panes.append((plotter.add_mesh(walker, color="orange"), objects))
        plotter.add_text(trial.name)
        plotter.camera_position = [(-10, 0, 14), (0, 0, 0), (0, 0, 1)]

    def move(t: float) -> None:
        for walker, objects in panes:
            walker.position = (*interpolate(t, track.t, track.position), 0)
            for actor, present in zip(objects, trial.present_at(t), strict=True):
                actor.visibility = bool(present)

    return move


def export(trial: modvr.Trial, path: str, end_s: float) -> None:
    plotter = pv.Plotter(off_screen=True, shape=(1, 2), window_size=[1920, 1080])
    move = build(plotter, trial)
    plotter.open_movie(path, framerate=30)
    for t in np.arange(0, end_s, 1 / 30):
        move(t)
        plotter.write_frame()
    plotter.close()


def play(trial: modvr.Trial, launched: float) -> None:
    from PyQt6.QtWidgets import QApplication
    from pyvistaqt import QtInteractor

    app = QApplication([])
    plotter = QtInteractor(shape=(1, 2), auto_update=False)
    move = build(plotter, trial)
    plotter.resize(1070, 745)  # the room's share of modvr's window
    plotter.show()
    shown = []
    plotter.frameSwapped.connect(lambda: shown.append(time.time()))
    while not shown or time.time() < shown[0] + PLAY_S:
        move(len(shown) / 30)
        plotter.render()
        app.processEvents()
    fps = (len(shown) - 1) / (shown[-1] - shown[0])
    memory = psutil.Process().memory_info().rss / 1e6
    print(json.dumps({"first_frame_s": shown[0] - launched, "fps": fps, "memory_mb": memory}))
    plotter.close()


if __name__ == "__main__":
    study = modvr.load(sys.argv[2])
    if sys.argv[3:]:
        export(study[0], sys.argv[3], float(sys.argv[4]))
    else:
        play(study[0], float(sys.argv[1]))
