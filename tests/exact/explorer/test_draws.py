"""The law of `draws`, in the checker and in the sampler, beside a list of every sequence."""

from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import product
from math import prod

import pytest
from hypothesis import given
from hypothesis import strategies as st

from teachcert.exact.explorer.branching import Branching
from teachcert.exact.kernel.chance import law_of
from teachcert.reference import SeededChance, Send
from teachcert.reference.arithmetic.numbers import fraction
from teachcert.usercode.evidence.source import Source
from teachcert.usercode.evidence.subject import Subject
from teachcert.usercode.states import States


def by_sequences(law, times):
    chances = {**law, None: 1 - sum(law.values())}
    seen = Counter()
    for sequence in product(chances, repeat=times):
        seen[frozenset(sequence) - {None}] += prod(map(chances.get, sequence), start=Fraction(1))
    return +seen


@dataclass(frozen=True)
class Draws:
    law: tuple
    times: int

    def respond(self, wrong, chance):
        return Send(chance.draws(dict(self.law), self.times), self)


def states_of(law, times):
    teacher = Draws(tuple(law.items()), times)
    return States.of(
        Subject(Source("teacher", lambda: teacher), lambda maker: maker()), 4, whole=True
    )


def by_branching(law, times, orbits=()):
    states = states_of(law, times)
    leaves = Branching(partial(states.run, states.start, ((),), {}), orbits, None).leaves(int)
    return {leaf.outcome.examples: Fraction(int(leaf.low), int(leaf.total)) for leaf in leaves}


def by_the_kernel(law, times):
    states = states_of(law, times)
    return {one.examples: fraction(p) for p, _, one in law_of(states, states.start, ((),), {}, int)}


@given(st.lists(st.integers(0, 4), max_size=4), st.integers(0, 3), st.integers(0, 4))
def test_the_explorer_and_the_kernel_branch_by_the_exact_law(weights, idle, times):
    law = {e: Fraction(weight, max(1, sum(weights) + idle)) for e, weight in enumerate(weights)}
    assert by_branching(law, times) == by_the_kernel(law, times) == by_sequences(law, times)


def test_outcomes_are_lumped_only_in_orbits_that_are_equally_likely():
    law = {0: Fraction(1, 5), 1: Fraction(1, 5), 2: Fraction(2, 5)}
    lumped = Counter()
    for seen, p in by_sequences(law, 3).items():
        lumped[seen ^ {0, 1} if seen & {0, 1} == {1} else seen] += p
    assert by_branching(law, 3, orbits=((0, 1), (2,))) == lumped
    assert by_branching(law, 3, orbits=((0,), (1, 2))) == by_sequences(law, 3)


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
