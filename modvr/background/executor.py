"""The one way to run work outside this process: `in_child` for one piece, and `each` for many.

A piece can be stopped at any point, and cannot take this process down. A child that has finished is kept for
a while, so that the next piece need not wait for Python to start.
"""

import atexit
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial
from pathlib import Path

from modvr.background.messages import REPORT_S, Order, Reply, Report, send
from modvr.core.errors import CancelledError, ModvrError
from modvr.core.progress import Progress

CLEAN_UP_S = 10
IDLE_S = 300
WORTH_PROCESSES_S = 1.5
"""Shorter work would be over before the children had started."""
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
"""There may be a child on every core."""

_idle: dict[Child, threading.Timer] = {}
"""Each with the timer that will dismiss it."""
_idle_lock = threading.Lock()


def in_child[Result](work: Callable[[Progress], Result], progress: Progress) -> Result:
    """What `work` returns or raises in another process. `progress` is called ten times a second."""
    child = _take_idle() or Child()
    try:
        reply = child.run(work, progress)
    except BaseException:
        child.close()
        raise
    _keep(child)
    if reply.error:
        raise reply.error
    return reply.result


def each[Item, Result](
    work: Callable[[Item], Result], items: Sequence[Item], progress: Progress, *, expected_s: float
) -> list[Result]:
    """`work` of each item, in order. `expected_s` is roughly how long one core would take over them all."""
    if expected_s > WORTH_PROCESSES_S and len(items) > 1 and cores() > 1:
        return each_in_child(work, items, progress)
    results: list[Result] = []
    progress(0, len(items))
    for item in items:
        results.append(work(item))
        progress(len(results), len(items))
    return results


def get_ready(warm_up: Callable[[], object], *, expected_s: float) -> None:
    """Start the children that `each` will want for so much work, and let them warm up meanwhile."""
    if expected_s > WORTH_PROCESSES_S and cores() > 1:
        for _ in range(cores() - len(_idle)):
            child = Child()
            child.begin(lambda _: warm_up())
            _keep(child)


def each_in_child[Item, Result](
    work: Callable[[Item], Result],
    items: Sequence[Item],
    progress: Progress,
    receive: Callable[[Item, Result], object] = lambda item, result: None,
) -> list[Result]:
    """`work` of each item, in order, with none of it in this process.

    `receive` is given each result as soon as it is in, on any thread.
    """

    def attend(item: Item, heard: Progress) -> Result:
        result = in_child(partial(_without_progress, work, item), heard)
        receive(item, result)
        return result

    return share_out(attend, items, progress)


def _without_progress[Item, Result](work: Callable[[Item], Result], item: Item, progress: Progress) -> Result:
    return work(item)


def share_out[Item, Result](
    attend: Callable[[Item, Progress], Result], items: Sequence[Item], progress: Progress, *, parts: int = 1
) -> list[Result]:
    """`attend` to each item on a thread for each core, where it is to call `in_child`.

    `progress` counts so many `parts` for an item. An error or a cancellation stops all that is under way.
    """
    shares = [0.0] * len(items)
    stopping = threading.Event()

    def hear(index: int, done: int, total: int) -> None:
        if stopping.is_set():
            raise CancelledError
        shares[index] = done / (total or 1)

    def take_turn(index: int) -> Result:
        result = attend(items[index], partial(hear, index))
        shares[index] = 1.0
        return result

    threads = ThreadPoolExecutor(cores())
    try:
        progress(0, parts * len(items))
        turns = [threads.submit(take_turn, index) for index in range(len(items))]
        unfinished = set(turns)
        while unfinished:
            finished, unfinished = wait(unfinished, REPORT_S, FIRST_EXCEPTION)
            for turn in finished:
                turn.result()
            progress(int(parts * sum(shares)), parts * len(items))
        return [turn.result() for turn in turns]
    finally:
        stopping.set()
        threads.shutdown(cancel_futures=True)


def cores() -> int:
    """Those that this process may use, which in a container are fewer than the computer has."""
    from joblib import cpu_count

    return cpu_count()


@atexit.register
def dismiss_idle() -> None:
    while child := _take_idle():
        child.close()


def _take_idle(wanted: Child | None = None) -> Child | None:
    """That child if it is still idle; or, with none named, the last to have finished."""
    with _idle_lock:
        child = wanted or next(reversed(_idle), None)
        if child is None or child not in _idle:
            return None
        _idle.pop(child).cancel()
    if child.is_alive:
        return child
    child.close()
    return None if wanted else _take_idle()


def _keep(child: Child) -> None:
    def dismiss() -> None:
        if _take_idle(child):
            child.close()

    timer = threading.Timer(IDLE_S, dismiss)
    timer.daemon = True
    with _idle_lock:
        _idle[child] = timer
        timer.start()


class Child:
    """This process's end of a child. The other end is `child.py`."""

    def __init__(self) -> None:
        self._is_working = False
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "modvr.background.child"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=None if sys.stderr else subprocess.DEVNULL,  # pythonw has none
            env=os.environ | ONE_THREAD | {"PYTHONPATH": os.pathsep.join(_import_path())},
            start_new_session=True,  # Ctrl-C is for this process, which then stops the child
        )

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def begin(self, work: Callable[[Progress], object]) -> None:
        """Send it work, without waiting. `run` passes over the reply."""
        import cloudpickle  # which can send the functions of a user's script

        assert self._process.stdin
        order = Order(Path.cwd(), _import_path(), os.environ | ONE_THREAD, cloudpickle.dumps(work))
        with suppress(OSError):  # a child that has died is found out when it is listened to
            send(order, self._process.stdin)
        self._is_working = True

    def run(self, work: Callable[[Progress], object], progress: Progress) -> Reply:
        if self._is_working:
            self._reply(progress)
        self.begin(work)
        return self._reply(progress)

    def _reply(self, progress: Progress) -> Reply:
        while isinstance(message := self._listen(), Report):
            progress(message.done, message.total)
        self._is_working = False
        return message

    def _listen(self) -> Report | Reply:
        assert self._process.stdout
        try:
            return pickle.load(self._process.stdout)
        except EOFError, OSError, pickle.UnpicklingError:  # on Windows a broken pipe is EINVAL
            self.close()
            status = self._process.returncode
            raise ModvrError(f"the work stopped unexpectedly (exit status {status})") from None

    def close(self) -> None:
        """The child sees that no one listens, cleans up and leaves."""
        for pipe in filter(None, (self._process.stdout, self._process.stdin)):
            with suppress(OSError):
                pipe.close()
        try:
            self._process.wait(CLEAN_UP_S)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()


def _import_path() -> list[str]:
    return [str(Path(entry).absolute()) for entry in sys.path]
