"""Whole commands beside release 0.2.0.

    git worktree add ../old ada3a69
    python -m venv ../old/.venv && ../old/.venv/bin/pip install ../old
    python benchmarks/checker.py ../old/.venv/bin/python [--whole] [CASE ...]

Each figure is the CPU time of one process, start-up included. The two releases run in turn, and
must agree on every exact value. With --whole, the kernel also confirms each whole game.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from teachcert.reference import families
from teachcert.reference.writing import write_class

MINE = f"{Path(__file__).resolve().parent / 'users_teachers.py'}"
MAIN = "from teachcert.cli.main import main; main()"
SEED = 7  # the explorer was tuned on seed 1
BASE = ["--teacher", "base"]


def random(m, n, *options):
    cls = families.random_class(n, m, seed=SEED)
    return cls, ["--target", cls.targets[0], *options]


def users(name):
    return ["--teacher", f"{MINE}:{name}", "--claims-of", "base"]


CASES = {
    "base-9x27": lambda: random(9, 27, *BASE),
    "base-10x30": lambda: random(10, 30, *BASE),
    "agno-10x30": lambda: random(10, 30, "--teacher", "agno"),
    "close-10x30": lambda: random(10, 30, "--teacher", "close"),
    "weights-10x30": lambda: random(10, 30, *users("in_weights")),
    "base-12x36": lambda: random(12, 36, *BASE),
    "theorem-1-8": lambda: (None, ["--examples", "8", *BASE]),
    "theorem-1-10": lambda: (None, ["--examples", "10", *BASE]),
    "tuple-sweep-3": lambda: (None, ["--examples", "3", *users("in_tuple")]),
    "tuple-sweep-4": lambda: (None, ["--examples", "4", *users("in_tuple")]),
}


def timed(python, arguments, folder):
    """Its CPU seconds and gigabytes in words, the seconds alone, and its exact values."""
    limits = ["--time-limit", "3600", "--max-states", "10000000", "--max-memory", "16000"]
    command = [python, "-c", MAIN, *arguments, "--json", *limits]
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=folder) as process:
        answer = json.load(process.stdout)
        usage = os.wait4(process.pid, 0)[2]
    keys = "fail_probability", "expected_examples", "max_examples", "figures"
    exact = (one for one in answer.get("results", ()) if one["epsilon"] == "0/1")
    values = answer["verdict"], [[result[key] for key in keys] for result in exact]
    seconds = usage.ru_utime + usage.ru_stime
    return f"{seconds:.1f} s, {usage.ru_maxrss / 10**6:.2f} GB", seconds, values


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("old", help="a Python that has release 0.2.0, or - to leave it out")
    parser.add_argument("cases", nargs="*", default=list(CASES))
    parser.add_argument("--whole", action="store_true")
    arguments = parser.parse_intermixed_args()
    for name in arguments.cases:
        cls, options = CASES[name]()
        with tempfile.TemporaryDirectory() as folder:
            command = ["sweep", *options]
            if cls:
                write_class(cls, Path(folder, "class.csv"))
                command = ["check", "class.csv", *options]
            told, seconds, values = timed(sys.executable, command, folder)
            if arguments.old != "-":
                then, before, theirs = timed(str(Path(arguments.old).absolute()), command, folder)
                if values != theirs:
                    raise SystemExit(f"{name}: the two releases differ")
                told += f"; 0.2.0: {then}; {before / seconds:.1f} times as fast"
            if arguments.whole:
                whole = timed(sys.executable, [*command, "--confirm", "whole"], folder)
                told += f"; confirmed whole: {whole[0]}, {whole[2][0]}"
        print(f"{name}: {values[0]}, {told}", flush=True)


if __name__ == "__main__":
    main()
