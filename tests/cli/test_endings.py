"""The installed command ends clearly, whatever C code does and whenever Ctrl-C comes."""

import os
import signal
import subprocess
import sys
import time

import numpy as np
import psutil
import pytest

from teachcert import HypothesisClass, Limits, check

pytestmark = pytest.mark.skipif(os.name != "posix", reason="only POSIX has the supervisor")

TEACHER = """
import ctypes, os, pathlib
from teachcert import procedure

@procedure
def teach(setting, learner, rng):
    while wrong := learner.errors():
        {}
        learner.send(wrong[:1])
"""
LONG_CALL = "sum(range(10**13))"
STARTED = 'pathlib.Path("started").touch(); '
PROGRAM = """
import teachcert.cli.supervisor, teachcert.exact.budget
teachcert.cli.supervisor.SECONDS_TO_STOP = teachcert.exact.budget.GRACE = 1
from teachcert.cli.main import main
main()
"""


@pytest.fixture
def start(tmp_path):
    started = []

    def command(line, *arguments):
        (tmp_path / "mine.py").write_text(TEACHER.format(line))
        (tmp_path / "class.csv").write_text("name,x,y\na,0,0\nb,1,0\nc,0,1\n")
        words = [sys.executable, "-c", PROGRAM, *arguments, "--teacher", "mine.py:teach"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        started.append(subprocess.Popen(words, cwd=tmp_path, start_new_session=True, **pipes))
        return started[-1]

    yield command
    for process in started:
        process.kill()


def wait_until(condition):
    end = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < end
        time.sleep(0.005)


@pytest.mark.parametrize(
    ("line", "said"),
    [
        (LONG_CALL, 'cannot be interrupted, at "{}", line 8 in teach.'),
        (
            f"pass\n{LONG_CALL}\nif False:\n    if False:",
            'interrupted, at "{}", line 9 in <module>.',
        ),
        ("ctypes.string_at(0)", "the process crashed (Segmentation fault"),
        ("os._exit(0)", "ended the process, with status 0."),
    ],
)
def test_what_python_cannot_catch_is_undecided(start, line, said, tmp_path):
    process = start(line, "check", "class.csv", "--time-limit", "2")
    output, errors = process.communicate(timeout=60)
    assert (process.returncode, output, errors.count("\n")) == (3, "", 1)
    assert said.format("mine.py") in errors.replace(f"{tmp_path}/", "")


def test_ctrl_c_ends_a_long_call(start, tmp_path):
    process = start(STARTED + LONG_CALL, "run", "class.csv")
    wait_until((tmp_path / "started").exists)
    process.send_signal(signal.SIGINT)
    assert process.communicate(timeout=60) == ("", "Interrupted: no verdict.\n")
    assert process.returncode == 130


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere SIGIO is ignored")
def test_killing_the_command_ends_its_work(start, tmp_path):
    process = start(STARTED + LONG_CALL, "run", "class.csv")
    wait_until((tmp_path / "started").exists)
    process.kill()
    assert process.communicate(timeout=60) == ("", "")  # the pipes close only when all have ended


def test_ctrl_c_while_workers_start_prints_no_traceback(start):
    process = start("pass", "sweep", "--examples", "4", "--jobs", "2")
    # The child, multiprocessing's resource tracker, and a worker.
    wait_until(lambda: len(psutil.Process(process.pid).children(recursive=True)) >= 3)
    time.sleep(0.05)
    os.killpg(process.pid, signal.SIGINT)
    assert process.communicate(timeout=60) == ("", "Interrupted: no verdict.\n")


def test_targets_are_not_all_shaped_before_the_limit_is_looked_at():
    cls = HypothesisClass.from_array(np.random.default_rng(0).integers(0, 2, (200, 12)))
    shaped = []

    class Slow(type(cls)):
        def shape_from(self, target):
            shaped.append(time.sleep(0.05))
            return target

    report = check("base", Slow(**vars(cls)), limits=Limits(states=1))
    assert (report.verdict, len(report.results)) == ("unknown", 200)
    assert len(shaped) < 10
