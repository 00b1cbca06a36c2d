"""Naming what a recording holds besides its walk of the path, and counting contacts from its start."""

from dataclasses import replace

import numpy as np

from modvr.core.arrays import Floats, Ints
from modvr.core.findings import Finding, FindingKind
from modvr.core.geometry import interpolate
from modvr.core.passes import aligned, chosen_pass, only_advances
from modvr.core.room import Room
from modvr.core.standing import INTERVAL_S
from modvr.core.track import Track


def walk_of_the_path(room: Room, track: Track) -> tuple[float, list[Finding]]:
    """The time at which the walk sets out, and a finding for any walking of the path that is not modelled."""
    t = track.t[0] + INTERVAL_S * np.arange(int(track.duration_s / INTERVAL_S + 1e-6) + 1)
    position = interpolate(t, track.t, track.position)
    if only_advances(room.curve, position):
        return float(t[0]), []
    seen = track.seen_between(t)
    chosen = chosen_pass(room.curve, position, aligned(room.curve, position, seen))

    def spans(runs: Ints) -> tuple[tuple[float, float], ...]:
        return tuple((start, end) for start, end in t[runs].tolist())

    findings = []
    if len(chosen.others):
        done = f"only the walk from {t[chosen.first]:.1f} to {t[chosen.last]:.1f} s is modelled"
        findings.append(Finding(FindingKind.PATH, "also walks along its path", done, spans(chosen.others)))
    if len(chosen.retraced):
        found = "turns back along its path and walks that part again"
        findings.append(
            Finding(FindingKind.PATH, found, "those steps are no decisions", spans(chosen.retraced))
        )
    return float(t[chosen.first]), findings


def contacts_from(start_s: float, room: Room, track: Track) -> tuple[Floats, list[Finding]]:
    """When each object is first touched from that time on. An earlier touch does not take it away."""
    contact_times = room.contacts_along(track)
    early = np.sort(contact_times[contact_times < start_s]).tolist()
    if not early:
        return contact_times, []
    later = track.t >= start_s
    later[-1] = True
    tracked = later if track.tracked is None else later & track.tracked
    if not tracked.any():
        return contact_times, []
    done = f"contacts are counted from {start_s:.1f} s, when it does"
    spans = tuple((time, time) for time in early)
    finding = Finding(FindingKind.PATH, "touches objects before it sets out from the start", done, spans)
    return room.contacts_along(replace(track, tracked=tracked)), [finding]
