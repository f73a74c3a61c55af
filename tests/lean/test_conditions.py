"""The kernel checks the conditions of lean/Teachcert/Conditions.lean.

On random games and random proofs, the two must accept the same proofs and give the same bounds.
"""

import json
import random
from fractions import Fraction
from itertools import product
from math import inf
from types import SimpleNamespace

import pytest
from gmpy2 import mpq
from lean.project import lean

from teachcert.exact.budget import Budget
from teachcert.exact.kernel import Kernel, ProofRejected, conditions
from teachcert.exact.kernel.walk import CUT, END, Transition
from teachcert.exact.terms.events import Event, Offered
from teachcert.exact.terms.proof import Fact
from teachcert.exact.terms.quantities import (
    Cut,
    ExpectedExamples,
    Measure,
    Most,
    Peak,
    Probability,
    Tail,
)

QUANTITIES = {
    ".mean": ExpectedExamples(),
    ".tail 2 false": Tail("examples", 2),
    ".tail 2 true": Tail("examples", 2, or_equal=True),
    ".cut": Cut(),
    ".endless": Probability("endless"),
    ".most": Most("examples"),
    ".peak": Peak(Measure("new", lambda event: event.new)),
}
FACTS = [Fact(*one) for one in product(QUANTITIES.values(), (None, 1, 2), (False, True))]
TARGETS = [0, 1, 2, CUT, END]
# The values, in quarters, and the ranks. A point takes those at (position + wrong + total) mod 3.
PROOFS = [
    ([0, 0, 0], [2, 1, 0]),
    ([4, 4, 4], [0, 0, 0]),
    ([2, 2, 2], [2, 1, 0]),
    ([1, 2, 0], [1, 1, 0]),
    ([16, 8, 4], [2, 1, 0]),
    ([8, 8, 8], [0, 1, 2]),
    ([4, -1, 4], [2, 1, 0]),
]
PRINTER = """
import Teachcert.Conditions.Instances
open Teachcert.Conditions

def branch (b : Array Nat) : Branch Rat Nat :=
  { chance := b[0]! / 8, low := (b[0]! - b[1]!) / 8, high := (b[0]! + b[1]!) / 8, amount := b[2]!,
    wrong := b[3]! = 1, next := if b[4]! = 4 then none else some b[4]! }

partial def reached (proof : Proof Rat Nat) (G : Game Rat Nat) (seen : List (Point Rat Nat)) :=
  let more := (seen ++ (seen.flatMap (proof.answers G)).flatten.filterMap (·.next)).eraseDups
  if more.length = seen.length then seen else reached proof G more

def report (quantities : List (Quantity Rat)) (proofs : List (Array Int × Array Nat))
    (table : Array (List (List (Array Nat)))) : IO Unit := do
  let G : Game Rat Nat := ⟨0, fun p => table[p]!.map (·.map branch), (· = 3)⟩
  let place (point : Point Rat Nat) := (point.position + point.wrong + point.total.num.toNat) % 3
  for quantity in quantities do for cap in [none, some 1, some 2] do for below in [false, true] do
    for (values, ranks) in proofs do
      let proof : Proof Rat Nat :=
        ⟨⟨quantity, cap, below⟩, [], (values[place ·]! / 4), (ranks[place ·]!)⟩
      let proof := { proof with listed := reached proof G [⟨0, 0, 0⟩] }
      let bound := greatest (G.allowed cap 0 0) (proof.bound G)
      IO.println (if proof.Holds G then toString bound else "rejected")
"""


def random_game(rng):
    """A branch is its chance in eighths, the doubt about that, its amount, `wrong` and a target."""

    def branch(position, eighths):
        doubt, wrong = int(eighths < 8 and rng.random() < 0.3), int(rng.random() < 0.7)
        target = rng.choice([*range(5), *range(position + 1, 5), 4])
        return [eighths, doubt, rng.choice([0, 0, 1, 2]), wrong, target]

    def answer(position):
        return [branch(position, eighths) for eighths in rng.choice([[8], [4, 4], [2, 6]])]

    game = [[answer(position) for _ in range(rng.randint(1, 2))] for position in range(3)]
    game[0][0][0][-1] = 1  # so that no tail is settled by the first step alone
    return game


GAMES = [random_game(random.Random(seed)) for seed in range(12)]


@pytest.fixture(scope="module")
def in_lean(built):
    proofs = ", ".join(f"(#{values}, #{ranks})" for values, ranks in PROOFS)
    games = ", ".join(
        "#" + json.dumps([[[f"#{b}" for b in one] for one in answers] for answers in game])
        for game in GAMES
    ).replace('"', "")
    call = f"#eval [{games}].forM (report [{', '.join(QUANTITIES)}] [{proofs}])"
    lines = lean(PRINTER + call).splitlines()
    return [None if line == "rejected" else Fraction(line) for line in lines]


def transition(eighths, doubt, amount, wrong, target):
    event = Event(Offered(wrong, 0, 1, None, None), True, "send", amount, True, ())
    return Transition(mpq(eighths - doubt, 8), mpq(eighths + doubt, 8), event, TARGETS[target])


def bound(listed, fact, values, ranks):
    """What the kernel makes of a proof, or None if it rejects it."""

    def place(point):
        return int(point.number + point.wrong_answers + point.total) % 3

    proof = SimpleNamespace(
        # For a tail, the kernel first asks for the greatest total.
        value=lambda asked, point: mpq(values[place(point)], 4) if asked == fact else inf,
        rank=lambda asked, point: ranks[place(point)],
    )
    game = SimpleNamespace(task=SimpleNamespace(k=0))
    walk = SimpleNamespace(game=game, proof=proof, budget=Budget(), listed=listed, transitions=list)
    try:
        return Kernel(walk)._bound(fact)
    except ProofRejected:
        return None


def in_python():
    found = []
    for game in GAMES:
        listed = {
            number: {i: [transition(*b) for b in one] for i, one in enumerate(answers)}
            for number, answers in enumerate(game)
        }
        found += [bound(listed, fact, *proof) for fact in FACTS for proof in PROOFS]
    return found


def test_the_same_proofs_are_accepted_with_the_same_bounds(in_lean):
    cases = list(product(range(len(GAMES)), FACTS, PROOFS))
    found = zip(cases, in_python(), in_lean, strict=True)
    assert [row for row in found if row[1] != row[2]][:3] == []
    outcomes = {(fact, x is None) for (_, fact, _), x in zip(cases, in_lean, strict=True)}
    assert outcomes == set(product(FACTS, (False, True)))


STEPS = conditions.Check.steps


def rounding_the_other_way(check, point, transitions):
    return STEPS(check, point, [one._replace(low=one.high, high=one.low) for one in transitions])


def blind_to_cuts(check, point, transitions):
    ended = [one._replace(target=END) if one.target == CUT else one for one in transitions]
    return STEPS(check, point, ended)


@pytest.mark.parametrize(
    ("name", "fault"),
    [
        ("steps", rounding_the_other_way),
        ("steps", blind_to_cuts),
        ("_descending", lambda check, point, steps: steps),
        ("no_answer_is_worth_more", lambda *_: None),
        ("some_answer_earns_it", lambda *_: None),
        ("worth", lambda check, steps: sum(map(check.share, steps))),
    ],
)
def test_the_tie_breaks_for_a_faulty_kernel(in_lean, monkeypatch, name, fault):
    monkeypatch.setattr(conditions.Check, name, fault)
    assert in_python() != in_lean
