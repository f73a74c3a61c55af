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


def write_vipr(path: str | os.PathLike[str], task: Task, optimum: Optimum) -> None:
    """Write the 0/1 program for the TS or TS_k of `task`, with the proof that `optimum` holds."""
    if not optimum.certified:
        raise InputError("only an optimum found with certify=True, in time, has a certificate")
    m, [rows] = task.m, verify.covers(task.errors, "ts")
    verify.check_optimum([rows], list(optimum.examples), optimum.proofs)
    # Constraint e is x_e ≥ 0, and constraint m + e is x_e ≤ 1. The rows follow.
    constraints = [f"low{e} G 0 {_sum([e])}" for e in range(m)]
    constraints += (f"high{e} L 1 {_sum([e])}" for e in range(m))
    known = {}
    for h, (examples, demand) in enumerate(rows):
        if demand:
            known[h] = examples, len(constraints)
            constraints.append(f"row{h} G {demand} {_sum(examples)}")
    derivation = _Derivation(m, len(constraints), known)
    for number, step in enumerate(optimum.proofs[0] or [lemma(0, [["leaf", 1]])], 1):
        derivation.prove(number, step["among"], step["at_least"], step["tree"])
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
        f"DER {len(derivation.lines)}",
        *derivation.lines,
    ]
    write_text(path, "\n".join(lines) + "\n")


def _sum(examples: Collection[int]) -> str:
    return _terms(dict.fromkeys(examples, 1))


def _terms(terms: Mapping[int, int], scale: int = 1) -> str:
    pairs = [f"{at} {Fraction(value, scale)}" for at, value in sorted(terms.items()) if value]
    return " ".join([str(len(pairs)), *pairs])


class _Derivation:
    """The DER section: a split is two assumptions, and a leaf is one rounded combination."""

    def __init__(self, m: int, first: int, rows: dict[int, tuple[Collection[int], int]]) -> None:
        self.lines: list[str] = []
        self._m, self._first, self._rows = m, first, rows

    def _add(self, constraint: str, reason: str) -> int:
        index = self._first + len(self.lines)
        self.lines.append(f"d{index} {constraint} {{ {reason} }} -1")
        return index

    def prove(self, number: int, among: list[int] | None, least: int, tree: list[Any]) -> None:
        scope = range(self._m) if among is None else among
        goal = f"G {least} {'OBJ' if among is None else _sum(scope)}"
        # For each split on the path: its group, the assumption in force, and the first case's end.
        path: list[tuple[list[int], int, str]] = []
        for kind, *numbers in tree:
            if kind == "split":
                path.append((numbers, self._add(f"G 1 {_sum(numbers)}", "asm"), ""))
                continue
            scale = numbers[0]
            terms = _terms(self._multipliers(numbers, scope, path), scale or 1)
            done = self._add(goal, f"rnd {terms}") if scale else self._add("G 1 0", f"rnd {terms}")
            while path and path[-1][2]:
                _, assumption, first_case = path.pop()
                done = self._add(goal, f"uns {first_case} {done} {assumption}")
            if path:
                group, assumption, _ = path.pop()
                none = self._add(f"L 0 {_sum(group)}", "asm")
                path.append((group, none, f"{done} {assumption}"))
        self._rows[-number] = scope, done

    def _multipliers(
        self, leaf: list[int], scope: Collection[int], path: list[tuple[list[int], int, str]]
    ) -> Counter[int]:
        """Multiples of constraints whose left sides add up to the scale times the scope."""
        multiples: Counter[int] = Counter()
        slack = Counter(dict.fromkeys(scope, leaf[0]))

        def use(index: int, examples: Collection[int], weight: int) -> None:
            multiples[index] += weight
            for e in examples:
                slack[e] -= weight

        for row, weight in zip(leaf[1::2], leaf[2::2], strict=True):
            use(self._rows[row][1], self._rows[row][0], weight)
        for group, assumption, avoided in path:
            least = min(slack[e] for e in group)
            use(assumption, group, min(0, least) if avoided else max(0, least))
        for e, rest in slack.items():
            multiples[e if rest > 0 else self._m + e] += rest
        return multiples
