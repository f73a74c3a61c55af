"""Output reaches pipes, terminals and files without costing a verdict or an input."""

import os
import shutil
import subprocess
import sys

import click
import pytest
from support import EXAMPLES, cli

from teachcert.cli.main import main
from teachcert.reference.formats.output import replacing, write_text

CLASS = EXAMPLES / "powerset_3.csv"
CHECK = "check", CLASS, "--target", "empty", "--teacher", "base"
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX pipes and modes")


def process(*arguments, stdout=subprocess.PIPE, **environment):
    return subprocess.run(
        [sys.executable, "-c", "from teachcert.cli.main import main; main()", *arguments],
        stdout=stdout,
        stderr=subprocess.PIPE,
        env={**os.environ, **environment},
    )


@posix
@pytest.mark.parametrize(
    ("more", "status"), [([], 0), (["--json"], 0), (["--claim", "max_examples <= 2"], 1)]
)
def test_a_closed_pipe_leaves_the_exit_status_to_the_verdict(more, status):
    reading, writing = os.pipe()
    os.close(reading)
    done = process(*CHECK, *more, stdout=writing)
    os.close(writing)
    assert (done.returncode, done.stderr) == (status, b"")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk_is_no_violation():
    with open("/dev/full", "w") as full:
        done = process(*CHECK, stdout=full)
    assert done.returncode == 2
    assert done.stderr.startswith(b"Error: cannot write to standard output")


def test_an_ascii_terminal_gets_the_whole_report():
    done = process(*CHECK, PYTHONIOENCODING="ascii")
    assert done.returncode == 0
    assert rb"examples \u2264 r" in done.stdout
    assert b"\x1b" not in done.stdout + done.stderr


@pytest.mark.parametrize(
    "arguments",
    [
        "export c.hgr --teacher base --output c.hgr",
        "check c.hgr --teacher base --save ./c.hgr",
        "run c.hgr --teacher base --log c.hgr",
        "solve c.hgr --vipr c.hgr",
        "make lower-bound c.hgr --output c.hgr",
    ],
)
def test_no_command_writes_over_its_input(arguments, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(EXAMPLES / "cover.hgr", "c.hgr")
    result = cli(*arguments.split())
    assert (result.exit_code, "uses that file" in result.stderr) == (2, True)
    assert (tmp_path / "c.hgr").read_bytes() == (EXAMPLES / "cover.hgr").read_bytes()


@posix
def test_a_file_is_replaced_whole_and_keeps_its_mode(tmp_path):
    path = tmp_path / "kept"
    path.write_text("old")
    path.chmod(0o600)
    with pytest.raises(KeyboardInterrupt), replacing(path) as draft:
        draft.write_text("ha")
        raise KeyboardInterrupt
    assert (path.read_text(), os.listdir(tmp_path)) == ("old", ["kept"])
    write_text(path, "new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)


def commands(command=main, path=()):
    yield path
    if isinstance(command, click.Group):
        for name in command.list_commands(None):
            yield from commands(command.get_command(None, name), (*path, name))


def test_every_help_has_an_example_of_its_command():
    for path in commands():
        example = cli(*path, "--help").stdout.partition("Example")[2]
        assert " ".join(["teachcert", *path]) in example, path
