"""Spreading work over the cores."""

import os
import signal
import threading
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from modvr.core.progress import Progress

Item = TypeVar("Item")
Result = TypeVar("Result")

WATCH_S = 0.2
WORTH_PROCESSES_S = 1.5
"""Shorter work would be over before the workers had started."""


def each(
    work: Callable[[Item], Result], items: Sequence[Item], progress: Progress, *, expected_s: float
) -> list[Result]:
    """`work` of each item, in order. `expected_s` is roughly how long one core would take over them all."""
    results = map(work, items)
    if expected_s > WORTH_PROCESSES_S:
        from joblib import Parallel, delayed

        # Its advice after a cancellation, and its notice of renewing a worker whose caches have filled.
        warnings.filterwarnings("ignore", r"\d+ tasks |A worker stopped while", module="joblib")
        workers = Parallel(n_jobs=-1, return_as="generator", initializer=_serve, initargs=(os.getpid(),))
        results = workers(delayed(work)(item) for item in items)
    done: list[Result] = []
    progress(0, len(items))
    for result in results:
        done.append(result)
        progress(len(done), len(items))
    return done


def _serve(parent_id: int) -> None:
    """Make a worker leave when its parent does, even a killed one, and not before."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches it too, but the parent is to stop it
    threading.Thread(target=_leave_after, args=(parent_id,), daemon=True).start()


def _leave_after(parent_id: int) -> None:
    import psutil

    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(parent_id)
        while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
            time.sleep(WATCH_S)
    os._exit(1)


_holders_lock = threading.Lock()
_holders: list[ExitStack] = []
"""An entry for each thread that is inside `one_thread`. The first holds the limit."""


@contextmanager
def one_thread() -> Iterator[None]:
    """For small matrix products: they gain nothing from threads, and their sums would depend on the cores.

    The limit is the whole process's, so it lasts until the last of any overlapping fits has ended.
    """
    with _holders_lock:
        holder = ExitStack()
        if not _holders:
            holder.enter_context(_thread_pools().limit(limits=1, user_api="blas"))
        _holders.append(holder)
    try:
        yield
    finally:
        with _holders_lock:
            _holders.pop().close()


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()
