"""What a room's modules pay for crossing each place of its course."""

import numpy as np
from scipy.special import expit

from modvr.core.arrays import Floats, Mask
from modvr.core.contact import Outlines, footprints, model_outlines
from modvr.core.geometry import length
from modvr.core.parameters import Parameters
from modvr.core.protocol import UNIT_M, Protocol
from modvr.core.room import Room
from modvr.sim.course import LANES, SECTION_M, course_of
from modvr.sim.values import object_value

NEARBY = np.arange(-8, 9)
"""The sections, from its nearest, on which an object counts. So it is not sought again on a later stretch."""
WALL_MARGIN_M = 0.15
WALL_COST = 10.0
WELL_CLEAR_M = 0.08
EDGE_M = 0.03
"""The margin by which the central route misses an obstacle, and how soft an object's edge is to it."""


class Terrain:
    """Its results are by section and lane."""

    def __init__(self, room: Room, protocol: Protocol, counted: Mask | None = None) -> None:
        self.room = room
        self.protocol = protocol
        self.course = course_of(room, protocol)
        course = self.course
        objects = room.objects[:, :2]
        self._counted = np.ones(len(objects), dtype=bool) if counted is None else counted
        self.nearest = length(objects[:, None] - course.middles).argmin(axis=1)
        """Each object's section."""
        around = self.nearest[:, None] + NEARBY
        self._sections = around.clip(0, len(course) - 1)
        self._valid = ((around == self._sections) & self._counted[:, None])[..., None]
        self._away = course.places[self._sections] - objects[:, None, None]
        self._units = np.moveaxis(
            units_from_contact(np.moveaxis(self._away, 0, 2), model_outlines(room, protocol)), 2, 0
        )
        self._metres = SECTION_M * course.stretch[self._sections] * self._valid
        low, high = room.bounds
        self.walls = -WALL_COST * (
            (course.places < low + WALL_MARGIN_M) | (course.places > high - WALL_MARGIN_M)
        ).any(axis=2)

    def of_path(self, parameters: Parameters) -> Floats:
        reward, discount = parameters.values.get("path", (0.0, 0.0))
        return SECTION_M * object_value(reward, discount, self.course.off_path_m / UNIT_M)

    def of_each_object(self, parameters: Parameters) -> Floats:
        """By section, lane and object."""
        each = np.zeros((len(self.course), len(LANES), len(self._sections)))
        objects, nearby = np.nonzero(self._valid[..., 0])
        each[self._sections[objects, nearby], :, objects] = self._paid(parameters)[objects, nearby]
        return each

    def returns(self, parameters: Parameters) -> Floats:
        return self._summed(self._paid(parameters)) + self.of_path(parameters) + self.walls

    def contacts(self) -> Floats:
        """Along a last axis: what sums to 1 on a route across a target, and is -1 in or by an obstacle."""
        room = self.room
        course = self.course
        shapes = footprints(room, self.protocol)
        half_widths = shapes.half_widths
        inside_circle_m = half_widths[:, :1, None] - length(self._away)
        inside_square_m = (half_widths[:, None, None] - np.abs(self._away)).min(axis=-1)
        is_round = shapes.is_round[:, None, None]
        inside = expit(np.where(is_round, inside_circle_m, inside_square_m) / EDGE_M)
        per_metre = room.is_target / half_widths.sum(axis=1)
        targets = self._summed(inside * self._metres * per_metre[:, None, None])
        # An obstacle is in the way of any stretch, not only of its nearest.
        obstacles = np.zeros(targets.shape)
        for row in np.flatnonzero(~room.is_target & self._counted):
            clear = length(np.maximum(np.abs(course.places - room.objects[row, :2]) - half_widths[row], 0))
            obstacles -= expit((WELL_CLEAR_M - clear) / EDGE_M)
        return np.stack([targets, obstacles], axis=-1)

    def _paid(self, parameters: Parameters) -> Floats:
        """By object, nearby section and lane."""
        paid = np.zeros(self._units.shape)
        for name, own in (("target", self.room.is_target), ("obstacle", ~self.room.is_target)):
            paid[own] = object_value(*parameters.values.get(name, (0.0, 0.0)), self._units[own])
        return paid * self._metres

    def _summed(self, paid: Floats) -> Floats:
        cells = self._sections[..., None] * len(LANES) + np.arange(len(LANES))
        return np.bincount(cells.ravel(), paid.ravel(), self.walls.size).reshape(self.walls.shape) + 0.0


def units_from_contact(offsets: Floats, outlines: Outlines) -> Floats:
    """How far beyond contact places are, from their offsets with the objects along the last axis but one."""
    metres = length(np.maximum(np.abs(offsets) - outlines.cores, 0))
    return np.maximum(metres - outlines.zero_within_m, 0) / UNIT_M
