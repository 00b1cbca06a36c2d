"""The room: a floor, objects of any kinds, and a goal with or without a path."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from modvr.core import contact, floor
from modvr.core.arrays import Floats, Ints, Mask
from modvr.core.geometry import length
from modvr.core.kinds import FLOATING_HEIGHT_M, STUDY_KINDS, TARGET, Contact, Kind, Shape
from modvr.core.memo import Caching
from modvr.core.movement import Movement, ObjectTrack, Placement
from modvr.core.path import Curve
from modvr.core.protocol import STANDARD_PROTOCOL, Protocol
from modvr.core.scene import Scene
from modvr.core.track import Track

STUDY_FLOOR_M = (8.534, 7.315)
WALL_HEIGHT_M = 2.6
PATH_WIDTH_M = 0.17
GOAL_RADIUS_M = 0.3
SAME_PLACE_M = 0.01
RECTANGLE = np.array([[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]])


@dataclass(frozen=True, eq=False)
class Room(Caching):
    """A room in metres: right-handed, with z up from the floor.

    Attributes:
        size: The floor's extent along x and y.
        objects: Each object's centre, or for one that moves its first; shape (objects, 3). Its height is NaN
            where unknown.
        is_target: Which objects are of the kind "target". Given in place of `kind_of`, it makes the others
            obstacles.
        waypoints: The path from its start to the goal; shape (points, 2). One point is a goal with no path.
        centre: Of the floor.
        sizes: Each object's diameter or edge; NaN, or None for all, where it is its kind's.
        names: Each object's own, or "".
        fitted: Whether the floor was only fitted round what is on it, so that its edges are not real.
        extents: Each object's width, depth and height; shape (objects, 3). NaN where not its own.
        kinds: The kinds of object that the room may hold.
        kind_of: Each object's index in `kinds`.
        headings: The way each object that keeps still faces, in radians from +x towards +y.
        tracks: Each object's movement, or None. A track is followed from the object's place in `objects`.
        outline: The corners of a floor with walls, anticlockwise. Such walls block, and have a module.
        goal_derived: Whether the goal is only where the walk ended.
        scene: What was really there to be seen. An object stands for the part that has its name.
    """

    size: tuple[float, float] = STUDY_FLOOR_M
    objects: Floats = field(default_factory=lambda: np.empty((0, 3)))
    is_target: Mask = field(default_factory=lambda: np.empty(0, dtype=bool))
    waypoints: Floats = field(default_factory=lambda: np.empty((0, 2)))
    centre: tuple[float, float] = (0.0, 0.0)
    sizes: Floats | None = None
    names: tuple[str, ...] = ()
    fitted: bool = False
    extents: Floats | None = None
    kinds: tuple[Kind, ...] = STUDY_KINDS
    kind_of: Ints = field(default_factory=lambda: np.empty(0, dtype=np.int64))
    headings: Floats | None = None
    tracks: tuple[ObjectTrack | None, ...] = ()
    outline: Floats | None = None
    goal_derived: bool = False
    scene: Scene | None = None

    def __post_init__(self) -> None:
        if len(self.kind_of) != len(self.objects):
            object.__setattr__(self, "kind_of", np.where(self.is_target, 0, 1))
        object.__setattr__(self, "is_target", self.of_kind(TARGET.name))

    # Kinds

    def of_kind(self, name: str) -> Mask:
        """Which objects are of the kind with this name."""
        return self.by_kind([kind.name == name for kind in self.kinds]).astype(bool)

    def by_kind(self, values: Sequence[Any]) -> np.ndarray:
        """A value for each kind, as an array with one for each object."""
        return np.array(values)[self.kind_of]

    def of_shape(self, *shapes: Shape) -> Mask:
        return self.by_kind([kind.shape in shapes for kind in self.kinds]).astype(bool)

    @cached_property
    def vanishes(self) -> Mask:
        return self.by_kind([kind.contact is Contact.VANISHES for kind in self.kinds]).astype(bool)

    @cached_property
    def blocks(self) -> Mask:
        return self.by_kind([kind.contact is Contact.BLOCKS for kind in self.kinds]).astype(bool)

    @cached_property
    def has_blocking_objects(self) -> bool:
        return bool(self.blocks.any())

    @property
    def stops_steps(self) -> bool:
        """Whether it has walls or objects that cannot be walked through."""
        return self.has_blocking_objects or self.outline is not None

    def count(self, chosen: Mask) -> tuple[int, ...]:
        """How many of the chosen objects there are of each kind."""
        return tuple(np.bincount(self.kind_of[chosen], minlength=len(self.kinds)).tolist())

    def name_of(self, index: int) -> str:
        """An object's own name, or else its kind and its number among them."""
        kind = self.kind_of[index]
        number = (self.kind_of[:index] == kind).sum()
        return (self.names[index] if self.names else "") or f"{self.kinds[kind].name} {number}"

    @cached_property
    def in_scene(self) -> Mask:
        """Which objects stand for parts of the scene. Those parts are drawn and looked at in their place."""
        owners = self.scene.objects_in(self.names) if self.scene else np.empty(0)
        return np.isin(np.arange(len(self.objects)), owners)

    # Sizes and places

    @cached_property
    def half_sizes(self) -> Floats:
        """Half of each object's diameter or edge."""
        usual = self.by_kind([kind.usual_sides_m[0] for kind in self.kinds])
        return (usual if self.sizes is None else np.where(np.isnan(self.sizes), usual, self.sizes)) / 2

    @cached_property
    def half_extents(self) -> Floats:
        """How far each object reaches from its centre: along its heading, across it, and upwards."""
        sides = self.by_kind([kind.usual_sides_m for kind in self.kinds]).reshape(-1, 3)
        if self.sizes is not None:
            sized = np.isfinite(self.sizes)[:, None].repeat(3, axis=1)
            sized[self.of_shape(Shape.CYLINDER, Shape.PERSON), 2] = False  # their size is a diameter
            sides = np.where(sized, self.sizes[:, None], sides)
        return (sides if self.extents is None else np.where(np.isnan(self.extents), sides, self.extents)) / 2

    @cached_property
    def floating(self) -> Mask:
        return self.by_kind([kind.floats for kind in self.kinds]).astype(bool)

    @property
    def heights_assumed(self) -> bool:
        return bool((np.isnan(self.objects[:, 2]) & self.floating).any())

    @cached_property
    def centres(self) -> Floats:
        """`objects`, with the heights at which they are drawn."""
        usual = np.where(self.floating, FLOATING_HEIGHT_M, self.half_extents[:, 2])
        heights = self.objects[:, 2]
        return np.column_stack([self.objects[:, :2], np.where(np.isnan(heights), usual, heights)])

    @cached_property
    def moving(self) -> Mask:
        """Which objects have a track."""
        return np.array(
            [track is not None for track in self.tracks] or [False] * len(self.objects), dtype=bool
        )

    @cached_property
    def moves(self) -> bool:
        return bool(self.moving.any())

    @cached_property
    def turns(self) -> bool:
        """Whether any box may lie otherwise than along the axes."""
        return bool((self.of_shape(Shape.BOX) & (self.moving | (self._movement.heading != 0))).any())

    @cached_property
    def _movement(self) -> Movement:
        headings = np.zeros(len(self.objects)) if self.headings is None else self.headings
        return Movement(self.objects[:, :2], headings, self.tracks)

    @cached_property
    def _at_rest(self) -> Placement:
        return Placement(self._movement, np.zeros(1))

    def placement_at(self, times: Floats) -> Placement:
        """Where the objects are at each of some times, in seconds from the trial's start."""
        return Placement(self._movement, times) if self.moves else self._at_rest

    # The floor

    @property
    def is_bare(self) -> bool:
        """Whether it is only a floor round a walk. That is fitted again on opening, and is never stored."""
        return self.fitted and not self.has_goal and not len(self.objects) and not self.scene

    @property
    def bounds(self) -> Floats:
        """The floor's least x and y, and its greatest."""
        return self.centre + np.outer([-0.5, 0.5], self.size)

    @property
    def corners(self) -> Floats:
        """The floor's corners, anticlockwise."""
        return self.centre + RECTANGLE * self.size if self.outline is None else self.outline

    @cached_property
    def wall_height(self) -> float:
        return float(np.max(self.centres[:, 2] + self.half_extents[:, 2] + 0.2, initial=WALL_HEIGHT_M))

    def contains(self, positions: Floats) -> Mask:
        if self.outline is not None:
            return floor.is_inside(positions, self.outline)
        within = np.abs(positions - self.centre) / self.size <= 0.5
        return within[..., 0] & within[..., 1]

    def with_walls(self, corners: Floats) -> Room:
        """The room on a floor with these corners, in either order round it."""
        outline = floor.checked_outline(np.asarray(corners, dtype=float))
        width, depth = np.ptp(outline, axis=0).tolist()
        x, y = ((outline.min(axis=0) + outline.max(axis=0)) / 2).tolist()
        return replace(self, size=(width, depth), centre=(x, y), fitted=False, outline=outline)

    # The goal and the path

    @property
    def has_goal(self) -> bool:
        return len(self.waypoints) > 0

    @property
    def has_path(self) -> bool:
        return len(self.waypoints) > 1

    @property
    def goal(self) -> Floats:
        return self.waypoints[-1]

    @cached_property
    def curve(self) -> Curve:
        return Curve(self.waypoints)

    def model_waypoints(self, protocol: Protocol) -> Floats:
        """The waypoints that a model sees: evenly spaced, or in the published protocol as they were typed."""
        return self.waypoints if protocol.published else self.curve.waypoints

    # Contact

    def sweep(
        self,
        starts: Floats,
        ends: Floats,
        protocol: Protocol = STANDARD_PROTOCOL,
        times: Floats | None = None,
    ) -> Floats:
        """The one contact rule, for people and agents.

        Args:
            starts: Where each straight step begins; shape (steps, 2).
            ends: Where it ends.
            protocol: Whose contact shapes to use.
            times: When each begins and ends; shape (2, steps). It matters only if objects move.

        Returns:
            The share of each step at which it first touches each object, or inf; shape (steps, objects).
        """
        return contact.sweep(
            self, starts, ends, protocol, np.zeros((2, len(starts))) if times is None else times
        )

    def contact_times(self, t: Floats, positions: Floats, protocol: Protocol = STANDARD_PROTOCOL) -> Floats:
        """When an unbroken timed route first touches each object; inf for never."""
        return contact.first_contacts(self, t, positions, protocol)

    def contacts_along(self, track: Track, protocol: Protocol = STANDARD_PROTOCOL) -> Floats:
        """When a track first touches each object, in the stretches of it that were seen; inf for never."""
        stretches = [
            self.contact_times(track.t[rows], track.position[rows], protocol) for rows in track.stretches
        ]
        return np.min(stretches, axis=0)

    # Other rooms made from this one

    def with_objects(self, rows: Ints) -> Room:
        """The room with only these of its objects, in this order."""
        return replace(
            self,
            objects=self.objects[rows],
            kind_of=self.kind_of[rows],
            is_target=self.is_target[rows],
            sizes=None if self.sizes is None else self.sizes[rows],
            extents=None if self.extents is None else self.extents[rows],
            headings=None if self.headings is None else self.headings[rows],
            names=tuple(self.names[row] for row in rows if self.names),
            tracks=tuple(self.tracks[row] for row in rows if self.tracks),
        )

    def with_objects_of(self, other: Room) -> Room:
        """The room with another's objects after its own. Where both have a kind, this room's holds."""
        own = {kind.name for kind in self.kinds}
        kinds = (*self.kinds, *(kind for kind in other.kinds if kind.name not in own))
        names = [kind.name for kind in kinds]
        renumbered = other.by_kind([names.index(kind.name) for kind in other.kinds]).astype(np.int64)
        rooms = (self, other)

        def joined(name: str, unknown: Any) -> Any:
            parts = [getattr(room, name) for room in rooms]
            if all(part is None for part in parts):
                return None
            blanks = [np.full((len(room.objects), *np.shape(unknown)), unknown) for room in rooms]
            return np.concatenate(
                [blank if part is None else part for part, blank in zip(parts, blanks, strict=True)]
            )

        return replace(
            self,
            objects=np.vstack([self.objects, other.objects]),
            kinds=kinds,
            kind_of=np.append(self.kind_of, renumbered),
            sizes=joined("sizes", np.nan),
            extents=joined("extents", np.full(3, np.nan)),
            headings=joined("headings", 0.0),
            names=tuple(name for room in rooms for name in room.names or [""] * len(room.objects)),
            tracks=tuple(track for room in rooms for track in room.tracks or [None] * len(room.objects)),
        )

    # Likeness

    @property
    def fingerprint(self) -> bytes:
        """The same for two trials in one layout, walked the same way round."""
        return self.waypoints.tobytes() + np.sort(self.objects[:, :2], axis=0).tobytes()

    def same_layout(self, other: Room) -> bool:
        """Whether both have one path and the same objects, though a walk may begin with some already gone."""
        if not self.has_goal or self.waypoints.shape != other.waypoints.shape:
            return False
        if np.abs(self.waypoints - other.waypoints).max() > SAME_PLACE_M:
            return False
        return self._same_objects(other)

    def is_known_from(self, other: Room) -> bool:
        """Whether a walk in the other room tells of this one: it has the same objects, whatever its path."""
        return self._same_objects(other) if len(self.objects) else self.same_layout(other)

    def _same_objects(self, other: Room) -> bool:
        near = length(self.objects[:, None, :2] - other.objects[:, :2]) <= SAME_PLACE_M
        alike = near & (self.kind_of[:, None] == other.kind_of)
        fewer, more = sorted(alike.shape)
        return bool(alike.any(axis=0).all() or alike.any(axis=1).all()) and 2 * fewer >= more


def rooms_alike(rooms: Sequence[Room]) -> list[list[int]]:
    """The indices of the rooms of each layout."""
    found: list[list[int]] = []
    for index in sorted(range(len(rooms)), key=lambda index: -len(rooms[index].objects)):
        alike = next((rows for rows in found if rooms[rows[0]].same_layout(rooms[index])), None)
        if alike is None:
            found.append(alike := [])
        alike.append(index)
    return found
