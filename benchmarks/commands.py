"""CPU seconds of each command and its Python call, on a small input and on one ten times as large.

python benchmarks/commands.py [ROW ...]

Each figure is a whole process, so it includes the start that the first row shows. Where the work
is exponential, the large input is the one with about ten times as many classes or states.
`experiment tables` is `experiment dataset` for each file of a folder, and has no row.
"""

import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

EXAMPLES = Path(__file__).parents[1] / "examples"
COMMAND = [sys.executable, "-c", "from teachcert.cli.main import main; main()"]
PYTHON = [sys.executable, "-c"]


class Row(NamedTuple):
    """`{}` stands for the size. `needs` is run first, and is not timed."""

    sizes: tuple[int, int]
    command: str
    call: str = ""
    needs: tuple[str, ...] = ()


WIDE = "teachcert make planted {0}000 --errors {0}0 --output wide.hgr"
TALL = "teachcert make random {} 24 --output tall.csv"
CHAIN = "teachcert make chain {} --output chain.hgr"
LINE = "teachcert make thresholds {} --output line.csv"
CHECK = "check chain.hgr --teacher base"
LOOP = "examples/base_loop.py:teach"
TABLE = (
    "import numpy; from sklearn.datasets import make_classification as make;"
    "numpy.savetxt('table.csv', numpy.column_stack(make({}, random_state=0)), delimiter=',')"
)
ROWS = {
    "start": Row((1, 1), "--version", "t"),
    "make": Row(
        (20, 200), WIDE.removeprefix("teachcert "), "t.families.planted({0}000, 200, {0}0)"
    ),
    "check, wide": Row((4000, 40_000), CHECK, "t.check('base', 'chain.hgr')", (CHAIN,)),
    "check, loop": Row(
        (16, 160), f"check chain.hgr --teacher {LOOP}", f"t.check('{LOOP}', 'chain.hgr')", (CHAIN,)
    ),
    "check, targets": Row(
        (2, 20),
        "check line.csv --teacher base --model ordered",
        "t.check('base', 'line.csv', model='ordered')",
        (LINE,),
    ),
    "export": Row((400, 4000), "export chain.hgr --teacher base --output game.drn", "", (CHAIN,)),
    "verify, verdict": Row(
        (5, 8),
        "verify chain.hgr proof.json",
        "t.verify('chain.hgr', 'proof.json')",
        (CHAIN, f"teachcert {CHECK} --certificate proof.json"),
    ),
    "replay": Row(
        (400, 4000),
        "replay bug.json",
        "",
        (CHAIN, f"teachcert {CHECK} --claim max_rounds<3 --no-shrink --save bug.json"),
    ),
    "sweep": Row((2, 3), "sweep --teacher base --examples {}", "t.sweep('base', {})"),
    "run, wide": Row(
        (20, 200),
        "run wide.hgr --teacher base --runs 10",
        "t.run('base', 'wide.hgr', runs=10)",
        (WIDE,),
    ),
    "run, tall": Row(
        (1000, 10_000),
        "run tall.csv --target h1 --teacher base --runs 10",
        "t.run('base', 'tall.csv', target='h1', runs=10)",
        (TALL,),
    ),
    "run, runs": Row(
        (200, 2000),
        "run examples/chain_1024.hgr --teacher base --runs {}",
        "t.run('base', 'examples/chain_1024.hgr', runs={})",
    ),
    "audit": Row(
        (1000, 10_000),
        "audit chain.hgr log.jsonl",
        "t.audit('chain.hgr', 'log.jsonl')",
        (CHAIN.format(64), "teachcert run chain.hgr --teacher base --runs {} --log log.jsonl"),
    ),
    "compare": Row(
        (400, 4000),
        "compare chain.hgr --teacher base --teacher rand",
        "t.compare('chain.hgr', ['base', 'rand'])",
        (CHAIN,),
    ),
    "growth": Row(
        (4000, 40_000), "growth chain --sizes {} --teacher base", "t.growth('chain', [{}])"
    ),
    "lower-bound": Row((3, 6), "lower-bound examples/cover.hgr --depth {}"),
    "separation": Row((2, 5), "separation --depth {}"),
    "solve, wide": Row((20, 200), "solve wide.hgr", "t.solve('wide.hgr')", (WIDE,)),
    "solve, targets": Row((30, 300), "solve tall.csv", "t.solve('tall.csv')", (TALL,)),
    "verify, optima": Row(
        (20, 200),
        "verify wide.hgr proof.json",
        "list(t.verify_certificate('wide.hgr', 'proof.json'))",
        (WIDE, "teachcert solve wide.hgr --certificate proof.json"),
    ),
    "dimensions": Row(
        (100, 1000),
        "dimensions line.csv",
        "t.dimensions('line.csv')",
        (LINE,),
    ),
    "conjecture": Row((3, 4), "conjecture RTD<=VCD --examples {}", "t.conjecture('RTD<=VCD', {})"),
    "prune": Row((200, 2000), "prune chain.hgr", "t.check_pruning('chain.hgr')", (CHAIN,)),
    "experiment dataset": Row(
        (300, 3000),
        "experiment dataset table.csv --runs 1 --trees 5 --jobs 1",
        "t.teach_model(t.read_dataset('table.csv'), runs=1, trees=5)",
        (TABLE,),
    ),
    "experiment pruning": Row((100, 1000), "experiment pruning --examples {} --classes 1 --jobs 1"),
    "errata": Row((1, 5), "errata E{}"),
    "prove": Row((1, 1), "prove"),
}


def seconds(text: str, folder: str) -> str:
    """The CPU time of a command, or of Python code, with its exit status if that is no verdict."""
    is_command = text.startswith("teachcert ")
    arguments = [*COMMAND, *shlex.split(text)[1:]] if is_command else [*PYTHON, text]
    before = os.times()
    status = subprocess.run(arguments, cwd=folder, stdout=subprocess.DEVNULL).returncode
    after = os.times()
    used = sum(after[2:4]) - sum(before[2:4])
    return f"{used:.1f}" if status in (0, is_command) else f"{used:.1f} (status {status})"


def main(*names: str) -> None:
    print("| row | sizes | command, small | large | Python, small | large |\n" + "|---" * 6 + "|")
    for name in names or ROWS:
        row, commands, calls = ROWS[name], [], []
        for size in row.sizes:
            with tempfile.TemporaryDirectory() as folder:
                Path(folder, "examples").symlink_to(EXAMPLES)
                for step in row.needs:
                    seconds(step.format(size), folder)
                commands.append(seconds(f"teachcert {row.command}".format(size), folder))
                call = f"import teachcert as t; {row.call}".format(size)
                calls.append(seconds(call, folder) if row.call else "")
        cells = [name, "{:,} and {:,}".format(*row.sizes), *commands, *calls]
        print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
