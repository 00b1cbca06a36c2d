"""The hit points and the names of objects that an engine wrote into its log."""

import numpy as np

from modvr.core import limits
from modvr.core.errors import InputError
from modvr.core.track import LoggedHits
from modvr.core.words import one_line
from modvr.io.header import Header
from modvr.io.profile import METRES, HitColumns, Profile
from modvr.io.sample_rows import rules_hold, values_of
from modvr.io.table import Table

NO_NAME = ("", "nan", "na", "n/a", "none", "null")
"""What loggers write, in any letter case, where nothing was hit."""


def hit_columns(profile: Profile, gaze: Header | None) -> HitColumns:
    """The profile's; or none, if they are optional and this table lacks them."""
    hits = profile.hits
    return hits if hits and gaze and gaze.has(hits.columns) else HitColumns.model_construct()


def hits_in(table: Table, columns: HitColumns, profile: Profile) -> LoggedHits | None:
    if not columns.columns:
        return None
    missed = rules_hold(table, columns.none)
    points = np.full((len(table), 3), np.nan)
    if columns.point and profile.heights_from_floor:
        values = values_of(table, columns.point, 3) * METRES[profile.length_unit]
        usable = ~missed & (np.abs(values) <= limits.SCENE_M).all(axis=1)
        points[usable] = values[usable] @ profile.axes.matrix.T
    texts = table.texts[columns.object] if columns.object else np.full(len(table), "")
    written: dict[str, int] = {}
    name_of = [written.setdefault(text, len(written)) for text in np.where(missed, "", texts).tolist()]
    plain = [one_line(name) for name in written]
    names = sorted({name for name in plain if name.casefold() not in NO_NAME})
    if len(names) > limits.PARTS:
        raise InputError(
            table.path, f"the column {columns.object} has over {limits.PARTS:,} names of objects"
        )
    index_of = {name: index for index, name in enumerate(names)}
    return LoggedHits(points, tuple(names), np.array([index_of.get(name, -1) for name in plain])[name_of])
