"""How many of our lines a "proved" or a "verified" rests on, for each command.

    python benchmarks/trusted_lines.py

Each command runs in a process of its own, on a small input. A line counts if it is code, in a
function that was entered or outside all functions of a file that has one. `whole files` counts all
the code of those files, which allows for other inputs. Blank lines, comments, docstrings and
imports never count. What only searches, and is checked afterwards, is listed apart.
"""

import ast
import json
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
CLASS = EXAMPLES / "powerset_3.csv"
OWN = "--teacher", f"{EXAMPLES / 'doubler_mended.py'}:Doubler"
BASE = "--teacher", "base"
COMMANDS = [
    ("", ["solve", CLASS, "--certificate", "optima.json"]),
    ("verify, optima", ["verify", CLASS, "optima.json"]),
    ("check, base", ["check", CLASS, *BASE]),
    ("", ["check", CLASS, *BASE, "--certificate", "base.json"]),
    ("verify, base", ["verify", CLASS, "base.json"]),
    ("check, your teacher", ["check", CLASS, *OWN, "--claims-of", "base"]),
    ("", ["check", CLASS, *OWN, "--claims-of", "base", "--certificate", "own.json"]),
    ("verify, your teacher", ["verify", CLASS, "own.json", *OWN]),
    ("sweep, base", ["sweep", *BASE, "--examples", "5"]),
    ("", ["sweep", *BASE, "--examples", "5", "--certificate", "sweep.json"]),
    ("verify, sweep", ["verify", "sweep.json"]),
]
"""Those with no name only write a file for the next."""

# A module belongs to the first part that has a prefix of its name.
PARTS = {
    "searches": ("exact.explorer", "exact.cover", "checks.counterexamples"),
    "kernels": ("exact.kernel", "exact.verify"),
    "rules": ("exact.rules",),
    "evidence": ("exact.evidence",),
    "sweeps": ("checks.sweeps",),
    "claims, judge, files": ("checks", "exact"),
    "class, teacher, model": ("reference",),
    "printing": ("cli",),
}

TRACED = """
import atexit, json, sys
entered = set()

def note(frame, event, argument):
    if event == "call" and frame.f_code.co_flags & 2:  # a function, and no module or class body
        entered.add(frame.f_code)

def report():
    sys.setprofile(None)
    ours = {getattr(m, "__file__", 0): n for n, m in sys.modules.items() if n[:10] == "teachcert."}
    codes = [code for code in entered if code.co_filename in ours]
    with open("entered.json", "w") as file:
        json.dump([(ours[c.co_filename], c.co_filename, c.co_firstlineno) for c in codes], file)

atexit.register(report)
sys.setprofile(note)
from teachcert.cli.main import main
main()
"""


def counted(path, entered):
    """The code lines of a file that ran, and all its code lines."""
    text = Path(path).read_text(encoding="utf-8")
    lines = enumerate(map(str.strip, text.splitlines()), 1)
    code, idle = {number for number, line in lines if line and line[0] != "#"}, set()
    for node in ast.walk(ast.parse(text)):
        is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if is_text or isinstance(node, ast.Import | ast.ImportFrom):
            code -= set(range(node.lineno, node.end_lineno + 1))
        elif isinstance(node, ast.FunctionDef):
            first = min(part.lineno for part in [node, *node.decorator_list])
            idle.update(() if first in entered else range(first, node.end_lineno + 1))
    return len(code - idle), len(code)


def row(name, folder):
    entered = defaultdict(set)
    for module, path, line in json.loads(Path(folder, "entered.json").read_text()):
        entered[module.removeprefix("teachcert."), path].add(line)
    run, whole = Counter(), Counter()
    for (module, path), lines in entered.items():
        part = next(part for part, prefixes in PARTS.items() if module.startswith(prefixes))
        ran, everything = counted(path, lines)
        run[part] += ran
        whole[part] += everything
    searches, *trusted = PARTS
    totals = (sum(lines[part] for part in trusted) for lines in (run, whole))
    return [
        name,
        *(f"{count:,}" for count in (*map(run.__getitem__, trusted), *totals, run[searches])),
    ]


if __name__ == "__main__":
    header = ["command", *list(PARTS)[1:], "trusted", "whole files", "searches"]
    print("|", " | ".join(header), "|\n" + "|---" * len(header) + "|")
    with tempfile.TemporaryDirectory() as folder:
        for name, arguments in COMMANDS:
            start = ["-c", TRACED if name else "from teachcert.cli.main import main; main()"]
            subprocess.run(
                [sys.executable, *start, *arguments], cwd=folder, capture_output=True, check=True
            )
            if name:
                print("|", " | ".join(row(name, folder)), "|", flush=True)
