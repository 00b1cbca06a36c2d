"""Whose walk a recording is, which trial, and of what task: from the file's name, or from its columns."""

import re
from pathlib import Path

from modvr.core.trial import Label, label

_YEAR = r"(?:19|20)[0-9]{2}"
_MONTH = r"(?:0[1-9]|1[0-2])"
_DAY = r"(?:0[1-9]|[12][0-9]|3[01])"
_TIME = r"(?:[01][0-9]|2[0-3])[-_.h]?[0-5][0-9](?:[-_.m]?[0-5][0-9]s?)?"
DATE = re.compile(rf"(?:{_YEAR}[-_.]?{_MONTH}[-_.]?{_DAY}|{_DAY}[-_.]?{_DAY}[-_.]?{_YEAR})")
LABELS = re.compile(r"([^_]+)_([0-9]{1,5})_([0-9]{1,3})(?!_?[0-9])")
DATE_AND_TIME = re.compile(
    rf"(?<![0-9]){DATE.pattern}(?:[-_T ]?{_TIME})?(?![0-9])|(?<![^\W_])[0-9]{{6,}}(?![0-9])"
)
"""A date with or without a time, or a number too long to count trials, such as hhmmss or a Unix time."""


def labels_in_name(path: Path) -> tuple[Label, Label, Label]:
    """Subject, trial and task from `<subject>_<trial>_<task>`, also as a file manager renames a copy.

    Dates and times in a name are passed over. If they leave too little, a code such as P01 is still the
    subject, and the whole name stands for the trial.
    """
    undated = re.sub(r"[-_ ]*\0[-_ \0]*", "_", DATE_AND_TIME.sub("\0", path.stem)).strip("_")
    match = LABELS.match(undated)
    if match is None and not DATE.match(path.stem):  # a subject's own number may be long
        match = LABELS.match(path.stem)
    if match:
        return label(match[1]), int(match[2]), int(match[3])
    code = re.match(r"[^\W\d_]+-?[0-9]+(?=_|$)", undated) if undated != path.stem else None
    return (label(code[0]) if code else None), label(path.stem), None
