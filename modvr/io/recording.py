"""The one importer of laboratories' tables, driven by a profile."""

from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np

from modvr.core import limits
from modvr.core.arrays import Floats, Mask
from modvr.core.errors import InputError
from modvr.core.findings import Finding, FindingKind
from modvr.core.room import Room
from modvr.core.track import ASSUMED_HEAD_HEIGHT_M, Gaze, Track
from modvr.core.trial import Label, Trial, label, task_label
from modvr.io import poses
from modvr.io.cleaning.gaze import mean_of_eyes
from modvr.io.header import Header
from modvr.io.labels import labels_in_name
from modvr.io.logged_hits import hit_columns, hits_in
from modvr.io.own_rates import own_rows
from modvr.io.paths import in_any_case
from modvr.io.profile import Profile
from modvr.io.recorded_objects import TOO_MANY_OBJECTS, ObjectTable, RecordedObject, mapped_things, room_of
from modvr.io.sample_rows import SampleRows, read_samples, values_of
from modvr.io.splitting import Key, SpareColumns, Splitter, require_one_body
from modvr.io.table import Table
from modvr.io.timing import TimeColumn, Timed, in_order
from modvr.io.tracks import checked_track


@dataclass(frozen=True)
class Recording:
    """The files of one trial, or of several in one table. `gaze` may be the head's own table."""

    profile: Profile
    head: Header
    gaze: Header | None

    @property
    def path(self) -> Path:
        return self.head.path


def read_recording(recording: Recording, most_rows: int | None = None) -> list[Trial | InputError]:
    """Each of its trials, which has yet to be cleaned, or why that one cannot be read."""
    return _TableReader(recording, most_rows).trials()


def _in_order_of(rows: Mask, header: Header, table: Table, t: Floats, clock: TimeColumn) -> Timed:
    return in_order(header, table[rows], t[rows], clock)


class _TableReader:
    def __init__(self, recording: Recording, most_rows: int | None) -> None:
        self._profile = profile = recording.profile
        self._head = recording.head
        self._gaze = recording.gaze
        self._clock = TimeColumn.of(profile.time, self._head)
        self._gaze_clock = self._gaze and TimeColumn.of(profile.gaze_time or profile.time, self._gaze)
        self._same_rows = (
            self._gaze == self._head and self._gaze_clock == self._clock and profile.gaze_skip is None
        )
        eye_rules = [rule for eye in profile.eyes for rule in eye.invalid]
        self._hits = hits = hit_columns(profile, self._gaze)
        eye_rules += hits.none
        eye_columns = profile.eye_columns + hits.numbers
        candidates = Splitter.candidates(profile, self._head)
        self._rows = read_samples(
            self._head,
            self._clock,
            profile.pose_columns,
            optional=eye_columns if self._same_rows else [],
            rules=profile.head.invalid + (eye_rules if self._same_rows else []),
            skip=profile.skip,
            labels=(*candidates.columns, *(hits.texts if self._same_rows else ())),
            most_rows=most_rows,
        )
        self._splitter = candidates.settled(profile, self._rows.table)
        self._groups = self._splitter.groups(self._rows.table)
        self._gaze_rows: SampleRows | None = None
        self._gaze_groups = None
        if self._gaze and self._gaze_clock and not self._same_rows:
            labelled = self._gaze.has(self._splitter.columns)
            own_skip = profile.skip if self._gaze == self._head else []
            self._gaze_rows = read_samples(
                self._gaze,
                self._gaze_clock,
                [],
                optional=eye_columns,
                rules=eye_rules,
                skip=own_skip if profile.gaze_skip is None else profile.gaze_skip,
                labels=(*(self._splitter.columns if labelled else ()), *hits.texts),
                most_rows=most_rows,
            )
            self._gaze_groups = self._splitter.groups(self._gaze_rows.table) if labelled else None
        self._spare = SpareColumns(self._head)
        self._settle_clocks()
        self._objects = [
            ObjectTable(profile, one, self._head, self._clock, self._splitter) for one in profile.objects
        ]
        self._room_files = [one.path for one in self._objects if one.path.is_file()]
        self._mapped = []
        if profile.obstacle_map:
            self._room_files.append(in_any_case(self._head.path.parent / profile.obstacle_map.file))
            self._mapped = mapped_things(profile, profile.obstacle_map, self._room_files[-1])

    def _settle_clocks(self) -> None:
        """Times written as HHMMSS show only where a minute ends, and it may end in one table alone."""
        compact = self._clock.reads_as_compact(self._rows.table)
        if self._gaze_clock and self._gaze_rows:
            compact = compact or self._gaze_clock.reads_as_compact(self._gaze_rows.table)
        if compact:
            self._clock = self._clock.as_compact()
            self._gaze_clock = self._gaze_clock and self._gaze_clock.as_compact()

    def trials(self) -> list[Trial | InputError]:
        if not self._groups:
            raise InputError(self._head.path, "no row has a value in every column of labels")
        found: list[Trial | InputError] = []
        for key, findings in zip(self._groups, self._findings_by_trial(), strict=True):
            try:
                found.append(self._trial(key, findings))
            except InputError as problem:
                if len(self._groups) == 1:
                    raise
                whose = ", ".join(f"{role} {value}" for role, value in self._splitter.labels_of(key).items())
                found.append(InputError(problem.path, f"in {whose}, {problem.cause}", problem.line))
        return found

    def _findings_by_trial(self) -> list[list[Finding]]:
        """A line that is no sample is told of by the last trial that begins before it."""
        table = self._rows.table
        findings = self._rows.findings
        unlabelled = np.delete(table.lines, np.concatenate(list(self._groups.values())))
        if len(unlabelled):
            lines = tuple(unlabelled.tolist())
            findings = [
                *findings,
                Finding(FindingKind.ROWS, "has rows of no trial", "they are left out", lines=lines),
            ]
        starts = [table.lines[rows[0]] for rows in self._groups.values()]
        by_trial: list[list[Finding]] = [[] for _ in starts]
        for finding in findings:
            owners = (np.searchsorted(starts, finding.lines) - 1).clip(min=0)
            for owner in np.unique(owners).tolist():
                by_trial[owner].append(
                    replace(finding, lines=tuple(np.compress(owners == owner, finding.lines).tolist()))
                )
        if self._gaze_rows and self._gaze != self._head:
            by_trial[0] += [self._of_gaze(finding) for finding in self._gaze_rows.findings]
        for objects in self._objects:
            by_trial[0] += objects.findings(told=self._rows.findings)
        return by_trial

    def _trial(self, key: Key, findings: list[Finding]) -> Trial:
        profile = self._profile
        table = self._rows.table[self._groups[key]]
        require_one_body(self._spare, table, poses.head_places(profile, table))
        table, about_strays = self._clock.without_strays(table)
        origin = self._clock.ticks(table)[0].item()
        t = self._clock.seconds(table, origin)
        has_pose = np.any([~np.isnan(table.columns[name]) for name in profile.pose_columns], axis=0)
        head_rows = own_rows(t, has_pose)
        timed = _in_order_of(head_rows, self._head, table, t, self._clock)
        start = timed.t[0]

        places = poses.head_places(profile, timed.table)
        height = places[:, 2] if places.shape[1] == 3 else None
        rotation, about_rotation = poses.head_rotations(profile, self._head, timed.table)
        track = checked_track(
            timed.table,
            timed.t - start,
            places[:, :2],
            height,
            rotation,
            heights_from_floor=profile.heights_from_floor,
        )
        floor_assumed = height is not None and not profile.heights_from_floor
        track = replace(
            track, floor_assumed=floor_assumed, disorder=timed.disorder, simulated=profile.simulated
        )
        findings = [*findings, *about_strays, *timed.findings, *about_rotation]
        if self._gaze:
            if not self._same_rows:
                gaze_timed = self._timed_gaze(key, origin, timed)
            elif np.array_equal(gaze_rows := own_rows(t, self._has_gaze(table)), head_rows):
                gaze_timed = replace(timed, findings=[])
            else:
                gaze_timed = _in_order_of(gaze_rows, self._head, table, t, self._clock)
            findings += [
                self._of_gaze(one)
                for one in gaze_timed.findings
                if one not in timed.findings or not self._same_rows
            ]
            track = replace(track, gaze=self._gaze_of(gaze_timed, start, track))

        things: list[RecordedObject] = []
        for objects in self._objects:
            own = list(islice(objects.things(key, origin, start, track.duration_s), limits.OBJECTS + 1))
            if len(things) + len(own) > limits.OBJECTS:
                raise InputError(objects.path, TOO_MANY_OBJECTS)
            things += own
            findings += [] if own else objects.absence()
        things += self._mapped
        tables = [header.path for header in (self._head, self._gaze) if header]
        files_origin = self._clock.ticks(self._rows.table)[0].item()
        subject, number, task = self._labels(key)
        return Trial(
            subject,
            number,
            task,
            Room(fitted=True),
            track,
            np.empty(0),
            files=tuple(dict.fromkeys([*tables, *self._room_files])),
            caution=profile.caution,
            findings=tuple(findings),
            instruction=profile.instruction_for(task),
            recorded_room=room_of(things, profile.room_kinds) if things else None,
            clock_start_s=float(self._clock.seconds(table, files_origin)[0] + start),
        )

    def _timed_gaze(self, key: Key, origin: float, head: Timed) -> Timed:
        """The trial's rows of a gaze table: those with its labels, or else those of its time."""
        assert self._gaze and self._gaze_clock and self._gaze_rows
        clock = self._gaze_clock
        table = self._gaze_rows.table
        if self._gaze_groups is not None:
            table = table[self._gaze_groups.get(key, np.empty(0, dtype=np.int64))]
        if clock.tick_s != self._clock.tick_s:
            origin = origin * self._clock.tick_s / clock.tick_s
        table, about_strays = clock.without_strays(table)
        t = clock.seconds(table, origin)
        meanwhile = (t >= head.t[0]) & (t <= head.t[-1])
        if len(self._groups) > 1 and self._gaze_groups is None:
            table = table[meanwhile]
            t = t[meanwhile]
        if not len(t) or t.min() > head.t[-1] or t.max() < head.t[0]:
            cause = f"its times never meet those of {self._head.path.name}; do the two share a clock?"
            raise InputError(self._gaze.path, cause)
        timed = _in_order_of(own_rows(t, self._has_gaze(table)), self._gaze, table, t, clock)
        return replace(timed, findings=[*about_strays, *timed.findings])

    def _has_gaze(self, table: Table) -> Mask:
        """The rows in which some eye has numbers other than zeros, whether or not they are valid."""
        filled = np.zeros(len(table), dtype=bool)
        for eye in self._profile.eyes:
            values = values_of(table, eye.columns, eye.size)
            filled |= (np.abs(values) > 0).any(axis=1)
        return filled

    def _gaze_of(self, timed: Timed, start: float, track: Track) -> Gaze:
        assert self._gaze
        profile = self._profile
        t = timed.t - start
        whole = track.whole
        height = np.full(len(track), ASSUMED_HEAD_HEIGHT_M) if track.height is None else track.height
        heads = np.array(
            [np.interp(t, track.t[whole], axis[whole]) for axis in (*track.position.T, height)]
        ).T
        eyes = tuple(poses.eye_of(profile, eye, self._gaze, timed.table, heads) for eye in profile.eyes)
        direction = mean_of_eyes([eye.direction for eye in eyes])
        hits = hits_in(timed.table, self._hits, profile)
        return Gaze(t, direction, profile.eyes[0].frame == "head", timed.disorder, eyes, hits)

    def _of_gaze(self, finding: Finding) -> Finding:
        assert self._gaze
        return replace(finding, found=f"has gaze in {self._gaze.path.name}, which {finding.found}")

    def _labels(self, key: Key) -> tuple[Label, Label, Label]:
        """Columns come first, then the profile's pattern for the path, and then the file's name."""
        path = self._head.path
        pattern = self._profile.labels
        subject, trial, task = labels_in_name(path)
        if self._profile.others:  # the file is a clip, and is nobody's own
            subject = path.stem
            task = None
        match = pattern and pattern.search(path.absolute().as_posix())
        in_path = {role: value for role, value in match.groupdict().items() if value} if match else {}
        if in_path and "trial" not in in_path:
            trial = 1
        found = in_path | self._splitter.labels_of(key)
        return (
            label(found.get("subject", subject)),
            label(found.get("trial", trial)),
            task_label(found.get("task", task)),
        )
