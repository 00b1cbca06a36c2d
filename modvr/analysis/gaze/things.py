"""The named things that gaze can be on in a trial, and the classes that they fall in."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from modvr.analysis.gaze.looking import Looks, Seen
from modvr.core.arrays import Ints
from modvr.core.trial import Trial


@dataclass(frozen=True, eq=False)
class Things:
    """A room's objects, and after them the other named parts of its scene or of its log.

    Attributes:
        names: Each thing's.
        classes: The room's kinds; "wall" and "scene" where it has such parts; then path, other and missing.
        class_of_thing: Each thing's index in `classes`.
        of_part: For each part of the scene, or each name in the log, its index in `names`.
        named_by_user: The names that come from the data, and are not just a kind and a number.
    """

    names: tuple[str, ...]
    classes: tuple[str, ...]
    class_of_thing: Ints
    of_part: Ints
    named_by_user: frozenset[str]

    def looked_at(self, looks: Looks) -> Ints:
        """The index of the thing that each ray is on, or -1."""
        return np.where(looks.object >= 0, looks.object, np.append(self.of_part, -1)[looks.part])

    def class_of(self, looks: Looks) -> Ints:
        """The index of each ray's class."""
        named = np.append(self.class_of_thing, -1)[self.looked_at(looks)]
        return np.where(looks.seen == Seen.OBJECT, named, len(self.classes) + looks.seen - len(Seen))

    def named(self, things: Ints) -> np.ndarray:
        """Their names, with None for -1."""
        return np.array([*self.names, None], dtype=object)[things]


@lru_cache(maxsize=8)
def things_of(trial: Trial) -> Things:
    room = trial.room
    gaze = trial.track.gaze
    parts: dict[int, tuple[str, str]] = {}
    if room.scene:
        roles = np.where(room.scene.is_wall, "wall", "scene").tolist()
        parts = dict(enumerate(zip(room.scene.names, roles, strict=True)))
    elif gaze and gaze.hits:
        parts = {index: (name, "scene") for index, name in enumerate(gaze.hits.names)}
    names = [room.name_of(index) for index in range(len(room.objects))]
    index_of = {name: index for index, name in enumerate(names)}
    others = {name: role for name, role in parts.values() if name not in index_of}
    index_of |= {name: index for index, name in enumerate(others, len(names))}
    classes = [kind.name for kind in room.kinds]
    classes += [role for role in ("wall", "scene") if role in others.values()]
    return Things(
        (*names, *others),
        (*classes, "path", "other", "missing"),
        np.array([*room.kind_of, *map(classes.index, others.values())], dtype=np.int64),
        np.array([index_of[name] for name, _ in parts.values()], dtype=np.int64),
        frozenset(filter(None, [*room.names, *others])),
    )
