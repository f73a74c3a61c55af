"""Whole commands beside release 0.1.1, and the kernel's share of ours.

    git worktree add ../old f9460bb
    python -m venv ../old/.venv && ../old/.venv/bin/pip install ../old
    python benchmarks/checker.py ../old/.venv/bin/python [CASE ...]

Each figure is the CPU time of one process, start-up included. The two releases run in turn, and
must agree on every exact value.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from teachcert.reference import families
from teachcert.reference.writing import write_class

MINE = f"{Path(__file__).resolve().parent / 'users_teachers.py'}"
OLD = "from teachcert.cli.main import main; main()"
NEW = f"""
import atexit, sys, time
from teachcert.exact.kernel import Kernel
spent = [0.0]
def timed(method):
    def call(*arguments, **keywords):
        before, start = spent[0], time.process_time()
        try:
            return method(*arguments, **keywords)
        finally:
            spent[0] = before + time.process_time() - start
    return call
Kernel.__init__, Kernel.worst = timed(Kernel.__init__), timed(Kernel.worst)
atexit.register(lambda: print(spent[0], file=sys.stderr))
{OLD}
"""
BASE = ["--teacher", "base"]


def random(m, n, *options):
    cls = families.random_class(n, m, seed=1)
    return cls, [*options] if m == 8 else ["--target", cls.targets[0], *options]


def users(name):
    return ["--teacher", f"{MINE}:{name}", "--claims-of", "base"]


# At m = 8 every target is checked, and otherwise the first.
CASES = {
    "random-8x16": lambda: random(8, 16, *BASE),
    "random-8x24": lambda: random(8, 24, *BASE),
    "random-9x18": lambda: random(9, 18, *BASE),
    "random-9x27": lambda: random(9, 27, *BASE),
    "random-10x20": lambda: random(10, 20, *BASE),
    "random-10x30": lambda: random(10, 30, *BASE),
    "subsets-13": lambda: (families.powerset(13), BASE),
    "theorem-1": lambda: (None, ["--examples", "8", *BASE]),
    "tuple-7x21": lambda: random(7, 21, *users("in_tuple")),
    "weights-7x21": lambda: random(7, 21, *users("in_weights")),
    "tuple-sweep": lambda: (None, ["--examples", "3", *users("in_tuple")]),
}


def timed(python, program, arguments, folder):
    def used():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    start = used()
    limits = ["--json", "--time-limit", "3600", "--max-states", "10000000"]
    command = [python, "-c", program, *arguments, *limits]
    done = subprocess.run(command, capture_output=True, text=True, check=True, cwd=folder)
    answer = json.loads(done.stdout)
    keys = "fail_probability", "expected_examples", "max_examples", "figures"
    values = [[result[key] for key in keys] for result in answer.get("results", ())]
    return used() - start, (answer["verdict"], values), done.stderr


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("old", help="a Python that has release 0.1.1")
    parser.add_argument("cases", nargs="*", default=list(CASES))
    arguments = parser.parse_args()
    for name in arguments.cases:
        cls, options = CASES[name]()
        with tempfile.TemporaryDirectory() as folder:
            command = ["sweep", *options]
            if cls:
                write_class(cls, Path(folder, "class.csv"))
                command = ["check", "class.csv", *options]
            before = [word.replace("in_weights", "in_tuple") for word in command]
            old, theirs, _ = timed(str(Path(arguments.old).absolute()), OLD, before, folder)
            new, ours, printed = timed(sys.executable, NEW, command, folder)
        if ours != theirs:
            raise SystemExit(f"{name}: the two releases differ")
        share = float(printed.split()[-1]) / new
        print(
            f"{name:14} 0.1.1 {old:6.1f} s, now {new:5.1f} s, {old / new:4.1f}x;",
            f"kernel {share:.0%}",
            flush=True,
        )


if __name__ == "__main__":
    main()
