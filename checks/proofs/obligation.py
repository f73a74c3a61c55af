"""One step of a proof, as three questions to a solver."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal

import z3

from teachcert.checks.proofs.terms import Term, pow2

_TABLE = 12


@dataclass(frozen=True)
class Twin:
    """A slightly false form of an obligation. What is not given stays as it was."""

    change: str
    goal: Term = None
    assumptions: Sequence[Term] | None = None


@dataclass(frozen=True)
class Obligation:
    """`assumptions` imply `goal`, whatever the values of the variables."""

    name: str
    statement: str
    assumptions: Sequence[Term]
    goal: Term
    twin: Twin
    exponents: Sequence[Term] = ()
    """Every argument of `pow2`."""

    def questions(self) -> dict[str, list[Term]]:
        """The formulas of each question. `proof` must have no model, and the others must."""
        # A proof may use only the facts about pow2 that the assumptions list. An example must use
        # its true values, so there the exponents stay within a table.
        table = [pow2(i) == 2**i for i in range(_TABLE + 1)] if self.exponents else []
        table += [z3.And(exponent >= 0, exponent <= _TABLE) for exponent in self.exponents]
        assumptions = self.assumptions if self.twin.assumptions is None else self.twin.assumptions
        goal = self.goal if self.twin.goal is None else self.twin.goal
        return {
            "proof": [*self.assumptions, z3.Not(self.goal)],
            "assumptions": [*self.assumptions, *table],
            "twin": [*assumptions, z3.Not(goal), *table],
        }

    def smtlib(self) -> dict[str, str]:
        """Each question as an SMT-LIB script, by its file's name."""
        about = {
            "proof": f"unsat proves: {self.statement}",
            "assumptions": "sat shows that the assumptions can all hold.",
            "twin": f"sat refutes the false twin: {self.twin.change}.",
        }
        scripts = {}
        for question, formulas in self.questions().items():
            status = "unsat" if question == "proof" else "sat"
            solver = z3.Solver()
            solver.add(*formulas)
            comment = textwrap.fill(
                about[question], 98, initial_indent="; ", subsequent_indent="; "
            )
            scripts[f"{self.name}.{question}.smt2"] = (
                f"{comment}\n(set-logic ALL)\n(set-info :status {status})\n"
                f"{solver.sexpr()}(check-sat)\n"
            )
        return scripts


class Argument:
    """The obligations behind one result, and what neither they nor Lean cover."""

    def __init__(self, title: str, *obligations: Obligation, on_paper: str) -> None:
        self.title, self.obligations, self.on_paper = title, obligations, on_paper


@dataclass(frozen=True)
class Proof:
    """What z3 said of an obligation."""

    obligation: Obligation
    verdict: Literal["proved", "violated", "unknown"]
    problem: str = ""
    """Why it is not proved."""
    example: dict[str, Fraction] | None = None
    """Values that meet the assumptions."""
    counterexample: dict[str, Fraction] | None = None
    """Values that refute the twin or, if it is false itself, the obligation."""

    def record(self) -> dict[str, Any]:
        def texts(values: dict[str, Fraction] | None) -> dict[str, str] | None:
            return None if values is None else {name: str(one) for name, one in values.items()}

        return {
            "name": self.obligation.name,
            "statement": self.obligation.statement,
            "verdict": self.verdict,
            "problem": self.problem or None,
            "example": texts(self.example),
            "twin": self.obligation.twin.change,
            "counterexample": texts(self.counterexample),
        }


def prove(obligation: Obligation, time_limit: float = 30) -> Proof:
    """Proved only if the goal follows, the assumptions can hold, and the twin is refuted."""
    answers = {name: _ask(q, time_limit) for name, q in obligation.questions().items()}
    (proof, refutation), (satisfiable, example), (twin, counterexample) = answers.values()
    if proof == z3.sat:
        return Proof(obligation, "violated", "the goal does not follow", example, refutation)
    if satisfiable == z3.unsat:
        return Proof(obligation, "violated", "the assumptions contradict each other")
    if twin == z3.unsat:
        return Proof(obligation, "violated", "its false twin has no counterexample", example)
    if z3.unknown in (proof, satisfiable, twin):
        return Proof(obligation, "unknown", "z3 gave no answer in time", example, counterexample)
    return Proof(obligation, "proved", "", example, counterexample)


def _ask(formulas: list[Term], time_limit: float) -> tuple[Any, dict[str, Fraction] | None]:
    # A context of its own, so that the answer does not depend on what was asked before.
    solver = z3.Solver(ctx=(context := z3.Context()))
    # Left to itself, z3 swallows Ctrl-C and answers as if time had run out.
    solver.set(ctrl_c=False, timeout=max(1, int(min(1000 * time_limit, 2**31))))
    solver.add(*(formula.translate(context) for formula in formulas))
    if (answer := solver.check()) != z3.sat:
        return answer, None
    model = solver.model()
    values = {name.name(): model[name] for name in model.decls() if name.arity() == 0}
    return answer, {name: _number(values[name]) for name in sorted(values)}


def _number(value: Term) -> Fraction:
    return Fraction((value.approx(20) if z3.is_algebraic_value(value) else value).as_string())
