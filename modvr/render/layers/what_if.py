"""What would have been without an edit: the fitted run as a ghost, and where things were."""

import math
from dataclasses import replace

import numpy as np

from modvr.core.arrays import Floats
from modvr.core.geometry import arc_length, interpolate, length, smooth, unit
from modvr.core.room import PATH_WIDTH_M
from modvr.render.layers.base import RoomLayer
from modvr.render.layers.objects import bodies, kind_colours
from modvr.render.layers.walkers import PERSONAL_SPACE_M, ghost
from modvr.render.mesh import Mesh, strokes
from modvr.render.placed import Placed
from modvr.render.room import Level, line_scale
from modvr.render.stage import Stage
from modvr.replay.palette import GHOST, PATH, rgb
from modvr.replay.view import Layer
from modvr.replay.what_if import Rearrangement, rearrangement

DASH_M = 0.11
GAP_M = 0.07
TRAIL_WIDTH_M = 0.045
ARROW_WIDTH_M = 0.03
ARROW_HEAD_M = 0.14
FORMER_OPACITY = 0.28
APART_M = 0.03
"""The ghost is drawn once it is this far from the agent."""


class _WhatIfLayer(RoomLayer):
    def is_on(self, stage: Stage) -> bool:
        return (
            Layer.GHOST in stage.view.layers
            and "agent" in stage.roles
            and stage.replay.ghost_at(stage.frame.t) is not None
        )


class GhostTrailLayer(_WhatIfLayer):
    """The fitted run's trail in dashes, the former path, and an arrow from each moved object's place."""

    def update(self, stage: Stage) -> None:
        fitted = stage.replay.ghost_at(stage.frame.t)
        assert fitted
        scale = line_scale(stage.room)
        (trail,) = fitted.frame_at(stage.frame.t).trail
        self.show("trail", stage.laid(_dashed(trail, TRAIL_WIDTH_M * scale, scale, Level.GHOST, GHOST)))
        if change := _change(stage):
            t = stage.frame.t if change.recorded.moves else 0
            self.lay("arrows", (change, t), lambda: _arrows(stage, change))
            self.lay("path", change, lambda: _former_path(change))


class GhostsLayer(_WhatIfLayer):
    """The fitted agent, and each object that was moved, resized or removed, as it was."""

    def update(self, stage: Stage) -> None:
        fitted = stage.replay.ghost_at(stage.frame.t)
        assert fitted
        if change := _change(stage):
            key = (change, stage.frame.t if change.recorded.moves else 0, stage.detail, stage.relief)
            self.keep("objects", key, lambda: _former_objects(stage, change))
        walker = fitted.frame_at(stage.frame.t)
        beside = stage.lead if stage.inside else stage.frame.walkers["agent"]
        if math.dist(walker.pose.head, beside.pose.head) > (PERSONAL_SPACE_M if stage.inside else APART_M):
            if "figure" not in self.actors:
                self.actor("figure").hide_what_is_behind()
            self.show("figure", ghost(stage, walker, GHOST))


def _change(stage: Stage) -> Rearrangement | None:
    agent = stage.replay.agent
    recorded = stage.replay.trial.room
    edit = agent and agent.edit_at(stage.frame.t)
    return rearrangement(edit, recorded) if edit and edit.room is not recorded else None


def _dashed(line: Floats, width: float, scale: float, level: Level, colour: str) -> Mesh | None:
    along = arc_length(line)
    starts = np.arange(0, along[-1], (DASH_M + GAP_M) * scale)
    if not len(starts):
        return None
    ends = (starts + DASH_M * scale).clip(max=along[-1])
    return strokes(
        interpolate(starts, along, line), interpolate(ends, along, line), width, level.height, rgb(colour)
    )


def _former_path(change: Rearrangement) -> Mesh | None:
    if not (change.path_changed and change.recorded.has_path):
        return None
    return _dashed(smooth(change.recorded.waypoints, 0.05), PATH_WIDTH_M / 2, 1, Level.FORMER_PATH, PATH)


def _arrows(stage: Stage, change: Rearrangement) -> Mesh | None:
    starts = Placed.at(change.recorded, stage.frame.t).centres[change.moved, :2]
    ends = Placed.at(change.edited, stage.frame.t).centres[change.rows[change.moved], :2]
    if change.path_changed and not change.recorded.has_path:
        starts = np.vstack([starts, change.recorded.goal])
        ends = np.vstack([ends, change.edited.goal])
    if not len(starts):
        return None
    scale = line_scale(stage.room)
    back = unit(starts - ends) * np.minimum(ARROW_HEAD_M * scale, length(starts - ends) / 2)[:, None]
    aside = 0.6 * back[:, ::-1] * [1, -1]
    return strokes(
        np.vstack([starts, ends + back + aside, ends + back - aside]),
        np.tile(ends, (3, 1)),
        ARROW_WIDTH_M * scale,
        Level.MARK.height,
        rgb(GHOST),
    )


def _former_objects(stage: Stage, change: Rearrangement) -> Mesh | None:
    placed = Placed.at(change.recorded, stage.frame.t)
    chosen = (change.moved | change.resized | change.removed) & placed.exists
    colours = kind_colours(change.recorded, stage.palette)
    standing = placed.on(stage.relief) if stage.relief else placed
    mesh = bodies(standing, chosen, colours, stage.detail, FORMER_OPACITY)
    return mesh and replace(mesh, owners=None)
