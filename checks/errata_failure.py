"""E6's witness: a class on which Figure 5 fails far more often than Lemma 9 allows.

The hypothesis h is wrong on a set B. A block Q of k − 1 examples is shared, and each e of B has two
private examples u and y, which give three hypotheses: Q+u, Q+u+y and Q+y+e.

The learner offers h, and the teacher sends a random part X of B. Suppose that |X| = k. The learner
offers Q+u for each e in X, then Q+u+y for each e outside X, and then Q+y+e for each e in X. Each
has the fewest errors on what was sent. The last group lifts the weights of X to 1, which buys
nothing, since X was sent already. It offers h again: B weighs k + 1, so no weight moves, and the
teacher fails.
"""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from math import comb
from typing import Any

from teachcert.reference import Chance, HypothesisClass, Run, SeededChance, Send, Task, View, play
from teachcert.reference.learners import Learner
from teachcert.reference.protocol import Rational, Reply, Teacher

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

    def learner(self, X: frozenset[int]) -> Learner:
        """The learner, for runs whose first round sends X. It takes any legal answer off plan."""
        inside, outside = sorted(X), sorted(set(range(self.errors)) - X)
        plan = [0, *(3 * e + 1 for e in inside), *(3 * e + 2 for e in outside)]
        plan += [*(3 * e + 3 for e in inside), 0]

        def follow(view: View, chance: SeededChance) -> int:
            return plan[len(view.steps)] if len(view.steps) < len(plan) else view.allowed[0]

        return follow


@dataclass(frozen=True)
class Sprung:
    """A run in which the first round sent exactly k examples."""

    run: Run
    seed: int
    fail_probability: Fraction
    """A lower bound: the chance that the first round sends k examples, if FAIL is then certain."""


def spring(trap: Trap, teacher: Teacher) -> Sprung | None:
    """Play the first seed on which |X| = k. The teacher must toss coins only, and be symmetric.

    Every X of size k is the same up to renaming. So if this run fails, and no coin after the first
    round was in doubt, then all of them fail.
    """
    wrong = trap.task.wrong(0)
    for seed in range(SEEDS):
        coins = _Watched(SeededChance(seed))
        reply = teacher.respond(wrong, coins)  # type: ignore[arg-type]
        if isinstance(reply, Send) and len(reply.examples) == trap.k:
            break
    else:
        return None
    learner = trap.learner(reply.examples)
    run = play(_Counting(teacher), trap.task, learner, seed, max_steps=2 * trap.errors + 2)
    p = coins.in_doubt[0] if coins.in_doubt else 0
    certain = coins.in_doubt == [p] * trap.errors and run.total("in_doubt") == trap.errors
    if run.ending != "fail" or not certain:
        return Sprung(run, seed, Fraction(0))
    return Sprung(
        run, seed, comb(trap.errors, trap.k) * p**trap.k * (1 - p) ** (trap.errors - trap.k)
    )


class _Watched:
    """Coins that note each bias which is neither 0 nor 1."""

    def __init__(self, chance: Chance) -> None:
        self._chance = chance
        self.in_doubt: list[Rational] = []

    def coin(self, p: Rational) -> bool:
        if 0 < p < 1:
            self.in_doubt.append(p)
        return self._chance.coin(p)


@dataclass(frozen=True)
class _Counting:
    """A teacher that also reports how many of its coins were in doubt."""

    inner: Any

    def respond(self, wrong: frozenset[int], chance: Chance) -> Reply:
        coins = _Watched(chance)
        reply: Reply = self.inner.respond(wrong, coins)
        if isinstance(reply, Send):
            reply = replace(reply, then=_Counting(reply.then))
        return replace(reply, figures={**reply.figures, "in_doubt": len(coins.in_doubt)})
