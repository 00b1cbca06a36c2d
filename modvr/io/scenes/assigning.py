"""Giving other kinds to the parts of a trial's scene."""

from dataclasses import replace

import numpy as np

from modvr.core.scene import GOAL
from modvr.core.trial import Trial
from modvr.io.room_file import RoomFile
from modvr.io.room_format import RoomDocument, RoomPart
from modvr.io.scene_format import ScenePart


def with_parts(trial: Trial, parts: dict[str, str]) -> RoomFile:
    """The trial's room with these kinds, by name, in place of its parts' own.

    What the scene gave the room before is left out, and so is what the recording gives it.
    """
    room = trial.room
    scene = room.scene
    assert scene
    recorded = len(trial.recorded_room.objects) if trial.recorded_room else 0
    room = room.with_objects(np.flatnonzero(~room.in_scene & (np.arange(len(room.objects)) >= recorded)))
    if GOAL in scene.roles or room.goal_derived:
        room = replace(room, waypoints=np.empty((0, 2)), goal_derived=False)
    content = RoomPart.of(room).model_dump(exclude_unset=True)
    if room.fitted or scene.is_wall.any():
        content = {
            key: value for key, value in content.items() if key not in ("size", "centre", "fitted", "walls")
        }
    used = {*parts.values(), *room.by_kind([kind.name for kind in room.kinds])}
    content["kinds"] = [kind for kind in content.get("kinds", []) if kind["name"] in used]
    content["scene"] = ScenePart.of(replace(scene.source, parts=tuple(parts.items())))
    return RoomFile(scene.path, RoomDocument.checked(content))
