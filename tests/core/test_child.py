import time
from contextlib import suppress

import pytest

from modvr import CancelledError
from modvr.core.child import in_child
from modvr.io.output import atomic


def test_cancelled_work_cleans_up_even_if_its_interrupt_is_swallowed(tmp_path):
    def work(progress):
        with atomic(tmp_path / "a.mp4") as partial:
            partial.touch()
            progress(1, 2)
            with suppress(KeyboardInterrupt):
                while True:
                    time.sleep(0.01)
            while True:
                progress(1, 2)

    def cancel(done, total):
        if done:
            raise CancelledError

    with pytest.raises(CancelledError):
        in_child(work, cancel)
    assert not list(tmp_path.iterdir())
