"""The one importer of laboratories' tables, driven by a profile."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from modvr.core.arrays import Floats, Mask
from modvr.core.errors import InputError
from modvr.core.geometry import length, unit
from modvr.core.room import Room
from modvr.core.track import ASSUMED_HEAD_HEIGHT_M, Disorder, Gaze, Track
from modvr.core.trial import Label, Trial, label, task_label
from modvr.io import cells, orientations
from modvr.io.profile import METRES, PART, SECONDS, Eye, Profile, Rule, Time, column_of, spread
from modvr.io.study_data import labels_in_name
from modvr.io.table import Header, Table
from modvr.io.tracks import checked_track, floor_round

RESTART_S = 1.0
"""A clock that goes back by more than this began again, where by less its rows were only shuffled."""
INTERVALS_S = (1e-4, 5.0)


@dataclass(frozen=True)
class Recording:
    """The files of one trial. `gaze` may be the head's own table."""

    profile: Profile
    head: Header
    gaze: Header | None

    @property
    def path(self) -> Path:
        return self.head.path


def read_recording(recording: Recording, most_rows: int | None = None) -> Trial:
    profile, head, eyes = recording.profile, recording.head, recording.gaze
    gaze_time, together = profile.gaze_time or profile.time, eyes == head
    raw = _read(
        head,
        [profile.time, *[gaze_time] * together],
        profile.head_columns + profile.gaze_columns * together,
        most_rows,
    )
    raw = raw[~_holds(raw, profile.skip)]
    if not len(raw):
        raise InputError(head.path, "the profile's skip rules leave no row")
    origin = raw.columns[profile.time.column][0].item()
    table, t, disorder = _ordered(raw, profile.time, origin)
    start, track = (
        t[0],
        replace(_track(profile, table, t - t[0]), disorder=disorder, simulated=profile.simulated),
    )

    if eyes:
        raw = raw if together else _read(eyes, [gaze_time], profile.gaze_columns, most_rows)
        # The origin stays a whole number where the two share a unit, so that no tick is lost.
        ratio = (
            1 if gaze_time.unit == profile.time.unit else SECONDS[profile.time.unit] / SECONDS[gaze_time.unit]
        )
        gaze_table, times, disorder = _ordered(raw, gaze_time, origin * ratio)
        if times[0] - start > track.t[-1] or times[-1] < start:
            raise InputError(
                eyes.path, f"its times never meet those of {head.path.name}; do the two share a clock?"
            )
        directions = [_eye(profile, eye, gaze_table, track.head_at(times - start)) for eye in profile.eyes]
        mean = np.nansum(directions, axis=0)
        direction = np.where(length(mean)[:, None] > 0, unit(mean), np.nan)
        track = replace(track, gaze=Gaze(times - start, direction, profile.eyes[0].frame == "head", disorder))

    files = tuple(dict.fromkeys([head.path, *([eyes.path] if eyes else [])]))
    return Trial(
        *_labels(recording),
        floor_round(Room(), track.position),
        track,
        np.empty(0),
        files=files,
        caution=profile.caution,
    )


def _read(header: Header, times: list[Time], names: list[str], most_rows: int | None) -> Table:
    converters = {column_of(name): cells.packed if PART.fullmatch(name) else cells.numbers for name in names}
    table = header.read(converters | {time.column: cells.exact_numbers for time in times}, most_rows)
    parts = {
        name: table.columns[match[1]][:, int(match[2])].copy()
        for name in names
        if (match := PART.fullmatch(name))
    }
    return replace(
        table, columns={name: values for name, values in table.columns.items() if values.ndim == 1} | parts
    )


def _values(table: Table, names: list[str], size: int) -> Floats:
    return np.column_stack([table.columns[name] for name in spread(names, size)]).astype(float)


def _holds(table: Table, rules: list[Rule]) -> Mask:
    """Where any of the rules holds."""
    result = np.zeros(len(table), dtype=bool)
    for rule in rules:
        values = np.column_stack([table.columns[name] for name in rule.columns])
        tests = ((np.equal, rule.equal), (np.not_equal, rule.not_equal), (_not_at_least, rule.below))
        result |= next(test(values, limit) for test, limit in tests if limit is not None).all(axis=1)
    return result


def _not_at_least(values: Floats, limits: list[float]) -> Mask:
    """A confidence that is missing is no confidence."""
    return ~np.greater_equal(values, limits)


def _ordered(table: Table, time: Time, origin: float) -> tuple[Table, Floats, Disorder]:
    """Rows in order of time with no time twice, and their seconds from the origin."""
    table.require(np.isfinite(table.columns[time.column]), "the time is missing")
    t = (table.columns[time.column] - origin) * SECONDS[time.unit]
    behind = np.maximum.accumulate(t) - t
    table.require(
        behind <= RESTART_S, f"the time goes back by over {RESTART_S:g} s, so this is not one recording"
    )
    times, rows = np.unique(t, return_index=True)
    if len(times) > 1 and not INTERVALS_S[0] <= (usual := np.median(np.diff(times))) <= INTERVALS_S[1]:
        raise InputError(
            table.path,
            f"its samples are usually {usual:.3g} s apart; is the time really in {time.unit}?",
            int(table.lines[0]),
        )
    return table[rows], times, Disorder(len(t) - len(times), int((np.diff(t) < 0).sum()))


def _track(profile: Profile, table: Table, t: Floats) -> Track:
    head, form, to_room = profile.head, profile.head.rotation, profile.axes.matrix
    rotation, places = None, _values(table, head.position, 3) if head.position else None
    if form:
        values = _values(table, form.columns, form.size)
        if places is None:
            places = orientations.pose_matrices(form, values)[:, :3, 3]
        if form.form in orientations.ROTATIONS:
            own = np.array([head.forward or to_room[1], head.up or to_room[2]])
            forward, up = (orientations.turned(form, values, own) @ to_room.T).swapaxes(0, 1)
        else:
            forward = orientations.pointing(form, values, profile.axes) @ to_room.T
            up = np.broadcast_to([0, 0, 1.0], forward.shape)
        rotation = orientations.quaternions(forward, up)
    assert places is not None
    usable = ~_holds(table, head.invalid)[:, None] & np.isfinite(places)
    places = np.where(usable, places, np.nan) @ to_room.T * METRES[profile.length_unit]
    if not profile.heights_from_floor and usable.all(axis=1).any():
        places[:, 2] += ASSUMED_HEAD_HEIGHT_M - np.nanmedian(places[:, 2])
    return replace(
        checked_track(table, t, places[:, :2], places[:, 2], rotation),
        floor_assumed=not profile.heights_from_floor,
    )


def _eye(profile: Profile, eye: Eye, table: Table, heads: Floats) -> Floats:
    axes, values = eye.axes or profile.axes, _values(table, eye.columns, eye.size)
    if eye.form == "point" and eye.frame == "world":
        if not profile.heights_from_floor:
            raise InputError(
                table.path, "gaze as a point in the world needs heights that are measured from the floor"
            )
        values = values - heads / METRES[profile.length_unit] @ axes.matrix
    right, forward, up = axes.matrix @ orientations.pointing(eye, values, axes).T
    direction = np.column_stack([forward, -right, up] if eye.frame == "head" else [right, forward, up])
    return np.where(_holds(table, eye.invalid)[:, None], np.nan, direction)


def _labels(recording: Recording) -> tuple[Label, Label, Label]:
    path, pattern = recording.head.path, recording.profile.labels
    subject, trial, task = labels_in_name(path)
    found = match.groupdict() if pattern and (match := pattern.search(path.absolute().as_posix())) else {}
    if found and not found.get("trial"):
        trial = 1
    return (
        label(found.get("subject") or subject),
        label(found.get("trial") or trial),
        task_label(found.get("task") or task),
    )
