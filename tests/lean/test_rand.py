"""The teacher and the game of Theorem 7, in lean/Teachcert/Random.lean, are the Python ones."""

import json
import random
from fractions import Fraction
from itertools import product

import pytest
from checks.paper.broken import BROKEN
from checks.paper.ports import RandPort
from lean.laws import subsets
from lean.project import lean

from teachcert.checks import check
from teachcert.reference import Accept, HypothesisClass, Setting
from teachcert.reference.teachers.rand import rand

HEAD = "import Teachcert.Random\nopen Teachcert Teachers Random\n"
ROUNDS = 30  # three whole phases, and the start of the fourth


@pytest.fixture(scope="module")
def table(built):
    """Lean's batch size in each round, and its reply to batches of each size."""
    offers, rng = [sorted(wrong) for wrong in subsets(range(3))], random.Random(0)
    batches = [list(batch) for batch in product(offers, repeat=2)]
    for size in 4, 8, 16:
        batches += [[[]] * size, *(rng.choices(offers, k=size) for _ in range(20))]
    source = f"""{HEAD}
#eval IO.println <| (List.range {ROUNDS}).map fun t => (Nat.repeat Rand.next t {{}}).size
#eval IO.println <| {batches}.map fun batch => (choice batch).toList"""
    sizes, choices = map(json.loads, lean(source).splitlines())
    return sizes, list(zip(batches, choices, strict=True))


def agrees(teacher, table):
    sizes, replies = table
    for size in sizes:
        if teacher.batch_size != size:
            return False
        for batch, choice in replies:
            if len(batch) == size:
                reply = teacher.respond_to_batch([frozenset(wrong) for wrong in batch], None)
                if choice != ([] if isinstance(reply, Accept) else sorted(reply.examples)):
                    return False
        teacher = teacher.respond_to_batch([frozenset({0})] * size, None).then
    return True


def test_rand(table):
    assert set(table[0]) == {2, 4, 8, 16}
    assert agrees(rand(Setting(3, 8)), table)


def test_the_tie_breaks_for_each_broken_rand(table):
    broken = [kind for kind in BROKEN if issubclass(kind, RandPort)]
    assert agrees(RandPort(), table) and len(broken) >= 4
    assert [kind for kind in broken if agrees(kind(), table)] == []


def test_the_game_has_the_mean_that_check_computes(built):
    errors = [[], [0], [0, 1], [1, 2], [2]]
    cls = HypothesisClass.from_error_sets(errors, m=3)
    (result,) = check("rand", cls, target=cls.targets[0]).results
    source = f"""{HEAD}
#eval IO.println <| (Random.play {errors} 4).probability (·.won)
#eval IO.println <| (Random.play {errors} 4).mean (·.sent.length)"""
    won, mean = map(Fraction, lean(source).splitlines())
    assert won == 1
    assert result.expected_examples.low == mean == result.expected_examples.high
