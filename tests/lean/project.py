"""Runs the Lean project. A test that calls these asks for the fixture `built` first."""

import re
import subprocess
from pathlib import Path

PROJECT = Path(__file__).parents[2] / "lean"


def statements():
    """The name of each `Statement` in the sources."""
    sources = "".join(file.read_text("utf-8") for file in PROJECT.glob("Teachcert/**/*.lean"))
    return set(re.findall(r"^def Statement\.(\S+)", sources, re.MULTILINE))


def run(*arguments, stdin=""):
    return subprocess.run(
        ["lake", *arguments], cwd=PROJECT, input=stdin, capture_output=True, encoding="utf-8"
    )


def lake(*arguments, stdin=""):
    """The output of a `lake` command that must succeed."""
    done = run(*arguments, stdin=stdin)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def lean(source):
    """What a Lean file prints. It may import the project's modules, and must have no error."""
    return lake("env", "lean", "--stdin", stdin=source)
