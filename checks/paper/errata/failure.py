"""E6's witness: a class on which Figure 5 fails far more often than Lemma 9 allows.

The hypothesis h is wrong on a set B. A block Q of k − 1 examples is shared, and each e of B has two
private examples u and y, which give three hypotheses: Q+u, Q+u+y and Q+y+e.

The learner offers h, and the teacher sends a random part X of B. Suppose that |X| = k. The learner
offers Q+u for each e in X, then Q+u+y for each e outside X, and then Q+y+e for each e in X. Each
has the fewest errors on what was sent. The last group lifts the weights of X to 1, which buys
nothing, since X was sent already. It offers h again: B weighs k + 1, so no weight moves, and the
teacher fails.
"""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import comb
from typing import Any

from teachcert.reference import Fail, HypothesisClass, SeededChance, Send, Task, WorstCase
from teachcert.reference.arithmetic.numbers import fraction
from teachcert.reference.protocol import Rational

SEEDS = 2_000


@dataclass(frozen=True)
class Trap:
    """The class and its learner. B is the first `errors` examples, and h is hypothesis 0."""

    m: int = 3712
    errors: int = 927
    k: int = 463

    @cached_property
    def task(self) -> Task:
        size = self.errors
        shared, sets = range(3 * size, 3 * size + self.k - 1), [list(range(size))]
        for e in range(size):
            u, y = size + e, 2 * size + e
            sets += [u, *shared], [u, y, *shared], [y, e, *shared]
        return HypothesisClass.from_error_sets(sets, self.m).task(without_target=True)

    def plan(self, X: frozenset[int]) -> list[int]:
        """The learner's answers, from the first on, if the first round sends X."""
        inside, outside = sorted(X), sorted(set(range(self.errors)) - X)
        markers = [3 * e + 1 for e in inside] + [3 * e + 2 for e in outside]
        return [0, *markers, *(3 * e + 3 for e in inside), 0]


@dataclass(frozen=True)
class Sprung:
    """A run that ended in FAIL."""

    seed: int
    rounds: int
    fail_probability: Fraction
    """A lower bound: the chance that the first round sends exactly k examples."""


def spring(trap: Trap, teacher: Any) -> Sprung | None:
    """Play the first seed on which |X| = k, or give None if the plan does not force a FAIL.

    The teacher must be symmetric and toss only coins. Every X of size k is then the same up to
    renaming. So if this run fails, with no coin in doubt after the first round, all of them fail.
    """
    task = trap.task
    for seed in range(SEEDS):
        coins = _Watched(seed)
        reply = teacher.respond(task.wrong(0), coins)
        if isinstance(reply, Send) and len(reply.examples) == trap.k:
            break
    else:
        return None
    plan, again = trap.plan(reply.examples), _Watched(seed)
    learner = WorstCase()(task)
    for number, h in enumerate(plan, 1):
        reply = teacher.respond(task.wrong(h), again)
        if h not in learner.best or not isinstance(reply, Send if number < len(plan) else Fail):
            return None
        if isinstance(reply, Send):
            teacher, learner = reply.then, learner.told(reply.examples)
    p = coins.in_doubt[0]
    if not coins.in_doubt == again.in_doubt == [p] * trap.errors:
        return None
    exactly_k = comb(trap.errors, trap.k) * p**trap.k * (1 - p) ** (trap.errors - trap.k)
    return Sprung(seed, len(plan), exactly_k)


class _Watched:
    """Seeded coins that note each bias which is neither 0 nor 1."""

    def __init__(self, seed: int) -> None:
        self._chance = SeededChance(seed)
        self.in_doubt: list[Rational] = []

    def coin(self, p: Rational) -> bool:
        if 0 < p < 1:
            self.in_doubt.append(fraction(p))
        return self._chance.coin(p)
