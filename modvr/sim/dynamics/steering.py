"""Fajen and Warren's steering dynamics. docs/rivals.md has the equations."""

import math

import numpy as np

from modvr.core.arrays import Floats
from modvr.core.standing import INTERVAL_S
from modvr.sim.dynamics.motion import FADED, LEAST_M, Walking, compiled_law, relaxed, wrapped

GOAL_DECAY_PER_M = 0.4
GOAL_FLOOR = 0.4
"""Their c₁ and c₂: an aim pulls less when it is far, down to this floor."""
LEAST_SPEED_M_S = 0.1
"""Someone who stands judges their course as if they walked this fast."""


@compiled_law
def steer(walking: Walking, discs: np.ndarray, own: Floats, by_source: Floats) -> tuple[float, float]:
    """The heading is a damped spring towards the wished bearing, which obstacles push aside."""
    damping, stiffness, speed_relaxation_s, anticipation, braking = own
    ahead_x = math.cos(walking.heading)
    ahead_y = math.sin(walking.heading)
    speed = max(walking.speed, LEAST_SPEED_M_S)
    off_wish = wrapped(walking.heading - walking.wished_bearing)
    turning = -stiffness * off_wish * (math.exp(-GOAL_DECAY_PER_M * walking.aim_m) + GOAL_FLOOR)
    speeding = 0.0
    for disc in discs:
        repulsion = by_source[disc.source, 0]
        range_m = by_source[disc.source, 1]
        width_rad = by_source[disc.source, 2]
        closing_x = speed * ahead_x - anticipation * disc.velocity_x
        closing_y = speed * ahead_y - anticipation * disc.velocity_y
        along = disc.x * closing_x + disc.y * closing_y
        if repulsion <= 0 or along <= 0:
            continue
        distance_m = max(math.sqrt(disc.x**2 + disc.y**2), LEAST_M)
        fading = max(distance_m - disc.radius, 0.0) / range_m
        if fading > FADED:
            continue
        # From the obstacle's bearing to the walker's velocity relative to it. At 0 the bearing is constant.
        angle = math.atan((disc.x * closing_y - disc.y * closing_x) / along)
        cosine = along / (distance_m * math.sqrt(closing_x**2 + closing_y**2))
        push = repulsion * angle / width_rad * math.exp(-abs(angle) / width_rad - fading) * cosine
        # The push is square to the relative velocity, so for an obstacle that keeps still it is all turn.
        turning += push * (closing_x * ahead_x + closing_y * ahead_y) / speed
        speeding += push * (closing_x * ahead_y - closing_y * ahead_x)
    turn_rate = walking.turn_rate + relaxed(1 / damping) * (turning / damping - walking.turn_rate)
    recovery = relaxed(speed_relaxation_s) * (walking.preferred_speed - walking.speed)
    return turn_rate * INTERVAL_S, walking.speed + recovery + braking * speeding * INTERVAL_S
