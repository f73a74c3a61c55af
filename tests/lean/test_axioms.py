"""The audit of lean/Audit.lean passes on the project, and fails on each kind of cheat."""

import re

from lean.project import PROJECT, run, statements

from teachcert.checks.proofs.results import RESULTS

CHEATS = """
def Statement.unproved : Prop := 1 = 2
def Statement.swapped : Prop := 1 = 2
theorem Statement.swapped.proof : 1 = 1 := rfl
theorem unfinished : 1 = 2 := sorry
axiom mine : 1 = 2
theorem assumed : 2 = 1 := mine.symm
theorem evaluated : 2 ^ 10 = 1024 := by native_decide
def two := 2
@[implemented_by two] def one := 1
def Statement.honest : Prop := 1 = 1
theorem Statement.honest.proof : Statement.honest := rfl
"""


def test_every_statement_in_the_sources_is_audited(built):
    assert statements() == set(re.findall(r"proved: \S*Statement\.(\S+)", built)) != set()


def test_what_prove_credits_to_lean_is_audited(built):
    proved = set(re.findall(r"proved: \S*Statement\.(\S+)", built))
    for one in RESULTS:
        assert bool(one.lean) == ("Lean" in one.how)
        assert set(one.lean) <= proved


def test_the_audit_fails_on_each_cheat(built):
    audit = (PROJECT / "Audit.lean").read_text("utf-8").replace("import Teachcert\n", "")
    done = run("env", "lean", "--stdin", stdin=audit.removesuffix("#audit\n") + CHEATS + "#audit")
    assert done.returncode == 1
    for line in [
        "error: Statement.unproved has no proof",
        "error: Statement.swapped has no proof",
        "error: unfinished rests on the axiom sorryAx",
        "error: assumed rests on the axiom mine",
        "error: evaluated rests on the axiom",
        "error: one is compiled from other code",
        "proved: Statement.honest",
    ]:
        assert line in done.stdout
