"""An export, or a preview of one, as work for a `Worker`."""

from collections.abc import Callable
from functools import partial

from modvr.background.executor import in_child
from modvr.core.progress import Progress, silent
from modvr.export.job import Export
from modvr.replay.session import Session


def export_work[Made](
    session: Session, job: Export, make: Callable[[Export, Progress], Made], *, always_finish: bool = False
) -> Callable[[Progress], Made]:
    """It works out the job's results on the study that is open now, and then has a child `make` it.

    With `always_finish`, a child that has begun is not stopped.
    """
    book = session.scores
    models = session.models

    def work(progress: Progress) -> Made:
        ready = job.with_charts(book, models, progress)
        return in_child(partial(make, ready), silent if always_finish else progress)

    return work
