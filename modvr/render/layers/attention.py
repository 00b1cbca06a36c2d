"""The ray from an agent's head to the object that most sways it. It is dashed, unlike a person's gaze."""

import math
from functools import partial

import numpy as np

from modvr.render.layers.base import RoomLayer
from modvr.render.layers.gaze import halo
from modvr.render.mesh import Mesh, capsules, merge
from modvr.render.stage import Stage
from modvr.replay.palette import rgb
from modvr.replay.view import Layer
from modvr.replay.walkers import WalkerFrame

DASH_M = 0.09
RADIUS_M = 0.014
MOST_DASHES = 30
CLEAR_OF_THE_EYE_M = 0.5
"""From inside the head, the ray starts this much lower, or it would be seen end on."""


class AttentionLayer(RoomLayer):
    switch = Layer.ATTENTION

    def update(self, stage: Stage) -> None:
        self.show("rays", merge(_ray(stage, walker) for walker in stage.walkers if walker.attended >= 0))
        for walker in stage.walkers:  # the ray to a near object is too short to be seen
            if (index := walker.attended) >= 0 and not stage.room.in_scene[index]:
                key = (index, stage.frame.t if stage.room.moving[index] else None, stage.relief, stage.detail)
                self.keep(walker.role, key, partial(halo, stage, index, stage.palette.walker(walker.role)))


def _ray(stage: Stage, walker: WalkerFrame) -> Mesh:
    head = walker.pose.head
    start = head.copy()
    start[2] += stage.relief.height_at(head[None, :2])[0] if stage.relief else 0
    start[2] -= CLEAR_OF_THE_EYE_M if stage.inside else 0
    way = stage.placed.centres[walker.attended] - start
    dashes = min(max(int(math.hypot(*way) / (2 * DASH_M)), 1), MOST_DASHES)
    ends = start + np.arange(2 * dashes)[:, None] / (2 * dashes - 1) * way
    colour = 0.8 * rgb(stage.palette.walker(walker.role))
    return capsules(ends[::2], ends[1::2], np.full((dashes, 2), RADIUS_M), colour, sides=4)
