"""More cores, a Dask cluster on loopback, and resuming."""

import json
import random
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from support import EXAMPLES, ROOT, cli, cli_json

from teachcert.checks import parallel
from teachcert.checks.parallel import scheduler as dask_workers
from teachcert.checks.sweeps import dispatch, enumeration, sweep
from teachcert.exact.budget import LimitReached
from teachcert.reference import InputError

TEACHERS = Path(__file__).parent / "sweep_teachers.py"
PATIENCE = 300
"""Seconds to wait for what takes one, on however busy a machine."""
CLAIM = "max_examples <= 3*TS"  # it holds for some targets only
COMMANDS = [
    ["sweep", "--teacher", f"{TEACHERS}:Chatty", "--examples", 3, "--claim", "max_examples <= 2"],
    ["sweep", "--teacher", "base", "--examples", 3, "--method", "bounding"],
    ["run", EXAMPLES / "warmuth.csv", "--teacher", f"{TEACHERS}:OneMistake", "--runs", 4],
    ["check", EXAMPLES / "thresholds_8.csv", "--teacher", "close"],
    ["check", EXAMPLES / "thresholds_8.csv", "--teacher", f"{TEACHERS}:lowest", "--claim", CLAIM],
]


def printed(*arguments):
    result = cli(*arguments, "--json")
    return result.exit_code, json.loads(result.stdout)


@pytest.mark.parametrize("command", [COMMANDS[0], *COMMANDS[2:]])
def test_jobs_change_no_output(command):
    assert printed(*command, "--jobs", 2) == printed(*command)


def test_workers_end_when_their_parent_is_killed():
    program = (
        "import os\n"
        "from teachcert.checks.parallel import workers\n"
        "with workers(2) as pool: print(pool.submit(os.getpid).result(), flush=True); input()"
    )
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", program], **pipes) as parent:
        worker = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
        try:
            parent.communicate(timeout=PATIENCE)  # the pipes close once the worker is gone too
        except subprocess.TimeoutExpired:
            worker.kill()
            raise


@pytest.fixture(scope="module")
def scheduler(tmp_path_factory):
    distributed = pytest.importorskip("distributed")
    with (
        pytest.MonkeyPatch.context() as patch,
        distributed.LocalCluster(
            n_workers=1,
            threads_per_worker=1,
            processes=True,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
            local_directory=tmp_path_factory.mktemp("dask"),
        ) as local,
    ):
        patch.setattr(dask_workers, "SECONDS_TO_CONNECT", PATIENCE)
        yield local.scheduler_address


def test_a_dask_cluster_changes_no_output_and_needs_no_copy_of_the_teacher(
    scheduler, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)  # the worker stays behind, where mine.py is not
    shutil.copy(TEACHERS, "mine.py")
    shipped = ["sweep", "--teacher", "mine.py:Declared", "--examples", 2]
    for command in [*COMMANDS[:3], shipped]:
        assert printed(*command, "--scheduler", scheduler) == printed(*command)
    raising = cli("sweep", "--teacher", "mine.py:Raises", "--examples", 2, "--scheduler", scheduler)
    assert (raising.exit_code, "ZeroDivisionError" in raising.stderr) == (2, True)
    with parallel.workers(scheduler=scheduler) as executor:
        monkeypatch.setattr(enumeration.Classes, "run", None)  # so none can be done here
        assert sweep("mine.py:lowest", 1, executor=executor).verdict == "proved"


def test_dask_draws_no_random_numbers_behind_a_teachers_back(scheduler):
    with parallel.workers(scheduler=scheduler) as executor:
        future, before = executor.submit(abs, -1), random.getstate()
        while not future.done():
            time.sleep(0.01)
        assert random.getstate() == before
        assert future.result() == 1


def test_dask_sizes_a_long_message_without_the_global_generator(scheduler):
    from dask.sizeof import sizeof

    with parallel.workers(scheduler=scheduler):
        before = random.getstate()
        sizeof(list(range(1000)))
        assert random.getstate() == before


def test_a_scheduler_that_does_not_answer_is_bad_input(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(dask_workers, "SECONDS_TO_CONNECT", 0.2)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{ours.getsockname()[1]}"
        result = cli("sweep", "--teacher", "base", "--examples", 1, "--scheduler", address)
    assert result.exit_code == 2
    assert "cannot reach" in result.output


@pytest.mark.parametrize("method", ["enumeration", "bounding", "random"])
def test_a_stopped_sweep_resumes_where_it_was(method, tmp_path, monkeypatch):
    done, stop_at, work = [], [], dispatch._run

    def counted(assignment, job):
        if len(done) in stop_at:
            raise KeyboardInterrupt
        done.append(job)
        return work(assignment, job)

    monkeypatch.setattr(dispatch, "_run", counted)
    command = "sweep", "--teacher", f"{TEACHERS}:Declared", "--examples", 2, "--method", method
    command += "--claim", "max_examples <= 2*TS"
    whole, jobs = printed(*command), done[:]
    done.clear()
    stop_at.append(3)
    assert cli(*command, "--resume", tmp_path / "state.json").exit_code == 130
    stop_at.clear()
    assert printed(*command, "--resume", tmp_path / "state.json") == whole
    assert done == jobs


def test_resuming_tries_again_what_a_limit_left_unknown(tmp_path, monkeypatch):
    def out_of_time(*_, **__):
        raise LimitReached("no time")

    options = {"like": "base", "resume": tmp_path / "state.json"}
    with monkeypatch.context() as patch:
        patch.setattr("teachcert.checks.conformance.comparison", out_of_time)
        assert sweep("base", 1, **options).verdict == "unknown"
    assert sweep("base", 1, **options).verdict == "proved"


def test_a_resume_file_sees_into_a_folder_that_is_no_package(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("parts_of_mine").mkdir()
    part = Path(shutil.copy(TEACHERS, "parts_of_mine/all.py"))
    Path("mine.py").write_text("from parts_of_mine.all import OneMistake\n")
    command = "sweep", "--teacher", "mine.py:OneMistake", "--resume", "state.json", "--examples", 1
    assert cli_json(*command)["classes"] == 2
    part.write_text(part.read_text() + "\n")
    assert "your code has changed" in cli(*command).output


def test_a_resume_file_is_tied_to_the_question_and_the_source(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(TEACHERS, "beside_mine.py")
    Path("mine.py").write_text("from beside_mine import OneMistake\n")
    command = "sweep", "--teacher", "mine.py:OneMistake", "--resume", "state.json", "--examples"
    assert cli_json(*command, 1)["classes"] == 2
    assert cli_json(*command, 2)["classes"] == 10  # it may go further
    kept = Path("state.json").read_text()
    for other in ["--claim", "n <= 1"], ["--set", "N=3"], ["--without-target"], ["--like", "base"]:
        assert "from another sweep" in cli(*command, 2, *other).output
    assert Path("state.json").read_text() == kept
    for name in "mine.py", "beside_mine.py":
        assert "done again" not in cli(*command, 2).output
        Path(name).write_text(Path(name).read_text() + "# edited\n")
        assert "done again, because your code has changed" in cli(*command, 2).output


def test_a_damaged_or_foreign_resume_file_is_refused_and_kept(tmp_path):
    path = tmp_path / "state.json"
    options = {"claims": ["max_examples <= 0"], "resume": path}
    assert sweep("base", 1, **options).verdict == sweep("base", 1, **options).verdict == "violated"
    document = json.loads(path.read_text())
    for _, finding in document["pieces"].values():
        del finding["violation"]
    for text in json.dumps(document), "my notes", "{}":
        path.write_text(text)
        with pytest.raises(InputError):
            sweep("base", 1, **options)
        assert path.read_text() == text


def test_a_file_of_an_earlier_release_opens_and_is_done_again(tmp_path):
    path = shutil.copy(ROOT / "tests" / "stored" / "sweep-1.json", tmp_path)
    first, second = (sweep("base", 1, resume=path) for _ in range(2))
    assert (first.verdict, first.classes) == (second.verdict, second.classes) == ("proved", 2)
    assert "another release made it" in first.notes[0]
    assert not second.notes
