"""The study's `.data` files: `index # x,z,angle # targets # obstacles # waypoints # goal`, a line a sample.

`angle` is the direction of an earlier step, not of the head, and is not kept.
"""

import re
from functools import lru_cache
from pathlib import Path

import numpy as np

from modvr.core import limits
from modvr.core.errors import InputError
from modvr.core.trial import Trial
from modvr.io.contacts import SAMPLE_S, Listing, ObjectsChangedError, Point, Points, assemble
from modvr.io.labels import labels_in_name
from modvr.io.study_tasks import study_instruction
from modvr.io.text import quoted, read_text

INDEX = re.compile(r"\s*[0-9]{1,9}\s*")
SAMPLE_LIKE = re.compile(r"^\s*[0-9]+\s*#|#[ 0-9.-]+,[ 0-9.-]+")
"""Tells a damaged first sample, which must be reported, from a title above it."""


class _BadLineError(Exception):
    pass


def read_data_file(path: Path) -> Trial:
    walk = _Walk()
    for number, line in enumerate(read_text(path).splitlines(), start=1):
        is_title = not walk.positions and not SAMPLE_LIKE.search(line)
        if is_title or not line or line.isspace():
            continue
        try:
            walk.add(line)
        except _BadLineError as error:
            raise InputError(path, str(error), number) from None
        except ObjectsChangedError as error:
            raise InputError(path, f"{error}, so this file is not one trial", number) from None
    if not walk.positions:
        raise InputError(path, "this is not a trial: no line has the form 'index#x,z,angle#targets#…'", 1)
    subject, trial, task = labels_in_name(path)
    room, track, contact_times = assemble(np.array(walk.positions), walk.targets, walk.obstacles, walk.path)
    return Trial(
        subject, trial, task, room, track, contact_times, files=(path,), instruction=study_instruction(task)
    )


def _point(text: str, what: str, values: int = 2) -> Point:
    parts = text.split(",")
    try:
        x = float(parts[0])
        y = float(parts[1])
    except ValueError, IndexError:
        parts = []
    if len(parts) != values:
        raise _BadLineError(f"{what} should be {values} numbers with commas between, not {quoted(text)}")
    if not (abs(x) <= limits.COORDINATE_M and abs(y) <= limits.COORDINATE_M):
        raise _BadLineError(f"{what} {quoted(text)} is not within {limits.COORDINATE_M} m of the origin")
    return x, y


@lru_cache(maxsize=64)  # one list changes at a time
def _points(text: str, what: str, most: int) -> Points:
    if text.count(";") > most:
        raise _BadLineError(f"there are more {what}s than the limit of {most}")
    return tuple([_listed_point(item, what) for item in text.split(";") if item.strip()])


@lru_cache(maxsize=2048)  # places repeat from list to list, and from walk to walk
def _listed_point(text: str, what: str) -> Point:
    return _point(text, f"each {what}")


class _Walk:
    """A trial, built line by line."""

    def __init__(self) -> None:
        self.positions: list[Point] = []
        self._room_text: str | None = None

    def add(self, line: str) -> None:
        index, _, rest = line.partition("#")
        pose, _, room_text = rest.partition("#")
        room_changed = room_text != self._room_text  # it seldom has, and it is most of the line
        if room_changed and (fields := line.count("#") + 1) != 6:
            cause = "the line is cut off" if fields < 6 else "this is not a sample"
            raise _BadLineError(f"{cause}: it has {fields} fields between '#' signs, not 6")
        if not INDEX.fullmatch(index):
            raise _BadLineError(f"the sample's index should be a whole number, not {quoted(index)}")
        sample = len(self.positions)
        if not sample:
            self.first_index = int(index)
        if room_changed:
            self._follow_room(room_text, sample)
        if int(index) != (due := self.first_index + sample):
            cause = "samples are missing" if int(index) > due else "this file is not one trial"
            raise _BadLineError(f"sample {int(index)} follows sample {due - 1}, so {cause}")
        if SAMPLE_S * sample > limits.DURATION_S:
            raise _BadLineError(f"the trial is longer than the limit of {limits.DURATION_S // 3600} hours")
        self.positions.append(_point(pose, "the position and angle", 3))

    def _follow_room(self, text: str, sample: int) -> None:
        targets_text, obstacles_text, waypoints, goal = text.split("#")
        targets = _points(targets_text, "target", limits.OBJECTS)
        obstacles = _points(obstacles_text, "obstacle", limits.OBJECTS)
        if not sample:
            self.targets = Listing("target", targets)
            self.obstacles = Listing("obstacle", obstacles)
            self.path_text = (waypoints, goal)
            self.path = self._path(waypoints, goal)
        elif (waypoints, goal) != self.path_text and self._path(waypoints, goal) != self.path:
            raise _BadLineError("the path changes, so this file is not one trial")
        self.targets.update(targets, sample)
        self.obstacles.update(obstacles, sample)
        self._room_text = text

    @staticmethod
    def _path(waypoints_text: str, goal_text: str) -> Points:
        waypoints = _points(waypoints_text, "waypoint", limits.WAYPOINTS)
        if not waypoints:
            return waypoints
        goal = _point(goal_text, "the goal")
        if goal not in (waypoints[0], waypoints[-1]):
            raise _BadLineError(
                f"the goal {quoted(goal_text)} is at neither end of the path; is the line cut off?"
            )
        return waypoints if goal == waypoints[-1] else waypoints[::-1]
