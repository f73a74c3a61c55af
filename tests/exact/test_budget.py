"""The alarm stops code that never returns, wherever it runs."""

import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from teachcert.exact import budget
from teachcert.exact.budget import Budget, LimitReached, Limits


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(budget, "RING_EVERY", 0.01)


def loop_is_stopped(swallowed=0):
    give_up = time.monotonic() + 60
    with (
        pytest.raises(LimitReached, match=r"the time limit of 0\.05 s was reached"),
        Budget(Limits(seconds=0.05)).alarm(),
    ):
        for _ in range(swallowed):
            with suppress(BaseException):
                while time.monotonic() < give_up:
                    pass
        while time.monotonic() < give_up:
            pass
    time.sleep(0.05)  # nothing rings after the block


def test_in_the_main_thread():
    loop_is_stopped()


def test_without_signals_as_on_windows(monkeypatch):
    monkeypatch.delattr(signal, "setitimer", raising=False)
    loop_is_stopped()
    loop_is_stopped(swallowed=2)


def test_while_another_timer_runs():
    with Budget().alarm():
        loop_is_stopped()


def test_in_another_thread():
    with ThreadPoolExecutor(1) as pool:
        pool.submit(loop_is_stopped).result()


def test_work_that_ends_in_time_leaves_no_thread_behind(monkeypatch):
    monkeypatch.delattr(signal, "setitimer", raising=False)
    before = set(threading.enumerate())
    with Budget().alarm():
        time.sleep(0.03)
    assert set(threading.enumerate()) <= before
