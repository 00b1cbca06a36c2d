"""Many exports, each core with a child process of its own."""

import queue
import re
import threading
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from modvr.core.child import REPORT_S, Child
from modvr.core.errors import CancelledError, ModvrError, describe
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
    from joblib import cpu_count

    waiting: queue.SimpleQueue[Trial | None] = queue.SimpleQueue()
    shares = dict.fromkeys(jobs, 0.0)
    stopping = threading.Event()
    making = threading.Lock()
    workers = min(len(jobs), cpu_count())
    for trial in [*jobs, *[None] * workers]:
        waiting.put(trial)

    def hear(trial: Trial, done: int, total: int) -> None:
        if stopping.is_set():
            raise CancelledError
        shares[trial] = done / (total or 1)

    def work() -> None:
        with Child() as child:
            while not stopping.is_set() and (trial := waiting.get()):
                try:
                    with making:
                        job = jobs[trial]()
                    child.run(partial(render, job), partial(hear, trial))
                    batch.written.append(job.path)
                except Exception as error:
                    batch.failed[trial] = describe(error)
                shares[trial] = 1.0

    with ThreadPoolExecutor(max(1, workers)) as threads:
        running = [threads.submit(work) for _ in range(workers)]
        try:
            while wait(running, REPORT_S).not_done:
                progress(round(STEPS_A_TRIAL * sum(shares.values())), STEPS_A_TRIAL * len(jobs))
        finally:
            stopping.set()
    batch.written.sort()
