"""Work that the window leaves until after its next picture, and that everything else simply waits for."""

from collections.abc import Callable

from modvr.core.progress import Progress, silent


class Later[Result]:
    """Any thread may ask for the result. If two do so at once, both work it out, and get the same object."""

    def __init__(self, work: Callable[[Progress], Result]) -> None:
        self._work = work
        self._results: list[Result] = []

    @property
    def is_ready(self) -> bool:
        return bool(self._results)

    def result(self, progress: Progress = silent) -> Result:
        if not self._results:
            self._results.append(self._work(progress))
        return self._results[0]
