"""Many exports, each core with a child process of its own."""

import re
import threading
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from modvr.background.executor import in_child, share_out
from modvr.core.errors import ModvrError, describe
from modvr.core.progress import Progress
from modvr.core.trial import Trial
from modvr.export.job import Export
from modvr.export.render import render
from modvr.io.output import file_name

LABELS = ("subject", "trial", "task")
DEFAULT_NAME = "{subject}_{trial}_{task}.mp4"
STEPS_A_TRIAL = 100


@dataclass(frozen=True)
class Batch:
    """What became of each trial."""

    written: list[Path] = field(default_factory=list)
    skipped: list[Path] = field(default_factory=list)
    """They were already there."""
    failed: dict[Trial, str] = field(default_factory=dict)


def is_pattern(path: Path) -> bool:
    return path.is_dir() or any(f"{{{label}}}" in str(path) for label in LABELS)


def paths_for(trials: Sequence[Trial], pattern: Path) -> list[Path]:
    text = str(pattern / DEFAULT_NAME if pattern.is_dir() or not pattern.suffix else pattern)
    if unknown := set(re.findall(r"\{([^{}]*)\}", text)) - {*LABELS, "frame"}:
        raise ModvrError(
            f"{{{unknown.pop()}}} cannot be filled in; a name may hold {{subject}}, {{trial}} and {{task}}"
        )

    def filled(trial: Trial) -> Path:
        return Path(
            re.sub(r"\{(subject|trial|task)\}", lambda found: file_name(getattr(trial, found[1])), text)
        )

    paths = [filled(trial) for trial in trials]
    name, count = Counter(str(path).casefold() for path in paths).most_common(1)[0]
    if count > 1:
        raise ModvrError(
            f"{count} trials would be written to {name}; add {{subject}}, {{trial}} or {{task}} to the name"
        )
    return paths


def render_each(jobs: dict[Trial, Callable[[], Export]], batch: Batch, progress: Progress) -> None:
    """A job is made, and so its agent fitted, only when its turn comes.

    A failure or a crash stops no other.
    """
    making = threading.Lock()

    def attend(trial: Trial, heard: Progress) -> None:
        try:
            with making:
                job = jobs[trial]()
            in_child(partial(render, job, cores=1), heard)
            batch.written.append(job.path)
        except Exception as error:
            batch.failed[trial] = describe(error)

    share_out(attend, list(jobs), progress, parts=STEPS_A_TRIAL)
    batch.written.sort()
