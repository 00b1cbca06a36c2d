"""Work in a child process, which can be stopped at any point and cannot take its parent down.

The child reports its progress ten times a second. When no one is listening it cleans up and leaves, so it
also goes if its parent is killed.
"""

import _thread
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Self, TypeVar

from modvr.core.errors import ModvrError, describe
from modvr.core.progress import Progress

Result = TypeVar("Result")
REPORT_S = 0.1
CLEAN_UP_S = 10
DEAF_S = 5
STOPS = (signal.SIGINT, signal.SIGTERM)


class Child:
    """It starts at its first piece of work, and again after a crash or a cancellation."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def run(self, work: Callable[[Progress], Result], progress: Progress) -> Result:
        import cloudpickle  # which can send the functions of a user's script

        pipe = subprocess.PIPE
        process = self._process = self._process or subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=pipe,
            stdout=pipe,
            stderr=None if sys.stderr else subprocess.DEVNULL,  # pythonw has none
        )
        assert process.stdin and process.stdout
        try:
            cloudpickle.dump(work, process.stdin)
            process.stdin.flush()
            while (report := pickle.load(process.stdout))[0] == "progress":
                progress(*report[1])
        except (EOFError, OSError, pickle.UnpicklingError):  # on Windows a broken pipe is EINVAL
            self.close()
            raise ModvrError(f"the work stopped unexpectedly (exit status {process.returncode})") from None
        except BaseException:
            self.close()
            raise
        if report[0] == "error":
            raise ModvrError(report[1])
        return report[1]

    def close(self) -> None:
        process = self._process
        self._process = None
        if process is None:
            return
        for pipe in filter(None, (process.stdout, process.stdin)):
            with suppress(OSError):
                pipe.close()
        try:
            process.wait(CLEAN_UP_S)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


def in_child(work: Callable[[Progress], Result], progress: Progress) -> Result:
    with Child() as child:
        return child.run(work, progress)


def interrupt_once() -> None:
    """Let a signal to stop raise KeyboardInterrupt, but not break into the cleaning up after another.

    A later one is heard again, in case the first was lost.
    """
    deaf_until = [0.0]

    def interrupt(*_: object) -> None:
        if time.monotonic() > deaf_until[0]:
            deaf_until[0] = time.monotonic() + DEAF_S
            raise KeyboardInterrupt

    for number in STOPS:
        signal.signal(number, interrupt)


def _attempt(work: Callable[[Progress], Any], send: Callable[[object], None]) -> tuple[str, Any]:
    latest = [0, 0]
    finished = threading.Event()
    unheard = threading.Event()

    def progress(done: int, total: int) -> None:
        if unheard.is_set():  # an interrupt is lost if it lands in a finaliser, or in some imports
            raise KeyboardInterrupt
        latest[:] = done, total

    def report() -> None:
        try:
            while not finished.wait(REPORT_S):
                send(("progress", tuple(latest)))
        except OSError:
            unheard.set()
            _thread.interrupt_main()

    reporter = threading.Thread(target=report, daemon=True)
    reporter.start()
    try:
        return "result", work(progress)
    except Exception as error:
        return "error", describe(error)
    finally:
        finished.set()
        reporter.join()


def _serve() -> None:
    import cloudpickle

    interrupt_once()
    reports = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # whatever a library prints is not a report

    def send(report: object) -> None:
        cloudpickle.dump(report, reports)
        reports.flush()

    with suppress(EOFError, OSError, KeyboardInterrupt, pickle.UnpicklingError):
        while True:
            send(_attempt(pickle.load(sys.stdin.buffer), send))
    os._exit(0)  # there is nothing left to flush, and no one to hear of it


if __name__ == "__main__":
    _serve()
