"""The program that a child process runs.

It reports its progress ten times a second. When no one is listening it cleans up and leaves, so it also goes
if its parent is killed.
"""

import _thread
import os
import pickle
import sys
import threading
import traceback
from contextlib import suppress
from typing import IO

import cloudpickle

from modvr.background.importing import collect_garbage_seldom
from modvr.background.interrupts import interrupt_once
from modvr.background.messages import REPORT_S, Order, Reply, Report, send
from modvr.core.errors import ModvrError, describe


def _attempt(order: Order, parent: IO[bytes]) -> Reply:
    latest = Report(0, 0)
    finished = threading.Event()
    unheard = threading.Event()

    def progress(done: int, total: int) -> None:
        nonlocal latest
        if unheard.is_set():  # an interrupt is lost if it lands in a finaliser, or in some imports
            raise KeyboardInterrupt
        latest = Report(done, total)

    def report() -> None:
        try:
            while not finished.wait(REPORT_S):
                send(latest, parent)
        except OSError:
            unheard.set()
            _thread.interrupt_main()

    reporter = threading.Thread(target=report, daemon=True)
    reporter.start()
    try:
        _take_surroundings(order)
        return Reply(result=pickle.loads(order.pickled_work)(progress))
    except Exception as error:
        return Reply(error=_fit_to_send(error))
    finally:
        finished.set()
        reporter.join()


def _take_surroundings(order: Order) -> None:
    os.chdir(order.folder)
    sys.path[:] = order.import_path
    for name in os.environ.keys() - order.environment.keys():
        del os.environ[name]
    os.environ.update(order.environment.items() - os.environ.items())


def _fit_to_send(error: Exception) -> Exception:
    """With its traceback as a note. One that pickle cannot make again is sent as its words."""
    trace = "".join(traceback.format_exception(error))
    try:
        copy = pickle.loads(cloudpickle.dumps(error))
    except Exception:
        copy = ModvrError(describe(error))
    copy.add_note(f"In a child process:\n{trace}")
    return copy


def _serve() -> None:
    interrupt_once()
    collect_garbage_seldom()
    parent = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # whatever a library prints is not a report
    with suppress(EOFError, OSError, KeyboardInterrupt, pickle.UnpicklingError):
        while True:
            reply = _attempt(pickle.load(sys.stdin.buffer), parent)
            sys.stdout.flush()
            os.chdir(sys.prefix)  # Windows cannot delete a folder that an idle child is in
            send(reply, parent)
    os._exit(0)  # there is nothing left to flush, and no one to hear of it


if __name__ == "__main__":
    _serve()
