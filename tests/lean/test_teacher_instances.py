"""Each theorem about a teacher, applied to a concrete class whose worst case `check` computes.

Lean must discharge the theorem's hypotheses and derive the numbers written here. It then plays its
own game against the learners that try the class in each order. On these classes one of them is a
worst learner, so the figures must equal those of `check`, which ties the two games as well.
"""

import json
from fractions import Fraction
from itertools import permutations

import pytest
from lean.project import lean

from teachcert.checks import check
from teachcert.reference import HypothesisClass

HEAD = """
import Teachcert
open Teachcert.Teachers
macro "compute" : term => `(by decide +kernel)
def labels (errors : Examples) : Labels := fun e => if e ∈ errors then 1 else 0
"""
FAILS = "(·.status = .failed)"


def q(omega, r):
    return (1 - Fraction(1, 4 * omega)) ** (2 * r)


def played(theorems, teacher, learners, rounds, event=FAILS):
    """Once Lean accepts `theorems`: the greatest probability, doublings and examples."""
    plays = "".join(f"#eval printPlay ({teacher}) ({one}) {rounds} {event}\n" for one in learners)
    rows = [map(Fraction, json.loads(row)) for row in lean(HEAD + theorems + plays).splitlines()]
    return [max(column) for column in zip(*rows, strict=True)]


def checked(teacher, errors, m, **options):
    cls = HypothesisClass.from_error_sets([[], *errors], m=m)
    (result,) = check(teacher, cls, target=cls.targets[0], **options).results
    assert result.verdict == "proved"
    return result


def worst_cases(result):
    figures = result.fail_probability, result.figures["doublings"], result.max_examples
    assert all(figure.exact for figure in figures)
    return [figure.low for figure in figures]


def within(figures, bounds):
    return all(0 < figure <= bound for figure, bound in zip(figures, bounds, strict=True))


def orders(errors, last=()):
    return [[*order, *last] for order in permutations(errors)]


def test_theorem_1(built):
    errors, m, r = [[0, 1], [1, 2], [0, 1, 2, 3]], 4, 8
    failure, doublings = 3 * q(m, r) ** m, 1 * 3  # TS·L(m)
    theorems = f"""
def H : List Examples := {[*errors, []]}
def game := play (base {m} {r}) (firstConsistent H)
example (t) : (game t).Always fun run => run.doublings ≤ {doublings} ∧ run.examples ≤ {r * 3} :=
  (Statement.base_counts.proof H [1] _ {m} {r} t compute compute (firstConsistent_legal H)
    compute).imp fun _ h => ⟨Nat.le_trans h.2.2.1 compute, Nat.le_trans h.2.2.2 compute⟩
example (t) : (game t).probability {FAILS} ≤ {failure} ∧ (game t).probability {FAILS} ≤ 1 / 4 :=
  have h := Statement.base_failure.proof H _ {m} {r} t compute compute (firstConsistent_legal H)
    compute
  ⟨Rat.le_trans h.1 compute, h.2 4 compute compute⟩
"""
    learners = (f"firstConsistent {H}" for H in orders(errors, [[]]))
    worst = worst_cases(checked("base", errors, m))
    assert played(theorems, f"base {m} {r}", learners, 4) == worst
    assert within(worst, [failure, doublings, r * doublings])


def test_theorem_2(built):
    theorems = """
def H : List Examples := [[0], [1], []]
def game := play (agno 2 2) (firstConsistent H)
example (t) := Statement.agno_counts.proof H [0, 1] _ 2 2 t compute compute
  (firstConsistent_legal H) compute
example (t) : (game t).probability (phaseReaching 3 < ·.state.1) ≤ 1 / 3 :=
  Statement.agno_phases.proof H _ 2 2 3 t compute compute (firstConsistent_legal H) compute compute
"""
    late, *_ = played(
        theorems, "agno 2 2", ["firstConsistent H"], 4, "(phaseReaching 3 < ·.state.1)"
    )
    worst = checked("agno", [[0], [1]], 2, parameters={"N0": 2}).claim("restarts").worst
    assert 0 < worst.low <= late <= worst.high <= Fraction(1, 3)


def test_theorem_5(built):
    errors, m, r = [[0, 1], [1, 2], [2, 3]], 4, 16  # α = 1/4 and N = 2
    failure = 3 * q(2, r)  # ⌈(1 − 2α)·err₁/2⌉ = 1
    arguments = f"{m} 1 4 (labels []) ({errors}.map labels)"
    theorems = f"""
def H := ({errors}.map labels ++ [labels []]).map (differ {m} (labels []))
def learner := firstSmooth {arguments}
example (t) : (play (base 2 {r}) learner t).probability {FAILS} ≤ {failure} :=
  Rat.le_trans (Statement.close_failure.proof H {m} 1 4 _ learner [0, 1] {r} t compute
    (firstSmooth_consistent {arguments}) (firstSmooth_legal ..) compute compute compute).1 compute
example (t) := Statement.smooth_growth.proof H {m} 1 4 _ learner [0, 1] {r} t compute
  (firstSmooth_consistent {arguments}) (firstSmooth_legal ..) compute
example := Statement.smooth_overlap.proof {m} 1 4 _ learner [0] [] [0, 1] [1, 2]
  (firstSmooth_legal ..) compute compute
"""
    learners = (f"firstSmooth {m} 1 4 (labels []) ({H}.map labels)" for H in orders(errors))
    worst = worst_cases(checked("close", errors, m, parameters={"alpha": Fraction(1, 4), "N": 2}))
    assert played(theorems, f"base 2 {r}", learners, 4) == worst
    assert within(worst, [failure, 2 * 2, r * 2 * 2])


@pytest.mark.parametrize(
    ("k", "statement", "T", "doublings"),
    [(None, "residual_examples", [0, 1, 2], 3 * 3 * 2), (1, "residual_examples_told", [1, 2], 9)],
)
def test_the_residual_theorem(built, k, statement, T, doublings):
    errors, m, r, told = [[0], [1, 2]], 4, 5, "(some 1)" if k else "none"
    failure = 2 * 2 * q(m, r) ** m
    theorems = f"""
def H : List Examples := {errors}
def game := play (residual {m} {r} {told}) (firstBest H)
example (t) := Statement.residual_correct.proof H 1 {told} _ {m} {r} t compute compute compute
  (firstBest_legal H) compute
example (t) : (game t).Always fun run => run.doublings ≤ ({doublings} : Rat) :=
  (Statement.{statement}.proof H 1 {T} _ {m} {r} t compute compute compute (firstBest_legal H)
    compute).imp fun _ h => Rat.le_trans h.1 compute
example (t) : (game t).probability {FAILS} ≤ {failure} :=
  Rat.le_trans (Statement.residual_failure.proof H 1 {told} _ {m} {r} t compute compute compute
    (firstBest_legal H) compute).1 compute
"""
    learners = (f"firstBest {H}" for H in orders(errors))
    parameters = {"r": r} | ({"k": k} if k else {})
    worst = worst_cases(checked("residual", errors, m, without_target=True, parameters=parameters))
    assert played(theorems, f"residual {m} {r} {told}", learners, 5) == worst
    assert within(worst, [failure, doublings, r * doublings]) and failure < 1
