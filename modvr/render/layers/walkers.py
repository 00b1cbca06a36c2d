"""The walkers on show, and their trails."""

import math

import numpy as np

from modvr.render import figure
from modvr.render.layers.base import RoomLayer
from modvr.render.mesh import Mesh, flat_rods, merge, ribbon
from modvr.render.room import Level, line_scale
from modvr.render.stage import Stage
from modvr.replay.palette import rgb
from modvr.replay.view import Layer
from modvr.replay.walkers import Person, WalkerFrame

TRAIL_WIDTH_M = 0.06
LAST_STEPS = 8
PERSONAL_SPACE_M = 0.55
"""From inside one walker's head, another this near is hidden: it would fill the picture."""


class TrailsLayer(RoomLayer):
    """Where trails lie on one another, each is narrower than the one beneath it, so all can be seen."""

    switch = Layer.TRAIL

    def update(self, stage: Stage) -> None:
        count = len(stage.walkers)
        shares = np.linspace(1.35, 0.7, count) if count > 1 else np.ones(count)
        widths = TRAIL_WIDTH_M * line_scale(stage.room) * shares
        for walker, width in zip(stage.walkers, widths, strict=True):
            self._show_trail(stage, walker, width)

    def _show_trail(self, stage: Stage, walker: WalkerFrame, width: float) -> None:
        """All but its last steps is kept from frame to frame, and so need not be drawn again."""
        if not walker.trail:
            return
        colour = 0.93 * rgb(stage.palette.walker(walker.role))
        height = _level(walker).height
        *earlier, latest = walker.trail
        joint = max(0, len(latest) - 2) // LAST_STEPS * LAST_STEPS
        settled = [*earlier, latest[: joint + 1]]
        key = (width, [stretch.tobytes() for stretch in settled])
        self.lay(
            (walker.role, "settled"),
            key,
            lambda: merge(ribbon(one, width, height, colour) for one in settled),
        )
        radii = np.array([[0, width / 2]])
        # There are always as many steps, of which the last have no length, so the mesh keeps its shape.
        places = latest.take(joint + np.arange(LAST_STEPS + 1), axis=0, mode="clip")
        last_steps = flat_rods(places[:-1], places[1:], radii, height, colour, np.ones(2), sides=8)
        self.show((walker.role, "latest"), stage.laid(last_steps))


class FiguresLayer(RoomLayer):
    """An agent that shares a pane is an outlined ghost, so that two walkers in one place stay two."""

    def update(self, stage: Stage) -> None:
        solid = []
        ghosts = []
        for walker in stage.walkers:
            if stage.inside and math.dist(walker.pose.head, stage.lead.pose.head) <= PERSONAL_SPACE_M:
                continue
            is_person = isinstance(stage.replay.walkers[walker.role], Person)
            if is_person or len(stage.walkers) == 1:
                colour = stage.palette.walker(walker.role)
                # A crowd is filmed from above, so no one in it wears a headset unless a head was tracked.
                in_vr = not stage.trial.in_crowd or stage.trial.track.rotation is not None
                body = figure.walker(walker.pose, colour, stage.detail.limb_sides, with_headset=in_vr)
                solid.append(stage.stood(body, walker.pose.head[:2]))
            else:
                ghosts.append(walker)
        self.show("solid", merge(solid))
        if ghosts:
            if "ghosts" not in self.actors:
                self.actor("ghosts").hide_what_is_behind()
            ghosts.sort(key=lambda walker: -np.dot(walker.pose.head, stage.shot.forward))
            self.show("ghosts", merge(ghost(stage, one, stage.palette.walker(one.role)) for one in ghosts))


def _level(walker: WalkerFrame) -> Level:
    return Level[walker.role.upper().replace(" ", "_")]


def ghost(stage: Stage, walker: WalkerFrame, colour: str) -> Mesh | None:
    return stage.stood(figure.ghost(walker.pose, colour, stage.detail.limb_sides), walker.pose.head[:2])
