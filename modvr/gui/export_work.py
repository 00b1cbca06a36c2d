"""An export, or a preview of one, as work for a `Worker`."""

from collections.abc import Callable, Sequence
from functools import partial

from modvr.background.executor import in_child
from modvr.core.progress import Progress, silent
from modvr.core.trial import Trial
from modvr.export.job import Export
from modvr.gui.fitting import train_in_child
from modvr.irl.method import Method
from modvr.irl.training import Training
from modvr.replay.session import Session


def export_work[Made](
    session: Session, job: Export, make: Callable[[Export, Progress], Made], *, always_finish: bool = False
) -> Callable[[Progress], Made]:
    """It finds the job's fits and results on the study that is open now, and then has a child `make` it.

    With `always_finish`, a child that has begun to make it is not stopped.
    """
    book = session.scores
    models = session.models

    def work(progress: Progress) -> Made:
        def train(
            trial: Trial, trials: Sequence[Trial], method: Method, *, intervals: bool = False
        ) -> Training:
            fit = partial(train_in_child, trial, trials, method, progress, intervals=intervals)
            return book.kept(("training", trial.digest, intervals), [method], fit)

        ready = job.prepared(book, models, progress, train)
        return in_child(partial(make, ready), silent if always_finish else progress)

    return work
