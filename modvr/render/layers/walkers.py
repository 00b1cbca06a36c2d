"""The walkers on show, and their trails."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from modvr.core.arrays import Floats
from modvr.render import figure
from modvr.render.layers.base import RoomLayer
from modvr.render.mesh import Mesh, merge, ribbon
from modvr.render.room import Level, line_scale
from modvr.render.stage import Stage
from modvr.replay.motion import TRAIL_BLOCK
from modvr.replay.palette import rgb
from modvr.replay.view import Layer
from modvr.replay.walkers import Person, WalkerFrame

TRAIL_WIDTH_M = 0.06
PERSONAL_SPACE_M = 0.55
"""From inside one walker's head, another this near is hidden: it would fill the picture."""
GLOSS = 0.25
GHOST_SWELL_M = 0.012
"""A ghost is so much stouter, and so lies round a person who stands in the very same place."""
GHOST_OPACITY = 0.34
OUTLINE_M = 0.02


class TrailsLayer(RoomLayer):
    """Where trails lie on one another, each is narrower than the one beneath it, so all can be seen."""

    switch = Layer.TRAIL

    def update(self, stage: Stage) -> None:
        count = len(stage.walkers)
        widths = (
            TRAIL_WIDTH_M
            * line_scale(stage.room)
            * (np.linspace(1.35, 0.7, count) if count > 1 else np.ones(count))
        )
        for walker, width in zip(stage.walkers, widths, strict=True):
            self._show_trail(stage, walker, width)

    def _show_trail(self, stage: Stage, walker: WalkerFrame, width: float) -> None:
        """All but its last steps is kept from frame to frame, and so need not be drawn again."""
        if not walker.trail:
            return
        colour = 0.93 * rgb(stage.palette.walker(walker.role))
        line = partial(ribbon, width=width, height=_level(walker).height, colour=colour)
        *earlier, latest = walker.trail
        joint = max(0, len(latest) - 2) // TRAIL_BLOCK * TRAIL_BLOCK
        settled = [*earlier, latest[: joint + 1]]
        key = (width, [stretch.tobytes() for stretch in settled])
        self.lay((walker.role, "settled"), key, lambda: merge(map(line, settled)))
        self.show((walker.role, "latest"), stage.laid(line(latest[joint:])))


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
                solid.append(stage.stood(_solid(stage, walker), walker.pose.head[:2]))
            else:
                ghosts.append(walker)
        self.show("solid", merge(solid))
        if ghosts:
            if "ghosts" not in self.actors:
                self.actor("ghosts").hide_what_is_behind()
            ghosts.sort(key=lambda walker: -np.dot(walker.pose.head, stage.shot.forward))
            figures = (
                stage.stood(ghost(stage, one, stage.palette.walker(one.role)), one.pose.head[:2])
                for one in ghosts
            )
            self.show("ghosts", merge(figures))


def _level(walker: WalkerFrame) -> Level:
    return Level[walker.role.upper().replace(" ", "_")]


def _body(stage: Stage, walker: WalkerFrame, colour: Floats, swell_m: float = 0.0) -> Mesh:
    stance = figure.Stance.of(walker.pose)
    body = figure.people(stance, colour[None], 1, stage.detail.limb_sides, gloss=GLOSS, swell_m=swell_m)
    return replace(body, owners=None)


def _solid(stage: Stage, walker: WalkerFrame) -> Mesh | None:
    colour = rgb(stage.palette.walker(walker.role))
    return merge([_body(stage, walker, colour), figure.headset(walker.pose, stage.detail.limb_sides)])


def ghost(stage: Stage, walker: WalkerFrame, tint: str) -> Mesh | None:
    """It is drawn all but clear first. That hides its own inner parts, and its outline but at its edge."""
    colour = rgb(tint)
    body = _body(stage, walker, colour, GHOST_SWELL_M)
    outline = _body(stage, walker, colour, GHOST_SWELL_M + OUTLINE_M).inside_out()
    return merge([body.coloured(colour, 1 / 255), body.coloured(colour, GHOST_OPACITY), outline])
