"""A social force that anticipates the closest approach. docs/rivals.md has the equations."""

import math

import numpy as np

from modvr.core.arrays import Floats
from modvr.core.standing import INTERVAL_S
from modvr.sim.dynamics.motion import FADED, LEAST_M, Walking, compiled_law, relaxed

LEAST_CLOSING_M_S = 0.1
"""It keeps the time to the closest approach finite for two who walk side by side."""
STRONGEST = 2.0
"""A course through the middle of a large object raises its force by at most this power of e."""


@compiled_law
def accelerate(walking: Walking, discs: np.ndarray, own: Floats, by_source: Floats) -> tuple[float, float]:
    """The velocity relaxes towards the wished one, and each object pushes its closest approach wider."""
    turn_relaxation_s, speed_relaxation_s, softening_m, rear_weight, intent = own
    ahead_x = math.cos(walking.heading)
    ahead_y = math.sin(walking.heading)
    wish_x = walking.preferred_speed * math.cos(walking.wished_bearing)
    wish_y = walking.preferred_speed * math.sin(walking.wished_bearing)
    expected_x = (1 - intent) * walking.speed * ahead_x + intent * wish_x
    expected_y = (1 - intent) * walking.speed * ahead_y + intent * wish_y
    force_x = 0.0
    force_y = 0.0
    for disc in discs:
        repulsion = by_source[disc.source, 0]
        if repulsion <= 0:
            continue
        range_m = by_source[disc.source, 1]
        horizon_s = by_source[disc.source, 2]
        closing_x = expected_x - disc.velocity_x
        closing_y = expected_y - disc.velocity_y
        closing = math.sqrt(closing_x**2 + closing_y**2 + LEAST_CLOSING_M_S**2)
        along = max(disc.x * closing_x + disc.y * closing_y, 0.0)
        until_s = along / closing**2
        miss_x = closing_x * until_s - disc.x
        miss_y = closing_y * until_s - disc.y
        miss_m = math.sqrt(miss_x**2 + miss_y**2 + softening_m**2)
        fading = (miss_m - disc.radius) / range_m + until_s / horizon_s
        if fading > FADED:
            continue
        in_front = along / (closing * max(math.sqrt(disc.x**2 + disc.y**2), LEAST_M))
        push = repulsion * math.exp(min(-fading, STRONGEST)) * (rear_weight + (1 - rear_weight) * in_front)
        force_x += push * miss_x / miss_m
        force_y += push * miss_y / miss_m
    forward = walking.speed + relaxed(speed_relaxation_s) * (
        wish_x * ahead_x + wish_y * ahead_y - walking.speed
    )
    forward += INTERVAL_S * (force_x * ahead_x + force_y * ahead_y)
    left = relaxed(turn_relaxation_s) * (wish_y * ahead_x - wish_x * ahead_y)
    left += INTERVAL_S * (force_y * ahead_x - force_x * ahead_y)
    return math.atan2(left, forward), math.sqrt(left**2 + forward**2)
