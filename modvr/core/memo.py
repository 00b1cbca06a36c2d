"""Keeping the latest result of a piece of work."""

from collections.abc import Callable, Hashable
from typing import Any


class Memo:
    """One result under each name, built again only when its key changes."""

    def __init__(self) -> None:
        self._kept: dict[Hashable, tuple[object, Any]] = {}

    def __call__[Result](self, name: Hashable, key: object, build: Callable[[], Result]) -> Result:
        if name not in self._kept or self._kept[name][0] != key:
            self._kept[name] = key, build()
        return self._kept[name][1]

    def copy(self) -> Memo:
        """With the same results, for another thread to add to."""
        other = Memo()
        other._kept = self._kept.copy()
        return other

    def __getstate__(self) -> dict[str, Any]:
        return {"_kept": self._kept.copy()}  # another thread may be adding to it


class Caching:
    """For data with cached properties, which one thread may fill in while another pickles it."""

    def __getstate__(self) -> dict[str, Any]:
        return vars(self).copy()
