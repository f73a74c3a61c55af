"""Runs in parallel, and what is left of them when a worker dies."""

from concurrent.futures import BrokenExecutor
from functools import partial

import pytest

store = pytest.importorskip("teachcert.experiments.store", exc_type=ImportError)

WORK = """
import os, time
from dataclasses import dataclass

@dataclass
class Square:
    value: int

def square(folder, number):
    while number == 0 and len(list(folder.glob("runs/*.json"))) < 2:
        time.sleep(0.01)
    return Square(number * number) if number else os._exit(1)
"""


def test_runs_that_were_finished_outlive_a_worker(tmp_path, monkeypatch):
    (tmp_path / "dying_work.py").write_text(WORK)
    monkeypatch.syspath_prepend(tmp_path)
    from dying_work import Square, square

    dying = store.Series("squares", {}, partial(square, tmp_path))
    with pytest.raises(BrokenExecutor, match="a worker died"):
        store.run_series([dying], 3, dict, tmp_path, workers=2)
    again = store.Series("squares", {}, lambda number: Square(-1))
    [runs] = store.run_series([again], 3, Square, tmp_path)
    assert [one.value for one in runs] == [-1, 1, 4]
