"""Numbers and lists in sentences."""

from collections.abc import Iterable


def counted(count: int, noun: str) -> str:
    """Such as "1 trial" and "3 trials"."""
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def named(noun: str, labels: Iterable[object]) -> str:
    """Such as "trial 4" and "trials 4, 5 and 9"."""
    words = list(map(str, labels))
    return f"{noun}s {listed(words)}" if len(words) > 1 else f"{noun} {listed(words)}"


def listed(words: Iterable[str]) -> str:
    """Such as "head" and "route, head and gaze"."""
    *most, last = words
    return f"{', '.join(most)} and {last}" if most else last
