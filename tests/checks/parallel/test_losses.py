"""A lost worker leaves the question undecided, and finished work is kept."""

import json
import sys
from concurrent.futures import BrokenExecutor, Executor, Future
from concurrent.futures.process import BrokenProcessPool

import pytest
from support import EXAMPLES, cli_json

from teachcert.checks import parallel, run
from teachcert.checks.parallel import scheduler
from teachcert.checks.sweeps import sweep
from teachcert.reference import InputError

DIES = """
import multiprocessing, os
from dataclasses import dataclass
from teachcert.reference import Accept, Send, Setting

@dataclass(frozen=True)
class Dies:
    setting: Setting
    def respond(self, wrong, chance):
        if self.setting.m == 2 and multiprocessing.parent_process():
            os._exit(1)
        return Send({min(wrong)}, self) if wrong else Accept()
"""


class Losing(Executor):
    """Does the work here, but loses the pieces with these numbers."""

    def __init__(self, *lost):
        self.lost, self.count = lost, 0

    def submit(self, work, item):
        future = Future()
        if self.count in self.lost:
            future.set_exception(BrokenProcessPool())
        else:
            future.set_result(work(item))
        self.count += 1
        return future


def test_a_sweep_whose_worker_dies_is_unknown_and_keeps_what_it_finished(tmp_path):
    (tmp_path / "dies.py").write_text(DIES)
    state = tmp_path / "state.json"
    command = "sweep", "--teacher", tmp_path / "dies.py:Dies", "--examples", 2, "--resume", state
    found = cli_json(*command, "--jobs", 2, status=3)
    assert [size["verdict"] for size in found["sizes"]] == ["proved", "unknown"]
    assert "a worker died" in found["limit"]
    assert json.loads(state.read_text())["pieces"]
    assert cli_json(*command)["verdict"] == "proved"


@pytest.mark.parametrize("method", ["enumeration", "bounding"])
def test_no_loss_of_a_piece_is_ever_proved(method):
    whole = Losing()
    assert sweep("base", 2, method=method, executor=whole).verdict == "proved"
    for piece in range(whole.count):
        swept = sweep("base", 2, method=method, executor=Losing(piece))
        assert set(swept.verdicts.values()) == {swept.verdict} == {"unknown"}


def test_what_was_finished_ahead_of_a_lost_piece_is_kept():
    kept = {}
    results = parallel.in_order(Losing(1, 3), abs, [-1, -2, -3, -4, -5], kept.__setitem__)
    assert next(results) == 1
    with pytest.raises(BrokenExecutor, match="a worker died"):
        next(results)
    assert kept == {-3: 3, -5: 5}


@pytest.mark.parametrize("lost", [0, 3])
def test_runs_are_judged_up_to_a_lost_worker(lost):
    report = run("base", EXAMPLES / "warmuth.csv", target="b00011", runs=16, executor=Losing(lost))
    (sample,) = report.results
    assert (report.verdict, "a worker died" in sample.limit) == ("unknown", True)
    assert sum(one.ending == "accept" for one in sample.runs) == lost


def test_windows_gets_no_more_jobs_than_it_can_wait_for(monkeypatch):
    asked, pool = [], parallel.ProcessPoolExecutor(1)
    monkeypatch.setattr(parallel, "_Pool", lambda n, *_: asked.append(n) or pool)
    for platform in "win32", "linux":
        with monkeypatch.context() as patch:
            patch.setattr(sys, "platform", platform)
            with parallel.workers(100):
                pass
    assert asked == [61, 100]


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr(scheduler, "SECONDS_BETWEEN_LOOKS", 0.05)
    with distributed.LocalCluster(
        n_workers=1,
        threads_per_worker=1,
        processes=False,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        local_directory=tmp_path,
    ) as local:
        yield local


def test_a_cluster_left_without_workers_is_reported(cluster, monkeypatch, caplog):
    monkeypatch.setattr(scheduler, "SECONDS_TO_RECOVER", 1)
    with parallel.workers(scheduler=cluster.scheduler_address) as executor:
        cluster.sync(cluster.workers[0].close)
        swept = sweep("base", 1, executor=executor)
    assert (swept.verdict, swept.limit.endswith("has no workers left")) == ("unknown", True)
    assert "No worker is left" in caplog.text


def test_a_scheduler_that_dies_leaves_the_sweep_unknown(cluster, monkeypatch):
    monkeypatch.setattr(scheduler, "SECONDS_TO_RECOVER", 1)
    with parallel.workers(scheduler=cluster.scheduler_address) as executor:
        cluster.sync(cluster.scheduler.close)
        swept = sweep("base", 1, executor=executor)
    cluster.scheduler_comm.timeout = 0.1  # the cluster will try to say goodbye
    assert (swept.verdict, swept.limit.endswith("was lost")) == ("unknown", True)


def test_a_worker_with_another_release_is_refused(cluster, monkeypatch):
    monkeypatch.setattr(scheduler, "version", lambda package: "0.0.1")
    with parallel.workers(scheduler=cluster.scheduler_address) as executor:
        monkeypatch.undo()  # the worker is in this process too
        with pytest.raises(InputError, match=r"a Dask worker needs teachcert 0\.0\.1: it has"):
            sweep("base", 1, executor=executor)
