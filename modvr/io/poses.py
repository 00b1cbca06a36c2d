"""From a table's columns to the head's pose and the eyes' directions, in modvr's axes."""

import numpy as np

from modvr.core.arrays import Floats, Mask
from modvr.core.errors import InputError
from modvr.core.findings import Finding, FindingKind
from modvr.core.series import in_pieces
from modvr.core.track import Eye
from modvr.io import cells, orientations
from modvr.io.header import Header
from modvr.io.profile import ANGLE_NAMES, METRES, EyeColumns, Orientation, Profile
from modvr.io.sample_rows import rules_hold, values_of
from modvr.io.table import Table, first_cells


def head_places(profile: Profile, table: Table) -> Floats:
    """Metres along x, y and, if the table has heights, z. NaN where the head is marked as lost."""
    head = profile.head
    to_room = profile.axes.matrix
    if head.position:
        values = values_of(table, head.position, 3)
        if np.isnan(values[:, -1]).all() and len(head.position) == 1:  # cells such as (x, y)
            values = values[:, :2]
    else:
        assert head.rotation
        values = orientations.pose_matrices(head.rotation, values_of(table, head.rotation.columns, 16))[
            :, :3, 3
        ]
    if values.shape[1] == 2:
        to_room = to_room[:2, to_room[2] == 0]
    usable = ~rules_hold(table, head.invalid)[:, None] & np.isfinite(values)
    return (to_room @ np.where(usable, values, np.nan).T).T * METRES[profile.length_unit]


def head_rotations(profile: Profile, header: Header, table: Table) -> tuple[Floats | None, list[Finding]]:
    """modvr's quaternions, or None for a table with no rotation."""
    head = profile.head
    form = profile.head.rotation
    to_room = profile.axes.matrix
    if form is None:
        return None, []
    values = _about_xyz(profile, form, header, table)
    if form.form not in orientations.ROTATIONS:
        forward = orientations.pointing(form, values, profile.axes) @ to_room.T
        if head.forward and np.dot(head.forward, to_room[1]) < 0:
            forward = -forward
        return orientations.quaternions(forward, np.broadcast_to([0, 0, 1.0], forward.shape)), []
    findings = []
    face = np.array(head.forward or to_room[1])
    if head.forward is None and face[2] > 0 and orientations.is_mirrored(form, values):
        face = -face
        found = "has the head's rotation as a mirrored matrix, as Unity gives a camera's"
        findings.append(
            Finding(
                FindingKind.HEAD_DIRECTION, found, "the face is taken to point along -z, as that camera does"
            )
        )
    own = np.array([face, head.up or to_room[2]])

    def rotations(some: Floats) -> Floats:
        forward, up = (to_room @ orientations.turned(form, some, own).transpose(1, 2, 0)).mT
        return orientations.quaternions(forward, up)

    return in_pieces(rotations, values), findings


def eye_of(profile: Profile, eye: EyeColumns, header: Header, table: Table, heads: Floats) -> Eye:
    """`heads` is where the head is at each of the table's rows."""
    axes = eye.axes or profile.axes
    logged = values = _about_xyz(profile, eye, header, table)
    if eye.form == "point" and eye.frame == "world":
        if not profile.heights_from_floor:
            raise InputError(
                table.path, "gaze as a point in the world needs heights that are measured from the floor"
            )
        values = values - heads / METRES[profile.length_unit] @ axes.matrix

    def directions(some: Floats, invalid: Mask) -> Floats:
        right, forward, up = axes.matrix @ orientations.pointing(eye, some, axes).T
        ordered = [forward, -right, up] if eye.frame == "head" else [right, forward, up]
        return np.where(invalid, np.nan, ordered).T

    return Eye(in_pieces(directions, values, rules_hold(table, eye.invalid)), logged)


def _about_xyz(profile: Profile, form: Orientation, header: Header, table: Table) -> Floats:
    """A form's numbers. Euler angles are put in the order x, y, z, from the one in which they are listed."""
    values = values_of(table, form.columns, form.size)
    if form.form != "euler":
        return values
    listed: list[str] = list(form.listed or "xyz")
    if len(form.columns) == 1:
        named = (cells.part_names(cell) for cell in first_cells(header)[header.index(form.columns[0])])
        initials = [name[0] for name in next(filter(None, named), [])]
        if sorted(initials) == ["p", "r", "y"]:
            listed = [next(angle for angle in ANGLE_NAMES if angle[0] == initial) for initial in initials]
        elif sorted(initials) == ["x", "y", "z"]:
            listed = initials
    axis_of = dict(zip(ANGLE_NAMES, profile.axes.names, strict=True))
    return values[:, np.argsort([axis_of.get(angle, angle) for angle in listed])]
