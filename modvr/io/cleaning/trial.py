"""Cleaning a trial: its head's samples, its gaze, and then its place in the room.

A sound recording comes out as it went in. Whatever is changed is told in a `Finding`.
"""

from dataclasses import replace

from modvr.core.findings import Finding, FindingKind
from modvr.core.room import Room
from modvr.core.trial import Trial
from modvr.io.cleaning.direction import path_as_walked
from modvr.io.cleaning.gaze import clean_gaze
from modvr.io.cleaning.head import clean_head, without_stuck_rotations
from modvr.io.cleaning.plausibility import doubts_about
from modvr.io.cleaning.setting_out import contacts_from, walk_of_the_path
from modvr.io.tracks import floor_round

FOUND_AGAIN = {
    FindingKind.LOST,
    FindingKind.DROPOUT,
    FindingKind.PLACEHOLDER,
    FindingKind.FROZEN,
    FindingKind.SPIKE,
    FindingKind.TELEPORT,
    FindingKind.JITTER,
    FindingKind.SPEED,
}
"""What the raw head samples show, and so need not be stored with them."""
OWN_AXES = ("x", "y", "z")


def clean(trial: Trial, axis_names: tuple[str, str, str] = OWN_AXES) -> Trial:
    """The trial with its faults found. `axis_names` are what its file calls right, forward and up."""
    raw = trial.track.raw or trial.track
    track, head_findings = clean_head(raw)
    track, about_rotation = without_stuck_rotations(track)
    head_findings += about_rotation
    doubts = doubts_about(track)
    gaze, gaze_findings = clean_gaze(track, axis_names)
    if head_findings or gaze_findings or track.tracked is not None:
        track = replace(track, raw=raw)
    if gaze is not None:
        track = replace(track, gaze=gaze)
    trial = with_findings(replace(trial, track=track), [*head_findings, *doubts, *gaze_findings])
    room = trial.room
    if room.is_bare:
        room = floor_round(Room(), track.position)
    return placed_in(trial, room, derive_contacts=trial.contacts_derived)


def placed_in(trial: Trial, room: Room, *, derive_contacts: bool) -> Trial:
    """A cleaned trial in a room, whose path is taken the way that it was walked."""
    findings: list[Finding] = []
    start_s = float(trial.track.t[0])
    if room.has_path:
        waypoints, findings = path_as_walked(room.waypoints, trial.track)
        room = replace(room, waypoints=waypoints) if findings else room
        start_s, about_passes = walk_of_the_path(room, trial.track)
        findings += about_passes
    if derive_contacts:
        contact_times, about_contacts = contacts_from(start_s, room, trial.track)
        findings += about_contacts
        trial = replace(trial, contact_times=contact_times, contacts_derived=len(contact_times) > 0)
    return with_findings(replace(trial, room=room), findings)


def with_findings(trial: Trial, findings: list[Finding]) -> Trial:
    """Each is added once, since a trial that was imported brings those of its first cleaning with it."""
    if not findings:
        return trial
    return replace(trial, findings=tuple(dict.fromkeys([*trial.findings, *findings])))


def without_room_findings(trial: Trial) -> Trial:
    kept = (one for one in trial.findings if one.kind not in (FindingKind.PATH, FindingKind.ROOM))
    return replace(trial, findings=tuple(kept))
