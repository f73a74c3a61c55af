"""The pruner of lean/Teachcert/Pruning.lean asks and keeps what the Python one does."""

import json
import random
from itertools import product

import pytest
from checks.test_pruning import AsksTwice, Gullible, NeverForgets, OneLabel
from lean.project import lean

from teachcert.reference.pruning import Brief, Prune, play_pruner

PRINTER = """
import Teachcert.Pruning.Instances
open Teachcert.Pruning
def report (Y : Nat) (X target first : List Nat) (rest : List (List Nat)) : IO Unit :=
  let learner := fun _ => firstFewest (row first) (rest.map row)
  let (kept, asked) := prune Y (row target) learner X [] []
  IO.println s!"[{kept}, {asked.reverse.map (·.map fun (e, y) => [e, y])}]"
"""


def cases(count=40):
    """Labels, X in some order, the target, and the class in the order that breaks ties."""
    rng = random.Random(0)
    for _ in range(count):
        m, Y = rng.randint(1, 4), rng.randint(1, 4)
        rows = [list(row) for row in product(range(Y), repeat=m)]
        cls = rng.sample(rows, rng.randint(1, min(len(rows), 8)))
        yield Y, rng.sample(range(m), rng.randint(m - 1, m)), rng.choice(rows), cls


@pytest.fixture(scope="module")
def runs(built):
    calls = (f"  report {Y} {X} {target} {cls[0]} {cls[1:]}\n" for Y, X, target, cls in cases())
    printed = map(json.loads, lean(f"{PRINTER}#eval do\n{''.join(calls)}").splitlines())
    return [(set(kept), list(map(dict, asked))) for kept, asked in printed]


def played(pruner, Y, X, target, cls):
    asked = []

    def learner(query):
        asked.append(dict(query))
        return min(cls, key=lambda h: sum(h[e] != y for e, y in query.items()))

    kept, _ = play_pruner(pruner(Brief(tuple(X), tuple(target), Y)), learner)
    return kept, asked


def test_the_same_queries_and_the_same_result(runs):
    assert [played(Prune, *case) for case in cases()] == runs


@pytest.mark.parametrize("pruner", [Gullible, OneLabel, NeverForgets, AsksTwice])
def test_the_tie_breaks_for_a_broken_pruner(runs, pruner):
    assert [played(pruner, *case) for case in cases()] != runs
