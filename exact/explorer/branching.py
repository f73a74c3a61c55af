"""A `Chance` that takes every branch, by running `respond` once for each."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import compress
from typing import Any, NoReturn

from teachcert.exact.budget import LimitReached
from teachcert.exact.explorer.draws import Groups, seen_sets
from teachcert.reference import TeacherError
from teachcert.reference.chance.laws import coin_law, draws_law, pick_law
from teachcert.reference.protocol import Item, Rational, Reply
from teachcert.reference.runs import Toss

MAX_TOSSES = 400
"""Uncertain calls to `chance` in one reply."""

NOT_REPEATABLE = (
    "the teacher is not repeatable: given the same hypothesis and the same answers of chance, it "
    "acted differently. The likely cause is randomness outside `chance`, or hidden state such as a "
    "global variable or a list or set that instances share."
)

Options = tuple[Sequence[Toss], Sequence[int], int]
"""The answers to a call, their positive weights, and the sum of those."""


@dataclass(slots=True)
class _Fork:
    request: object
    tosses: Sequence[Toss]
    weights: Sequence[int]
    total: int
    taken: int = 0


class Branching:
    """Answers from a script. Each run of the teacher follows it, and extends it where it ends.

    `twins` are blocks of examples that the teacher and the class treat alike. If the first call
    draws from just those examples, outcomes that differ only within blocks are taken once.
    """

    def __init__(self, twins: Groups = (), *, suspicious: bool = True) -> None:
        self._twins = twins
        self._suspicious = suspicious
        self._forks: list[_Fork] = []
        self._depth = 0
        self._error: TeacherError | None = None

    def branches(
        self, respond: Callable[[], Reply]
    ) -> Iterator[tuple[int, int, Reply, tuple[Toss, ...]]]:
        """Each reply of positive probability: its weight, the weight's denominator, its tosses."""
        forks = self._forks
        while True:
            self._depth = 0
            reply = respond()
            if self._error:  # the teacher caught it and went on
                raise self._error
            if self._depth != len(forks):
                raise TeacherError(NOT_REPEATABLE)
            if len(forks) == 1:
                fork = forks[0]
                yield fork.weights[fork.taken], fork.total, reply, (fork.tosses[fork.taken],)
            else:
                weight = total = 1
                for fork in forks:
                    weight, total = weight * fork.weights[fork.taken], total * fork.total
                yield weight, total, reply, tuple(fork.tosses[fork.taken] for fork in forks)
            while forks and forks[-1].taken + 1 == len(forks[-1].weights):
                forks.pop()
            if not forks:
                return
            forks[-1].taken += 1

    def coin(self, p: Rational) -> bool:
        return bool(self._answer(self._coin, p))

    def pick(self, law: Mapping[Item, Rational]) -> Item:
        item: Item = self._answer(self._pick, law)
        return item

    def draws(self, law: Mapping[Item, Rational], times: int) -> frozenset[Item]:
        seen: frozenset[Item] = self._answer(self._draws, law, times)
        return seen

    def _answer(self, options: Callable[..., Options], *arguments: Any) -> Any:
        request = None
        if self._suspicious:
            copies = (dict(a) if isinstance(a, Mapping) else a for a in arguments)
            request = options.__name__, *copies
        if self._depth == len(self._forks):
            try:
                self._forks.append(_Fork(request, *options(*arguments)))
            except TeacherError as error:
                self._refuse(error)
            if len(self._forks) >= MAX_TOSSES and len(self._forks[-1].weights) > 1:
                self._limit_tosses()
        fork = self._forks[self._depth]
        if fork.request != request:
            self._refuse(TeacherError(NOT_REPEATABLE))
        self._depth += 1
        return fork.tosses[fork.taken].answer

    def _limit_tosses(self) -> None:
        if sum(len(fork.weights) > 1 for fork in self._forks) >= MAX_TOSSES:
            raise LimitReached(
                f"one reply uses chance {MAX_TOSSES} times or more (a teacher that tries until it "
                "is lucky can return Again instead)"
            )

    def _refuse(self, error: TeacherError) -> NoReturn:
        self._error = error
        raise error

    def _coin(self, p: Rational) -> Options:
        return _coin_options(p) if self._suspicious else _known_coin_options(p)

    def _pick(self, law: Mapping[Any, Rational]) -> Options:
        items, weights, total = pick_law(law)
        return [Toss("pick", item) for item in items], weights, total

    def _draws(self, law: Mapping[Any, Rational], times: int) -> Options:
        if self._suspicious:  # a cache would take the float 0.5 for the rational that it equals
            return _draws_options(law, times, ())
        return _known_draws_options(tuple(law.items()), times, () if self._forks else self._twins)


def _coin_options(p: Rational) -> Options:
    items, weights, total = coin_law(p)
    return [Toss("coin", item) for item in items], weights, total


def _draws_options(law: Mapping[Any, Rational], times: int, twins: Groups) -> Options:
    items, item_weights, total = draws_law(law, times)
    if not items:
        return [Toss("draws", frozenset())], [1], 1
    weight_of = dict(zip(items, item_weights, strict=True))
    groups = twins if _alike(twins, weight_of) else tuple(zip(items, strict=True))
    group_weights = tuple([weight_of[group[0]] for group in groups])
    tosses, weights, total = seen_sets(groups, group_weights, total, int(times))
    if all(weights):
        return tosses, weights, total
    return list(compress(tosses, weights)), list(filter(None, weights)), total


_known_coin_options = lru_cache(maxsize=1 << 10)(_coin_options)


@lru_cache(maxsize=1 << 12)
def _known_draws_options(law: tuple[Any, ...], times: int, twins: Groups) -> Options:
    return _draws_options(dict(law), times, twins)


def _alike(twins: Groups, weight_of: dict[Any, int]) -> bool:
    return {e: weight_of.get(block[0]) for block in twins for e in block} == weight_of
