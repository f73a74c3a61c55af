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
example : 3 / 4 ≤ (game 4).probability (·.Won) :=
  Rat.le_trans compute <| (Statement.base_accepts.proof H _ {m} {r} 4 compute compute
    (firstConsistent_legal H) (firstConsistent_neverStops compute) compute compute).2 4 compute
    compute
"""
    learners = (f"firstConsistent {H}" for H in orders(errors, [[]]))
    worst = worst_cases(checked("base", errors, m))
    assert played(theorems, f"base {m} {r}", learners, 4) == worst
    assert within(worst, [failure, doublings, r * doublings])


def test_lemma_2_is_met_exactly_by_three_fair_coins(built):
    lean(f"""{HEAD}
def toss (_ : List Bool) : Law Bool := ⟨[(1 / 2, true), (1 / 2, false)]⟩
def chance := (steps toss (·.length = 3) 5).probability fun past =>
  past.all id ∧ missProduct toss id past ≤ 1 / 8
example : chance ≤ 1 / 8 := Statement.adaptive_bernoullis.proof _ toss _ id 5 _
  (fun _ => by unfold toss Law.IsProper; decide +kernel) compute
example : chance = 1 / 8 := compute
""")


def test_theorem_2(built):
    theorems = """
def H : List Examples := [[0], [1], []]
def game := play (agno 2 2) (firstConsistent H)
example (t) := Statement.agno_counts.proof H [0, 1] _ 2 2 t compute compute
  (firstConsistent_legal H) compute
example (t) : (game t).probability (phaseReaching 3 < ·.state.1) ≤ 1 / 3 :=
  Statement.agno_phases.proof H _ 2 2 3 t compute compute (firstConsistent_legal H) compute compute
example : 2 / 3 ≤ (game 4).probability fun run => run.Won ∧ run.state.1 ≤ phaseReaching 3 :=
  Rat.le_trans compute <| Statement.agno_accepts.proof H _ 2 2 3 4 compute compute
    (firstConsistent_legal H) (firstConsistent_neverStops compute) compute compute compute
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
example : 1 - {failure} ≤ (play (base 2 {r}) learner 4).probability (·.Won) :=
  Rat.le_trans compute (Statement.close_accepts.proof H {m} 1 4 _ learner [0, 1] {r} 4 compute
    (firstSmooth_consistent {arguments}) (firstSmooth_neverStops {arguments})
    (firstSmooth_legal ..) compute compute compute compute).1
example (t) := Statement.smooth_growth.proof H {m} 1 4 _ learner [0, 1] {r} t compute
  (firstSmooth_consistent {arguments}) (firstSmooth_legal ..) compute
example := Statement.smooth_overlap.proof {m} 1 4 _ learner [0] [] [0, 1] [1, 2]
  (firstSmooth_legal ..) compute compute
"""
    learners = (f"firstSmooth {m} 1 4 (labels []) ({H}.map labels)" for H in orders(errors))
    worst = worst_cases(checked("close", errors, m, parameters={"alpha": Fraction(1, 4), "N": 2}))
    assert played(theorems, f"base 2 {r}", learners, 4) == worst
    assert within(worst, [failure, 2 * 2, r * 2 * 2])


def test_theorems_8_and_9_without_the_target(built):
    lean(f"""{HEAD}
def H : List Examples := [[0, 1], [1, 2]]
example : 1 / 2 ≤ (play (base 3 4) (firstConsistent H) 3).probability
    (·.status = .learnerStopped) :=
  Rat.le_trans compute <| Statement.base_exhausts.proof H _ 3 4 2 3 compute compute
    (firstConsistent_legal H) compute compute compute compute compute
example := Statement.agno_exhausts.proof H _ 3 2 4 4 compute compute (firstConsistent_legal H)
  compute compute compute compute
""")


def test_theorem_3(built):
    # Buckets 0 and 1 have ω = 2 and 4, TS = 2 and 1, and r = 32 and 16. Neither may restart.
    doublings, examples = 2 * 2 + 1 * 3, 32 * 2 * 2 + 16 * 1 * 3
    theorems = f"""
def H : List Examples := [[0], [1], [1, 2], []]
def T (i : Nat) : Examples := if i = 0 then [0, 1] else [2]
def game := play (err 3) (firstConsistent H)
example (t) := Statement.err_counts.proof H T _ 3 t compute compute compute
  (firstConsistent_legal H)
example (t) := Statement.err_phases.proof H _ 3 _ t compute (firstConsistent_legal H)
  fun _ => Nat.le_refl _
def j (i : Nat) := phaseReaching (max (bucket H i).length (firstGuess 3 i))
example : 4 / 5 ≤ (game 4).probability fun run =>
    run.Won ∧ (∀ i ∈ buckets 3, (run.state i).1 ≤ j i) ∧ ErrBounds 3 T j run :=
  Statement.err_accepts.proof H T _ 3 4 compute compute compute (firstConsistent_legal H)
    (firstConsistent_neverStops compute) compute
example (run : Run Unit) (h : ErrBounds 3 T j run) :
    run.doublings ≤ {doublings} ∧ run.examples ≤ {examples} :=
  ⟨Nat.le_trans h.1 compute, Nat.le_trans h.2 compute⟩
"""
    errors = [[0], [1], [1, 2]]
    learners = (f"firstConsistent {H}" for H in orders(errors, [[]]))
    late, *_ = played(theorems, "err 3", learners, 4, "([] ∈ ·.history)")
    worst = checked("err", errors, 3).claim("restarts").worst
    assert 0 < worst.low <= late <= worst.high <= Fraction(1, 5)


def test_theorem_6(built):
    errors, arguments = [[0], [1, 2]], "3 1 4 (labels []) ([[0], [1, 2]].map labels)"
    theorems = f"""
def H := ({errors}.map labels ++ [labels []]).map (differ 3 (labels []))
def learner := firstSmooth {arguments}
def game := play (closeAgno 1 4 2) learner
theorem consistent : Consistent H learner := firstSmooth_consistent {arguments}
example (t) := Statement.closeAgno_growth.proof H 3 1 4 _ learner 2 t compute consistent
  (firstSmooth_legal ..)
example (t) := Statement.closeAgno_counts.proof H [0, 1] 2 3 1 4 _ learner [0] 2 t compute compute
  compute consistent (firstSmooth_legal ..) compute compute
example : 2 / 3 ≤ (game 4).probability fun run => run.Won ∧ run.state.phase ≤ phaseReaching 3 :=
  Rat.le_trans compute <| (Statement.closeAgno_accepts.proof H 3 1 4 _ learner 2 3 4 compute
    consistent (firstSmooth_legal ..) compute compute).2 (firstSmooth_neverStops {arguments})
    compute
"""
    learners = (f"firstSmooth 3 1 4 (labels []) ({H}.map labels)" for H in orders(errors))
    late, *_ = played(theorems, "closeAgno 1 4 2", learners, 4, "(phaseReaching 3 < ·.state.phase)")
    result = checked("close-agno", errors, 3, parameters={"alpha": Fraction(1, 4), "N0": 2})
    worst = result.claim("restarts").worst
    assert 0 < worst.low <= late <= worst.high <= Fraction(1, 3)


def test_lemma_8(built):
    # m = 32 and λ = 1. One example teaches the class, so F = 1 + 1·L(32) = 7.
    lean(f"""{HEAD}
open Teachcert.NonRealizable
def H : List Examples := [List.range 32, [0, 1], []]
def game := play (nonrealizable 32 1 none) (firstBest H)
example (t) := Statement.nonrealizable_weight.proof H 0 [0] none _ 32 1 t compute compute compute
  (firstBest_legal H)
example (t) : 2 ^ 12 * (game t).probability (12 ≤ ·.examples) ≤ 2 ^ 10 :=
  Rat.le_trans (Statement.nonrealizable_examples.proof H 0 [0] none _ 32 1 t 12 compute compute
    compute compute (firstBest_legal H) compute) compute
""")


def test_appendix_a(built):
    errors, m, p = [[0, 1], [1, 2], [0, 1, 2, 3]], 4, Fraction(1, 2)  # p⁴ = δ/N
    failure, doublings = 3 * p**m, 1 * 3
    theorems = f"""
def H : List Examples := {[*errors, []]}
def game := play (threshold {m} ({p})) (firstConsistent H)
example (t) : (game t).mean (·.examples) ≤ {2 * m * (1 - p) * doublings} :=
  Rat.le_trans (Statement.threshold_counts.proof H [1] _ {m} ({p}) t compute compute
    (firstConsistent_legal H) compute compute).2 compute
example : (game 4).probability {FAILS} ≤ {failure} ∧ 1 - {failure} ≤ (game 4).probability (·.Won) :=
  have h := Statement.threshold_accepts.proof H _ {m} ({p}) 4 compute compute
    (firstConsistent_legal H) compute compute
  ⟨Rat.le_trans h.1 compute,
    Rat.le_trans compute (h.2 (firstConsistent_neverStops compute) compute)⟩
"""
    learners = (f"firstConsistent {H}" for H in orders(errors, [[]]))
    worst = worst_cases(checked("threshold", errors, m))
    assert played(theorems, f"threshold {m} ({p})", learners, 4) == worst
    assert within(worst, [failure, doublings, m])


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
example : 1 - {failure} ≤ (game 5).probability (·.status.errors = some 1) :=
  Rat.le_trans compute (Statement.residual_accepts.proof H 1 {told} _ {m} {r} 5 compute compute
    compute compute (firstBest_legal H) (firstBest_neverStops compute) compute compute).1
"""
    learners = (f"firstBest {H}" for H in orders(errors))
    parameters = {"r": r} | ({"k": k} if k else {})
    worst = worst_cases(checked("residual", errors, m, without_target=True, parameters=parameters))
    assert played(theorems, f"residual {m} {r} {told}", learners, 5) == worst
    assert within(worst, [failure, doublings, r * doublings]) and failure < 1
