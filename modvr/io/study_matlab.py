"""The study's `subjNN.parsed.mat` files: `subjNum`, and a struct a trial in `pRes`."""

from collections.abc import Iterator
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from scipy.io import loadmat

from modvr.core import limits
from modvr.core.arrays import Floats
from modvr.core.errors import InputError
from modvr.core.geometry import length
from modvr.core.kinds import STUDY_KINDS
from modvr.core.movement import ObjectTrack
from modvr.core.room import Room
from modvr.core.series import runs_of
from modvr.core.track import Track
from modvr.core.trial import Label, Trial, label
from modvr.io.contacts import Listing, ObjectsChangedError, Points, assemble
from modvr.io.recorded_objects import RecordedObject, room_of
from modvr.io.study_tasks import study_instruction
from modvr.io.text import read_bytes

TASKS = {"none": 1, "obst": 2, "targ": 3, "both": 4}
FIELDS = {
    "trialNum": "trial numbers",
    "taskName": "task names",
    "agentX": "the walker's x",
    "agentZ": "the walker's z",
    "targ": "target positions",
    "obst": "obstacle positions",
    "path": "waypoints",
}
GONE = -100
TOUCHED_WITHIN_M = 1.0
DECIMALS = 3
"""The `.data` files made from these are rounded to millimetres, and the published results rest on them."""


def read_matlab(path: Path) -> Iterator[Trial | InputError]:
    """Each trial, or why it is skipped."""
    content: Any = BytesIO(read_bytes(path))
    try:
        variables = loadmat(content, struct_as_record=False, variable_names=["subjNum", "pRes"])
    except NotImplementedError:
        raise InputError(path, "this is a version 7.3 MATLAB file; save it again with -v7") from None
    except Exception as error:  # SciPy has no one error for a damaged file
        raise InputError(path, f"this is not a whole MATLAB file ({error})") from None
    if missing := [name for name in ("subjNum", "pRes") if name not in variables]:
        raise InputError(
            path, f"this is not one of the study's MATLAB files: it lacks {' and '.join(missing)}"
        )
    records = [_single(record) for record in np.ravel(variables["pRes"], order="F")]
    if lacks := [
        f"{what} ({name})" for name, what in FIELDS.items() if not any(hasattr(r, name) for r in records)
    ]:
        raise InputError(path, f"its trials lack {', '.join(lacks)}, as in the study's older exports")

    walks = [(i, record) for i, record in enumerate(records) if _task(record)]
    if not walks:
        raise InputError(path, f"it holds no trial: no taskName is one of {', '.join(TASKS)}")
    for i, record in walks:
        name = f"pRes({i + 1})"
        try:
            name = f"trial {(number := _label(record.trialNum))}"
            yield Trial(
                _label(variables["subjNum"]),
                number,
                _task(record),
                *_walk(record, i % 2 == 0),
                files=(path,),
                instruction=study_instruction(_task(record)),
            )
        except (AttributeError, IndexError, TypeError, ValueError) as error:
            yield InputError(path, f"{name} cannot be read: {error}")


def _single(value: Any) -> Any:
    while isinstance(value, np.ndarray) and value.size == 1:
        value = value.item()
    return value


def _label(value: Any) -> Label:
    value = _single(value)
    return label(value) if isinstance(value, str) else int(value)


def _task(record: Any) -> int | None:
    return TASKS.get(str(_single(getattr(record, "taskName", ""))).strip().casefold())


def _walk(record: Any, backwards: bool) -> tuple[Room, Track, Floats]:
    positions = _coordinates(np.ravel(record.agentX), np.ravel(record.agentZ))
    targets, obstacles, path = (_rows(record, name, len(positions)) for name in ("targ", "obst", "path"))
    samples = min([len(positions), *(len(rows) for rows in (targets, obstacles, path) if rows.size)])
    if not samples:
        raise ValueError("it has no samples")
    if (positions[:samples] == GONE).any():
        raise ValueError("the walker's position is missing at some samples")
    listings = [
        Listing(kind, _listed(rows, 0)) for kind, rows in (("target", targets), ("obstacle", obstacles))
    ]
    waypoints = _listed(path, 0)[:: -1 if backwards else 1]
    still = assemble(positions[:samples], listings[0], listings[1], waypoints)
    try:
        for sample in range(samples):
            listings[0].update(_listed(targets, sample), sample)
            listings[1].update(_listed(obstacles, sample), sample)
    except ObjectsChangedError:
        return _with_moving_objects(still[0], still[1], [targets[:samples], obstacles[:samples]])
    return assemble(positions[:samples], listings[0], listings[1], waypoints)


def _with_moving_objects(room: Room, track: Track, kinds: list[Floats]) -> tuple[Room, Track, Floats]:
    """Each column is one object for as long as it is listed. `kinds` are the targets and the obstacles.

    One that goes while the person is near was touched. Its later movement is unknown, so for an agent it
    stays where it was last seen, as all do once the recording has ended.
    """
    things = []
    contact_times = []
    for kind, rows in zip(STUDY_KINDS, kinds, strict=True):
        for places in rows.swapaxes(0, 1):
            for first, last in runs_of((places != GONE).all(axis=1)).tolist():
                t = track.t[first : last + 1]
                position = places[first : last + 1]
                goes = last + 1 < len(track)
                touched = (
                    goes and length(track.position[last : last + 2] - position[-1]).min() < TOUCHED_WITHIN_M
                )
                if touched or not goes:
                    t = np.append(t, t[-1] + limits.DURATION_S)
                    position = np.vstack([position, position[-1]])
                still = first == 0 and (touched or not goes) and not np.ptp(position, axis=0).any()
                movement = None if still else ObjectTrack(t, position, np.zeros(len(t)))
                things.append(
                    RecordedObject(kind.name, "", (position[0, 0], position[0, 1], np.nan), movement)
                )
                contact_times.append(track.t[last + 1] if touched else np.inf)
    if len(things) > limits.OBJECTS:
        raise ValueError(f"it has more than the limit of {limits.OBJECTS} objects")
    moving = replace(room_of(things, STUDY_KINDS), fitted=False, waypoints=room.waypoints)
    return moving, track, np.array(contact_times)


def _rows(record: Any, name: str, samples: int) -> Floats:
    """By sample, object and axis. The last row is not a sample: the authors' converter drops it."""
    part = _single(getattr(record, name))
    if isinstance(part, np.ndarray) and not part.size:
        return np.empty((0, 0, 2))
    x, z = np.atleast_2d(part.posX, part.posZ)
    if len(x) == 1 and x.size in (samples, samples + 1):  # one object, saved as a row
        x = x.T
        z = z.T
    if x.size and len(x) not in (samples, samples + 1):
        raise ValueError(
            f"{name}.posX has {len(x)} rows for {samples} samples; it should be samples by objects"
        )
    return _coordinates(x[:-1], z[:-1])


def _coordinates(x: Any, z: Any) -> Floats:
    if np.shape(x) != np.shape(z):
        raise ValueError("its x and z differ in size")
    both = np.stack([x, z], axis=-1).astype(float)
    if not (np.abs(both) <= limits.COORDINATE_M).all():
        raise ValueError(f"a position is not a number within {limits.COORDINATE_M} m of the origin")
    if both.ndim == 3 and both.shape[1] > limits.OBJECTS:
        raise ValueError(f"it has more than the limit of {limits.OBJECTS} objects or waypoints")
    return both.round(DECIMALS)


def _listed(rows: Floats, sample: int) -> Points:
    return tuple((x, z) for x, z in rows[sample].tolist() if GONE not in (x, z)) if rows.size else ()
