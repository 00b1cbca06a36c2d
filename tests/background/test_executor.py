import os
import threading
import time
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import psutil
import pytest

from modvr import CancelledError, InputError, ModvrError
from modvr.background import executor
from modvr.background.executor import each_in_child, in_child
from modvr.core.progress import silent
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


def test_results_come_in_order_and_the_count_ends_at_the_total():
    counts = []
    assert each_in_child(lambda n: n * n, range(5), lambda *count: counts.append(count)) == [0, 1, 4, 9, 16]
    assert counts[0] == (0, 5) and counts[-1] == (5, 5) and counts == sorted(counts)


def test_an_error_keeps_its_class_and_its_child():
    def work(_):
        raise InputError(Path("a.csv"), "it is empty", 3)

    before = in_child(lambda _: os.getpid(), silent)
    with pytest.raises(InputError, match="line 3: it is empty"):
        in_child(work, silent)
    assert in_child(lambda _: os.getpid(), silent) == before != os.getpid()


def test_an_error_that_cannot_be_pickled_comes_as_its_words():
    def work(_):
        raise ValueError(threading.Lock())

    with pytest.raises(ModvrError, match="unexpected ValueError"):
        in_child(work, silent)


def test_a_crash_is_an_error_and_a_child_that_died_while_idle_is_replaced():
    with pytest.raises(ModvrError, match="exit status 7"):
        in_child(lambda _: os._exit(7), silent)
    idle = psutil.Process(in_child(lambda _: os.getpid(), silent))
    idle.kill()
    idle.wait()
    assert in_child(lambda _: os.getpid(), silent) != idle.pid


def test_a_kept_child_follows_its_parents_folder_environment_and_imports(tmp_path, monkeypatch):
    in_child(lambda _: None, silent)
    (tmp_path / "laboratory_code.py").write_text("NAME = 'ours'")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("LABORATORY", "north")
    found = in_child(
        lambda _: (Path.cwd(), os.environ["LABORATORY"], import_module("laboratory_code").NAME), silent
    )
    assert found == (Path.cwd(), "north", "ours")


def test_cancelling_many_pieces_stops_those_that_would_never_end(tmp_path):
    def work(name):
        (tmp_path / str(os.getpid())).touch()
        while True:
            time.sleep(0.01)

    def cancel(done, total):
        if list(tmp_path.iterdir()):
            raise CancelledError

    with pytest.raises(CancelledError):
        each_in_child(work, range(50), cancel)
    assert not any(psutil.pid_exists(int(file.name)) for file in tmp_path.iterdir())


@pytest.mark.parametrize("warm_up", [lambda: "warm", lambda: 1 / 0])
def test_what_a_warm_up_gives_is_never_taken_for_a_result(monkeypatch, warm_up):
    monkeypatch.setattr(executor, "cores", lambda: 2)
    executor.dismiss_idle()
    executor.get_ready(warm_up, expected_s=100)
    assert len(executor._idle) == 2
    assert each_in_child(lambda n: n * n, range(5), silent) == [0, 1, 4, 9, 16]
