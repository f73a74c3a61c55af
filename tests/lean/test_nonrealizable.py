"""Figure 5 and the counterexamples of lean/Teachcert/NonRealizable.lean are the Python ones."""

import json
from dataclasses import dataclass
from fractions import Fraction

import pytest
from checks.paper.broken import BROKEN
from checks.paper.ports import CoverPort
from lean.laws import difference, read_table
from lean.project import lean

from teachcert.checks.paper.errata.failure import Trap
from teachcert.reference import Send, Setting
from teachcert.reference.teachers.nonrealizable import nonrealizable

HEAD = """
import Teachcert.NonRealizable.Plan
import Teachcert.Teachers.Printing
open Teachcert Teachers NonRealizable
"""
# m, λ and k. Below λ = m some coins are in doubt.
CASES = [
    (3, Fraction(1), None),
    (3, Fraction(5, 2), 1),
    (3, Fraction(3), 0),
    (2, Fraction(1, 3), 0),
]


@pytest.fixture(scope="module")
def tables(built):
    commands = (
        f"#eval printReplies (nonrealizable {m} ({rate}) {'none' if k is None else f'(some {k})'}) "
        f"{m} (fun s => (List.range {m}).map s.w) fun _ _ _ => true\n"
        for m, rate, k in CASES
    )
    return [read_table(line) for line in lean(HEAD + "".join(commands)).splitlines()]


def test_figure_5(tables):
    for (m, rate, k), table in zip(CASES, tables, strict=True):
        assert difference(nonrealizable(Setting(m, 4), rate, k), table, doublings=False) is None


@dataclass(frozen=True)
class SendsOnce:
    """A port, but for the examples that it sends a second time."""

    port: CoverPort

    def respond(self, wrong, chance):
        reply = self.port.respond(wrong, chance)
        if isinstance(reply, Send):
            return Send(reply.examples - self.port.sent, SendsOnce(reply.then))
        return reply


def test_the_tie_breaks_for_each_broken_form(tables):
    def differs(kind):
        teacher = SendsOnce(kind.start(Setting(3, 4), Fraction(1)))
        return difference(teacher, tables[0], doublings=False)

    broken = [kind for kind in BROKEN if issubclass(kind, CoverPort)]
    assert not differs(CoverPort) and len(broken) >= 5
    assert [kind for kind in broken if not differs(kind)] == []


def test_the_class_and_the_plan_are_those_of_erratum_6(built):
    trap, X = Trap(), frozenset(range(1, 927, 2))
    source = f"""{HEAD}
def outside (B : Examples) := B.filter (· < 2781)
#eval IO.println [[Q], trap.map outside, (plan (List.range' 1 463 2)).map outside]"""
    (shared,), sets, plan = json.loads(lean(source))

    def whole(listed):
        return [frozenset(B if len(B) == trap.errors else B + shared) for B in listed]

    assert whole(sets) == [trap.task.wrong(h) for h in range(trap.task.n)]
    assert whole(plan) == [trap.task.wrong(h) for h in trap.plan(X)[1:]]
