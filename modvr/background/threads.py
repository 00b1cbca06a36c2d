"""Keeping linear algebra on one thread."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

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
