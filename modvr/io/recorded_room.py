"""The room that a table's cleaned walks make for each other: the other people, the goal and the floor."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from modvr.core import limits
from modvr.core.errors import InputError
from modvr.core.movement import ObjectTrack
from modvr.core.trial import Trial, label
from modvr.io.cleaning.trial import placed_in
from modvr.io.profile import Profile
from modvr.io.recorded_objects import RecordedObject, room_of, with_company
from modvr.io.tracks import floor_round


def in_recorded_rooms(trials: Sequence[Trial], profile: Profile) -> Iterator[Trial]:
    """Each of one table's trials in all that the profile takes from the data."""
    if not trials or not profile.makes_room:
        yield from trials
        return
    everywhere = np.vstack([trial.track.position for trial in trials])
    reach = np.array([everywhere.min(axis=0), everywhere.max(axis=0)])
    began_s = min(trial.clock_start_s for trial in trials)
    starts_s = np.array([trial.clock_start_s for trial in trials])
    lengths_s = np.array([trial.track.t[-1] for trial in trials])
    for trial in trials:
        room = trial.recorded_room or room_of([], profile.room_kinds)
        if profile.others:
            later_s = starts_s - trial.clock_start_s
            meanwhile = np.flatnonzero(with_company(later_s, later_s + lengths_s, trial.track.duration_s))
            others = _others(trial, [trials[index] for index in meanwhile.tolist()], profile.others)
            room = room.with_objects_of(room_of(list(others), room.kinds))
        if len(room.objects) > limits.OBJECTS:
            raise InputError(trial.files[0], f"a walk meets more than the limit of {limits.OBJECTS} objects")
        if profile.goal:
            room = replace(room, waypoints=trial.track.position[-1:].copy(), goal_derived=True)
        room = floor_round(room, reach)
        subject = trial.subject
        if profile.clip_s:
            subject = label(f"{subject}-{int((trial.clock_start_s - began_s) // profile.clip_s) + 1}")
        trial = replace(trial, subject=subject, recorded_room=room, in_crowd=profile.others is not None)
        yield placed_in(trial, room, derive_contacts=True)


def _others(trial: Trial, trials: Sequence[Trial], kind: str) -> Iterator[RecordedObject]:
    """Everyone else among `trials` who is in its clip, while they were seen."""
    for other in trials:
        later_s = other.clock_start_s - trial.clock_start_s
        same_clip = (other.subject, other.task) == (trial.subject, trial.task)
        if other is trial or not same_clip:
            continue
        for rows in other.track.stretches:
            track = ObjectTrack(other.track.t[rows] + later_s, other.track.position[rows])
            x, y = track.position[0].tolist()
            yield RecordedObject(kind, f"{kind} {other.trial}", (x, y, np.nan), track)
