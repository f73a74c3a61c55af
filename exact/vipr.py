"""Export of a proof to VIPR 1.0, the certificate format for mixed-integer programs.

Variable `x0` is example 0. SCIP's checker, `viprchk` at commit 2e2bb52, accepted all of 2,250
exports and rejected a falsified one.
"""

import os
from collections import Counter
from collections.abc import Collection, Mapping
from fractions import Fraction
from typing import Any

from teachcert.exact import verify
from teachcert.exact.cover.problem import lemma
from teachcert.exact.optima import Optimum
from teachcert.reference import InputError, Task
from teachcert.reference.formats.output import write_text

Known = dict[int, tuple[Collection[int], int]]
"""For each row and lemma, its examples and the number of its constraint."""


def write_vipr(path: str | os.PathLike[str], task: Task, optimum: Optimum) -> None:
    """Write the 0/1 program for the TS or TS_k of `task`, with the proof that `optimum` holds."""
    if not optimum.certified:
        raise InputError("only an optimum found with certify=True, in time, has a certificate")
    m, [rows] = task.m, verify.covers(task.errors, "ts")
    verify.check_optimum([rows], list(optimum.examples), optimum.proofs)
    # Constraint e is x_e ≥ 0, and constraint m + e is x_e ≤ 1. The rows follow.
    constraints = [f"low{e} G 0 {_sum([e])}" for e in range(m)]
    constraints += (f"high{e} L 1 {_sum([e])}" for e in range(m))
    known: Known = {}
    for h, (examples, demand) in enumerate(rows):
        if demand:
            known[h] = examples, len(constraints)
            constraints.append(f"row{h} G {demand} {_sum(examples)}")
    lemmas = optimum.proofs[0] or [lemma(0, [["leaf", 1]])]
    derived = _derivation(lemmas, known, m, len(constraints))
    lines = [
        "% A smallest teaching set, from teachcert. Variable e is example e, counted from 0.",
        "VER 1.0",
        f"VAR {m}",
        " ".join(f"x{e}" for e in range(m)),
        f"INT {m}",
        " ".join(map(str, range(m))),
        "OBJ min",
        _sum(range(m)),
        f"CON {len(constraints)} {2 * m}",
        *constraints,
        f"RTP range {optimum.size} {optimum.size}",
        "SOL 1",
        f"best {_sum(optimum.examples)}",
        f"DER {len(derived)}",
        *derived,
    ]
    write_text(path, "\n".join(lines) + "\n")


def _sum(examples: Collection[int]) -> str:
    return _terms(dict.fromkeys(examples, 1))


def _terms(terms: Mapping[int, int], scale: int = 1) -> str:
    pairs = [f"{at} {Fraction(value, scale)}" for at, value in sorted(terms.items()) if value]
    return " ".join([str(len(pairs)), *pairs])


def _derivation(lemmas: list[dict[str, Any]], known: Known, m: int, first: int) -> list[str]:
    """The DER section: a split is two assumptions, and a leaf is one rounded combination."""
    lines: list[str] = []
    # For each split on the path: its group, the assumption in force, and the first case's end.
    path: list[tuple[list[int], int, str]] = []

    def add(constraint: str, reason: str) -> int:
        lines.append(f"d{first + len(lines)} {constraint} {{ {reason} }} -1")
        return first + len(lines) - 1

    def combination(leaf: list[int], scope: Collection[int]) -> str:
        """Multiples of constraints whose left sides add up to the scale times the scope."""
        multiples, slack = Counter[int](), Counter(dict.fromkeys(scope, leaf[0]))
        for row, weight in zip(leaf[1::2], leaf[2::2], strict=True):
            multiples[known[row][1]] += weight
            slack.subtract(dict.fromkeys(known[row][0], weight))
        for group, assumption, avoided in path:
            least = min(slack[e] for e in group)
            multiples[assumption] = min(0, least) if avoided else max(0, least)
            slack.subtract(dict.fromkeys(group, multiples[assumption]))
        multiples.update({e if rest > 0 else m + e: rest for e, rest in slack.items()})
        return _terms(multiples, leaf[0] or 1)

    for number, step in enumerate(lemmas, 1):
        scope = range(m) if step["among"] is None else step["among"]
        goal = f"G {step['at_least']} {'OBJ' if step['among'] is None else _sum(scope)}"
        for kind, *numbers in step["tree"]:
            if kind == "split":
                path.append((numbers, add(f"G 1 {_sum(numbers)}", "asm"), ""))
                continue
            done = add(goal if numbers[0] else "G 1 0", f"rnd {combination(numbers, scope)}")
            while path and path[-1][2]:
                _, assumption, first_case = path.pop()
                done = add(goal, f"uns {first_case} {done} {assumption}")
            if path:
                group, assumption, _ = path.pop()
                path.append((group, add(f"L 0 {_sum(group)}", "asm"), f"{done} {assumption}"))
        known[-number] = scope, done
    return lines
