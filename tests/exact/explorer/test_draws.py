"""The law of `draws`, in the checker and in the sampler, beside a list of every sequence."""

from collections import Counter
from fractions import Fraction
from itertools import product
from math import prod

import pytest
from hypothesis import given
from hypothesis import strategies as st

from teachcert.exact.rules.branching import Branching
from teachcert.reference import SeededChance


def by_sequences(law, times):
    chances = {**law, None: 1 - sum(law.values())}
    seen = Counter()
    for sequence in product(chances, repeat=times):
        seen[frozenset(sequence) - {None}] += prod(map(chances.get, sequence), start=Fraction(1))
    return +seen


def by_branching(law, times, twins=()):
    chance = Branching(pytest.fail, twins)
    branches = chance.branches(lambda: chance.draws(law, times))
    return {seen: Fraction(int(weight), int(total)) for weight, _, total, seen, _ in branches}


@given(st.lists(st.integers(0, 4), max_size=4), st.integers(0, 3), st.integers(0, 4))
def test_the_checker_branches_by_the_exact_law(weights, idle, times):
    law = {e: Fraction(weight, max(1, sum(weights) + idle)) for e, weight in enumerate(weights)}
    assert by_branching(law, times) == by_sequences(law, times)


def test_outcomes_are_lumped_only_among_twins_that_are_equally_likely():
    law = {0: Fraction(1, 5), 1: Fraction(1, 5), 2: Fraction(2, 5)}
    lumped = Counter()
    for seen, p in by_sequences(law, 3).items():
        lumped[seen ^ {0, 1} if seen & {0, 1} == {1} else seen] += p
    assert by_branching(law, 3, twins=((0, 1), (2,))) == lumped
    assert by_branching(law, 3, twins=((0,), (1, 2))) == by_sequences(law, 3)


@pytest.mark.parametrize(
    ("law", "times"),
    [({0: Fraction(1, 6), 1: Fraction(1, 2), 2: Fraction(1, 7)}, 3), ({0: Fraction(1, 9)}, 5)],
)
def test_the_sampler_has_the_same_law(law, times):
    chance, samples = SeededChance(0), 10_000
    counts = Counter(chance.draws(law, times) for _ in range(samples))
    expected = by_sequences(law, times)
    assert counts.keys() == expected.keys()
    for seen, p in expected.items():
        assert (counts[seen] - samples * p) ** 2 < 16 * samples * p * (1 - p)
