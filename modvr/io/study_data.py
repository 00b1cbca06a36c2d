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

SAMPLE_LIKE = re.compile(r"^\s*[0-9]+\s*#|#[ 0-9.-]+,[ 0-9.-]+")
"""Tells a damaged first sample, which must be reported, from a title above it."""


class _BadLineError(Exception):
    pass


def read_data_file(path: Path) -> Trial:
    walk = _Walk()
    for number, line in enumerate(read_text(path).splitlines(), start=1):
        fields = line.split("#")
        is_title = not walk.positions and not SAMPLE_LIKE.search(line)
        if is_title or not line.strip():
            continue
        try:
            walk.add(fields)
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
    except (ValueError, IndexError):
        parts = []
    if len(parts) != values:
        raise _BadLineError(f"{what} should be {values} numbers with commas between, not {quoted(text)}")
    if not (abs(x) <= limits.COORDINATE_M and abs(y) <= limits.COORDINATE_M):
        raise _BadLineError(f"{what} {quoted(text)} is not within {limits.COORDINATE_M} m of the origin")
    return x, y


@lru_cache(maxsize=64)  # lists repeat from line to line
def _points(text: str, what: str, most: int) -> Points:
    if text.count(";") > most:
        raise _BadLineError(f"there are more {what}s than the limit of {most}")
    return tuple(_point(item, f"each {what}") for item in text.split(";") if item.strip())


class _Walk:
    """A trial, built line by line."""

    def __init__(self) -> None:
        self.positions: list[Point] = []

    def add(self, fields: list[str]) -> None:
        if len(fields) != 6:
            cause = "the line is cut off" if len(fields) < 6 else "this is not a sample"
            raise _BadLineError(f"{cause}: it has {len(fields)} fields between '#' signs, not 6")
        index, pose, targets, obstacles, waypoints, goal = fields
        if not re.fullmatch(r"\s*[0-9]{1,9}\s*", index):
            raise _BadLineError(f"the sample's index should be a whole number, not {quoted(index)}")
        listed = {
            kind: _points(text, kind, limits.OBJECTS)
            for kind, text in (("target", targets), ("obstacle", obstacles))
        }
        if not self.positions:
            self.first_index = int(index)
            self.targets, self.obstacles = (Listing(kind, places) for kind, places in listed.items())
            self.path_text = (waypoints, goal)
            self.path = self._path(waypoints, goal)
        elif (waypoints, goal) != self.path_text and self._path(waypoints, goal) != self.path:
            raise _BadLineError("the path changes, so this file is not one trial")
        self.targets.update(listed["target"], len(self.positions))
        self.obstacles.update(listed["obstacle"], len(self.positions))
        if int(index) != (due := self.first_index + len(self.positions)):
            cause = "samples are missing" if int(index) > due else "this file is not one trial"
            raise _BadLineError(f"sample {int(index)} follows sample {due - 1}, so {cause}")
        if SAMPLE_S * len(self.positions) > limits.DURATION_S:
            raise _BadLineError(f"the trial is longer than the limit of {limits.DURATION_S // 3600} hours")
        self.positions.append(_point(pose, "the position and angle", values=3))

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
