"""Ctrl-C, and other signals to stop."""

import signal
import time

DEAF_S = 5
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

    for number in STOPS:
        signal.signal(number, interrupt)
