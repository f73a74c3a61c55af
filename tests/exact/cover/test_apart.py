"""Other projects' solvers, in a child process that no call leaves behind."""

import importlib
import subprocess
import sys
import threading
import time
from contextlib import closing
from itertools import combinations

import highspy
import psutil
import pytest

from teachcert.exact.cover.engines import apart
from teachcert.exact.cover.problem import Bounds, Cover
from teachcert.exact.optima import smallest_cover

TRIANGLE = Cover([0b011, 0b110, 0b101], [1, 1, 1], 3)
SOLVERS = """
import os, time

def deaf(cover, seconds, report):
    report(0b011, 1)
    time.sleep(60)

def raising(cover, seconds, report):
    raise ValueError("no licence")

def dying(cover, seconds, report):
    os._exit(1)
"""


@pytest.fixture
def solvers(tmp_path, monkeypatch):
    (tmp_path / "odd_solvers.py").write_text(SOLVERS)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(apart, "_SMALL_ENTRIES", 0)
    return importlib.import_module("odd_solvers")


@pytest.mark.parametrize("engine", ["ilp", "smt"])
def test_the_child_finds_the_optimum(engine, monkeypatch):
    monkeypatch.setattr(apart, "_SMALL_ENTRIES", 0)
    found = smallest_cover(list(combinations(range(7), 2)), engine=engine)
    assert (found.size, found.optimal, found.engine) == (6, True, engine)


def test_a_deaf_solver_is_ended_and_its_reports_are_kept(solvers):
    before = threading.active_count(), psutil.Process().children()
    bounds = Bounds(0b111)
    with closing(apart.run_apart(solvers.deaf, "deaf", TRIANGLE, bounds)) as steps:
        while not bounds.lower:
            next(steps)
    assert (bounds.lower, bounds.best) == (1, 0b011)
    assert (threading.active_count(), psutil.Process().children()) == before


@pytest.mark.parametrize(("name", "cause"), [("raising", "no licence"), ("dying", "ended early")])
def test_a_solver_that_fails_says_why(solvers, name, cause):
    with pytest.raises(RuntimeError, match=cause):
        list(apart.run_apart(getattr(solvers, name), name, TRIANGLE, Bounds(0b111)))


def test_the_child_ends_when_its_parent_is_killed(solvers, tmp_path):
    script = """
import odd_solvers
from teachcert.exact.cover.engines import apart
from teachcert.exact.cover.problem import Bounds, Cover
apart._SMALL_ENTRIES, bounds = 0, Bounds(7)
for _ in apart.run_apart(odd_solvers.deaf, "deaf", Cover([3], [1], 3), bounds):
    if bounds.lower:
        print(flush=True)
"""
    with subprocess.Popen(
        [sys.executable, "-c", script], stdout=subprocess.PIPE, cwd=tmp_path
    ) as p:
        p.stdout.readline()
        child = psutil.Process(p.pid).children(recursive=True)[-1]
        p.kill()
    patience = time.monotonic() + 20
    try:
        while child.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < patience
            time.sleep(0.01)
    except psutil.NoSuchProcess:
        pass


def test_highs_is_told_the_time_that_is_left(monkeypatch):
    limits, run = [], highspy.Highs.run

    def noting(model):
        limits.append(model.getOptions().time_limit)
        return run(model)

    monkeypatch.setattr(highspy.Highs, "run", noting)
    monkeypatch.setattr(apart, "_SHORT_TRY", 1000)
    smallest_cover(list(combinations(range(7), 2)), engine="ilp", time_limit=30)
    assert len(limits) == 1 and 0 < limits[0] < 30
