"""Rooms in JSON, and giving a room to a trial."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Self

import numpy as np
from pydantic import Field

from modvr.core import limits
from modvr.core.findings import Finding
from modvr.core.room import STUDY_FLOOR_M, Room
from modvr.core.track import Track
from modvr.core.trial import Trial
from modvr.io.cleaning.trial import placed_in, with_findings, without_room_findings
from modvr.io.documents import Document, Part
from modvr.io.tracks import floor_round, require_inside

if TYPE_CHECKING:
    from modvr.io.profile import Frame

SIDES = ("width", "depth", "height")
Extent = Annotated[float, Field(gt=0, le=limits.COORDINATE_M)]
Metres = Annotated[float, Field(ge=-limits.COORDINATE_M, le=limits.COORDINATE_M)]
Side = Annotated[float, Field(ge=1, le=3 * limits.COORDINATE_M)]


class ObjectPart(Part):
    x: Metres
    y: Metres
    z: Annotated[float, Field(ge=0, le=limits.COORDINATE_M)] | None = None
    size: Extent | None = None
    """A sphere's diameter, or a cube's edge."""
    name: str | None = None


class BoxPart(ObjectPart):
    """A side that is not given is its size."""

    width: Extent | None = None
    depth: Extent | None = None
    height: Extent | None = None


class RoomPart(Part):
    size: tuple[Side, Side] = STUDY_FLOOR_M
    centre: tuple[Metres, Metres] = (0.0, 0.0)
    fitted: bool = False
    targets: list[ObjectPart] = Field(default=[], max_length=limits.OBJECTS)
    obstacles: list[BoxPart] = Field(default=[], max_length=limits.OBJECTS)
    waypoints: list[tuple[Metres, Metres]] = Field(default=[], max_length=limits.WAYPOINTS)

    @classmethod
    def of(cls, room: Room) -> Self:
        sizes = np.full(len(room.objects), np.nan) if room.sizes is None else room.sizes
        extents = np.full((len(sizes), 3), np.nan) if room.extents is None else room.extents
        keys = ("x", "y", "z", "size", *SIDES, "name")
        numbers = np.column_stack([room.objects, sizes, extents]).tolist()
        parts = [
            given_values(dict(zip(keys, (*row, name), strict=True)))
            for row, name in zip(numbers, room.names or [""] * len(sizes), strict=True)
        ]
        targets = [ObjectPart(**parts[i]) for i in np.flatnonzero(room.is_target)]
        obstacles = [BoxPart(**parts[i]) for i in np.flatnonzero(~room.is_target)]
        rare: dict[str, Any] = {"centre": room.centre} if any(room.centre) else {}
        rare |= {"fitted": True} if room.fitted else {}
        return cls(
            size=room.size,
            targets=targets,
            obstacles=obstacles,
            waypoints=room.waypoints.tolist(),
            **rare,
        )

    def room(self) -> Room:
        parts = [*self.targets, *self.obstacles]
        extents = np.array([[getattr(one, side, None) for side in SIDES] for one in parts], dtype=float)
        values = np.array([(one.x, one.y, one.z, one.size) for one in parts], dtype=float).reshape(-1, 4)
        names = tuple(" ".join((one.name or "").split()) for one in parts)
        waypoints, is_target = (
            np.array(self.waypoints).reshape(-1, 2),
            np.arange(len(parts)) < len(self.targets),
        )
        return Room(
            self.size,
            values[:, :3].copy(),
            is_target,
            waypoints,
            self.centre,
            values[:, 3].copy(),
            names,
            self.fitted,
            None if np.isnan(extents).all() else extents,
        )


class RoomDocument(RoomPart, Document):
    FORMAT, VERSION, MARK = "modvr-room", 2, None


@dataclass(frozen=True)
class RoomFile:
    path: Path
    part: RoomPart
    findings: tuple[Finding, ...] = ()

    def for_walks(self, tracks: Sequence[Track], frame: "Frame | None") -> "RoomFile":
        """Its axes are known already, unlike a `RoomTable`'s."""
        return self

    def attach(self, trial: Trial) -> Trial:
        """A cleaned trial in this room, with contacts derived. With no size given, the floor is fitted."""
        room = self.part.room()
        if "size" not in self.part.model_fields_set:
            room = floor_round(room, trial.track.position)
        require_inside(trial.path or self.path, room, trial.track)
        trial = with_findings(without_room_findings(trial), list(self.findings))
        return placed_in(replace(trial, files=(*trial.files, self.path)), room, derive_contacts=True)


def given_values(values: dict[str, Any]) -> dict[str, Any]:
    """Without empty text and NaN."""
    return {key: value for key, value in values.items() if value != "" and value == value}
