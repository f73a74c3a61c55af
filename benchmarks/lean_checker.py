"""The checker that is proved in Lean beside `verify`, on real and on damaged certificates. POSIX.

python benchmarks/lean_checker.py FILE.hgr...

Run `lake build` in lean/ first. The last class is `monomials 5`, with all its targets. Times are
CPU seconds for the real certificate. The exit status is 1 if the two ever disagree.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from time import process_time
from typing import Any

from teachcert.exact.certificate import verify_certificate, write_certificate
from teachcert.exact.solving import solve_class
from teachcert.exact.verify import Rejected
from teachcert.reference import families, read_class

PROGRAM = Path(__file__).parents[1] / "lean" / ".lake" / "build" / "bin" / "verify"
MUTANTS = 20
JUNK = None, True, 0.5, 1.0, -1, 0, 10**30, "", "leaf", "split", "cs", "opt", "h1", [], {}, [[]]

Verdict = list[dict[str, Any]] | None  # the statements that were verified, or None if rejected


def by_python(path: Path, certificates: list[Path]) -> Iterator[Verdict]:
    cls = read_class(path)
    for file in certificates:
        try:
            yield list(map(asdict, verify_certificate(cls, file)))
        except Rejected:
            yield None


def by_lean(path: Path, certificates: list[Path]) -> Iterator[Verdict]:
    done = subprocess.run([PROGRAM, path, *certificates], capture_output=True, encoding="utf-8")
    if done.returncode not in (0, 1) or done.stderr:
        raise RuntimeError(f"{PROGRAM} ended with status {done.returncode}: {done.stderr}")
    said = defaultdict(list)
    for line in done.stdout.splitlines():
        file, verdict, text = line.split(": ", 2)
        said[file].append(json.loads(text) if verdict == "verified" else None)
    for file in map(str, certificates):
        yield None if said[file] == [None] else said[file]


def places(value: Any) -> Iterator[tuple[Any, Any]]:
    """Every (container, key) inside a JSON value."""
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def overstate(statement: dict[str, Any]) -> None:
    """Claim an optimum that is one too large, with a set that still teaches."""
    spare = set(range(statement["size"] + 1)) - set(statement["examples"])
    statement["examples"].append(min(spare))
    statement["size"] += 1
    for lemmas in statement["proofs"]:
        for lemma in lemmas[-1:]:
            lemma["at_least"] = statement["size"]


def damage(document: Any, rng: random.Random) -> None:
    container, key = rng.choice(list(places(document)))
    action = rng.randrange(6)
    if action == 0:
        del container[key]
    elif action == 1 and isinstance(container, list):
        container.insert(key, container[key])
    elif action > 2 and type(container[key]) is int:
        container[key] += rng.choice([-1, 1])
    else:
        container[key] = rng.choice(JUNK)


def mutants(real: Path, count: int, rng: random.Random) -> list[Path]:
    """Copies beside the file. The first of every five overstates, and all but the very first are
    damaged in one place."""
    files = [real.with_suffix(f".{number}.json") for number in range(count)]
    for number, file in enumerate(files):
        document = json.loads(real.read_bytes())
        if number % 5 == 0:
            overstate(rng.choice(document["statements"]))
        if number:
            damage(document, rng)
        file.write_text(json.dumps(document))
    return files


def children_time() -> float:
    return os.times().children_user + os.times().children_system


def monomials(folder: str) -> Path:
    """With two labels, the errors against one target keep all that the others need."""
    cls, path = families.monomials(5), Path(folder, "monomials_5.hgr")
    task = cls.task(cls.targets[0])
    lines = [" ".join(str(e + 1) for e in wrong) + "\n" for wrong in task.errors if wrong]
    path.write_text(f"p hs {task.m} {len(lines)}\n" + "".join(lines))
    return path


def compare(path: Path, folder: str, *, every_target: bool = False) -> bool:
    cls, real = read_class(path), Path(folder, "proof.json")
    solved = solve_class(cls, cls.names if every_target else cls.targets, certify=True)
    write_certificate(real, solved.statements)
    start, lean_start = process_time(), children_time()
    python, lean = list(by_python(path, [real])), list(by_lean(path, [real]))
    seconds = f"{process_time() - start:.2f}", f"{children_time() - lean_start:.2f}"
    files = mutants(real, MUTANTS, random.Random(0))
    python += by_python(path, files)
    lean += by_lean(path, files)
    agree = python == lean and lean[0] is not None
    row = path.stem, *seconds, f"{lean.count(None)} of {MUTANTS}", "yes" if agree else "NO"
    print("|", " | ".join(row), "|", flush=True)
    return agree


if __name__ == "__main__":
    if not sys.argv[1:] or not PROGRAM.exists():
        sys.exit(__doc__)
    print("| class | verify | Lean | mutants rejected | agree |")
    with tempfile.TemporaryDirectory() as scratch:
        agreed = [compare(Path(name), scratch) for name in sys.argv[1:]]
        agreed.append(compare(monomials(scratch), scratch, every_target=True))
    sys.exit(not all(agreed))
