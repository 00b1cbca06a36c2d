"""Ctrl-C, and other signals to stop."""

import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

DEAF_S = 5
AGAIN_S = 0.05
STOPS = (signal.SIGINT, signal.SIGTERM)


def interrupt_once() -> None:
    """Let a signal to stop raise KeyboardInterrupt, but not break into the cleaning up after another.

    A later one is heard again, in case the first was lost.
    """
    deaf_until = [0.0]

    def interrupt(*_: object) -> None:
        if time.monotonic() > deaf_until[0]:
            deaf_until[0] = time.monotonic() + DEAF_S
            raise KeyboardInterrupt

    def interrupt_again() -> None:
        deaf_until[0] = 0.0
        signal.raise_signal(signal.SIGINT)

    def not_raised(error: sys.UnraisableHookArgs) -> None:
        """Python drops what is raised in a finaliser, or in a callback from C such as numba's compiler."""
        if error.exc_type is KeyboardInterrupt:
            later = threading.Timer(AGAIN_S, interrupt_again)
            later.daemon = True
            later.start()
        else:
            sys.__unraisablehook__(error)

    sys.unraisablehook = not_raised
    for number in STOPS:
        signal.signal(number, interrupt)


@contextmanager
def stops_held_back() -> Iterator[None]:
    """A signal to stop that comes within this block takes effect at its end."""
    hears_signals = threading.current_thread() is threading.main_thread()
    handled = [number for number in STOPS if hears_signals and callable(signal.getsignal(number))]
    heard: list[int] = []
    handlers = {number: signal.signal(number, lambda which, _: heard.append(which)) for number in handled}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        if heard:
            signal.raise_signal(heard[0])
