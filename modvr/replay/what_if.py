"""How an edit differs from the recorded room and the fitted model: in words, and object by object."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from modvr.core.arrays import Ints, Mask
from modvr.core.geometry import length
from modvr.core.parameters import Fit, discount_text
from modvr.core.room import SAME_PLACE_M, Room
from modvr.replay.edits import Edit

CAPTION_LETTERS = 46
"""A caption has room for about so many, at a size that reads."""


@dataclass(frozen=True, eq=False)
class Rearrangement:
    """Its arrays have a row for each object of the recorded room, but for `added`."""

    recorded: Room
    edited: Room
    rows: Ints
    """Each one's row in the edited room, or -1 if it was removed."""
    moved: Mask
    resized: Mask
    added: Mask
    """By object of the edited room."""

    @property
    def removed(self) -> Mask:
        return self.rows < 0

    @property
    def path_changed(self) -> bool:
        before = self.recorded.waypoints
        after = self.edited.waypoints
        return before.shape != after.shape or bool((length(before - after) > SAME_PLACE_M).any())

    @property
    def is_another_room(self) -> bool:
        """Whether nothing is left of the recorded one, so that there is nothing to compare with."""
        return bool(self.removed.all() and self.added.any() and self.path_changed)


@lru_cache(maxsize=4)
def rearrangement(edit: Edit, recorded: Room) -> Rearrangement:
    edited = edit.room
    ids = np.array(edit.ids, dtype=np.int64)
    added = ids >= len(recorded.objects)
    kept = ids[~added]
    rows = np.full(len(recorded.objects), -1)
    rows[kept] = np.flatnonzero(~added)
    moved = np.zeros(len(rows), dtype=bool)
    moved[kept] = length(edited.objects[~added, :2] - recorded.objects[kept, :2]) > SAME_PLACE_M
    resized = np.zeros(len(rows), dtype=bool)
    resized[kept] = length(edited.half_extents[~added] - recorded.half_extents[kept]) > SAME_PLACE_M / 4
    return Rearrangement(recorded, edited, rows, moved, resized, added)


def room_changes(edit: Edit, recorded: Room) -> list[str]:
    """Such as "2 obstacles moved" and "start moved"."""
    if not edit.rearranges(recorded):
        return []
    change = rearrangement(edit, recorded)
    if change.is_another_room:
        return ["another layout"]
    words = [
        f"{count} {kind.name if count == 1 else kind.plural} {verb}".replace("_", " ")
        for verb, room, chosen in (
            ("moved", recorded, change.moved),
            ("resized", recorded, change.resized),
            ("removed", recorded, change.removed),
            ("added", edit.room, change.added),
        )
        for kind, count in zip(room.kinds, room.count(chosen), strict=True)
        if count
    ]
    if change.path_changed:
        words.append("path changed" if recorded.has_path else "goal moved")
    if edit.start is not None:
        words.append("start moved")
    return words


def parameter_changes(edit: Edit, fitted: Fit) -> list[str]:
    """Such as "obstacle r −6.7 → 0"."""
    words = []
    for module in edit.parameters or ():
        if module.name not in fitted.parameters.values:
            continue
        was = fitted.parameters[module.name]
        name = module.name.replace("_", " ")
        if module.reward != was.reward:
            words.append(f"{name} r {_from_to(was.reward, module.reward)}")
        if module.discount != was.discount:
            digits = 2 if abs(module.discount - was.discount) >= 0.01 else 3
            ends = (discount_text(one.discount, digits) for one in (was, module))
            words.append(f"{name} γ {' → '.join(ends)}")
    if edit.eta is not None and edit.eta != fitted.protocol.eta:
        words.append(f"η {_from_to(fitted.protocol.eta, edit.eta)}")
    return words


def what_changed(edit: Edit, recorded: Room, fitted: Fit, letters: float = math.inf) -> str:
    """In one line. Where that has more than so many letters, the last changes are only counted."""
    tuned = parameter_changes(edit, fitted)
    rearranged = room_changes(edit, recorded)

    def line(most: int) -> str:
        room = f"edited room: {_first_of(rearranged, most)}" if most and rearranged else "edited room"
        parts = [_first_of(tuned, max(1, most)), room if edit.rearranges(recorded) else ""]
        return " · ".join(filter(None, parts))

    lines = map(line, range(max(len(tuned), len(rearranged)), 0, -1))
    return next((text for text in lines if len(text) <= letters), line(0))


def _first_of(words: list[str], most: int) -> str:
    rest = len(words) - most
    return ", ".join(words[:most]) + (f" and {rest} more" if rest > 0 else "")


def _from_to(before: float, after: float) -> str:
    """To two figures, or as many more as tell them apart."""

    def text(value: float, figures: int) -> str:
        return np.format_float_positional(value + 0.0, figures, fractional=False, trim="-").replace("-", "−")

    figures = next((n for n in range(2, 6) if text(before, n) != text(after, n)), 6)
    return f"{text(before, figures)} → {text(after, figures)}"
