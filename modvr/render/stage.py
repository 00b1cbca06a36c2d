"""Everything in one pane at one time, as meshes and a camera."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from modvr.analysis.gaze import analyse_gaze
from modvr.core.arrays import Mask
from modvr.core.geometry import length
from modvr.core.kinds import Shape
from modvr.core.memo import Memo
from modvr.render import figure, gaze, objects, people
from modvr.render import room as fixtures
from modvr.render.cameras import Glide, Shot, between, framed, orbit_of, shot_for
from modvr.render.cloud import cloud
from modvr.render.mesh import Mesh, merge
from modvr.render.placed import Placed
from modvr.render.relief import Relief
from modvr.render.rose import rose
from modvr.replay.palette import rgb, value_colours
from modvr.replay.replay import Frame, Replay
from modvr.replay.view import Camera, Layer, View
from modvr.replay.walkers import Person, WalkerFrame

GHOST_OPACITY = 0.35
GHOST_SCALE = 0.8
RELIEF_M = 0.55
PERSONAL_SPACE_M = 0.55
"""From inside one walker's head, another this near is hidden: it would fill the picture."""
INSIDE_A_PERSON_M = 0.3
NEAR_ZOOM = 1.5


def occupants(replay: Replay, frame: Frame, roles: Sequence[str]) -> list[WalkerFrame]:
    """A pane's walkers. While its agent is being fitted, it shows the room as the person found it."""
    return [frame.walkers[role] for role in roles if role in frame.walkers] or [
        replace(replay.walkers["person"].frame_at(0), t=frame.t)
    ]


def shot_of(replay: Replay, lead: WalkerFrame, view: View, aspect: float) -> Shot:
    """Fitted to the recorded room, so that an edit never moves the camera."""
    return shot_for(view, framed(replay.cast[lead.role].trial), lead.pose, aspect)


class Stage:
    """A mesh that has not changed is handed out again as the same object, so it need not be sent again."""

    def __init__(
        self, replay: Replay, frame: Frame, roles: Sequence[str], view: View, memo: Memo, shared: Memo
    ) -> None:
        """The first walker carries the camera.

        `memo` is the pane's own, from frame to frame. Through `shared` all panes draw one crowd.
        """
        self._replay = replay
        self._frame = frame
        self._view = view
        self._memo = memo
        self._shared = shared
        self._owners = occupants(replay, frame, roles)
        self._walkers = [walker for walker in self._owners if walker.role in roles]
        self._lead = self._owners[0]
        self._palette = view.palette
        self._room = self._lead.room
        self._trial = replay.cast[self._lead.role].trial
        self._inside = view.camera is Camera.FIRST_PERSON
        self._is_person = bool(self._walkers) and isinstance(replay.walkers[self._lead.role], Person)
        self._modelled = self._owners[-1].role if "agent" not in roles or not replay.agent else "agent"
        valued = view.layers & {Layer.VALUE, Layer.RELIEF}
        self._surfaces = surfaces = replay.surfaces(frame, self._modelled) if valued else None
        self._relief = None
        name = view.surfaces.in_room
        valleys = view.surfaces.valleys
        if surfaces and Layer.RELIEF in view.layers:
            self._relief = memo(
                "relief", (surfaces, name, valleys), lambda: Relief(surfaces, name, RELIEF_M, valleys=valleys)
            )
        self._placed = Placed.at(self._room, frame.t)

    def compose(self, aspect: float, glide: Glide | None = None) -> tuple[list[Mesh | None], Shot]:
        """The meshes in drawing order."""
        room = self._room
        palette = self._palette
        walkers = self._walkers
        keep = self._keep
        laid = self._laid
        here = np.array([owner.present for owner in self._owners])
        left = here.sum(axis=0)
        touched = np.any([owner.touched for owner in self._owners], axis=0)
        solid = left == len(here)
        ghost = (left > 0) & (left < len(here))
        state = here.tobytes(), tuple(owner.touched.tobytes() for owner in self._owners)
        shown = self._view.layers.__contains__
        # What moves has meshes of its own, so that the rest need not be made or drawn again.
        still = ~room.moving
        moving = room.moving & self._placed.exists
        stood = self._relief if not room.floating.all() else None
        meshes = [
            self._floor(),
            self._walls(aspect),
            laid("path", None, lambda: fixtures.path(room, palette)),
            self._handles() if shown(Layer.WAYPOINTS) else None,
            keep("objects", (state, self._detail, stood), lambda: self._bodies(solid & still)),
            self._movers(solid & moving) if room.moves else None,
            laid("claims", state, lambda: objects.claims(walkers, palette)) if len(walkers) > 1 else None,
            merge(self._figures()),
            self._lay(merge(figure.trail(one, palette) for one in walkers if shown(Layer.TRAIL))),
            self._crowd() if shown(Layer.CROWD) else None,
            self._gaze() if self._is_person and shown(Layer.GAZE) else None,
            # The rest are translucent, and go from the floor up.
            None if self._relief else keep("grid", None, lambda: fixtures.grid(room)),
            *(self._cloud() if shown(Layer.CLOUD) else (None, None)),
            self._heat_map() if shown(Layer.HEAT_MAP) else None,
            self._routes() if shown(Layer.ROUTES) else None,
            laid("shadows", state, lambda: self._still_shadows((left > 0) & still, touched & still)),
            self._moving_shadows((left > 0) & moving) if room.moves else None,
            self._lay(
                merge([*map(figure.shadow, walkers), *(self._roses() if shown(Layer.DECISION) else ())])
            ),
            keep("ghosts", (state, stood), lambda: self._ghosts(ghost & still)),
            self._ghosts(ghost & moving) if room.moves else None,
            self._scan_path() if shown(Layer.SCAN_PATH) and not self._inside else None,
            self._lay(merge(objects.cues(walker, palette) for walker in walkers)),
        ]
        shot = shot_of(self._replay, self._lead, self._view, aspect)
        return meshes, between(
            shot_of(self._replay, self._lead, glide.came_from, aspect), shot, glide.share
        ) if glide else shot

    def _keep(self, name: str, key: object, build: Callable[[], Mesh | None]) -> Mesh | None:
        return self._memo(name, (self._room, self._palette, key), build)

    def _laid(self, name: str, key: object, build: Callable[[], Mesh | None]) -> Mesh | None:
        """Something that lies on the floor, whatever its shape."""
        flat = self._keep(name, key, build)
        return self._memo(("laid", name), (flat, self._relief), lambda: self._lay(flat))

    def _lay(self, mesh: Mesh | None) -> Mesh | None:
        return self._relief.under(mesh) if self._relief else mesh

    @property
    def _standing(self) -> Placed:
        """The objects, with those that do not float stood on the ground."""
        return self._placed.on(self._relief) if self._relief else self._placed

    def _bodies(self, chosen: Mask) -> Mesh | None:
        return objects.bodies(self._standing, chosen, self._palette, detail=self._detail)

    @property
    def _detail(self) -> objects.Detail:
        if self._inside:
            return objects.Detail.CLOSE
        near = self._view.camera is Camera.FOLLOW or self._view.zoom > NEAR_ZOOM
        return objects.Detail.NEAR if near else objects.Detail.FAR

    def _ghosts(self, chosen: Mask) -> Mesh | None:
        return objects.bodies(self._standing, chosen, self._palette, GHOST_OPACITY, GHOST_SCALE)

    def _movers(self, chosen: Mask) -> Mesh | None:
        chosen = chosen & self._clear_of_the_eye()
        key = (self._placed, chosen.tobytes(), self._palette, self._detail, self._relief)
        return self._shared("movers", key, lambda: self._bodies(chosen))

    def _clear_of_the_eye(self) -> Mask:
        away = length(self._placed.centres[:, :2] - self._lead.pose.head[:2])
        return ~(self._inside & self._room.of_shape(Shape.PERSON) & (away < INSIDE_A_PERSON_M))

    def _still_shadows(self, present: Mask, touched: Mask) -> Mesh | None:
        """With an outline where each object was touched, which for one that moves is each walker's own."""
        palette = self._palette
        met = (
            objects.outlines(Placed.when_touched(owner), owner.touched & self._room.moving, palette)
            for owner in self._owners
        )
        return merge(
            [
                objects.shadows(self._placed, present, palette),
                objects.outlines(self._placed, touched, palette),
                *met,
                objects.plumb_lines(self._placed, present, palette),
            ]
        )

    def _moving_shadows(self, present: Mask) -> Mesh | None:
        def made() -> Mesh | None:
            parts = (objects.shadows, objects.plumb_lines)
            return merge(part(self._placed, present, self._palette) for part in parts)

        return self._lay(self._shared("shadows", (self._placed, present.tobytes(), self._palette), made))

    def _floor(self) -> Mesh | None:
        surfaces = self._surfaces
        name = self._view.surfaces.in_room
        room = self._trial.room
        if self._relief:
            return self._relief.mesh
        if surfaces is None:
            return self._memo("floor", room, lambda: fixtures.floor(room))
        return self._keep(
            "value",
            (surfaces, name),
            lambda: fixtures.floor_image(room, value_colours(surfaces.shares(name))),
        )

    def _walls(self, aspect: float) -> Mesh | None:
        room = self._trial.room
        among = self._view.camera in (Camera.FOLLOW, Camera.FIRST_PERSON)
        if room.fitted:
            ground = self._relief is None  # it would hide a relief's valleys
            return self._memo(
                "walls",
                (room, among, ground),
                lambda: merge(
                    [fixtures.open_ground(room) if ground else None, fixtures.sky(room) if among else None]
                ),
            )
        if among:
            return self._memo("walls", room, lambda: fixtures.whole_walls(room))
        orbit = orbit_of(self._view, room, aspect)
        return self._memo(
            "walls",
            (room, orbit, self._palette),
            lambda: fixtures.cutaway_walls(room, fixtures.cutaway_heights(room, *orbit), self._palette),
        )

    def _handles(self) -> Mesh | None:
        agent = None if self._is_person else self._replay.model_of(self._lead.role)
        start = tuple(agent.run.route[0]) if agent else None
        colour = self._palette.walker(self._lead.role)
        return self._laid("waypoints", start, lambda: fixtures.waypoints(self._room, start, colour))

    def _figures(self) -> list[Mesh | None]:
        eye = self._lead.pose.head
        seen = [
            one
            for one in self._walkers
            if not self._inside or math.dist(one.pose.head, eye) > PERSONAL_SPACE_M
        ]
        bodies = (
            (figure.body(one.pose, rgb(self._palette.walker(one.role))), one.pose.head[:2]) for one in seen
        )
        return [self._relief.standing(body, place) if self._relief else body for body, place in bodies]

    @property
    def _as_walked(self) -> bool:
        """Whether this is the room that the person and the others walked. None is ever shown in another."""
        return self._room is self._replay.trial.room

    def _crowd(self) -> Mesh | None:
        shown = self._as_walked and not self._inside
        return self._lay(people.figures(self._replay.crowd, self._frame.t, self._palette)) if shown else None

    def _routes(self) -> Mesh | None:
        crowd = self._replay.crowd
        return (
            self._laid("routes", crowd, lambda: people.routes(crowd, self._palette))
            if self._as_walked
            else None
        )

    def _cloud(self) -> tuple[Mesh | None, Mesh | None]:
        """And over it the person's whole route."""
        runs = self._replay.cloud(self._frame, self._modelled)
        trial = self._trial
        if runs is None:
            return None, None
        route = (
            self._laid("route", trial, lambda: figure.whole_route(trial.track))
            if self._room is trial.room
            else None
        )
        return self._laid("cloud", runs, lambda: cloud(runs, self._palette.cloud)), route

    def _roses(self) -> list[Mesh | None]:
        colour = self._palette.walker
        found = []
        for walker in self._walkers:
            if (decision := self._replay.decision(self._frame, walker.role)) and (
                model := self._replay.model_of(walker.role)
            ):
                found.append(
                    rose(decision, walker.pose.head[:2], rgb(colour(model.role)), rgb(colour(walker.role)))
                )
        return found

    def _gaze(self) -> Mesh | None:
        pose = self._lead.pose
        looks = self._replay.looks(self._frame, self._view.tolerance_deg, self._lead.role)
        index = int(looks.object[0]) if looks else -1
        recorded = self._trial.track.rotation is not None
        lit = None
        if index >= 0:
            placed = self._standing
            key = index, placed.centres[index].tobytes(), placed.headings[index], placed.speeds_m_s[index]
            lit = self._keep("halo", key, lambda: objects.halo(placed, index))
        return merge(
            [lit, gaze.cross(pose) if self._inside else gaze.rays(pose, looks, head_recorded=recorded)]
        )

    def _heat_map(self) -> Mesh | None:
        if not (self._is_person and self._trial.track.gaze):
            return None
        analysis = analyse_gaze(self._trial, self._view.tolerance_deg)
        return self._laid("heat", analysis, lambda: gaze.heat_map(analysis))

    def _scan_path(self) -> Mesh | None:
        if not (self._is_person and self._trial.track.gaze):
            return None
        analysis = analyse_gaze(self._trial, self._view.tolerance_deg)
        begun = int(np.searchsorted(analysis.fixations.start, self._frame.t, side="right"))
        return self._keep("scan", (analysis, begun), lambda: gaze.scan_path(analysis, begun))
