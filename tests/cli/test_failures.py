"""Exit status 1 means "violated" and nothing else."""

import errno
import os
import subprocess
import sys
from concurrent.futures import BrokenExecutor

import click
import pytest
from support import EXAMPLES, cli

from teachcert.cli.failures import is_closed_pipe
from teachcert.exact.budget import LimitReached

CHECK = "check", EXAMPLES / "warmuth.csv", "--teacher", "base"


class RejectedError(RuntimeError):
    pass


def raising(monkeypatch, error):
    def check(*_, **__):
        raise error

    monkeypatch.setattr("teachcert.checks.check", check)


@pytest.mark.parametrize(
    ("error", "status", "said"),
    [
        (RejectedError("no\n\x1b[2J" + "x" * 9999), 4, "RejectedError: no \\x1b[2J"),
        (ValueError("ours"), 4, "Internal error"),
        (EOFError(), 4, "EOFError"),
        (BrokenPipeError(errno.EPIPE, "not stdout"), 4, "BrokenPipeError"),
        (SystemExit(1), 4, "SystemExit: 1"),
        (SystemExit(0), 4, "SystemExit: 0"),
        (GeneratorExit(), 4, "GeneratorExit"),
        (BrokenExecutor("a worker died"), 3, "Undecided: a worker died."),
        (LimitReached("time ran out"), 3, "Undecided: time ran out."),
        (MemoryError(), 3, "Out of memory"),
        (click.FileError("a.csv"), 2, "Error: "),
        (KeyboardInterrupt(), 130, "Interrupted"),
    ],
)
def test_whatever_is_raised_gets_a_short_message_and_its_status(monkeypatch, error, status, said):
    raising(monkeypatch, error)
    result = cli(*CHECK, may_crash=True)
    assert (result.exit_code, said in result.stderr) == (status, True)
    assert len(result.stderr) < 500 and "Traceback" not in result.stderr


def test_the_traceback_is_shown_on_request_and_fails_any_other_test(monkeypatch):
    raising(monkeypatch, RejectedError())
    with pytest.raises(AssertionError, match="Traceback"):
        cli(*CHECK)


def test_help_into_a_closed_pipe_is_no_violation():
    reader, writer = os.pipe()
    os.close(reader)
    program = [sys.executable, "-c", "from teachcert.cli.main import main; main()", "check", "-h"]
    done = subprocess.run(program, stdout=writer, stderr=subprocess.PIPE, text=True)
    os.close(writer)
    assert (done.returncode, "cannot write to standard output" in done.stderr) == (2, True)


@pytest.mark.parametrize(("platform", "closed"), [("win32", True), ("linux", False)])
def test_on_windows_an_invalid_argument_is_a_closed_pipe(monkeypatch, platform, closed):
    monkeypatch.setattr(sys, "platform", platform)
    assert is_closed_pipe(OSError(errno.EINVAL, "Invalid argument")) is closed
    assert not is_closed_pipe(OSError(errno.ENOSPC, "No space left on device"))
