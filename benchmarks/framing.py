"""How well the default picture frames the walks: `python benchmarks/framing.py FOLDER [PROFILE]`.

Nothing is drawn. Points of the room are projected through the camera of a 1920 × 1080 side-by-side frame.
"""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

import modvr
from modvr.core.arrays import Floats
from modvr.core.geometry import direction
from modvr.core.room import GOAL_RADIUS_M, Room
from modvr.core.trial import Study, Trial
from modvr.render.arrangement import Box, arrange
from modvr.render.cameras import Shot, shot_for
from modvr.render.projection import Projection
from modvr.replay.aim import at_height
from modvr.replay.replay import Replay
from modvr.replay.scenario import Scenario
from modvr.replay.view import View
from modvr.replay.walkers import LiveAgent

SIZE = (1920, 1080)
ROUND = direction(np.radians(np.arange(0, 360, 45)))
BODY_RADIUS_M = 0.3
HEAD_RADIUS_M = 0.14
SHOULDERS_BELOW_EYES_M = 0.2


@dataclass(frozen=True)
class Framing:
    span: float
    """The share of the frame's area that is taken, over all its panes, by the box round objects and goal.

    An object is its body and the mark under it on the floor.
    """
    bodies_span: float
    """The same without those marks."""
    reach: float
    """How near a walker or its route comes to a pane's edge: 0 is the middle, and beyond 1 it is cut off."""
    figure: float
    """The person's height when half-way, as a share of the frame's."""


def project(shot: Shot, points: Floats, aspect: float) -> Floats:
    """Where VTK's camera puts points, from -1 to 1 rightwards and upwards."""
    box = Box(0, 0, round(aspect * 1e8), round(1e8))
    return (2 * Projection(shot, box).pixels(points) / box.size - 1) * [1, -1]


def framing_of(replay: Replay, view: View, size: tuple[int, int] = SIZE) -> Framing:
    end = replay.frame_at(replay.duration_s)
    middle = replay.frame_at(replay.trial.track.duration_s / 2).walkers["person"].pose.head
    room = replay.trial.room
    bodies = _objects_and_goal(room)
    marked = np.vstack([bodies, bodies * [1, 1, 0]])
    areas = np.zeros(2)
    reaches = []
    for roles, box in arrange(replay, view, size).panes.items():
        shot = shot_for(replay, view, end.walkers[roles[0]], box.aspect)
        seen = (project(shot, points, box.aspect).clip(-1, 1) for points in (marked, bodies))
        areas += [np.prod(np.ptp(places, axis=0) / 2 * box.size) for places in seen]
        reaches += [np.abs(project(shot, _figure(replay, role), box.aspect)).max() for role in roles]
    upright = project(shot, np.array([middle * [1, 1, 0], middle]), box.aspect)
    figure = np.ptp(upright[:, 1]) / 2 * box.height / size[1]
    span, bodies_span = (areas / np.prod(size)).tolist()
    return Framing(span, bodies_span, float(max(reaches)), float(figure))


def _objects_and_goal(room: Room) -> Floats:
    """The bodies of the objects that keep still, and the disc of the goal."""
    centres = room.centres[~room.moving, None]
    bodies = centres + room.half_extents[~room.moving, None] * np.vstack([np.eye(3), -np.eye(3)])
    return np.vstack([bodies.reshape(-1, 3), at_height(room.goal + GOAL_RADIUS_M * ROUND, 0)])


def _figure(replay: Replay, role: str) -> Floats:
    """A body and a head at every sample of a walker's route."""
    walker = replay.walkers[role]
    track = walker.track if isinstance(walker, LiveAgent) else walker.trial.track
    eyes = track.head_at(track.t)[:, None]
    around = at_height(ROUND, 0)
    body = eyes + BODY_RADIUS_M * around - [0, 0, SHOULDERS_BELOW_EYES_M]
    head = eyes + HEAD_RADIUS_M * around + [0, 0, HEAD_RADIUS_M]
    return np.vstack([body * [1, 1, 0], body, head]).reshape(-1, 3)


def framings(trials: Iterable[Trial], study: Study) -> Iterator[Framing]:
    """Of each trial that has a goal, beside its held-out agent."""
    for trial in trials:
        if trial.room.has_goal:
            yield framing_of(Replay(Scenario(trial).fitted(study.trials)), View())


def main(folder: str, profile: str | None = None) -> None:
    study = modvr.load(folder, profile=profile)
    found = list(framings(study, study))
    print(f"{len(found)} trials; a walker or a route is cut off in {sum(one.reach > 1 for one in found)}")
    titles = {
        "span": "objects and goal span",
        "bodies_span": "without the marks under the objects, they span",
        "figure": "the person's height is",
    }
    for name, title in titles.items():
        least, median, most = np.quantile([getattr(one, name) for one in found], [0, 0.5, 1])
        print(f"{title} {median:.1%} of the frame at the median, from {least:.1%} to {most:.1%}")
    print(f"the span is 40% or more in {sum(one.span >= 0.4 for one in found)} trials")


if __name__ == "__main__":
    main(*sys.argv[1:])
