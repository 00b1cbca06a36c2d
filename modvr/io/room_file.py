"""Giving a room's file to a trial."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from modvr.core.findings import Finding, FindingKind
from modvr.core.room import Room
from modvr.core.track import Track
from modvr.core.trial import Trial
from modvr.io.cleaning.trial import placed_in, with_findings, without_room_findings
from modvr.io.room_format import RoomPart
from modvr.io.tracks import FLOOR_MARGIN_M, floor_round, require_inside
lazy from modvr.io.profile import FrameOfReference


@dataclass(frozen=True)
class RoomFile:
    path: Path
    part: RoomPart
    findings: tuple[Finding, ...] = ()

    def for_walks(self, tracks: Sequence[Track], frame: FrameOfReference | None) -> RoomFile:
        """Its axes are known already, unlike a `RoomTable`'s."""
        return self

    def exported_by(self, engine: str | None) -> RoomFile:
        """A scene whose axes were not given comes from the engine of its recordings, if they name one."""
        scene = self.part.scene
        engine = (engine or "").strip().casefold()
        if scene is None or scene.axes or engine not in ("unity", "unreal"):
            return self
        part = self.part.model_copy(update={"scene": scene.model_copy(update={"axes": engine})})
        done = f"it is read as {engine.capitalize()} exports it, to match the recording; see --room-axes"
        finding = room_finding(self.path, "whose axes were not given", done)
        return replace(self, part=part, findings=(*self.findings, finding))

    def attach(self, trial: Trial) -> Trial:
        """A cleaned trial in this room, with contacts derived. With no floor given, one is fitted."""
        part = self.part.furnished_with(one for one in self.part.per_trial if one.is_for(trial))
        room = part.room()
        findings = [*self.findings, *self._doubts(trial, room)]
        places = [trial.track.position]
        if recorded := trial.recorded_room:
            room = _added_to(recorded, room)
            places.append(recorded.bounds + np.array([[FLOOR_MARGIN_M], [-FLOOR_MARGIN_M]]))
        files = [self.path]
        if part.scene:
            from modvr.io.scenes.furnishing import furnished, shown_ground  # shapely is slow to import

            room, about_scene = furnished(room, part.scene.source(), trial.track.position)
            findings += about_scene
            files.append(Path(part.scene.file))
            places.append(shown_ground(room, trial.track.position))
        if not part.has_floor and room.outline is None:
            room = floor_round(room, *places)
        require_inside(trial.path or self.path, room, trial.track)
        trial = with_findings(without_room_findings(trial), findings)
        return placed_in(
            replace(trial, files=tuple(dict.fromkeys([*trial.files, *files]))), room, derive_contacts=True
        )

    def _doubts(self, trial: Trial, room: Room) -> Iterator[Finding]:
        if self.part.per_trial and not any(one.is_for(trial) for one in self.part.per_trial):
            found = f"with rows for other trials and none for {trial.name}"
            yield room_finding(self.path, found, "only the rows with no label are used")
        recorded = {kind.name for kind in trial.recorded_room.kinds} if trial.recorded_room else set()
        for kind in self.part.kinds or ():
            if not kind.is_described and kind.name not in recorded:
                done = "it is taken as a box that stays and repels; give its shape, contact and reward"
                yield room_finding(self.path, f"with the kind {kind.name!r}, which is not described", done)
        spans = [track.t[[0, -1]] for track in room.tracks if track]
        if spans and all(first > trial.track.duration_s or last < 0 for first, last in spans):
            found = "whose moving objects are never there during the walk"
            yield room_finding(self.path, found, "their times are taken as seconds from the trial's start")


def room_finding(path: Path, found: str, done: str, lines: Sequence[int] = ()) -> Finding:
    return Finding(FindingKind.ROOM, f"has a room, {path.name}, {found}", done, lines=tuple(lines))


def _added_to(recorded: Room, room: Room) -> Room:
    """The file's floor and goal, with the objects of both. The recording's description of a kind holds."""
    if len(recorded.objects) and not len(room.objects):
        room = replace(room, kinds=())
    both = recorded.with_objects_of(room)
    way = room if room.has_goal else recorded
    floor = {name: getattr(room, name) for name in ("size", "centre", "fitted", "outline")}
    return replace(both, waypoints=way.waypoints, goal_derived=way.goal_derived, **floor)
