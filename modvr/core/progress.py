"""How long work reports progress."""

from collections.abc import Callable

Progress = Callable[[int, int], None]
"""Called with the parts done and their total. It cancels the work by raising `CancelledError`."""


def silent(done: int, total: int) -> None:
    """Report to no one."""
