"""Spreading work over the cores."""

import signal
import warnings
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from modvr.core.progress import Progress

Item = TypeVar("Item")
Result = TypeVar("Result")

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
        # Ctrl-C reaches the workers too, but it is for this process to stop them.
        deaf = {"initializer": signal.signal, "initargs": (signal.SIGINT, signal.SIG_IGN)}
        results = Parallel(n_jobs=-1, return_as="generator", **deaf)(delayed(work)(item) for item in items)
    done: list[Result] = []
    progress(0, len(items))
    for result in results:
        done.append(result)
        progress(len(done), len(items))
    return done


def one_thread() -> AbstractContextManager[object]:
    """For small matrix products: they gain nothing from threads, and their sums would depend on the cores."""
    return _thread_pools().limit(limits=1, user_api="blas")


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()
