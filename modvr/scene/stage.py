"""Everything in one pane at one time, as meshes and a camera."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from modvr.analysis.gaze import GazeAnalysis, analyse_gaze
from modvr.core.palette import value_colours
from modvr.replay.replay import Frame, Replay
from modvr.replay.values import SUM
from modvr.replay.view import Camera, Layer, View
from modvr.replay.walkers import WalkerFrame
from modvr.scene import figure, gaze, objects
from modvr.scene import room as fixtures
from modvr.scene.cameras import Shot, orbit_of, shot_for
from modvr.scene.mesh import Mesh, merge

GHOST_OPACITY, GHOST_SCALE = 0.35, 0.8
PERSONAL_SPACE_M = 0.55
"""From inside one walker's head, another this near is hidden: it would fill the picture."""


class Stage:
    """A mesh that has not changed is handed out again as the same object, so it need not be sent again."""

    def __init__(self, replay: Replay) -> None:
        self._replay, self._room = replay, replay.trial.room
        self._kept: dict[str, tuple[object, Mesh | None]] = {}

    def compose(
        self, frame: Frame, roles: Sequence[str], view: View, aspect: float
    ) -> tuple[list[Mesh | None], Shot]:
        """The meshes in drawing order. The first walker carries the camera."""
        room, keep, layers = self._room, self._keep, view.layers
        walkers = [frame.walkers[role] for role in roles if role in frame.walkers]
        # While its agent is being fitted, a pane shows the room as the person found it.
        owners = walkers or [self._replay.walkers["person"].frame_at(0)]
        here = np.array([owner.present for owner in owners])
        left, touched = here.sum(axis=0), np.sum([owner.touched for owner in owners], axis=0) > 0
        solid, ghost = left == len(owners), (left > 0) & (left < len(owners))
        state = (here.tobytes(), touched.tobytes())
        inside = owners[0] if view.camera is Camera.FIRST_PERSON else None
        seen = [
            w for w in walkers if not inside or math.dist(w.pose.head, inside.pose.head) > PERSONAL_SPACE_M
        ]
        person, trial = frame.walkers["person"] if "person" in roles else None, self._replay.trial
        analysed = person and trial.track.gaze and layers & {Layer.HEAT_MAP, Layer.SCAN_PATH}
        analysis = analyse_gaze(trial, view.tolerance_deg) if analysed else None
        meshes = [
            self._floor(owners[-1], view),
            self._walls(view, aspect),
            keep("path", None, lambda: fixtures.path(room)),
            keep("waypoints", None, lambda: fixtures.waypoints(room)) if Layer.WAYPOINTS in layers else None,
            keep("objects", (state, bool(inside)), lambda: objects.bodies(room, solid, close=bool(inside))),
            keep("claims", state, lambda: objects.claims(room, walkers)) if len(walkers) > 1 else None,
            merge(
                [figure.body(walker) for walker in seen]
                + [figure.trail(walker) for walker in walkers if Layer.TRAIL in layers]
            ),
            self._gaze(frame, view, from_inside=inside is person)
            if person and Layer.GAZE in layers
            else None,
            # The rest are translucent, and go from the floor up.
            keep("grid", None, lambda: fixtures.grid(room)),
            keep("cloud", None, lambda: fixtures.cloud(room, self._replay.cloud))
            if Layer.CLOUD in layers
            else None,
            keep("heat", view.tolerance_deg, lambda: gaze.heat_map(analysis))
            if analysis and Layer.HEAT_MAP in layers
            else None,
            merge(figure.shadow(walker) for walker in walkers),
            keep("shadows", state, lambda: objects.shadows(room, left > 0, touched)),
            keep("ghosts", state, lambda: objects.bodies(room, ghost, GHOST_OPACITY, GHOST_SCALE)),
            self._scan_path(analysis, frame.t)
            if analysis and Layer.SCAN_PATH in layers and not inside
            else None,
            merge(objects.cues(room, walker) for walker in walkers),
        ]
        return meshes, shot_for(view, room, owners[0].pose, aspect)

    def _gaze(self, frame: Frame, view: View, *, from_inside: bool) -> Mesh | None:
        pose, looks = frame.walkers["person"].pose, self._replay.looks(frame, view.tolerance_deg)
        index, recorded = int(looks.object[0]) if looks else -1, self._replay.trial.track.rotation is not None
        lit = self._keep("halo", index, lambda: gaze.halo(self._room, index)) if index >= 0 else None
        return merge(
            [lit, gaze.cross(pose) if from_inside else gaze.rays(pose, looks, head_recorded=recorded)]
        )

    def _scan_path(self, analysis: GazeAnalysis, t: float) -> Mesh | None:
        begun = int(np.searchsorted(analysis.fixations.start, t, side="right"))
        return self._keep("scan", (analysis, begun), lambda: gaze.scan_path(analysis, begun))

    def _floor(self, walker: WalkerFrame, view: View) -> Mesh | None:
        values = self._replay.values
        if Layer.VALUE not in view.layers or values is None:
            return self._keep("floor", None, lambda: fixtures.floor(self._room))
        return self._keep(
            "value",
            (walker.present.tobytes(), walker.window),
            lambda: fixtures.floor_image(
                self._room, value_colours(values.shares(SUM, values.at(walker)[SUM]))
            ),
        )

    def _walls(self, view: View, aspect: float) -> Mesh | None:
        if view.camera in (Camera.FOLLOW, Camera.FIRST_PERSON):
            return self._keep("walls", None, lambda: fixtures.whole_walls(self._room))
        orbit = orbit_of(view, self._room, aspect)
        return self._keep(
            "walls", orbit, lambda: fixtures.cutaway_walls(self._room, fixtures.cutaway_heights(*orbit))
        )

    def _keep(self, name: str, key: object, build: Callable[[], Mesh | None]) -> Mesh | None:
        if name not in self._kept or self._kept[name][0] != key:
            self._kept[name] = key, build()
        return self._kept[name][1]
