"""How many of our lines a "proved" or a "verified" rests on, for each command.

    python benchmarks/trusted_lines.py

Each command runs in a process of its own, on a small input. A line counts if it is code, in a
function that was entered or outside all functions of a file that has one. `whole files` counts all
the code of those files, which allows for other inputs. Blank lines, comments, docstrings and
imports never count. What only searches, and is checked afterwards, is not trusted. The explorer is
among that, unless the kernel confirms a game only in part.
"""

import ast
import json
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from random import Random

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
CLASS = EXAMPLES / "powerset_3.csv"
OWN = "--teacher", f"{EXAMPLES / 'doubler_mended.py'}:Doubler"
BASE = "--teacher", "base"
LARGE = "large.csv", "--target", "h0"
COMMANDS = [
    ("", ["solve", CLASS, "--certificate", "optima.json"]),
    ("`verify`, optima", ["verify", CLASS, "optima.json"]),
    ("`check`, `base`, whole", ["check", CLASS, *BASE]),
    ("`check`, `base`, in part", ["check", *LARGE, *BASE]),
    ("", ["check", CLASS, *BASE, "--certificate", "base.json"]),
    ("`verify`, `base`", ["verify", CLASS, "base.json"]),
    ("`check`, your teacher, whole", ["check", CLASS, *OWN, "--claims-of", "base"]),
    ("`check`, your teacher, in part", ["check", *LARGE, *OWN, "--claims-of", "base"]),
    ("", ["check", CLASS, *OWN, "--claims-of", "base", "--certificate", "own.json"]),
    ("`verify`, your teacher", ["verify", CLASS, "own.json", *OWN]),
    ("`sweep`, by bounding, whole", ["sweep", *BASE, "--examples", "4", "--confirm", "whole"]),
]
"""Those with no name only write a file for the next."""

# A module belongs to the first part that has a prefix of its name.
PARTS = {
    "searches": ("exact.cover", "checks.counterexamples"),
    "kernels": ("exact.kernel", "exact.terms", "exact.verify"),
    "explorer": ("exact.explorer", "usercode.flow"),
    "evidence": ("usercode",),
    "sweeps": ("checks.sweeps",),
    "claims and files": ("checks", "exact"),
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
        places = [(c.co_filename, c.co_firstlineno, c.co_qualname) for c in codes]
        json.dump([(ours[path], path, *rest) for path, *rest in places], file)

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
    entered, in_part = defaultdict(set), False
    for module, path, line, function in json.loads(Path(folder, "entered.json").read_text()):
        entered[module.removeprefix("teachcert."), path].add(line)
        in_part |= function.startswith("_PartialKernel")
    assert in_part == name.endswith("in part"), name
    run, whole = Counter(), Counter()
    for (module, path), lines in entered.items():
        part = next(part for part, prefixes in PARTS.items() if module.startswith(prefixes))
        if part != "explorer" or in_part:
            ran, everything = counted(path, lines)
            run[part] += ran
            whole[part] += everything
    _, *trusted = PARTS
    totals = (sum(lines[part] for part in trusted) for lines in (run, whole))
    return [name, *(f"{n:,}" if n else "" for n in (*map(run.__getitem__, trusted), *totals))]


if __name__ == "__main__":
    header = ["command", *list(PARTS)[1:], "total", "whole files"]
    print("|", " | ".join(header), "|\n" + "|---" * len(header) + "|")
    with tempfile.TemporaryDirectory() as folder:
        masks = [0, *Random(0).sample(range(1, 1 << 8), 20)]
        rows = [",".join([f"h{mask}", *f"{mask:08b}"]) for mask in masks]
        Path(folder, LARGE[0]).write_text("\n".join([",".join(["hypothesis", *"abcdefgh"]), *rows]))
        for name, arguments in COMMANDS:
            start = ["-c", TRACED if name else "from teachcert.cli.main import main; main()"]
            subprocess.run(
                [sys.executable, *start, *arguments], cwd=folder, capture_output=True, check=True
            )
            if name:
                print("|", " | ".join(row(name, folder)), "|", flush=True)
