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
from modvr.io.recorded_objects import TOO_MANY_OBJECTS, RecordedObject, room_of, with_company
from modvr.io.tracks import floor_round


def in_recorded_rooms(trials: Sequence[Trial], profile: Profile) -> Iterator[Trial]:
    """Each of one table's trials in all that the profile takes from the data."""
    if not trials or not profile.makes_room:
        yield from trials
        return
    everywhere = np.vstack([trial.track.position for trial in trials])
    reach = np.array([everywhere.min(axis=0), everywhere.max(axis=0)])
    began_s = min(trial.clock_start_s for trial in trials)
    company = _company(trials) if profile.others else [[] for _ in trials]
    for trial, others in zip(trials, company, strict=True):
        room = trial.recorded_room or room_of([], profile.room_kinds)
        if profile.others:
            people = [one for other in others for one in _as_objects(other, trial, profile.others)]
            room = room.with_objects_of(room_of(people, room.kinds))
        if len(room.objects) > limits.OBJECTS:
            raise InputError(trial.files[0], TOO_MANY_OBJECTS)
        if profile.goal:
            room = replace(room, waypoints=trial.track.position[-1:].copy(), goal_derived=True)
        room = floor_round(room, reach)
        subject = trial.subject
        if profile.clip_s:
            subject = label(f"{subject}-{int((trial.clock_start_s - began_s) // profile.clip_s) + 1}")
        trial = replace(trial, subject=subject, recorded_room=room, in_crowd=profile.others is not None)
        yield placed_in(trial, room, derive_contacts=True)


def _company(trials: Sequence[Trial]) -> list[list[Trial]]:
    """For each of a crowd's trials, the others of its clip that can be met in it."""
    starts_s = np.array([trial.clock_start_s for trial in trials])
    lengths_s = np.array([trial.track.t[-1] for trial in trials])
    numbers: dict[object, int] = {}
    clips = np.array([numbers.setdefault((one.subject, one.task), len(numbers)) for one in trials])
    company = []
    meetings = 0
    for own, trial in enumerate(trials):
        later_s = starts_s - trial.clock_start_s
        met = with_company(later_s, later_s + lengths_s, trial.track.duration_s) & (clips == clips[own])
        company.append([trials[other] for other in np.flatnonzero(met).tolist() if other != own])
        meetings += len(company[-1])
        if len(company[-1]) > limits.OBJECTS:
            raise InputError(trial.files[0], TOO_MANY_OBJECTS)
        if meetings > limits.MEETINGS:
            cause = f"its walks meet other people more than the limit of {limits.MEETINGS:,} times in all"
            raise InputError(trial.files[0], f"{cause}; save it as several shorter recordings")
    return company


def _as_objects(other: Trial, trial: Trial, kind: str) -> Iterator[RecordedObject]:
    """Another person in a trial's room, while they were seen."""
    later_s = other.clock_start_s - trial.clock_start_s
    for rows in other.track.stretches:
        track = ObjectTrack(other.track.t[rows] + later_s, other.track.position[rows])
        x, y = track.position[0].tolist()
        yield RecordedObject(kind, f"{kind} {other.trial}", (x, y, np.nan), track)
